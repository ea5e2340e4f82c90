//! `replay info`

use std::path::Path;

use anyhow::Result;
use phalanx_engine::{PlayerId, TurnNumber};
use phalanx_replays::Conclusion;
use serde::Serialize;

use super::{
    output::{Output, plain},
    replay_file::{in_file, open_for_totals, warn_if_cut},
};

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

pub fn info(path: &Path, output: Output) -> Result<()> {
    let mut reader = open_for_totals(path)?;
    let summary = in_file(path, reader.skim())?;
    warn_if_cut(path, summary);
    let (header, metadata) = (reader.header(), &reader.header().metadata);
    let info = Info {
        game: &header.game,
        revision: header.revision,
        match_id: header.id.to_string(),
        build: &metadata.build,
        date: metadata.date.and_then(super::date::utc_text),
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
        let mut known = rows.iter().filter(|(_, value)| !value.is_empty());
        known.try_for_each(|(label, value)| writeln!(out, "{label:9} {}", plain(value)))
    })
}
