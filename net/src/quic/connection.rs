//! [`Connection`], which carries one client's datagrams and messages over QUIC in the background.

use std::{
    net::UdpSocket,
    ops::{Deref, DerefMut},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use phalanx_engine::{Game, SetupError};
use quinn::ConnectionError;
use tokio::{
    sync::Notify,
    time::{timeout, timeout_at},
};
use tracing::{Instrument, debug, info_span};

use super::{
    ConnectError, Driver, Ticket,
    dial::dial,
    driver::KeepAlive,
    messages::{self, Sender},
    settings::{CLOSING_TIME, close_code},
    traffic::traffic_of,
};
use crate::{Client, ClientConfig, Identity, Traffic};

/// A [`Client`] whose datagrams and messages travel over QUIC.
///
/// It sends and receives in the background, so a long frame or a slow load does not look like an outage.
///
/// Dropping it leaves the match and returns at once. The relay is told in the background: see
/// [`Goodbyes`](super::Goodbyes).
pub struct Connection<G: Game> {
    shared: Arc<Shared<G>>,
}

struct Shared<G: Game> {
    origin: Instant,
    state: Mutex<State<G>>,
    /// Wakes a game that sleeps in [`Connection::wait`].
    for_game: Condvar,
    /// Wakes the task that sends datagrams.
    for_datagrams: Notify,
    /// Wakes the task that sends messages.
    for_messages: Notify,
}

struct State<G: Game> {
    client: Client<G>,
    quic: Option<quinn::Connection>,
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
        Self::start(driver, None, ticket, identity, config)
    }

    /// Like [`open`](Self::open), but through a socket that the game has bound, such as one that it has used to get
    /// through a NAT. The socket must be able to reach the ticket's address. It is made non-blocking, and nothing else
    /// may read from it.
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
        Self::start(driver, Some(socket), ticket, identity, config)
    }

    fn start(
        driver: &Driver,
        socket: Option<UdpSocket>,
        ticket: Ticket,
        identity: Identity,
        config: ClientConfig,
    ) -> Result<Self, SetupError>
    where
        Client<G>: Send + 'static,
    {
        let client = Client::new(identity, config, Duration::ZERO)?;
        let state = State { client, quic: None, failure: None, alarm: None, has_changed: false, is_closed: false };
        let shared = Arc::new(Shared {
            origin: Instant::now(),
            state: Mutex::new(state),
            for_game: Condvar::new(),
            for_datagrams: Notify::new(),
            for_messages: Notify::new(),
        });
        let span = info_span!("client", relay = %ticket.address);
        driver.handle().spawn(shared.clone().run(ticket, socket, driver.keep_alive()).instrument(span));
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
        let state = self.shared.state();
        let until_turn = state.client.next_turn_wake().map_or(longest, |wake| wake.saturating_sub(self.now()));
        let woken = self.shared.for_game.wait_timeout_while(state, until_turn.min(longest), |it| !it.has_changed);
        woken.unwrap_or_else(PoisonError::into_inner).0.has_changed = false;
    }

    /// Why the match was never reached, if it was not.
    pub fn failure(&mut self) -> Option<ConnectError> {
        self.shared.state().failure.clone()
    }

    /// Whether the relay has said that it has closed the match, or knows of none with this ticket. Then nobody can
    /// return to it.
    pub fn is_match_gone(&self) -> bool {
        let state = self.shared.state();
        let reason = state.quic.as_ref().and_then(quinn::Connection::close_reason);
        matches!(state.failure, Some(ConnectError::UnknownTicket | ConnectError::WrongRelay(_)))
            || matches!(reason, Some(ConnectionError::ApplicationClosed(it)) if it.error_code == close_code::MATCH_CLOSED)
    }

    /// Whether the client has ended, and the goodbye to the relay has left. After that nothing is sent or received.
    pub fn is_closed(&self) -> bool {
        self.shared.state().is_closed
    }

    /// What has been sent and what has been received so far.
    pub fn traffic(&mut self) -> (Traffic, Traffic) {
        self.shared.state().quic.as_ref().map(traffic_of).unwrap_or_default()
    }
}

impl<G: Game> Drop for Connection<G> {
    fn drop(&mut self) {
        self.client().leave();
    }
}

impl<G: Game> Shared<G> {
    /// Ignores poisoning, since a game that panics while it holds the lock leaves the client intact.
    fn state(&self) -> MutexGuard<'_, State<G>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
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

    /// Dials the relay, carries the traffic until the client ends, and closes the connection.
    async fn run(self: Arc<Self>, ticket: Ticket, socket: Option<UdpSocket>, keep_alive: KeepAlive) {
        let dialled = tokio::select! {
            dialled = dial(&ticket, socket) => dialled.map_err(Some),
            () = self.send_datagrams() => Err(None),
        };
        let end = |failure: Option<ConnectError>| {
            self.change(|state, _| {
                state.failure = failure;
                state.client.disconnect();
            });
        };
        match dialled {
            Ok((endpoint, quic)) => {
                self.state().quic = Some(quic.clone());
                self.carry(&quic, &ticket).await;
                debug!(reason = ?quic.close_reason(), "closing");
                end(quic.close_reason().as_ref().and_then(ConnectError::from_close));
                // Closing it again would replace the relay's reason, which `is_match_gone` reads.
                if quic.close_reason().is_none() {
                    quic.close(close_code::DONE, b"");
                }
                timeout(CLOSING_TIME, endpoint.wait_idle()).await.ok();
            }
            Err(failure) => end(failure),
        }
        // Both happen under the lock, so that `is_closed` and the driver's `Goodbyes` never disagree.
        self.change(|state, _| {
            state.is_closed = true;
            drop(keep_alive);
        });
    }

    /// Returns once the client has ended, or the relay's last message has been read.
    async fn carry(&self, quic: &quinn::Connection, ticket: &Ticket) {
        let Ok((outgoing, mut incoming)) = quic.open_bi().await else { return };
        let receive_messages = async {
            while let Some(message) = messages::receive(&mut incoming).await {
                self.change(|state, now| state.client.handle_message(now, &message));
            }
        };
        let receive_datagrams = async {
            while let Ok(datagram) = quic.read_datagram().await {
                self.change(|state, now| state.client.handle_datagram(now, &datagram));
            }
        };
        let send_messages = self.send_messages(Sender::new(quic.clone(), outgoing), ticket);
        let others = async {
            tokio::join!(receive_datagrams, send_messages);
            std::future::pending().await
        };
        tokio::select! {
            () = receive_messages => {}
            () = self.send_datagrams() => {}
            () = others => {}
        }
    }

    async fn send_messages(&self, mut sender: Sender, ticket: &Ticket) -> Option<()> {
        sender.send(&ticket.secret).await?;
        loop {
            let message = self.state().client.poll_message();
            match message {
                Some(message) => sender.send(&message).await?,
                None => self.for_messages.notified().await,
            }
        }
    }

    /// Returns once the client has ended.
    async fn send_datagrams(&self) {
        while let Some(alarm) = self.flush() {
            timeout_at((self.origin + alarm).into(), self.for_datagrams.notified()).await.ok();
        }
    }

    /// Sends the datagrams that are due, and returns when the next one is. Returns `None` once the client has ended.
    fn flush(&self) -> Option<Duration> {
        let mut state = self.state();
        while let Some(datagram) = state.client.poll_transmit(self.origin.elapsed()) {
            // A datagram that cannot be sent is treated as lost.
            state.quic.as_ref().map(|quic| quic.send_datagram(datagram.into()));
        }
        state.alarm = state.client.next_transmit();
        state.alarm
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
