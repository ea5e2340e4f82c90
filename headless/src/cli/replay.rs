//! `phalanx replay`

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::Subcommand;
use phalanx_bots::protocol::script_lines;
use phalanx_engine::{PlayerId, Turn, TurnNumber, Workers};
use phalanx_replays::Playback;
use phalanx_rts::{NEUTRAL, RtsGame, Unit, UnitId};
use serde::Serialize;

use super::{logic_log::log_turn, render::Render, shots::shots};
use crate::tools::{
    dump::dump,
    failure::Verdict,
    info::info,
    output::{Output, Progress, plain},
    replay_file::{check_has_turn, expected_turns, in_file, open},
    tuning::Tuning,
    verify::Verify,
};

#[derive(Subcommand)]
pub enum ReplayCommand {
    /// Show the players, map, date, length and result, without simulating
    Info { file: PathBuf },
    /// Play it again and check its hashes
    Verify(Verify),
    /// Print its commands, as a script for `play --script`
    Dump { file: PathBuf },
    /// List the living units and buildings after a turn
    Units {
        file: PathBuf,
        /// The turn, counted from 0
        #[arg(long, value_name = "N")]
        turn: TurnNumber,
        /// List the deposits instead, with what is left in each as its hp
        #[arg(long)]
        deposits: bool,
        #[command(flatten)]
        tuning: Tuning,
    },
    /// Draw the state after a turn as a PNG
    Render(Render),
    /// List the verdict on each aimed shot, and each player's doubtful claims
    Shots {
        file: PathBuf,
        #[command(flatten)]
        tuning: Tuning,
    },
}

impl ReplayCommand {
    pub fn run<G: RtsGame>(self, output: Output) -> Result<Verdict> {
        match self {
            Self::Info { file } => info(&file, output).map(|()| Verdict::Fine),
            Self::Verify(verify) => verify.run::<G>(output, log_turn),
            Self::Render(render) => render.run::<G>(output).map(|()| Verdict::Fine),
            Self::Dump { file } => dump_script::<G>(&file, output).map(|()| Verdict::Fine),
            Self::Shots { file, tuning } => shots::<G>(&file, &tuning.workers()?, output).map(|()| Verdict::Fine),
            Self::Units { file, turn, deposits, tuning } => {
                units::<G>(&file, turn, deposits, &tuning.workers()?, output).map(|()| Verdict::Fine)
            }
        }
    }
}

fn dump_script<G: RtsGame>(path: &Path, output: Output) -> Result<()> {
    let reader = open(path)?;
    let setup = in_file(path, reader.setup::<G>())?.game;
    dump(path, reader, output, |turn: &Turn<G::Command>| script_lines::<G>(turn, &setup.as_ref().rules))
}

#[derive(Serialize)]
struct UnitRow<'a> {
    id: UnitId,
    player: Option<PlayerId>,
    r#type: &'a str,
    x: f64,
    y: f64,
    hp: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    inside: Option<UnitId>,
}

fn units<G: RtsGame>(path: &Path, turn: TurnNumber, deposits: bool, workers: &Workers, output: Output) -> Result<()> {
    let mut playback = in_file(path, Playback::<G, _>::start(open(path)?, workers))?;
    check_has_turn(path, expected_turns(path, playback.reader()), turn)?;
    let (mut units, mut progress) = (Vec::new(), Progress::new("turn", u64::from(turn) + 1));
    // Playing on to the next recorded hash proves that these are the units that the players had.
    while playback.verified_turns() <= turn
        && let Some(played) = in_file(path, playback.step())?
    {
        progress.set(u64::from(played.number.min(turn)) + 1);
        if played.number == turn {
            let world = playback.simulation().state().world();
            units = if deposits { world.deposits().collect() } else { world.units().collect() };
        }
    }
    drop(progress);
    check_has_turn(path, playback.verified_turns().into(), turn)?;
    let types = &playback.setup().game.as_ref().rules;
    let row = |unit @ Unit { id, player, unit_type, position, hp, .. }: Unit| UnitRow {
        id,
        player: (player != NEUTRAL).then_some(player),
        r#type: &types[unit_type].name,
        x: position.x.into(),
        y: position.y.into(),
        hp,
        inside: unit.inside(),
    };
    let rows: Vec<UnitRow<'_>> = units.into_iter().map(row).collect();
    output.print(&rows, |out| describe_units(&rows, out))
}

fn describe_units(rows: &[UnitRow<'_>], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "     id  player  type               x         y      hp")?;
    rows.iter().try_for_each(|UnitRow { id, player, r#type, x, y, hp, .. }| {
        let player = player.map_or("-".into(), |player| player.to_string());
        writeln!(out, "{id:>7} {player:>7}  {:10} {x:>9.3} {y:>9.3} {hp:>7}", plain(r#type))
    })
}
