//! One match on a server. Each has its own lock and tasks, so that not even a panic reaches another.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    thread::{self, Thread},
    time::{Duration, Instant},
};

use quinn::{RecvStream, SendStream};
use tokio::{
    sync::Notify,
    task::AbortHandle,
    time::{timeout, timeout_at},
};
use tracing::{Instrument, Span};

use super::{
    Driver, Ticket,
    messages::{self, Sender},
    settings::close_code,
    traffic_of,
};
use crate::{Access, ConnectionId, Relay, Traffic};

/// How long a client has to take its last message and close the connection.
const LINGER: Duration = Duration::from_secs(5);
/// A referee's thread notices within this long that its match is gone.
const LONGEST_NAP: Duration = Duration::from_secs(1);

/// A match on a [`Server`](super::Server). It runs in the background, and dropping it closes its connections.
pub struct HostedMatch {
    hub: Arc<Hub>,
    tickets: [Ticket; 2],
    clock: AbortHandle,
    _driver: Driver,
}

pub(super) struct Hub {
    pub span: Span,
    /// What its players send, at one datagram a turn.
    pub datagrams_per_second: usize,
    origin: Instant,
    state: Mutex<State>,
    for_clock: Notify,
}

struct State {
    relay: Relay,
    lines: BTreeMap<ConnectionId, Line>,
    /// When the clock's task wakes by itself.
    alarm: Option<Duration>,
    /// The referee's thread while it is idle, and when it wakes by itself.
    idle_referee: Option<(Thread, Duration)>,
    /// What closed connections sent and received.
    past_traffic: (Traffic, Traffic),
}

struct Line {
    quic: quinn::Connection,
    for_messages: Arc<Notify>,
    dismissed: Arc<Notify>,
}

impl HostedMatch {
    pub(super) fn start(driver: &Driver, hub: Arc<Hub>, tickets: [Ticket; 2]) -> Self {
        let clock = driver.handle().spawn(hub.clone().keep_time().instrument(hub.span.clone())).abort_handle();
        if hub.state().relay.is_refereed() {
            let (span, hub) = (hub.span.clone(), Arc::downgrade(&hub));
            // If the system has no thread to give, the referee stays inside the relay.
            thread::Builder::new()
                .name("phalanx-referee".into())
                .spawn(move || span.in_scope(|| Hub::referee(&hub)))
                .ok();
        }
        Self { hub, tickets, clock, _driver: driver.clone() }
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
        read(&mut self.hub.state().relay)
    }

    /// Whether the match is over and every client has gone, or the relay has failed.
    pub fn is_finished(&mut self) -> bool {
        let state = self.hub.state();
        state.relay.is_finished() && state.lines.is_empty() || self.hub.state.is_poisoned()
    }

    /// What the relay has sent and what it has received so far, over all connections.
    pub fn traffic(&mut self) -> (Traffic, Traffic) {
        let state = self.hub.state();
        state.lines.values().map(|line| traffic_of(&line.quic)).fold(state.past_traffic, add)
    }
}

fn add(sum: (Traffic, Traffic), (sent, received): (Traffic, Traffic)) -> (Traffic, Traffic) {
    (sum.0 + sent, sum.1 + received)
}

impl Drop for HostedMatch {
    fn drop(&mut self) {
        self.clock.abort();
        self.hub.state().lines.values().for_each(|line| line.quic.close(close_code::MATCH_CLOSED, b""));
    }
}

