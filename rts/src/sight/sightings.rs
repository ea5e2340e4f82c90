//! Lists all that a player sees in one pass, for a renderer.

use phalanx_engine::{
    PlayerId,
    math::{Fx, Vec2},
};

use crate::{
    context::Context,
    events::Unit,
    fog::Fog,
    map::{Cell, Map},
    orders::UnitId,
    rules::UnitTypeId,
    setup::NEUTRAL,
    world::{World, flag},
};

/// What a renderer needs of a unit, a building or a deposit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sighting {
    /// Its id.
    pub id: UnitId,
    /// Its owner, or [`NEUTRAL`] for a deposit.
    pub player: PlayerId,
    /// Its type.
    pub unit_type: UnitTypeId,
    /// Its centre, in cells.
    pub position: Vec2,
    /// Its hit points, or the amount left in a deposit.
    pub hp: i32,
    /// False while a building is under construction.
    pub finished: bool,
    /// Whether it is a worker with a load.
    pub is_carrying: bool,
    /// Whether it is a building or a deposit out of sight, as the team last saw it.
    pub is_remembered: bool,
}

/// Lists what a player sees, without a search of the fog for each unit. Keep one, so that it reuses its memory.
#[derive(Clone, Debug, Default)]
pub struct Sightings {
    /// The visible cells of each block of 8 x 8, row by row. All are 0 between two calls.
    blocks: Vec<u64>,
    blocks_per_row: usize,
    last_cell: Cell,
}

impl Sightings {
    /// Visits the units of the viewer's team, the others that it [can see](World::can_see), and then the buildings and
    /// deposits that it only [remembers](World::remembered). Without a viewer it visits everything. It leaves passengers out.
    #[inline]
    pub fn visit(
        &mut self,
        world: &World,
        context: &Context,
        viewer: Option<PlayerId>,
        mut visit: impl FnMut(Sighting),
    ) {
        let fog = viewer.and_then(|viewer| world.fog(viewer));
        if viewer.is_some() && fog.is_none() {
            return;
        }
        let (units, team) = (&world.units, viewer.map(|viewer| context.team_of(viewer.0)));
        let fog = fog.filter(|_| context.rules().fog);
        self.copy_blocks(fog, context.map(), u64::MAX);
        for (slot, (&owner, &flags)) in units.owner.iter().zip(units.flags.iter()).enumerate() {
            if flags & (flag::BODY | flag::BUILDING) == 0 && owner != NEUTRAL.0 {
                continue;
            }
            let (position, kind) = (units.position(slot), units.kind[slot]);
            let is_hidden = |team: u8| {
                team != context.team_of(owner)
                    && (world.is_hidden_from(slot, team)
                        || fog.is_some() && !self.shows(position, context.radius_of(kind)))
            };
            if team.is_some_and(is_hidden) {
                continue;
            }
            visit(Sighting {
                id: units.id(slot),
                player: PlayerId(owner),
                unit_type: UnitTypeId(kind),
                position,
                hp: units.hp[slot],
                finished: flags & flag::UNFINISHED == 0,
                is_carrying: units.load[slot] > 0,
                is_remembered: false,
            });
        }
        self.copy_blocks(fog, context.map(), 0);
        let Some(viewer) = viewer else { return };
        for unit in world.remembered(viewer).filter(|unit| !world.can_see(context, viewer, unit.id)) {
            let Unit { id, player, unit_type, position, hp, finished, .. } = unit;
            visit(Sighting { id, player, unit_type, position, hp, finished, is_carrying: false, is_remembered: true });
        }
    }

    fn copy_blocks(&mut self, fog: Option<&Fog>, map: &Map, mask: u64) {
        let Some(fog) = fog else { return };
        self.last_cell = Cell::new(map.width() as i32 - 1, map.height() as i32 - 1);
        self.blocks_per_row = map.width().div_ceil(8) as usize;
        self.blocks.resize(self.blocks_per_row * map.height().div_ceil(8) as usize, 0);
        for (corner, visible, _) in fog.blocks() {
            self.blocks[(corner.y / 8) as usize * self.blocks_per_row + (corner.x / 8) as usize] = visible & mask;
        }
    }

    /// The same answer as [`Fog::shows`].
    #[inline]
    fn shows(&self, centre: Vec2, radius: Fx) -> bool {
        let first = |centre: Fx| ((centre.to_bits() - radius.to_bits()) >> 16).max(0);
        let last = |centre: Fx, limit: i32| ((centre.to_bits() + radius.to_bits() - 1) >> 16).min(limit);
        for y in first(centre.y)..last(centre.y, self.last_cell.y) + 1 {
            for x in first(centre.x)..last(centre.x, self.last_cell.x) + 1 {
                let block = self.blocks[(y >> 3) as usize * self.blocks_per_row + (x >> 3) as usize];
                if block >> ((y & 7) << 3 | x & 7) & 1 == 1 {
                    return true;
                }
            }
        }
        false
    }
}
