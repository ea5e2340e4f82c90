//! The bot and the script that command a seat of the RTS.

use std::time::Duration;

use anyhow::Result;
use phalanx_bots::{Entrant, SessionBot};
use phalanx_engine::{EventUpdate, TurnNumber};
use phalanx_net::Traffic;
use phalanx_rts::{Event, RtsGame};
use phalanx_session::{Line, Session};

use super::{bot_options::BotOptions, logic_log::log_event, script::Script};
use crate::tools::{
    match_report::{MatchReport, PlayerReport},
    output::note,
};

pub struct Controller<G: RtsGame> {
    pub bot: SessionBot,
    pub script: Script<G>,
    /// The turns at which its seat has diverged from a referee and been healed.
    pub heals: Vec<TurnNumber>,
    /// Whether what the logic prints goes to the log. Of several seats in one process, one does that.
    pub logs: bool,
}

impl<G: RtsGame> Controller<G> {
    /// The bot draws its own seed from `seed`, or without one from the match's.
    pub fn new(bot: Entrant, options: BotOptions, seed: Option<u64>) -> Self {
        let bot =
            SessionBot::new(bot, move |setup, seat| options.briefing(setup, seat).reseeded(seed.unwrap_or(setup.seed)));
        Self { bot, script: Script::default(), heals: Vec::new(), logs: true }
    }

    /// Call it before each step of the session.
    pub fn give_orders(&mut self, session: &mut Session<G, impl Line<G>>, now: Duration) -> Result<()> {
        let Some(next_turn) = session.simulation().map(|simulation| simulation.next_turn()) else { return Ok(()) };
        self.script.book(&mut session.client(), next_turn)?;
        if let Err(reason) = self.bot.act(session, now) {
            let player = session.client().player().map(|player| player.to_string()).unwrap_or_default();
            note(format_args!("player {player}, {}, forfeits: {reason}", self.bot.name()));
        }
        Ok(())
    }

    /// Stops the bot, and reports on its seat.
    pub fn finish(
        &mut self,
        session: &mut Session<G, impl Line<G>>,
        traffic: (Traffic, Traffic),
        elapsed: Duration,
    ) -> PlayerReport {
        let mut report = PlayerReport::new(session, self.heals.clone(), traffic, elapsed);
        report.forfeit = self.bot.finish(session);
        report.units_alive =
            session.simulation().zip(report.player).map(|(it, seat)| it.state().world().units_of(seat));
        report
    }

    /// Call it after each step that did something.
    pub fn pass_on_events(&mut self, session: &mut Session<G, impl Line<G>>) {
        let has_logic = session.simulation().is_some_and(|it| !G::world_context(it.context()).rules().logic.is_empty());
        if self.logs && has_logic {
            session.events().filter(EventUpdate::is_new).for_each(|update| log_event::<G>(update.turn, update.event));
        }
        let (refused, player) = (self.bot.observe(session), session.client().player());
        let Some((player, shown)) = player.zip(session.shown()) else { return };
        let (rules, events) = (G::world_context(shown.context).rules(), session.events().filter(EventUpdate::is_new));
        for update in self.script.is_in_use().then_some(events).into_iter().flatten() {
            if let Some(&Event::Refused { player: giver, order, reason, .. }) = G::world_event(update.event)
                && giver == player
            {
                self.script.warn_of_refusal(update.turn, player, (order, rules), reason);
            }
        }
        for refusal in refused {
            let reason = format_args!("the referee says that {}", refusal.reason);
            if let Some(command) = G::world_command(&refusal.command) {
                self.script.warn_of_refusal(refusal.turn, player, (command.order, rules), reason);
            }
        }
    }
}

/// The match as `session` saw it, with the units that are left.
pub fn report_match<G: RtsGame>(session: &mut Session<G, impl Line<G>>, players: Vec<PlayerReport>) -> MatchReport {
    let mut report = MatchReport::of(session, players);
    report.units_alive = session.simulation().map(|simulation| simulation.state().world().units_alive());
    let fault = session.simulation().and_then(|simulation| simulation.state().world().logic_fault());
    report.with_logic_fault(fault.map(ToString::to_string))
}
