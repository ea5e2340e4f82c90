//! Lists the most recent commands and notices for the page's panel.

use phalanx_engine::PlayerId;
use serde_json::{Value, json};

use crate::{
    describe::{command, notice},
    draw_list::is_ally,
    index::MatchIndex,
    types::{Input, Simulation, Turn},
};

/// The most lines, and the most turns with input that are searched for them. The second bounds the search for a player who gives few.
const SHORT: (usize, usize) = (30, 500);
const LONG: (usize, usize) = (500, 4000);

/// The last commands and notices, newest first. Through a player's fog, the commands are their team's.
pub fn recent_commands(
    index: &MatchIndex,
    simulation: &Simulation,
    eye: Option<PlayerId>,
    is_long: bool,
) -> Vec<Value> {
    let (most_lines, most_turns) = if is_long { LONG } else { SHORT };
    let (rules, mut lines) = (simulation.context().rules(), Vec::new());
    let is_shown = |player: PlayerId| eye.is_none_or(|eye| is_ally(simulation, eye, player));
    let turns = index.lock().inputs_before(simulation.next_turn(), most_turns);
    for Turn { number, commands, notices, .. } in turns {
        let notices = notices.iter().filter_map(|(player, it)| Some((player, notice(*it)?.into())));
        let commands = commands.iter().rev().filter(|(player, _)| is_shown(*player));
        let text = |input: &Input| match input {
            Input::Order(order) => command(order, rules),
            Input::Own(text) => format!("{text:.200}"),
        };
        let texts = notices.chain(commands.map(|(player, input)| (player, text(input))));
        let line = |(player, text): (&PlayerId, String)| json!({"turn": number, "player": player, "text": text});
        lines.extend(texts.map(line).take(most_lines - lines.len()));
        if lines.len() == most_lines {
            break;
        }
    }
    lines
}
