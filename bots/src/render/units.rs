//! The units that a player sees, as flat arrays with smoothed positions.

use std::{mem, time::Duration};

use phalanx_engine::{Moment, PlayerId, TurnNumber};
use phalanx_rts::{Sighting, Sightings, UnitId, World};

/// The bits of [`UnitArrays::flags`].
pub mod unit_flags {
    /// A building under construction.
    pub const UNFINISHED: u8 = 1;
    /// A building or a deposit out of sight, as the team last saw it.
    pub const REMEMBERED: u8 = 2;
    /// A worker with a load.
    pub const CARRYING: u8 = 4;
}

/// The units, buildings and deposits to draw. All the arrays have one length, and a row is one thing. Rows change from turn to turn.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UnitArrays {
    /// Each [`UnitId`], as a number.
    pub ids: Vec<u32>,
    /// Each centre in cells, smoothed between turns and through rollbacks.
    pub positions: Vec<[f32; 2]>,
    /// The direction in which each was last seen to move, with length 1. At first it is `[1, 0]`.
    pub facings: Vec<[f32; 2]>,
    /// The hit points, or the amount left in a deposit.
    pub hp: Vec<i32>,
    /// Each owner's seat. Deposits have [`NEUTRAL`](phalanx_rts::NEUTRAL).
    pub owners: Vec<u8>,
    /// Each type's index in the rules.
    pub types: Vec<u8>,
    /// The bits of [`unit_flags`].
    pub flags: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct Motion {
    end: [f32; 2],
    /// The move of the last turn.
    step: [f32; 2],
    /// What was left of its corrections at the last update.
    offset: [f32; 2],
}

/// A shorter move in a turn is a shove in a crowd, which does not turn a unit.
const LEAST_TURNING_MOVE: f32 = 0.02;

/// Keeps the [`UnitArrays`] of one viewer. It smooths as a [`Smoother`](phalanx_session::Smoother) does, but finds a unit by its
/// slot, and allocates only when there are more units than ever before.
pub struct UnitTracker {
    /// A longer move in one turn, or a larger correction, is shown at once. By default 4 cells.
    pub snap_distance: f32,
    /// The time in which half of a correction fades. By default 30 ms.
    pub half_life: Duration,
    arrays: UnitArrays,
    motions: Vec<Motion>,
    /// The ids, motions and facings of the update before.
    earlier: (Vec<u32>, Vec<Motion>, Vec<[f32; 2]>),
    /// Each slot's row. An entry counts only if that row has the unit's id.
    rows: Vec<u32>,
    sightings: Sightings,
    next_turn: TurnNumber,
    /// The share of the offsets that has not faded since the last update.
    unfaded: f32,
}

impl Default for UnitTracker {
    fn default() -> Self {
        Self {
            snap_distance: 4.0,
            half_life: Duration::from_millis(30),
            arrays: UnitArrays::default(),
            motions: Vec::new(),
            earlier: Default::default(),
            rows: Vec::new(),
            sightings: Sightings::default(),
            next_turn: 0,
            unfaded: 1.0,
        }
    }
}

fn squared([x, y]: [f32; 2]) -> f32 {
    x * x + y * y
}

fn flags_of(unit: &Sighting) -> u8 {
    (u8::from(!unit.finished) * unit_flags::UNFINISHED)
        | (u8::from(unit.is_remembered) * unit_flags::REMEMBERED)
        | (u8::from(unit.is_carrying) * unit_flags::CARRYING)
}

