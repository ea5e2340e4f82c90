//! The searches for a unit's enemies and for those who block it, eight neighbours at a time.
//!
//! One generic source serves AVX2, NEON and scalar code. It uses only integer operations, and combines lanes by sums,
//! minima and maxima, so the instruction set cannot change a result.

use std::ops::Range;

use fearless_simd::{i32x8, mask32x8, prelude::*};
use phalanx_engine::math::Vec2;

use super::grid::{Grid, LANES, MAX_CROWD, Probe, traits};
use crate::rules::Stats;

/// A unit that chooses a target looks at no more entries of a row than this. Only a heap has as many.
const MAX_ROW_IN_SIGHT: usize = 1024;
/// Offsets are cut to this before squaring. It is beyond any range or sight.
pub(super) const FAR: i32 = 1 << 14;
/// The coarse gap within which a blocked unit steers away from others that block.
pub(crate) const BLOCKER_MARGIN: i32 = 256;

/// Up to eight entries of the grid, as the probe sees them.
struct Lanes<S: Simd> {
    /// `dx` and `dy` are the offset from the neighbour to the probe.
    dx: i32x8<S>,
    dy: i32x8<S>,
    /// It is larger than any range in a lane that is empty or holds the probe itself.
    distance_squared: i32x8<S>,
    traits: i32x8<S>,
    slot: i32x8<S>,
    enemy: mask32x8<S>,
}

impl<S: Simd> Lanes<S> {
    /// The neighbours that will not give way: enemies, and friends that stand firm.
    #[inline(always)]
    fn blocking(&self) -> mask32x8<S> {
        self.enemy | (self.traits & traits::FIRM).simd_gt(0)
    }
}

#[inline(always)]
fn scan<S: Simd>(simd: S, grid: &Grid, probe: Probe, entries: Range<usize>, visit: &mut impl FnMut(Lanes<S>)) {
    let splat = |value: i32| i32x8::splat(simd, value);
    let mut first = entries.start;
    while first < entries.end {
        let load = |column: &[i32]| i32x8::from_slice(simd, &column[first..first + LANES]);
        let (dx, dy) = (splat(probe.x) - load(&grid.x), splat(probe.y) - load(&grid.y));
        let (traits, slot) = (load(&grid.traits), load(&grid.slot));
        let lane = i32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
        let present = lane.simd_lt((entries.end - first) as i32) & !slot.simd_eq(probe.slot);
        let (across, down) = (present.select(dx.abs().min(FAR), splat(FAR)), dy.abs().min(FAR));
        let enemy = !(traits & traits::TEAM).simd_eq(i32::from(probe.team) << traits::TEAM_SHIFT);
        visit(Lanes { dx, dy, distance_squared: across * across + down * down, traits, slot, enemy });
        first += LANES;
    }
}

#[inline(always)]
fn scan_row<S: Simd>(
    simd: S,
    grid: &Grid,
    probe: Probe,
    row: i32,
    reach: i32,
    limit: usize,
    mut visit: impl FnMut(Lanes<S>),
) {
    let (entries, wrapped) = grid.entries(row, probe.x, reach);
    scan(simd, grid, probe, entries.start..entries.end.min(entries.start + limit), &mut visit);
    if wrapped > 0 {
        scan(simd, grid, probe, 0..wrapped.min(limit), &mut visit);
    }
}

/// Visits every neighbour whose body may be within a coarse `margin` of the probe's. `visit` also gets the distance
/// between the centres at which the two bodies touch.
#[inline(always)]
fn scan_bodies<S: Simd>(
    simd: S,
    grid: &Grid,
    probe: Probe,
    stats: &Stats,
    margin: i32,
    mut visit: impl FnMut(Lanes<S>, i32x8<S>),
) {
    let reach = stats.radius + grid.largest_radius_near(probe.x, probe.y) + margin;
    for row in Grid::rows(probe.y, reach) {
        scan_row(
            simd,
            grid,
            probe,
            row,
            reach,
            MAX_CROWD,
            #[inline(always)]
            |lanes: Lanes<S>| {
                let touching = (lanes.traits & traits::RADIUS) + stats.radius;
                visit(lanes, touching);
            },
        );
    }
}

/// The enemies and the firm friends around a place.
pub(crate) struct Blockers {
    /// The direction away from them, of no set length. It includes those a little way off, so that a rank of them acts
    /// like a smooth wall and not like a row of notches.
    pub away: Vec2,
    /// Above 0 if the unit would be nearer to one than 13/16 of their two radii, and the more the nearer.
    pub intrusion: i32,
    /// Whether any is within [`BLOCKER_MARGIN`].
    pub are_near: bool,
}

