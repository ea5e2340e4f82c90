//! The Python class `Orders`, in which a scripted bot gives its orders.

use phalanx::{
    bots::{self, MAX_ORDERS},
    engine::rts::{Command, Order, Point, Selection, Target, TargetKind, UnitId},
};
use pyo3::{
    prelude::*,
    types::{PyBytes, PyString},
};

use crate::{
    arguments::{ability, position, research, unit_id, unit_type, whole, wrong_type},
    convert::Any,
    errors::invalid,
    view::{View, find},
};

/// One player's answer to one view.
#[pyclass(module = "phalanx")]
pub struct Orders {
    #[pyo3(get, name = "view")]
    source: Py<View>,
    pub given: bots::Orders,
    #[pyo3(get, name = "_sleep")]
    pub sleep: u32,
    #[pyo3(get, name = "_resignation")]
    pub resignation: Option<String>,
}

fn point(name: &str, given: &Any<'_>) -> PyResult<Point> {
    position(name, given).map(Point::near)
}

impl Orders {
    pub fn view(&self) -> &bots::View {
        &self.source.get().view
    }

    fn own(&self, given: &Any<'_>) -> PyResult<UnitId> {
        let (id, view) = (unit_id("each of units", given)?, self.view());
        let foreign = || invalid(format!("units: {id} is no living unit of player {}", view.briefing.player));
        find(&view.own, id).map(|_| id).ok_or_else(foreign)
    }

    fn select(&self, units: &Any<'_>) -> PyResult<Selection> {
        if units.is_instance_of::<PyString>() || units.is_instance_of::<PyBytes>() {
            return Err(wrong_type("units", "Units or ids", units));
        }
        let Ok(several) = units.try_iter() else { return Selection::new([self.own(units)?]).map_err(invalid) };
        // The limit also stops an endless iterator.
        let most = phalanx::engine::rts::MAX_UNITS as usize;
        let ids = several.take(most + 1).map(|unit| self.own(&unit?)).collect::<PyResult<Vec<_>>>()?;
        if ids.len() > most {
            return Err(invalid(format!("units can have at most {most} entries")));
        }
        Selection::new(ids).map_err(invalid)
    }

    /// The id of one of the player's units, or of another in sight.
    fn in_sight(&self, name: &str, given: &Any<'_>) -> PyResult<UnitId> {
        let (id, view) = (unit_id(name, given)?, self.view());
        let is_seen = [&view.own, &view.allies, &view.enemies].into_iter().any(|units| find(units, id).is_some());
        is_seen.then_some(id).ok_or_else(|| invalid(format!("{name}: {id} is no unit in sight")))
    }

    fn give(&mut self, units: &Any<'_>, order: Order, queued: bool) -> PyResult<()> {
        self.give_to_group(units, order, queued, false)
    }

    fn give_to_group(&mut self, units: &Any<'_>, order: Order, queued: bool, formation: bool) -> PyResult<()> {
        let units = self.select(units)?;
        if units.is_empty() {
            return Ok(());
        }
        let command = if queued { Command::queued(units, order) } else { Command::new(units, order) };
        self.push(if formation { command.in_formation() } else { command })
    }

    fn push(&mut self, command: Command) -> PyResult<()> {
        if self.given.commands().len() == MAX_ORDERS {
            return Err(invalid(format!("a player can give at most {MAX_ORDERS} orders in one turn")));
        }
        self.given.push(command);
        Ok(())
    }
}

#[pymethods]
impl Orders {
    #[new]
    pub fn new(view: Py<View>) -> Self {
        Self { source: view, given: bots::Orders::default(), sleep: 1, resignation: None }
    }

