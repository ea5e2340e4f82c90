//! A ticket that may lie in a file, where a list of processes does not show it.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use phalanx_net::quic::{Ticket, TicketError};

/// Enough for one ticket, and to see that there are several.
const MAX_READ_BYTES: u64 = 16 << 10;
/// Every ticket is longer than this, and a file's name seldom is.
const LONGEST_ECHO: usize = 64;

/// Why [`read_ticket`] found no ticket.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TicketFileError {
    /// No file has that name, and it is a faulty ticket. The message leaves it out, because it holds most of a secret.
    #[error(transparent)]
    Text(TicketError),
    /// It is no ticket, and the file of that name cannot be read.
    #[error("this is not a ticket, and the file {} cannot be read", .0.display())]
    Unreadable(PathBuf, #[source] io::Error),
    /// The file is not text, or has another encoding.
    #[error("{}: this is not UTF-8 text: save the ticket as UTF-8", .0.display())]
    NotText(PathBuf),
    /// The file does not hold one sound ticket.
    #[error("{}", .0.display())]
    Content(PathBuf, #[source] TicketError),
}

/// Reads the ticket in the file of this name, or if there is no such file, takes the name itself as the ticket.
///
/// A program should take its ticket in this way, because other users of a machine can read its arguments.
pub fn read_ticket(file_or_ticket: impl AsRef<Path>) -> Result<Ticket, TicketFileError> {
    let path = file_or_ticket.as_ref();
    let unreadable = match File::open(path).and_then(|file| io::read_to_string(file.take(MAX_READ_BYTES))) {
        Ok(text) => return text.parse().map_err(|error| TicketFileError::Content(path.into(), error)),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => return Err(TicketFileError::NotText(path.into())),
        Err(error) => error,
    };
    let text = path.to_string_lossy();
    text.parse().map_err(|error| {
        let is_meant_as_ticket = error != TicketError::NotATicket || text.len() > LONGEST_ECHO;
        if is_meant_as_ticket && !text.contains(['.', '/', '\\']) && !path.exists() {
            TicketFileError::Text(error)
        } else {
            TicketFileError::Unreadable(path.into(), unreadable)
        }
    })
}
