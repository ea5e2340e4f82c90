//! What the server shows, and the rest of the state that its requests share.

use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::Semaphore;

use super::guard::Hosts;
use crate::{folder::ReplayFolder, index::MatchIndex};

/// Tabs are limited, because each has a simulation of its own.
pub const MAX_TABS: usize = 16;

/// What a [`Viewer`](crate::Viewer) shows.
#[derive(Clone)]
#[non_exhaustive]
pub enum Source {
    /// One match.
    Match(MatchIndex),
    /// A list of replays, from which each tab opens one.
    Folder(Arc<ReplayFolder>),
    /// No match yet. The page shows this text while it waits.
    Waiting(String),
    /// There will be no match. The page shows this cause.
    Failed(String),
}

pub struct ServerState {
    source: Mutex<Source>,
    pub hosts: Hosts,
    /// Each open tab holds a permit.
    pub tabs: Semaphore,
    /// A listing reads every file, so only one runs at a time.
    pub listing: Arc<Semaphore>,
}

impl ServerState {
    pub fn new(source: Source, hosts: Hosts) -> Self {
        Self { source: Mutex::new(source), hosts, tabs: Semaphore::new(MAX_TABS), listing: Arc::new(Semaphore::new(1)) }
    }

    pub fn source(&self) -> Source {
        self.source.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_source(&self, source: Source) {
        *self.source.lock().unwrap_or_else(PoisonError::into_inner) = source;
    }
}
