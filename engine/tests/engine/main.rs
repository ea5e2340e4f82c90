//! The engine as a game sees it. One binary, so that it links once.

// The tests check the engine against floats, and break its rules on purpose.
#![allow(clippy::disallowed_types, clippy::disallowed_methods, clippy::disallowed_macros)]

mod forecast;
mod lossy_round_trip;
mod math;
mod rewind;
mod round_trip;

mod simulation;
mod state;
mod synctest;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, unless `PROPTEST_RNG_SEED` asks for others. `PROPTEST_CASES` can ask for more.
fn cases(count: u32) -> Config {
    let config = Config::default();
    let rng_seed = if config.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { config.rng_seed };
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { config.cases } else { count };
    Config { cases, rng_seed, failure_persistence: None, ..config }
}

#[track_caller]
fn assert_says(error: impl std::fmt::Display, words: &str) {
    assert!(error.to_string().contains(words), "\"{error}\" does not say {words:?}");
}
