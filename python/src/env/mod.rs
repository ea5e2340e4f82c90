//! A batch of reinforcement-learning environments that step together. `Env`, `ParallelEnv` and `VectorEnv` each wrap
//! one batch.

mod action_rules;
mod actions;
mod agent;
mod environment;
mod layout;
mod mirror;
mod observations;
mod policy;
mod rows;
mod state;
mod threads;

use std::{collections::BTreeMap, sync::Arc};

use environment::{EnvConfig, Environment, SavedEnvironment, StepResult};
use layout::{FEATURES, Layout, PLANES, TOTALS};
use numpy::PyReadonlyArray1;
use observations::Observations;
pub use policy::PolicyAdapter;
use pyo3::{exceptions::PyRuntimeError, prelude::*, types::PyDict};
use threads::Threads;

use crate::{
    convert::{Any, array},
    errors::invalid,
    setup::Setup,
};

/// The most bytes that the observations of one step may take.
const MAX_BYTES: usize = 1 << 30;
/// The most units that all matches together may start with.
const MAX_UNITS: usize = 4_000_000;

#[pyclass(module = "phalanx._native")]
#[derive(Clone)]
pub struct EnvironmentBatch {
    config: Arc<EnvConfig>,
    count: usize,
    starting_rows: Arc<[Vec<Option<u32>>]>,
    /// Empty until the first reset.
    environments: Vec<Environment>,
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

impl EnvironmentBatch {
    fn agents(&self) -> usize {
        self.config.agents().count()
    }

    fn environment(&self, index: usize) -> PyResult<&Environment> {
        self.environments.get(index).ok_or_else(|| PyRuntimeError::new_err("there is no episode yet: call reset()"))
    }

    /// Runs `work` on each environment with its job. If that returns true, it writes the environment's observations into
    /// `out`, on the same thread.
    fn run<J: Send>(
        &mut self,
        out: &Bound<'_, PyDict>,
        jobs: impl ExactSizeIterator<Item = J> + Send,
        work: impl Fn(&mut Environment, J) -> PyResult<bool> + Sync,
    ) -> PyResult<()> {
        self.environment(0)?;
        let (agents, layout) = (self.agents(), &self.config.layout);
        let mut observations = Observations::new(out, layout, self.count * agents)?;
        let mut slices = observations.slices()?;
        out.py().detach(|| {
            let jobs = self.environments.iter_mut().zip(slices.chunks_mut(agents)).zip(jobs);
            self.threads.try_for_each(jobs, |((environment, slices), job)| {
                if work(environment, job)? {
                    for (slices, agent) in slices.iter_mut().zip(&environment.agents) {
                        slices.fill(agent, layout);
                    }
                }
                Ok(())
            })
        })
    }

    fn replace(&mut self, py: Python<'_>, make: impl Fn(usize) -> PyResult<Environment> + Sync) -> PyResult<()> {
        let mut made: Vec<Option<Environment>> = vec![None; self.count];
        let fill =
            |(index, environment): (usize, &mut Option<Environment>)| make(index).map(|it| *environment = Some(it));
        py.detach(|| self.threads.try_for_each(made.iter_mut().enumerate(), fill))?;
        self.environments = made.into_iter().flatten().collect();
        Ok(())
    }
}

#[pymethods]
impl EnvironmentBatch {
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
        mirror: bool,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let (layout, teams) = (Layout::new(&setup.parts, rows, frame_skip, mirror)?, setup.parts.teams());
        let config = EnvConfig { setup: setup.clone(), seats, teams, frame_skip, delay, shaping, layout };
        let bytes = count * config.agents().count() * config.layout.bytes();
        let units = count * setup.parts.game.armies.iter().map(|army| army.count as usize).sum::<usize>();
        if bytes > MAX_BYTES {
            let (needed, most) = (bytes >> 20, MAX_BYTES >> 20);
            return Err(invalid(format!("a step's observations would take {needed} MiB, and can take at most {most}")));
        } else if units > MAX_UNITS {
            return Err(invalid(format!(
                "the matches would start with {units} units, and can with at most {MAX_UNITS}"
            )));
        }
        // Starting a match now reports an unknown bot here, and not at the first reset.
        let first = Environment::start(&config, 0)?;
        if let Some(seat) = config.agents().find(|seat| first.game.direct.world().units_of(*seat) == 0) {
            return Err(invalid(format!("an agent cannot be player {seat}, who has no units: players count from 0")));
        }
        let starting_rows = state::starting_rows(&first, &config).into();
        Ok(Self {
            config: config.into(),
            count,
            starting_rows,
            environments: Vec::new(),
            threads: Threads::new(threads, count)?,
        })
    }

