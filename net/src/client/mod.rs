mod clock;
mod commands;
mod config;
mod healing;
mod messages;
mod outbox;
mod prediction;
mod refusals;
mod stats;
mod timing;
mod turns;

use std::{collections::VecDeque, time::Duration};

use clock::RelayClock;
pub use config::{ClientConfig, Delay};
pub use healing::Healed;
use healing::Healing;
use messages::Upload;
pub use messages::{News, RequestError, Task};
use outbox::Outbox;
pub use outbox::SubmitError;
use phalanx_engine::{Game, PlayerId, Rate, SeatSetup, SetupError, Terms, TurnNumber};
use prediction::Prediction;
pub use refusals::RefusedCommand;
use refusals::UnreadRefusals;
use stats::Tally;
pub use stats::{Cause, ClientStats, Waiting};
use tracing::debug;

use crate::{
    Ending, Identity, Late, LobbySeat, MAX_REQUESTS_PER_SECOND, PROTOCOL_VERSION, REQUEST_BURST,
    bucket::Bucket,
    channel::{Channel, Reading},
    delay::{DelayBuffer, PlayoutBuffer, StallFeedback},
    pieces::Assembler,
    protocol::{ClientStatus, Hello, RelayStatus, Report, Schedule, SeatSet, Welcome, encode},
    time::{Clock, MILLISECOND, Micros, SECOND, micros, span_of},
};

/// How long a client waits to be let in.
const WELCOME_TIMEOUT: Micros = 30 * SECOND;
/// A client outlasts the relay's patience by this much, so that after an outage it can still hear that it was dropped.
const EXTRA_PATIENCE: Micros = 2 * SECOND;
/// A turn begins when the game asks for it, so that commands given just then leave with it. If the game is busy or
/// between frames, it begins this much later anyway, or after [`ClientConfig::frame`] more.
const TICK_SLACK: Micros = 2 * MILLISECOND;

/// How far a client has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// The relay has not let it in yet.
    Connecting,
    /// Seats are empty or not ready.
    Lobby,
    /// It or the others are loading the setup or a snapshot.
    Loading,
    /// It has joined late, and runs fast until it reaches the others.
    CatchingUp,
    /// It has its seat.
    Playing,
    /// It runs the turns without a say: as a spectator, after resigning, or just before it has its seat back.
    Watching,
    /// There is an [`Ending`].
    Ended,
}

/// One player's or spectator's end of a match.
///
/// Whenever something arrives or [`next_wake`](Self::next_wake) passes:
///
/// 1. Pass it to [`handle_datagram`](Self::handle_datagram) or [`handle_message`](Self::handle_message).
/// 2. Do each [`Task`] from [`poll_task`](Self::poll_task).
/// 3. [`submit`](Self::submit) the player's commands.
/// 4. Run each turn from [`poll_turn`](Self::poll_turn), and give its hash to [`report_hash`](Self::report_hash) and
///    its state to [`report_defeats`](Self::report_defeats). Once the game is over, call [`finish`](Self::finish). If the client predicts, also call
///    [`poll_prediction`](Self::poll_prediction), and give the [`guesses`](Self::guesses) to a
///    [`Forecast`](phalanx_engine::Forecast).
/// 5. Send everything from [`poll_transmit`](Self::poll_transmit), and what there is room for from
///    [`poll_message`](Self::poll_message).
///
/// Go on until there is an [`ending`](Self::ending), then close the connection. The QUIC driver and the
/// [simulator](crate::sim) do steps 1 and 5, and the `Session` of the `phalanx` crate does 2 and 4.
pub struct Client<G: Game> {
    config: ClientConfig,
    clock: Clock,
    phase: Phase,
    ending: Option<Ending>,

    welcome: Option<Welcome>,
    lobby: Vec<Option<LobbySeat>>,
    requests: VecDeque<Vec<u8>>,
    request_allowance: Bucket,
    tasks: VecDeque<Task<G>>,
    news: VecDeque<News>,
    assembler: Assembler,
    setup: Option<Vec<u8>>,
    /// A round of loading that waits for the setup, and the last round that was handed to the game.
    load_order: Option<(u32, Vec<SeatSetup>)>,
    round: u32,
    /// The relay's order for a snapshot, and whether the game has been asked.
    snapshot_order: Option<(u32, bool)>,
    upload: Option<Upload>,
    /// The next turn of a snapshot that the game is checking.
    restoring: Option<TurnNumber>,
    has_started: bool,
    /// The first turn that anybody runs: 0, unless the match is resumed.
    first_turn: TurnNumber,
    /// The first turn that this client runs, and how many of those before it have come as history.
    joined_at: TurnNumber,
    backfilled: TurnNumber,
    backfill_bytes: usize,

