//! [`Connection`], which carries one client's datagrams and messages over QUIC in the background.

pub(super) mod carrying;
mod moving;

use std::{
    fmt::Debug,
    net::UdpSocket,
    ops::{Deref, DerefMut},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use phalanx_engine::{Game, SetupError};
use tokio::sync::Notify;
use tracing::{Instrument, info_span};

use super::{ConnectError, Driver, HostedMatch, Server, Ticket, dial::Dialled, driver::lock, traffic::traffic_of};
use crate::{Client, ClientConfig, Identity, Traffic};

/// How a [`Connection`] is made, beyond its ticket.
#[derive(Debug)]
#[non_exhaustive]
pub struct ConnectOptions {
    /// A socket that the game has bound, such as one that it has used to get through a NAT. It must be able to reach the ticket's
    /// address. It is made non-blocking, and nothing else may read from it. By default the connection binds its own.
    pub socket: Option<UdpSocket>,
    /// Where else the match may be by now: what an earlier connection gave its [`RelayStore`].
    pub other_relays: Vec<Ticket>,
    /// Whether a player offers to take over a match whose host is lost, as by default. The others then learn its addresses.
    pub may_host: bool,
    /// Keeps what the player needs to return after a crash. By default nothing is kept.
    pub relay_store: Option<Arc<dyn RelayStore>>,
}

/// Keeps, beside a seat's token, where its match may be after a handover.
pub trait RelayStore: Debug + Send + Sync {
    /// Saves the next connection's [`other_relays`](ConnectOptions::other_relays) and [`left_term`](Identity::left_term). It may block.
    /// The client tells a successor nothing until this has returned, so that no crash can make it forget having left its relay.
    fn save(&self, other_relays: Vec<Ticket>, left_term: Option<u32>);
}

impl Default for ConnectOptions {
    fn default() -> Self {
        Self { socket: None, other_relays: Vec::new(), may_host: true, relay_store: None }
    }
}

/// The way that a connection's packets take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// They go straight to the relay.
    Direct,
    /// A hub forwards them.
    Forwarded,
}

/// A [`Client`] whose datagrams and messages travel over QUIC.
///
/// It sends and receives in the background, so a long frame or a slow load does not look like an outage. If the match
/// [allows it](crate::Relay::allow_handover), it follows the match to another relay, or runs that relay itself.
///
/// Dropping it leaves the match and returns at once. The relay is told in the background: see
/// [`Goodbyes`](super::Goodbyes).
pub struct Connection<G: Game> {
    shared: Arc<Shared<G>>,
}

struct Shared<G: Game> {
    ticket: Ticket,
    origin: Instant,
    state: Mutex<State<G>>,
    /// Wakes a game that sleeps in [`Connection::wait`].
    for_game: Condvar,
    /// Wakes the task that sends datagrams.
    for_datagrams: Notify,
    /// Wakes the task that sends messages.
    for_messages: Notify,
    /// Wakes the task that looks for a successor.
    for_moves: Notify,
    /// The relay that this player runs, or is about to run, in place of a lost one.
    successor: Mutex<Option<(HostedMatch, Server)>>,
}

struct State<G: Game> {
    client: Client<G>,
    line: Option<Arc<Dialled>>,
    /// What the connections to earlier relays sent and received.
    past_traffic: (Traffic, Traffic),
    /// Whether the game has left, and so wants no relay of its own to run on.
    has_left: bool,
    is_match_closed: bool,
    failure: Option<ConnectError>,
    /// When the datagram task wakes by itself.
    alarm: Option<Duration>,
    /// Whether anything has happened since the game last waited.
    has_changed: bool,
    is_closed: bool,
}

/// A lock on a connection's [`Client`]. Nothing is sent or received while it is held, so drop it before any long work.
pub struct ClientGuard<'a, G: Game> {
    shared: &'a Shared<G>,
    state: MutexGuard<'a, State<G>>,
}

impl<G: Game> Connection<G> {
    /// Starts to join a match, and returns at once. If that fails, the client ends and [`failure`](Self::failure) says
    /// why.
    pub fn open(driver: &Driver, ticket: Ticket, identity: Identity, config: ClientConfig) -> Result<Self, SetupError>
    where
        Client<G>: Send + 'static,
    {
        Self::open_with(driver, ticket, identity, config, ConnectOptions::default())
    }

    /// Like [`open`](Self::open), but through a [socket](ConnectOptions::socket) that the game has bound.
    pub fn open_on(
        driver: &Driver,
        socket: UdpSocket,
        ticket: Ticket,
        identity: Identity,
        config: ClientConfig,
    ) -> Result<Self, SetupError>
    where
        Client<G>: Send + 'static,
    {
        Self::open_with(
            driver,
            ticket,
            identity,
            config,
            ConnectOptions { socket: Some(socket), ..ConnectOptions::default() },
        )
    }

