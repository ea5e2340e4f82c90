use phalanx_engine::{MatchSetup, PlayerId, Simulation, SimulationError, Workers};
use phalanx_rts::{Map, Rules, Setup, World};

use crate::{Briefing, Commander, DirectMatch, Pilot};

/// `rush` against `boom` in a skirmish, match after match, with the seeds 0, 1, 2 and so on.
pub struct Duel {
    setup: MatchSetup<Setup>,
    workers: Workers,
    game: DirectMatch,
    pilots: [Pilot<Commander>; 2],
}

impl Duel {
    /// Without a map, one of 64 x 64 cells is generated.
    pub fn start(map: Option<Map>, workers: &Workers) -> Result<Self, SimulationError> {
        let map = map.map_or_else(|| Map::generate(64, 0), Ok)?;
        let mut setup = MatchSetup::new::<World>(2, Setup::skirmish(map, Rules::built_in(), 2)?);
        setup.terms.turn_limit = 24_000;
        Self::of(setup, workers)
    }

    fn of(setup: MatchSetup<Setup>, workers: &Workers) -> Result<Self, SimulationError> {
        let pilots = [(0, Commander::rush as fn(&Briefing) -> Commander), (1, Commander::boom)].map(|(seat, make)| {
            let briefing = Briefing::new(&setup, PlayerId(seat));
            Pilot::new(make(&briefing), briefing)
        });
        Ok(Self { game: DirectMatch::start(&setup, workers)?, setup, workers: workers.clone(), pilots })
    }

    /// Lets the bots act and runs a turn. If the match is over, it starts the next first.
    pub fn step(&mut self) -> Result<(), SimulationError> {
        if self.game.is_over() {
            self.setup.seed += 1;
            *self = Self::of(self.setup.clone(), &self.workers)?;
        }
        self.game.play_turn(&mut self.pilots).map(drop)
    }

    /// The present match.
    pub fn simulation(&self) -> &Simulation<World> {
        self.game.simulation()
    }
}
