//! The source of a match's logic, as it travels in the setup.

use phalanx_engine::{SetupError, wire};
use serde::{Deserialize, Serialize};

use super::definitions::{Rules, look_up};

/// The most bytes in one file of logic.
pub const MAX_LOGIC_BYTES: usize = 256 << 10;
pub(crate) const MAX_LOGIC_FILES: usize = 8;
/// A command's number is stored in a byte.
pub(crate) const MAX_LOGIC_COMMANDS: usize = 256;

/// One file of logic, in Rhai. [`Logic::new`] reads one, and `docs/logic.md` is the reference.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Logic {
    pub(crate) file: String,
    pub(crate) source: Option<String>,
    // These follow from the source. They are stored so that what only reads a setup needs no interpreter.
    #[serde(deserialize_with = "wire::bounded::<_, _, MAX_LOGIC_COMMANDS>")]
    pub(crate) commands: Vec<String>,
    pub(crate) uses_creeps: bool,
}

/// An index into [`Rules::logic_commands`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LogicCommandId(pub u8);

/// What is wrong with a file of logic before it has run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: line {line}: {cause}")]
#[non_exhaustive]
pub struct LogicError {
    /// The file's name.
    pub file: String,
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

impl Logic {
    pub(crate) fn unread(file: String) -> Self {
        Self { file, source: None, commands: Vec::new(), uses_creeps: false }
    }

    /// The name by which errors call it.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Its text. [`Rules::from_toml`] opens no file, so logic that the rules name has none until it is read.
    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }
}

impl Rules {
    /// The names of the commands that the logic takes.
    pub fn logic_commands(&self) -> impl Iterator<Item = &str> + Clone {
        self.logic.iter().flat_map(|logic| &logic.commands).map(String::as_str).take(MAX_LOGIC_COMMANDS)
    }

    /// The logic's command with this name, in any letter case.
    pub fn find_logic_command(&self, name: &str) -> Result<LogicCommandId, SetupError> {
        look_up("logic command", self.logic_commands(), name).map(LogicCommandId).map_err(SetupError::new)
    }
}
