//! The match's events as Dictionaries.

use godot::prelude::*;
use phalanx::{
    bots::render::{EventKind, FlatEvent},
    engine::{
        EventStatus,
        rts::{Rules, UnitId},
    },
};

use crate::{seat_number, vector};

pub fn describe(event: &FlatEvent, rules: &Rules) -> VarDictionary {
    let unit = |id: UnitId| if id == UnitId::UNSEEN { -1 } else { i64::from(id.0) };
    let id = if let EventStatus::Predicted(id) = event.status { id.to_bits().cast_signed() } else { -1 };
    let index = usize::from(event.index);
    let name = match event.kind {
        EventKind::Delivered => &rules.resources[index].name,
        EventKind::Researched => &rules.research[index].name,
        EventKind::Cast => &rules.abilities[index].name,
        EventKind::Affected => &rules.statuses[index].name,
        _ => "",
    };
    let mut record = record! {
        "kind": event.kind.name(),
        "turn": event.turn,
        "is_predicted": id >= 0,
        "id": id,
        "unit": unit(event.unit),
        "other": unit(event.other),
        "player": seat_number(event.player),
        "type": event.unit_type.map_or("", |kind| &rules.types[usize::from(kind)].name),
        "name": name,
        "amount": event.amount,
        "text": event.text.as_ref(),
    };
    if let Some(position) = event.position {
        record.set("position", vector(position));
    }
    record
}
