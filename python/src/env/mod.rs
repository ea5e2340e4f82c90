//! Many matches that step together. Each environment of the package is one of these.

mod actions;
mod agent;
mod arena;
mod interpreter;
mod layout;
mod observations;
mod rows;
mod threads;

use std::sync::Arc;

use arena::{Arena, Plan, SavedArena, Score};
pub use interpreter::Interpreter;
use layout::{FEATURES, Layout, PLANES, TOTALS};
use numpy::PyReadonlyArray1;
use observations::Observations;
use pyo3::{exceptions::PyRuntimeError, prelude::*, types::PyDict};
use threads::Threads;

use crate::{
    errors::invalid,
    setup::Setup,
    values::{Any, array},
};

/// What the observations of one step may take.
const MAX_BYTES: usize = 1 << 30;
/// The starting units of all matches together.
const MAX_UNITS: usize = 4_000_000;

#[pyclass(module = "phalanx._native")]
#[derive(Clone)]
pub struct Arenas {
    plan: Arc<Plan>,
    count: usize,
    /// There are none before the first reset.
    arenas: Vec<Arena>,
    threads: Threads,
}

#[derive(IntoPyObject)]
struct Names {
    actions: Vec<String>,
    features: Vec<String>,
    player: Vec<String>,
    planes: [&'static str; PLANES.len()],
    types: Vec<String>,
}

impl Arenas {
    fn agents(&self) -> usize {
        self.plan.agents().count()
    }

    fn arena(&self, index: usize) -> PyResult<&Arena> {
        self.arenas.get(index).ok_or_else(|| PyRuntimeError::new_err("there is no episode yet: call reset()"))
    }

    /// Lets `work` change each arena, and observes it on the same thread.
    fn run<'py, J: Send>(
        &mut self,
        py: Python<'py>,
        jobs: impl ExactSizeIterator<Item = J> + Send,
        work: impl Fn(&mut Arena, J) -> PyResult<()> + Sync,
    ) -> PyResult<Bound<'py, PyDict>> {
        self.arena(0)?;
        let (agents, layout) = (self.agents(), &self.plan.layout);
        let mut observations = Observations::new(layout, self.count * agents);
        py.detach(|| {
            let mut sheets = observations.sheets();
            let jobs = self.arenas.iter_mut().zip(sheets.chunks_mut(agents)).zip(jobs);
            self.threads.try_for_each(jobs, |((arena, sheets), job)| {
                work(arena, job)?;
                sheets.iter_mut().zip(&arena.agents).for_each(|(sheet, agent)| sheet.fill(agent, layout));
                Ok(())
            })
        })?;
        observations.into_dict(py, layout)
    }

    fn replace(&mut self, py: Python<'_>, make: impl Fn(usize) -> PyResult<Arena> + Sync) -> PyResult<()> {
        let mut made: Vec<Option<Arena>> = vec![None; self.count];
        let fill = |(index, arena): (usize, &mut Option<Arena>)| make(index).map(|it| *arena = Some(it));
        py.detach(|| self.threads.try_for_each(made.iter_mut().enumerate(), fill))?;
        self.arenas = made.into_iter().flatten().collect();
        Ok(())
    }
}

#[pymethods]
impl Arenas {
    #[new]
    #[expect(clippy::too_many_arguments)]
    fn new(
        setup: &Setup,
        count: usize,
        seats: Vec<Option<String>>,
        frame_skip: u32,
        delay: u32,
        shaping: f64,
        rows: Option<usize>,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let (layout, teams) = (Layout::new(&setup.parts, rows, frame_skip), setup.parts.teams());
        let plan = Plan { setup: setup.clone(), seats, teams, frame_skip, delay, shaping, layout };
        let bytes = count * plan.agents().count() * plan.layout.bytes();
        let units = count * setup.parts.game.armies.iter().map(|army| army.count as usize).sum::<usize>();
        if bytes > MAX_BYTES {
            let (needed, most) = (bytes >> 20, MAX_BYTES >> 20);
            return Err(invalid(format!("a step's observations would take {needed} MiB, and can take at most {most}")));
        } else if units > MAX_UNITS {
            return Err(invalid(format!(
                "the matches would start with {units} units, and can with at most {MAX_UNITS}"
            )));
        }
        // An unknown bot is refused now, and not at the first reset.
        let first = Arena::start(&plan, 0)?;
        if let Some(seat) = plan.agents().find(|seat| first.game.direct.world().units_of(*seat) == 0) {
            return Err(invalid(format!("an agent cannot be player {seat}, who has no units: players count from 0")));
        }
        Ok(Self { plan: plan.into(), count, arenas: Vec::new(), threads: Threads::new(threads, count)? })
    }

