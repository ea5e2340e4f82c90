//! Parses the arguments of a bot's calls. Each error names its argument.

use phalanx::engine::{
    math::{Fx, Vec2},
    rts::{AbilityId, ResearchId, Rules, UnitId, UnitTypeId},
};
use pyo3::{exceptions::PyTypeError, prelude::*, types::PyBool};

use crate::{convert::Any, errors::invalid, unit::Unit};

pub fn wrong_type(name: &str, expected: &str, given: &Any<'_>) -> PyErr {
    PyTypeError::new_err(format!("{name} must be {expected}, not {:.100}", format!("{given:?}")))
}

pub fn whole(name: &str, given: &Any<'_>, most: u32) -> PyResult<u32> {
    let expected = || format!("a whole number from 0 to {most}");
    match given.extract::<u32>() {
        Ok(number) if number <= most => Ok(number),
        Err(error) if error.is_instance_of::<PyTypeError>(given.py()) => Err(wrong_type(name, &expected(), given)),
        _ => Err(invalid(format!("{name} must be {}, not {:.100}", expected(), given.to_string()))),
    }
}

/// Accepts a `Unit` or an id.
pub fn unit_id(name: &str, given: &Any<'_>) -> PyResult<UnitId> {
    match given.cast::<Unit>() {
        Ok(unit) => Ok(UnitId(unit.get().id)),
        Err(_) if given.hasattr("__index__")? && !given.is_instance_of::<PyBool>() => {
            whole(name, given, u32::MAX).map(UnitId)
        }
        Err(_) => Err(wrong_type(name, "a Unit or an id", given)),
    }
}

/// Accepts `(x, y)`, or a `Unit`, which stands for its position.
pub fn position(name: &str, given: &Any<'_>) -> PyResult<Vec2> {
    match given.cast::<Unit>().map(|unit| unit.get().position.into()).or_else(|_| given.extract::<[f64; 2]>()) {
        Ok([x, y]) if x.is_finite() && y.is_finite() => Ok(Vec2::new(Fx::from_f64(x), Fx::from_f64(y))),
        Ok([x, y]) => Err(invalid(format!("{name} must be finite, not ({x}, {y})"))),
        Err(_) => Err(wrong_type(name, "(x, y) or a Unit", given)),
    }
}

fn name_of<'a>(what: &str, given: &'a Any<'_>) -> PyResult<&'a str> {
    given.extract::<&str>().map_err(|_| wrong_type("type", &format!("the name of {what}"), given))
}

pub fn unit_type(given: &Any<'_>, rules: &Rules) -> PyResult<UnitTypeId> {
    rules.find(name_of("a type", given)?).map_err(invalid)
}

pub fn research(given: &Any<'_>, rules: &Rules) -> PyResult<ResearchId> {
    rules.find_research(name_of("some research", given)?).map_err(invalid)
}

pub fn ability(given: &Any<'_>, rules: &Rules) -> PyResult<AbilityId> {
    rules.find_ability(name_of("an ability", given)?).map_err(invalid)
}
