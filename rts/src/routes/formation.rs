//! Gives each unit of an order its own spot, so that a crowd arrives spread out instead of fighting over one point.

use phalanx_engine::math::{Fx, Vec2};

/// A unit that needs a spot.
#[derive(Clone, Copy)]
pub(crate) struct FormationUnit {
    pub position: Vec2,
    /// The ground that it gets, in square cells.
    pub room: Fx,
}

/// A length and an index as one number, which sorts several times as fast as the pair.
#[inline]
pub(crate) fn sort_key(length: Fx, index: usize) -> u64 {
    u64::from(length.to_bits() as u32 ^ 1 << 31) << 32 | index as u64
}

#[inline]
pub(crate) fn index_of(key: &u64) -> usize {
    *key as u32 as usize
}

/// Fills a disc with ranks that face the way of the march. Units keep their order from front to back and from side to
/// side, so their paths seldom cross, and the first to arrive go farthest in.
///
/// Each spot is in 16ths of a cell from `goal`. Returns the disc's cells and its radius.
pub(crate) fn assign_spots(units: &[FormationUnit], goal: Vec2, spots: &mut [[i16; 2]]) -> (u32, Fx) {
    let count = units.len() as i64;
    let sum = |part: fn(&FormationUnit) -> Fx| units.iter().map(|it| i64::from(part(it).to_bits())).sum::<i64>();
    let middle = Vec2::from_bits((sum(|it| it.position.x) / count) as i32, (sum(|it| it.position.y) / count) as i32);
    let ahead =
        Some((goal - middle).direction_and_length().0).filter(|it| *it != Vec2::ZERO).unwrap_or(Vec2::from_ints(1, 0));
    let (aside, room) = (ahead.perpendicular(), sum(|it| it.room));
    let key = |axis: Vec2, index: usize| sort_key((units[index].position - middle).dot(axis), index);
    let room_of = |key: &u64| i64::from(units[index_of(key)].room.to_bits());
    let mut ranked: Vec<u64> = (0..units.len()).map(|index| key(-ahead, index)).collect();
    ranked.sort_unstable();

    // A disc of n lattice points is the root of 4n/π across.
    let (ranks, spacing) = ((count * 14 / 11).isqrt().max(1), ((room / count) << 16).isqrt());
    let length = |rank: i64| ((ranks.pow(2) - (2 * rank + 1 - ranks).pow(2)) << 8).isqrt();
    let total_length: i64 = (0..ranks).map(length).sum();
    let (mut rest, mut owed, mut length_so_far) = (&mut ranked[..], 0, 0);
    for rank in 0..ranks {
        let due = |length: i64| (i128::from(room) * i128::from(length) / i128::from(total_length)) as i64;
        owed += due(length_so_far + length(rank)) - due(length_so_far);
        length_so_far += length(rank);
        let fits = |key: &&u64| {
            let fits = room_of(key) <= 2 * owed;
            owed -= if fits { room_of(key) } else { 0 };
            fits
        };
        let members = rest.iter().take_while(fits).count();
        let members = rest.split_off_mut(..members).unwrap_or_default();
        for entry in members.iter_mut() {
            *entry = key(aside, index_of(entry));
        }
        members.sort_unstable();
        let forwards = ahead * Fx::saturate((ranks - 1 - 2 * rank) * spacing / 2);
        let mut room_so_far = -members.iter().map(room_of).sum::<i64>() / 2;
        for entry in &*members {
            let spot = forwards + aside * Fx::saturate(((room_so_far + room_of(entry) / 2) << 16) / spacing);
            spots[index_of(entry)] = [spot.x, spot.y].map(|part| (part.to_bits() / 4096).clamp(-32_767, 32_767) as i16);
            room_so_far += room_of(entry);
        }
    }
    ((room >> 16) as u32, Fx::saturate(spacing * ranks / 2))
}

/// Gives each unit the spot that it has now, seen from the middle of them all, and returns the radius of that shape. It does
/// nothing if they are so scattered that they have no shape, going by the radius of their `disc`.
pub(crate) fn keep_shape(units: &[FormationUnit], middle: Vec2, disc: Fx, spots: &mut [[i16; 2]]) -> Option<Fx> {
    let widest = (disc * 4 + Fx::from_int(8)).min(Fx::from_int(2000));
    let radius = units.iter().map(|it| (it.position - middle).length()).max().filter(|radius| *radius <= widest)?;
    for (spot, offset) in spots.iter_mut().zip(units.iter().map(|it| it.position - middle)) {
        *spot = [offset.x, offset.y].map(|part| (part.to_bits() / 4096) as i16);
    }
    Some(radius)
}
