//! Why an online match failed.

use std::{error::Error, fmt, io};

use phalanx_engine::{SetupError, SimulationError};
use phalanx_net::quic::{CodeError, HubError, TicketError};

use super::ticket_file::TicketFileError;
use crate::{ResumeError, folder::FolderError};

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
    /// The text is no code.
    #[error(transparent)]
    Code(#[from] CodeError),
    /// A code was given, or a match is to run on a fleet, and the options name no hub.
    #[error("that needs a hub, and none is given")]
    NoHub,
    /// The hub could not help.
    #[error(transparent)]
    Hub(#[from] HubError),
    /// The LAN or the router could not do what the options ask.
    #[error("{0}")]
    Lan(&'static str, #[source] io::Error),
    /// Only the player who runs the relay can do that.
    #[error("only the host can do that")]
    NotHost,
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
