//! Compares hash logs to find the first turn on which they differ.

use std::io::Read;

use phalanx_engine::TurnNumber;

use crate::{INPUT_SECTION, LogError, LogReader};

/// Why logs cannot be compared. Each number is an index into the list of logs.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BisectError {
    /// The log at this index cannot be read.
    #[error("{1}")]
    Log(usize, LogError),
    /// The two logs are of matches with different setups.
    #[error("they are of different matches")]
    OtherMatch([usize; 2]),
    /// The two logs have the same setup, but their commands differ on this turn.
    #[error("they are of different matches with the same setup: their commands differ on turn {1}")]
    OtherCommands([usize; 2], TurnNumber),
}

/// What comparing hash logs has shown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bisection {
    /// The first and the last turn of each log, unless it has none.
    pub spans: Vec<Option<(TurnNumber, TurnNumber)>>,
    /// How many turns are in at least two logs.
    pub compared: u64,
    /// The first turn on which the logs differ, or `None` if they agree throughout.
    pub split: Option<Split>,
}

/// The first turn on which logs differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Split {
    /// The number of that turn.
    pub turn: TurnNumber,
    /// The sections that differ.
    pub sections: Vec<String>,
    /// The groups of logs that agree with each other, each with its hash, largest first. A log that lacks the turn is
    /// in no group.
    pub sides: Vec<(Vec<usize>, u64)>,
    /// False if some group has no log of the previous turn, in which case the states may have differed earlier.
    pub is_exact: bool,
    /// The first later turn on which logs of every side are present and agree.
    pub agrees_again: Option<TurnNumber>,
}

/// Compares the logs turn by turn, in one pass to their ends.
///
/// A log may start late, as after a rejoin. It may also skip turns, and end early or in the middle of a line. Logs of
/// different matches are refused. Two matches with the same setup are told apart by their commands, wherever the logs
/// show commands on the same turns.
///
/// ```
/// use phalanx_replays::{LogReader, bisect};
///
/// let mut logs = [&b"0 a1 hp=1\n1 b2 hp=2\n"[..], b"0 a1 hp=1\n1 c3 hp=3\n"].map(|text| LogReader::open(text).unwrap());
/// let split = bisect(&mut logs)?.split.unwrap();
/// assert_eq!((split.turn, split.sections), (1, vec!["hp".to_string()]));
/// # Ok::<(), phalanx_replays::BisectError>(())
/// ```
pub fn bisect<R: Read>(logs: &mut [LogReader<R>]) -> Result<Bisection, BisectError> {
    let mut ids = logs.iter().enumerate().filter_map(|(index, log)| Some((index, log.header("match")?)));
    if let Some((first, id)) = ids.next()
        && let Some((other, _)) = ids.find(|(_, other)| !other.eq_ignore_ascii_case(id))
    {
        return Err(BisectError::OtherMatch([first, other]));
    }
    let (mut found, mut present) = (Bisection { spans: vec![None; logs.len()], ..Bisection::default() }, Vec::new());
    while let Some(turn) = logs.iter().filter_map(|log| Some(log.current()?.0)).min() {
        present.clear();
        present.extend((0..logs.len()).filter(|index| logs[*index].current().is_some_and(|(at, _)| at == turn)));
        found.compare(logs, &present, turn)?;
        for &index in &present {
            found.spans[index] = Some((found.spans[index].map_or(turn, |(first, _)| first), turn));
            logs[index].advance().map_err(|error| BisectError::Log(index, error))?;
        }
    }
    Ok(found)
}

impl Bisection {
    fn compare<R: Read>(
        &mut self,
        logs: &[LogReader<R>],
        present: &[usize],
        turn: TurnNumber,
    ) -> Result<(), BisectError> {
        let [first, others @ ..] = present else { return Ok(()) };
        self.compared += u64::from(!others.is_empty());
        let agree = others.iter().all(|other| logs[*other].current() == logs[*first].current());
        // Logs that differ from their first shared turn on may be of different matches, so their input hashes are
        // compared.
        let has_other_input = |other: &usize| last_section(&logs[*other]) != last_section(&logs[*first]);
        if self.split.as_ref().is_some_and(|split| !split.is_exact) && others.iter().any(has_other_input) {
            self.examine(logs, present, turn)?;
        }
        match &mut self.split {
            Some(split @ Split { agrees_again: None, .. }) if agree => {
                let has_all = split.sides.iter().all(|(side, _)| side.iter().any(|log| present.contains(log)));
                split.agrees_again = has_all.then_some(turn);
            }
            Some(_) => {}
            None if agree && others.iter().all(|other| has_same_sections(&logs[*first], &logs[*other])) => {}
            None => self.split = self.examine(logs, present, turn)?,
        }
        Ok(())
    }

    /// Parses and compares the present lines section by section. It is slow, so it runs only if their bytes differ.
    fn examine<R: Read>(
        &self,
        logs: &[LogReader<R>],
        present: &[usize],
        turn: TurnNumber,
    ) -> Result<Option<Split>, BisectError> {
        let read = |index: &usize| logs[*index].sections().map_err(|error| BisectError::Log(*index, error));
        let lines: Vec<_> = present.iter().map(read).collect::<Result<_, _>>()?;
        // For each section: its name as first spelled, its first hash, the log that had it, and whether another
        // differs.
        let (mut known, mut sections) = (std::collections::BTreeMap::new(), Vec::new());
        for (index, (name, hash)) in
            present.iter().zip(&lines).flat_map(|(index, line)| line.iter().map(move |it| (*index, it)))
        {
            let (spelling, expected, first_log, differs) =
                known.entry(name.to_lowercase()).or_insert((name, *hash, index, false));
            if expected != hash && name.eq_ignore_ascii_case(INPUT_SECTION) {
                return Err(BisectError::OtherCommands([*first_log, index], turn));
            }
            if expected != hash && !std::mem::replace(differs, true) {
                sections.push(spelling.to_string());
            }
        }
        let mut sides: Vec<(Vec<usize>, u64)> = Vec::new();
        for (index, (_, hash)) in present.iter().filter_map(|index| Some((*index, logs[*index].current()?))) {
            match sides.iter_mut().find(|(_, other)| *other == hash) {
                Some((side, _)) => side.push(index),
                None => sides.push((vec![index], hash)),
            }
        }
        sides.sort_by_key(|(side, _)| std::cmp::Reverse(side.len()));
        let has_turn_before = |log: &usize| self.spans[*log].is_some_and(|(_, last)| last + 1 == turn);
        let is_exact = turn == 0 || sides.iter().all(|(side, _)| side.iter().any(has_turn_before));
        Ok((sides.len() > 1 || !sections.is_empty()).then_some(Split {
            turn,
            sections,
            sides,
            is_exact,
            agrees_again: None,
        }))
    }
}

/// The last section of the present line, which is normally the hash of the turn's input.
fn last_section<R: Read>(log: &LogReader<R>) -> Option<&[u8]> {
    log.raw_sections().rsplit(u8::is_ascii_whitespace).next()
}

fn has_same_sections<R: Read>(a: &LogReader<R>, b: &LogReader<R>) -> bool {
    let (a, b) = (a.raw_sections().trim_ascii(), b.raw_sections().trim_ascii());
    a == b || a.eq_ignore_ascii_case(b)
}
