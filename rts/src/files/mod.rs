//! Parsers for the text of maps, rules and scenarios. The caller opens the files and knows their names.

mod abilities;
mod error;
mod map;
mod numbers;
mod rules;
mod scenario;

pub use error::FileError;
pub use scenario::Scenario;
