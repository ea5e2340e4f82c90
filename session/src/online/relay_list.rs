//! Keeps, beside a seat's token, the places where its match may be after a handover. A player who returns tries them all.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use phalanx_net::quic::{RelayStore, Ticket};

pub const EXTENSION: &str = "relays";
const MAX_FILE_BYTES: u64 = 64 << 10;

/// A file of tickets, one a line. Its first line has the match's id, and then the last term whose relay the player has left, if any.
#[derive(Debug)]
pub struct RelayList {
    path: PathBuf,
    match_id: String,
    /// What an earlier client of this seat has left in the file.
    pub earlier: Content,
    /// There is none once the file has been removed.
    saved: Mutex<Option<Content>>,
    failure: Mutex<Option<io::Error>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    pub tickets: Vec<Ticket>,
    pub left_term: Option<u32>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl RelayList {
    /// What the file has for the match of this ticket.
    pub fn open(path: PathBuf, ticket: &Ticket) -> Self {
        let text = File::open(&path).and_then(|file| io::read_to_string(file.take(MAX_FILE_BYTES))).unwrap_or_default();
        let tickets =
            text.lines().filter_map(|line| line.parse::<Ticket>().ok()).filter(|other| other.id() == ticket.id());
        let match_id = data_encoding::HEXLOWER.encode(&ticket.id());
        let left_term = text.lines().next().and_then(|line| line.strip_prefix(&match_id)?.trim().parse().ok());
        let earlier = Content { tickets: tickets.collect(), left_term };
        Self { path, match_id, saved: Mutex::new(Some(earlier.clone())), earlier, failure: Mutex::default() }
    }

    fn write(&self, Content { tickets, left_term }: &Content) -> io::Result<()> {
        let tickets = String::from_iter(tickets.iter().map(|ticket| format!("{ticket}\n")));
        let left_term = left_term.map(|term| term.to_string()).unwrap_or_default();
        crate::folder::write_private(&self.path, &format!("{} {left_term}\n{tickets}", self.match_id))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn take_failure(&self) -> Option<io::Error> {
        lock(&self.failure).take()
    }

    /// Nothing is saved after this.
    pub fn remove(&self) {
        lock(&self.saved).take();
        fs::remove_file(&self.path).ok();
    }
}

impl RelayStore for RelayList {
    fn save(&self, tickets: Vec<Ticket>, left_term: Option<u32>) {
        let Some(saved) = &mut *lock(&self.saved) else { return };
        // A client that has just returned knows of no relay yet.
        let tickets = if tickets.is_empty() { saved.tickets.clone() } else { tickets };
        let newest = Content { tickets, left_term: left_term.max(saved.left_term) };
        if newest != *saved {
            match self.write(&newest) {
                Ok(()) => *saved = newest,
                Err(error) => *lock(&self.failure) = Some(error),
            }
        }
    }
}
