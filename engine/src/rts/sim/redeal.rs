//! A crowd that files through a gap arrives in another order, and from another side, than it set out. So those who cannot
//! see their spots yet trade them now and then, and the formation still fills from the back.

use std::cmp::Reverse;

use super::{
    Context, World,
    units::{flag, spot_offset},
};
use crate::{
    TurnNumber,
    math::{Fx, Vec2},
    rts::Cell,
};

const SECONDS_APART: u32 = 2;
/// A smaller group sorts itself out.
const LEAST_MEMBERS: u32 = 32;

/// The members of a group who are on the last straight to their spots.
#[derive(Clone, Copy, Default)]
struct Leaders {
    count: i64,
    /// Of their positions' bits.
    sums: [i64; 2],
}

impl World {
    /// The groups' fields must be up to date.
    pub(super) fn redeal_spots(&mut self, context: &Context, turn: TurnNumber) {
        let is_large =
            |index: u32| self.groups.get(index).is_some_and(|it| it.aim.is_march() && it.members >= LEAST_MEMBERS);
        if !(turn + 2).is_multiple_of(SECONDS_APART * context.rate.per_second())
            || !self.groups.iter().any(|(it, _)| is_large(it))
        {
            return;
        }
        let units = &self.units;
        let members = |wanted: u16| {
            let slots =
                (0..units.slots()).filter(move |slot| units.flags[*slot] & (flag::DIRECT | flag::ARRIVING) == wanted);
            slots.map(|slot| (slot, units.group[slot])).filter(|(_, group)| is_large(*group))
        };
        let mut leaders = vec![Leaders::default(); self.groups.0.len()];
        for (slot, group) in members(flag::DIRECT) {
            let Leaders { count, sums: [x, y] } = &mut leaders[group as usize];
            (*count, *x, *y) =
                (*count + 1, *x + i64::from(units.x[slot].to_bits()), *y + i64::from(units.y[slot].to_bits()));
        }
        let place_in_line = |(slot, group): (usize, u32)| {
            let field = context.fields.by_group[group as usize].get(&context.terrain);
            Some((group, field.at(Cell::of(units.position(slot)))?.distance, slot as u32))
        };
        let followers = members(0).filter(|(_, group)| leaders[*group as usize].count > 0);
        let mut followers: Vec<(u32, Fx, u32)> = followers.filter_map(place_in_line).collect();
        followers.sort_unstable();
        for line in followers.chunk_by(|a, b| a.0 == b.0) {
            let (Leaders { count, sums: [x, y] }, group) = (leaders[line[0].0 as usize], self.groups.get(line[0].0));
            let way =
                group.map_or(Vec2::ZERO, |group| group.goal - Vec2::from_bits((x / count) as i32, (y / count) as i32));
            self.trade_spots(line.iter().map(|(.., slot)| *slot as usize).collect(), way.direction_and_length().0);
        }
    }

    /// The first in line get the spots farthest ahead. Within a rank, they keep their order from side to side.
    fn trade_spots(&mut self, mut line: Vec<usize>, ahead: Vec2) {
        let (units, aside, rank) = (&mut self.units, ahead.perpendicular(), line.len().isqrt());
        let mut spots: Vec<[i16; 2]> = line.iter().map(|slot| [units.spot_x[*slot], units.spot_y[*slot]]).collect();
        spots.sort_by_cached_key(|[x, y]| Reverse(spot_offset(*x, *y).dot(ahead)));
        for (slots, spots) in line.chunks_mut(rank).zip(spots.chunks_mut(rank)) {
            slots.sort_by_key(|slot| units.position(*slot).dot(aside));
            spots.sort_by_key(|[x, y]| spot_offset(*x, *y).dot(aside));
            slots.iter().zip(spots).for_each(|(slot, spot)| [units.spot_x[*slot], units.spot_y[*slot]] = *spot);
        }
    }
}
