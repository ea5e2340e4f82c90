//! What logic tells players: messages, objectives, counters and markers.

use phalanx_engine::PlayerId;
use rhai::Dynamic;

use super::Table;
use crate::{
    events::Event,
    interpreter::{Answer, Arguments, describe, spend},
    logic::host::Host,
    world::{Board, Counter, MAX_ENTRIES_ON_BOARD, Marker, Message, Objective, ObjectiveState, shown},
};

/// The steps for each board that is written to.
const STEPS_PER_BOARD: usize = 8;

pub(super) const TABLE: Table = &[
    ("audience.say(text)", say),
    ("audience.objective(text)", objective),
    ("audience.objective(text, state)", objective),
    ("audience.counter(label, value)", counter),
    ("audience.marker(label, place)", marker),
];

/// The seats of the receiver, and the text that follows it. The creeps have no board.
fn audience(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Result<(Vec<usize>, String), String> {
    let player = arguments.any().read_lock::<PlayerId>().map(|it| it.index());
    let seats = Vec::from_iter((0..host.state().boards.len()).filter(|seat| player.is_none_or(|it| it == *seat)));
    let text = shown(&describe(arguments.any())?);
    spend(seats.len() * (STEPS_PER_BOARD + text.len() / 32)).map(|()| (seats, text))
}

fn say(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let ((seats, text), turn) = (audience(host, arguments)?, host.turn.number);
    for seat in seats {
        let messages = &mut host.state().boards[seat].messages;
        messages.drain(..(messages.len() + 1).saturating_sub(MAX_ENTRIES_ON_BOARD));
        messages.push(Message { turn, text: text.clone() });
        host.events.push(Event::Told { player: PlayerId(seat as u8), text: text.as_str().into() });
    }
    Ok(Dynamic::UNIT)
}

/// Replaces, adds or, without an `entry`, removes the entry that `is_it` on each board.
fn put<T: Clone>(
    host: &mut Host<'_>,
    seats: Vec<usize>,
    (noun, list): (&str, fn(&mut Board) -> &mut Vec<T>),
    is_it: impl Fn(&T) -> bool,
    entry: Option<T>,
) -> Answer {
    for seat in seats {
        let list = list(&mut host.state().boards[seat]);
        match (list.iter().position(&is_it), entry.clone()) {
            (Some(index), Some(entry)) => list[index] = entry,
            (Some(index), None) => drop(list.remove(index)),
            (None, Some(_)) if list.len() == MAX_ENTRIES_ON_BOARD => {
                return Err(format!("a player can have at most {MAX_ENTRIES_ON_BOARD} {noun}: remove one with ()"));
            }
            (None, entry) => list.extend(entry),
        }
    }
    Ok(Dynamic::UNIT)
}

fn objective(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (seats, text) = audience(host, arguments)?;
    let state = if !arguments.has_more() {
        Some(ObjectiveState::Open)
    } else if arguments.peek().is_unit() {
        None
    } else {
        let name = arguments.text()?;
        let state = ObjectiveState::ALL.into_iter().find(|state| state.name().eq_ignore_ascii_case(&name));
        Some(state.ok_or_else(|| arguments.wrong("\"open\", \"done\", \"failed\" or ()", &format!("\"{name}\"")))?)
    };
    let entry = state.map(|state| Objective { text: text.clone(), state });
    put(host, seats, ("objectives", |board| &mut board.objectives), |it| it.text == text, entry)
}

fn counter(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (seats, label) = audience(host, arguments)?;
    let value = (!arguments.peek().is_unit()).then(|| arguments.int()).transpose()?;
    let entry = value.map(|value| Counter { label: label.clone(), value });
    put(host, seats, ("counters", |board| &mut board.counters), |it| it.label == label, entry)
}

fn marker(host: &mut Host<'_>, arguments: &mut Arguments<'_, '_>) -> Answer {
    let (seats, label) = audience(host, arguments)?;
    let at = (!arguments.peek().is_unit()).then(|| host.place(arguments)).transpose()?;
    let entry = at.map(|at| Marker { label: label.clone(), at: host.context.terrain().clamp(at) });
    put(host, seats, ("markers", |board| &mut board.markers), |it| it.label == label, entry)
}
