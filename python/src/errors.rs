//! Converts Rust's errors into Python's exceptions.

use std::{error::Error, fmt::Display, io, iter::successors};

use pyo3::{exceptions::PyValueError, prelude::*};

/// A `ValueError` with this message.
pub fn invalid(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// An `OSError` of the right kind if an I/O error is among the causes, and otherwise a `ValueError`.
pub fn failed(error: impl Error + 'static) -> PyErr {
    let causes = successors(Some(&error as &(dyn Error + 'static)), |&cause| cause.source());
    let message = Vec::from_iter(causes.clone().map(ToString::to_string)).join(": ");
    match causes.filter_map(<dyn Error>::downcast_ref::<io::Error>).next() {
        Some(system) => io::Error::new(system.kind(), message).into(),
        None => invalid(message),
    }
}