    /// Like [`open`](Self::open), with options.
    pub fn open_with(
        driver: &Driver,
        ticket: Ticket,
        identity: Identity,
        config: ClientConfig,
        options: ConnectOptions,
    ) -> Result<Self, SetupError>
    where
        Client<G>: Send + 'static,
    {
        let (client, past_traffic) = (Client::new(identity, config, Duration::ZERO)?, Default::default());
        let state = State {
            client,
            line: None,
            past_traffic,
            has_left: false,
            is_match_closed: false,
            failure: None,
            alarm: None,
            has_changed: false,
            is_closed: false,
        };
        let span = info_span!("client", relay = %ticket.address());
        let shared = Arc::new(Shared {
            ticket,
            origin: Instant::now(),
            state: Mutex::new(state),
            for_game: Condvar::new(),
            for_datagrams: Notify::new(),
            for_messages: Notify::new(),
            for_moves: Notify::new(),
            successor: Mutex::new(None),
        });
        driver.handle().spawn(shared.clone().run(options, driver.clone(), driver.keep_alive()).instrument(span));
        Ok(Self { shared })
    }

    /// The time to pass to the client.
    pub fn now(&self) -> Duration {
        self.shared.origin.elapsed()
    }

    /// Locks the client. Leave its `handle_*`, `poll_transmit` and `poll_message` to the connection.
    pub fn client(&mut self) -> ClientGuard<'_, G> {
        self.shared.client()
    }

    /// Reads the client without borrowing the connection mutably. It is locked meanwhile, so `read` must not use the
    /// connection.
    pub fn read_client<T>(&self, read: impl FnOnce(&Client<G>) -> T) -> T {
        read(&self.shared.state().client)
    }

    /// Sleeps until a turn is due or something arrives, or for `longest`. A game with a frame loop needs no call of it.
    pub fn wait(&mut self, longest: Duration) {
        let wake = self.shared.state().client.next_turn_wake();
        let until_turn = wake.map_or(longest, |wake| wake.saturating_sub(self.now()));
        super::timer::block(until_turn.min(longest), |span| {
            let woken = self.shared.for_game.wait_timeout_while(self.shared.state(), span, |it| !it.has_changed);
            std::mem::take(&mut woken.unwrap_or_else(PoisonError::into_inner).0.has_changed)
        });
    }

    /// Why the match was never reached, if it was not.
    pub fn failure(&mut self) -> Option<ConnectError> {
        self.shared.state().failure.clone()
    }

    /// Whether the relay has said that it has closed the match, or knows of none with this ticket. Then nobody can
    /// return to it.
    pub fn is_match_gone(&self) -> bool {
        let state = self.shared.state();
        matches!(state.failure, Some(ConnectError::UnknownTicket | ConnectError::WrongRelay(_)))
            || state.is_match_closed
    }

    /// Whether the client has ended, and the goodbye to the relay has left. After that nothing is sent or received.
    pub fn is_closed(&self) -> bool {
        self.shared.state().is_closed
    }

    /// What has been sent and what has been received so far.
    pub fn traffic(&mut self) -> (Traffic, Traffic) {
        self.shared.state().traffic()
    }

    /// The way that the last packet from the relay took, once there is a connection.
    pub fn route(&self) -> Option<Route> {
        let line = self.shared.state().line.clone()?;
        Some(if line.link.as_ref().is_some_and(|(link, _)| link.is_forwarded()) {
            Route::Forwarded
        } else {
            Route::Direct
        })
    }

    /// Lends the match, if this player has taken it over.
    pub fn with_hosted<T>(&mut self, lend: impl FnOnce(&mut HostedMatch) -> T) -> Option<T> {
        let mut successor = lock(&self.shared.successor);
        let (hosted, _) = successor.as_mut()?;
        (!hosted.with_relay(|relay| relay.is_gathering())).then(|| lend(hosted))
    }

    /// Leaves the match. If this player has taken it over, it is handed on.
    pub fn leave(&mut self) {
        self.shared.change(|state, _| {
            state.client.leave();
            state.has_left = true;
        });
    }
}

impl<G: Game> Drop for Connection<G> {
    fn drop(&mut self) {
        self.leave();
    }
}

impl<G: Game> State<G> {
    fn switch_to(&mut self, line: &Arc<Dialled>) {
        (self.past_traffic, self.line) = (self.traffic(), Some(line.clone()));
    }

    fn traffic(&self) -> (Traffic, Traffic) {
        let (sent, received) = self.line.as_ref().map(|line| traffic_of(&line.quic)).unwrap_or_default();
        (self.past_traffic.0 + sent, self.past_traffic.1 + received)
    }
}

impl<G: Game> Shared<G> {
    /// Ignores poisoning, since a game that panics while it holds the lock leaves the client intact.
    fn state(&self) -> MutexGuard<'_, State<G>> {
        lock(&self.state)
    }

    fn client(&self) -> ClientGuard<'_, G> {
        ClientGuard { shared: self, state: self.state() }
    }

    fn change(&self, change: impl FnOnce(&mut State<G>, Duration)) {
        let mut guard = self.client();
        change(&mut guard.state, self.origin.elapsed());
        guard.state.has_changed = true;
        drop(guard);
        self.for_game.notify_all();
    }
}

impl<G: Game> Deref for ClientGuard<'_, G> {
    type Target = Client<G>;

    fn deref(&self) -> &Client<G> {
        &self.state.client
    }
}

impl<G: Game> DerefMut for ClientGuard<'_, G> {
    fn deref_mut(&mut self) -> &mut Client<G> {
        &mut self.state.client
    }
}

impl<G: Game> Drop for ClientGuard<'_, G> {
    fn drop(&mut self) {
        if self.has_message() {
            self.shared.for_messages.notify_one();
        }
        // An ended client has no next time, which counts as sooner than any.
        if self.next_transmit() < self.state.alarm {
            self.shared.for_datagrams.notify_one();
        }
    }
}
