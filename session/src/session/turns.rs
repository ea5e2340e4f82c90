//! Runs a session's turns: those that are confirmed, and those that it predicts.

use std::time::Duration;

use phalanx_engine::{EventUpdate, Forecast, Game, Moment, Simulation, SimulationError, Turn};
use phalanx_net::Task;

use super::{PredictionStats, Session, tasks::check_read_back};
use crate::Line;

/// After every so many turns the state is read back from its bytes, so that a fault in that shows before anybody rejoins.
const READ_BACK_TURNS: u32 = 128;
/// A larger state would make that turn late. It is read back only at the start, and when a snapshot is asked for.
const MAX_READ_BACK_BYTES: usize = 8 << 20;

fn newest<'a, G: Game>(forecast: &'a Option<Forecast<G>>, simulation: &'a Simulation<G>) -> Moment<'a, G> {
    forecast.as_ref().map_or(simulation.into(), |forecast| forecast.shown(simulation))
}

impl<G: Game, L: Line<G>> Session<G, L> {
    /// Does what the relay has asked for, and then one of two things. It takes in the turns that it had predicted and that
    /// have now come, rolling back if it must. Or else it shows the next turn, if that is due. Returns whether it did either.
    ///
    /// The step that loads the setup does nothing else, so the caller always sees the simulation before its first turn.
    pub fn step(&mut self, now: Duration) -> Result<bool, SimulationError> {
        self.new_turns.clear();
        if let Some(forecast) = &mut self.forecast {
            forecast.clear_events();
        }
        while let Some(task) = self.next_task() {
            let (is_load, is_heal) = (matches!(task, Task::Load { .. }), matches!(task, Task::Heal { .. }));
            self.do_task(task)?;
            if is_load || is_heal {
                return Ok(is_heal);
            }
        }
        if !self.line.client().has_started() {
            return Ok(false);
        }
        self.begin_recording();
        let has_moved = self.take_in_predicted(now)? || self.show_next(now)?;
        if let Some(outcome) = self.simulation().filter(|it| it.is_over()).map(|it| it.state().outcome()) {
            self.line.client().finish(outcome);
        }
        self.write_final_turns();
        Ok(has_moved)
    }

    fn next_turn(&mut self, now: Duration) -> Option<Turn<G::Command>> {
        self.simulation().filter(|simulation| !simulation.is_over())?;
        self.line.client().poll_turn(now)
    }

    fn take_in_predicted(&mut self, now: Duration) -> Result<bool, SimulationError> {
        let Some(rollbacks) = self.forecast.as_ref().map(|forecast| forecast.stats().rollbacks) else {
            return Ok(false);
        };
        let (began, mut has_any) = (self.stopwatch.now(), false);
        while self.line.client().predicted_turns() > 0
            && let Some(turn) = self.next_turn(now)
        {
            self.confirm(turn)?;
            has_any = true;
        }
        if has_any {
            self.predict()?;
            if self.forecast.as_ref().is_some_and(|forecast| forecast.stats().rollbacks > rollbacks) {
                self.stopwatch.count_rollback(began);
            }
        }
        Ok(has_any)
    }

    fn show_next(&mut self, now: Duration) -> Result<bool, SimulationError> {
        let began = (self.line.client().config().predict > 0).then(|| self.stopwatch.now());
        if let Some(turn) = self.next_turn(now) {
            self.confirm(turn)?;
        } else if self.line.client().poll_prediction(now) {
            self.forecast.get_or_insert_default();
        } else {
            return Ok(false);
        }
        self.predict()?;
        if let Some(began) = began {
            let cost = self.stopwatch.count_turn(began);
            self.line.client().set_turn_cost(cost);
        }
        Ok(true)
    }

    fn confirm(&mut self, turn: Turn<G::Command>) -> Result<(), SimulationError> {
        // A state that an injected fault has made unplayable stays as it is, until the relay has compared it.
        let Some((_, simulation)) = self.loaded.as_mut().filter(|(_, it)| !it.is_damaged()) else { return Ok(()) };
        self.recording.guard(std::slice::from_ref(&turn), || match &mut self.forecast {
            Some(forecast) => forecast.confirm(simulation, &turn),
            None => simulation.step(&turn),
        })?;
        for (_, path) in self.faults.extract_if(.., |(at, _)| *at == turn.number) {
            if let Some(forecast) = &mut self.forecast {
                forecast.discard(simulation);
            }
            simulation.inject_fault(&path)?;
        }
        self.new_turns.push(turn.clone());
        self.report(turn)
    }

    /// Passes on the hash of the turn that the simulation has just run.
    pub(super) fn report(&mut self, turn: Turn<G::Command>) -> Result<(), SimulationError> {
        let Some((_, simulation)) = &self.loaded else { return Ok(()) };
        let mut client = self.line.client();
        client.report_hash(simulation.hash());
        client.report_defeats(simulation.state());
        let agreed = client.agreed_turns();
        drop(client);
        self.recent_states.add(&turn, simulation, agreed);
        self.recording.hold_line(&turn, simulation);
        self.recording.hold(turn, simulation.hash());
        if simulation.next_turn().is_multiple_of(READ_BACK_TURNS) && simulation.state_size() <= MAX_READ_BACK_BYTES {
            check_read_back(simulation)?;
        }
        Ok(())
    }

    pub(super) fn predict(&mut self) -> Result<(), SimulationError> {
        let (Some(forecast), Some((_, simulation))) = (&mut self.forecast, &mut self.loaded) else { return Ok(()) };
        let guesses = if simulation.is_damaged() { Vec::new() } else { self.line.client().guesses() };
        self.recording.guard(&guesses, || forecast.predict(simulation, &guesses))
    }

    /// What to draw: the newest state, predicted or not.
    pub fn shown(&self) -> Option<Moment<'_, G>> {
        Some(newest(&self.forecast, self.simulation()?))
    }

    /// What is [`shown`](Self::shown) and the [`line`](Self::line) at once, to submit commands while reading the state.
    pub fn shown_and_line(&mut self) -> Option<(Moment<'_, G>, &mut L)> {
        Some((newest(&self.forecast, &self.loaded.as_ref()?.1), &mut self.line))
    }

    /// The turns that the last step has confirmed: their commands, and who left, returned, paused or resigned. Without
    /// prediction or a referee there is at most one.
    pub fn new_turns(&self) -> &[Turn<G::Command>] {
        &self.new_turns
    }

    /// The events of the last step. Each is [new](EventUpdate::is_new) once, however often its turn runs.
    pub fn events(&self) -> impl Iterator<Item = EventUpdate<&G::Event>> + Clone {
        let plain = self.simulation().filter(|_| self.forecast.is_none() && !self.new_turns.is_empty()).into_iter();
        let plain =
            plain.flat_map(|it| it.events().iter().map(|event| EventUpdate::certain(it.next_turn() - 1, event)));
        self.forecast.iter().flat_map(|forecast| forecast.events()).map(EventUpdate::as_ref).chain(plain)
    }

    /// What prediction has done and cost so far.
    pub fn prediction_stats(&self) -> PredictionStats {
        self.stopwatch.stats(self.forecast.as_ref().map(|forecast| forecast.stats()).unwrap_or_default())
    }

    /// Sizes the prediction as if a turn took this long, and not as measured. A simulated match then does not depend on the
    /// machine's speed.
    pub fn assume_turn_cost(&mut self, cost: Duration) {
        self.stopwatch.assume_cost(cost);
        self.line.client().set_turn_cost(cost);
    }
}
