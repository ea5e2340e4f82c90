//! Scripts: the commands of a match as JSON Lines.

use phalanx_engine::{MatchSetup, PlayerId, Turn, TurnNumber};
use phalanx_rts::{Command, FileError, Order, Rules, Setup};
use serde::Serialize;

use super::order_line::{OrderLine, Whole, explain};

/// One line of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScriptLine {
    /// Its line in the file, counted from 1.
    pub line: usize,
    /// The turn on which it takes effect.
    pub turn: TurnNumber,
    /// Whose it is.
    pub player: PlayerId,
    /// What it does.
    pub action: ScriptAction,
}

/// What a line of a script does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ScriptAction {
    /// The player gives this command.
    Command(Command),
    /// The player gives up.
    Resign,
    /// The relay publishes this rewind allowance for the player, in turns.
    Allowance(u8),
}

/// Reads a script for this match, in the order of its lines.
pub fn parse_script(text: &str, setup: &MatchSetup<Setup>) -> Result<Vec<ScriptLine>, FileError> {
    let mut lines = Vec::new();
    for (number, text) in (1..).zip(text.lines()) {
        // JSON has no use for a CR inside a value, so one can only end a line.
        for text in text.split('\r').map(str::trim).filter(|text| !text.is_empty()) {
            lines.push(parse_line(number, text, setup).map_err(|cause| FileError::new(number, cause))?);
        }
    }
    Ok(lines)
}

fn parse_line(number: usize, text: &str, setup: &MatchSetup<Setup>) -> Result<ScriptLine, String> {
    if !text.starts_with('{') {
        return Err(r#"expected an object such as {"turn": 0, "player": 0, "order": "stop", "units": "0-9"}"#.into());
    }
    let line: OrderLine = serde_json::from_str(text).map_err(|error| explain(&error))?;
    let (turn, player) = (line.turn.ok_or("missing field `turn`")?.0, line.player.ok_or("missing field `player`")?.0);
    let last = setup.terms.players - 1;
    let seat = u8::try_from(player).ok().filter(|seat| *seat <= last);
    let seat = seat.ok_or_else(|| format!("player {player} is not in this match, whose players are 0 to {last}"))?;
    let action = match line.allowance()? {
        Some(turns) => ScriptAction::Allowance(turns),
        None => line.command(&setup.game.rules)?.map_or(ScriptAction::Resign, ScriptAction::Command),
    };
    Ok(ScriptLine { line: number, turn, player: PlayerId(seat), action })
}

/// A turn as the lines of a script, each ready to be written as JSON.
pub fn script_lines(turn: &Turn<Command>, rules: &Rules) -> Vec<impl Serialize + use<>> {
    let commands = turn.commands.iter().map(|(player, command)| (player, OrderLine::of(command, rules)));
    let notices = turn.notices.iter().filter_map(|(player, notice)| Some((player, OrderLine::of_notice(*notice)?)));
    let stamp = |(player, mut line): (&PlayerId, OrderLine)| {
        (line.turn, line.player) = (Some(Whole(turn.number)), Some(Whole(player.0.into())));
        line
    };
    commands.chain(notices).map(stamp).collect()
}

/// An order as a script has it, without its units.
pub fn order(order: Order, rules: &Rules) -> serde_json::Value {
    serde_json::json!(OrderLine::of_order(order, rules))
}
