//! Finds a unit's neighbours: copies of the hot columns, sorted by place with a counting sort.
//!
//! A bucket is one cell wide and two high. The table of buckets is sized by the number of units and wraps around the
//! map, so a turn costs nothing for empty ground. Far-off units that share a bucket fail the distance tests.

use std::{hint::select_unpredictable, ops::Range};

use phalanx_engine::{Workers, math::Fx};

use super::{presence::Presence, sizes::Sizes};
use crate::{
    rules::{Stats, coarse},
    world::{Units, flag, status},
};

pub(crate) const LANES: usize = 8;
/// A unit is pushed by at most this many entries of a row, which bounds the cost of a heap and keeps the sums in 32 bits.
pub(crate) const MAX_CROWD: usize = 128;
/// With this many buckets, no two within pushing distance of a point are the same.
const LEAST_BUCKETS: usize = 256;
/// Every band reads all the positions, so more bands than this would cost more than they save.
const MAX_BANDS: usize = 8;
const UNITS_PER_BAND: usize = 8192;
/// A band finds the buckets of this many units in a loop that vectorises, and passes over them if none is its own.
const CHUNK: usize = 32;
/// A unit up to this coarse radius finds those like it in two rows of three buckets.
const USUAL_RADIUS: i32 = 128;
const NO_BUCKET: u32 = u32::MAX;

/// The layout of [`Grid::traits`].
pub(crate) mod traits {
    pub const RADIUS: i32 = 0x7ff;
    pub const TEAM_SHIFT: u32 = 11;
    pub const TEAM: i32 = 0xf << TEAM_SHIFT;
    /// The unit does not give way, even to friends.
    pub const FIRM: i32 = 1 << 15;
    pub const HEADING_X_SHIFT: u32 = 16;
    pub const HEADING_Y_SHIFT: u32 = 24;
    /// What a settled unit has for a heading. No real one is that long.
    pub const SETTLED: [i8; 2] = [i8::MIN, 0];

    #[inline(always)]
    pub fn of(radius: i32, team: u8, is_firm: bool, [x, y]: [i8; 2]) -> i32 {
        let heading = i32::from(x as u8) << HEADING_X_SHIFT | i32::from(y) << HEADING_Y_SHIFT;
        radius | i32::from(team) << TEAM_SHIFT | (i32::from(is_firm) * FIRM) | heading
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct TableShape {
    mask: u32,
    row_length: u32,
}

impl TableShape {
    fn for_slots(slots: usize) -> Self {
        let buckets = (slots * 3 / 2).next_power_of_two().max(LEAST_BUCKETS) as u32;
        // Square on the ground, and odd, so that armies a round number of cells apart do not share buckets.
        Self { mask: buckets - 1, row_length: (2 * buckets).isqrt() | 1 }
    }

    /// The bucket in a column of cells and a row of buckets.
    #[inline]
    fn bucket(self, column: i32, row: i32) -> u32 {
        (row as u32).wrapping_mul(self.row_length).wrapping_add(column as u32) & self.mask
    }
}

/// A stretch of the table that one thread sorts. Within a bucket units stay in slot order, however it is divided.
#[derive(Clone, Default)]
struct Band {
    buckets: Range<usize>,
    /// The slot and the bucket, counted from the band's first, of each of its units; then leftovers. Sorting replaces the bucket with the entry.
    members: Vec<(u32, u32)>,
    count: usize,
    smallest_radius: i32,
    largest_radius: i32,
    presence: Presence,
}

/// The units sorted by place. A *coarse* length or coordinate is in 256ths of a cell.
#[derive(Clone, Default)]
pub(crate) struct Grid {
    shape: TableShape,
    bands: Vec<Band>,
    /// `ends[b + 1]` is where bucket `b` ends, and `ends[0]` is 0.
    ends: Vec<u32>,
    /// These have [`LANES`] entries of padding, so a whole vector can be read at any unit. `x` and `y` are coarse.
    pub x: Vec<i32>,
    pub y: Vec<i32>,
    pub traits: Vec<i32>,
    pub slot: Vec<i32>,
    presence: Presence,
    /// The largest coarse radius of any unit, or 0 if the grid is empty.
    pub largest_radius: i32,
    /// Whether any unit is much smaller than the largest.
    pub is_mixed: bool,
    /// Whether it keeps `sizes`, while it is mixed.
    is_local: bool,
    sizes: Sizes,
    /// For each bucket, whether a unit of more than the usual radius can touch a usual one there. It may be empty.
    is_by_large: Vec<bool>,
}

/// The unit whose neighbours are wanted. `x` and `y` are coarse.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    pub slot: i32,
    pub x: i32,
    pub y: i32,
    pub team: u8,
}

/// A unit near a point.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    pub slot: u32,
    pub team: u8,
    /// From the point, as a coarse length.
    pub distance_squared: i64,
}

