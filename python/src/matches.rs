//! A match that Python plays by views and orders.

use phalanx::{
    bots::{self, Briefing, MAX_ORDERS},
    engine::{Outcome, PlayerId, TurnNumber},
};
use pyo3::prelude::*;

use crate::{
    errors::invalid,
    game::{Game, Saved},
    orders::Orders,
    pulse::Pulse,
    setup::Setup,
    values::Any,
    view::{BriefingCache, View},
};

#[pyclass(module = "phalanx._native")]
#[derive(Clone)]
pub struct Match {
    /// Boxed, because it needs a stricter alignment than Python gives its objects.
    game: Box<Game>,
    witnesses: Vec<Witness>,
}

/// Keeps the events that one player has seen from some turn on.
#[derive(Clone)]
struct Witness {
    view: bots::View,
    briefing: BriefingCache,
    since: TurnNumber,
}

impl Witness {
    fn for_each_seat(game: &Game, since: &[TurnNumber]) -> Vec<Self> {
        let witness = |seat: PlayerId| Self {
            view: bots::View::new(Briefing::new(game.direct.setup(), seat)),
            briefing: BriefingCache::default(),
            since: since.get(seat.index()).copied().unwrap_or_default(),
        };
        game.direct.setup().terms.seats().map(witness).collect()
    }

    fn follow(&mut self, game: &Game) {
        if game.turn() > self.since {
            self.view.witness(game.direct.simulation(), game.direct.simulation().events().iter());
        }
    }
}

#[pymethods]
impl Match {
    #[new]
    fn new(py: Python<'_>, setup: &Setup, seed: u64, seats: Vec<Option<String>>, delay: u32) -> PyResult<Self> {
        let game = py.detach(|| Game::start(setup, seed, &seats, delay))?;
        Ok(Self { witnesses: Witness::for_each_seat(&game, &[]), game: game.into() })
    }

    #[staticmethod]
    fn load(
        py: Python<'_>,
        replay: &[u8],
        coming: Option<&[u8]>,
        end: TurnNumber,
        seats: Vec<Option<String>>,
        delay: u32,
        since: Vec<TurnNumber>,
    ) -> PyResult<Self> {
        py.detach(|| {
            let (mut witnesses, mut pulse) = (None, Pulse::new());
            let mut game = Game::load(replay, end, &seats, delay, |game| {
                let all = witnesses.get_or_insert_with(|| Witness::for_each_seat(game, &since));
                all.iter_mut().for_each(|witness| witness.follow(game));
                pulse.check()
            })?;
            coming.into_iter().try_for_each(|coming| game.expect(coming))?;
            Ok(Self {
                witnesses: witnesses.unwrap_or_else(|| Witness::for_each_seat(&game, &since)),
                game: game.into(),
            })
        })
    }

    fn save(&self, py: Python<'_>) -> PyResult<(Saved, Vec<TurnNumber>)> {
        Ok((py.detach(|| self.game.save())?, self.witnesses.iter().map(|witness| witness.since).collect()))
    }

    fn copy(&self, py: Python<'_>) -> Self {
        py.detach(|| self.clone())
    }

    fn step(&mut self, py: Python<'_>, turns: TurnNumber) -> PyResult<()> {
        let (end, mut pulse) = (self.game.turn().saturating_add(turns), Pulse::new());
        py.detach(|| {
            while self.game.turn() < end && !self.game.direct.is_over() {
                self.game.step()?;
                self.witnesses.iter_mut().for_each(|witness| witness.follow(&self.game));
                pulse.check()?;
            }
            Ok(())
        })
    }

    fn forget_events(&mut self, player: usize) {
        if let Some(witness) = self.witnesses.get_mut(player) {
            witness.view.events.clear();
            witness.since = self.game.turn();
        }
    }

    fn view(&self, player: u8) -> PyResult<View> {
        let witness = self.witnesses.get(usize::from(player)).ok_or_else(|| invalid("there is no such player"))?;
        let mut view = witness.view.clone();
        view.refresh(self.game.direct.simulation());
        (view.delay, view.pending) = (self.game.delay, self.game.direct.pending(PlayerId(player)).cloned().collect());
        Ok(View::new(view, witness.briefing.clone()))
    }

    fn submit(&mut self, orders: &Orders) -> PyResult<()> {
        let (player, commands) = (orders.view().briefing.player, orders.given.commands());
        let marks = |it: &Briefing| (it.seed, it.terms, it.starts.clone());
        let ours = self.witnesses.get(player.index()).map(|witness| marks(&witness.view.briefing));
        if ours != Some(marks(&orders.view().briefing)) {
            return Err(invalid("these orders answer a view of another match"));
        }
        let same_turn = self.game.direct.coming().nth(self.game.delay as usize).into_iter();
        let earlier = same_turn.flat_map(|turn| &turn.commands).filter(|(sender, _)| *sender == player).count();
        if earlier + commands.len() > MAX_ORDERS {
            return Err(invalid(format!("a player can give at most {MAX_ORDERS} orders in one turn")));
        }
        match orders.resignation {
            Some(_) => self.game.direct.resign(player),
            None => commands.iter().for_each(|command| self.game.direct.submit(player, command.clone())),
        }
        Ok(())
    }

    fn replay(&self, py: Python<'_>, players: Vec<String>) -> PyResult<Vec<u8>> {
        py.detach(|| self.game.replay(players))
    }

    fn render<'py>(&self, py: Python<'py>, size: u32, eye: Option<u8>) -> PyResult<Any<'py>> {
        self.game.render(py, size, eye)
    }

    fn setup(&self) -> Setup {
        self.game.setup.clone()
    }

    fn turn(&self) -> TurnNumber {
        self.game.turn()
    }

    fn hash(&self) -> String {
        self.game.direct.simulation().hash().to_string()
    }

    fn is_over(&self) -> bool {
        self.game.direct.is_over()
    }

    fn winners(&self) -> Vec<u32> {
        winners(self.game.direct.outcome())
    }
}

/// Wider than seats are, since a `Vec<u8>` would become `bytes`.
pub fn winners(outcome: Option<Outcome>) -> Vec<u32> {
    outcome.into_iter().flat_map(Outcome::winners).map(|player| player.0.into()).collect()
}
