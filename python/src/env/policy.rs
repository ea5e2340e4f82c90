//! Lets a policy play outside its environment, by turning views into observations and actions into orders.

use numpy::PyReadonlyArray1;
use pyo3::{prelude::*, types::PyDict};

use super::{
    action_rules::give_orders,
    agent::{Agent, SavedRows},
    layout::Layout,
    observations::Observations,
};
use crate::{errors::invalid, orders::Orders, setup::Setup, view::View};

/// The native half of a `PolicyBot`. It has no state: the caller keeps the rows, so that the bot can be pickled.
#[pyclass(frozen, module = "phalanx._native")]
pub struct PolicyAdapter {
    setup: Setup,
    layout: Layout,
}

#[pymethods]
impl PolicyAdapter {
    #[new]
    fn new(setup: &Setup, frame_skip: u32, rows: Option<usize>, mirror: bool) -> PyResult<Self> {
        Ok(Self { setup: setup.clone(), layout: Layout::new(&setup.parts, rows, frame_skip, mirror)? })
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
        let arrays = PyDict::new(py);
        for slices in &mut Observations::new(&arrays, layout, 1)?.slices()? {
            slices.fill(&agent, layout);
        }
        Ok((arrays, agent.save()))
    }

    /// `rows` are those that `observe` gave for the view of these orders.
    fn act(&self, orders: &mut Orders, rows: SavedRows, actions: PyReadonlyArray1<'_, i64>) -> PyResult<()> {
        let choices = self.layout.choices(actions.as_slice()?, 1)?;
        let agent = Agent::resume(orders.view().clone(), Some(&rows), &self.layout);
        give_orders(&agent, &self.layout, &choices, &mut orders.given);
        Ok(())
    }
}
