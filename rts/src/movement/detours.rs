//! Leads a group round units who stand in its way and will not move, such as a friend who holds a door.
//!
//! Only those who have held a member up count. A queue of walkers is never a reason for a detour.

use phalanx_engine::{
    PlayerId, TurnNumber,
    math::{Fx, Vec2},
};

use super::{actor::Actor, travel::nearest_around};
use crate::{
    context::{Budget, Context},
    map::{Cell, Footprint},
    neighbours::{BLOCKER_MARGIN, Neighbour, blockers_around, with_vectors},
    orders::UnitId,
    routes::Layer,
    rules::coarse,
    world::{Group, GroupOrder, World, flag},
};

/// A group reviews its blockers at one look in so many, because each change costs a whole new route. In between, a unit that is
/// held up blames only those who stand right beside it.
const LOOKS_PER_REVIEW: u32 = 16;
/// When a member is held up, its group takes note of all who stand within this distance of it.
const NOTICED: Fx = Fx::from_int(6);
/// A goal among blockers is moved by this many cells at most.
const MAX_GOAL_SHIFT: u8 = 4;
const STEPS_PER_LOOK: usize = 16;
/// The most blockers that a group remembers.
const MAX_BLOCKERS: usize = 256;
/// The work of making a layer with further walls, in steps.
pub(super) const STEPS_PER_DETOUR: u32 = 2048;

/// The ground with a group's blockers as walls.
pub(super) struct Detour {
    pub layer: Layer,
    /// The [packed](Cell::packed) cells that they cover, ascending.
    pub avoided: Vec<u32>,
    /// The group's goal, or a free cell beside it if blockers stand there.
    pub goal: Cell,
}

impl Detour {
    /// Where the way of a unit at this point begins. One that presses against a blocker is in a cell of the blocker's.
    pub fn start_of(&self, position: Vec2) -> Option<Cell> {
        nearest_around(position, |cell| self.layer.region_at(cell).is_some())
    }
}

fn is_review_due(group: &Group, turn: TurnNumber, turns_between_looks: u32) -> bool {
    (turn / turns_between_looks).wrapping_add(group.leader).is_multiple_of(LOOKS_PER_REVIEW)
}

impl Actor<'_> {
    /// Whether a unit that is held up may have anything to tell its group. Most only stand in a queue.
    #[inline(never)]
    pub(super) fn may_have_news_of_blockers(&self, group: &Group) -> bool {
        let (input, probe) = (self.input, self.input.probe(self.slot));
        is_review_due(group, input.turn, input.look_mask + 1)
            || with_vectors!(input.vectors, simd => blockers_around(simd, input.grid, probe, self.stats)).are_near
    }
}

impl World {
    /// Whether the unit in a slot stands so that this group's members cannot push past. They fight enemies instead,
    /// unless their order is to ignore those.
    #[inline]
    fn blocks(&self, context: &Context, group: &Group, slot: usize) -> bool {
        let units = &self.units;
        if context.team_of(units.owner[slot]) == context.team_of(group.owner) {
            return units.has(slot, flag::HOLDING) || !context.stats(units.kind[slot]).can_move();
        }
        matches!(group.aim, GroupOrder::Move | GroupOrder::Work(_))
            && (units.heading_x[slot], units.heading_y[slot]) == (0, 0)
            && self.can_see(context, PlayerId(group.owner), units.id(slot))
    }

    /// Asks for a new route for each group of these held-up units that has met new blockers, or one of whose
    /// blockers has gone.
    pub(super) fn note_blockers(&mut self, context: &Context, held_up: impl Iterator<Item = u32>, now: TurnNumber) {
        let (mut last_group, mut budget) = (None, None);
        for slot in held_up.map(|slot| slot as usize) {
            let (index, at) = (self.units.group[slot], self.units.position(slot));
            let budget = budget.get_or_insert_with(|| Budget::for_looking_round(&self.players));
            let is_new = last_group != Some(index);
            let is_due = |group: &&Group| {
                is_new && !group.class.flies() && group.waiting_since.is_none() && budget.has_room(group.owner)
            };
            let Some(group) = self.groups.get(index).filter(is_due) else { continue };
            budget.spend(group.owner, (STEPS_PER_LOOK + group.blockers.len() / 4) as u32);
            let is_unknown = |other: &Neighbour| {
                self.blocks(context, group, other.slot as usize)
                    && group.blockers.binary_search(&self.units.id(other.slot as usize).0).is_err()
            };
            let beside = BLOCKER_MARGIN + context.stats(self.units.kind[slot]).radius;
            if !is_review_due(group, now, context.turns_between_looks())
                && context.grid.within(coarse(at.x), coarse(at.y), beside).filter(is_unknown).count() == 0
            {
                continue;
            }
            last_group = Some(index);
            let mut blockers = Vec::from_iter(self.standing_blockers(context, group).map(|id| id.0));
            // Unlike `for`, this runs the search's rows as plain loops.
            context.grid.within(coarse(at.x), coarse(at.y), coarse(NOTICED)).for_each(|other| {
                if self.blocks(context, group, other.slot as usize) {
                    blockers.push(self.units.id(other.slot as usize).0);
                }
            });
            blockers.sort_unstable();
            blockers.dedup();
            if let Some(group) =
                self.groups.get_mut(index).filter(|it| blockers.len() <= MAX_BLOCKERS && blockers != *it.blockers)
            {
                group.blockers = blockers.into();
                group.ask_for_route(now);
            }
        }
    }

    /// Those of a group's blockers who still stand.
    fn standing_blockers(&self, context: &Context, group: &Group) -> impl Iterator<Item = UnitId> {
        let ids = group.blockers.iter().map(|id| UnitId(*id));
        ids.filter(|id| {
            self.units.owner_of(*id).is_some()
                && self.units.has(id.slot(), flag::BODY)
                && self.blocks(context, group, id.slot())
        })
    }

    /// The ground without a group's blockers, if all its members still have a way to their goal on that.
    pub(super) fn detour(&self, context: &Context, group: &Group, members: &[u32]) -> Option<Detour> {
        let (terrain, units) = (context.terrain_of(group.owner), &self.units);
        let radius_of = |slot: usize| Fx::from_bits(context.stats(units.kind[slot]).radius << 8);
        let mut avoided = Vec::new();
        for slot in self.standing_blockers(context, group).map(UnitId::slot) {
            // Bodies give a little, so a gap that is slightly too narrow is still a way.
            let (centre, reach) =
                (units.position(slot), (radius_of(slot) + radius_of(members[0] as usize)) * Fx::ratio(15, 16));
            let cells = Footprint::around(centre, 1).grown(reach.ceil() as u8).cells();
            let covered = cells.filter(|cell| *cell == Cell::of(centre) || (cell.centre() - centre).is_within(reach));
            avoided.extend(covered.filter(|cell| terrain.admits(*cell, group.class)).map(Cell::packed));
        }
        avoided.sort_unstable();
        avoided.dedup();
        let layer = (!avoided.is_empty()).then(|| terrain.layer(group.class).without(&avoided))?;
        let mut detour = Detour { layer, avoided, goal: Cell::of(group.goal) };
        let island_of = |slot: &u32| detour.layer.island_of(detour.start_of(units.position(*slot as usize))?);
        let island =
            island_of(&members[0]).filter(|island| members.iter().all(|slot| island_of(slot) == Some(*island)))?;
        let around = Footprint::around(group.goal, 1).grown(MAX_GOAL_SHIFT).cells();
        detour.goal =
            Cell::of(detour.layer.nearest_of(island, around, group.goal, units.position(members[0] as usize))?);
        Some(detour)
    }
}
