//! Opens replays, and puts the file's name on their errors.

use std::{fs::File, io::BufReader, path::Path};

use anyhow::{Context, Result, ensure};
use phalanx_engine::TurnNumber;
use phalanx_replays::{Reader, ReplayError, Summary, count_turns, open_file};

use super::output::note;

pub type FileReader = Reader<BufReader<File>>;

/// It refuses the replay of a player who is still in the match.
pub fn open(path: &Path) -> Result<FileReader> {
    read(path, open_file(path))
}

/// For the header and the totals alone, which tell a player nothing new.
pub fn open_for_totals(path: &Path) -> Result<FileReader> {
    read(path, File::open(path).map_err(Into::into))
}

fn read(path: &Path, opened: Result<File, ReplayError>) -> Result<FileReader> {
    match opened {
        Err(ReplayError::Io(error)) => Err(error).with_context(|| format!("cannot read {}", path.display())),
        opened => in_file(path, opened.and_then(|file| Reader::open(BufReader::new(file)))),
    }
}

pub fn in_file<T>(path: &Path, result: Result<T, ReplayError>) -> Result<T> {
    result.with_context(|| path.display().to_string())
}

/// The turns that a progress bar should expect. A pipe can be read only once, so there it is the turn limit.
pub fn expected_turns(path: &Path, reader: &FileReader) -> u64 {
    let counted = count_turns(path).filter(|count| !count.is_damaged);
    counted.map_or(reader.header().terms.turn_limit, |count| count.intact).into()
}

pub fn check_has_turn(path: &Path, turns: u64, turn: TurnNumber) -> Result<()> {
    ensure!(u64::from(turn) < turns, "{} has {turns} turns, counted from 0, so no turn {turn}", path.display());
    Ok(())
}

pub fn warn_if_cut(path: &Path, summary: Summary) {
    if summary.conclusion.is_none() {
        note(format_args!("warning: {} is cut short after {} turns", path.display(), summary.turns));
    }
}
