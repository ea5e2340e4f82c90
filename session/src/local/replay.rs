//! A replay that plays at a match's pace.

use std::{
    io::{BufReader, Read, Seek, SeekFrom},
    path::Path,
};

use phalanx_engine::{EventUpdate, Game, MatchSetup, SetupError, Simulation, TurnNumber};
use phalanx_replays::{DEFAULT_SEEK_BUDGET, Metadata, Reader, ReplayError, Seeker, open_file};

use super::{LocalOptions, pace::Pace};

trait Source: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> Source for T {}

/// A replay with the calls of a frame loop, and with pause, speed and seeking. It checks every hash in the file.
///
/// A file that was cut short or damaged plays as far as it is whole. Draw `simulation().state()`, or make an
/// [`AnyMatch`](crate::AnyMatch) of it, which has `shown`.
pub struct ReplayMatch<G: Game> {
    seeker: Seeker<G, Box<dyn Source>>,
    length: TurnNumber,
    pace: Pace,
    has_new_turn: bool,
    has_left: bool,
}

impl<G: Game> ReplayMatch<G> {
    /// Opens a replay's file, before turn 0. Of the options it takes the workers and the clock.
    pub fn open(path: impl AsRef<Path>, options: &LocalOptions) -> Result<Self, ReplayError> {
        Self::read(BufReader::new(open_file(path)?), options)
    }

    /// Like [`open`](Self::open), for a replay from elsewhere, such as bytes in a `Cursor`.
    pub fn read(
        mut input: impl Read + Seek + Send + Sync + 'static,
        options: &LocalOptions,
    ) -> Result<Self, ReplayError> {
        let origin = input.stream_position()?;
        let mut reader = Reader::open(&mut input)?;
        // After an error the summary counts the turns before the damage.
        reader.skim().ok();
        let length = reader.summary().turns;
        drop(reader);
        input.seek(SeekFrom::Start(origin))?;
        let seeker = Seeker::open(Box::new(input) as Box<dyn Source>, &options.workers, DEFAULT_SEEK_BUDGET)?;
        let pace = Pace::new(options.clock.clone(), seeker.simulation().terms().rate);
        Ok(Self { seeker, length, pace, has_new_turn: false, has_left: false })
    }

    /// Runs the next turn if it is due. Returns whether it did, so call it until it is false.
    pub fn step(&mut self) -> Result<bool, ReplayError> {
        self.has_new_turn = false;
        if self.is_over() || !self.pace.take_turn() {
            return Ok(false);
        }
        self.advance()
    }

    /// Runs the next turn now, also in a pause. Returns false at the end.
    pub fn advance(&mut self) -> Result<bool, ReplayError> {
        self.has_new_turn = false;
        self.has_new_turn = !self.is_over() && self.seeker.step()?.is_some();
        Ok(self.has_new_turn)
    }

    /// Goes to the point at which `turns` turns have run, or to the end. The turns on the way give no events.
    pub fn seek(&mut self, turns: TurnNumber) -> Result<(), ReplayError> {
        self.has_new_turn = false;
        self.seeker.seek(turns.min(self.length))?;
        self.pace.restart();
        Ok(())
    }

    /// How many turns the replay has.
    pub fn length(&self) -> TurnNumber {
        self.length
    }

    /// The events of the last step.
    pub fn events(&self) -> impl Iterator<Item = EventUpdate<&G::Event>> + Clone {
        let (simulation, turn) = (self.simulation(), self.simulation().next_turn().saturating_sub(1));
        let events = if self.has_new_turn { simulation.events() } else { &[] };
        events.iter().map(move |event| EventUpdate::certain(turn, event))
    }

    /// The share of the shown turn's time that has passed, from 0 to 1.
    pub fn turn_progress(&self) -> f32 {
        if self.is_over() { 1.0 } else { self.pace.progress() }
    }

    /// Pauses the replay, or ends the pause.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.pace.set_paused(is_paused);
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.pace.is_paused()
    }

    /// Runs the turns this many times as fast as the match's rate, within [`SPEEDS`](super::SPEEDS).
    pub fn set_speed(&mut self, speed: f64) -> Result<(), SetupError> {
        self.pace.set_speed(speed)
    }

    /// The speed, which is 1 at first.
    pub fn speed(&self) -> f64 {
        self.pace.speed()
    }

    /// Stops for good.
    pub fn leave(&mut self) {
        self.has_left = true;
    }

    /// Whether it is at its end or was left. From the end it can still [seek](Self::seek) back.
    pub fn is_over(&self) -> bool {
        self.has_left || self.simulation().next_turn() >= self.length
    }

    /// The match's setup.
    pub fn setup(&self) -> &MatchSetup<G::Setup> {
        self.seeker.playback().setup()
    }

    /// The players' names, the map's name and the date.
    pub fn metadata(&self) -> &Metadata {
        &self.seeker.playback().reader().header().metadata
    }

    /// The state, the turn and the hash.
    pub fn simulation(&self) -> &Simulation<G> {
        self.seeker.simulation()
    }
}
