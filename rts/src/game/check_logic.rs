//! Checks the logic's part of a state that was read from bytes.

use super::check::{Checked, demand};
use crate::{
    context::Context,
    world::{LogicState, MAX_STORE_SIZE, MAX_WATCHES, Record, Value, World, can_be_shown},
};

impl World {
    pub(super) fn check_logic(&self, context: &Context) -> Checked {
        let files = context.rules().logic.len();
        demand(self.logic.is_some() == (files > 0), || "its logic does not suit the rules".into())?;
        let Some(logic) = &self.logic else { return Ok(()) };
        let is_complete =
            (logic.of_players.len(), logic.boards.len()) == (self.players.len(), context.seats.seat_count());
        demand(is_complete, || "the logic has the wrong number of players".into())?;

        let size: usize = records(logic).map(Record::size).chain(logic.timers.iter().map(|timer| timer.size())).sum();
        let in_records = records(logic).flat_map(|record| &record.0).map(|(_, value)| value);
        let mut values = in_records.chain(logic.timers.iter().flat_map(|timer| &timer.value));
        let is_store_sound = (logic.size as usize == size && size <= MAX_STORE_SIZE)
            && logic.of_units.values().all(|record| !record.0.is_empty())
            && values.all(|value| names_only_players(value, self.players.len()));
        demand(is_store_sound, || "the logic's store is wrong".into())?;
        let are_timers_sound = logic.timers.iter().all(|timer| usize::from(timer.file) < files)
            && logic.timers.iter().is_sorted_by_key(|timer| timer.due);
        demand(are_timers_sound, || "a timer is wrong".into())?;
        demand(logic.watches.iter().map(|watch| watch.regions.len()).sum::<usize>() <= MAX_WATCHES, || {
            "too many areas are watched".into()
        })?;

        let of_fault =
            logic.fault.iter().flat_map(|it| it.stack.iter().map(|call| &call.0).chain([&it.file, &it.cause]));
        let mut texts = logic
            .boards
            .iter()
            .flat_map(|board| board.texts())
            .chain(of_fault)
            .chain(logic.watches.iter().map(|watch| &watch.name));
        demand(texts.all(|text| can_be_shown(text)), || "the logic's text is too long or has control characters".into())
    }
}

fn records(logic: &LogicState) -> impl Iterator<Item = &Record> {
    [&logic.of_match].into_iter().chain(&logic.of_players).chain(logic.of_units.values())
}

fn names_only_players(value: &Value, players: usize) -> bool {
    match value {
        Value::Player(seat) => usize::from(*seat) < players,
        Value::List(items) => items.iter().all(|item| names_only_players(item, players)),
        Value::Map(record) => record.0.iter().all(|(_, item)| names_only_players(item, players)),
        _ => true,
    }
}
