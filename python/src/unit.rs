//! One unit, building or deposit of a view.

use std::sync::Arc;

use phalanx::{
    bots::Briefing,
    engine::rts::{self, NEUTRAL, Order, UnitType},
};
use pyo3::prelude::*;

use crate::values::pair;

/// A unit, a building or a deposit, as one view shows it.
#[pyclass(frozen, module = "phalanx")]
pub struct Unit {
    pub unit: rts::Unit,
    pub briefing: Arc<Briefing>,
}

impl Unit {
    fn kind(&self) -> &UnitType {
        &self.briefing.rules[self.unit.unit_type]
    }
}

#[pymethods]
impl Unit {
    #[getter]
    fn id(&self) -> u32 {
        self.unit.id.0
    }

    #[getter]
    fn player(&self) -> Option<u8> {
        (self.unit.player != NEUTRAL).then_some(self.unit.player.0)
    }

    #[getter]
    fn r#type(&self) -> &str {
        &self.kind().name
    }

    #[getter]
    fn x(&self) -> f64 {
        self.unit.position.x.into()
    }

    #[getter]
    fn y(&self) -> f64 {
        self.unit.position.y.into()
    }

    #[getter]
    fn position(&self) -> (f64, f64) {
        pair(self.unit.position)
    }

    #[getter]
    fn hp(&self) -> i32 {
        self.unit.hp
    }

    #[getter]
    fn finished(&self) -> bool {
        self.unit.finished
    }

    #[getter]
    fn busy(&self) -> bool {
        self.unit.is_busy()
    }

    #[getter]
    fn order(&self) -> Option<&'static str> {
        self.unit.order.map(Order::name)
    }

    #[getter]
    fn target(&self) -> Option<u32> {
        self.unit.target.map(|target| target.0)
    }

    #[getter]
    fn resource(&self) -> Option<&str> {
        let resource = self.kind().resource().or(self.unit.load.map(|load| load.resource))?;
        Some(&self.briefing.rules.resources[usize::from(resource)].name)
    }

    #[getter]
    fn load(&self) -> u16 {
        self.unit.load.map_or(0, |load| load.amount)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.unit == other.unit
    }

    fn __hash__(&self) -> u64 {
        self.unit.id.0.into()
    }

    fn __repr__(&self) -> String {
        let rts::Unit { id, position, hp, .. } = self.unit;
        format!("<Unit {id}: {} at ({:.2}, {:.2}), hp {hp}>", self.kind().name, position.x, position.y)
    }
}
