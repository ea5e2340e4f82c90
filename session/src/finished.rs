//! How a match ended.

use std::{fmt, path::PathBuf};

use phalanx_engine::{Game, Simulation, TurnNumber, state::StateHash};
use phalanx_net::Ending;
use phalanx_replays::{Conclusion, DesyncReport};

/// What a replay says of a match with this ending, or with none yet.
pub fn conclusion_of(ending: Option<&Ending>) -> Conclusion {
    match ending {
        Some(Ending::Completed(_, Some(outcome))) => Conclusion::Decided(*outcome),
        Some(Ending::Completed(_, None)) => Conclusion::TurnLimit,
        Some(Ending::Desync(desync)) => Conclusion::Desync(desync.turn),
        _ => Conclusion::Abandoned,
    }
}

/// How a match ended for one side. It prints as one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finished {
    /// Why it is over.
    pub ending: Ending,
    /// The turns that ran here. The replay of one who leaves lacks the last few, if the relay had not acknowledged them.
    pub turns: TurnNumber,
    /// The hash of the state after them, if the match was ever loaded.
    pub final_hash: Option<StateHash>,
    /// This side's evidence, if a desync ended its match.
    pub desync: Option<DesyncReport>,
    /// The replay's file. One who joined late has none if the relay no longer had the earlier turns.
    pub replay: Option<PathBuf>,
    /// The files of all desync reports, with those of the desyncs that a referee healed.
    pub reports: Vec<PathBuf>,
}

impl fmt::Display for Finished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.ending {
            ending @ Ending::Completed(..) => write!(f, "{}", conclusion_of(Some(ending))),
            ending => write!(f, "{ending}"),
        }?;
        self.final_hash.iter().try_for_each(|hash| write!(f, "; {} turns, final hash {hash}", self.turns))?;
        self.reports.iter().try_for_each(|report| write!(f, "; wrote {}", report.display()))
    }
}

impl Finished {
    /// That of a match without a relay, which was left unless it is over.
    pub(crate) fn offline<G: Game>(simulation: &Simulation<G>) -> Self {
        let completed = || Ending::Completed(simulation.next_turn(), simulation.state().outcome());
        Self::new(if simulation.is_over() { completed() } else { Ending::Left }, Some(simulation))
    }

    /// It names no file.
    pub(crate) fn new<G: Game>(ending: Ending, simulation: Option<&Simulation<G>>) -> Self {
        let (turns, final_hash) = (simulation.map_or(0, Simulation::next_turn), simulation.map(Simulation::hash));
        Self { ending, turns, final_hash, desync: None, replay: None, reports: Vec::new() }
    }
}