impl Grid {
    /// With `is_local`, a search for the bodies that touch one looks only as far as the units near it make needful.
    pub fn new(is_local: bool) -> Self {
        Self { is_local, ..Self::default() }
    }

    /// Whether it is laid out as a rebuild for this many slots would be.
    pub fn suits(&self, slots: usize) -> bool {
        self.shape == TableShape::for_slots(slots)
    }

    /// False only if no enemy's edge is within a coarse `range` of the probe.
    #[inline]
    pub fn may_have_enemy(&self, probe: Probe, range: i32) -> bool {
        self.largest_radius > 0
            && self.presence.may_have_enemy(probe.x, probe.y, range + self.largest_radius, probe.team)
    }

    /// At least the coarse radius of any unit that can touch one at a coarse point.
    #[inline]
    pub fn largest_radius_near(&self, x: i32, y: i32) -> i32 {
        self.sizes.largest_near(x, y).unwrap_or(self.largest_radius)
    }

    /// The same for a unit of this coarse radius, which lets it look less far.
    #[inline(always)]
    pub fn largest_radius_touching(&self, x: i32, y: i32, radius: i32) -> i32 {
        let largest = self.largest_radius_near(x, y);
        match self.is_by_large.get(self.shape.bucket(x >> 8, y >> 9) as usize) {
            Some(is_by_large) => {
                select_unpredictable(is_by_large | (radius > USUAL_RADIUS), largest, largest.min(USUAL_RADIUS))
            }
            None => largest,
        }
    }

    /// True only if every unit that can touch one at a coarse point is [settled](status::SETTLED).
    #[inline(always)]
    pub fn is_calm(&self, x: i32, y: i32) -> bool {
        self.largest_radius == 0 || self.presence.is_calm(x, y)
    }

    /// Fills the grid with the units that are `wanted`: those that have this bit in this column.
    pub fn rebuild(
        &mut self,
        units: &Units,
        wanted: (&[u16], u16),
        stats: &[Stats; 256],
        teams: &[u8; 256],
        workers: &Workers,
    ) {
        self.divide(units.slots(), workers.threads());
        let shape = self.shape;
        let mut table = &mut self.ends[1..];
        let jobs = self.bands.iter_mut().map(|band| (take(&mut table, band.buckets.len()), band));
        workers.for_each(jobs, |(counts, band)| band.count_members(shape, units, wanted, counts));

        let (mut table, mut first) = (&mut self.ends[1..], 0);
        let mut columns = [&mut self.x, &mut self.y, &mut self.traits, &mut self.slot].map(|column| &mut column[..]);
        let jobs = self.bands.iter_mut().map(|band| {
            first += band.count;
            let columns = columns.each_mut().map(|column| take(column, band.count));
            (first - band.count, take(&mut table, band.buckets.len()), columns, band)
        });
        workers
            .for_each(jobs, |(first, counts, columns, band)| band.scatter(units, stats, teams, first, counts, columns));
        self.presence.clear(units.slots());
        for band in self.bands.iter() {
            self.presence.merge(&band.presence);
        }
        self.largest_radius = self.bands.iter().map(|band| band.largest_radius).max().unwrap_or(0);
        let smallest = self.bands.iter().map(|band| band.smallest_radius).min().unwrap_or(0);
        self.is_mixed = smallest < self.largest_radius * 3 / 4;
        self.is_by_large.clear();
        // With fewer units, wider searches find the same and cost less than the tables.
        if first > MAX_CROWD {
            self.presence.find_calm();
        }
        if self.is_mixed && self.is_local && first > MAX_CROWD {
            self.note_sizes(units.slots(), first, smallest);
        } else {
            self.sizes.clear();
        }
    }

