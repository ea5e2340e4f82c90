//! Adapts bots that are written in Python to Rust's `Bot` trait, and runs the command with them.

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
    convert::winners,
    errors::invalid,
    orders::Orders,
    view::{BriefingCache, View},
};

/// An exception to raise once control returns to Python. The package's `Guard` turns a bot's failures into forfeits, so
/// only exceptions that it lets through end up here, such as `KeyboardInterrupt`.
#[derive(Clone, Default)]
pub struct PendingException(Arc<Mutex<Option<PyErr>>>);

impl PendingException {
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

struct PythonBot {
    /// The Python `Guard` that wraps the bot, or `None` once it has let an exception through.
    guard: Option<Py<PyAny>>,
    briefing: BriefingCache,
    pending: PendingException,
}

impl PythonBot {
    fn call(&mut self, call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<()>) {
        if let Some(Err(error)) = self.guard.as_ref().map(|guard| Python::attach(|py| call(guard.bind(py)))) {
            self.pending.keep(error);
            self.guard = None;
        }
    }
}

impl Bot for PythonBot {
    fn act(&mut self, view: &bots::View, answer: &mut bots::Orders) {
        let view = View::new(view.clone(), self.briefing.clone());
        self.call(|guard| {
            let view = Py::new(guard.py(), view)?;
            let orders = Bound::new(guard.py(), Orders::new(view.clone_ref(guard.py())))?;
            guard.call_method1("act", (view, &orders))?;
            let orders = orders.try_borrow()?;
            answer.clone_from(&orders.given);
            answer.sleep(orders.sleep);
            if let Some(reason) = &orders.resignation {
                answer.forfeit(reason);
            }
            Ok(())
        });
    }

    fn finish(&mut self, outcome: Option<Outcome>) {
        self.call(|guard| guard.call_method1("finish", (winners(outcome),)).map(drop));
    }
}

/// A bot as the package passes it in: the name of a built-in bot, or a function that makes a `Guard` from a time limit
/// in seconds.
#[derive(FromPyObject)]
pub enum BotSpec {
    BuiltIn(String),
    Scripted(Py<PyAny>),
}

impl BotSpec {
    pub fn into_entrant(self, name: &str, pending: &PendingException) -> PyResult<Entrant> {
        let pending = pending.clone();
        Ok(match self {
            Self::BuiltIn(kind) => Roster::built_in().find(&kind).map_err(invalid)?.clone().renamed(name),
            Self::Scripted(make) => Entrant::trusted(name, move |briefing| {
                let guard = Python::attach(|py| make.call1(py, (briefing.time_limit.as_secs_f64(),)));
                let guard = guard.map_err(|error| pending.keep(error)).ok();
                PythonBot { guard, briefing: BriefingCache::default(), pending: pending.clone() }
            }),
        })
    }
}

/// Runs the `phalanx` command, and returns its exit status.
#[pyfunction]
pub fn command(py: Python<'_>, arguments: Vec<OsString>, bots: Vec<(String, BotSpec)>) -> PyResult<u8> {
    let (mut roster, pending) = (Roster::built_in(), PendingException::default());
    for (name, bot) in bots {
        roster = roster.with_entrant(bot.into_entrant(&name, &pending)?);
    }
    let status = py.detach(|| cli::run(arguments, &roster));
    pending.raise().map(|()| status)
}
