//! A player of the RTS: a session, and the bot and script that command it.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;

use super::{bot_options::BotOptions, client_options::ClientOptions, desync::leave_divergence, script::Script};
use crate::{
    Line, Session,
    bots::{Entrant, Pilot},
    engine::{
        EventUpdate, Game, TurnNumber, Workers,
        rts::{Event, World},
    },
    net::{Client, sim::Peer},
    tools::output::note,
};

pub struct Seat<L = Client<World>> {
    pub session: Session<World, L>,
    pub script: Script,
    /// Its bot's seed, if that is not the match's.
    pub seed: Option<u64>,
    /// Where its desync reports go. Without one, the first report makes it.
    pub report_folder: Option<PathBuf>,
    /// The turns at which it has diverged from a referee and been healed, and whether their reports were written.
    pub heals: Vec<TurnNumber>,
    pub reported: Result<()>,
    bot: (Entrant, BotOptions),
    /// It is made once the match is loaded, so that a program starts while the others join.
    pilot: Option<Pilot>,
}

impl<L: Line<World>> Seat<L> {
    pub fn new(line: L, workers: &Workers, bot: Entrant, options: &ClientOptions) -> Self {
        let mut session = Session::new(line, workers);
        session.set_state_budget(options.state_budget());
        options.turn_cost.into_iter().for_each(|cost| session.assume_turn_cost(cost));
        Self {
            session,
            script: Script::default(),
            seed: None,
            report_folder: None,
            heals: Vec::new(),
            reported: Ok(()),
            bot: (bot, options.bot),
            pilot: None,
        }
    }

    /// Gives the orders that are due, and steps the session. Returns whether that did anything.
    pub fn step(&mut self, now: Duration) -> Result<bool> {
        if let Some(next_turn) = self.session.simulation().map(|simulation| simulation.next_turn()) {
            self.script.book(&mut self.session.client(), next_turn)?;
            self.let_bot_act(now);
        }
        let has_moved = self.session.step(now)?;
        if has_moved {
            self.pass_on_events();
        }
        while let Some(divergence) = self.session.poll_divergence() {
            self.heals.push(divergence.turn);
            // The match goes on without them.
            if let Err(error) = leave_divergence(&divergence, &mut self.report_folder) {
                self.reported = Err(error);
            }
        }
        Ok(has_moved)
    }

    fn pass_on_events(&mut self) {
        let Some(pilot) = &mut self.pilot else { return };
        let (player, refused) = (pilot.player(), pilot.observe_in(&mut self.session));
        let Some(shown) = self.session.shown() else { return };
        let (rules, events) = (shown.context.rules(), self.session.events().filter(EventUpdate::is_new));
        for update in self.script.is_in_use().then_some(events).into_iter().flatten() {
            if let Event::Refused { player: giver, order, reason, .. } = *update.event
                && giver == player
            {
                self.script.warn_of_refusal(update.turn, player, (order, rules), reason);
            }
        }
        for refusal in refused {
            self.script.warn_of_refusal(
                refusal.turn,
                player,
                (refusal.command.order, rules),
                format_args!("the referee says that {}", refusal.reason),
            );
        }
    }

    fn let_bot_act(&mut self, now: Duration) {
        let player = self.session.client().player();
        let (Some(player), Some(setup)) = (player, self.session.setup()) else { return };
        let pilot = self.pilot.get_or_insert_with(|| {
            self.bot.0.pilot(self.bot.1.briefing(setup, player).reseeded(self.seed.unwrap_or(setup.seed)))
        });
        if let Err(reason) = pilot.act_in(&mut self.session, now) {
            note(format_args!("player {player}, {}, forfeits: {reason}", self.bot.0.name()));
        }
    }

    /// Tells the bot how the match ended, and stops it. Returns why it forfeited, if it did.
    pub fn dismiss_bot(&mut self) -> Option<String> {
        let mut pilot = self.pilot.take()?;
        pilot.finish(self.session.simulation().and_then(|simulation| simulation.state().outcome()));
        pilot.forfeit().map(Into::into)
    }
}

impl Peer for Seat {
    type Game = World;
    type Error = anyhow::Error;

    fn client_mut(&mut self) -> &mut Client<World> {
        self.session.line()
    }

    fn update(&mut self, now: Duration) -> Result<()> {
        while self.step(now)? {}
        Ok(())
    }
}
