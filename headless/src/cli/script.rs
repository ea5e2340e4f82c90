//! `play --script`: gives each command of a script on exactly its turn.

use std::{
    collections::VecDeque,
    fmt::Display,
    path::{Path, PathBuf},
};

use anyhow::Result;
use phalanx_bots::{
    protocol::{self, ScriptAction, ScriptLine, parse_script},
    recipe::input::{located, parse_file},
};
use phalanx_engine::{MatchSetup, PlayerId, TurnNumber, state};
use phalanx_net::{COMMAND_OVERHEAD, Client, MAX_LEAD_TURNS, MAX_TURN_BYTES, MAX_TURN_COMMANDS, SubmitError};
use phalanx_rts::{FileError, Order, RtsGame, Rules};
use serde::Serialize;

use crate::tools::output::note;

const MAX_SCRIPT_BYTES: u64 = 256 << 20;

const MOST_WARNINGS: u32 = 10;

struct Entry<C> {
    line: usize,
    turn: TurnNumber,
    /// `None` resigns.
    command: Option<C>,
}

/// One player's commands that are not yet booked, by turn and then in file order.
pub struct Script<G: RtsGame> {
    path: PathBuf,
    entries: VecDeque<Entry<G::Command>>,
    /// Its allowances, each with its turn. They are for the relay.
    pub allowances: Vec<(TurnNumber, u8)>,
    /// Whether it ever had any commands, and how many refusals it has reported.
    is_in_use: bool,
    refusals: u32,
}

impl<G: RtsGame> Default for Script<G> {
    fn default() -> Self {
        Self { path: PathBuf::new(), entries: VecDeque::new(), allowances: Vec::new(), is_in_use: false, refusals: 0 }
    }
}

impl<G: RtsGame> Script<G> {
    /// One script for each seat, without the commands from before `first_turn`.
    pub fn read(path: &Path, setup: &MatchSetup<G::Setup>, first_turn: TurnNumber) -> Result<Vec<Self>> {
        let (mut seats, terms) = (parse_file(path, MAX_SCRIPT_BYTES, |text| parse::<G>(text, setup))?, setup.terms);
        if seats.iter().all(|seat| seat.entries.is_empty() && seat.allowances.is_empty()) {
            note(format_args!("warning: {} has no commands", path.display()));
        }
        let too_late = seats.iter().flat_map(|seat| &seat.entries).filter(|entry| entry.turn >= terms.turn_limit);
        if let Some(last) = too_late.clone().map(|entry| entry.turn).max() {
            let (path, count, limit) = (path.display(), too_late.count(), terms.turn_limit);
            note(format_args!(
                "warning: {path} goes on to turn {last}, and --turns is {limit}. Commands that will not run: {count}"
            ));
        }
        for seat in &mut seats {
            seat.entries.retain(|entry| (first_turn..terms.turn_limit).contains(&entry.turn));
            let entries = seat.entries.make_contiguous();
            entries.sort_by_key(|entry| (entry.turn, entry.command.is_none()));
            let mut turns = entries.chunk_by(|a, b| a.turn == b.turn);
            turns.try_for_each(check_size).map_err(|error| located(path, error))?;
            (seat.path, seat.is_in_use) = (path.into(), !entries.is_empty());
        }
        Ok(seats)
    }

    /// A bot hears of its refusals itself, but a script's author must be told.
    pub fn is_in_use(&self) -> bool {
        self.is_in_use
    }

    /// Only the first few are shown.
    pub fn warn_of_refusal(
        &mut self,
        turn: TurnNumber,
        player: PlayerId,
        (order, rules): (Order, &Rules),
        reason: impl Display,
    ) {
        if self.refusals < MOST_WARNINGS {
            self.refusals += 1;
            let order = protocol::order(order, rules);
            let rest = if self.refusals == MOST_WARNINGS { ". Later refusals are not shown" } else { "" };
            note(format_args!("warning: on turn {turn}, player {player} is refused {order}: {reason}{rest}"));
        }
    }

    /// Books each command before its turn can close.
    pub fn book(&mut self, client: &mut Client<G>, next_turn: TurnNumber) -> Result<()> {
        while let Some(entry) = self.entries.front().filter(|entry| entry.turn <= next_turn + MAX_LEAD_TURNS) {
            let booked = match &entry.command {
                Some(command) => client.submit_for(entry.turn, command),
                None => client.resign(Some(entry.turn)),
            };
            let cause = match booked {
                Ok(()) | Err(SubmitError::MatchClosed) => {
                    self.entries.pop_front();
                    continue;
                }
                Err(SubmitError::BacklogFull) => break,
                // It has waited for room in the backlog for too long.
                Err(SubmitError::TurnClosed(_)) => SubmitError::BacklogFull,
                Err(cause) => cause,
            };
            return Err(located(&self.path, FileError::new(entry.line, cause.to_string())).into());
        }
        Ok(())
    }
}

fn check_size<C: Serialize>(turn: &[Entry<C>]) -> Result<(), FileError> {
    let mut bytes = 0;
    for (count, (line, command)) in
        (1..).zip(turn.iter().filter_map(|entry| Some((entry.line, entry.command.as_ref()?))))
    {
        bytes += state::encode(command).map_or(0, |encoded| encoded.len()) + COMMAND_OVERHEAD;
        if count > MAX_TURN_COMMANDS || bytes > MAX_TURN_BYTES {
            return Err(FileError::new(line, SubmitError::TurnFull.to_string()));
        }
    }
    Ok(())
}

fn parse<G: RtsGame>(text: &str, setup: &MatchSetup<G::Setup>) -> Result<Vec<Script<G>>, FileError> {
    let mut seats: Vec<Script<G>> = setup.terms.seats().map(|_| Script::default()).collect();
    for ScriptLine { line, turn, player, action, .. } in parse_script::<G>(text, setup)? {
        let seat = &mut seats[player.index()];
        match action {
            ScriptAction::Allowance(turns) => seat.allowances.push((turn, turns)),
            ScriptAction::Command(command) => seat.entries.push_back(Entry { line, turn, command: Some(command) }),
            ScriptAction::Resign => seat.entries.push_back(Entry { line, turn, command: None }),
        }
    }
    Ok(seats)
}
