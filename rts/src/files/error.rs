//! The error that names a line of a text file, and the reading of TOML that produces it.

use phalanx_engine::wire::BARE_CR_MESSAGE;
use serde::de::DeserializeOwned;

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
#[non_exhaustive]
pub struct FileError {
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

impl FileError {
    /// An error on a line, counted from 1, for a parser of a game's own that reports errors in the same way.
    pub fn new(line: usize, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }

    /// An error on the line that holds byte `offset` of `text`.
    pub fn at_offset(text: &[u8], offset: usize, cause: impl Into<String>) -> Self {
        Self::new(1 + text.iter().take(offset).filter(|byte| **byte == b'\n').count(), cause)
    }
}

pub(crate) fn read_toml<T: DeserializeOwned>(text: &str) -> Result<T, FileError> {
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line_so_far = text.get(..offset).and_then(|before| before.rsplit('\n').next()).unwrap_or_default();
        let cause = match line_so_far.split_once('=') {
            // TOML ends lines with LF or CRLF alone.
            _ if text.contains('\r') && !text.contains('\n') => BARE_CR_MESSAGE.into(),
            Some((key, _)) => format!("`{:.64}`: {}", key.trim(), error.message()),
            None => error.message().into(),
        };
        FileError::at_offset(text.as_bytes(), offset, cause)
    })
}