impl UnitTracker {
    /// Takes what the viewer sees of a state, or everything without a viewer. Call it after each step. If the turn is later than the
    /// last time, the units have moved. If not, they have been corrected.
    pub fn update(&mut self, shown: Moment<'_, World>, viewer: Option<PlayerId>) {
        let turns_on = shown.next_turn.saturating_sub(mem::replace(&mut self.next_turn, shown.next_turn));
        let (per_turn, unfaded) = (1.0 / turns_on.max(1) as f32, mem::replace(&mut self.unfaded, 1.0));
        let snap_squared = self.snap_distance * self.snap_distance;
        let Self { arrays, motions, earlier: (old_ids, old_motions, old_facings), rows, sightings, .. } = self;
        mem::swap(&mut arrays.ids, old_ids);
        mem::swap(motions, old_motions);
        mem::swap(&mut arrays.facings, old_facings);
        clear(arrays, motions);
        sightings.visit(shown.state, shown.context, viewer, |unit| {
            let end = [unit.position.x, unit.position.y].map(|part| part.to_bits() as f32 / 65_536.0);
            let (mut motion, mut facing) = (Motion { end, ..Motion::default() }, [1.0, 0.0]);
            // A remembered building may be dead, and its slot another unit's.
            if !unit.is_remembered {
                let slot = unit.id.slot();
                if slot >= rows.len() {
                    rows.resize(slot + 1, u32::MAX);
                }
                let row = mem::replace(&mut rows[slot], motions.len() as u32) as usize;
                if old_ids.get(row) == Some(&unit.id.0) {
                    let old = old_motions[row];
                    let (moved, offset) =
                        ([end[0] - old.end[0], end[1] - old.end[1]], old.offset.map(|it| it * unfaded));
                    let (step, offset) = match turns_on {
                        0 => (old.step, [offset[0] - moved[0], offset[1] - moved[1]]),
                        _ => (moved.map(|part| part * per_turn), offset),
                    };
                    facing = old_facings[row];
                    if squared(moved) <= snap_squared && squared(offset) <= snap_squared {
                        // Arithmetic on the tiny remains of an offset would be slow.
                        motion = Motion { end, step, offset: if squared(offset) < 1e-12 { [0.0; 2] } else { offset } };
                        if squared(step) > LEAST_TURNING_MOVE * LEAST_TURNING_MOVE {
                            let scale = squared(step).sqrt().recip();
                            facing = step.map(|part| part * scale);
                        }
                    }
                }
            }
            motions.push(motion);
            arrays.ids.push(unit.id.0);
            arrays.facings.push(facing);
            arrays.hp.push(unit.hp);
            arrays.owners.push(unit.player.0);
            arrays.types.push(unit.unit_type.0);
            arrays.flags.push(flags_of(&unit));
        });
    }

    /// Shows a unit where the last update has it, at once, as after a teleport.
    pub fn snap(&mut self, id: UnitId) {
        if let Some(row) = self.row_of(id) {
            self.motions[row] = Motion { end: self.motions[row].end, ..Motion::default() };
        }
    }

    /// Forgets every unit, so that the next update shows each at rest. Call it after a seek.
    pub fn reset(&mut self) {
        clear(&mut self.arrays, &mut self.motions);
    }

    /// The row of a unit in sight.
    pub fn row_of(&self, id: UnitId) -> Option<usize> {
        let row = *self.rows.get(id.slot())? as usize;
        (self.arrays.ids.get(row) == Some(&id.0)).then_some(row)
    }

    /// Where the last update has a unit in sight, without smoothing.
    pub(super) fn position_of(&self, id: UnitId) -> Option<(usize, [f32; 2])> {
        self.row_of(id).map(|row| (row, self.motions[row].end))
    }

    pub(super) fn owner_and_type(&self, row: usize) -> (u8, u8) {
        (self.arrays.owners[row], self.arrays.types[row])
    }

    /// The arrays to draw, `elapsed` after the last frame, when `progress` of the turn's time has passed.
    pub fn frame(&mut self, elapsed: Duration, progress: f32) -> &UnitArrays {
        self.unfaded *= if self.half_life.is_zero() { 0.0 } else { (-elapsed.div_duration_f32(self.half_life)).exp2() };
        if self.unfaded < 1e-6 {
            self.unfaded = 0.0;
        }
        let (to_go, unfaded) = (1.0 - progress.clamp(0.0, 1.0), self.unfaded);
        let place = |Motion { end, step, offset }: &Motion| {
            [end[0] - step[0] * to_go + offset[0] * unfaded, end[1] - step[1] * to_go + offset[1] * unfaded]
        };
        self.arrays.positions.clear();
        self.arrays.positions.extend(self.motions.iter().map(place));
        &self.arrays
    }
}

fn clear(arrays: &mut UnitArrays, motions: &mut Vec<Motion>) {
    let UnitArrays { ids, positions, facings, hp, owners, types, flags } = arrays;
    motions.clear();
    ids.clear();
    positions.clear();
    facings.clear();
    hp.clear();
    owners.clear();
    types.clear();
    flags.clear();
}
