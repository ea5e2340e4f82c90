//! The Python class `Unit`: one unit, building or deposit of a view.

use phalanx::engine::rts::{self, NEUTRAL, Rules};
use pyo3::{prelude::*, types::PyTuple};

use crate::convert::pair;

/// A unit, a building or a deposit, as one view shows it.
#[pyclass(frozen, get_all, module = "phalanx")]
pub struct Unit {
    pub id: u32,
    player: Option<u8>,
    r#type: String,
    pub position: (f64, f64),
    hp: i32,
    finished: bool,
    busy: bool,
    order: Option<String>,
    target: Option<u32>,
    resource: Option<String>,
    load: u16,
    inside: Option<u32>,
}

impl Unit {
    pub fn of(unit: &rts::Unit, rules: &Rules) -> Self {
        let kind = &rules[unit.unit_type];
        let resource = kind.resource().or(unit.load.map(|load| load.resource));
        Self {
            id: unit.id.0,
            player: (unit.player != NEUTRAL).then_some(unit.player.0),
            r#type: kind.name.clone(),
            position: pair(unit.position),
            hp: unit.hp,
            finished: unit.finished,
            busy: unit.is_busy(),
            order: unit.order.map(|order| order.name().into()),
            target: unit.target.map(|target| target.0),
            resource: resource.map(|index| rules.resources[usize::from(index)].name.clone()),
            load: unit.load.map_or(0, |load| load.amount),
            inside: unit.inside().map(|carrier| carrier.0),
        }
    }
}

#[pymethods]
impl Unit {
    /// For pickles, which every later release must load: a new argument goes last, with a default.
    #[new]
    #[pyo3(signature = (id, player, r#type, position, hp, finished, busy, order, target, resource, load, inside = None))]
    #[expect(clippy::too_many_arguments)]
    fn new(
        id: u32,
        player: Option<u8>,
        r#type: String,
        position: (f64, f64),
        hp: i32,
        finished: bool,
        busy: bool,
        order: Option<String>,
        target: Option<u32>,
        resource: Option<String>,
        load: u16,
        inside: Option<u32>,
    ) -> Self {
        Self { id, player, r#type, position, hp, finished, busy, order, target, resource, load, inside }
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Self { id, player, r#type, position, hp, finished, busy, order, target, resource, load, inside } = self;
        (id, player, r#type, position, hp, finished, busy, order, target, resource, load, inside).into_pyobject(py)
    }

    #[getter]
    fn x(&self) -> f64 {
        self.position.0
    }

    #[getter]
    fn y(&self) -> f64 {
        self.position.1
    }

    /// Two objects are equal if they show the same unit, even on different turns.
    fn __eq__(&self, other: &Self) -> bool {
        self.id == other.id
    }

    fn __hash__(&self) -> u64 {
        self.id.into()
    }

    fn __repr__(&self) -> String {
        let Self { id, r#type: kind, position: (x, y), hp, .. } = self;
        format!("<Unit {id}: {kind} at ({x:.2}, {y:.2}), hp {hp}>")
    }
}
