//! A match with its built-in bots and its history. Both a `Match` and an environment play one.

use phalanx::{
    DirectMatch,
    bots::{Briefing, BuiltInBot, Pilot},
    engine::{
        Notice, PlayerId, Turn, TurnNumber, Workers,
        rts::{Command, World},
        wire,
    },
    replays::{Conclusion, Reader, Recorder, UNKNOWN_HASH},
};
use phalanx_viewer::{Framing, Painter};
use pyo3::prelude::*;

use crate::{
    errors::{failed, invalid},
    history::History,
    setup::Setup,
    values::{Any, array},
};

/// For each seat, the name of its built-in bot, if it has one.
pub type Seats = [Option<String>];

/// A replay, and the turns that were on their way. Every later release reads the first, and the second is in its encoding.
pub type Saved = (Vec<u8>, Vec<u8>);

type Coming = Vec<(Vec<(PlayerId, Command)>, Vec<(PlayerId, Notice)>)>;

#[derive(Clone)]
pub struct Game {
    pub direct: DirectMatch,
    pub setup: Setup,
    pub delay: u32,
    pilots: Vec<Pilot<BuiltInBot>>,
    history: History,
}

impl Game {
    pub fn start(setup: &Setup, seed: u64, seats: &Seats, delay: u32) -> PyResult<Self> {
        let direct = DirectMatch::start(&setup.seeded(seed), &Workers::single()).map_err(failed)?.with_delay(delay);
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
        Ok(self.history.add(&turn, self.direct.simulation().hash())?)
    }

    pub fn replay(&self, players: Vec<String>) -> PyResult<Vec<u8>> {
        let mut recorder = Recorder::<World, _>::new(Vec::new(), self.direct.setup(), self.setup.metadata(players))?;
        self.history.tell(&mut recorder)?;
        let undecided = if self.direct.is_over() { Conclusion::TurnLimit } else { Conclusion::Abandoned };
        Ok(recorder.finish(self.direct.outcome().map_or(undecided, Conclusion::Decided))?)
    }

    pub fn save(&self) -> PyResult<Saved> {
        let coming = Vec::from_iter(self.direct.coming().map(|turn| (&turn.commands, &turn.notices)));
        Ok((self.replay(Vec::new())?, postcard::to_stdvec(&coming).map_err(invalid)?))
    }

    /// Plays a replay up to `end`, and calls `after_turn` after each. The bots act too, for they must come to the same
    /// state of mind, but their orders are in the replay already.
    pub fn load(
        replay: &[u8],
        end: TurnNumber,
        seats: &Seats,
        delay: u32,
        mut after_turn: impl FnMut(&Self) -> PyResult<()>,
    ) -> PyResult<Self> {
        let mut reader = Reader::open(replay).map_err(failed)?;
        let mut game = Self::start(&crate::replay::setup_of(&reader)?, reader.header().seed, seats, delay)?;
        while game.turn() < end
            && let Some(stretch) = reader.next_stretch::<Command>().map_err(failed)?
        {
            let stretch_end = game.turn() + stretch.turns.len() as TurnNumber;
            for turn in stretch.turns.into_iter().take_while(|turn| turn.number < end) {
                game.repeat(turn)?;
                after_turn(&game)?;
            }
            if game.turn() == stretch_end && ![game.direct.simulation().hash(), UNKNOWN_HASH].contains(&stretch.hash) {
                return Err(invalid(format!("the replay diverges before turn {stretch_end}")));
            }
        }
        Ok(game)
    }

    fn repeat(&mut self, turn: Turn<Command>) -> PyResult<()> {
        self.pilots.iter_mut().for_each(|pilot| drop(pilot.act(self.direct.simulation(), self.delay, |_| true)));
        self.direct.schedule(turn).map_err(failed)?;
        let turn = self.direct.step().map_err(failed)?;
        self.pilots.iter_mut().for_each(|pilot| pilot.observe(&turn, self.direct.simulation()));
        Ok(self.history.add(&turn, self.direct.simulation().hash())?)
    }

    /// Puts the second half of a [`Saved`] on its way again.
    pub fn expect(&mut self, coming: &[u8]) -> PyResult<()> {
        for (number, (commands, notices)) in (self.turn()..).zip(wire::decode::<Coming>(coming).map_err(invalid)?) {
            let mut turn = Turn::new(number, commands);
            turn.notices = notices;
            self.direct.schedule(turn).map_err(failed)?;
        }
        Ok(())
    }

    pub fn render<'py>(&self, py: Python<'py>, size: u32, eye: Option<u8>) -> PyResult<Any<'py>> {
        let framing = Framing { size, area: None, eye: eye.map(PlayerId) };
        let (width, height, bytes) =
            py.detach(|| Painter::pixels(framing, self.direct.simulation())).map_err(failed)?;
        array(py, bytes, &[height as usize, width as usize, 3])
    }
}
