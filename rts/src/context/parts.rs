//! The [`Context`], which holds the parts in this folder and has shortcuts to those that are read most.

use phalanx_engine::{MatchSetup, Rate, Workers, math::Fx};

use super::{
    field_cache::FieldCache, ground_cache::GroundCache, hit_buffers::HitBuffers, seats::Seats,
    spot_swapper::SpotSwapper, sweep_buffers::SweepBuffers, tie_breaks::TieBreaks, type_table::TypeTable,
};
use crate::{
    fog::FogUpdater,
    map::{Map, SizeClass},
    neighbours::Grid,
    routes::{CorridorSearch, Terrain},
    rules::{Rules, Stats, UnitTypeId, whole_turns},
    setup::Setup,
    world::{KnownStructure, World},
};

/// What a [`World`] computes from its setup, and its scratch space. A clone shares the rules, and the analysis of the
/// map until a building changes it.
#[derive(Clone)]
pub struct Context {
    pub(crate) workers: Workers,
    pub(crate) revision: u32,

    // These never change during a match.
    pub(crate) types: TypeTable,
    pub(crate) seats: Seats,
    pub(crate) tie_breaks: TieBreaks,

    // These are caches, which are compared with the state before they are used.
    pub(crate) ground: GroundCache,
    pub(crate) fields: FieldCache,

    // These are scratch space, which carries nothing from one turn to the next.
    pub(crate) search: CorridorSearch,
    pub(crate) spot_swapper: SpotSwapper,
    pub(crate) grid: Grid,
    pub(crate) sweep: SweepBuffers,
    pub(crate) hits: HitBuffers,
    pub(crate) fog_updater: FogUpdater,
    pub(crate) known_structures: Vec<KnownStructure>,
}

impl Context {
    /// `setup` must have been checked, and `kinds` are its armies' types.
    pub(crate) fn new(setup: &MatchSetup<Setup>, kinds: &[UnitTypeId], workers: &Workers) -> Self {
        let game = &setup.game;
        let armies = game.armies.iter().zip(kinds).map(|(army, kind)| (army.player, game.rules[*kind].is_building()));
        let seats = Seats::new(&setup.teams(), setup.team_count(), armies);
        Self {
            workers: workers.clone(),
            revision: game.revision,
            types: TypeTable::new(&game.rules, setup.terms.rate),
            tie_breaks: TieBreaks::new(setup.seed),
            ground: GroundCache::new(&game.map),
            fields: FieldCache::default(),
            search: CorridorSearch::default(),
            spot_swapper: SpotSwapper::default(),
            grid: Grid::default(),
            sweep: SweepBuffers::default(),
            hits: HitBuffers::default(),
            fog_updater: FogUpdater::new(&game.map, &game.rules, seats.team_count()),
            known_structures: Vec::new(),
            seats,
        }
    }

    /// The match's rules.
    #[inline]
    pub fn rules(&self) -> &Rules {
        self.types.rules()
    }

    /// The match's map, without buildings and deposits.
    pub fn map(&self) -> &Map {
        self.terrain().map()
    }

    /// A time from the rules in whole turns: the nearest number, and at least one.
    pub fn turns(&self, seconds: Fx) -> u32 {
        whole_turns(seconds, self.rate())
    }

    #[inline]
    pub(crate) fn rate(&self) -> Rate {
        self.types.rate()
    }

    #[inline]
    pub(crate) fn terrain(&self) -> &Terrain {
        self.ground.terrain()
    }

    #[inline]
    pub(crate) fn stats(&self, kind: u8) -> &Stats {
        &self.types.stats()[usize::from(kind)]
    }

    #[inline]
    pub(crate) fn team_of(&self, owner: u8) -> u8 {
        self.seats.teams()[usize::from(owner)]
    }

    /// Analyses the map for these types now, so that the first order of the match does not have to wait for that.
    pub(crate) fn analyse_ground_for(&self, kinds: &[UnitTypeId]) {
        for stats in kinds.iter().map(|kind| self.stats(kind.0)).filter(|stats| stats.can_move()) {
            self.terrain().layer(SizeClass::SMALLEST);
            self.terrain().layer(stats.body.class);
        }
    }

    /// Updates every cache that depends on buildings and deposits. The world may be another than on the last call.
    pub(crate) fn sync_structures(&mut self, world: &World) {
        if let Some(changed) =
            self.ground.sync(&world.units, &world.structures, &self.types, &self.seats, &self.workers)
        {
            self.fields.forget_crossing(self.ground.terrain(), &changed);
        }
    }
}
