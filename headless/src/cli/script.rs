//! Scripts: commands as JSON Lines. `play --script` reads them and `replay dump` writes them.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
};

use anyhow::Result;
use phalanx::{
    engine::{
        PlayerId, Terms, TurnNumber,
        math::{Fx, Vec2},
        rts::{Command, FileError, Order, Point, Selection, UnitId, World},
        state,
    },
    net::{COMMAND_OVERHEAD, Client, MAX_LEAD_TURNS, MAX_TURN_BYTES, MAX_TURN_COMMANDS, SubmitError},
};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{
    input::{MAX_SCRIPT_BYTES, located, parse_file},
    output::note,
};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Line {
    turn: Whole,
    player: Whole,
    order: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    units: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Whole>,
}

/// `4` or `4.0`.
#[derive(Clone, Copy, Serialize)]
struct Whole(u32);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(deserializer)?;
        let whole = number.as_f64().filter(|value| f64::from(*value as u32) == *value).map(|value| Self(value as u32));
        whole.ok_or_else(|| de::Error::custom(format_args!("{number} is not a whole number from 0 to {}", u32::MAX)))
    }
}

impl Line {
    pub fn of(turn: TurnNumber, player: PlayerId, command: &Command) -> Self {
        let coordinates = |point: Point| Some(vec![point.position().x.into(), point.position().y.into()]);
        let (order, to, target) = match command.order {
            Order::Move(point) => ("move", coordinates(point), None),
            Order::AttackMove(point) => ("attack-move", coordinates(point), None),
            Order::Attack(target) => ("attack", None, Some(Whole(target.0))),
            Order::Stop => ("stop", None, None),
            Order::Hold => ("hold", None, None),
            other => unreachable!("{other:?} has no form in a script"),
        };
        let (turn, player) = (Whole(turn), Whole(player.0.into()));
        Self { turn, player, order: order.into(), units: Some(command.units.to_string()), to, target }
    }

    pub fn resignation(turn: TurnNumber, player: PlayerId) -> Self {
        let (turn, player) = (Whole(turn), Whole(player.0.into()));
        Self { turn, player, order: "resign".into(), units: None, to: None, target: None }
    }

    fn parse(text: &str) -> Result<Self, String> {
        if !text.starts_with('{') {
            return Err(
                r#"expected an object such as {"turn": 0, "player": 0, "order": "stop", "units": "0-9"}"#.into()
            );
        }
        serde_json::from_str(text).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            format!("{cause:.300} (column {})", error.column())
        })
    }

    /// `None` resigns.
    fn command(&self) -> Result<Option<Command>, String> {
        // Far past any map a coordinate is cut to what fits, which is as far off the map.
        let coordinate = |value: f64| Fx::from_bits((value * f64::from(Fx::ONE.to_bits())).round() as i32);
        let point = |x: f64, y: f64| Point::near(Vec2::new(coordinate(x), coordinate(y)));
        let name = self.order.trim().to_ascii_lowercase();
        let order = match (&*name, self.to.as_deref(), self.target) {
            ("move", Some(&[x, y]), None) => Order::Move(point(x, y)),
            ("attack-move", Some(&[x, y]), None) => Order::AttackMove(point(x, y)),
            ("attack", None, Some(target)) => Order::Attack(UnitId(target.0)),
            ("stop", None, None) => Order::Stop,
            ("hold", None, None) => Order::Hold,
            ("resign", None, None) if self.units.is_none() => return Ok(None),
            ("resign", ..) => return Err("`resign` takes no `units`, `to` or `target`".into()),
            ("move" | "attack-move", ..) => return Err(format!("`{name}` takes `to`, as [x, y], and no `target`")),
            ("attack", ..) => return Err("`attack` takes `target`, a unit's id, and no `to`".into()),
            ("stop" | "hold", ..) => return Err(format!("`{name}` takes neither `to` nor `target`")),
            _ => {
                return Err(format!(
                    "unknown order `{name:.40}`, expected move, attack-move, attack, stop, hold or resign"
                ));
            }
        };
        let units = self.units.as_ref().ok_or("missing field `units`")?;
        Ok(Some(Command::new(units.parse::<Selection>().map_err(|error| format!("`units`: {error}"))?, order)))
    }
}

struct Entry {
    line: usize,
    turn: TurnNumber,
    /// `None` resigns.
    command: Option<Command>,
}

/// One player's commands that are not yet booked, by turn and then in file order.
#[derive(Default)]
pub struct Script {
    path: PathBuf,
    entries: VecDeque<Entry>,
}

impl Script {
    /// One script for each seat, without the commands from before `first_turn`.
    pub fn read(path: &Path, terms: Terms, first_turn: TurnNumber) -> Result<Vec<Self>> {
        let mut seats = parse_file(path, MAX_SCRIPT_BYTES, |text| parse(text, terms))?;
        let too_late = seats.iter().flatten().filter(|entry| entry.turn >= terms.turn_limit);
        if let Some(last) = too_late.clone().map(|entry| entry.turn).max() {
            let (path, count, limit) = (path.display(), too_late.count(), terms.turn_limit);
            note(format_args!(
                "warning: {path} goes on to turn {last}, and --turns is {limit}. Commands that will not run: {count}"
            ));
        }
        for entries in &mut seats {
            entries.retain(|entry| (first_turn..terms.turn_limit).contains(&entry.turn));
            entries.sort_by_key(|entry| (entry.turn, entry.command.is_none()));
            let mut turns = entries.chunk_by(|a, b| a.turn == b.turn);
            turns.try_for_each(check_size).map_err(|error| located(path, error))?;
        }
        Ok(seats.into_iter().map(|entries| Self { path: path.into(), entries: entries.into() }).collect())
    }

    /// Books each command before its turn can close.
    pub fn book(&mut self, client: &mut Client<World>, next_turn: TurnNumber) -> Result<()> {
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
            return Err(located(&self.path, FileError::new(entry.line, cause.to_string())));
        }
        Ok(())
    }
}

fn check_size(turn: &[Entry]) -> Result<(), FileError> {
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

fn parse(text: &str, terms: Terms) -> Result<Vec<Vec<Entry>>, FileError> {
    let mut seats: Vec<Vec<Entry>> = terms.seats().map(|_| Vec::new()).collect();
    for (number, text) in (1..).zip(text.lines()) {
        // JSON has no use for a CR inside a value, so one can only end a line.
        for text in text.split('\r').map(str::trim).filter(|text| !text.is_empty()) {
            let at_line = |cause: String| FileError::new(number, cause);
            let line = Line::parse(text).map_err(at_line)?;
            let (player, last) = (line.player.0, terms.players - 1);
            let stranger = || at_line(format!("player {player} is not in this match, whose players are 0 to {last}"));
            let seat = seats.get_mut(player as usize).ok_or_else(stranger)?;
            seat.push(Entry { line: number, turn: line.turn.0, command: line.command().map_err(at_line)? });
        }
    }
    Ok(seats)
}
