//! One player's side of a networked match, without I/O.

mod recording;
mod stopwatch;
mod tasks;
mod turns;

use std::{collections::VecDeque, io::Write, ops::DerefMut, time::Duration};

use phalanx_engine::{Forecast, Game, MatchSetup, PlayerId, Simulation, SimulationError, Turn, TurnNumber, Workers};
use phalanx_net::{Client, Ending, sim::Peer};
use phalanx_replays::{DesyncReport, Metadata};
pub use recording::RecordingError;
use recording::{Recording, Sink};
pub use stopwatch::PredictionStats;
use stopwatch::Stopwatch;
pub use tasks::Divergence;
#[cfg(feature = "quic")]
pub(crate) use tasks::MAX_UNREAD_DIVERGENCES;

use crate::{BUILD, Clock, Line, RecentStates, conclusion_of};

/// One player's or spectator's side of a match. It loads the setup that the relay sends, runs the turns, reports their
/// hashes and records those that are final. It predicts and rolls back if its client's settings say so, and it supplies and
/// checks snapshots.
///
/// In each frame, submit commands to its [`client`](Self::client) and call [`step`](Self::step) until it is false. Read
/// [`events`](Self::events) after each step, and draw what is [`shown`](Self::shown).
///
/// A session has no clock, thread, file or socket of its own, and is `Send` and `Sync` if the game's types are. For a match over UDP,
/// `OnlineMatch` makes one and supplies those. Use one directly on a transport of your own.
/// With a bare [`Client`] as its line, a session is a [`Peer`] of the simulated network:
///
/// ```
/// # use std::time::Duration;
/// # use phalanx_engine::{Game, GameId, MatchSetup, SetupError, Turn, Workers};
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// # struct World;
/// # impl Game for World {
/// #     type Setup = ();
/// #     type Context = ();
/// #     type Command = ();
/// #     type Event = ();
/// #     const ID: GameId = GameId::new("empty", 1..=1);
/// #     fn start(_: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> { Ok((World, ())) }
/// #     fn step(&mut self, _: &mut (), _: &Turn<()>, _: &mut Vec<()>) {}
/// # }
/// use phalanx_session::Session;
/// use phalanx_net::{Access, Client, ClientConfig, Identity, Relay, RelayConfig, Role, SeatToken, sim::Network};
///
/// # let mut setup = MatchSetup::new::<World>(2, ());
/// # setup.terms.turn_limit = 10;
/// let mut network = Network::new(Relay::new::<World>(&setup, RelayConfig::default(), Duration::ZERO)?, 0);
/// let mut sessions = Vec::new();
/// for seat in 0..2 {
///     let identity = Identity::new(Role::Player(SeatToken([seat; 16])), "bot");
///     let client = Client::<World>::new(identity, ClientConfig::default(), Duration::ZERO)?;
///     sessions.push(Session::new(client, &Workers::single()));
///     network.add_line("poor".parse()?, Access::Play);
/// }
/// while network.step(&mut sessions)? {}
/// assert_eq!(network.relay().agreed_turns(), 10);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Session<G: Game, L = Client<G>> {
    line: L,
    workers: Workers,
    build: String,
    loaded: Option<(MatchSetup<G::Setup>, Simulation<G>)>,
    /// There is none until a turn is predicted or the session is healed.
    forecast: Option<Forecast<G>>,
    stopwatch: Stopwatch,
    new_turns: Vec<Turn<G::Command>>,
    recording: Recording<G>,
    recent_states: RecentStates<G>,
    /// Newest first.
    divergences: VecDeque<Divergence>,
    snapshot_error: Option<SimulationError>,
    absent_at_join: Vec<PlayerId>,
    faults: Vec<(TurnNumber, String)>,
}

impl<G: Game, L: Line<G>> Session<G, L> {
    /// A session for a client that has not run any turn.
    pub fn new(line: L, workers: &Workers) -> Self {
        Self {
            line,
            workers: workers.clone(),
            build: BUILD.into(),
            loaded: None,
            forecast: None,
            stopwatch: Stopwatch::default(),
            new_turns: Vec::new(),
            recording: Recording::new(),
            recent_states: RecentStates::default(),
            divergences: VecDeque::new(),
            snapshot_error: None,
            absent_at_join: Vec::new(),
            faults: Vec::new(),
        }
    }

    /// Writes a replay to `out`, once the match starts. Call it before the first turn. The lobby supplies the names and
    /// the map where `metadata` has none.
    ///
    /// The replay of one who joins late begins at turn 0 all the same: the relay sends the earlier turns afterwards.
    ///
    /// Like the hash log, it is written from inside [`step`](Self::step), once for each second of the match. So that a slow disk
    /// stalls no frame, wrap a file in a [`BackgroundWriter`](crate::BackgroundWriter).
    pub fn record_replay(&mut self, out: impl Write + Send + 'static, metadata: Metadata) {
        self.recording.plan_replay(Sink::new(out), metadata);
    }

    /// Writes a hash log of the turns that this session runs from now on to `out`.
    pub fn log_hashes(&mut self, out: impl Write + Send + 'static) {
        self.recording.plan_hash_log(Sink::new(out));
    }

