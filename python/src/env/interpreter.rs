//! Lets a policy play outside its environment: views become observations, and actions orders.

use numpy::PyReadonlyArray1;
use pyo3::{prelude::*, types::PyDict};

use super::{
    agent::{Agent, SavedRows},
    layout::Layout,
    observations::Observations,
};
use crate::{errors::invalid, orders::Orders, setup::Setup, view::View};

/// The caller keeps the rows, so that a bot is plain data.
#[pyclass(frozen, module = "phalanx._native")]
pub struct Interpreter {
    setup: Setup,
    layout: Layout,
}

#[pymethods]
impl Interpreter {
    #[new]
    fn new(setup: &Setup, frame_skip: u32, rows: Option<usize>) -> Self {
        Self { setup: setup.clone(), layout: Layout::new(&setup.parts, rows, frame_skip) }
    }

    fn observe<'py>(
        &self,
        py: Python<'py>,
        view: &View,
        rows: Option<SavedRows>,
    ) -> PyResult<(Bound<'py, PyDict>, SavedRows)> {
        let (Self { setup, layout }, map) = (self, &view.view.briefing.map);
        if *map != setup.parts.game.map || *view.view.rules() != setup.parts.game.rules {
            return Err(invalid("this match has another map or other rules than the policy's setup"));
        }
        let agent = Agent::resume(view.view.clone(), rows.as_ref(), layout);
        let mut observations = Observations::new(layout, 1);
        observations.sheets().iter_mut().for_each(|sheet| sheet.fill(&agent, layout));
        Ok((observations.into_dict(py, layout)?, agent.save()))
    }

    /// `rows` are those that `observe` gave for the view of these orders.
    fn act(&self, orders: &mut Orders, rows: SavedRows, actions: PyReadonlyArray1<'_, i64>) -> PyResult<()> {
        let choices = self.layout.choices(actions.as_slice()?, 1)?;
        Agent::resume(orders.view().clone(), Some(&rows), &self.layout).act(&self.layout, &choices, &mut orders.given);
        Ok(())
    }
}
