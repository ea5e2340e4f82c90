//! The `phalanx` command.

mod bench;
mod bisect;
mod client_options;
mod commentary;
mod console;
mod desync;
mod failure;
mod input;
mod interrupt;
mod join;
mod live;
mod map;
mod match_options;
mod out_dir;
mod output;
mod play;
mod replay;
mod replay_file;
mod report;
mod rerun;
mod saved;
mod script;
mod seat;
mod seat_dir;
mod serve;
mod served;
mod synctest;
mod tuning;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use crate::output::{Output, note};

#[derive(Parser)]
#[command(
    version,
    about = "A deterministic lockstep engine for real-time strategy games",
    after_help = "Exit status: 0 fine, 1 desync or mismatch, 2 bad usage or input, 3 network or disk failure."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as one JSON value
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Play a whole match in one process, over a simulated network
    Play(Box<play::Play>),
    /// Run the relay of real matches over UDP, and write their tickets
    Serve(Box<serve::Serve>),
    /// Play or watch a match that `serve` runs
    Join(join::Join),
    /// Look into a replay
    #[command(subcommand)]
    Replay(replay::ReplayCommand),
    /// Find the turn, the sections and the fields in which players' states differ
    Bisect(bisect::Bisect),
    /// Look for nondeterminism on this machine, by running each turn in five ways
    Synctest(synctest::Synctest),
    /// Work with maps
    #[command(subcommand)]
    Map(map::MapCommand),
    /// Time one simulation, hash included
    Bench(bench::Bench),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    tracing_subscriber::fmt().with_env_filter(EnvFilter::from_default_env()).with_writer(std::io::stderr).init();
    let output = Output { json: cli.json };
    let result = match cli.command {
        Command::Play(play) => play.run(output),
        Command::Serve(serve) => serve.run(output),
        Command::Join(join) => join.run(output),
        Command::Replay(replay) => replay.run(output),
        Command::Bisect(bisect) => bisect.run(output),
        Command::Synctest(synctest) => synctest.run(output),
        Command::Map(map) => map.run(output),
        Command::Bench(bench) => bench.run(output),
    };
    if let Err(error) = &result {
        note(format_args!("error: {error:#}"));
    }
    failure::exit_code(&result)
}
