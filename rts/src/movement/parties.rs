//! Splits a group that is too scattered for one route into parties, each with a short route of its own.

use phalanx_engine::{TurnNumber, math::Fx};

use crate::{
    context::Context,
    map::Cell,
    routes::sector_of,
    world::{Errand, Group, GroupOrder, World},
};

/// One route covers at most this many sectors, and one more for each 32 cells of its formation. That is all of a map of
/// 512 x 512 cells.
const MAX_SECTORS: usize = 1024;
/// A party is those in one square of this many cells.
const PARTY_SIDE: i32 = 64;
/// It joins its group again this far from the formation's edge.
const JOINING_DISTANCE: Fx = Fx::from_int(48);

impl Group {
    pub(super) fn most_sectors(&self) -> usize {
        MAX_SECTORS + self.room as usize / 32
    }
}

impl World {
    /// Whether it is plain without a search that one route for these members would be too large.
    pub(super) fn is_too_scattered(&self, group: &Group, members: &[u32]) -> bool {
        let sectors = members.iter().map(|slot| sector_of(Cell::of(self.units.position(*slot as usize))));
        let Some((low, high)) = sectors.map(|at| (at, at)).reduce(|a, b| (a.0.least(b.0), a.1.most(b.1))) else {
            return false;
        };
        let (across, down) = ((high.x - low.x + 1) as usize, (high.y - low.y + 1) as usize);
        // A few stragglers add only a thin corridor each, which is about three sectors wide.
        (across * down).min(3 * members.len() * across.max(down)) > group.most_sectors()
    }

    /// Sends the members ahead in parties. A group that is already on an errand splits by region, which always gives a
    /// short route.
    pub(super) fn split_into_parties(
        &mut self,
        context: &Context,
        index: u32,
        members: &[u32],
        now: TurnNumber,
        first_free_group: &mut usize,
    ) {
        let Some(group) = self.groups.get_mut(index) else { return };
        group.route = None;
        let aim = if matches!(group.aim, GroupOrder::AttackMove | GroupOrder::Patrol) {
            GroupOrder::AttackMove
        } else {
            GroupOrder::Move
        };
        let (is_errand, layer) = (group.errand.is_some(), context.terrain_of(group.owner).layer(group.class));
        let party = match group.errand {
            Some(_) => Group { waiting_since: Some(now), ..group.clone() },
            None => Group::new(group.owner, group.class, aim, group.goal).on_errand(
                Errand::Approach(group.radius + JOINING_DISTANCE),
                1,
                now,
            ),
        };
        let party_of = |slot: &u32| match Cell::of(self.units.position(*slot as usize)) {
            cell if is_errand => layer.region_at(cell).map_or(0, |region| region.0),
            cell => Cell::new(cell.x / PARTY_SIDE, cell.y / PARTY_SIDE).packed(),
        };
        let mut sorted: Vec<(u32, u32)> = members.iter().map(|slot| (party_of(slot), *slot)).collect();
        sorted.sort_unstable();
        for members in sorted.chunk_by(|a, b| a.0 == b.0) {
            self.send_on_errand(
                &Vec::from_iter(members.iter().map(|(_, slot)| *slot)),
                party.clone(),
                first_free_group,
            );
        }
    }
}