    fn rows(&self) -> usize {
        self.plan.layout.rows
    }

    fn names(&self) -> Names {
        let (layout, rules) = (&self.plan.layout, &self.plan.setup.parts.game.rules);
        let types = Vec::from_iter(layout.types.iter().map(|id| rules[*id].name.clone()));
        let one_hot = types[..layout.owned_types].iter().map(|name| format!("is {name}"));
        let stocks = rules.resources.iter().map(|resource| format!("stock {}", resource.name));
        Names {
            actions: layout.actions.iter().map(|action| action.name(rules)).collect(),
            features: FEATURES.map(String::from).into_iter().chain(one_hot).collect(),
            player: TOTALS.map(String::from).into_iter().chain(stocks).collect(),
            planes: PLANES,
            types,
        }
    }

    /// With a seed, match K gets it plus K. Without, each goes on to the next of its own seeds.
    fn reset<'py>(&mut self, py: Python<'py>, seed: Option<u64>) -> PyResult<Bound<'py, PyDict>> {
        let plan = self.plan.clone();
        if let Some(seed) = seed {
            self.replace(py, |index| Arena::start(&plan, seed.wrapping_add(index as u64)))?;
        }
        self.run(py, 0..self.count, |arena, _| if seed.is_none() { arena.restart(&plan) } else { Ok(()) })
    }

    fn observe<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.run(py, 0..self.count, |_, _| Ok(()))
    }

    /// Returns the observations, and arrays of the rewards, terminations, truncations and results. A match that was over
    /// starts anew in place of a step.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'py, i64>,
    ) -> PyResult<(Bound<'py, PyDict>, Any<'py>, Any<'py>, Any<'py>, Any<'py>)> {
        let (plan, agents) = (self.plan.clone(), self.agents());
        let (total, rows) = (self.count * agents, plan.layout.rows);
        let choices = plan.layout.choices(actions.as_slice()?, total)?;
        let mut scores = vec![Score::default(); total];
        let jobs = choices.chunks(agents * rows).zip(scores.chunks_mut(agents));
        let observations = self.run(py, jobs, |arena, (choices, scores)| {
            if arena.is_over(&plan) { arena.restart(&plan) } else { arena.step(&plan, choices, scores) }
        })?;
        Ok((
            observations,
            array(py, scores.iter().map(|score| score.reward).collect(), &[total])?,
            array(py, scores.iter().map(|score| score.is_terminated).collect(), &[total])?,
            array(py, scores.iter().map(|score| score.is_truncated).collect(), &[total])?,
            array(py, scores.iter().map(|score| score.result).collect(), &[total])?,
        ))
    }

    fn has_started(&self) -> bool {
        !self.arenas.is_empty()
    }

    fn is_over(&self, index: usize) -> PyResult<bool> {
        Ok(self.arena(index)?.is_over(&self.plan))
    }

    fn replay(&self, py: Python<'_>, index: usize, players: Vec<String>) -> PyResult<Vec<u8>> {
        py.detach(|| self.arena(index)?.game.replay(players))
    }

    fn render<'py>(&self, py: Python<'py>, index: usize, size: u32) -> PyResult<Any<'py>> {
        self.arena(index)?.game.render(py, size, None)
    }

    fn copy(&self, py: Python<'_>) -> Self {
        py.detach(|| self.clone())
    }

    fn save(&self, py: Python<'_>) -> PyResult<Vec<SavedArena>> {
        py.detach(|| self.arenas.iter().map(Arena::save).collect())
    }

    fn load(&mut self, py: Python<'_>, saved: Vec<SavedArena>) -> PyResult<()> {
        let plan = self.plan.clone();
        let missing = || invalid("the saved environment has too few matches");
        self.replace(py, |index| Arena::load(&plan, saved.get(index).ok_or_else(missing)?))
    }
}
