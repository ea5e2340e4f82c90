use std::{io::Write, ops::DerefMut, time::Duration};

use phalanx_engine::{Game, MatchSetup, Simulation, SimulationError, Turn, TurnNumber, Workers};
use phalanx_net::{Client, DropReason, Ending, Task, sim::Peer};
use phalanx_replays::{Conclusion, DesyncReport, Metadata};

use crate::{Line, RecordingError, evidence::Evidence, recording::Recording};

/// One player's or spectator's side of a match. It loads the setup that the relay sends, runs the turns, reports their
/// hashes and records those that are final. It also supplies and checks the snapshots of those who join late.
///
/// In each frame, submit commands to its [`client`](Self::client) and call [`step`](Self::step) until it is false. This
/// hosts a match over UDP, and plays both seats:
///
/// ```
/// use std::time::Duration;
/// use phalanx::Session;
/// use phalanx::engine::{MatchSetup, Workers, rts::{Map, Rules, Setup, World}};
/// use phalanx::net::{ClientConfig, Ending, Identity, RelayConfig, Role, SeatToken};
/// use phalanx::net::quic::{Connection, Driver, Server};
///
/// let mut setup = MatchSetup::new::<World>(2, Setup::battle(Map::generate(128, 0)?, Rules::built_in(), 2, 100)?);
/// setup.terms.turn_limit = 10;
/// let driver = Driver::start()?;
/// let mut server = Server::bind(&driver, "127.0.0.1:0".parse()?)?;
/// let hosted = server.host::<World>(&setup, RelayConfig::default())?;
/// let ticket = hosted.ticket().to_string();
///
/// // A player needs nothing but the ticket.
/// let mut sessions = Vec::new();
/// for name in ["red", "blue"] {
///     let identity = Identity::new(Role::Player(SeatToken::random()), name);
///     let connection = Connection::<World>::open(&driver, ticket.parse()?, identity, ClientConfig::default())?;
///     sessions.push(Session::new(connection, &Workers::single()));
/// }
/// while sessions.iter_mut().any(|session| session.client().ending().is_none()) {
///     for session in &mut sessions {
///         let now = session.line().now();
///         while session.step(now)? {}
///     }
///     std::thread::sleep(Duration::from_millis(16)); // draw `session.simulation()`
/// }
/// assert_eq!(sessions[1].client().ending(), Some(&Ending::Completed(10, None)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// With a bare [`Client`] as its line, a session is a [`Peer`] of the simulated network:
///
/// ```
/// # use std::time::Duration;
/// # use phalanx::Session;
/// # use phalanx::engine::{MatchSetup, Workers, rts::{Map, Rules, Setup, World}};
/// use phalanx::net::{Access, Client, ClientConfig, Identity, Relay, RelayConfig, Role, SeatToken, sim::Network};
///
/// # let mut setup = MatchSetup::new::<World>(2, Setup::battle(Map::generate(128, 0)?, Rules::built_in(), 2, 100)?);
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
    loaded: Option<(MatchSetup<G::Setup>, Simulation<G>)>,
    last_turn: Option<Turn<G::Command>>,
    recording: Recording<G>,
    evidence: Evidence<G>,
    fault: Option<(TurnNumber, String)>,
}

impl<G: Game, L: Line<G>> Session<G, L> {
    /// A session for a client that has not run any turn.
    pub fn new(line: L, workers: &Workers) -> Self {
        Self {
            line,
            workers: workers.clone(),
            loaded: None,
            last_turn: None,
            recording: Recording::new(),
            evidence: Evidence::new(),
            fault: None,
        }
    }

    /// Writes a replay to `out`, once the match starts. Call it before the first turn. The lobby supplies the names and
    /// the map where `metadata` has none.
    ///
    /// The replay of one who joins late begins at turn 0 all the same: the relay sends the earlier turns afterwards.
    /// Like the hash log, it is written on a thread of its own, once for each second of the match.
    pub fn record_replay(&mut self, out: impl Write + Send + 'static, metadata: Metadata) {
        self.recording.plan_replay(Box::new(out), metadata);
    }

