//! Scripts: the commands of a match as JSON Lines.

use phalanx_engine::{MatchSetup, PlayerId, Turn, TurnNumber};
use phalanx_rts::{Command, FileError, Order, RtsGame, Rules};
use serde::{Deserialize, Serialize};

use super::order_line::{OrderLine, Whole, explain};

/// One line of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScriptLine<C = Command> {
    /// Its line in the file, counted from 1.
    pub line: usize,
    /// The turn on which it takes effect.
    pub turn: TurnNumber,
    /// Whose it is.
    pub player: PlayerId,
    /// What it does.
    pub action: ScriptAction<C>,
}

/// What a line of a script does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ScriptAction<C = Command> {
    /// The player gives this command.
    Command(C),
    /// The player gives up.
    Resign,
    /// The relay publishes this rewind allowance for the player, in turns.
    Allowance(u8),
}

/// Reads a script for this match, in the order of its lines.
pub fn parse_script<G: RtsGame>(
    text: &str,
    setup: &MatchSetup<G::Setup>,
) -> Result<Vec<ScriptLine<G::Command>>, FileError> {
    let mut lines = Vec::new();
    for (number, text) in (1..).zip(text.lines()) {
        // JSON has no use for a CR inside a value, so one can only end a line.
        for text in text.split('\r').map(str::trim).filter(|text| !text.is_empty()) {
            lines.push(parse_line::<G>(number, text, setup).map_err(|cause| FileError::new(number, cause))?);
        }
    }
    Ok(lines)
}

fn parse_line<G: RtsGame>(
    number: usize,
    text: &str,
    setup: &MatchSetup<G::Setup>,
) -> Result<ScriptLine<G::Command>, String> {
    if !text.starts_with('{') {
        return Err(r#"expected an object such as {"turn": 0, "player": 0, "order": "stop", "units": "0-9"}"#.into());
    }
    let line: OrderLine = serde_json::from_str(text).map_err(|error| explain(&error))?;
    let (turn, player) = (line.turn.ok_or("missing field `turn`")?.0, line.player.ok_or("missing field `player`")?.0);
    let last = setup.terms.players - 1;
    let seat = u8::try_from(player).ok().filter(|seat| *seat <= last);
    let seat = seat.ok_or_else(|| format!("player {player} is not in this match, whose players are 0 to {last}"))?;
    let action = match (line.allowance()?, line.own_command()?) {
        (Some(turns), _) => ScriptAction::Allowance(turns),
        (_, Some(command)) => ScriptAction::Command(
            G::Command::deserialize(command)
                .map_err(|error| format!("`command` is none of this game's: {:.300}", error.to_string()))?,
        ),
        _ => line
            .command(&setup.game.as_ref().rules)?
            .map(G::wrap_command)
            .map_or(ScriptAction::Resign, ScriptAction::Command),
    };
    Ok(ScriptLine { line: number, turn, player: PlayerId(seat), action })
}

/// A turn as the lines of a script, each ready to be written as JSON. A game's own command that JSON cannot hold, such as a map
/// with tuples for keys, is written as its description.
pub fn script_lines<G: RtsGame>(turn: &Turn<G::Command>, rules: &Rules) -> Vec<impl Serialize + use<G>> {
    let line_of = |command: &G::Command| match G::world_command(command) {
        Some(order) => OrderLine::of(order, rules),
        None => {
            OrderLine::of_own_command(serde_json::to_value(command).unwrap_or_else(|_| G::describe(command).into()))
        }
    };
    let commands = turn.commands.iter().map(|(player, command)| (player, line_of(command)));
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
