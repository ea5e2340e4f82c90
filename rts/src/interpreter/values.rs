//! The types that logic can hold: their names, their text, their cost, and their form in the store.

use std::{fmt::Write, sync::Arc};

use phalanx_engine::{
    PlayerId,
    math::{Fx, Vec2},
};
use rhai::{Array, Dynamic, Map};

use super::meter::spend;
use crate::{
    orders::UnitId,
    world::{MAX_ITEMS, MAX_NESTING, Record, Region, Value},
};

/// The most bytes of text in one value, counting that in its lists and maps.
pub(super) const MAX_TEXT_BYTES: usize = 16 << 10;
/// Copying so many bytes takes a step. An item of a list has 16, and text costs more because searching it is slower.
const BYTES_PER_STEP: usize = 128;

/// The `game` that each hook is given.
#[derive(Clone, Copy)]
pub(crate) struct GameHandle;

/// Whose part of the store a `store` is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Match,
    Player(PlayerId),
    Unit(UnitId),
}

/// Some units. Copies share the ids, so passing an army about costs nothing.
#[derive(Clone)]
pub(crate) struct Group {
    pub ids: Arc<[UnitId]>,
    /// Whether an order to it waits for the units' earlier ones.
    pub queues: bool,
}

impl Group {
    /// Looking at so many units takes a step.
    pub const UNITS_PER_STEP: usize = 16;

    pub fn of(ids: impl IntoIterator<Item = UnitId>) -> Self {
        Self { ids: ids.into_iter().collect(), queues: false }
    }

    /// The ids, after paying for a look at each.
    pub fn scan(&self) -> Result<impl Iterator<Item = UnitId> + Clone, String> {
        spend(self.ids.len() / Self::UNITS_PER_STEP).map(|()| self.ids.iter().copied())
    }
}

/// The type of a value, as an error names it.
pub(crate) fn kind_of(value: &Dynamic) -> &'static str {
    let kinds = [
        (value.is_unit(), "()"),
        (value.is_bool(), "a bool"),
        (value.is_int(), "an integer"),
        (value.is_char(), "a character"),
        (value.is_string(), "text"),
        (value.is_array(), "a list"),
        (value.is_map(), "a map"),
        (value.is::<Fx>(), "an fx"),
        (value.is::<Vec2>(), "a point"),
        (value.is::<Region>(), "an area"),
        (value.is::<PlayerId>(), "a player"),
        (value.is::<UnitId>(), "a unit"),
        (value.is::<Group>(), "a group"),
        (value.is::<Scope>(), "a store"),
        (value.is::<GameHandle>(), "the game"),
    ];
    kinds.into_iter().find(|(is_it, _)| *is_it).map_or("a range", |(_, name)| name)
}

#[derive(Default)]
struct Weight {
    items: usize,
    maps: usize,
    text: usize,
}

impl Weight {
    fn add(&mut self, value: &Dynamic, levels_left: u32) -> Result<(), String> {
        let deeper =
            || levels_left.checked_sub(1).ok_or_else(|| format!("lists and maps can go at most {MAX_NESTING} deep"));
        if let Ok(text) = value.as_immutable_string_ref() {
            self.text += text.len();
        } else if let Ok(items) = value.as_array_ref() {
            let levels_left = deeper()?;
            self.items += items.len();
            items.iter().try_for_each(|item| self.add(item, levels_left))?;
        } else if let Ok(map) = value.as_map_ref() {
            let levels_left = deeper()?;
            (self.items, self.maps) = (self.items + map.len(), self.maps + 4 + map.len() / 2);
            self.text += map.keys().map(|key| key.len()).sum::<usize>();
            map.values().try_for_each(|item| self.add(item, levels_left))?;
        }
        Ok(())
    }
}

pub(super) fn too_large() -> String {
    format!("a value can hold at most {MAX_ITEMS} items and {MAX_TEXT_BYTES} bytes of text")
}

/// Pays for a copy of a value, and refuses one that is too large. Rhai's own limits overlook depth and the keys of maps.
pub(super) fn weigh(value: &Dynamic) -> Result<(), String> {
    let mut weight = Weight::default();
    weight.add(value, MAX_NESTING)?;
    if weight.items > MAX_ITEMS || weight.text > MAX_TEXT_BYTES {
        return Err(too_large());
    }
    spend((weight.items * 16 + weight.text * 4) / BYTES_PER_STEP + weight.maps)
}

