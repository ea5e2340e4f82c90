use std::thread::available_parallelism;

use anyhow::Result;
use clap::{Args, ValueEnum};
use phalanx_engine::{MAX_THREADS, Vectors, Workers};

/// The settings that change a simulation's speed, and never its result.
#[derive(Args, Clone, Copy)]
pub struct Tuning {
    /// Threads for the simulation, 1 to 256 [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Whether to use the CPU's vector instructions
    #[arg(long, value_enum, ignore_case = true, default_value = "auto")]
    simd: Simd,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Simd {
    Auto,
    Off,
}

impl Tuning {
    pub fn workers(&self) -> Result<Workers> {
        let cores = || available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let vectors = if self.simd == Simd::Auto { Vectors::Auto } else { Vectors::Off };
        Ok(Workers::new(self.threads.unwrap_or_else(cores), vectors)?)
    }
}