    /// Writes a hash log of the turns that this session runs from now on to `out`.
    pub fn log_hashes(&mut self, out: impl Write + Send + 'static) {
        self.recording.plan_hash_log(Box::new(out));
    }

    /// Sets the memory for recent states, from which a desync report takes the differing one. Each is kept until the relay
    /// has compared its hash. With too little, the report has a later state, and says so.
    pub fn set_state_budget(&mut self, bytes: usize) {
        self.evidence.budget = bytes;
    }

    /// This peer's evidence, if the match has ended in a desync or the peer was dropped for one.
    pub fn desync_report(&mut self) -> Result<Option<DesyncReport>, SimulationError> {
        let client = self.line.client();
        let turn = match client.ending() {
            Some(Ending::Desync(desync)) => desync.turn,
            Some(Ending::Dropped(DropReason::Diverged(turn))) => *turn,
            _ => return Ok(None),
        };
        let player = client.player();
        drop(client);
        // A spectator may be far behind. A player whose game ended a turn too early is not.
        let Some(simulation) = self.simulation().filter(|it| it.next_turn() >= turn.max(1)) else { return Ok(None) };
        let mut report = self.evidence.report(turn, simulation, &self.workers)?;
        report.player = player;
        Ok(Some(report))
    }

    /// Causes a desync on purpose: as `turn` ends, one raw unit is added to the number at `path`. If there is no such
    /// number then, that step fails.
    pub fn plan_fault(&mut self, turn: TurnNumber, path: &str) {
        self.fault = Some((turn, path.into()));
    }

    /// Does what the relay has asked for, and runs the next turn if it is due and complete. Returns whether it ran one.
    ///
    /// The step that loads the setup does nothing else, so the caller always sees the simulation before its first turn.
    pub fn step(&mut self, now: Duration) -> Result<bool, SimulationError> {
        while let Some(task) = self.next_task() {
            let is_load = matches!(task, Task::Load { .. });
            if matches!(task, Task::Backfill(_) | Task::GiveUpBackfill) {
                self.begin_recording();
            }
            self.do_task(task)?;
            if is_load {
                return Ok(false);
            }
        }
        if !self.line.client().has_started() {
            return Ok(false);
        }
        self.begin_recording();
        let Some((_, simulation)) = &mut self.loaded else { return Ok(false) };
        let mut client = self.line.client();
        // A state that an injected fault has made unplayable stays as it is, until the relay has compared it.
        let turn = if simulation.is_over() { None } else { client.poll_turn(now).filter(|_| !simulation.is_damaged()) };
        let agreed = client.agreed_turns();
        drop(client);
        let has_turn = turn.is_some();
        if let Some(turn) = turn {
            simulation.step(&turn)?;
            if let Some((_, path)) = self.fault.take_if(|(at, _)| *at == turn.number) {
                simulation.inject_fault(&path)?;
            }
            self.line.client().report_hash(simulation.hash());
            self.last_turn = Some(turn.clone());
            self.evidence.add(&turn, simulation, agreed)?;
            self.recording.hold(turn, simulation);
        }
        if simulation.is_over() {
            self.line.client().finish(simulation.state().outcome());
        }
        let confirmed = self.line.client().confirmed_turns();
        self.recording.write_before(confirmed);
        Ok(has_turn)
    }

    fn begin_recording(&mut self) {
        if let Some((setup, simulation)) = &self.loaded {
            self.recording.name_from_lobby(&self.line.client());
            self.recording.begin(setup, simulation, &self.workers);
        }
    }

    /// The client is locked for no longer than this takes.
    fn next_task(&mut self) -> Option<Task<G>> {
        self.line.client().poll_task()
    }

