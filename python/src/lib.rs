//! The native half of the Python package. Only `View`, `Unit` and `Orders` reach users as they are. The package wraps
//! the rest, and checks their arguments first.

mod arguments;
mod convert;
mod env;
mod errors;
mod files;
mod history;
mod matches;
mod online;
mod orders;
mod planes;
mod recorded_match;
mod replay;
mod scripted;
mod setup;
mod signals;
mod table;
mod tournament;
mod unit;
mod view;

/// With glibc's allocator, a small match spent an eighth of its time allocating.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        env::{EnvironmentBatch, PolicyAdapter},
        files::{FolderLock, read_replay},
        matches::Match,
        online::join,
        orders::Orders,
        replay::Replay,
        scripted::command,
        setup::Setup,
        tournament::Tournament,
        unit::Unit,
        view::View,
    };

    #[pymodule_export]
    const ORDERS: [&str; 20] = crate::replay::ORDERS;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
