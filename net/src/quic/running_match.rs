//! Connects one match's [`Relay`] to its QUIC connections, its timers and its referee's thread.
//!
//! Each match has its own lock and tasks, so that not even a panic in one reaches another.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, Weak},
    thread::{self, Thread},
    time::{Duration, Instant},
};

use quinn::{ConnectionError, RecvStream, SendStream};
use tokio::{
    sync::{Notify, watch},
    time::timeout,
};
use tracing::{Instrument, Span};

use super::{
    address::canonical,
    driver::lock,
    links::LinkGuard,
    messages::{self, Sender},
    note::Note,
    registration::Standing,
    settings::close_code,
    traffic::traffic_of,
};
use crate::{Access, ConnectionId, Ending, Relay, Succession, Traffic, protocol::encode};

/// How long a client has to take its last message and close the connection.
const LINGER: Duration = Duration::from_secs(5);
/// A referee's thread notices within this long that its match is gone.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

pub(super) struct RunningMatch {
    span: Span,
    datagrams_per_second: usize,
    origin: Instant,
    state: Mutex<State>,
    /// Wakes the timer task when the relay needs a call before `alarm`.
    for_timers: Notify,
}

struct State {
    relay: Relay,
    clients: BTreeMap<ConnectionId, ClientConnection>,
    /// When the timer task wakes by itself.
    alarm: Option<Duration>,
    /// The referee's thread while it is idle, and when it wakes by itself.
    idle_referee: Option<(Thread, Duration)>,
    /// What closed connections sent and received.
    past_traffic: (Traffic, Traffic),
    is_closed: bool,
    note: Note,
    standing: watch::Sender<Standing>,
}

struct ClientConnection {
    quic: quinn::Connection,
    /// Wakes the task that sends this connection's messages.
    for_messages: Arc<Notify>,
    /// Says that the relay has no more use for this connection.
    dismissed: Arc<Notify>,
    /// The link that it runs on, and whether that may become direct.
    link: Option<(LinkGuard, bool)>,
}

fn add(sum: (Traffic, Traffic), (sent, received): (Traffic, Traffic)) -> (Traffic, Traffic) {
    (sum.0 + sent, sum.1 + received)
}

impl RunningMatch {
    pub fn new(mut relay: Relay, note: Note, span: Span) -> Arc<Self> {
        relay.set_handover_note(encode(&note));
        let datagrams_per_second = usize::from(relay.terms().players) * relay.terms().rate.per_second() as usize;
        let state = State {
            standing: watch::Sender::new(Standing::of(&relay, note.is_public)),
            note,
            relay,
            clients: BTreeMap::new(),
            alarm: None,
            idle_referee: None,
            past_traffic: Default::default(),
            is_closed: false,
        };
        Arc::new(Self {
            span,
            datagrams_per_second,
            origin: Instant::now(),
            state: Mutex::new(state),
            for_timers: Notify::new(),
        })
    }

    pub fn span(&self) -> &Span {
        &self.span
    }

    /// What the match's players send, at one datagram a turn.
    pub fn datagrams_per_second(&self) -> usize {
        self.datagrams_per_second
    }

    pub fn with_relay<T>(&self, read: impl FnOnce(&mut Relay) -> T) -> T {
        read(&mut self.state().relay)
    }

    /// Like [`with_relay`](Self::with_relay), and then sends what is due.
    pub fn change_relay<T>(&self, change: impl FnOnce(&mut Relay) -> T) -> T {
        let result = self.with_relay(change);
        self.for_timers.notify_one();
        result
    }

    pub fn note(&self) -> Note {
        self.state().note.clone()
    }

    pub fn change_note(&self, change: impl FnOnce(&mut Note)) {
        self.change(|state, _| {
            change(&mut state.note);
            state.relay.set_handover_note(encode(&state.note));
        });
    }

    pub fn standings(&self) -> watch::Receiver<Standing> {
        let state = self.state();
        state.standing.send_replace(Standing::of(&state.relay, state.note.is_public));
        state.standing.subscribe()
    }

    pub fn connections(&self) -> usize {
        self.state().clients.len()
    }

    pub fn is_finished(&self) -> bool {
        let state = self.state();
        state.relay.is_finished() && state.clients.is_empty() || self.state.is_poisoned()
    }

    pub fn traffic(&self) -> (Traffic, Traffic) {
        let state = self.state();
        state.clients.values().map(|client| traffic_of(&client.quic)).fold(state.past_traffic, add)
    }