    fn rows(&self) -> usize {
        self.config.layout.rows
    }

    fn names(&self) -> Names {
        let (layout, rules) = (&self.config.layout, &self.config.setup.parts.game.rules);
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

    /// Starts a new episode in each of the matches that `seeds` names. One without a seed draws its next.
    fn reset(&mut self, seeds: BTreeMap<usize, Option<u64>>, out: &Bound<'_, PyDict>) -> PyResult<()> {
        let config = self.config.clone();
        if self.environments.is_empty() {
            let missing = || PyRuntimeError::new_err("the first reset must start every environment");
            let seed = |index| seeds.get(&index).copied().flatten().ok_or_else(missing);
            self.replace(out.py(), |index| Environment::start(&config, seed(index)?))?;
            return self.observe(out);
        }
        self.run(out, (0..self.count).map(|index| seeds.get(&index)), |environment, seed| {
            match seed {
                Some(Some(seed)) => *environment = Environment::start(&config, *seed)?,
                Some(None) => environment.restart(&config)?,
                None => {}
            }
            Ok(true)
        })
    }

    /// Starts the matches that are over anew. `out` must have the last observations, since only theirs are written.
    fn restart_finished(&mut self, out: &Bound<'_, PyDict>) -> PyResult<()> {
        let config = self.config.clone();
        self.run(out, 0..self.count, |environment, _| {
            if environment.is_over(&config) { environment.restart(&config).map(|()| true) } else { Ok(false) }
        })
    }

    fn observe(&mut self, out: &Bound<'_, PyDict>) -> PyResult<()> {
        self.run(out, 0..self.count, |_, _| Ok(true))
    }

    fn state<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Any<'py>> {
        let state = state::state(self.environment(index)?, &self.config, &self.starting_rows);
        let length = state.len();
        array(py, state, &[length])
    }

    fn state_length(&self) -> usize {
        self.starting_rows.len() * self.rows() * (state::STATE_FEATURES + self.config.layout.owned_types)
    }

    /// Returns arrays of the rewards, terminations, truncations and results. A match that was over starts anew in place of
    /// a step.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<'py, i64>,
        out: &Bound<'py, PyDict>,
    ) -> PyResult<(Any<'py>, Any<'py>, Any<'py>, Any<'py>)> {
        let (config, agents) = (self.config.clone(), self.agents());
        let (total, rows) = (self.count * agents, config.layout.rows);
        let choices = config.layout.choices(actions.as_slice()?, total)?;
        let mut scores = vec![StepResult::default(); total];
        let jobs = choices.chunks(agents * rows).zip(scores.chunks_mut(agents));
        self.run(out, jobs, |environment, (choices, scores)| {
            if environment.is_over(&config) {
                environment.restart(&config)?;
            } else {
                environment.step(&config, choices, scores)?;
            }
            Ok(true)
        })?;
        Ok((
            array(py, scores.iter().map(|score| score.reward).collect(), &[total])?,
            array(py, scores.iter().map(|score| score.is_terminated).collect(), &[total])?,
            array(py, scores.iter().map(|score| score.is_truncated).collect(), &[total])?,
            array(py, scores.iter().map(|score| score.result).collect(), &[total])?,
        ))
    }

    fn has_started(&self) -> bool {
        !self.environments.is_empty()
    }

    fn is_over(&self, index: usize) -> PyResult<bool> {
        Ok(self.environment(index)?.is_over(&self.config))
    }

    fn first_finished(&self) -> Option<usize> {
        self.environments.iter().position(|environment| environment.is_over(&self.config))
    }

    fn replay(&self, py: Python<'_>, index: usize, players: Vec<String>) -> PyResult<Vec<u8>> {
        py.detach(|| self.environment(index)?.game.replay(players))
    }

    fn render<'py>(&self, py: Python<'py>, index: usize, size: u32) -> PyResult<Any<'py>> {
        self.environment(index)?.game.render(py, size, None)
    }

    fn copy(&self, py: Python<'_>) -> Self {
        py.detach(|| self.clone())
    }

    fn save(&self, py: Python<'_>) -> PyResult<Vec<SavedEnvironment>> {
        py.detach(|| self.environments.iter().map(Environment::save).collect())
    }

    fn load(&mut self, py: Python<'_>, saved: Vec<SavedEnvironment>) -> PyResult<()> {
        let config = self.config.clone();
        let missing = || invalid("the saved environment has too few matches");
        self.replace(py, |index| Environment::load(&config, saved.get(index).ok_or_else(missing)?))
    }
}
