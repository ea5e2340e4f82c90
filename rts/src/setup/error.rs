//! The error for a setup that cannot start, which names the army at fault.

use phalanx_engine::SetupError;

/// Why a match cannot start, and which army is to blame. [`World::check_setup`](crate::World::check_setup) gives it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct StartError {
    cause: SetupError,
    army: Option<usize>,
}

impl StartError {
    pub(crate) fn in_army(index: usize, cause: SetupError) -> Self {
        Self { cause, army: Some(index) }
    }

    /// Turns the index of the army at fault into that which it has in another list.
    pub(crate) fn renumbered(self, index_of: impl Fn(usize) -> usize) -> Self {
        Self { army: self.army.map(index_of), ..self }
    }

    /// The index in [`Setup::armies`](crate::Setup::armies) of the army that is to blame, if one is.
    pub fn army(&self) -> Option<usize> {
        self.army
    }
}

impl From<SetupError> for StartError {
    fn from(cause: SetupError) -> Self {
        Self { cause, army: None }
    }
}

impl From<StartError> for SetupError {
    fn from(error: StartError) -> Self {
        error.cause
    }
}