/// Finds the blockers around a place. It is seldom called, but from several places, so it is not inlined.
#[inline(never)]
pub(crate) fn blockers_around<S: Simd>(simd: S, grid: &Grid, probe: Probe, stats: &Stats) -> Blockers {
    simd.vectorize(
        #[inline(always)]
        || sum_up_blockers(simd, grid, probe, stats),
    )
}

#[inline(always)]
fn sum_up_blockers<S: Simd>(simd: S, grid: &Grid, probe: Probe, stats: &Stats) -> Blockers {
    let zero = i32x8::splat(simd, 0);
    let (mut x, mut y, mut intrusion, mut weights) = (zero, zero, zero, zero);
    scan_bodies(
        simd,
        grid,
        probe,
        stats,
        BLOCKER_MARGIN,
        #[inline(always)]
        |lanes: Lanes<S>, touching: i32x8<S>| {
            let (noticed, closest) = (touching + BLOCKER_MARGIN, (touching * 13) >> 4);
            let blocking = lanes.blocking();
            let weight = blocking.select((noticed * noticed - lanes.distance_squared).max(0) >> 12, zero);
            weights |= weight;
            x += lanes.dx * weight;
            y += lanes.dy * weight;
            intrusion = intrusion.max(blocking.select(closest * closest - lanes.distance_squared, zero));
        },
    );
    Blockers {
        away: Vec2::from_bits(x.reduce_sum(), y.reduce_sum()),
        intrusion: intrusion.reduce_max(),
        are_near: weights.simd_gt(0).any_true(),
    }
}

/// The slot of the enemy with the nearest centre, of those whose edge is within a coarse `range`. Ties go to the
/// lowest slot.
#[inline(always)]
pub(crate) fn nearest_enemy<S: Simd>(simd: S, grid: &Grid, probe: Probe, range: i32) -> Option<usize> {
    let mut reach = range + grid.largest_radius;
    let nobody = i32x8::splat(simd, i32::MAX);
    let (mut best, mut best_slot) = (nobody, nobody);
    // Rows are taken outwards from the probe's own, so a near enemy cuts the search short.
    let mut offset = 0;
    while (offset.max(-offset) - 1) << 9 <= reach {
        let row = (probe.y >> 9) + offset;
        offset = i32::from(offset <= 0) - offset;
        if !Grid::rows(probe.y, reach).contains(&row) {
            continue;
        }
        let before = best;
        scan_row(
            simd,
            grid,
            probe,
            row,
            reach,
            u32::MAX as usize >> 1,
            #[inline(always)]
            |lanes: Lanes<S>| {
                let limit = (lanes.traits & traits::RADIUS) + range;
                let distance = lanes.distance_squared;
                let nearer = distance.simd_lt(best) | (distance.simd_eq(best) & lanes.slot.simd_lt(best_slot));
                let better = nearer & lanes.enemy & distance.simd_le(limit * limit);
                best = better.select(distance, best);
                best_slot = better.select(lanes.slot, best_slot);
            },
        );
        if best.simd_lt(before).any_true() {
            reach = best.reduce_min().isqrt();
        }
    }
    let slot = best.simd_eq(best.reduce_min()).select(best_slot, nobody).reduce_min();
    (slot != i32::MAX).then_some(slot as usize)
}

/// Calls `visit` with the slot of each enemy whose edge is within a coarse `range`, a row at a time outwards from the
/// probe's. It begins no further row once it has found `most`.
#[inline(always)]
pub(crate) fn visit_enemies<S: Simd>(
    simd: S,
    grid: &Grid,
    probe: Probe,
    range: i32,
    most: usize,
    visit: &mut dyn FnMut(usize),
) {
    let reach = range + grid.largest_radius;
    let (own, rows, mut found) = (probe.y >> 9, Grid::rows(probe.y, reach), 0);
    let outwards = (1..=rows.len() as i32 + 2).map(|nth| own + if nth % 2 == 0 { nth / 2 } else { -nth / 2 });
    for row in outwards.filter(|row| rows.contains(row)) {
        scan_row(
            simd,
            grid,
            probe,
            row,
            reach,
            MAX_ROW_IN_SIGHT,
            #[inline(always)]
            |lanes: Lanes<S>| {
                let limit = (lanes.traits & traits::RADIUS) + range;
                // The table wraps, so a row's buckets also hold units of other rows.
                let is_in_row = ((i32x8::splat(simd, probe.y) - lanes.dy) >> 9).simd_eq(row);
                let mut hits = (is_in_row & lanes.enemy & lanes.distance_squared.simd_le(limit * limit)).to_bitmask();
                while hits != 0 {
                    visit(lanes.slot.as_slice()[hits.trailing_zeros() as usize] as usize);
                    (hits, found) = (hits & (hits - 1), found + 1);
                }
            },
        );
        if found >= most {
            return;
        }
    }
}
