//! Finds what touching neighbours do to a block of units.
//!
//! Three short loops work for the whole block: over its rows of the grid, over the pairs that touch, eight at a time, and over
//! their forces. A loop for each unit would spend most of its time on branches that cannot be predicted.
//! They use only integer sums and maxima, so neither the order of the pairs nor the instruction set can change a result.

use fearless_simd::{i32x8, prelude::*};
use phalanx_engine::math::Vec2;

use super::{
    grid::{Grid, LANES, MAX_CROWD, Probe, traits},
    kernels::FAR,
};
use crate::rules::Stats;

/// The units whose contacts are found together.
pub(crate) const BLOCK: usize = 64;
/// [`Contact::brake`] of a unit that cannot advance.
pub(crate) const FULL_BRAKE: i32 = 256;
/// The coarse distance, squared, below which two units are on one point and have no direction to part in.
const COINCIDENT: i32 = 8 * 8;
/// Idle friends slow a unit by no more than this, so they can never shut a corridor.
const IDLE_BRAKE: i32 = 144;
/// The overlap with the friend in front that a unit puts up with. Without it, a queue at a gap would crawl.
const QUEUE_SLACK: i32 = 30;
const MAX_ROWS: usize = 128;
const MAX_PAIRS: usize = 64;
/// The bit of [`Searcher::tag`] for a walker. Below it is the unit's index in the block, and above it its softness.
const WALKS: i32 = BLOCK as i32;
const SOFTNESS_SHIFT: u32 = WALKS.ilog2() + 1;

/// For each set of lanes: their numbers, ascending, times [`BLOCK`]. Compressing vectors instead takes twice as long.
static LANES_IN: [[i32; LANES]; 256] = {
    let (mut table, mut set) = ([[0; LANES]; 256], 0usize);
    while set < table.len() {
        let (mut rest, mut nth) = (set, 0);
        while rest != 0 {
            table[set][nth] = rest.trailing_zeros() as i32 * BLOCK as i32;
            (rest, nth) = (rest & (rest - 1), nth + 1);
        }
        set += 1;
    }
    table
};

/// What a unit's neighbours do to it in one turn.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contact {
    pub push: Vec2,
    /// How much those in front slow the unit: 0 to [`FULL_BRAKE`].
    pub brake: i32,
    /// Whether what slows it most will not give way, so it should go round.
    pub blocked: bool,
    pub coincident: bool,
    /// Whether what slows it most is an idle friend.
    pub is_pushing_idle: bool,
    /// How hard it is squeezed: the sum of its neighbours' pushes whatever their directions, on the scale of an
    /// overlap.
    pub pressure: i32,
}

/// How a unit meets its neighbours.
#[derive(Clone, Copy)]
pub(crate) struct Motion {
    /// A walker queues behind friends going its way instead of pressing on them, so crowds keep their spacing at a choke. It
    /// slips past friends going the other way, so columns never lock.
    pub walks: bool,
    pub heading: [i8; 2],
    /// A standing unit makes way for walking friends unless it is firm, and never for walking enemies.
    pub is_firm: bool,
}

/// A unit whose contacts are wanted.
#[derive(Clone, Copy, Default)]
struct Searcher {
    x: i32,
    y: i32,
    slot: i32,
    traits: i32,
    tag: i32,
}

/// The entries of the grid that a unit has yet to look at in one row.
#[derive(Clone, Copy, Default)]
struct Row {
    first: u32,
    count: u16,
    unit: u8,
    /// A bit for each of the first eight that touches the unit.
    touches: u8,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    push: [i32; 2],
    pressure: i32,
    /// Four times the brake, plus 2 for one who blocks or 1 for one who is idle. Bit 16 makes it outrank the others.
    /// For a unit that stands, it is 1 if any neighbour has not settled.
    brake: i32,
}

/// A column of the pairs, with room to store a whole vector at the last.
type PairColumn = [i32; MAX_PAIRS + LANES];

