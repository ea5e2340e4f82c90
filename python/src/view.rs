//! The Python class `View`, which is what a scripted bot sees.

use std::sync::Arc;

use phalanx::{
    bots::{self, protocol},
    engine::{
        math::Fx,
        rts::{self, Cell, Medium, UnitId},
    },
};
use pyo3::{
    prelude::*,
    sync::PyOnceLock,
    types::{IntoPyDict, PyDict},
};

use crate::{
    arguments::{ability, position, research, unit_id, unit_type},
    convert::{Any, array, from_json, pair},
    planes,
    unit::Unit,
};

/// The briefing as a dict, which all views of one seat share.
#[derive(Clone)]
pub struct BriefingCache(Arc<PyOnceLock<Py<PyAny>>>);

impl Default for BriefingCache {
    fn default() -> Self {
        Self(Arc::new(PyOnceLock::new()))
    }
}

/// All that one player may know at one moment. It never changes.
#[pyclass(frozen, module = "phalanx")]
pub struct View {
    pub view: bots::View,
    briefing: BriefingCache,
    /// The lists that few bots read, in the forms that `exec:` bots get.
    details: PyOnceLock<Py<PyAny>>,
}

/// The index of a unit in one of a view's lists, which are sorted by slot.
pub fn find(units: &[rts::Unit], id: UnitId) -> Option<usize> {
    units.binary_search_by_key(&id.slot(), |unit| unit.id.slot()).ok().filter(|index| units[*index].id == id)
}

impl View {
    pub fn new(view: bots::View, briefing: BriefingCache) -> Self {
        Self { view, briefing, details: PyOnceLock::new() }
    }

    fn wrap(&self, unit: &rts::Unit) -> Unit {
        Unit::of(unit, self.view.rules())
    }

    fn list(&self, units: &[rts::Unit]) -> Vec<Unit> {
        units.iter().map(|unit| self.wrap(unit)).collect()
    }

    fn detail<'py>(&self, py: Python<'py>, key: &str) -> PyResult<Any<'py>> {
        let make = || {
            let mut bare = self.view.clone();
            let lists =
                [&mut bare.own, &mut bare.allies, &mut bare.enemies, &mut bare.enemy_buildings, &mut bare.deposits];
            for list in lists {
                list.clear();
            }
            from_json(py, &protocol::view(&bare)).map(Bound::unbind)
        };
        self.details.get_or_try_init(py, make)?.bind(py).get_item(key)
    }

    fn shape(&self) -> [usize; 2] {
        [self.view.briefing.map.height() as usize, self.view.briefing.map.width() as usize]
    }
}

#[pymethods]
impl View {
    #[getter]
    fn player(&self) -> u8 {
        self.view.briefing.player.0
    }

    #[getter]
    fn turn(&self) -> u32 {
        self.view.turn
    }

    #[getter]
    fn delay(&self) -> u32 {
        self.view.delay
    }

