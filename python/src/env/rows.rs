//! Assigns units to the rows of an observation. A unit keeps its row while it is in view, so an action's number keeps
//! its meaning.

use phalanx::engine::rts::{Unit, UnitId};

use crate::view::find;

#[derive(Clone)]
pub struct Rows {
    units: Vec<Option<Unit>>,
    /// Scratch space: which units of the view have a row.
    is_placed: Vec<bool>,
}

impl Rows {
    pub fn new(count: usize) -> Self {
        Self { units: vec![None; count], is_placed: Vec::new() }
    }

    pub fn from_ids(ids: &[Option<u32>], present: &[Unit]) -> Self {
        let units = ids.iter().map(|id| Some(present[find(present, UnitId((*id)?))?])).collect();
        Self { units, is_placed: Vec::new() }
    }

    /// Frees the rows of units that have left the view, and gives free rows to units that have entered it. Those
    /// come in the order of their slots' entries in `ranks`, or else of their slots.
    pub fn update(&mut self, present: &[Unit], ranks: &[u32]) {
        self.is_placed.clear();
        self.is_placed.resize(present.len(), false);
        for row in &mut self.units {
            let index = row.and_then(|unit| find(present, unit.id)).inspect(|index| self.is_placed[*index] = true);
            *row = index.map(|index| present[index]);
        }
        let newcomers = present.iter().zip(&self.is_placed).filter(|(_, is_placed)| !**is_placed);
        let mut newcomers = Vec::from_iter(newcomers.map(|(unit, _)| unit));
        newcomers.sort_by_key(|unit| ranks.get(unit.id.slot()).map_or(unit.id.slot(), |rank| *rank as usize));
        for (row, unit) in self.units.iter_mut().filter(|row| row.is_none()).zip(newcomers) {
            *row = Some(*unit);
        }
    }

    pub fn units(&self) -> &[Option<Unit>] {
        &self.units
    }

    pub fn ids(&self) -> Vec<Option<u32>> {
        self.units.iter().map(|row| row.map(|unit| unit.id.0)).collect()
    }
}