/// Give it each unit of a block with [`add`](Self::add), and then [`finish`](Self::finish).
pub(crate) struct ContactSearch {
    searchers: [Searcher; BLOCK],
    rows: [Row; MAX_ROWS],
    row_count: usize,
    /// For each pair: the neighbour's entry in the grid times [`BLOCK`], plus the unit's index. It then becomes the unit's [tag](Searcher::tag).
    pairs: PairColumn,
    /// The offset from the neighbour to the unit, and the traits of both. [`weigh_pairs`](Self::weigh_pairs) overwrites them with its results.
    dx: PairColumn,
    dy: PairColumn,
    theirs: PairColumn,
    ours: PairColumn,
    sums: [Sums; BLOCK],
    /// A bit for each unit of the block.
    coincident: u64,
}

impl ContactSearch {
    #[inline(always)]
    pub fn new() -> Self {
        let column = [0; MAX_PAIRS + LANES];
        Self {
            searchers: [Searcher::default(); BLOCK],
            rows: [Row::default(); MAX_ROWS],
            row_count: 0,
            pairs: column,
            dx: column,
            dy: column,
            theirs: column,
            ours: column,
            sums: [Sums::default(); BLOCK],
            coincident: 0,
        }
    }

    /// Adds the unit with this index in the block. Until the next [`finish`](Self::finish), the grid must be the same.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, grid: &Grid, index: usize, probe: Probe, stats: &Stats, motion: Motion) {
        let unit = index % BLOCK;
        self.searchers[unit] = Searcher {
            x: probe.x,
            y: probe.y,
            slot: probe.slot,
            traits: traits::of(stats.radius, probe.team, motion.is_firm, motion.heading),
            tag: (stats.softness << SOFTNESS_SHIFT) | (i32::from(motion.walks) * WALKS) | unit as i32,
        };
        self.sums[unit] = Sums::default();
        self.coincident &= !(1 << unit);
        let reach = stats.radius + grid.largest_radius_touching(probe.x, probe.y, stats.radius);
        let rows = Grid::rows(probe.y, reach);
        if self.row_count + 2 * rows.len() > MAX_ROWS {
            self.finish(simd, grid);
        }
        let mut count = self.row_count;
        let mut add_row = |first: usize, length: usize| {
            self.rows[count % MAX_ROWS] =
                Row { first: first as u32, count: length.min(MAX_CROWD) as u16, unit: unit as u8, touches: 0 };
            count += 1;
        };
        for row in rows {
            let (entries, wrapped) = grid.entries(row, probe.x, reach);
            add_row(entries.start, entries.end - entries.start);
            if wrapped > 0 {
                add_row(0, wrapped);
            }
        }
        self.row_count = count;
    }

    /// Works out the contacts of the units that have been added.
    #[inline(never)]
    pub fn finish<S: Simd>(&mut self, simd: S, grid: &Grid) {
        simd.vectorize(
            #[inline(always)]
            || self.find_pairs(simd, grid),
        );
    }

    /// The contact of the unit with this index in the block.
    #[inline(always)]
    pub fn contact(&self, index: usize) -> Contact {
        let Sums { push: [x, y], pressure, brake } = self.sums[index % BLOCK];
        let brake = brake & 0xffff;
        Contact {
            // An eighth closes half of an overlap each turn. More would make packed crowds shiver.
            push: Vec2::from_bits(x / 8, y / 8),
            brake: (brake / 4).min(FULL_BRAKE),
            blocked: brake % 4 == 2,
            coincident: self.coincident >> (index % BLOCK) & 1 == 1,
            is_pushing_idle: brake % 4 == 1,
            pressure,
        }
    }

    /// Whether the standing unit with this index touches any that has not settled.
    #[inline(always)]
    pub fn is_disturbed(&self, index: usize) -> bool {
        self.sums[index % BLOCK].brake != 0
    }

    /// Looks at eight entries of each row, in rounds, until no row has any left.
    #[inline(always)]
    fn find_pairs<S: Simd>(&mut self, simd: S, grid: &Grid) {
        let splat = |value: i32| i32x8::splat(simd, value);
        let lane = i32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
        let (xs, length) = (&grid.x[..], grid.x.len());
        let (ys, all_traits, slots) = (&grid.y[..length], &grid.traits[..length], &grid.slot[..length]);
        let load =
            |column: &[i32], row: Row| i32x8::from_slice(simd, &column[row.first as usize..row.first as usize + LANES]);
        let (mut rows, mut pairs) = (std::mem::take(&mut self.row_count), 0);
        while rows > 0 {
            let count = std::mem::take(&mut rows).min(MAX_ROWS);
            for row in &mut self.rows[..count] {
                let searcher = &self.searchers[usize::from(row.unit) % BLOCK];
                let across = (splat(searcher.x) - load(xs, *row)).abs().min(FAR);
                let down = (splat(searcher.y) - load(ys, *row)).abs().min(FAR);
                let touching = (load(all_traits, *row) & traits::RADIUS) + (splat(searcher.traits) & traits::RADIUS);
                let is_other = lane.simd_lt(i32::from(row.count)) & !load(slots, *row).simd_eq(searcher.slot);
                row.touches =
                    (is_other & (across * across + down * down).simd_lt(touching * touching)).to_bitmask() as u8;
            }
            for index in 0..count {
                if pairs >= MAX_PAIRS {
                    self.sum_up(simd, grid, std::mem::take(&mut pairs));
                }
                let row = self.rows[index];
                let touching = i32x8::from_slice(simd, &LANES_IN[usize::from(row.touches)]);
                (touching + (row.first as i32 * BLOCK as i32 + i32::from(row.unit)))
                    .store_slice(&mut self.pairs[pairs..pairs + LANES]);
                pairs += row.touches.count_ones() as usize;
                self.rows[rows % MAX_ROWS] =
                    Row { first: row.first + LANES as u32, count: row.count.wrapping_sub(LANES as u16), ..row };
                rows += usize::from(usize::from(row.count) > LANES);
            }
        }
        self.sum_up(simd, grid, pairs);
    }

    /// Adds the forces of the first `count` pairs to their units' sums.
    #[inline(never)]
    fn sum_up<S: Simd>(&mut self, simd: S, grid: &Grid, count: usize) {
        let (count, xs) = (count.min(MAX_PAIRS + LANES), &grid.x[..]);
        let (ys, all_traits) = (&grid.y[..xs.len()], &grid.traits[..xs.len()]);
        for index in 0..count {
            let pair = self.pairs[index] as usize;
            let (searcher, entry) = (&self.searchers[pair % BLOCK], pair / BLOCK);
            (self.dx[index], self.dy[index]) = (searcher.x - xs[entry], searcher.y - ys[entry]);
            (self.theirs[index], self.ours[index], self.pairs[index]) =
                (all_traits[entry], searcher.traits, searcher.tag);
        }
        simd.vectorize(
            #[inline(always)]
            || {
                for first in (0..count.min(MAX_PAIRS + 1).div_ceil(LANES)).map(|nth| nth * LANES) {
                    self.weigh_pairs(simd, grid.is_mixed, first, count - first);
                }
            },
        );
        for index in 0..count {
            let sums = &mut self.sums[self.pairs[index] as usize % BLOCK];
            sums.push = [sums.push[0].wrapping_add(self.dx[index]), sums.push[1].wrapping_add(self.dy[index])];
            sums.pressure += self.theirs[index];
            sums.brake = sums.brake.max(self.ours[index]);
        }
    }

    /// Replaces the offsets of eight pairs with their pushes, `theirs` with their forces and `ours` with their brakes.
    #[inline(always)]
    fn weigh_pairs<S: Simd>(&mut self, simd: S, is_mixed: bool, first: usize, count: usize) {
        let (splat, lanes) = (|value: i32| i32x8::splat(simd, value), first..first + LANES);
        let load = |column: &PairColumn| i32x8::from_slice(simd, &column[lanes.clone()]);
        let (dx, dy, theirs, ours) = (load(&self.dx), load(&self.dy), load(&self.theirs), load(&self.ours));
        let (tag, radius) = (load(&self.pairs), ours & traits::RADIUS);
        let (distance_squared, touching) = (dx * dx + dy * dy, radius + (theirs & traits::RADIUS));
        // An overlap runs from 0 for none to 256 for the whole body.
        let mut overlap = ((touching * touching - distance_squared) * (tag >> SOFTNESS_SHIFT)) >> 16;
        if is_mixed {
            // Softness suits a neighbour of the same size. Corrected for others, both of a pair get about the same overlap.
            overlap = (touching * 5).simd_gt(radius * 12).select(overlap >> 1, overlap);
            overlap = (touching * 10 + 9).simd_lt(radius * 17).select(overlap << 1, overlap);
        }
        let overlap = overlap.min(256);
        let is_set = |value: i32x8<S>, bits: i32| (value & bits).simd_gt(0);
        let has_heading = |heading| {
            (theirs >> traits::HEADING_X_SHIFT).simd_eq(traits::of(0, 0, false, heading) >> traits::HEADING_X_SHIFT)
        };
        let (is_enemy, is_settled) = (is_set(theirs ^ ours, traits::TEAM), has_heading(traits::SETTLED));
        let (is_idle, walks) = (is_settled | has_heading([0, 0]), is_set(tag, WALKS));
        let blocks = is_enemy | is_set(theirs, traits::FIRM);

        let heading = |of: i32x8<S>| ((of << (24 - traits::HEADING_X_SHIFT)) >> 24, of >> traits::HEADING_Y_SHIFT);
        let ((our_x, our_y), (their_x, their_y)) = (heading(ours), heading(theirs));
        let our_lead = dx * our_x + dy * our_y;
        // Judged along both headings, exactly one of a pair is behind.
        let is_behind = (our_lead + dx * their_x + dy * their_y).simd_lt(0);
        let queues = is_behind & (their_x * our_x + their_y * our_y).simd_gt(0);
        let by_friend = is_idle.select(
            (overlap << 3).min(4 * IDLE_BRAKE) | overlap.min(1),
            queues.select((overlap - QUEUE_SLACK).max(0) << 4, splat(0)),
        );
        // One who blocks and is more than grazed comes before any friend.
        let by_blocker = overlap << 3 | overlap.min(1) << 1 | (overlap >> 5).min(1) << 16;
        // A friend counts only within 45 degrees of the way, so that files beside each other keep moving.
        let is_ahead = ((our_lead >> 7) * (our_lead >> 7)).simd_gt(distance_squared >> 1);
        let brake = blocks.select(by_blocker, is_ahead.select(by_friend, splat(0)));

        // How much each pushes, in halves.
        let on_walker = (is_idle & !blocks).select(splat(1), splat(2));
        let by_walker = is_enemy.select(splat(0), is_set(ours, traits::FIRM).select(splat(1), splat(4)));
        let share = walks.select(on_walker, is_idle.select(splat(2), by_walker));
        // The push is this times the offset, so this must soar as the offset shrinks, or pairs would fuse.
        let stiffness = overlap.max((overlap << 2) - 256).max((overlap << 4) - 2560);
        let force = (stiffness * share) >> 1;
        (dx * force).store_slice(&mut self.dx[lanes.clone()]);
        (dy * force).store_slice(&mut self.dy[lanes.clone()]);
        force.store_slice(&mut self.theirs[lanes.clone()]);
        walks
            .select(our_lead.simd_lt(0).select(brake, splat(0)), is_settled.select(splat(0), splat(1)))
            .store_slice(&mut self.ours[lanes]);

        let mut coincident = distance_squared.simd_lt(COINCIDENT).to_bitmask() & ((1 << count.min(LANES)) - 1);
        while coincident != 0 {
            self.coincident |= 1 << (tag.as_slice()[coincident.trailing_zeros() as usize] as usize % BLOCK);
            coincident &= coincident - 1;
        }
    }
}
