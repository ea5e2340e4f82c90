//! A replay as a saved game.

use std::{
    io::BufReader,
    path::{Path, PathBuf},
    time::Duration,
};

use phalanx_engine::{
    Game, MAX_TURNS, MatchSetup, SetupError, Simulation, SimulationError, Turn, TurnNumber, Workers, state::StateHash,
};
use phalanx_net::{MAX_HISTORY_BYTES, MAX_TEXT_BYTES, Relay, RelayConfig};
use phalanx_replays::{Metadata, Playback, Reader, ReplayError, open_file};

/// What a turn takes in a relay's history, beyond its commands.
const BYTES_PER_TURN: u64 = 32;
/// How much longer a match that had reached its turn limit goes on, unless it is given a limit.
const MORE_TURNS: TurnNumber = 1200;

/// Where a saved match goes on, and for how long.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResumePoint {
    /// The last turn to keep. By default it is the replay's last.
    pub after_turn: Option<TurnNumber>,
    /// The new turn limit, counted from the match's start. By default it is the replay's, or 1,200 more if that is reached.
    pub turn_limit: Option<TurnNumber>,
}

/// A match that is ready to go on from its replay, even from one that a crash cut short.
///
/// `OnlineMatch::resume` hosts it, and [`relay`](Self::relay) serves any other transport. Each player gets the seat that had
/// their name, and nobody waits for one who had resigned or was defeated.
pub struct SavedMatch<G: Game> {
    path: PathBuf,
    setup: MatchSetup<G::Setup>,
    simulation: Simulation<G>,
    past: Vec<(Turn<G::Command>, StateHash)>,
    metadata: Metadata,
    is_cut: bool,
}

/// Why a match cannot go on from a replay.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ResumeError {
    /// The file cannot be read or played.
    #[error("{}", .0.display())]
    Replay(PathBuf, #[source] ReplayError),
    /// The replay has fewer turns than were asked for.
    #[error("{} has {turns} turns, counted from 0, so no turn {wanted}", path.display())]
    NoSuchTurn {
        /// The replay.
        path: PathBuf,
        /// How many it has.
        turns: TurnNumber,
        /// The last turn that was to be kept.
        wanted: TurnNumber,
    },
    /// The turns from this one on do not fit in a relay's history.
    #[error("{file} is too long to resume: a relay keeps {most} MiB of turns, so resume it at a turn below {1}", file = .0.display(), most = MAX_HISTORY_BYTES >> 20)]
    TooLong(PathBuf, TurnNumber),
    /// The match is decided on this turn.
    #[error("the match in {file} is decided on turn {1}: resume it at an earlier one", file = .0.display())]
    Decided(PathBuf, TurnNumber),
    /// The turn limit is not above the turns that are kept, which are this many.
    #[error("the turn limit counts from the match's start, so it must be over {0}")]
    TurnLimit(TurnNumber),
    /// The new match's files would replace the replay that it comes from.
    #[error("{} holds the replay that is being resumed: choose another folder", .0.display())]
    SameFolder(PathBuf),
    /// The game cannot go on from that state.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
}

impl<G: Game> SavedMatch<G> {
    /// Plays the replay up to that point, which takes as long as its turns do.
    pub fn open(path: impl AsRef<Path>, point: ResumePoint, workers: &Workers) -> Result<Self, ResumeError> {
        Self::open_with_progress(path, point, workers, |_, _| {})
    }

    /// Like [`open`](Self::open). After each turn, `progress` is told how many have run, and how many will at most.
    pub fn open_with_progress(
        path: impl AsRef<Path>,
        ResumePoint { after_turn, turn_limit }: ResumePoint,
        workers: &Workers,
        mut progress: impl FnMut(TurnNumber, TurnNumber),
    ) -> Result<Self, ResumeError> {
        let path = path.as_ref();
        let in_file = |error| ResumeError::Replay(path.into(), error);
        let reader = open_file(path).and_then(|file| Reader::open(BufReader::new(file))).map_err(in_file)?;
        let mut setup = reader.setup::<G>().map_err(in_file)?;
        let mut playback = Playback::<G, _>::start(reader, workers).map_err(in_file)?;
        let (mut past, end) = (Vec::new(), after_turn.map_or(TurnNumber::MAX, |turn| turn.saturating_add(1)));
        while playback.simulation().next_turn() < end
            && let Some(turn) = playback.step().map_err(in_file)?
        {
            let size = playback.reader().summary().command_bytes + BYTES_PER_TURN * u64::from(turn.number + 1);
            if size > MAX_HISTORY_BYTES as u64 {
                return Err(ResumeError::TooLong(path.into(), turn.number));
            }
            progress(turn.number + 1, end.min(setup.terms.turn_limit));
            past.push((turn, playback.simulation().hash()));
        }
        let (state, turns) = (playback.simulation().state(), playback.simulation().next_turn());
        if let Some(wanted) = after_turn.filter(|wanted| *wanted >= turns) {
            return Err(ResumeError::NoSuchTurn { path: path.into(), turns, wanted });
        }
        if state.outcome().is_some() {
            return Err(ResumeError::Decided(path.into(), turns.saturating_sub(1)));
        }
        let old_limit = Some(setup.terms.turn_limit).filter(|limit| *limit > turns);
        setup.terms.turn_limit = turn_limit.or(old_limit).unwrap_or((turns + MORE_TURNS).min(MAX_TURNS));
        if setup.terms.turn_limit <= turns {
            return Err(ResumeError::TurnLimit(turns));
        }
        let mut simulation = Simulation::start(&setup, workers)?;
        simulation.rewind(state.clone(), turns)?;
        simulation.read_back()?;
        let is_cut = after_turn.is_none() && playback.reader().summary().conclusion.is_none();
        Ok(Self {
            path: path.into(),
            setup,
            simulation,
            past,
            metadata: playback.reader().header().metadata.clone(),
            is_cut,
        })
    }

    /// The setup, with the new turn limit.
    pub fn setup(&self) -> &MatchSetup<G::Setup> {
        &self.setup
    }

    /// The state from which the match goes on.
    pub fn simulation(&self) -> &Simulation<G> {
        &self.simulation
    }

    /// The map's name, and the name that each seat had.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Whether it goes on from the end of a replay that was cut short.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut
    }

    /// A lobby for it, made at time zero. Unless `config` has a title, that is the map's name.
    pub fn relay(&self, mut config: RelayConfig) -> Result<Relay, SetupError> {
        if config.title.is_empty() {
            config.title = self.metadata.map[..self.metadata.map.floor_char_boundary(MAX_TEXT_BYTES)].into();
        }
        let relay = Relay::resume(&self.setup, &self.simulation, &self.past, config, Duration::ZERO)?;
        Ok(relay.with_former_names(&self.metadata.players))
    }

    /// Refuses a folder for the new match's files in which they would replace this replay.
    pub fn check_folder(&self, folder: &Path) -> Result<(), ResumeError> {
        let [saved, new] = [self.path.clone(), folder.join("match.replay")].map(|file| file.canonicalize().ok());
        if saved.is_some() && saved == new { Err(ResumeError::SameFolder(folder.into())) } else { Ok(()) }
    }
}
