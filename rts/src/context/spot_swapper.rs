//! Swaps spots within a marching formation every few seconds.
//!
//! A crowd that files through a gap arrives in another order, and from another side, than it set out. So the units that
//! cannot see their spots yet swap them, and the formation still fills from the back.

use phalanx_engine::{
    Rate, TurnNumber,
    math::{Fx, Vec2},
};

use super::field_cache::FieldCache;
use crate::{
    map::Cell,
    routes::{Terrain, index_of, sort_key},
    world::{Groups, Units, flag, spot_offset},
};

const SECONDS_APART: u32 = 2;
/// A smaller group sorts itself out.
const LEAST_MEMBERS: u32 = 32;

/// The members of a group who are on the last straight to their spots.
#[derive(Clone, Copy, Default)]
struct Leaders {
    count: i64,
    /// The sums of the bits of their `x` and of their `y`.
    sums: [i64; 2],
}

/// Swaps spots in formations. Its fields are scratch space.
#[derive(Clone, Default)]
pub(crate) struct SpotSwapper {
    leaders: Vec<Leaders>,
    /// The group, the distance in cells and the slot of each of the others.
    followers: Vec<u64>,
    buffers: SwapBuffers,
}

/// The bits of a follower below its distance, and below its group.
const DISTANCE_SHIFT: u32 = 24;
const GROUP_SHIFT: u32 = 32;

/// The spots of one group's followers, and lists of [`sort_key`]s.
#[derive(Clone, Default)]
struct SwapBuffers {
    spots: Vec<[i16; 2]>,
    from_the_front: Vec<u64>,
    across: [Vec<u64>; 2],
}

impl SpotSwapper {
    pub fn is_due(turn: TurnNumber, rate: Rate) -> bool {
        (turn + 2).is_multiple_of(SECONDS_APART * rate.per_second())
    }

    /// Swaps the spots within each large marching group. The groups' fields must be up to date.
    pub fn swap_spots<'a>(
        &mut self,
        units: &mut Units,
        groups: &Groups,
        fields: &FieldCache,
        terrain_of: impl Fn(u8) -> &'a Terrain,
    ) {
        let is_large = |index: u32| {
            groups.get(index).is_some_and(|it| {
                it.aim.is_march() && it.errand.is_none() && it.pace.is_none() && it.members >= LEAST_MEMBERS
            })
        };
        if !groups.iter().any(|(it, _)| is_large(it)) {
            return;
        }

        let members = |wanted: u16| {
            let units = &*units;
            let slots =
                (0..units.slots()).filter(move |slot| units.flags[*slot] & (flag::DIRECT | flag::ARRIVING) == wanted);
            slots.map(|slot| (slot, units.group[slot])).filter(|(_, group)| is_large(*group))
        };
        let Self { leaders, followers, buffers } = self;
        leaders.clear();
        leaders.resize(groups.0.len(), Leaders::default());
        for (slot, group) in members(flag::DIRECT) {
            let Leaders { count, sums: [x, y] } = &mut leaders[group as usize];
            (*count, *x, *y) =
                (*count + 1, *x + i64::from(units.x[slot].to_bits()), *y + i64::from(units.y[slot].to_bits()));
        }
        let place_in_line = |(slot, group): (usize, u32)| {
            let field = fields.by_group()[group as usize].get(terrain_of(units.owner[slot]));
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
            let way = groups.get(group).map_or(Vec2::ZERO, |group| group.goal - middle);
            buffers.reassign(units, line, way.direction_and_length().0);
        }
    }
}

impl SwapBuffers {
    /// The first in line get the spots farthest ahead. Within a rank, they keep their order from side to side.
    fn reassign(&mut self, units: &mut Units, line: &[u64], ahead: Vec2) {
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
