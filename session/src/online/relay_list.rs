//! Keeps, beside a seat's token, the places where its match may be after a handover. A player who returns tries them all.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::PathBuf,
    time::{Duration, Instant},
};

use phalanx_net::quic::Ticket;

pub const EXTENSION: &str = "relays";
const MAX_FILE_BYTES: u64 = 64 << 10;
const BETWEEN_LOOKS: Duration = Duration::from_millis(40);

/// A file of tickets, one a line.
pub struct RelayList {
    path: PathBuf,
    pub tickets: Vec<Ticket>,
    looked_at: Instant,
}

impl RelayList {
    /// What the file has for the match of this ticket.
    pub fn open(path: PathBuf, ticket: &Ticket) -> Self {
        let text = File::open(&path).and_then(|file| io::read_to_string(file.take(MAX_FILE_BYTES))).unwrap_or_default();
        let tickets =
            text.lines().filter_map(|line| line.parse::<Ticket>().ok()).filter(|other| other.id() == ticket.id());
        Self { tickets: tickets.collect(), path, looked_at: Instant::now() }
    }

    /// Saves what `newest` gives if that has changed, and if it is time to look or this is the last chance.
    pub fn update(&mut self, is_last: bool, newest: impl FnOnce() -> Vec<Ticket>) -> io::Result<()> {
        if self.looked_at.elapsed() < BETWEEN_LOOKS && !is_last {
            return Ok(());
        }
        self.looked_at = Instant::now();
        let Some(newest) = Some(newest()).filter(|it| !it.is_empty() && *it != self.tickets) else { return Ok(()) };
        self.tickets = newest;
        // Only its owner can read the file.
        let mut file = tempfile::NamedTempFile::new_in(self.path.with_file_name(""))?;
        file.write_all(String::from_iter(self.tickets.iter().map(|ticket| format!("{ticket}\n"))).as_bytes())?;
        Ok(file.persist(&self.path).map(drop)?)
    }

    pub fn path(&self) -> &std::path::Path {
        &self.path
    }

    pub fn remove(self) {
        fs::remove_file(self.path).ok();
    }
}
