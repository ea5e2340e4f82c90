use std::{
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
    messages::{self, Sender},
    settings::close_code,
    traffic_of,
};
use crate::{Client, ClientConfig, Identity, Traffic};

/// Time for the closing packet to leave.
const FAREWELL: Duration = Duration::from_millis(50);

/// A [`Client`] whose datagrams and messages travel over QUIC.
///
/// It sends and receives in the background, so a long frame or a slow load does not look like an outage. Dropping it
/// leaves the match, which takes up to a quarter of a second.
pub struct Connection<G: Game> {
    shared: Arc<Shared<G>>,
    _driver: Driver,
}

struct Shared<G: Game> {
    origin: Instant,
    state: Mutex<State<G>>,
    for_game: Condvar,
    for_datagrams: Notify,
    for_messages: Notify,
}

struct State<G: Game> {
    client: Client<G>,
    quic: Option<quinn::Connection>,
    failure: Option<ConnectError>,
    /// When the datagram task wakes by itself.
    alarm: Option<Duration>,
    /// Something has happened since the game last waited.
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
        driver.handle().spawn(shared.clone().run(ticket).instrument(span));
        Ok(Self { shared, _driver: driver.clone() })
    }

    /// The time to pass to the client.
    pub fn now(&self) -> Duration {
        self.shared.origin.elapsed()
    }

    /// Locks the client. Leave its `handle_*`, `poll_transmit` and `poll_message` to the connection.
    pub fn client(&mut self) -> ClientGuard<'_, G> {
        self.shared.client()
    }

    /// Reads the client without borrowing the connection mutably. It is locked meanwhile, so `read` must not use the connection.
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

    /// Whether the relay has said that it has closed the match, or knows of none with this ticket. Then nobody can return to it.
    pub fn is_match_gone(&self) -> bool {
        let state = self.shared.state();
        let reason = state.quic.as_ref().and_then(quinn::Connection::close_reason);
        matches!(state.failure, Some(ConnectError::UnknownTicket | ConnectError::WrongRelay(_)))
            || matches!(reason, Some(ConnectionError::ApplicationClosed(it)) if it.error_code == close_code::MATCH_CLOSED)
    }

    /// What has been sent and what has been received so far.
    pub fn traffic(&mut self) -> (Traffic, Traffic) {
        self.shared.state().quic.as_ref().map(traffic_of).unwrap_or_default()
    }
}

impl<G: Game> Drop for Connection<G> {
    fn drop(&mut self) {
        self.client().leave();
        drop(self.shared.for_game.wait_timeout_while(self.shared.state(), 5 * FAREWELL, |state| !state.is_closed));
    }
}

impl<G: Game> Shared<G> {
    /// The game may panic while it holds the lock, and the client is none the worse for that.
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

    async fn run(self: Arc<Self>, ticket: Ticket) {
        let dialled = tokio::select! {
            dialled = dial(&ticket) => dialled.map_err(Some),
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
                quic.close(close_code::DONE, b"");
                timeout(FAREWELL, endpoint.wait_idle()).await.ok();
            }
            Err(failure) => end(failure),
        }
        self.change(|state, _| state.is_closed = true);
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

    fn flush(&self) -> Option<Duration> {
        let mut state = self.state();
        while let Some(datagram) = state.client.poll_transmit(self.origin.elapsed()) {
            // One that cannot be sent is as good as lost.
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
