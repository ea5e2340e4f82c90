//! Reads and writes the store and the timers, and keeps them within their size.

use phalanx_engine::state::Key;
use rhai::Dynamic;

use super::host::Host;
use crate::{
    interpreter::{Scope, load, save, spend},
    world::{LogicState, MAX_ITEMS, MAX_STORE_SIZE, Record, Timer, Value, size_of_text},
};

/// Shifting so many entries or timers along takes a step.
const SHIFTS_PER_STEP: usize = 32;

impl LogicState {
    fn record(&self, scope: Scope) -> Option<&Record> {
        match scope {
            Scope::Match => Some(&self.of_match),
            Scope::Player(player) => self.of_players.get(player.index()),
            Scope::Unit(id) => self.of_units.get(&Key(id.0)),
        }
    }

    fn record_mut(&mut self, scope: Scope) -> &mut Record {
        match scope {
            Scope::Match => &mut self.of_match,
            Scope::Player(player) => &mut self.of_players[player.index()],
            Scope::Unit(id) => self.of_units.entry(Key(id.0)).or_default(),
        }
    }

    fn resize(&mut self, freed: usize, taken: usize) -> Result<(), String> {
        let size = Some(self.size as usize - freed + taken).filter(|size| *size <= MAX_STORE_SIZE);
        self.size =
            size.ok_or_else(|| format!("the store and the timers can hold at most {MAX_STORE_SIZE} values"))? as u32;
        Ok(())
    }

    /// A key that was never set holds `()`.
    pub(super) fn get(&self, scope: Scope, key: &str) -> Result<Dynamic, String> {
        let Some(value) = self.record(scope).and_then(|record| Some(&record.0[find(record, key).ok()?].1)) else {
            return Ok(Dynamic::UNIT);
        };
        spend(value.size()).map(|()| load(value))
    }

    /// Setting a key to `()` removes it.
    pub(super) fn set(&mut self, scope: Scope, key: &str, value: &Dynamic) -> Result<(), String> {
        let (value, empty) = (save(value)?, Record::default());
        let record = self.record(scope).unwrap_or(&empty);
        let size = |value: &Value| if *value == Value::Nothing { 0 } else { size_of_text(key) + value.size() };
        let (place, length) = (find(record, key), record.0.len());
        let freed = place.map_or(0, |index| size(&record.0[index].1));
        match (place, value == Value::Nothing) {
            (Err(_), true) => return Ok(()),
            (Err(_), false) if length == MAX_ITEMS => return Err(format!("a store can have at most {MAX_ITEMS} keys")),
            _ => spend(size(&value) + length / SHIFTS_PER_STEP).and_then(|()| self.resize(freed, size(&value)))?,
        }
        let entries = &mut self.record_mut(scope).0;
        match (place, value) {
            (Ok(index), Value::Nothing) => drop(entries.remove(index)),
            (Ok(index), value) => entries[index].1 = value,
            (Err(index), value) => entries.insert(index, (key.into(), value)),
        }
        if let (Scope::Unit(id), true) = (scope, entries.is_empty()) {
            self.of_units.remove(&Key(id.0));
        }
        Ok(())
    }

    pub(super) fn keys(&self, scope: Scope) -> impl Iterator<Item = &String> {
        self.record(scope).into_iter().flat_map(|record| &record.0).map(|(key, _)| key)
    }

    pub(super) fn add_timer(&mut self, timer: Timer) -> Result<(), String> {
        self.resize(0, timer.size())?;
        spend(timer.size() + self.insert_timer(timer))
    }

    /// Returns the steps that it took.
    fn insert_timer(&mut self, timer: Timer) -> usize {
        let index = self.timers.partition_point(|other| other.due <= timer.due);
        self.timers.insert(index, timer);
        index.min(self.timers.len() - index) / SHIFTS_PER_STEP
    }

    pub(super) fn cancel_timers(&mut self, file: usize, function: &str) -> Result<(), String> {
        spend(self.timers.len() / 8)?;
        self.timers.retain(|timer| {
            let stays = (usize::from(timer.file), &*timer.function) != (file, function);
            self.size -= if stays { 0 } else { timer.size() as u32 };
            stays
        });
        Ok(())
    }
}

impl Host<'_> {
    /// One that repeats is set again first, so that its function can cancel it.
    pub(super) fn take_due_timer(&mut self) -> Option<Timer> {
        let now = self.turn.number;
        let state = self.state();
        let timer = state.timers.pop_front_if(|timer| timer.due <= now)?;
        match now.checked_add(timer.period).filter(|due| *due > now) {
            Some(due) => self.turn.steps_left -= state.insert_timer(Timer { due, ..timer.clone() }) as i64,
            None => state.size -= timer.size() as u32,
        }
        Some(timer)
    }
}

fn find(record: &Record, key: &str) -> Result<usize, usize> {
    record.0.binary_search_by(|(other, _)| other.as_str().cmp(key))
}
