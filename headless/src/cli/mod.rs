//! The `phalanx` command, for a binary that adds bots of its own to it, or plays a game that wraps the RTS.

mod bench;
mod bot_options;
mod check;
mod client_options;
mod commentary;
mod console;
mod desync;
mod exec;
mod fault;
mod house_bots;
mod join;
mod live;
mod logic_log;
mod map;
mod match_options;
#[cfg(feature = "fuzz")]
pub mod parsers;
mod play;
mod render;
mod replay;
mod script;
mod seat;
mod serve;
mod shots;
mod synctest;
mod tournament;
mod watch;

use std::{ffi::OsString, process::ExitCode};

use clap::{Parser, Subcommand};
use phalanx_bots::Roster;
use phalanx_rts::{RtsGame, World};

use crate::tools::{EXIT_STATUSES, bisect, hub, matches, output::Output, parse_and_run, relay};

#[derive(Parser)]
#[command(
    version,
    about = "A deterministic lockstep engine for real-time strategy games",
    name = "phalanx",
    after_help = EXIT_STATUSES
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
    Join(Box<join::Join>),
    /// Run the public server through which players find each other by a code
    Hub(hub::RunHub),
    /// Run a relay of a hub's fleet, which takes the matches that the hub sends it
    Relay(relay::RunRelay),
    /// List the visible matches on the LAN and on a hub
    Matches(matches::Matches),
    /// Play every pair of bots against each other, on all cores
    #[command(mut_args = match_options::without_resume)]
    Tournament(Box<tournament::Contest>),
    /// Watch a replay, a folder of them or a live match in the browser
    Watch(watch::Watch),
    /// Look into a replay
    #[command(subcommand)]
    Replay(replay::ReplayCommand),
    /// Find the turn, the sections and the fields in which players' states differ
    Bisect(bisect::Bisect),
    /// Look for nondeterminism on this machine, by running each turn in five ways
    #[command(mut_args = match_options::without_resume)]
    Synctest(synctest::Synctest),
    /// List what is wrong with a scenario, its rules, its map and its logic, without playing
    Check(check::Check),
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
    run(std::env::args_os(), roster).into()
}

/// Like [`main`], with these arguments, of which the first is the program's name. It returns the exit status.
pub fn run(arguments: impl IntoIterator<Item: Into<OsString>>, roster: &Roster) -> u8 {
    run_for::<World>(arguments, roster)
}

/// Like [`main`], for a game that wraps the RTS.
pub fn main_for<G: RtsGame>(roster: &Roster) -> ExitCode {
    run_for::<G>(std::env::args_os(), roster).into()
}

/// Like [`run`], for a game that wraps the RTS.
pub fn run_for<G: RtsGame>(arguments: impl IntoIterator<Item: Into<OsString>>, roster: &Roster) -> u8 {
    parse_and_run(arguments, |Cli { command, json }| {
        let output = Output { json };
        match command {
            Command::Play(play) => play.run::<G>(roster, output),
            Command::Serve(serve) => serve.run::<G>(roster, output),
            Command::Join(join) => join.run::<G>(roster, output),
            Command::Hub(hub) => hub.run(output),
            Command::Relay(relay) => relay.run::<G>(output),
            Command::Matches(matches) => matches.run::<G>(output),
            Command::Tournament(contest) => contest.run::<G>(roster, output),
            Command::Watch(watch) => watch.run::<G>(output),
            Command::Replay(replay) => replay.run::<G>(output),
            Command::Bisect(bisect) => bisect.run::<G>(output),
            Command::Synctest(synctest) => synctest.run::<G>(roster, output),
            Command::Check(check) => check.run::<G>(roster, output),
            Command::Map(map) => map.run(output),
            Command::Bench(bench) => bench.run::<G>(output),
        }
    })
}