    #[pyo3(signature = (units, to, *, queued = false, formation = false))]
    fn r#move(&mut self, units: &Any<'_>, to: &Any<'_>, queued: bool, formation: bool) -> PyResult<()> {
        self.give_to_group(units, Order::Move(point("to", to)?), queued, formation)
    }

    #[pyo3(signature = (units, to, *, queued = false, formation = false))]
    fn attack_move(&mut self, units: &Any<'_>, to: &Any<'_>, queued: bool, formation: bool) -> PyResult<()> {
        self.give_to_group(units, Order::AttackMove(point("to", to)?), queued, formation)
    }

    #[pyo3(signature = (units, to, *, queued = false, formation = false))]
    fn patrol(&mut self, units: &Any<'_>, to: &Any<'_>, queued: bool, formation: bool) -> PyResult<()> {
        self.give_to_group(units, Order::Patrol(point("to", to)?), queued, formation)
    }

    #[pyo3(signature = (units, to, *, queued = false))]
    fn gather(&mut self, units: &Any<'_>, to: &Any<'_>, queued: bool) -> PyResult<()> {
        self.give(units, Order::Gather(point("to", to)?), queued)
    }

    #[pyo3(signature = (units, target, *, queued = false))]
    fn attack(&mut self, units: &Any<'_>, target: &Any<'_>, queued: bool) -> PyResult<()> {
        let id = unit_id("target", target)?;
        find(&self.view().enemies, id).ok_or_else(|| invalid(format!("target: {id} is no enemy in sight")))?;
        self.give(units, Order::Attack(id), queued)
    }

    #[pyo3(signature = (units, *, queued = false))]
    fn stop(&mut self, units: &Any<'_>, queued: bool) -> PyResult<()> {
        self.give(units, Order::Stop, queued)
    }

    #[pyo3(signature = (units, *, queued = false))]
    fn hold(&mut self, units: &Any<'_>, queued: bool) -> PyResult<()> {
        self.give(units, Order::Hold, queued)
    }

    #[pyo3(signature = (units, r#type, to, *, queued = false))]
    fn build(&mut self, units: &Any<'_>, r#type: &Any<'_>, to: &Any<'_>, queued: bool) -> PyResult<()> {
        self.give(units, Order::Build(unit_type(r#type, self.view().rules())?, point("to", to)?), queued)
    }

    fn train(&mut self, units: &Any<'_>, r#type: &Any<'_>) -> PyResult<()> {
        self.give(units, Order::Train(unit_type(r#type, self.view().rules())?), false)
    }

    #[pyo3(signature = (units, entry = None))]
    fn cancel(&mut self, units: &Any<'_>, entry: Option<&Any<'_>>) -> PyResult<()> {
        let entry = entry.map(|entry| whole("entry", entry, u8::MAX.into())).transpose()?;
        self.give(units, Order::Cancel(entry.map(|entry| entry as u8)), false)
    }

    fn rally(&mut self, units: &Any<'_>, to: &Any<'_>) -> PyResult<()> {
        self.give(units, Order::Rally(point("to", to)?), false)
    }

    fn aimed_shot(&mut self, units: &Any<'_>, to: &Any<'_>) -> PyResult<()> {
        self.give(units, Order::AimedShot(point("to", to)?, self.view().claim(&self.given)), false)
    }

    fn teleport(&mut self, units: &Any<'_>, to: &Any<'_>) -> PyResult<()> {
        self.give(units, Order::Teleport(point("to", to)?), false)
    }

    fn stance(&mut self, units: &Any<'_>, r#type: &Any<'_>) -> PyResult<()> {
        self.give(units, Order::Stance(unit_type(r#type, self.view().rules())?), false)
    }

    fn research(&mut self, units: &Any<'_>, r#type: &Any<'_>) -> PyResult<()> {
        self.give(units, Order::Research(research(r#type, self.view().rules())?), false)
    }

    #[pyo3(signature = (units, r#type, at = None, *, queued = false))]
    fn cast(&mut self, units: &Any<'_>, r#type: &Any<'_>, at: Option<&Any<'_>>, queued: bool) -> PyResult<()> {
        let id = ability(r#type, self.view().rules())?;
        let cast = &self.view().rules()[id];
        let target = match (cast.target, at) {
            (TargetKind::None, None) => Target::None,
            (TargetKind::Point, Some(at)) => Target::Point(point("at", at)?),
            (TargetKind::Unit, Some(at)) => Target::Unit(self.in_sight("at", at)?),
            (TargetKind::None, Some(_)) => return Err(invalid(format!("at: {:?} takes no target", cast.name))),
            (kind, _) => return Err(invalid(format!("at: {:?} is cast at a {}", cast.name, kind.name()))),
        };
        self.give(units, Order::Cast(id, target), queued)
    }

    #[pyo3(signature = (units, target, *, queued = false))]
    fn enter(&mut self, units: &Any<'_>, target: &Any<'_>, queued: bool) -> PyResult<()> {
        self.give(units, Order::Enter(self.in_sight("target", target)?), queued)
    }

    #[pyo3(signature = (units, to, *, queued = false))]
    fn unload(&mut self, units: &Any<'_>, to: &Any<'_>, queued: bool) -> PyResult<()> {
        self.give(units, Order::Unload(point("to", to)?), queued)
    }

    #[pyo3(signature = (units, target, *, queued = false))]
    fn repair(&mut self, units: &Any<'_>, target: &Any<'_>, queued: bool) -> PyResult<()> {
        self.give(units, Order::Repair(self.in_sight("target", target)?), queued)
    }

    #[pyo3(signature = (command, value = None, *, to = None, target = None, units = None), text_signature = "($self, command, value=0, *, to=None, target=None, units=None)")]
    fn logic(
        &mut self,
        command: &str,
        value: Option<&Any<'_>>,
        to: Option<&Any<'_>>,
        target: Option<&Any<'_>>,
        units: Option<&Any<'_>>,
    ) -> PyResult<()> {
        let id =
            self.view().rules().find_logic_command(command).map_err(|error| invalid(format!("command: {error}")))?;
        let target = match (to, target) {
            (Some(_), Some(_)) => return Err(invalid("a command takes `to` or `target`, and not both")),
            (Some(to), None) => Target::Point(point("to", to)?),
            (None, Some(target)) => Target::Unit(self.in_sight("target", target)?),
            (None, None) => Target::None,
        };
        let value =
            value.map_or(Ok(0), |it| it.extract().map_err(|_| invalid("value: expected a whole number of 32 bits")))?;
        let units = units.map(|units| self.select(units)).transpose()?.unwrap_or_default();
        self.push(Command::new(units, Order::Logic(id, target, value)))
    }

    fn sleep(&mut self, turns: &Any<'_>) -> PyResult<()> {
        self.sleep = whole("turns", turns, u32::MAX)?.max(1);
        Ok(())
    }

    #[pyo3(signature = (reason = "it resigned".into()), text_signature = "($self, reason='it resigned')")]
    fn resign(&mut self, reason: String) {
        self.resignation.get_or_insert(reason);
    }

    fn __len__(&self) -> usize {
        self.given.commands().len()
    }

    fn __repr__(&self) -> String {
        format!("<Orders: {}>", Vec::from_iter(self.given.commands().iter().map(ToString::to_string)).join("; "))
    }
}
