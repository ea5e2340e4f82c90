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

/// A file of tickets, one a line. Its first line has the match's id, and then the last term whose relay the player has left, if any.
pub struct RelayList {
    path: PathBuf,
    match_id: String,
    pub tickets: Vec<Ticket>,
    pub left_term: Option<u32>,
    looked_at: Instant,
}

impl RelayList {
    /// What the file has for the match of this ticket.
    pub fn open(path: PathBuf, ticket: &Ticket) -> Self {
        let text = File::open(&path).and_then(|file| io::read_to_string(file.take(MAX_FILE_BYTES))).unwrap_or_default();
        let tickets =
            text.lines().filter_map(|line| line.parse::<Ticket>().ok()).filter(|other| other.id() == ticket.id());
        let match_id = data_encoding::HEXLOWER.encode(&ticket.id());
        let left_term = text.lines().next().and_then(|line| line.strip_prefix(&match_id)?.trim().parse().ok());
        Self { tickets: tickets.collect(), match_id, left_term, path, looked_at: Instant::now() }
    }

    /// Saves a new `left_term` at once. It asks `newest` for the tickets only then, now and again, and if this is the last chance.
    pub fn update(
        &mut self,
        is_last: bool,
        left_term: Option<u32>,
        newest: impl FnOnce() -> Vec<Ticket>,
    ) -> io::Result<()> {
        if self.looked_at.elapsed() < BETWEEN_LOOKS && !is_last && left_term == self.left_term {
            return Ok(());
        }
        self.looked_at = Instant::now();
        let newest = Some(newest()).filter(|it| !it.is_empty() && *it != self.tickets);
        if std::mem::replace(&mut self.left_term, left_term) == left_term && newest.is_none() {
            return Ok(());
        }
        self.tickets = newest.unwrap_or_else(|| self.tickets.clone());
        let tickets = String::from_iter(self.tickets.iter().map(|ticket| format!("{ticket}\n")));
        let text =
            format!("{} {}\n{tickets}", self.match_id, left_term.map(|term| term.to_string()).unwrap_or_default());
        // Only its owner can read the file.
        let mut file = tempfile::NamedTempFile::new_in(self.path.with_file_name(""))?;
        file.write_all(text.as_bytes())?;
        Ok(file.persist(&self.path).map(drop)?)
    }

    pub fn path(&self) -> &std::path::Path {
        &self.path
    }

    pub fn remove(self) {
        fs::remove_file(self.path).ok();
    }
}