/// A value as the store keeps it.
pub(crate) fn save(value: &Dynamic) -> Result<Value, String> {
    weigh(value).and_then(|()| save_weighed(value))
}

fn save_weighed(value: &Dynamic) -> Result<Value, String> {
    if let Ok(items) = value.as_array_ref() {
        return items.iter().map(save_weighed).collect::<Result<_, _>>().map(Value::List);
    }
    if let Ok(map) = value.as_map_ref() {
        let entries = map.iter().map(|(key, item)| Ok((key.to_string(), save_weighed(item)?)));
        return entries.collect::<Result<_, String>>().map(|entries| Value::Map(Record(entries)));
    }
    if let Some(group) = value.read_lock::<Group>() {
        return Ok(Value::Group(group.scan()?.map(|id| id.0).collect()));
    }
    let plain = (value.as_int().ok().map(Value::Int))
        .or_else(|| value.as_bool().ok().map(Value::Bool))
        .or_else(|| value.is_unit().then_some(Value::Nothing))
        .or_else(|| (value.is_string() || value.is_char()).then(|| Value::Text(value.to_string())))
        .or_else(|| value.read_lock().map(|it| Value::Fx(*it)))
        .or_else(|| value.read_lock().map(|it| Value::Point(*it)))
        .or_else(|| value.read_lock().map(|it| Value::Area(Box::new(*it))))
        .or_else(|| value.read_lock::<PlayerId>().map(|it| Value::Player(it.0)))
        .or_else(|| value.read_lock::<UnitId>().map(|it| Value::Unit(it.0)));
    plain.ok_or_else(|| format!("{} cannot be stored or compared", kind_of(value)))
}

/// A stored value as the logic holds it.
pub(crate) fn load(value: &Value) -> Dynamic {
    match value {
        Value::Nothing => Dynamic::UNIT,
        Value::Bool(it) => (*it).into(),
        Value::Int(it) => (*it).into(),
        Value::Text(it) => it.into(),
        Value::List(items) => items.iter().map(load).collect::<Array>().into(),
        Value::Map(record) => record.0.iter().map(|(key, item)| (key.into(), load(item))).collect::<Map>().into(),
        Value::Fx(it) => Dynamic::from(*it),
        Value::Point(it) => Dynamic::from(*it),
        Value::Area(it) => Dynamic::from(**it),
        Value::Player(seat) => Dynamic::from(PlayerId(*seat)),
        Value::Unit(id) => Dynamic::from(UnitId(*id)),
        Value::Group(ids) => Dynamic::from(Group::of(ids.iter().map(|id| UnitId(*id)))),
    }
}

/// A value as `print` and `${}` write it.
pub(crate) fn describe(value: &Dynamic) -> Result<String, String> {
    let mut text = String::new();
    weigh(value)?;
    write_value(value, &mut text);
    spend(text.len() / 4).map(|()| text)
}

fn write_value(value: &Dynamic, out: &mut String) {
    if let Ok(items) = value.as_array_ref() {
        out.push('[');
        for (index, item) in items.iter().enumerate() {
            out.push_str(if index > 0 { ", " } else { "" });
            write_value(item, out);
        }
        return out.push(']');
    }
    if let Ok(map) = value.as_map_ref() {
        out.push_str("#{");
        for (index, (key, item)) in map.iter().enumerate() {
            _ = write!(out, "{}{key}: ", if index > 0 { ", " } else { "" });
            write_value(item, out);
        }
        return out.push('}');
    }
    let is_plain = value.is_int() || value.is_bool() || value.is_string() || value.is_char();
    let text = (is_plain.then(|| value.to_string()))
        .or_else(|| value.read_lock::<Fx>().map(|it| it.to_string()))
        .or_else(|| value.read_lock::<Vec2>().map(|it| format!("[{}, {}]", it.x, it.y)))
        .or_else(|| value.read_lock::<PlayerId>().map(|it| format!("player {}", it.0)))
        .or_else(|| value.read_lock::<UnitId>().map(|it| format!("unit {}", it.0)))
        .or_else(|| value.read_lock::<Group>().map(|it| format!("a group of {}", it.ids.len())));
    out.push_str(text.as_deref().unwrap_or_else(|| kind_of(value)));
}