    channel: Channel,
    up: Option<Reading>,
    relay_clock: Option<RelayClock>,
    schedule: Option<Schedule>,
    delay: DelayBuffer,
    playout: PlayoutBuffer,
    /// Under `defer`, how long before its turn closes a command must leave.
    lead: PlayoutBuffer,
    feedback: StallFeedback,
    prediction: Prediction,
    healing: Healing,

    outbox: Outbox,
    first_own_turn: Option<TurnNumber>,
    has_resigned: bool,
    /// As the relay has been told.
    defeated: SeatSet,
    /// The record of each turn from `next_turn` on, and when it came.
    released: VecDeque<(Micros, Box<[u8]>)>,
    /// The bytes of those records, and of the ones that are kept for healing.
    held_bytes: usize,
    refusals: UnreadRefusals,
    /// When each turn from `next_turn` on was due, for those that have been.
    due: VecDeque<Micros>,
    last_tick_at: Micros,
    rested_at: Micros,
    next_turn: TurnNumber,
    /// Reports wait until the relay has this player's part of their turn.
    reports: VecDeque<Report>,
    reported: TurnNumber,
    is_finished: bool,
    tally: Tally,
}

impl<G: Game> Client<G> {
    /// A client for a new connection. The relay tells it everything about the match.
    pub fn new(identity: Identity, config: ClientConfig, now: Duration) -> Result<Self, SetupError> {
        config.check()?;
        identity.profile.check()?;
        let revisions = G::ID.revisions.into_inner();
        let hello = Hello { protocol: PROTOCOL_VERSION, game: G::ID.name, revisions, identity };
        Ok(Self {
            config,
            clock: Clock::new(now),
            phase: Phase::Connecting,
            ending: None,
            welcome: None,
            lobby: Vec::new(),
            requests: [encode(&hello)].into(),
            request_allowance: Bucket::new(REQUEST_BURST, MAX_REQUESTS_PER_SECOND),
            tasks: VecDeque::new(),
            news: VecDeque::new(),
            assembler: Assembler::default(),
            setup: None,
            load_order: None,
            round: 0,
            snapshot_order: None,
            upload: None,
            restoring: None,
            has_started: false,
            first_turn: 0,
            joined_at: 0,
            backfilled: 0,
            backfill_bytes: 0,
            channel: Channel::default(),
            up: None,
            relay_clock: None,
            schedule: None,
            delay: DelayBuffer::default(),
            playout: PlayoutBuffer::default(),
            lead: PlayoutBuffer::default(),
            feedback: StallFeedback::default(),
            prediction: Prediction::default(),
            healing: Healing::default(),
            outbox: Outbox::new(),
            first_own_turn: None,
            has_resigned: false,
            defeated: SeatSet::default(),
            released: VecDeque::new(),
            held_bytes: 0,
            refusals: UnreadRefusals::default(),
            due: VecDeque::new(),
            last_tick_at: 0,
            rested_at: 0,
            next_turn: 0,
            reports: VecDeque::new(),
            reported: 0,
            is_finished: false,
            tally: Tally::default(),
        })
    }

    /// Changes the settings, at any time. No command is lost, repeated or reordered.
    pub fn configure(&mut self, config: ClientConfig) -> Result<(), SetupError> {
        config.check().map(|()| self.config = config)
    }

    /// The present settings.
    pub fn config(&self) -> ClientConfig {
        self.config
    }

    /// How far this client has come.
    pub fn phase(&self) -> Phase {
        match self.first_own_turn {
            _ if self.ending.is_some() => Phase::Ended,
            Some(first) if first <= self.next_turn && !self.has_resigned => Phase::Playing,
            Some(_) => Phase::Watching,
            None => self.phase,
        }
    }

    /// This client's seat, once it has one.
    pub fn player(&self) -> Option<PlayerId> {
        self.welcome.as_ref()?.seat
    }

    /// The match's seats, rate and length, once the relay has let this client in.
    pub fn terms(&self) -> Option<Terms> {
        self.welcome.as_ref().map(|welcome| welcome.terms)
    }

    /// What the relay calls the match.
    pub fn title(&self) -> &str {
        self.welcome.as_ref().map_or("", |welcome| &welcome.title)
    }

