//! The built-in scenario with an economy: a base for each player on a ring, and free sites between them.

use phalanx_engine::{
    PlayerId, SetupError, Terms,
    math::{Angle, Fx, Vec2},
};

use super::armies::{Army, NEUTRAL, Setup};
use crate::{
    map::{Cell, Footprint, Map, SizeClass},
    routes::Terrain,
    rules::{Faction, Rules, SkirmishStart, UnitTypeId},
};

/// The free cells between a base and its deposits.
const YARD: i32 = 4;
/// How far from its place on the ring a site may move to find room, in strides.
const MAX_SITE_SHIFT: i32 = 96;

impl Setup {
    /// Gives each player the rules' `[skirmish]` start, or that of their faction, on a ring around the middle of the map.
    ///
    /// Between each two players, where there is room, lies a free site with the same deposits.
    pub fn skirmish(map: Map, rules: Rules, players: u8) -> Result<Self, SetupError> {
        Terms::new(players).check()?;
        rules.check().map_err(|fault| SetupError::new(fault.to_string()))?;
        let start = rules.skirmish.as_ref().ok_or_else(|| SetupError::new("the rules have no [skirmish] table"))?;
        let starts = starts_by_faction(&rules, start);
        // The factions are not known yet, so each site has room for the largest base.
        let largest = starts.iter().map(|(_, start)| start).max_by_key(|start| rules[start.base].size());
        let mut finder = SiteFinder::new(&map, &rules, largest.unwrap_or(start));
        let bearing = |step: u32| Angle::fraction(5, 8) + Angle::fraction(step, 2 * u32::from(players));
        let (mut armies, mut deposits) = (Vec::new(), Vec::new());
        for player in Terms::new(players).seats() {
            let no_room = || {
                SetupError::new(format!(
                    "the map has no room for the base of player {player}, with {YARD} free cells all round, and its \
                     deposits: use a more open map, fewer players, or fewer `deposits` in the rules' [skirmish]"
                ))
            };
            let direction = bearing(2 * u32::from(player.0));
            let site =
                [1, 4, 16].into_iter().find_map(|stride| finder.claim_site(direction, stride)).ok_or_else(no_room)?;
            for (faction, start) in &starts {
                armies.extend(site.armies(&rules, start, player).map(|army| Army { faction: faction.clone(), ..army }));
            }
            deposits.extend(site.deposits);
        }
        let between = (0..u32::from(players)).filter_map(|seat| finder.claim_site(bearing(2 * seat + 1), 1));
        deposits.extend(between.flat_map(|site| site.deposits));
        armies.extend(deposits.into_iter().map(|(kind, at)| Army::new(NEUTRAL, &rules[kind].name, 1, at.centre())));
        Ok(Self::new(map, rules, armies))
    }

    /// The armies with which a player begins a skirmish at a place of the map's own choosing, for each faction.
    pub fn skirmish_start(map: &Map, rules: &Rules, player: PlayerId, at: Vec2) -> Result<Vec<Army>, SetupError> {
        let usual = rules.skirmish.as_ref().ok_or_else(|| SetupError::new("the rules have no [skirmish] table"))?;
        rules.check().map_err(|fault| SetupError::new(fault.to_string()))?;
        let middle = Vec2::from_ints(map.width() as i32, map.height() as i32) / 2;
        let mut armies = Vec::new();
        for (faction, start) in starts_by_faction(rules, usual) {
            let base = Footprint::around(at, rules[start.base].size().unwrap_or(1));
            let site = Site { base, outwards: (middle - at).direction_and_length().0, deposits: Vec::new() };
            armies.extend(site.armies(rules, &start, player).map(|army| Army { faction: faction.clone(), ..army }));
        }
        Ok(armies)
    }

    /// The side of a [generated](Map::generate) map with room for a skirmish of this many players.
    pub fn skirmish_map_side(players: u8) -> u32 {
        (32 * u32::from(players)).clamp(96, 384)
    }
}

/// The start of each faction, with its name. Rules without factions have one start, without a name.
fn starts_by_faction(rules: &Rules, usual: &SkirmishStart) -> Vec<(Option<String>, SkirmishStart)> {
    let start_of = |faction: &Faction| {
        let units = faction.units.as_ref().unwrap_or(&usual.units).clone();
        (Some(faction.name.clone()), SkirmishStart { base: faction.base.unwrap_or(usual.base), units, ..usual.clone() })
    };
    if rules.factions.is_empty() { vec![(None, usual.clone())] } else { rules.factions.iter().map(start_of).collect() }
}