    fn do_task(&mut self, task: Task<G>) -> Result<(), SimulationError> {
        match (task, &mut self.loaded) {
            (Task::Load { setup, snapshot }, _) => {
                self.loaded = None;
                let mut simulation = Simulation::start(&setup, &self.workers)?;
                snapshot.iter().try_for_each(|snapshot| simulation.restore(snapshot))?;
                self.recording.join_at(simulation.next_turn());
                self.loaded = Some((setup, simulation));
                self.line.client().loaded();
            }
            (Task::Restore { snapshot, next_turn, hash }, Some((_, simulation))) => {
                let (start, first_turn) = (simulation.state().clone(), simulation.next_turn());
                let is_true = simulation.restore(&snapshot).is_ok()
                    && (simulation.next_turn(), simulation.hash()) == (next_turn, hash);
                // If no true one comes, this client plays the match from its start.
                if is_true {
                    self.recording.join_at(next_turn)
                } else {
                    simulation.rewind(start, first_turn)?
                }
                self.line.client().restored(is_true);
            }
            (Task::ShareSnapshot, Some((_, simulation))) => {
                let snapshot = simulation.snapshot()?;
                self.line.client().share_snapshot(snapshot);
            }
            (Task::Backfill(turns), _) => self.recording.backfill(turns),
            (Task::GiveUpBackfill, _) => self.recording.give_up_backfill(),
            // No correct relay asks for anything else before the setup is loaded.
            _ => {}
        }
        Ok(())
    }

    /// For commands, the lobby, chat and statistics. Leave tasks, turns and hashes to [`step`](Self::step).
    pub fn client(&mut self) -> impl DerefMut<Target = Client<G>> {
        self.line.client()
    }

    /// What the session was made with.
    pub fn line(&mut self) -> &mut L {
        &mut self.line
    }

    /// The match's setup, once it is loaded.
    pub fn setup(&self) -> Option<&MatchSetup<G::Setup>> {
        self.loaded.as_ref().map(|(setup, _)| setup)
    }

    /// The game's side of the match, once it is loaded.
    pub fn simulation(&self) -> Option<&Simulation<G>> {
        self.loaded.as_ref().map(|(_, simulation)| simulation)
    }

    /// Both at once, for one who submits commands while reading the state.
    pub fn simulation_and_line(&mut self) -> Option<(&Simulation<G>, &mut L)> {
        self.loaded.as_ref().map(|(_, simulation)| (simulation, &mut self.line))
    }

    /// The last turn that ran: its commands, and who left, returned, paused or resigned.
    pub fn last_turn(&self) -> Option<&Turn<G::Command>> {
        self.last_turn.as_ref()
    }

    /// Whether a replay is being written, and lacks none of the turns from before this session joined.
    pub fn is_replay_whole(&self) -> bool {
        self.recording.is_whole()
    }

    /// The first thing that went wrong with a file, if anything did.
    pub fn recording_failure(&self) -> Option<&RecordingError> {
        self.recording.failure()
    }

    /// Leaves the match if it is not over, and completes the replay and the hash log. It waits for the disk.
    /// Without it they lack their last second.
    pub fn finish(mut self) -> Result<(), RecordingError> {
        let mut client = self.line.client();
        client.leave();
        let (conclusion, confirmed) = (conclusion_of(client.ending()), client.confirmed_turns());
        drop(client);
        self.recording.write_before(confirmed);
        self.recording.finish(conclusion)
    }
}

/// What a replay says of a match with this ending, or with none yet.
pub fn conclusion_of(ending: Option<&Ending>) -> Conclusion {
    match ending {
        Some(Ending::Completed(_, Some(outcome))) => Conclusion::Decided(*outcome),
        Some(Ending::Completed(_, None)) => Conclusion::TurnLimit,
        Some(Ending::Desync(desync)) => Conclusion::Desync(desync.turn),
        _ => Conclusion::Abandoned,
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
