use std::{io::Write, time::Duration};

use phalanx_engine::{Game, MatchSetup, PlayerId, SetupError, Simulation, SimulationError, TurnNumber, Workers, state};
use phalanx_net::{Client, ClientConfig, Ending, sim::Peer};
use phalanx_replays::{Conclusion, HashLog, Metadata, Recorder};

use crate::{
    BUILD, RecordingError,
    recording::{Recording, Sink},
};

/// One player's side of a match. It runs the turns that its [`Client`] delivers, reports their hashes, and records
/// those that are final.
///
/// The caller carries the client's datagrams, submits commands to it, and calls [`step`](Self::step) until it is false.
/// A session is a [`Peer`], so the simulated network can do all that:
///
/// ```
/// use std::time::Duration;
/// use phalanx::{Session, net::{ClientConfig, Ending, sim::Network}};
/// use phalanx::engine::{MatchSetup, Workers, rts::{Map, Rules, Setup, World}};
///
/// let mut setup = MatchSetup::new::<World>(2, Setup::battle(Map::generate(128, 0)?, Rules::built_in(), 2, 100)?);
/// setup.terms.turn_limit = 50;
/// let start = |seat| Session::<World>::start(&setup, seat, ClientConfig::default(), &Workers::single(), Duration::ZERO);
/// let mut sessions = setup.terms.seats().map(start).collect::<Result<Vec<_>, _>>()?;
///
/// let mut network = Network::new(setup.terms, vec![None, Some("poor".parse()?)], 0)?;
/// while network.step(&mut sessions)? {}
/// assert_eq!(sessions[1].client().ending(), Some(&Ending::Completed(50)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Session<G: Game> {
    client: Client<G::Command>,
    simulation: Simulation<G>,
    workers: Workers,
    recording: Recording<G>,
    fault: Option<(TurnNumber, String)>,
}

impl<G: Game> Session<G> {
    /// Takes a seat in a match that has not begun. `now` is the time on the clock that later calls use.
    pub fn start(
        setup: &MatchSetup<G::Setup>,
        player: PlayerId,
        config: ClientConfig,
        workers: &Workers,
        now: Duration,
    ) -> Result<Self, SimulationError> {
        let client = Client::new(setup.terms, player, config, now)?;
        let simulation = Simulation::start(setup, workers)?;
        Ok(Self { client, simulation, workers: workers.clone(), recording: Recording::new(), fault: None })
    }

    /// Writes a replay to `out`. Call it before turn 0, with the setup that started the session.
    pub fn record_replay(
        &mut self,
        out: impl Write + Send + 'static,
        setup: &MatchSetup<G::Setup>,
        metadata: Metadata,
    ) -> Result<(), RecordingError> {
        let recorder = Recorder::new(Box::new(out) as Sink, setup, metadata);
        self.recording.recorder = Some(recorder.map_err(RecordingError::Replay)?);
        Ok(())
    }

    /// Writes a hash log of the turns from now on to `out`.
    pub fn log_hashes(&mut self, out: impl Write + Send + 'static) -> Result<(), RecordingError> {
        let log = HashLog::new(Box::new(out) as Sink, &self.simulation, BUILD, &self.workers);
        self.recording.hash_log = Some(log.map_err(RecordingError::HashLog)?);
        Ok(())
    }

    /// Causes a desync on purpose: as `turn` ends, one raw unit is added to the number at `path`.
    pub fn plan_fault(&mut self, turn: TurnNumber, path: &str) -> Result<(), SimulationError> {
        let limit = self.simulation.terms().turn_limit;
        if turn >= limit {
            return Err(SetupError::new(format!("turn {turn} is past the match's last turn, {}", limit - 1)).into());
        }
        // Lists grow during a match, so an index can only be checked when its turn comes.
        let fixed_part = path.split('[').next().unwrap_or(path);
        let is_in = |section: &str| {
            fixed_part.strip_prefix(section).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if !self.simulation.sections().any(|(section, _)| section.is_empty() || is_in(section)) {
            state::nudge(self.simulation.state(), path)?;
        }
        self.fault = Some((turn, path.into()));
        Ok(())
    }

    /// Runs the next turn if it is due and every player's commands for it are in. Returns whether it did.
    pub fn step(&mut self, now: Duration) -> Result<bool, SimulationError> {
        let turn = self.client.poll_turn(now);
        let has_turn = turn.is_some();
        if let Some(turn) = turn {
            self.simulation.step(&turn)?;
            if let Some((_, path)) = self.fault.take_if(|(at, _)| *at == turn.number) {
                self.simulation.inject_fault(&path)?;
            }
            self.client.report_hash(self.simulation.hash());
            self.recording.hold(turn, &self.simulation);
            if self.simulation.is_over() {
                self.client.finish();
            }
        }
        self.recording.write_before(self.client.confirmed_turns());
        Ok(has_turn)
    }

    /// The network's side of the match.
    pub fn client(&self) -> &Client<G::Command> {
        &self.client
    }

    /// For datagrams and commands. Leave polling turns and reporting hashes to [`step`](Self::step).
    pub fn client_mut(&mut self) -> &mut Client<G::Command> {
        &mut self.client
    }

    /// The game's side of the match.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    /// The first file that could not be written, if there is one.
    pub fn recording_failure(&self) -> Option<&RecordingError> {
        self.recording.failure.as_ref()
    }

    /// How the match ended, or would if it were left now.
    pub fn conclusion(&self) -> Conclusion {
        match (self.client.ending(), self.simulation.state().outcome()) {
            (Some(Ending::Completed(_)), Some(outcome)) => Conclusion::Decided(outcome),
            (Some(Ending::Completed(_)), None) => Conclusion::TurnLimit,
            (Some(Ending::Desync(desync)), _) => Conclusion::Desync(desync.turn),
            _ => Conclusion::Abandoned,
        }
    }

    /// Completes the replay and the hash log. Without this they lack their last second.
    pub fn finish(mut self) -> Result<(), RecordingError> {
        let conclusion = self.conclusion();
        self.recording.write_before(self.client.confirmed_turns());
        self.recording.finish(conclusion)
    }
}

impl<G: Game> Peer for Session<G> {
    type Command = G::Command;
    type Error = SimulationError;

    fn client_mut(&mut self) -> &mut Client<G::Command> {
        &mut self.client
    }

    fn update(&mut self, now: Duration) -> Result<(), SimulationError> {
        while self.step(now)? {}
        Ok(())
    }
}
