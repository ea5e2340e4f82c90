//! The tools of the `phalanx` command for a game of your own, in its own binary: `replay info|verify|dump`, `bisect`,
//! `synctest`, `serve`, `hub`, `relay` and `matches`. They need neither the RTS nor the viewer.

pub(crate) mod arrival_log;
pub(crate) mod bisect;
pub(crate) mod date;
pub(crate) mod dump;
pub(crate) mod failure;
pub(crate) mod hosting;
pub(crate) mod hub;
pub(crate) mod hub_option;
pub(crate) mod info;
pub(crate) mod interrupt;
pub(crate) mod late;
pub(crate) mod listen;
pub(crate) mod match_report;
pub(crate) mod matches;
mod metrics;
pub(crate) mod out_file;
pub(crate) mod output;
mod prediction_report;
mod publishing;
pub(crate) mod relay;
pub(crate) mod replay_file;
mod rerun;
pub(crate) mod resume;
mod serve;
mod served;
pub(crate) mod serving;
pub(crate) mod sync_run;
mod synctest;
mod terms;
pub(crate) mod tuning;
pub(crate) mod verify;
mod web_option;

use std::{ffi::OsString, path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{Parser, Subcommand};
use phalanx_engine::{Game, MatchSetup, Moment, PlayerId, Rng, Turn};
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

use self::{failure::Verdict, output::Output};

pub(crate) const EXIT_STATUSES: &str =
    "Exit status: 0 fine, 1 desync or mismatch, 2 bad usage or input, 3 network or disk failure.";

#[derive(Parser)]
#[command(about = "Tools for this game's replays, desyncs and matches", after_help = EXIT_STATUSES)]
struct Tools {
    #[command(subcommand)]
    tool: Tool,
    /// Print the result as one JSON value
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Tool {
    /// Look into a replay
    #[command(subcommand)]
    Replay(ReplayTool),
    /// Find the turn, the sections and the fields in which players' states differ
    Bisect(bisect::Bisect),
    /// Look for nondeterminism on this machine, by running each turn in five ways
    Synctest(synctest::Synctest),
    /// Run the relay of matches over UDP, and write their tickets
    Serve(Box<serve::Serve>),
    /// Run the public server through which players find each other by a code
    Hub(hub::RunHub),
    /// Run a relay of a hub's fleet, which takes the matches that the hub sends it
    Relay(relay::RunRelay),
    /// List the visible matches on the LAN and on a hub
    Matches(matches::Matches),
}

#[derive(Subcommand)]
enum ReplayTool {
    /// Show the players, date, length and result, without simulating
    Info { file: PathBuf },
    /// Play it again and check its hashes
    Verify(verify::Verify),
    /// Print its commands and notices as JSON Lines
    Dump { file: PathBuf },
}

/// Runs the tool that `arguments` name. The first of them is the program's name, as in [`std::env::args_os`].
///
/// `setup` is the match that `serve` and `synctest` use, unless their options change it. `commands` makes up a turn's
/// commands for `synctest`, and should cover all that players can do.
///
/// ```no_run
/// # use phalanx::engine::rts::World as MyGame;
/// # let (setup, _) = phalanx::Recipe::new("battle").prepare().unwrap();
/// # let random_commands = |_: &MyGame, _: &mut phalanx::engine::Rng| Vec::new();
/// let status = phalanx::tools::run::<MyGame>(std::env::args_os(), setup, random_commands);
/// ```
pub fn run<G>(
    arguments: impl IntoIterator<Item: Into<OsString>>,
    setup: MatchSetup<G::Setup>,
    mut commands: impl FnMut(&G, &mut Rng) -> Vec<(PlayerId, G::Command)>,
) -> ExitCode
where
    G: Game<Setup: Clone, Context: Send, Command: Send, Event: Send> + 'static,
{
    run_with::<G>(arguments, setup, |moment, rng, turn| turn.commands = commands(moment.state, rng))
}

/// Like [`run`], with the callback of [`synctest_with`](phalanx_engine::synctest_with). It also sees the context, and fills in the
/// turn's commands and notices.
pub fn run_with<G>(
    arguments: impl IntoIterator<Item: Into<OsString>>,
    setup: MatchSetup<G::Setup>,
    fill: impl FnMut(Moment<'_, G>, &mut Rng, &mut Turn<G::Command>),
) -> ExitCode
where
    G: Game<Setup: Clone, Context: Send, Command: Send, Event: Send> + 'static,
{
    let status = parse_and_run(arguments, |Tools { tool, json }| {
        let output = Output { json };
        match tool {
            Tool::Replay(ReplayTool::Info { file }) => info::info(&file, output).map(|()| Verdict::Fine),
            Tool::Replay(ReplayTool::Verify(verify)) => verify.run::<G>(output, |_| {}),
            Tool::Replay(ReplayTool::Dump { file }) => dump::dump_any::<G>(&file, output).map(|()| Verdict::Fine),
            Tool::Bisect(bisect) => bisect.run::<G>(output),
            Tool::Synctest(synctest) => synctest.run(setup, fill, output),
            Tool::Hub(hub) => hub.run(output),
            Tool::Relay(relay) => relay.run::<G>(output),
            Tool::Matches(matches) => matches.run::<G>(output),
            Tool::Serve(serve) => serve.run::<G>(setup, output),
        }
    });
    status.into()
}

/// Returns the exit status, and never ends the process, which may be a game's or an interpreter's.
pub(crate) fn parse_and_run<P: Parser>(
    arguments: impl IntoIterator<Item: Into<OsString>>,
    run: impl FnOnce(P) -> Result<Verdict>,
) -> u8 {
    let parsed = match P::try_parse_from(arguments.into_iter().map(Into::into)) {
        Ok(parsed) => parsed,
        Err(usage) => {
            // With the terminal gone there is nobody left to tell.
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    match std::env::var("RUST_LOG").unwrap_or_default().parse::<Targets>() {
        // The binary may have set up a log of its own.
        Ok(wanted) => {
            drop(tracing_subscriber::registry().with(fmt::layer().with_writer(std::io::stderr)).with(wanted).try_init())
        }
        Err(error) => eprintln!("RUST_LOG is ignored: {error}"),
    }
    failure::conclude(&run(parsed))
}
