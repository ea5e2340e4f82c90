//! The RTS as a game sees it. The tests are one binary, so that they link once.

// The tests check the simulation against floats.
#![allow(clippy::disallowed_types, clippy::disallowed_methods, clippy::disallowed_macros)]

mod abilities;
mod aiming;
mod arrival;
mod bad_rules;
mod budgets;
mod building;
mod casting;
mod chaos;
mod combat;
mod commands;
mod crowds;
mod determinism;
mod economy;
mod fighting;
mod files;
mod fog;
mod formations;
mod helpers;
mod ids;
#[cfg(feature = "logic")]
mod logic;
mod memory;
mod movement;
mod queries;
mod queues;
mod resting;
mod routes;
mod rules;
mod selection;
mod setups;
mod stage;
mod statuses;
mod tech;
mod terrain;
mod transports;
mod trial;
mod walking;
mod weapons;
mod working;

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
