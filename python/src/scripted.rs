//! Python's bots in Rust's seats.

use std::{
    ffi::OsString,
    sync::{Arc, Mutex, PoisonError},
};

use phalanx::{
    bots::{self, Bot, Entrant, Roster},
    cli,
    engine::Outcome,
};
use pyo3::prelude::*;

use crate::{
    errors::invalid,
    matches::winners,
    orders::Orders,
    view::{BriefingCache, View},
};

/// The package's guard turns a bot's failures into forfeits. What gets past it, such as Ctrl-C, is kept here for the caller.
#[derive(Clone, Default)]
pub struct Escaped(Arc<Mutex<Option<PyErr>>>);

impl Escaped {
    pub fn keep(&self, error: PyErr) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).is_none()
    }

    pub fn raise(&self) -> PyResult<()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }
}

struct Scripted {
    /// There is none after an error has escaped.
    guard: Option<Py<PyAny>>,
    briefing: BriefingCache,
    escaped: Escaped,
}

impl Scripted {
    fn call(&mut self, call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<()>) {
        if let Some(Err(error)) = self.guard.as_ref().map(|guard| Python::attach(|py| call(guard.bind(py)))) {
            self.escaped.keep(error);
            self.guard = None;
        }
    }
}

impl Bot for Scripted {
    fn act(&mut self, view: &bots::View, answer: &mut bots::Orders) {
        let view = View::new(view.clone(), self.briefing.clone());
        self.call(|guard| {
            let view = Py::new(guard.py(), view)?;
            let orders = Bound::new(guard.py(), Orders::new(view.clone_ref(guard.py())))?;
            guard.call_method1("act", (view, &orders))?;
            let orders = orders.try_borrow()?;
            answer.clone_from(&orders.given);
            answer.sleep(orders.sleep);
            orders.resignation.iter().for_each(|reason| answer.forfeit(reason));
            Ok(())
        });
    }

    fn finish(&mut self, outcome: Option<Outcome>) {
        self.call(|guard| guard.call_method1("finish", (winners(outcome),)).map(drop));
    }
}

/// A bot as the package hands it over: a built-in one's name, or what makes a guard from a time limit in seconds.
#[derive(FromPyObject)]
pub enum Contender {
    BuiltIn(String),
    Scripted(Py<PyAny>),
}

impl Contender {
    pub fn enter(self, name: &str, escaped: &Escaped) -> PyResult<Entrant> {
        let escaped = escaped.clone();
        Ok(match self {
            Self::BuiltIn(kind) => Roster::built_in().find(&kind).map_err(invalid)?.clone().renamed(name),
            Self::Scripted(make) => Entrant::trusted(name, move |briefing| {
                let guard = Python::attach(|py| make.call1(py, (briefing.time_limit.as_secs_f64(),)));
                let guard = guard.map_err(|error| escaped.keep(error)).ok();
                Scripted { guard, briefing: BriefingCache::default(), escaped: escaped.clone() }
            }),
        })
    }
}

/// Runs the `phalanx` command, and returns its exit status.
#[pyfunction]
pub fn command(py: Python<'_>, arguments: Vec<OsString>, bots: Vec<(String, Contender)>) -> PyResult<u8> {
    let (mut roster, escaped) = (Roster::built_in(), Escaped::default());
    for (name, bot) in bots {
        roster = roster.with_entrant(bot.enter(&name, &escaped)?);
    }
    let status = py.detach(|| cli::run(arguments, &roster));
    escaped.raise().map(|()| status)
}
