//! Writes what a match's logic prints to the log.

use phalanx_engine::{Simulation, TurnNumber};
use phalanx_rts::{Event, RtsGame};

use crate::tools::output::note;

/// The event must be one that no rollback takes back, or repeats.
pub fn log_event<G: RtsGame>(turn: TurnNumber, event: &G::Event) {
    if let Some(Event::Printed(text)) = G::world_event(event) {
        note(format_args!("turn {turn}: {text}"));
    }
}

/// For a command that steps a simulation by itself, and goes on whether or not the logic fails.
pub fn log_turn<G: RtsGame>(simulation: &Simulation<G>) {
    let Some(turn) = simulation.next_turn().checked_sub(1) else { return };
    for event in simulation.events() {
        log_event::<G>(turn, event);
    }
    if let Some(fault) = simulation.state().world().logic_fault() {
        fault.to_string().lines().for_each(note);
    }
}