    /// Closes every connection, and lets no more in. Returns whether there were any.
    pub fn close(&self) -> bool {
        let mut state = self.state();
        state.is_closed = true;
        let has_started = state.relay.start_time().is_some() || state.relay.is_gathering();
        // Only a fleet hands a lobby on.
        let may_go_on = state.relay.succession().is_some_and(|it| has_started || it == Succession::Fleet)
            && state.relay.ending().is_none_or(|ending| *ending == Ending::Outvoted);
        for client in state.clients.values().filter(|client| client.quic.close_reason().is_none()) {
            client.quic.close(if may_go_on { close_code::HANDED_OVER } else { close_code::MATCH_CLOSED }, b"");
        }
        !state.clients.is_empty()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Makes a change, and sends what is then due. Returns `None` once the relay has panicked.
    fn change<T>(&self, change: impl FnOnce(&mut State, Duration) -> T) -> Option<T> {
        let (mut state, now) = (self.state.lock().ok()?, self.origin.elapsed());
        let result = change(&mut state, now);
        state.flush(now);
        if state.relay.next_wake().is_some_and(|wake| state.alarm.is_none_or(|alarm| wake < alarm)) {
            self.for_timers.notify_one();
        }
        Some(result)
    }

    /// Runs the game outside the lock, so that a long turn holds up neither this match's datagrams nor another match.
    pub fn run_referee(running: &Weak<Self>) -> Option<()> {
        let mut referee = running.upgrade()?.state().relay.take_referee()?;
        loop {
            referee.work();
            let sleep = running.upgrade()?.change(|state, now| {
                let wake = (!state.relay.consult_referee(&mut referee, now))
                    .then(|| state.relay.referee_wake().unwrap_or(Duration::MAX).min(now + LONGEST_SLEEP));
                state.idle_referee = wake.map(|wake| (thread::current(), wake));
                wake.map(|wake| wake.saturating_sub(now))
            })?;
            if let Some(sleep) = sleep {
                thread::park_timeout(sleep);
            }
        }
    }

    /// Calls the relay whenever its next wake-up comes.
    pub async fn run_timers(self: Arc<Self>) {
        let set_alarm = |mut state: MutexGuard<'_, State>| {
            state.flush(self.origin.elapsed());
            state.alarm = state.relay.next_wake();
            state.alarm
        };
        while let Some(alarm) = self.state.lock().ok().map(set_alarm) {
            match alarm {
                Some(alarm) => super::timer::notified_by(self.origin + alarm, &self.for_timers).await,
                None => self.for_timers.notified().await,
            }
        }
    }

    async fn receive_datagrams(self: Arc<Self>, quic: quinn::Connection, id: ConnectionId) -> Option<()> {
        loop {
            let datagram = quic.read_datagram().await.ok()?;
            self.change(|state, now| state.relay.handle_datagram(now, id, &datagram))?;
        }
    }

    /// Carries one client's traffic until its connection closes.
    pub async fn serve(
        self: Arc<Self>,
        quic: quinn::Connection,
        outgoing: SendStream,
        mut incoming: RecvStream,
        access: Access,
        link: Option<LinkGuard>,
    ) {
        if self.state().is_closed {
            return quic.close(close_code::UNKNOWN_SECRET, b"");
        }
        let (for_messages, dismissed) = (Arc::new(Notify::new()), Arc::new(Notify::new()));
        let address = link.is_none().then(|| canonical(quic.remote_address()));
        let link = link.map(|link| (link, false));
        let client = ClientConnection {
            quic: quic.clone(),
            for_messages: for_messages.clone(),
            dismissed: dismissed.clone(),
            link,
        };
        let opened = self.change(|state, now| {
            let id = state.relay.connect(now, access)?;
            address.into_iter().for_each(|address| state.relay.set_address(id, address));
            state.clients.insert(id, client);
            Some(id)
        });
        let Some(id) = opened.flatten() else { return quic.close(close_code::BUSY, b"") };

        let receive_messages = async {
            loop {
                let message = messages::receive(&mut incoming).await?;
                self.change(|state, now| state.relay.handle_message(now, id, &message))?;
            }
        };
        // Datagrams get a task of their own, so that each one does not poll the futures below.
        tokio::spawn(self.clone().receive_datagrams(quic.clone(), id).in_current_span());
        let send_messages = async {
            let mut sender = Sender::new(quic.clone(), outgoing);
            loop {
                match self.change(|state, _| state.relay.poll_message(id))? {
                    Some(message) => sender.send(&message).await?,
                    None => for_messages.notified().await,
                }
            }
        };
        let linger = async {
            dismissed.notified().await;
            timeout(LINGER, quic.closed()).await.ok().map(drop)
        };
        let _: Option<()> = tokio::select! {
            end = receive_messages => end,
            end = send_messages => end,
            end = linger => end,
        };
        let may_have_moved = match quic.close_reason() {
            Some(ConnectionError::ApplicationClosed(close)) => close.error_code == close_code::MOVED,
            reason => matches!(reason, Some(ConnectionError::Reset | ConnectionError::TimedOut)),
        };
        quic.close(close_code::DONE, b"");
        self.change(|state, now| {
            if may_have_moved {
                state.relay.lose_connection(now, id)
            } else {
                state.relay.disconnect(now, id)
            }
            state.clients.remove(&id);
            state.past_traffic = add(state.past_traffic, traffic_of(&quic));
        });
    }
}

impl State {
    /// Sends the datagrams that are due, and wakes each task or thread that has work.
    fn flush(&mut self, now: Duration) {
        while let Some((to, datagram)) = self.relay.poll_transmit(now) {
            // A datagram that cannot be sent is treated as lost.
            self.clients.get(&to).map(|client| client.quic.send_datagram(datagram.into()));
        }
        let is_needed =
            |(_, alarm): &mut (Thread, Duration)| self.relay.referee_wake().is_some_and(|wake| wake < *alarm);
        if let Some((thread, _)) = self.idle_referee.take_if(is_needed) {
            thread.unpark();
        }
        if !self.standing.is_closed() {
            let standing = Standing::of(&self.relay, self.note.is_public);
            self.standing.send_if_modified(|known| std::mem::replace(known, standing) != standing);
        }
        for (id, client) in &mut self.clients {
            // Anybody can enter a public lobby, so only those with whom the match starts learn where its host is.
            if let Some((link, is_open @ false)) = &mut client.link
                && (!self.note.is_public || self.relay.start_time().is_some() && self.relay.is_admitted(*id))
            {
                link.open();
                *is_open = true;
            }
            if !self.relay.is_connected(*id) {
                client.dismissed.notify_one();
            } else if self.relay.has_message(*id) {
                client.for_messages.notify_one();
            }
        }
    }
}
