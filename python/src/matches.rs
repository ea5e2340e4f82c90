//! The native half of `phalanx.Match`: a local match that Python plays through views and orders.

use phalanx::{
    bots::{self, Briefing, MAX_ORDERS},
    engine::{PlayerId, TurnNumber},
};
use pyo3::prelude::*;

use crate::{
    convert::{Any, winners},
    errors::invalid,
    orders::Orders,
    recorded_match::{RecordedMatch, SavedMatch},
    setup::Setup,
    signals::SignalChecker,
    view::{BriefingCache, View},
};

#[pyclass(module = "phalanx._native")]
#[derive(Clone)]
pub struct Match {
    /// Boxed, because it needs a stricter alignment than Python gives its objects.
    game: Box<RecordedMatch>,
    collectors: Vec<EventCollector>,
}

/// Collects the events that one player has seen since the turn `since`.
#[derive(Clone)]
struct EventCollector {
    view: bots::View,
    briefing: BriefingCache,
    since: TurnNumber,
}

impl EventCollector {
    fn for_each_seat(game: &RecordedMatch, since: &[TurnNumber]) -> Vec<Self> {
        let collector = |seat: PlayerId| Self {
            view: bots::View::new(Briefing::new(game.direct.setup(), seat)),
            briefing: BriefingCache::default(),
            since: since.get(seat.index()).copied().unwrap_or_default(),
        };
        game.direct.setup().terms.seats().map(collector).collect()
    }

    fn follow(&mut self, game: &RecordedMatch) {
        if game.turn() > self.since {
            self.view.witness(game.direct.simulation(), game.direct.simulation().events().iter());
        }
    }
}

#[pymethods]
impl Match {
    #[new]
    fn new(py: Python<'_>, setup: &Setup, seed: u64, seats: Vec<Option<String>>, delay: u32) -> PyResult<Self> {
        let game = py.detach(|| RecordedMatch::start(setup, seed, &seats, delay))?;
        Ok(Self { collectors: EventCollector::for_each_seat(&game, &[]), game: game.into() })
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
            let (mut collectors, mut signals) = (None, SignalChecker::new());
            let mut game = RecordedMatch::load(replay, end, &seats, delay, |game| {
                let all = collectors.get_or_insert_with(|| EventCollector::for_each_seat(game, &since));
                for collector in all {
                    collector.follow(game);
                }
                signals.check()
            })?;
            if let Some(coming) = coming {
                game.reschedule(coming)?;
            }
            Ok(Self {
                collectors: collectors.unwrap_or_else(|| EventCollector::for_each_seat(&game, &since)),
                game: game.into(),
            })
        })
    }

    fn save(&self, py: Python<'_>) -> PyResult<(SavedMatch, Vec<TurnNumber>)> {
        Ok((py.detach(|| self.game.save())?, self.collectors.iter().map(|collector| collector.since).collect()))
    }

    fn copy(&self, py: Python<'_>) -> Self {
        py.detach(|| self.clone())
    }

    fn step(&mut self, py: Python<'_>, turns: TurnNumber) -> PyResult<()> {
        let (end, mut signals) = (self.game.turn().saturating_add(turns), SignalChecker::new());
        py.detach(|| {
            while self.game.turn() < end && !self.game.direct.is_over() {
                self.game.step()?;
                for collector in &mut self.collectors {
                    collector.follow(&self.game);
                }
                signals.check()?;
            }
            Ok(())
        })
    }

    fn forget_events(&mut self, player: usize) {
        if let Some(collector) = self.collectors.get_mut(player) {
            collector.view.events.clear();
            collector.since = self.game.turn();
        }
    }

    fn view(&self, player: u8) -> PyResult<View> {
        let collector = self.collectors.get(usize::from(player)).ok_or_else(|| invalid("there is no such player"))?;
        let mut view = collector.view.clone();
        view.refresh(self.game.direct.simulation());
        (view.delay, view.pending) = (self.game.delay, self.game.direct.pending(PlayerId(player)).cloned().collect());
        Ok(View::new(view, collector.briefing.clone()))
    }

    fn submit(&mut self, orders: &Orders) -> PyResult<()> {
        let (player, commands) = (orders.view().briefing.player, orders.given.commands());
        let identity = |it: &Briefing| (it.seed, it.terms, it.starts.clone());
        let ours = self.collectors.get(player.index()).map(|collector| identity(&collector.view.briefing));
        if ours != Some(identity(&orders.view().briefing)) {
            return Err(invalid("these orders answer a view of another match"));
        }
        let same_turn = self.game.direct.coming().nth(self.game.delay as usize).into_iter();
        let earlier = same_turn.flat_map(|turn| &turn.commands).filter(|(sender, _)| *sender == player).count();
        if earlier + commands.len() > MAX_ORDERS {
            return Err(invalid(format!("a player can give at most {MAX_ORDERS} orders in one turn")));
        }
        match orders.resignation {
            Some(_) => self.game.direct.resign(player),
            None => {
                for command in commands {
                    self.game.direct.submit(player, command.clone());
                }
            }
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
