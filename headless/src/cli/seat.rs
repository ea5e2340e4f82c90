//! The bot and the script that command a seat of the RTS.

use std::time::Duration;

use anyhow::Result;

use super::{bot_options::BotOptions, client_options::ClientOptions, script::Script};
use crate::{
    Line, Session,
    bots::{Entrant, Pilot},
    engine::{
        EventUpdate, Game, TurnNumber,
        rts::{Event, World},
    },
    tools::output::note,
};

pub struct Controller {
    pub script: Script,
    /// Its bot's seed, if that is not the match's.
    pub seed: Option<u64>,
    /// The turns at which its seat has diverged from a referee and been healed.
    pub heals: Vec<TurnNumber>,
    bot: (Entrant, BotOptions),
    /// It is made once the match is loaded, so that a program starts while the others join.
    pilot: Option<Pilot>,
}

impl Controller {
    pub fn new(bot: Entrant, options: &ClientOptions) -> Self {
        Self { script: Script::default(), seed: None, heals: Vec::new(), bot: (bot, options.bot), pilot: None }
    }

    /// Call it before each step of the session.
    pub fn give_orders(&mut self, session: &mut Session<World, impl Line<World>>, now: Duration) -> Result<()> {
        let Some(next_turn) = session.simulation().map(|simulation| simulation.next_turn()) else { return Ok(()) };
        self.script.book(&mut session.client(), next_turn)?;
        let player = session.client().player();
        let (Some(player), Some(setup)) = (player, session.setup()) else { return Ok(()) };
        let pilot = self.pilot.get_or_insert_with(|| {
            self.bot.0.pilot(self.bot.1.briefing(setup, player).reseeded(self.seed.unwrap_or(setup.seed)))
        });
        if let Err(reason) = pilot.act_in(session, now) {
            note(format_args!("player {player}, {}, forfeits: {reason}", self.bot.0.name()));
        }
        Ok(())
    }

    /// Call it after each step that did something.
    pub fn pass_on_events(&mut self, session: &mut Session<World, impl Line<World>>) {
        let Some(pilot) = &mut self.pilot else { return };
        let (player, refused) = (pilot.player(), pilot.observe_in(session));
        let Some(shown) = session.shown() else { return };
        let (rules, events) = (shown.context.rules(), session.events().filter(EventUpdate::is_new));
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

    /// Tells the bot how the match ended, and stops it. Returns why it forfeited, if it did.
    pub fn dismiss_bot(&mut self, session: &Session<World, impl Line<World>>) -> Option<String> {
        let mut pilot = self.pilot.take()?;
        pilot.finish(session.simulation().and_then(|simulation| simulation.state().outcome()));
        pilot.forfeit().map(Into::into)
    }
}
