//! Converts Rust's values into those that Python gets.

use numpy::{Element, IntoPyArray, PyArrayMethods};
use phalanx::engine::{Outcome, math::Vec2};
use pyo3::prelude::*;

pub type Any<'py> = Bound<'py, PyAny>;

/// The winning seats. They are `u32`, because a `Vec<u8>` would become `bytes` and not a list.
pub fn winners(outcome: Option<Outcome>) -> Vec<u32> {
    outcome.into_iter().flat_map(Outcome::winners).map(|player| player.0.into()).collect()
}

pub fn pair(point: Vec2) -> (f64, f64) {
    (point.x.into(), point.y.into())
}

/// Hands the values to NumPy, without a copy.
pub fn array<'py, T: Element>(py: Python<'py>, values: Vec<T>, shape: &[usize]) -> PyResult<Any<'py>> {
    Ok(values.into_pyarray(py).reshape(shape)?.into_any())
}

pub fn from_json<'py>(py: Python<'py>, value: &serde_json::Value) -> PyResult<Any<'py>> {
    py.import("json")?.call_method1("loads", (value.to_string(),))
}
