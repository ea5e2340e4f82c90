//! `replay dump`

use std::path::Path;

use anyhow::Result;
use phalanx_engine::{Game, Turn};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    output::{Output, to_stdout},
    replay_file::{FileReader, in_file, open, warn_if_cut},
};

/// Prints what `lines` makes of each turn as JSON Lines, or else as one array.
pub fn dump<C: Serialize + DeserializeOwned, L: Serialize>(
    path: &Path,
    mut reader: FileReader,
    output: Output,
    lines: impl Fn(&Turn<C>) -> Vec<L>,
) -> Result<()> {
    let [opening, separator, closing] = if output.json { ["[", ",", "]\n"] } else { [""; 3] };
    let mut end = None;
    to_stdout(|out| {
        let mut before = "";
        write!(out, "{opening}")?;
        end = Some(loop {
            let stretch = match reader.next_chunk::<C>() {
                Ok(Some(stretch)) => stretch,
                end => break end,
            };
            for line in stretch.turns.iter().flat_map(&lines) {
                write!(out, "{}", std::mem::replace(&mut before, separator))?;
                serde_json::to_writer(&mut *out, &line)?;
                writeln!(out)?;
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

/// A command that JSON cannot hold, such as a map with tuples for keys, is null and has its text alone.
pub fn dump_any<G: Game>(path: &Path, output: Output) -> Result<()> {
    let reader = open(path)?;
    in_file(path, reader.setup::<G>())?;
    dump(path, reader, output, |turn: &Turn<G::Command>| -> Vec<Value> {
        let commands = turn.commands.iter().map(|(player, command)| {
            let (value, text) = (serde_json::to_value(command).ok(), G::describe(command));
            json!({"turn": turn.number, "player": player, "command": value, "text": text})
        });
        let notices =
            turn.notices.iter().map(|(player, it)| json!({"turn": turn.number, "player": player, "notice": it}));
        commands.chain(notices).collect()
    })
}
