//! What the logic has told the players, as the page lists it.

use phalanx_engine::PlayerId;
use phalanx_rts::Board;
use serde_json::{Value, json};

use crate::types::Simulation;

/// The page shows no more than the newest so many.
const MAX_MESSAGES: usize = 6;

/// The board of `eye`, or without one those of all players. An entry that several have comes once, and one that not all have
/// lists their seats. It is null in a match without logic.
pub fn boards(simulation: &Simulation, eye: Option<PlayerId>) -> Value {
    let seats = simulation.terms().seats().filter(|seat| eye.is_none_or(|eye| eye == *seat));
    let boards = Vec::from_iter(seats.filter_map(|seat| Some((seat, simulation.state().board(seat)?))));
    if boards.is_empty() {
        return Value::Null;
    }
    let mut messages = merged(&boards, |board| &board.messages, |it| json!({"turn": it.turn, "text": it.text}));
    messages.sort_by_key(|message| message["turn"].as_u64());
    json!({
        "messages": messages[messages.len().saturating_sub(MAX_MESSAGES)..],
        "objectives": merged(&boards, |board| &board.objectives, |it| json!({"text": it.text, "state": it.state.name()})),
        // As text, because a counter may not fit in one of JavaScript's numbers.
        "counters": merged(&boards, |board| &board.counters, |it| json!({"text": it.label, "value": it.value.to_string()})),
        "markers": merged(&boards, |board| &board.markers, |it| json!({"text": it.label, "at": it.at.to_f32()})),
    })
}

fn merged<T: PartialEq>(
    boards: &[(PlayerId, &Board)],
    list: fn(&Board) -> &Vec<T>,
    write: fn(&T) -> Value,
) -> Vec<Value> {
    let mut entries: Vec<(&T, Vec<PlayerId>)> = Vec::new();
    for (seat, entry) in boards.iter().flat_map(|(seat, board)| list(board).iter().map(|entry| (*seat, entry))) {
        match entries.iter_mut().find(|(other, seats)| *other == entry && !seats.contains(&seat)) {
            Some((_, seats)) => seats.push(seat),
            None => entries.push((entry, vec![seat])),
        }
    }
    let with_seats = |(entry, seats): (&T, Vec<PlayerId>)| {
        let mut fields = write(entry);
        fields["seats"] = json!(if seats.len() == boards.len() { Vec::new() } else { seats });
        fields
    };
    entries.into_iter().map(with_seats).collect()
}
