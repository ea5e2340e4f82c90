//! The `phalanx` command, for a binary that adds bots of its own to it.

mod arrival_log;
mod bench;
mod bisect;
mod bot_options;
mod client_options;
mod commentary;
mod console;
mod desync;
mod exec;
mod failure;
mod fault;
mod input;
mod interrupt;
mod join;
mod listen;
mod live;
mod map;
mod match_options;
mod order_line;
mod out_dir;
mod output;
mod play;
mod prediction_report;
mod render;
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
mod shots;
mod synctest;
mod tournament;
mod tuning;
mod verdict_line;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use self::output::{Output, note};
use crate::bots::Roster;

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
    /// Play every pair of bots against each other, on all cores
    Tournament(Box<tournament::Contest>),
    /// Watch a replay, a folder of them or a live match in the browser
    Watch(watch::Watch),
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

/// Runs the command with the process's arguments. `--bots` and `--bot` take the roster's names.
///
/// ```no_run
/// use phalanx::bots::{IdleBot, Roster};
///
/// fn main() -> std::process::ExitCode {
///     phalanx::cli::main(&Roster::built_in().with("mine", |_briefing| IdleBot))
/// }
/// ```
pub fn main(roster: &Roster) -> ExitCode {
    let cli = Cli::parse();
    // The binary may have set up a log of its own.
    let _ = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::from_default_env())
        .with_writer(std::io::stderr)
        .try_init();
    let output = Output { json: cli.json };
    let result = match cli.command {
        Command::Play(play) => play.run(roster, output),
        Command::Serve(serve) => serve.run(roster, output),
        Command::Join(join) => join.run(roster, output),
        Command::Tournament(contest) => contest.run(roster, output),
        Command::Watch(watch) => watch.run(output),
        Command::Replay(replay) => replay.run(output),
        Command::Bisect(bisect) => bisect.run(output),
        Command::Synctest(synctest) => synctest.run(roster, output),
        Command::Map(map) => map.run(output),
        Command::Bench(bench) => bench.run(output),
    };
    if let Err(error) = &result {
        note(format_args!("error: {error:#}"));
    }
    failure::exit_code(&result)
}