    /// Names the game's build in the hash log and in desync reports, in place of [`BUILD`].
    pub fn set_build(&mut self, build: &str) {
        self.build = build.into();
    }

    /// The name of the game's build, as its files give it.
    pub fn build(&self) -> &str {
        &self.build
    }

    /// Lets the session time its turns. [`Delay::Auto`](phalanx_net::Delay::Auto) then plans on no more prediction than this machine
    /// can run again, and [`prediction_stats`](Self::prediction_stats) has the times. Without a clock, turns count as free.
    pub fn set_clock(&mut self, clock: Clock) {
        self.stopwatch.set_clock(clock);
    }

    /// Sets the memory for recent states, from which a desync report takes the differing one. Each is kept until the relay
    /// has compared its hash. With too little, the report has a later state, and says so.
    pub fn set_state_budget(&mut self, bytes: usize) {
        self.recent_states.budget = bytes;
    }

    /// This peer's evidence, if the match has ended in a desync or the peer was dropped for one. That of a desync which a
    /// referee has healed comes from [`poll_divergence`](Self::poll_divergence).
    pub fn desync_report(&mut self) -> Result<Option<DesyncReport>, SimulationError> {
        let turn = self.line.client().ending().and_then(Ending::differing_turn);
        turn.map_or(Ok(None), |turn| self.report_on(turn, turn))
    }

    /// A report with the first state that is held from `state_turn` on.
    fn report_on(&mut self, turn: TurnNumber, state_turn: TurnNumber) -> Result<Option<DesyncReport>, SimulationError> {
        let player = self.line.client().player();
        // A spectator may be far behind. A player whose game ended a turn too early is not.
        let Some(simulation) = self.simulation().filter(|it| it.next_turn() >= turn.max(1)) else { return Ok(None) };
        let mut report = self.recent_states.report(turn, state_turn, simulation, &self.build, &self.workers)?;
        report.player = player;
        Ok(Some(report))
    }

    /// Causes a desync on purpose: as `turn` ends, one raw unit is added to the number at `path`. If there is no such
    /// number then, that step fails.
    pub fn plan_fault(&mut self, turn: TurnNumber, path: &str) {
        self.faults.push((turn, path.into()));
    }

    fn begin_recording(&mut self) {
        if let Some((setup, simulation)) = &self.loaded {
            self.recording.name_from_lobby(&self.line.client());
            self.recording.begin(setup, simulation, &self.build, &self.workers);
        }
    }

    fn write_final_turns(&mut self) {
        let client = self.line.client();
        // A referee may yet put a hash right, and a replay must have the true ones.
        let is_settled = matches!(client.ending(), Some(Ending::Completed(..)));
        let confirmed = client.confirmed_turns();
        let vouched_for = if client.has_referee() && !is_settled { client.agreed_turns() } else { confirmed };
        self.recording.conclusion = conclusion_of(client.ending());
        drop(client);
        self.recording.write(confirmed, vouched_for);
    }

    /// For commands, the lobby, chat and statistics. Leave tasks, turns and hashes to [`step`](Self::step).
    pub fn client(&mut self) -> impl DerefMut<Target = Client<G>> {
        self.line.client()
    }

    /// What the session was made with.
    pub fn line(&mut self) -> &mut L {
        &mut self.line
    }

    /// The same, to read.
    pub fn line_ref(&self) -> &L {
        &self.line
    }

    /// The match's setup, once it is loaded.
    pub fn setup(&self) -> Option<&MatchSetup<G::Setup>> {
        self.loaded.as_ref().map(|(setup, _)| setup)
    }

    /// The confirmed state of the match, once it is loaded. With prediction it is behind what is [`shown`](Self::shown).
    pub fn simulation(&self) -> Option<&Simulation<G>> {
        self.loaded.as_ref().map(|(_, simulation)| simulation)
    }

    /// Whether a replay is being written, and its writer has been given all the turns from before this session joined.
    pub fn is_replay_whole(&self) -> bool {
        self.recording.is_whole()
    }

    /// How many turns, counted from the match's start, the replay's writer has been given.
    pub fn replay_turns(&self) -> TurnNumber {
        self.recording.written_turns()
    }

    /// What has gone wrong with the files so far, if anything has.
    pub fn recording_failure(&self) -> Option<&RecordingError> {
        self.recording.failure()
    }

    /// Leaves the match if it is not over, and completes the replay and the hash log.
    /// Dropping a session completes them too, but cannot say whether that worked.
    pub fn finish(mut self) -> Result<(), RecordingError> {
        self.close()
    }

    /// Like [`finish`](Self::finish), but the session can still be read afterwards.
    pub fn close(&mut self) -> Result<(), RecordingError> {
        self.line.client().leave();
        self.write_final_turns();
        self.recording.finish()
    }
}

impl<G: Game> Peer for Session<G> {
    type Game = G;
    type Error = SimulationError;

    fn client_mut(&mut self) -> &mut Client<G> {
        &mut self.line
    }

    fn update(&mut self, now: Duration) -> Result<(), SimulationError> {
        while self.step(now)? {}
        Ok(())
    }
}
