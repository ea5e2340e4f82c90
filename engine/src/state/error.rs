//! The error for a value that cannot be hashed or saved, with its path in the state.

/// A value that cannot be part of a state, or a path that is not in it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{path}` {cause}")]
pub struct StateError {
    pub(super) path: String,
    pub(super) cause: String,
    /// Whether the value's own `Serialize` gave the cause.
    pub(super) is_custom: bool,
}

impl StateError {
    pub(super) fn new(path: impl ToString, cause: impl Into<String>) -> Self {
        Self { path: path.to_string(), cause: cause.into(), is_custom: false }
    }

    /// Where in the state the trouble is, such as `units.speed[3]`.
    pub fn path(&self) -> &str {
        &self.path
    }
}