    /// Notes where the larger of the first `count` entries are.
    fn note_sizes(&mut self, slots: usize, count: usize, smallest: i32) {
        let entries = self.x.iter().zip(&self.y).zip(&self.traits[..count]);
        let entries = entries.map(|((x, y), it)| (*x, *y, it & traits::RADIUS));
        let large = entries.clone().filter(|(.., radius)| *radius > USUAL_RADIUS);
        // Where many are large, nearly every bucket would be marked.
        if large.clone().count() > count / 4 || self.largest_radius <= USUAL_RADIUS {
            return self.sizes.rebuild(slots, smallest, entries);
        }
        self.is_by_large.resize(self.shape.mask as usize + 1, false);
        for (x, y, radius) in large.clone() {
            let reach = radius + USUAL_RADIUS;
            for row in Self::rows(y, reach) {
                for column in (x - reach) >> 8..((x + reach) >> 8) + 1 {
                    self.is_by_large[self.shape.bucket(column, row) as usize] = true;
                }
            }
        }
        self.sizes.rebuild(slots, USUAL_RADIUS, large);
    }

    /// Gives each band about as many units as the others, going by the last turn.
    fn divide(&mut self, slots: usize, threads: usize) {
        self.shape = TableShape::for_slots(slots);
        let buckets = self.shape.mask as usize + 1;
        if self.ends.len() != buckets + 1 {
            self.ends = (0..=buckets as u32).collect();
        }
        for column in [&mut self.x, &mut self.y, &mut self.traits, &mut self.slot] {
            column.resize(slots + LANES, 0);
        }
        let count = threads.min(slots / UNITS_PER_BAND).clamp(1, MAX_BANDS);
        let total = self.ends[buckets] as usize;
        let edge = |band: usize| match band {
            0 => 0,
            _ if band == count => buckets,
            _ => self.ends[..buckets].partition_point(|end| (*end as usize) < total * band / count),
        };
        self.bands.resize_with(count, Band::default);
        for (index, band) in self.bands.iter_mut().enumerate() {
            band.buckets = edge(index)..edge(index + 1);
            band.members.resize(slots + 1, (0, 0));
        }
    }

    /// The rows of buckets within a coarse distance of a coarse `y`.
    #[inline]
    pub fn rows(y: i32, reach: i32) -> Range<i32> {
        (y - reach) >> 9..((y + reach) >> 9) + 1
    }

    /// The entries of one row within a coarse distance of a coarse `x`. If the row wraps round the end of the table,
    /// the number says how many entries at the start belong to it too.
    #[inline]
    pub fn entries(&self, row: i32, x: i32, reach: i32) -> (Range<usize>, usize) {
        let (left, right) = ((x - reach) >> 8, (x + reach) >> 8);
        let first = self.shape.bucket(left, row) as usize;
        let end = first + (right - left) as usize + 1;
        let at = |bucket: usize| self.ends[bucket] as usize;
        let buckets = self.ends.len() - 1;
        if end <= buckets { (at(first)..at(end), 0) } else { (at(first)..at(buckets), at(end - buckets)) }
    }

    /// Each unit whose edge is within a coarse `range` of a coarse point. One may come twice.
    pub fn within(&self, x: i32, y: i32, range: i32) -> impl Iterator<Item = Neighbour> {
        let reach = range + self.largest_radius;
        let rows = Self::rows(y, reach).filter(|_| self.largest_radius > 0).map(move |row| self.entries(row, x, reach));
        rows.flat_map(|(entries, wrapped)| entries.chain(0..wrapped)).filter_map(move |entry| {
            let distance_squared = i64::from(self.x[entry] - x).pow(2) + i64::from(self.y[entry] - y).pow(2);
            let team = ((self.traits[entry] & traits::TEAM) >> traits::TEAM_SHIFT) as u8;
            let is_near = distance_squared <= i64::from(range + (self.traits[entry] & traits::RADIUS)).pow(2);
            is_near.then_some(Neighbour { slot: self.slot[entry] as u32, team, distance_squared })
        })
    }
}

