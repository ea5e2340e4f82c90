//! A crowd that files through a gap arrives in another order, and from another side, than it set out. So those who cannot
//! see their spots yet trade them now and then, and the formation still fills from the back.

use super::{
    Context, World,
    formation::{index_of, sort_key},
    units::{Units, flag, spot_offset},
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

/// Scratch space.
#[derive(Clone, Default)]
pub(super) struct Redeal {
    leaders: Vec<Leaders>,
    /// The group, the distance in cells and the slot of each of the others.
    followers: Vec<u64>,
    trade: Trade,
}

/// The bits of a follower below its distance, and below its group.
const DISTANCE_SHIFT: u32 = 24;
const GROUP_SHIFT: u32 = 32;

/// The spots of one group's followers, and lists of [`sort_key`]s.
#[derive(Clone, Default)]
struct Trade {
    spots: Vec<[i16; 2]>,
    from_the_front: Vec<u64>,
    across: [Vec<u64>; 2],
}

impl World {
    /// The groups' fields must be up to date.
    pub(super) fn redeal_spots(&mut self, context: &mut Context, turn: TurnNumber) {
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
        let Redeal { leaders, followers, trade } = &mut context.redeal;
        leaders.clear();
        leaders.resize(self.groups.0.len(), Leaders::default());
        for (slot, group) in members(flag::DIRECT) {
            let Leaders { count, sums: [x, y] } = &mut leaders[group as usize];
            (*count, *x, *y) =
                (*count + 1, *x + i64::from(units.x[slot].to_bits()), *y + i64::from(units.y[slot].to_bits()));
        }
        let place_in_line = |(slot, group): (usize, u32)| {
            let field = context.fields.by_group[group as usize].get(&context.terrain);
            let distance = field.at(Cell::of(units.position(slot)))?.distance.floor() as u64;
            Some(u64::from(group) << GROUP_SHIFT | distance << DISTANCE_SHIFT | slot as u64)
        };
        followers.clear();
        followers.extend(members(0).filter(|(_, group)| leaders[*group as usize].count > 0).filter_map(place_in_line));
        followers.sort_unstable();
        for line in followers.chunk_by(|a, b| a >> GROUP_SHIFT == b >> GROUP_SHIFT) {
            let group = (line[0] >> GROUP_SHIFT) as u32;
            let Leaders { count, sums: [x, y] } = leaders[group as usize];
            let middle = Vec2::from_bits((x / count) as i32, (y / count) as i32);
            let way = self.groups.get(group).map_or(Vec2::ZERO, |group| group.goal - middle);
            trade.settle(&mut self.units, line, way.direction_and_length().0);
        }
    }
}

impl Trade {
    /// The first in line get the spots farthest ahead. Within a rank, they keep their order from side to side.
    fn settle(&mut self, units: &mut Units, line: &[u64], ahead: Vec2) {
        let (aside, rank) = (ahead.perpendicular(), line.len().isqrt());
        let slot_of = |follower: &u64| (follower % (1 << DISTANCE_SHIFT)) as usize;
        self.spots.clear();
        self.spots.extend(line.iter().map(slot_of).map(|slot| [units.spot_x[slot], units.spot_y[slot]]));
        let offset = |[x, y]: [i16; 2]| spot_offset(x, y);
        rank_by(&mut self.from_the_front, self.spots.iter().map(|spot| -offset(*spot).dot(ahead)));
        let [walkers_across, spots_across] = &mut self.across;
        for (walkers, spots) in line.chunks(rank).zip(self.from_the_front.chunks(rank)) {
            rank_by(walkers_across, walkers.iter().map(|it| units.position(slot_of(it)).dot(aside)));
            rank_by(spots_across, spots.iter().map(|it| offset(self.spots[index_of(it)]).dot(aside)));
            for (walker, spot) in walkers_across.iter().zip(&*spots_across) {
                let slot = slot_of(&walkers[index_of(walker)]);
                [units.spot_x[slot], units.spot_y[slot]] = self.spots[index_of(&spots[index_of(spot)])];
            }
        }
    }
}

fn rank_by(keys: &mut Vec<u64>, lengths: impl Iterator<Item = Fx>) {
    keys.clear();
    keys.extend(lengths.enumerate().map(|(index, length)| sort_key(length, index)));
    keys.sort_unstable();
}
