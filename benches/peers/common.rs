//! The error type and the number of runs that both comparisons use.

pub type Failure = Box<dyn std::error::Error>;

pub const RUNS: usize = 5;