/// Splits the first `count` items off a slice.
pub(crate) fn take<'a, T>(slice: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    let (head, tail) = std::mem::take(slice).split_at_mut(count);
    *slice = tail;
    head
}

impl Band {
    fn count_members(&mut self, shape: TableShape, units: &Units, (column, wanted): (&[u16], u16), counts: &mut [u32]) {
        let (mut count, mut buckets, first) = (0, [0; CHUNK], self.buckets.start as u32);
        let chunks = units.x.chunks(CHUNK).zip(units.y.chunks(CHUNK)).zip(column.chunks(CHUNK));
        for (start, ((x, y), flags)) in (0..).step_by(CHUNK).zip(chunks) {
            for (bucket, ((x, y), flags)) in buckets.iter_mut().zip(x.iter().zip(y).zip(flags)) {
                let own = shape.bucket(x.floor(), y.floor() >> 1).wrapping_sub(first);
                *bucket = if flags & wanted == 0 { NO_BUCKET } else { own };
            }
            let buckets = &buckets[..flags.len()];
            if buckets.iter().fold(false, |any, bucket| any | (*bucket < counts.len() as u32)) {
                for (slot, bucket) in (start..).zip(buckets) {
                    // Written in any case and kept only if it belongs here, which spares a branch that cannot be
                    // predicted.
                    self.members[count] = (slot, *bucket);
                    count += usize::from((*bucket as usize) < counts.len());
                }
            }
        }
        self.count = count;
        counts.fill(0);
        for (_, bucket) in self.members[..count].iter() {
            counts[*bucket as usize] += 1;
        }
    }

    fn scatter(
        &mut self,
        units: &Units,
        stats: &[Stats; 256],
        teams: &[u8; 256],
        first: usize,
        table: &mut [u32],
        out: [&mut [i32]; 4],
    ) {
        let mut start = first as u32;
        for entry in table.iter_mut() {
            start += std::mem::replace(entry, start);
        }
        self.presence.clear(units.slots());
        let (mut smallest, mut largest) = (i32::MAX, 0);
        let ([xs, ys, all_traits, slots], count) = (out, self.count);
        let (xs, ys, all_traits, slots) =
            (&mut xs[..count], &mut ys[..count], &mut all_traits[..count], &mut slots[..count]);
        for (_, place) in &mut self.members[..count] {
            let next = &mut table[*place as usize];
            (*place, *next) = (*next - first as u32, *next + 1);
        }
        let length = units.slots();
        let (unit_x, unit_y, kind, owner) =
            (&units.x[..length], &units.y[..length], &units.kind[..length], &units.owner[..length]);
        let (flags, statuses) = (&units.flags[..length], &units.status[..length]);
        let (heading_x, heading_y) = (&units.heading_x[..length], &units.heading_y[..length]);
        let mut presence = std::mem::take(&mut self.presence);
        for &(slot, entry) in &self.members[..count] {
            let (slot, entry) = (slot as usize, entry as usize);
            let (stats, team) = (&stats[usize::from(kind[slot])], teams[usize::from(owner[slot])]);
            let firm = (flags[slot] & (flag::HOLDING | flag::FIGHTING) != 0) | (stats.stride == Fx::ZERO);
            let (x, y) = (coarse(unit_x[slot]), coarse(unit_y[slot]));
            let is_settled = statuses[slot] & status::SETTLED != 0;
            let heading = select_unpredictable(is_settled, traits::SETTLED, [heading_x[slot], heading_y[slot]]);
            let traits = traits::of(stats.radius, team, firm, heading);
            presence.mark(x, y, team, !is_settled);
            (xs[entry], ys[entry], all_traits[entry], slots[entry]) = (x, y, traits, slot as i32);
            (smallest, largest) = (smallest.min(stats.radius), largest.max(stats.radius));
        }
        self.presence = presence;
        (self.smallest_radius, self.largest_radius) = (smallest, largest);
    }
}
