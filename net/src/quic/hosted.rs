//! [`HostedMatch`], the host's handle on one match of a server.

use std::{sync::Arc, thread};

use tokio::{task::AbortHandle, time::sleep};
use tracing::Instrument;

use super::{Driver, Ticket, running_match::RunningMatch, settings::CLOSING_TIME};
use crate::{Relay, Traffic};

/// A match on a [`Server`](super::Server). It runs in the background.
///
/// Dropping it returns at once, and closes its connections in the background. See [`Goodbyes`](super::Goodbyes).
pub struct HostedMatch {
    running: Arc<RunningMatch>,
    /// The players' ticket, and the spectators'.
    tickets: [Ticket; 2],
    timer_task: AbortHandle,
    driver: Driver,
}

impl HostedMatch {
    pub(super) fn start(driver: &Driver, running: Arc<RunningMatch>, tickets: [Ticket; 2]) -> Self {
        let span = running.span().clone();
        let timer_task = driver.handle().spawn(running.clone().run_timers().instrument(span.clone())).abort_handle();
        if running.with_relay(|relay| relay.is_refereed()) {
            let running = Arc::downgrade(&running);
            // If the system has no thread to give, the referee stays inside the relay.
            thread::Builder::new()
                .name("phalanx-referee".into())
                .spawn(move || span.in_scope(|| RunningMatch::run_referee(&running)))
                .ok();
        }
        Self { running, tickets, timer_task, driver: driver.clone() }
    }

    /// The ticket for players. It cannot watch.
    pub fn ticket(&self) -> Ticket {
        self.tickets[0].clone()
    }

    /// A ticket that cannot take a seat.
    pub fn spectator_ticket(&self) -> Ticket {
        self.tickets[1].clone()
    }

    /// Lends the relay, for its lobby, events, turns and ending. The match stands still meanwhile, so be brief.
    pub fn with_relay<T>(&mut self, read: impl FnOnce(&mut Relay) -> T) -> T {
        self.running.with_relay(read)
    }

    /// Whether the match is over and every client has gone, or the relay has failed.
    pub fn is_finished(&mut self) -> bool {
        self.running.is_finished()
    }

    /// What the relay has sent and what it has received so far, over all connections.
    pub fn traffic(&mut self) -> (Traffic, Traffic) {
        self.running.traffic()
    }
}

impl Drop for HostedMatch {
    fn drop(&mut self) {
        self.timer_task.abort();
        let (running, keep_alive) = (self.running.clone(), self.driver.keep_alive());
        self.driver.handle().spawn(async move {
            let had_connections = running.close();
            drop(running);
            if had_connections {
                sleep(CLOSING_TIME).await;
            }
            drop(keep_alive);
        });
    }
}
