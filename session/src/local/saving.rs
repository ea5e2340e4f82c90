//! A local match's saved games and its replay.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
    sync::atomic::{AtomicU64, Ordering},
};

use phalanx_engine::{Game, MatchSetup, Simulation};
use phalanx_replays::{Recorder, SaveError, SavedGame};

use super::{LocalMatch, LocalOptions, Stepper};
use crate::{Finished, conclusion_of};

impl<G: Game> LocalMatch<G> {
    /// The match as the bytes of a saved game: a snapshot, the commands that are on their way, what the bots remember, and every turn so far for the replay.
    ///
    /// It fails if the state could not be read back, so a save that succeeds also loads.
    pub fn save(&self) -> Result<Vec<u8>, SaveError> {
        self.check_last_turn_ran()?;
        self.simulation().read_back()?;
        let mut saved = SavedGame::new(&self.setup, self.simulation(), self.history.clone())?;
        for turn in self.stepper.coming() {
            saved.coming.push(turn)?;
        }
        (saved.metadata, saved.player) = (self.metadata.clone(), self.player);
        (saved.delay, saved.resigned) = (self.stepper.delay(), self.resigned.clone());
        saved.bots = self.bots.save();
        saved.encode()
    }

    /// Goes on from a saved game. It restores the snapshot and runs no turn, so an old match loads as fast as a young one.
    pub fn load(bytes: &[u8], options: LocalOptions) -> Result<Self, SaveError> {
        Self::from_saved(SavedGame::read(bytes)?, &options)
    }

    /// Saves to a file. Whatever goes wrong, an earlier file of that name stays whole until the new one is. It waits for the disk.
    pub fn save_to(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        Ok(replace_file(path.as_ref(), &self.save()?)?)
    }

    /// Loads from a file.
    pub fn load_from(path: impl AsRef<Path>, options: LocalOptions) -> Result<Self, SaveError> {
        Self::from_saved(SavedGame::read(File::open(path)?)?, &options)
    }

    fn from_saved(saved: SavedGame, options: &LocalOptions) -> Result<Self, SaveError> {
        let setup: MatchSetup<G::Setup> = saved.setup::<G>()?;
        let mut simulation = Simulation::<G>::start(&setup, &options.workers)?;
        simulation.restore(saved.snapshot())?;
        let next_turn = simulation.next_turn();
        if saved.history.turns() != next_turn || saved.player.is_some_and(|player| player.0 >= setup.terms.players) {
            return Err(SaveError::Damaged);
        }
        let mut stepper = Stepper::new(simulation);
        stepper.set_delay(saved.delay, false);
        for entry in saved.coming.iter(next_turn, setup.terms) {
            stepper.schedule(entry.map_err(|_| SaveError::Damaged)?.0).map_err(|_| SaveError::Damaged)?;
        }
        let mut game = Self::new(setup, stepper, options);
        (game.player, game.resigned, game.history) = (saved.player, saved.resigned, saved.history);
        (game.metadata, game.bots.saved) = (saved.metadata, saved.bots.into_iter().collect());
        game.metadata.players.resize(game.setup.terms.players.into(), String::new());
        Ok(game)
    }

    /// Writes the replay of the whole match from turn 0, also after a load. It runs no turn.
    pub fn write_replay<W: Write>(&self, out: W) -> io::Result<W> {
        let mut recorder = Recorder::<G, _>::new(out, &self.setup, self.metadata.clone())?;
        for entry in self.history.iter(0, self.setup.terms) {
            let (turn, hash) = entry.map_err(io::Error::other)?;
            recorder.record(&turn, hash)?;
        }
        recorder.finish(conclusion_of(Some(&Finished::offline(self.simulation()).ending)))
    }

    /// Writes that replay to a file. An earlier file of that name stays whole until the new one is.
    pub fn save_replay_to(&self, path: impl AsRef<Path>) -> io::Result<()> {
        replace_file(path.as_ref(), &self.write_replay(Vec::new())?)
    }
}

/// The bytes go to the disk under another name first, and one rename then puts them in the old file's place.
fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    // Behind a link, it is the file that is replaced.
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let draft =
        path.with_added_extension(format!("{}-{}.new", std::process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed)));
    let write = || {
        let mut file = File::create(&draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&draft, &path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft)))
}