impl Hub {
    pub fn new(relay: Relay, span: Span) -> Arc<Self> {
        let datagrams_per_second = usize::from(relay.terms().players) * relay.terms().rate.per_second() as usize;
        let state =
            State { relay, lines: BTreeMap::new(), alarm: None, idle_referee: None, past_traffic: Default::default() };
        Arc::new(Self {
            span,
            datagrams_per_second,
            origin: Instant::now(),
            state: Mutex::new(state),
            for_clock: Notify::new(),
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a change, and sends what is then due. `None` once the relay has panicked.
    fn change<T>(&self, change: impl FnOnce(&mut State, Duration) -> T) -> Option<T> {
        let (mut state, now) = (self.state.lock().ok()?, self.origin.elapsed());
        let result = change(&mut state, now);
        state.flush(now);
        if state.relay.next_wake().is_some_and(|wake| state.alarm.is_none_or(|alarm| wake < alarm)) {
            self.for_clock.notify_one();
        }
        Some(result)
    }

    /// Runs the game outside the lock, so that a long turn holds up neither this match's datagrams nor another match.
    fn referee(hub: &Weak<Self>) -> Option<()> {
        let mut referee = hub.upgrade()?.state().relay.take_referee()?;
        loop {
            referee.work();
            let nap = hub.upgrade()?.change(|state, now| {
                let wake = (!referee.consult(&mut state.relay, now))
                    .then(|| state.relay.referee_wake().unwrap_or(Duration::MAX).min(now + LONGEST_NAP));
                state.idle_referee = wake.map(|wake| (thread::current(), wake));
                wake.map(|wake| wake.saturating_sub(now))
            })?;
            nap.into_iter().for_each(thread::park_timeout);
        }
    }

    async fn keep_time(self: Arc<Self>) {
        let set_alarm = |mut state: MutexGuard<'_, State>| {
            state.flush(self.origin.elapsed());
            state.alarm = state.relay.next_wake();
            state.alarm
        };
        while let Some(alarm) = self.state.lock().ok().map(set_alarm) {
            match alarm {
                Some(alarm) => timeout_at((self.origin + alarm).into(), self.for_clock.notified()).await.unwrap_or(()),
                None => self.for_clock.notified().await,
            }
        }
    }

    async fn receive_datagrams(self: Arc<Self>, quic: quinn::Connection, id: ConnectionId) -> Option<()> {
        loop {
            let datagram = quic.read_datagram().await.ok()?;
            self.change(|state, now| state.relay.handle_datagram(now, id, &datagram))?;
        }
    }

    pub async fn serve(
        self: Arc<Self>,
        quic: quinn::Connection,
        outgoing: SendStream,
        mut incoming: RecvStream,
        access: Access,
    ) {
        let (for_messages, dismissed) = (Arc::new(Notify::new()), Arc::new(Notify::new()));
        let line = Line { quic: quic.clone(), for_messages: for_messages.clone(), dismissed: dismissed.clone() };
        let opened = self
            .change(|state, now| state.relay.connect(now, access).inspect(|id| drop(state.lines.insert(*id, line))));
        let Some(id) = opened.flatten() else { return quic.close(close_code::BUSY, b"") };

        let receive_messages = async {
            loop {
                let message = messages::receive(&mut incoming).await?;
                self.change(|state, now| state.relay.handle_message(now, id, &message))?;
            }
        };
        // A task of its own, so that a datagram does not poll all the rest.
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
        quic.close(close_code::DONE, b"");
        self.change(|state, now| {
            state.relay.disconnect(now, id);
            state.lines.remove(&id);
            state.past_traffic = add(state.past_traffic, traffic_of(&quic));
        });
    }
}

impl State {
    fn flush(&mut self, now: Duration) {
        while let Some((to, datagram)) = self.relay.poll_transmit(now) {
            // One that cannot be sent is as good as lost.
            self.lines.get(&to).map(|line| line.quic.send_datagram(datagram.into()));
        }
        let is_needed =
            |(_, alarm): &mut (Thread, Duration)| self.relay.referee_wake().is_some_and(|wake| wake < *alarm);
        self.idle_referee.take_if(is_needed).into_iter().for_each(|(thread, _)| thread.unpark());
        for (id, line) in &self.lines {
            if !self.relay.is_connected(*id) {
                line.dismissed.notify_one();
            } else if self.relay.has_message(*id) {
                line.for_messages.notify_one();
            }
        }
    }
}
