//! A local match with its built-in bots and its recorded turns. `Match` and the environments are both built on it.

use phalanx::{
    DirectMatch,
    bots::{Briefing, BuiltInBot, Pilot},
    engine::{
        Notice, PlayerId, Turn, TurnNumber, Workers,
        rts::{Command, Event, World},
        wire,
    },
    replays::{Conclusion, Reader, Recorder, UNKNOWN_HASH},
    viewer::{PictureOptions, render_rgb},
};
use pyo3::{exceptions::PyRuntimeError, prelude::*};

use crate::{
    convert::{Any, array},
    errors::{failed, invalid},
    history::History,
    setup::Setup,
};

/// For each seat, the name of its built-in bot, if it has one.
pub type Seats = [Option<String>];

/// A match in a pickle: its replay, and the encoded turns that were scheduled but had not run. Both use the replay
/// format's encoding, which every later release reads.
pub type SavedMatch = (Vec<u8>, Vec<u8>);

/// The commands and the notices of each scheduled turn.
type ScheduledTurns = Vec<(Vec<(PlayerId, Command)>, Vec<(PlayerId, Notice)>)>;

#[derive(Clone)]
pub struct RecordedMatch {
    pub direct: DirectMatch,
    pub setup: Setup,
    pub delay: u32,
    pilots: Vec<Pilot<BuiltInBot>>,
    history: History,
}

/// A replay stores one hash a second, so no other is computed.
fn turns_between_hashes(setup: &Setup) -> u32 {
    setup.parts.terms.rate.per_second()
}

impl RecordedMatch {
    pub fn start(setup: &Setup, seed: u64, seats: &Seats, delay: u32) -> PyResult<Self> {
        let direct = DirectMatch::start(&setup.seeded(seed), &Workers::single()).map_err(failed)?;
        let direct = direct.with_delay(delay).with_hash_interval(turns_between_hashes(setup));
        let mut pilots = Vec::new();
        for (seat, name) in setup.parts.terms.seats().zip(seats) {
            if let Some(name) = name {
                let briefing = Briefing::new(direct.setup(), seat);
                pilots.push(Pilot::new(BuiltInBot::named(name, &briefing).map_err(invalid)?, briefing));
            }
        }
        Ok(Self { direct, setup: setup.clone(), delay, pilots, history: History::default() })
    }

    pub fn turn(&self) -> TurnNumber {
        self.direct.simulation().next_turn()
    }

    pub fn step(&mut self) -> PyResult<()> {
        let turn = self.direct.play_turn(&mut self.pilots).map_err(failed)?;
        self.record(&turn)?;
        if self.direct.setup().game.rules.logic.is_empty() { Ok(()) } else { self.report_logic(turn.number) }
    }

    /// Logs what the logic has printed in this turn, and raises its fault.
    fn report_logic(&self, turn: TurnNumber) -> PyResult<()> {
        for event in self.direct.simulation().events() {
            if let Event::Printed(text) = event {
                Python::attach(|py| {
                    let logger = py.import("logging")?.call_method1("getLogger", ("phalanx.logic",))?;
                    logger.call_method1("info", ("turn %d: %s", turn, &**text)).map(drop)
                })?;
            }
        }
        self.direct.world().logic_fault().map_or(Ok(()), |fault| Err(PyRuntimeError::new_err(fault.to_string())))
    }

    pub fn replay(&self, players: Vec<String>) -> PyResult<Vec<u8>> {
        let mut recorder = Recorder::<World, _>::new(Vec::new(), self.direct.setup(), self.setup.metadata(players))?;
        self.history.record_into(&mut recorder, self.direct.simulation().hash())?;
        let undecided = if self.direct.is_over() { Conclusion::TurnLimit } else { Conclusion::Abandoned };
        Ok(recorder.finish(self.direct.outcome().map_or(undecided, Conclusion::Decided))?)
    }

    pub fn save(&self) -> PyResult<SavedMatch> {
        let coming = Vec::from_iter(self.direct.coming().map(|turn| (&turn.commands, &turn.notices)));
        Ok((self.replay(Vec::new())?, postcard::to_stdvec(&coming).map_err(invalid)?))
    }

    /// Plays a replay up to the turn `end`, and calls `after_turn` after each turn. The built-in bots act too, to
    /// rebuild their own state, but their orders are dropped because the replay has them already.
    pub fn load(
        replay: &[u8],
        end: TurnNumber,
        seats: &Seats,
        delay: u32,
        mut after_turn: impl FnMut(&Self) -> PyResult<()>,
    ) -> PyResult<Self> {
        let mut reader = Reader::open(replay).map_err(failed)?;
        let mut game = Self::start(&Setup::of_replay(&reader)?, reader.header().seed, seats, delay)?;
        while game.turn() < end
            && let Some(chunk) = reader.next_chunk::<Command>().map_err(failed)?
        {
            let chunk_end = game.turn() + chunk.turns.len() as TurnNumber;
            for turn in chunk.turns.into_iter().take_while(|turn| turn.number < end) {
                game.replay_turn(turn)?;
                after_turn(&game)?;
            }
            if game.turn() == chunk_end && ![game.direct.simulation().hash(), UNKNOWN_HASH].contains(&chunk.hash) {
                return Err(invalid(format!("the replay diverges before turn {chunk_end}")));
            }
        }
        Ok(game)
    }

    fn replay_turn(&mut self, turn: Turn<Command>) -> PyResult<()> {
        for pilot in &mut self.pilots {
            drop(pilot.act(self.direct.simulation(), self.delay, |_| true));
        }
        self.direct.schedule(turn).map_err(failed)?;
        let turn = self.direct.step().map_err(failed)?;
        for pilot in &mut self.pilots {
            pilot.observe(&turn, self.direct.simulation());
        }
        self.record(&turn)
    }

    fn record(&mut self, turn: &Turn<Command>) -> PyResult<()> {
        let is_hashed = self.turn().is_multiple_of(turns_between_hashes(&self.setup));
        Ok(self.history.add(turn, is_hashed.then(|| self.direct.simulation().hash()))?)
    }

    /// Schedules the turns in the second half of a [`SavedMatch`] again.
    pub fn reschedule(&mut self, coming: &[u8]) -> PyResult<()> {
        for (number, (commands, notices)) in
            (self.turn()..).zip(wire::decode::<ScheduledTurns>(coming).map_err(invalid)?)
        {
            let mut turn = Turn::new(number, commands);
            turn.notices = notices;
            self.direct.schedule(turn).map_err(failed)?;
        }
        Ok(())
    }

    pub fn render<'py>(&self, py: Python<'py>, size: u32, eye: Option<u8>) -> PyResult<Any<'py>> {
        let options = PictureOptions { size, area: None, eye: eye.map(PlayerId) };
        let image = py.detach(|| render_rgb(self.direct.simulation(), options)).map_err(failed)?;
        array(py, image.pixels, &[image.height as usize, image.width as usize, 3])
    }
}