    #[getter]
    fn stock<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.view.rules().resources.iter().map(|resource| &resource.name).zip(&self.view.player.stock).into_py_dict(py)
    }

    #[getter]
    fn supply_used(&self) -> u32 {
        self.view.player.supply_used
    }

    #[getter]
    fn supply_limit(&self) -> u32 {
        self.view.player.supply_limit(self.view.rules())
    }

    #[getter]
    fn defeated(&self) -> Vec<u32> {
        self.view.defeated.iter().map(|player| player.0.into()).collect()
    }

    #[getter]
    fn own(&self) -> Vec<Unit> {
        self.list(&self.view.own)
    }

    #[getter]
    fn allies(&self) -> Vec<Unit> {
        self.list(&self.view.allies)
    }

    #[getter]
    fn enemies(&self) -> Vec<Unit> {
        self.list(&self.view.enemies)
    }

    #[getter]
    fn enemy_buildings(&self) -> Vec<Unit> {
        self.list(&self.view.enemy_buildings)
    }

    #[getter]
    fn deposits(&self) -> Vec<Unit> {
        self.list(&self.view.deposits)
    }

    #[getter]
    fn enemy_starts(&self) -> Vec<(f64, f64)> {
        self.view.enemy_starts().map(pair).collect()
    }

    #[getter]
    fn fog<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let mut cells = vec![0; self.shape().iter().product()];
        planes::draw_fog(&self.view, &mut cells);
        array(py, cells, &self.shape())
    }

    #[getter]
    fn walls<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let map = &self.view.briefing.map;
        array(py, planes::cells(map).map(|cell: Cell| !map.is_walkable(cell)).collect(), &self.shape())
    }

    #[getter]
    fn briefing(&self, py: Python<'_>) -> PyResult<&Py<PyAny>> {
        self.briefing.0.get_or_try_init(py, || {
            let briefing = from_json(py, &protocol::briefing(&self.view.briefing))?;
            // These are for `exec:` bots. The package keeps its own time limit.
            for key in ["message", "time_limit_ms"] {
                briefing.del_item(key)?;
            }
            Ok(briefing.unbind())
        })
    }

    #[getter]
    fn pending<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.detail(py, "pending")
    }

    #[getter]
    fn events<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.detail(py, "events")
    }

    #[getter]
    fn production<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.detail(py, "production")
    }

    #[getter]
    fn gear<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.detail(py, "gear")
    }

    #[getter]
    fn projectiles<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.detail(py, "projectiles")
    }

    #[getter]
    fn faction(&self) -> Option<&str> {
        self.view.tech.upgrades.faction.map(|faction| &*self.view.rules()[faction].name)
    }

    #[getter]
    fn researched<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.detail(py, "researched")
    }

    #[getter]
    fn researching<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.detail(py, "researching")
    }

    #[getter]
    fn conditions<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.detail(py, "conditions")
    }

    #[getter]
    fn board<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.detail(py, "board")
    }

    fn meets_requirements(&self, r#type: &Any<'_>) -> PyResult<bool> {
        let rules = self.view.rules();
        Ok(self.view.tech.allows(&rules[unit_type(r#type, rules)?].requires))
    }

    fn can_research(&self, r#type: &Any<'_>) -> PyResult<bool> {
        let research = research(r#type, self.view.rules())?;
        Ok(self.view.can_research(research) && self.view.can_pay(&self.view.rules()[research].cost))
    }

    fn can_cast(&self, unit: &Any<'_>, r#type: &Any<'_>) -> PyResult<bool> {
        let (id, ability) = (unit_id("unit", unit)?, ability(r#type, self.view.rules())?);
        Ok(find(&self.view.own, id).is_some_and(|index| self.view.can_cast(&self.view.own[index], ability)))
    }

    fn unit(&self, id: &Any<'_>) -> PyResult<Option<Unit>> {
        let (id, view) = (unit_id("id", id)?, &self.view);
        let in_sight = [&view.own, &view.allies, &view.enemies].into_iter().find_map(|it| Some(&it[find(it, id)?]));
        let remembered = || view.enemy_buildings.iter().chain(&view.deposits).find(|unit| unit.id == id);
        Ok(in_sight.or_else(remembered).map(|unit| self.wrap(unit)))
    }

    fn can_afford(&self, r#type: &Any<'_>) -> PyResult<bool> {
        let rules = self.view.rules();
        Ok(self.view.player.can_afford(rules, &rules[unit_type(r#type, rules)?]).is_ok())
    }

    fn can_place(&self, r#type: &Any<'_>, at: &Any<'_>) -> PyResult<bool> {
        Ok(self.view.can_place(unit_type(r#type, self.view.rules())?, position("at", at)?).is_ok())
    }

    #[pyo3(signature = (start, goal, r#type = None))]
    fn route(&self, start: &Any<'_>, goal: &Any<'_>, r#type: Option<&Any<'_>>) -> PyResult<Vec<(f64, f64)>> {
        let (py, rules) = (start.py(), self.view.rules());
        let kind = r#type.map(|name| unit_type(name, rules)).transpose()?;
        let (medium, radius) = kind.map_or((Medium::Land, Fx::HALF), |it| (rules[it].medium, rules[it].radius()));
        let (start, goal) = (position("start", start)?, position("goal", goal)?);
        Ok(py.detach(|| self.view.route_over(medium, start, goal, radius)).into_iter().map(pair).collect())
    }

    fn __copy__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(this: Py<Self>, _memo: &Any<'_>) -> Py<Self> {
        this
    }

    fn __repr__(&self) -> String {
        format!("<View of player {} before turn {}>", self.player(), self.turn())
    }
}
