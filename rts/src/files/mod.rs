//! Parsers for the text of maps, rules and scenarios. The caller opens the files and knows their names.

mod abilities;
mod custom;
mod error;
mod map;
mod names;
mod numbers;
mod rules;
mod scenario;
mod statuses;
mod tech;
mod types;
mod weapons;

pub use error::FileError;
pub use scenario::Scenario;
