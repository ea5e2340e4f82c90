use std::{error::Error, fmt, io, path::PathBuf};

use phalanx_engine::{SetupError, SimulationError, TurnNumber, state::StateHash};
use phalanx_net::{Ending, quic::TicketError};
use phalanx_replays::DesyncReport;

use crate::{FolderError, ResumeError, TicketFileError, conclusion_of};

/// Why an [`OnlineMatch`](super::OnlineMatch) failed. With `{:?}` it prints its causes too, so it reads well when `main` returns it.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum OnlineError {
    /// The text is no ticket.
    #[error(transparent)]
    Ticket(#[from] TicketError),
    /// [`read_ticket`](crate::read_ticket) found no ticket.
    #[error(transparent)]
    TicketFile(#[from] TicketFileError),
    /// The saved match cannot go on.
    #[error(transparent)]
    Resume(#[from] ResumeError),
    /// The setup or an option was refused.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// The host cannot listen on this address.
    #[error("cannot listen on {0}")]
    Listen(String, #[source] io::Error),
    /// The system has no thread to give.
    #[error("cannot start the network's thread")]
    Thread(#[source] io::Error),
    /// The relay could not be reached, refused this client or went away before the match began.
    #[error("{0}")]
    NotReached(String),
    /// The game cannot run.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    /// A file failed.
    #[error(transparent)]
    Folder(#[from] FolderError),
}

impl fmt::Debug for OnlineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")?;
        std::iter::successors(self.source(), |&cause| cause.source()).try_for_each(|cause| write!(f, ": {cause}"))
    }
}

/// How an [`OnlineMatch`](super::OnlineMatch) ended. It prints as one line.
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
