//! Lists the most recent commands and notices for the page's panel.

use phalanx_engine::PlayerId;
use serde_json::{Value, json};

use crate::{
    describe::{command, notice},
    draw_list::is_ally,
    index::MatchIndex,
    types::{Input, Simulation, Turn},
};

const LOG_LINES: usize = 30;
/// Bounds the search for the commands of a player who gives few.
const LOG_TURNS: usize = 500;

/// The last commands and notices, newest first. Through a player's fog, the commands are their team's.
pub fn recent_commands(index: &MatchIndex, simulation: &Simulation, eye: Option<PlayerId>) -> Vec<Value> {
    let (rules, mut lines) = (simulation.context().rules(), Vec::new());
    let is_shown = |player: PlayerId| eye.is_none_or(|eye| is_ally(simulation, eye, player));
    let turns = index.lock().inputs_before(simulation.next_turn(), LOG_TURNS);
    for Turn { number, commands, notices, .. } in turns {
        let notices = notices.iter().filter_map(|(player, it)| Some((player, notice(*it)?.into())));
        let commands = commands.iter().rev().filter(|(player, _)| is_shown(*player));
        let text = |input: &Input| match input {
            Input::Order(order) => command(order, rules),
            Input::Own(text) => format!("{text:.200}"),
        };
        let texts = notices.chain(commands.map(|(player, input)| (player, text(input))));
        let line = |(player, text): (&PlayerId, String)| json!({"turn": number, "player": player, "text": text});
        lines.extend(texts.map(line).take(LOG_LINES - lines.len()));
        if lines.len() == LOG_LINES {
            break;
        }
    }
    lines
}
