//! The [`Context`], which holds the parts in this folder and has shortcuts to those that are read most.

use phalanx_engine::{
    MatchSetup, Rate, TurnNumber, Workers,
    math::{Fx, Vec2},
};

use super::{
    cast_buffers::CastBuffers, field_cache::FieldCache, ground_cache::GroundCache, hit_buffers::HitBuffers,
    logic_buffers::LogicBuffers, modified_types::ModifiedTypes, seats::Seats, slot_shares::SlotShares,
    spot_swapper::SpotSwapper, sweep_buffers::SweepBuffers, tie_breaks::TieBreaks, type_table::TypeTable,
};
use crate::{
    fog::FogUpdater,
    map::{Map, SizeClass},
    neighbours::{Grid, Neighbour},
    revision::Behaviour,
    routes::{CorridorSearch, Terrain},
    rules::{Attributes, Effect, Rules, Stats, UnitTypeId, coarse, whole_turns},
    setup::{Army, Setup},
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
    pub(crate) modified: ModifiedTypes,

    // These are scratch space, which carries nothing from one turn to the next.
    pub(crate) search: CorridorSearch,
    pub(crate) spot_swapper: SpotSwapper,
    /// The units on the ground, and those in the air.
    pub(crate) grid: Grid,
    pub(crate) air: Grid,
    /// For each slot, which of those it belongs in. It is used only if the rules have flying units.
    layers: Vec<u16>,
    pub(crate) sweep: SweepBuffers,
    pub(crate) hits: HitBuffers,
    pub(crate) casts: CastBuffers,
    pub(crate) logic: LogicBuffers,
    pub(crate) fog_updater: FogUpdater,
    pub(crate) known_structures: Vec<KnownStructure>,
}

impl Context {
    /// `setup` must have been checked. `armies` are those that start, and `kinds` their types.
    pub(crate) fn new(setup: &MatchSetup<Setup>, armies: &[Army], kinds: &[UnitTypeId], workers: &Workers) -> Self {
        let game = &setup.game;
        let owners = armies.iter().zip(kinds).map(|(army, kind)| (army.player, game.rules[*kind].is_vital()));
        let (mut teams, creeps) = (setup.teams(), Setup::creeps(setup));
        teams.extend(creeps.map(|_| setup.team_count() as u8));
        let seats = Seats::new(&teams, creeps, owners);
        let terrain =
            Terrain::for_mediums(&game.map, |medium| game.rules.types.iter().any(|unit| unit.medium == medium));
        let behaviour = Behaviour::of(game.revision);
        Self {
            behaviour,
            slot_shares: SlotShares::new(teams.len() as u8, armies),
            workers: workers.clone(),
            revision: game.revision,
            types: TypeTable::new(&game.rules, setup.terms.rate, behaviour),
            tie_breaks: TieBreaks::new(setup.seed),
            fog_updater: FogUpdater::new(terrain.shared_map(), &game.rules, seats.team_count()),
            ground: GroundCache::new(
                terrain.for_behaviour(behaviour),
                &seats,
                behaviour.hides_unseen_ground && game.rules.fog,
            ),
            fields: FieldCache::default(),
            modified: ModifiedTypes::default(),
            casts: CastBuffers::default(),
            logic: LogicBuffers::default(),
            search: CorridorSearch::new(behaviour),
            spot_swapper: SpotSwapper::default(),
            grid: Grid::new(behaviour.searches_locally),
            air: Grid::new(behaviour.searches_locally),
            layers: Vec::new(),
            sweep: SweepBuffers::default(),
            hits: HitBuffers::default(),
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

    /// Whether the fog is updated in this turn. That happens about five times a second, and for all teams at once, so
    /// that none sees sooner.
    pub(crate) fn refreshes_vision(&self, turn: TurnNumber) -> bool {
        (turn + 1).is_multiple_of(self.rate().per_second() / 5)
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

    /// The stats of the unit in a slot, with the modifiers that it had at the last [refresh](Self::refresh_modifiers).
    #[inline]
    pub(crate) fn stats_in(&self, units: &Units, slot: usize) -> &Stats {
        self.modified.stats_in(slot).unwrap_or_else(|| self.stats(units.kind[slot]))
    }

    /// Likewise, in cells and seconds.
    #[inline]
    pub(crate) fn attributes_in(&self, units: &Units, slot: usize) -> &Attributes {
        self.modified.attributes_in(slot).unwrap_or_else(|| self.types.attributes(units.kind[slot]))
    }

    /// Works out the modified stats. They hold for each unit that lives now, until the next call.
    pub(crate) fn refresh_modifiers(&mut self, world: &World) {
        self.modified.refresh(world, &self.types, self.behaviour);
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
        let summoned =
            self.rules().abilities.iter().flat_map(|ability| &ability.effects).filter_map(|effect| match effect {
                Effect::Spawn { unit_type, .. } if width * height > SMALL_MAP_CELLS => Some(unit_type),
                _ => None,
            });
        for stats in
            kinds.iter().chain(trained).chain(summoned).map(|kind| self.stats(kind.0)).filter(|stats| stats.can_move())
        {
            (is_wanted[stats.body.class.smallest().index()], is_wanted[stats.body.class.index()]) = (true, true);
        }
        for class in SizeClass::all().zip(is_wanted).filter_map(|(class, is_wanted)| is_wanted.then_some(class)) {
            for team in 0..self.seats.team_count() as u8 {
                self.ground.known_to(team).layer(class);
            }
        }
    }

    /// Updates every cache that depends on buildings and deposits. The world may be another than on the last call.
    pub(crate) fn sync_structures(&mut self, world: &World) {
        let grid = self.terrain().sectors();
        self.ground.sync(world, &self.types, &self.seats, |team, squares| {
            self.fields.forget_crossing(team, &grid.around(squares.iter().copied(), SizeClass::MOST_RINGS));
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

    /// Each unit, on the ground or in the air, whose edge is within a coarse `range` of a point. One may come twice.
    pub(crate) fn units_within(&self, at: Vec2, range: i32) -> impl Iterator<Item = Neighbour> {
        [&self.grid, &self.air].into_iter().flat_map(move |grid| grid.within(coarse(at.x), coarse(at.y), range))
    }

    /// Sorts the units and the buildings by their places.
    pub(crate) fn refresh_grids(&mut self, units: &Units) {
        let (stats, teams) = (self.types.stats(), self.seats.teams());
        if self.types.uses().air {
            let layer_of =
                |(flags, kind): (&u16, &u8)| (flags & flag::BODY) << u16::from(stats[usize::from(*kind)].flies);
            self.layers.clear();
            self.layers.extend(units.flags.iter().zip(units.kind.iter()).map(layer_of));
            self.grid.rebuild(units, (&self.layers, flag::BODY), stats, teams, &self.workers);
            self.air.rebuild(units, (&self.layers, flag::BODY << 1), stats, teams, &self.workers);
        } else {
            self.grid.rebuild(units, (&units.flags, flag::BODY), stats, teams, &self.workers);
        }
        self.ground.refresh_grid(units, &self.types, &self.seats, &self.workers);
    }
}
