//! Forms and runs the turns of a match that has no relay.

use std::collections::VecDeque;

use phalanx_engine::{
    Game, MatchId, Notice, PlayerId, Simulation, SimulationError, Turn, TurnNumber, rewind::SPARE_TURNS,
};
use phalanx_net::MAX_DELAY_TURNS;

use super::bot::{LocalBot, let_bots_act};

/// A simulation, and the commands that are on their way to it. It does a relay's part of a match that needs no network, and has no
/// clock. [`LocalMatch`](super::LocalMatch) adds the pace and the saved games, and the RTS's `DirectMatch` adds fogged views.
pub struct Stepper<G: Game> {
    simulation: Simulation<G>,
    delay: u32,
    hash_interval: u32,
    /// The turns from the next on, as far as any has a command or a notice.
    coming: VecDeque<Turn<G::Command>>,
}

impl<G: Game<Context: Clone>> Clone for Stepper<G> {
    fn clone(&self) -> Self {
        Self { simulation: self.simulation.clone(), coming: self.coming.clone(), ..*self }
    }
}

/// A moment of a [`Stepper`], with the commands that were on their way. It is smaller than a clone.
#[derive(Clone, Debug)]
pub struct StepperCheckpoint<G, C> {
    id: MatchId,
    state: G,
    next_turn: TurnNumber,
    coming: VecDeque<Turn<C>>,
}

impl<G: Game> Stepper<G> {
    /// It has no input delay.
    pub fn new(simulation: Simulation<G>) -> Self {
        Self { simulation, delay: 0, hash_interval: 1, coming: VecDeque::new() }
    }

    /// Makes commands wait this many turns, as on a network, and at most as long as there. If the match
    /// [rewinds](Game::rewinds), the players' allowances follow the delay.
    pub fn set_delay(&mut self, turns: u32, rewinds: bool) {
        self.delay = turns.min(MAX_DELAY_TURNS);
        if rewinds {
            let allowance = Notice::Allowance(u8::try_from(self.delay).unwrap_or(u8::MAX).saturating_add(SPARE_TURNS));
            let notices = &mut turn_ahead(&mut self.coming, self.simulation.next_turn(), 0).notices;
            notices.retain(|(_, notice)| !matches!(notice, Notice::Allowance(_)));
            notices.extend(self.simulation.terms().seats().map(|player| (player, allowance)));
        }
    }

    /// Hashes the state only after each so many turns, and [otherwise when asked](Simulation::step_unhashed).
    pub fn set_hash_interval(&mut self, turns: u32) {
        self.hash_interval = turns;
    }

    /// The input delay, in turns.
    pub fn delay(&self) -> u32 {
        self.delay
    }

    /// The turn that a command goes into if it is given now.
    pub fn open_turn(&mut self) -> &mut Turn<G::Command> {
        turn_ahead(&mut self.coming, self.simulation.next_turn(), self.delay)
    }

    /// The turns from the next on, as far as any has a command or a notice on its way.
    pub fn coming(&self) -> impl Iterator<Item = &Turn<G::Command>> {
        self.coming.iter()
    }

    /// Puts a turn, such as one of a replay, in the place of what was on its way for it. It must not have run, nor be further
    /// ahead than the longest delay.
    pub fn schedule(&mut self, turn: Turn<G::Command>) -> Result<(), SimulationError> {
        let (expected, given) = (self.simulation.next_turn(), turn.number);
        let ahead = given.checked_sub(expected).filter(|ahead| *ahead <= MAX_DELAY_TURNS);
        *turn_ahead(&mut self.coming, expected, ahead.ok_or(SimulationError::OutOfOrder { expected, given })?) = turn;
        Ok(())
    }

    /// Lets these bots give their commands. Returns the reasons of those that fail, whose seats resign.
    pub fn let_act<'a, B: LocalBot<G> + ?Sized + 'a>(
        &mut self,
        bots: impl IntoIterator<Item = (PlayerId, &'a mut B)>,
    ) -> Vec<(PlayerId, String)> {
        if self.simulation.is_over() {
            return Vec::new();
        }
        let turn = turn_ahead(&mut self.coming, self.simulation.next_turn(), self.delay);
        let_bots_act(bots, (&self.simulation).into(), self.delay, turn)
    }

    /// Takes the next turn out, in the order that a relay would give it. Pass it to [`run`](Self::run).
    pub fn close_turn(&mut self) -> Turn<G::Command> {
        let mut turn = self.coming.pop_front().unwrap_or_else(|| Turn::empty(self.simulation.next_turn()));
        turn.commands.sort_by_key(|(player, _)| *player);
        turn.notices.sort_unstable();
        turn.notices.dedup();
        turn
    }

    /// Runs the next turn, and tells these bots of it, and of the end if that has come.
    pub fn run<'a, B: LocalBot<G> + ?Sized + 'a>(
        &mut self,
        turn: &Turn<G::Command>,
        bots: impl IntoIterator<Item = &'a mut B>,
    ) -> Result<(), SimulationError> {
        if turn.number.wrapping_add(1).is_multiple_of(self.hash_interval) {
            self.simulation.step(turn)?;
        } else {
            self.simulation.step_unhashed(turn)?;
        }
        for bot in bots {
            bot.observe(turn, &self.simulation);
            if self.simulation.is_over() {
                bot.finish(self.simulation.state().outcome());
            }
        }
        Ok(())
    }

    /// The present moment, to [`restore`](Self::restore) as often as one likes.
    pub fn checkpoint(&self) -> StepperCheckpoint<G, G::Command> {
        let (id, next_turn) = (self.simulation.match_id(), self.simulation.next_turn());
        StepperCheckpoint { id, state: self.simulation.state().clone(), next_turn, coming: self.coming.clone() }
    }

    /// Goes back or forward to a checkpoint of this match or of a clone.
    pub fn restore(&mut self, checkpoint: &StepperCheckpoint<G, G::Command>) -> Result<(), SimulationError> {
        if checkpoint.id != self.simulation.match_id() {
            let (theirs, ours) = (checkpoint.id, self.simulation.match_id());
            return Err(SimulationError::Snapshot(format!("it is of match {theirs}, and this is match {ours}")));
        }
        self.simulation.rewind(checkpoint.state.clone(), checkpoint.next_turn)?;
        self.coming.clone_from(&checkpoint.coming);
        Ok(())
    }

    /// The state, the turn, the hash and the last turn's events.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }
}

fn turn_ahead<C>(coming: &mut VecDeque<Turn<C>>, next_turn: TurnNumber, ahead: u32) -> &mut Turn<C> {
    coming.extend((coming.len() as u32..=ahead).map(|index| Turn::empty(next_turn + index)));
    &mut coming[ahead as usize]
}