    /// Each seat's player, if it has one. Once the match has started, these are fixed.
    pub fn lobby(&self) -> &[Option<LobbySeat>] {
        &self.lobby
    }

    /// Whether the match has started, or is about to.
    pub fn has_started(&self) -> bool {
        self.has_started
    }

    /// Why the match is over, once it is.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// Whether the relay runs the game too. See [`Relay::with_referee`](crate::Relay::with_referee).
    pub fn has_referee(&self) -> bool {
        self.welcome.as_ref().is_some_and(|welcome| welcome.has_referee)
    }

    fn tick_slack(&self) -> Micros {
        TICK_SLACK + micros(self.config.frame)
    }

    fn late(&self) -> Late {
        self.welcome.as_ref().map(|welcome| welcome.late).unwrap_or_default()
    }

    fn rate(&self) -> Rate {
        self.terms().map(|terms| terms.rate).unwrap_or_default()
    }

    fn turn_limit(&self) -> TurnNumber {
        self.terms().map_or(0, |terms| terms.turn_limit)
    }

    fn is_running(&self) -> bool {
        !self.is_finished && self.ending.is_none()
    }

    /// Leaves the match. A player can return later with their token.
    pub fn leave(&mut self) {
        self.end(Ending::Left);
    }

    /// Says that the connection is closed, after passing on every message that came before.
    pub fn disconnect(&mut self) {
        self.end(Ending::Disconnected);
    }

    fn end(&mut self, ending: Ending) {
        if self.ending.is_none() {
            debug!(%ending, "match over");
            self.ending = Some(ending);
        }
    }

    /// Takes a datagram from the relay.
    pub fn handle_datagram(&mut self, now: Duration, datagram: &[u8]) {
        let now = self.clock.set(now);
        if self.ending.is_some() || self.welcome.is_none() {
            return;
        }
        if let Some(status) = self.channel.receive::<RelayStatus>(now, datagram) {
            self.follow(now, status);
        }
        self.outbox.acknowledge(self.channel.turns_out.acknowledged());
        self.send_reports();
        if let Err(breach) = self.read_turns(now) {
            self.end(Ending::RelayBreach(breach));
        }
        self.ask_if_behind(now);
    }

    fn patience(&self) -> Micros {
        self.welcome.as_ref().map_or(WELCOME_TIMEOUT, |welcome| micros(welcome.drop_after) + EXTRA_PATIENCE)
    }

    /// The next datagram for the relay, if one is due.
    pub fn poll_transmit(&mut self, now: Duration) -> Option<Vec<u8>> {
        let now = self.clock.set(now);
        if now - self.channel.last_heard >= self.patience() {
            self.end(Ending::RelaySilent((self.patience() / SECOND) as u32));
        }
        self.tick_until(now - self.tick_slack());
        self.welcome.as_ref().filter(|_| self.ending.is_none())?;
        let is_busy = self.runnable_since().is_some_and(|since| now - since > span_of(1, self.rate()));
        let status =
            ClientStatus { down: self.down_path(self.feedback.extra_latency()), is_busy, leeway: self.leeway() };
        self.channel.transmit(now, &status)
    }

    /// When to call again if nothing comes first. `None` once there is an ending.
    pub fn next_wake(&self) -> Option<Duration> {
        self.next_turn_wake().into_iter().chain(self.next_transmit()).min()
    }

    /// When [`poll_turn`](Self::poll_turn) or [`poll_prediction`](Self::poll_prediction) next has work.
    pub(crate) fn next_turn_wake(&self) -> Option<Duration> {
        let wakes = [
            self.runnable_since().map(|_| if self.predicted_turns() > 0 { 0 } else { self.rested_at }),
            self.predictable_since().map(|_| self.rested_at),
            self.next_tick().map(|(_, due)| due),
        ];
        wakes.into_iter().flatten().min().map(|moment| self.clock.at(moment))
    }

    /// When [`poll_transmit`](Self::poll_transmit) next has work, for a transport that runs apart from the game.
    pub fn next_transmit(&self) -> Option<Duration> {
        let wakes = [
            self.next_tick().map(|(_, due)| due + self.tick_slack()),
            self.welcome.as_ref().map(|_| self.channel.next_send()),
            Some(self.channel.last_heard + self.patience()),
        ];
        wakes.into_iter().flatten().min().filter(|_| self.ending.is_none()).map(|moment| self.clock.at(moment))
    }
}
