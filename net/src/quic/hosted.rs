//! [`HostedMatch`], the host's handle on one match of a server.

use std::{sync::Arc, thread};

use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use super::{
    Address, Code, Driver, HubError, Ticket,
    driver::Task,
    hub::{
        protocol::{Question, id_of},
        session::HubHandle,
    },
    registration::{Claim, CodeStatus, stay_registered},
    running_match::RunningMatch,
    settings::CLOSING_TIME,
    ticket::Secret,
};
use crate::{Relay, Traffic};

/// A match on a [`Server`](super::Server). It runs in the background.
///
/// Dropping it returns at once, and closes its connections in the background. See [`Goodbyes`](super::Goodbyes).
pub struct HostedMatch {
    pub(super) running: Arc<RunningMatch>,
    ticket: Ticket,
    /// A successor does not know it.
    spectators_secret: Option<Secret>,
    /// Where this machine reaches the server.
    inside: Address,
    registered: Option<(HubHandle, Claim, watch::Receiver<CodeStatus>)>,
    pub(super) tasks: Vec<Task>,
    pub(super) driver: Driver,
}

impl HostedMatch {
    pub(super) fn start(
        driver: &Driver,
        running: Arc<RunningMatch>,
        ticket: Ticket,
        spectators_secret: Option<Secret>,
        inside: Address,
    ) -> Self {
        let (span, _inside) = (running.span().clone(), driver.handle().enter());
        let tasks = vec![span.in_scope(|| Task::spawn(running.clone().run_timers()))];
        if running.with_relay(|relay| relay.is_refereed()) {
            let running = Arc::downgrade(&running);
            // If the system has no thread to give, the referee stays inside the relay.
            thread::Builder::new()
                .name("phalanx-referee".into())
                .spawn(move || span.in_scope(|| RunningMatch::run_referee(&running)))
                .ok();
        }
        Self { running, ticket, spectators_secret, inside, registered: None, tasks, driver: driver.clone() }
    }

    pub(super) fn register(&mut self, hub: HubHandle, claim: Claim) {
        let ((sender, code), _inside) = (watch::channel(None), self.driver.handle().enter());
        self.tasks.push(Task::spawn(stay_registered(self.running.clone(), hub.clone(), claim, sender)));
        self.registered = Some((hub, claim, code));
    }

    /// The ticket for players. It cannot watch.
    pub fn ticket(&self) -> Ticket {
        self.ticket.clone()
    }

    /// A ticket that cannot take a seat. A match that was taken over has none of its own, and gives one that opens nothing.
    pub fn spectator_ticket(&self) -> Ticket {
        Ticket { secret: self.spectators_secret.unwrap_or_default(), ..self.ticket() }
    }

    /// The same ticket, for a client in this process.
    pub fn from_inside(&self, ticket: Ticket) -> Ticket {
        ticket.via(self.inside.clone())
    }

    /// The match's code, or why it has none so far. It is `None` without a [hub](super::Server::use_hub), and until that has
    /// answered or 8 s have passed. After an error the match goes on trying.
    pub fn code(&self) -> Option<Result<Code, HubError>> {
        self.registered.as_ref()?.2.borrow().clone()
    }

    /// Lets the hub list the match until it starts, with a code that anybody can use. A guest then learns this machine's address
    /// only once the match has started with them in it.
    pub fn make_public(&mut self) {
        self.running.change_note(|note| note.is_public = true);
    }

    /// The driver on which the match runs.
    pub fn driver(&self) -> Driver {
        self.driver.clone()
    }

    /// Lends the relay, for its lobby, events, turns and ending. The match stands still meanwhile, so be brief.
    pub fn with_relay<T>(&mut self, read: impl FnOnce(&mut Relay) -> T) -> T {
        self.running.with_relay(read)
    }

    /// Whether the match is over and every client has gone, or the relay has failed.
    pub fn is_finished(&mut self) -> bool {
        self.running.is_finished()
    }

    /// How many clients are connected.
    pub fn connections(&self) -> usize {
        self.running.connections()
    }

    /// What the relay has sent and what it has received so far, over all connections.
    pub fn traffic(&mut self) -> (Traffic, Traffic) {
        self.running.traffic()
    }
}

impl Drop for HostedMatch {
    fn drop(&mut self) {
        let (running, registered, keep_alive) =
            (self.running.clone(), self.registered.take(), self.driver.keep_alive());
        self.driver.handle().spawn(async move {
            let had_connections = running.close();
            drop(running);
            // The last packets to a guest may need the hub's link, so the match stays registered until they have left.
            if had_connections {
                sleep(CLOSING_TIME).await;
            }
            if let Some((hub, claim, _)) = registered {
                for key in claim.standby_key.iter().chain([&claim.key]) {
                    timeout(CLOSING_TIME, hub.ask(&Question::Unregister(id_of(key)))).await.ok();
                }
            }
            drop(keep_alive);
        });
    }
}