struct Site {
    base: Footprint,
    /// The side of the base on which the units stand.
    outwards: Vec2,
    deposits: Vec<(UnitTypeId, Footprint)>,
}

impl Site {
    fn armies<'a>(
        &self,
        rules: &'a Rules,
        start: &'a SkirmishStart,
        player: PlayerId,
    ) -> impl Iterator<Item = Army> + use<'a> {
        let yard = self.base.centre() + self.outwards * (rules[start.base].radius() + Fx::ONE);
        let units = start
            .units
            .iter()
            .map(move |(kind, count)| Army::new(player, &rules[*kind].name, *count, Cell::of(yard).centre()));
        [Army::new(player, &rules[start.base].name, 1, self.base.centre())].into_iter().chain(units)
    }
}

/// Searches the map for places with room for a base and its deposits.
struct SiteFinder<'a> {
    rules: &'a Rules,
    start: &'a SkirmishStart,
    terrain: Terrain,
    middle: Vec2,
    /// The bases so far, with their deposits and the ground between.
    claimed: Vec<Footprint>,
    /// Offsets from a place on the ring, nearest first.
    offsets: Vec<Cell>,
}

impl<'a> SiteFinder<'a> {
    fn new(map: &Map, rules: &'a Rules, start: &'a SkirmishStart) -> Self {
        let max_shift = MAX_SITE_SHIFT.min(map.width().max(map.height()) as i32 / 2);
        let mut offsets: Vec<Cell> =
            Footprint::around(Cell::default().centre(), 1).grown(max_shift as u8).cells().collect();
        offsets.sort_by_key(|offset| offset.distance_squared(Cell::default()));
        let middle = Vec2::from_ints(map.width() as i32, map.height() as i32) / 2;
        Self { rules, start, terrain: Terrain::new(map), middle, claimed: Vec::new(), offsets }
    }

    /// Opposite bearings search in opposite directions, so a map that looks the same turned half round gets equal
    /// sites. A longer `stride` searches more of the map, less closely.
    fn claim_site(&mut self, bearing: Angle, stride: i32) -> Option<Site> {
        let outwards = bearing.direction();
        let wanted = self.middle + Vec2::new(outwards.x * self.middle.x, outwards.y * self.middle.y) * Fx::ratio(4, 5);
        let sign = if bearing.0 < 1 << 15 { stride } else { -stride };
        let places = self.offsets.iter().map(|offset| wanted + Vec2::from_ints(offset.x, offset.y) * sign);
        let site = places.into_iter().find_map(|place| self.try_site(place, bearing))?;
        self.claimed.push(site.base.grown(YARD as u8 + 2));
        self.claimed.extend(site.deposits.iter().map(|(_, square)| square.grown(1)));
        Some(site)
    }

    fn is_free(&self, square: Footprint) -> bool {
        let layer = self.terrain.layer(SizeClass::SMALLEST);
        square.cells().all(|cell| self.terrain.admits(cell, SizeClass::SMALLEST))
            && layer.island_of(square.corner()) == layer.largest_island()
            && !self.claimed.iter().any(|other| other.overlaps(square))
    }

    /// The deposits fan out behind the base, in rings if they are many, each with a free cell all round it.
    fn try_site(&self, place: Vec2, bearing: Angle) -> Option<Site> {
        let size = |kind: UnitTypeId| self.rules[kind].size().unwrap_or(1);
        let base =
            Some(Footprint::around(place, size(self.start.base))).filter(|it| self.is_free(it.grown(YARD as u8)))?;
        let swings = (0..64).map(|step: u32| {
            let swing = Angle::fraction(step.div_ceil(2), 64);
            if step.is_multiple_of(2) { bearing + swing } else { bearing - swing }
        });
        let mut deposits: Vec<(UnitTypeId, Footprint)> = Vec::new();
        for kind in self.start.deposits.iter().flat_map(|(kind, count)| (0..*count).map(|_| *kind)) {
            let distance = Fx::from_int(YARD + 1) + Fx::ratio(i32::from(size(self.start.base) + size(kind)), 2);
            let rings = (0..4).map(|ring| distance + Fx::from_int(ring * (i32::from(size(kind)) + 2)));
            let offsets = rings.flat_map(|distance| swings.clone().map(move |it| it.direction() * distance));
            let mut squares = offsets.map(|offset| Footprint::around(base.centre() + offset, size(kind)));
            let others = || deposits.iter().map(|(_, square)| *square).chain([base]);
            let square =
                squares.find(|it| self.is_free(it.grown(1)) && !others().any(|other| other.overlaps(it.grown(1))))?;
            deposits.push((kind, square));
        }
        Some(Site { base, outwards: bearing.direction(), deposits })
    }
}
