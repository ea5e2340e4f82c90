//! `phalanx replay`

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::Subcommand;
use serde::Serialize;

use super::{
    failure::Verdict,
    order_line::{OrderLine, Whole},
    output::{Output, Progress, plain, to_stdout},
    render::Render,
    replay_file::{check_has_turn, expected_turns, in_file, open, warn_if_cut},
    shots::shots,
    tuning::Tuning,
    verify::Verify,
};
use crate::{
    engine::{
        PlayerId, TurnNumber, Workers,
        rts::{Command, NEUTRAL, Unit, UnitId, World},
    },
    replays::{Conclusion, Playback},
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
    pub fn run(self, output: Output) -> Result<Verdict> {
        match self {
            Self::Info { file } => info(&file, output).map(|()| Verdict::Fine),
            Self::Verify(verify) => verify.run(output),
            Self::Render(render) => render.run(output).map(|()| Verdict::Fine),
            Self::Dump { file } => dump(&file, output).map(|()| Verdict::Fine),
            Self::Shots { file, tuning } => shots(&file, &tuning.workers()?, output).map(|()| Verdict::Fine),
            Self::Units { file, turn, deposits, tuning } => {
                units(&file, turn, deposits, &tuning.workers()?, output).map(|()| Verdict::Fine)
            }
        }
    }
}

#[derive(Serialize)]
struct Info<'a> {
    game: &'a str,
    revision: u32,
    match_id: String,
    build: &'a str,
    date: Option<String>,
    map: &'a str,
    players: Vec<&'a str>,
    seed: u64,
    rate: u32,
    turns: TurnNumber,
    commands: u64,
    complete: bool,
    result: String,
    winner: Option<PlayerId>,
    final_hash: Option<String>,
    setup_bytes: u64,
    command_bytes: u64,
}

fn info(path: &Path, output: Output) -> Result<()> {
    let mut reader = open(path)?;
    let summary = in_file(path, reader.skim())?;
    warn_if_cut(path, summary);
    let (header, metadata) = (reader.header(), &reader.header().metadata);
    let info = Info {
        game: &header.game,
        revision: header.revision,
        match_id: header.id.to_string(),
        build: &metadata.build,
        date: metadata.date.and_then(|date| jiff::Timestamp::from_second(date).ok()).map(|date| date.to_string()),
        map: &metadata.map,
        players: header.terms.seats().map(|seat| metadata.players.get(seat.index()).map_or("", |name| name)).collect(),
        seed: header.seed,
        rate: header.terms.rate.per_second(),
        turns: summary.turns,
        commands: summary.commands,
        complete: summary.conclusion.is_some(),
        result: summary.conclusion.map_or("unknown: the file is cut short".into(), |end| end.to_string()),
        winner: if let Some(Conclusion::Decided(outcome)) = summary.conclusion { outcome.winner() } else { None },
        final_hash: summary.final_hash.map(|hash| hash.to_string()),
        setup_bytes: summary.setup_bytes,
        command_bytes: summary.command_bytes,
    };
    output.print(&info, |out| {
        let (seconds, players) = (info.turns / info.rate, (0..).zip(&info.players));
        let rows = [
            ("game", format!("{}, revision {}", info.game, info.revision)),
            ("match", format!("{}, seed {}", info.match_id, info.seed)),
            ("recorded", format!("{} by {}", info.date.as_deref().unwrap_or("on an unknown date"), info.build)),
            ("map", info.map.into()),
            ("players", players.map(|(seat, name)| format!("{seat}: {name}")).collect::<Vec<_>>().join(", ")),
            ("length", format!("{}:{:02}, {} turns at {} Hz", seconds / 60, seconds % 60, info.turns, info.rate)),
            ("result", info.result.clone()),
            (
                "size",
                format!("{} bytes of setup, {} for {} commands", info.setup_bytes, info.command_bytes, info.commands),
            ),
        ];
        rows.iter().try_for_each(|(label, value)| writeln!(out, "{label:9} {}", plain(value)))
    })
}

fn dump(path: &Path, output: Output) -> Result<()> {
    let mut reader = open(path)?;
    let rules = in_file(path, reader.setup::<World>())?.game.rules;
    let [opening, separator, closing] = if output.json { ["[", ",", "]\n"] } else { [""; 3] };
    let mut end = None;
    to_stdout(|out| {
        let mut before = "";
        write!(out, "{opening}")?;
        end = Some(loop {
            let stretch = match reader.next_stretch::<Command>() {
                Ok(Some(stretch)) => stretch,
                end => break end,
            };
            for turn in stretch.turns {
                let commands = turn.commands.iter().map(|(player, command)| (player, OrderLine::of(command, &rules)));
                let notices = turn.notices.iter().filter_map(|(player, it)| Some((player, OrderLine::of_notice(*it)?)));
                for (player, mut line) in commands.chain(notices) {
                    (line.turn, line.player) = (Some(Whole(turn.number)), Some(Whole(player.0.into())));
                    write!(out, "{}", std::mem::replace(&mut before, separator))?;
                    serde_json::to_writer(&mut *out, &line)?;
                    writeln!(out)?;
                }
            }
        });
        write!(out, "{closing}")
    })?;
    if let Some(end) = end {
        in_file(path, end)?;
        warn_if_cut(path, reader.summary());
    }
    Ok(())
}

#[derive(Serialize)]
struct UnitRow<'a> {
    id: UnitId,
    player: Option<PlayerId>,
    r#type: &'a str,
    x: f64,
    y: f64,
    hp: i32,
}

fn units(path: &Path, turn: TurnNumber, deposits: bool, workers: &Workers, output: Output) -> Result<()> {
    let mut playback = in_file(path, Playback::<World, _>::start(open(path)?, workers))?;
    check_has_turn(path, expected_turns(path, playback.reader()), turn)?;
    let (mut units, mut progress) = (Vec::new(), Progress::new("turn", u64::from(turn) + 1));
    // Playing on to the next recorded hash proves that these are the units that the players had.
    while playback.verified_turns() <= turn
        && let Some(played) = in_file(path, playback.step())?
    {
        progress.set(u64::from(played.number.min(turn)) + 1);
        if played.number == turn {
            let world = playback.simulation().state();
            units = if deposits { world.deposits().collect() } else { world.units().collect() };
        }
    }
    drop(progress);
    check_has_turn(path, playback.verified_turns().into(), turn)?;
    let types = &playback.setup().game.rules;
    let row = |Unit { id, player, unit_type, position, hp, .. }: Unit| UnitRow {
        id,
        player: (player != NEUTRAL).then_some(player),
        r#type: &types[unit_type].name,
        x: position.x.into(),
        y: position.y.into(),
        hp,
    };
    let rows: Vec<UnitRow<'_>> = units.into_iter().map(row).collect();
    output.print(&rows, |out| describe_units(&rows, out))
}

fn describe_units(rows: &[UnitRow<'_>], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "     id  player  type               x         y      hp")?;
    rows.iter().try_for_each(|UnitRow { id, player, r#type, x, y, hp }| {
        let player = player.map_or("-".into(), |player| player.to_string());
        writeln!(out, "{id:>7} {player:>7}  {:10} {x:>9.3} {y:>9.3} {hp:>7}", plain(r#type))
    })
}
