//! Gives each unit of an order its own spot, so that a crowd arrives spread out instead of fighting over one point.

use super::stats::coarse;
use crate::math::{Fx, Vec2};

/// Fills a disc of `room` square cells (with 16 fraction bits) column by column. Units keep their order from left to
/// right and from top to bottom, so their paths seldom cross. Returns the disc's radius.
///
/// Each spot is in 16ths of a cell from the disc's middle.
pub(super) fn assign_spots(positions: &[Vec2], room: u64, spots: &mut [[i16; 2]]) -> Fx {
    const INDEX_BITS: u32 = 21;
    let key = |first: Fx, second: Fx, index: usize| {
        ((coarse(first) as u64) << 20 | coarse(second) as u64) << INDEX_BITS | index as u64
    };
    let index_of = |key: u64| (key % (1 << INDEX_BITS)) as usize;
    let mut ranked: Vec<u64> = positions.iter().enumerate().map(|(index, at)| key(at.x, at.y, index)).collect();
    ranked.sort_unstable();

    let count = ranked.len() as u64;
    let spacing = ((room / count.max(1)) << 16).isqrt() as i64;
    // A disc of n lattice points is the root of 4n/π across.
    let columns = (count * 14 / 11).isqrt().max(1) as i64;
    let height = |column: i64| ((columns.pow(2) - (2 * column + 1 - columns).pow(2)) << 8).isqrt() as u64;
    let total_height: u64 = (0..columns).map(height).sum();
    let sixteenths = |index: i64, of: i64| ((2 * index + 1 - of) * spacing / (1 << 13)).clamp(-32_767, 32_767) as i16;

    let (mut height_so_far, mut start) = (0, 0);
    for column in 0..columns {
        height_so_far += height(column);
        let end = ((count * height_so_far + total_height / 2) / total_height) as usize;
        let file = &mut ranked[start..end];
        for entry in file.iter_mut() {
            let index = index_of(*entry);
            *entry = key(positions[index].y, positions[index].x, index);
        }
        file.sort_unstable();
        for (row, entry) in (0..).zip(&*file) {
            spots[index_of(*entry)] = [sixteenths(column, columns), sixteenths(row, file.len() as i64)];
        }
        start = end;
    }
    Fx::saturate(spacing * columns / 2)
}
