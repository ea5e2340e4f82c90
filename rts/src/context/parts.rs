//! The [`Context`], which holds the parts in this folder and has shortcuts to those that are read most.

use phalanx_engine::{MatchSetup, Rate, TurnNumber, Workers, math::Fx};

use super::{
    field_cache::FieldCache, ground_cache::GroundCache, hit_buffers::HitBuffers, seats::Seats, slot_shares::SlotShares,
    spot_swapper::SpotSwapper, sweep_buffers::SweepBuffers, tie_breaks::TieBreaks, type_table::TypeTable,
};
use crate::{
    fog::FogUpdater,
    map::{Map, SizeClass},
    neighbours::Grid,
    revision::Behaviour,
    routes::{CorridorSearch, Terrain},
    rules::{Rules, Stats, UnitTypeId, whole_turns},
    setup::Setup,
    world::{KnownStructure, Units, World, flag},
};

/// On a map of more cells, the analysis for a type that is trained later would make that turn late.
const SMALL_MAP_CELLS: i32 = 128 * 128;

/// What a [`World`] computes from its setup, and its scratch space. A clone shares the rules, and the analysis of the
/// map until a building changes it.
#[derive(Clone)]
pub struct Context {
    pub(crate) workers: Workers,
    pub(crate) revision: u32,

    // These never change during a match.
    pub(crate) behaviour: Behaviour,
    pub(crate) slot_shares: SlotShares,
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
        let behaviour = Behaviour::of(game.revision);
        Self {
            behaviour,
            slot_shares: SlotShares::new(setup.terms.players, &game.armies),
            workers: workers.clone(),
            revision: game.revision,
            types: TypeTable::new(&game.rules, setup.terms.rate, behaviour),
            tie_breaks: TieBreaks::new(setup.seed),
            ground: GroundCache::new(
                Terrain::new(&game.map).for_behaviour(behaviour),
                &seats,
                behaviour.hides_unseen_ground && game.rules.fog,
            ),
            fields: FieldCache::default(),
            search: CorridorSearch::new(behaviour),
            spot_swapper: SpotSwapper::default(),
            grid: Grid::new(behaviour.searches_locally),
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

    /// A unit looks around once in this many turns, which is a power of two and at most 0.4 s.
    pub(crate) fn turns_between_looks(&self) -> u32 {
        1 << (self.rate().per_second() * 2 / 5).ilog2()
    }

    #[inline]
    pub(crate) fn terrain(&self) -> &Terrain {
        self.ground.terrain()
    }

    /// The ground as a player's team knows it.
    #[inline]
    pub(crate) fn terrain_of(&self, owner: u8) -> &Terrain {
        self.ground.known_to(self.team_of(owner))
    }

    #[inline]
    pub(crate) fn stats(&self, kind: u8) -> &Stats {
        &self.types.stats()[usize::from(kind)]
    }

    #[inline]
    pub(crate) fn team_of(&self, owner: u8) -> u8 {
        self.seats.teams()[usize::from(owner)]
    }

    /// Analyses the map now for the units that can be in the match, so that no turn has to wait for that.
    pub(crate) fn analyse_ground_for(&self, world: &World, kinds: &[UnitTypeId]) {
        let mut is_wanted = [false; SizeClass::COUNT];
        let (width, height) = self.terrain().size();
        let may_train = width * height > SMALL_MAP_CELLS && world.players.iter().any(|player| player.buildings > 0);
        let may_build =
            width * height > SMALL_MAP_CELLS && kinds.iter().any(|kind| !self.rules()[*kind].builds.is_empty());
        let trained = self.rules().types.iter().flat_map(|unit| &unit.trains).filter(|_| may_train || may_build);
        for stats in kinds.iter().chain(trained).map(|kind| self.stats(kind.0)).filter(|stats| stats.can_move()) {
            (is_wanted[0], is_wanted[usize::from(stats.body.class.0)]) = (true, true);
        }
        for class in (0..).map(SizeClass).zip(is_wanted).filter_map(|(class, is_wanted)| is_wanted.then_some(class)) {
            for team in 0..self.seats.team_count() as u8 {
                self.ground.known_to(team).layer(class);
            }
        }
    }

    /// Updates every cache that depends on buildings and deposits. The world may be another than on the last call.
    pub(crate) fn sync_structures(&mut self, world: &World) {
        let grid = self.terrain().sectors();
        self.ground.sync(world, &self.types, &self.seats, |team, squares| {
            self.fields.forget_crossing(team, &grid.around(squares.iter().copied(), SizeClass::LARGEST.0));
        });
    }

    /// Builds the fields of the groups' new routes, and swaps spots in their formations if that is due.
    pub(crate) fn refresh_fields(&mut self, world: &mut World, turn: TurnNumber) {
        self.fields.refresh(turn, &world.groups, &self.ground, &self.seats, self.behaviour, &self.workers);
        if SpotSwapper::is_due(turn, self.rate()) {
            let terrain_of = |owner: u8| &**self.ground.known_to(self.seats.teams()[usize::from(owner)]);
            self.spot_swapper.swap_spots(&mut world.units, &world.groups, &self.fields, terrain_of);
        }
    }

    /// Sorts the units and the buildings by their places.
    pub(crate) fn refresh_grids(&mut self, units: &Units) {
        self.grid.rebuild(units, flag::BODY, self.types.stats(), self.seats.teams(), &self.workers);
        self.ground.refresh_grid(units, &self.types, &self.seats, &self.workers);
    }
}
