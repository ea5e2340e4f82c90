use std::sync::Arc;

use super::{
    World,
    field_cache::FieldCache,
    grid::Grid,
    hitboxes::outline_of,
    redeal::Redeal,
    stats::Stats,
    strikes::{Hit, Projectiles},
    sweep::Effects,
    units::{NO_TEAM, flag},
    vision::Sighting,
};
use crate::{
    MatchSetup, Rate, Rng, Workers,
    math::Fx,
    rewind::Outline,
    rts::{
        Footprint, Map, Rules, Setup, UnitTypeId,
        fog::Lookout,
        ground::{CorridorSearch, SizeClass, Terrain},
    },
};

/// What a [`World`] computes from its setup, and its scratch space. A clone shares the rules, and the analysis of the map
/// until a building changes it.
#[derive(Clone)]
pub struct Context {
    pub(super) workers: Workers,
    pub(super) revision: u32,
    pub(super) rate: Rate,
    pub(super) rules: Arc<Rules>,
    /// One for each value of a byte, like the next two, so that looking one up needs no check.
    pub(super) stats: Arc<[Stats; 256]>,
    pub(super) outlines: Arc<[Option<Outline>; 256]>,
    pub(super) teams: [u8; 256],
    pub(super) team_count: usize,
    /// Whether each player began with a building, and so loses with their last.
    pub(super) has_base: Vec<bool>,
    /// Whether more than one team began with units. If not, there is nothing to win.
    pub(super) contested: bool,
    /// 1 or -1: the way that units turn round what blocks them. Either would favour one side of a mirrored map, so the
    /// seed picks one.
    pub(super) hand: i32,
    /// When each player's first unit looks around. The seed picks this too.
    pub(super) first_phase: u16,
    /// The slot, the owner, the type and the square of each structure that the next two were made for.
    standing: Vec<(u32, u8, UnitTypeId, Footprint)>,
    pub(super) terrain: Arc<Terrain>,
    pub(super) buildings: Grid,
    pub(super) search: CorridorSearch,
    pub(super) fields: FieldCache,
    pub(super) grid: Grid,
    pub(super) next_positions: [Vec<Fx>; 2],
    pub(super) effects: Vec<Effects>,
    pub(super) hits: Vec<Hit>,
    pub(super) victims: Vec<(i64, u32)>,
    /// Empty. It keeps the buffers while nothing is in the air.
    pub(super) spare_projectiles: Projectiles,
    pub(super) redeal: Redeal,
    pub(super) lookout: Lookout,
    pub(super) sightings: Vec<Sighting>,
}

impl Context {
    /// `setup` has been checked, and `kinds` are its armies' types.
    pub(super) fn new(setup: &MatchSetup<Setup>, kinds: &[UnitTypeId], workers: &Workers) -> Self {
        let (game, rate, seats) = (&setup.game, setup.terms.rate, setup.teams());
        let (mut stats, mut teams) = ([Stats::default(); 256], [NO_TEAM; 256]);
        stats.iter_mut().zip(&game.rules.types).for_each(|(stats, unit)| *stats = Stats::new(unit, rate));
        teams[..seats.len()].copy_from_slice(&seats);
        let (mut has_base, mut fielded) = (vec![false; seats.len()], 0u32);
        for (army, kind) in game.armies.iter().zip(kinds).filter(|(army, _)| army.player.index() < seats.len()) {
            has_base[army.player.index()] |= game.rules[*kind].is_building();
            fielded |= 1 << teams[army.player.index()];
        }
        Self {
            workers: workers.clone(),
            revision: game.revision,
            rate,
            rules: Arc::new(game.rules.clone()),
            stats: Arc::new(stats),
            outlines: Arc::new(std::array::from_fn(|kind| game.rules.types.get(kind).and_then(outline_of))),
            teams,
            team_count: setup.team_count(),
            has_base,
            contested: fielded.count_ones() > 1,
            hand: 2 * Rng::stream(setup.seed, 0).below(2) as i32 - 1,
            first_phase: Rng::stream(setup.seed, 1).next_u64() as u16,
            standing: Vec::new(),
            terrain: Arc::new(Terrain::new(&game.map)),
            buildings: Grid::default(),
            search: CorridorSearch::default(),
            fields: FieldCache::default(),
            grid: Grid::default(),
            next_positions: Default::default(),
            effects: Vec::new(),
            hits: Vec::new(),
            victims: Vec::new(),
            spare_projectiles: Projectiles::default(),
            redeal: Redeal::default(),
            lookout: Lookout::new(&game.map, &game.rules, setup.team_count()),
            sightings: Vec::new(),
        }
    }

    /// The match's rules.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The match's map, without buildings and deposits.
    pub fn map(&self) -> &Map {
        self.terrain.map()
    }

    /// A time from the rules in whole turns: the nearest number, and at least one.
    pub fn turns(&self, seconds: Fx) -> u32 {
        super::stats::turns(seconds, self.rate)
    }

    #[inline]
    pub(super) fn stats(&self, kind: u8) -> &Stats {
        &self.stats[usize::from(kind)]
    }

    #[inline]
    pub(super) fn team_of(&self, owner: u8) -> u8 {
        self.teams[usize::from(owner)]
    }

    /// Spares the first order of the match that work.
    pub(super) fn analyse_ground_for(&self, kinds: &[UnitTypeId]) {
        for stats in kinds.iter().map(|kind| self.stats(kind.0)).filter(|stats| stats.can_move()) {
            self.terrain.layer(SizeClass::SMALLEST);
            self.terrain.layer(stats.body.class);
        }
    }

    /// Brings all that depends on buildings and deposits in line with a world, which may be another than the last.
    pub(super) fn follow(&mut self, world: &World) {
        let entry = |slot: &u32| {
            let (units, index) = (&world.units, *slot as usize);
            (*slot, units.owner[index], units.type_of(index), world.footprint(self, index))
        };
        if world.structures.iter().map(entry).eq(self.standing.iter().copied()) {
            return;
        }
        self.standing = world.structures.iter().map(entry).collect();
        let solid = self.standing.iter().filter(|(_, _, kind, _)| !self.rules[*kind].open);
        let squares = solid.map(|(.., square)| *square).collect();
        let changed = Arc::make_mut(&mut self.terrain).set_obstacles(squares);
        self.fields.forget_crossing(&self.terrain, &changed);
        self.buildings.rebuild(&world.units, flag::BUILDING, &self.stats, &self.teams, &self.workers);
    }
}
