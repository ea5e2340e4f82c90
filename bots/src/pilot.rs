//! Seats a bot in a match.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind},
};

use phalanx_engine::{Moment, Outcome, PlayerId, Simulation, Turn, TurnNumber};
use phalanx_rts::{Command, Event, RtsGame, World};
use phalanx_session::LocalBot;

use super::{
    Bot, Briefing, Orders, View,
    bot::{decode, encode},
};

/// Seats a bot in a match: it makes the bot's views, keeps its pending commands and catches its panics.
///
/// Call [`act`](Self::act) before each turn and [`observe`](Self::observe) after it, or in a session
/// [`act_in`](Self::act_in) and [`observe_in`](Self::observe_in). A pilot of a bot that is `Clone`
/// can be cloned along with its match.
#[derive(Clone)]
pub struct Pilot<B = Box<dyn Bot>> {
    bot: B,
    view: View,
    wakes_at: TurnNumber,
    forfeit: Option<String>,
}

impl<B: Bot> Pilot<B> {
    /// Seats a bot as the briefing's player. It has no time limit, unless it is [`Guarded`](super::Guarded).
    pub fn new(bot: B, briefing: Briefing) -> Self {
        Self { bot, view: View::new(briefing), wakes_at: 0, forfeit: None }
    }

    /// Lets the bot act, unless it sleeps. `submit` gets each command, and says whether the match took it.
    ///
    /// If the bot forfeits, this returns the reason, once, and the caller must resign for it.
    pub fn act<'a, G: RtsGame>(
        &mut self,
        moment: impl Into<Moment<'a, G>>,
        delay: u32,
        mut submit: impl FnMut(&Command) -> bool,
    ) -> Result<(), String> {
        let moment = G::world_moment(moment.into());
        if moment.next_turn < self.wakes_at {
            return Ok(());
        }
        self.view.refresh(moment);
        self.view.delay = delay;
        let mut orders = Orders::default();
        if self.view.player.defeated {
            orders.sleep(u32::MAX);
        } else if let Err(panic) = catch_unwind(AssertUnwindSafe(|| self.bot.act(&self.view, &mut orders))) {
            orders.forfeit(describe_panic(&*panic));
        }
        self.view.events.clear();
        if let Some(reason) = orders.forfeit {
            (self.wakes_at, self.forfeit) = (TurnNumber::MAX, Some(reason.clone()));
            return Err(reason);
        }
        self.wakes_at = self.view.turn.saturating_add(orders.sleep.max(1));
        self.view.pending.extend(orders.commands.into_iter().filter(|command| submit(command)));
        Ok(())
    }

    /// Takes note of the turn that `simulation` has just run.
    pub fn observe<G: RtsGame>(&mut self, turn: &Turn<G::Command>, simulation: &Simulation<G>) {
        if self.wakes_at == TurnNumber::MAX {
            return;
        }
        let (pending, mut run) = (&mut self.view.pending, 0);
        // A script may give commands for the same seat.
        for (_, command) in turn.commands.iter().filter(|(player, _)| *player == self.view.briefing.player) {
            run += usize::from(G::world_command(command).is_some_and(|command| pending.get(run) == Some(command)));
        }
        pending.drain(..run);
        self.witness(G::world_moment(simulation.into()), simulation.events().iter().filter_map(G::world_event));
    }

    pub(super) fn witness<'a>(&mut self, after: Moment<'a, World>, events: impl Iterator<Item = &'a Event> + Clone) {
        if self.wakes_at != TurnNumber::MAX {
            self.view.witness(after, events);
        }
    }

    pub(super) fn set_pending(&mut self, commands: Vec<Command>) {
        self.view.pending = commands;
    }

    /// Tells a bot that has not forfeited that the match is over. A panic in that changes nothing.
    pub fn finish(&mut self, outcome: Option<Outcome>) {
        if self.forfeit.is_none() {
            drop(catch_unwind(AssertUnwindSafe(|| self.bot.finish(outcome))));
        }
    }

    /// Its seat.
    pub fn player(&self) -> PlayerId {
        self.view.briefing.player
    }

    /// Why the bot has forfeited, if it has.
    pub fn forfeit(&self) -> Option<&str> {
        self.forfeit.as_deref()
    }

    /// The bot.
    pub fn bot(&self) -> &B {
        &self.bot
    }
}

pub(super) fn describe_panic(panic: &(dyn Any + Send)) -> String {
    let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    message.map_or("it panicked".into(), |message| format!("it panicked: {message:.300}"))
}

impl<G: RtsGame, B: Bot> LocalBot<G> for Pilot<B> {
    fn act(&mut self, moment: Moment<'_, G>, delay: u32, commands: &mut Vec<G::Command>) -> Result<(), String> {
        self.act(moment, delay, |command| {
            commands.push(G::wrap_command(command.clone()));
            true
        })
    }

    fn observe(&mut self, turn: &Turn<G::Command>, simulation: &Simulation<G>) {
        self.observe(turn, simulation);
    }

    fn finish(&mut self, outcome: Option<Outcome>) {
        self.finish(outcome);
    }

    /// The events that the bot has not seen yet are left out.
    fn save(&mut self) -> Vec<u8> {
        encode(&(self.wakes_at, &self.view.pending, self.bot.save()))
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), String> {
        let memory: Vec<u8>;
        (self.wakes_at, self.view.pending, memory) = decode(saved)?;
        if memory.is_empty() { Ok(()) } else { self.bot.load(&memory) }
    }
}
