//! Where the next depot goes: beside free deposits, once no creeps guard them.

use phalanx_engine::math::Vec2;
use phalanx_rts::{Cell, Footprint, Order, Point, Unit, UnitTypeId, Visibility};
use serde::{Deserialize, Serialize};

use super::{Census, Commander, army::is_idle, building::has_room, distance, economy::SHORT_HAUL, is_near};
use crate::{Orders, View};

/// Creeps this near to each other are one camp.
const CAMP_RADIUS: i32 = 3;
/// A builder who works this near to a camp is attacked.
const GUARDED: i32 = 10;
const MAX_CAMPS: usize = 256;

/// Where it has last seen armed creeps. It would otherwise send one builder after another to die there.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct CreepCamps(Vec<Vec2>);

impl CreepCamps {
    pub fn update(&mut self, view: &View) {
        self.0.retain(|camp| view.fog.at(Cell::of(*camp)) != Visibility::Visible);
        let is_guard = |it: &&Unit| Some(it.player) == view.briefing.creeps && view.rules()[it.unit_type].damage > 0;
        for creep in view.enemies.iter().filter(is_guard) {
            if self.0.len() < MAX_CAMPS && !self.is_within(creep.position, CAMP_RADIUS) {
                self.0.push(creep.position);
            }
        }
    }

    fn is_within(&self, place: Vec2, cells: i32) -> bool {
        self.0.iter().any(|camp| is_near(*camp, place, cells))
    }
}

impl Commander {
    /// The nearest deposit that no known depot serves, and no creeps guard.
    pub(super) fn free_deposit<'a>(&self, view: &'a View, census: &Census<'_>) -> Option<&'a Unit> {
        let known = census.buildings.iter().copied().chain(&view.allies).chain(&view.enemy_buildings);
        let depots = known.filter(|unit| view.rules()[unit.unit_type].depot);
        let is_served = |it: &Unit| depots.clone().any(|depot| is_near(depot.position, it.position, SHORT_HAUL));
        let free = view.deposits.iter().filter(|it| !is_served(it) && !self.camps.is_within(it.position, GUARDED));
        free.min_by_key(|deposit| distance(deposit.position, census.home))
    }

    /// Sends its idle fighters, if they are half a wave, against the nearest camp that guards a deposit.
    pub(super) fn clear_camp(&self, view: &View, census: &mut Census<'_>, orders: &mut Orders) {
        let guards = |camp: &&Vec2| view.deposits.iter().any(|it| is_near(it.position, **camp, GUARDED));
        let Some(camp) = self.camps.0.iter().filter(guards).min_by_key(|it| distance(**it, census.home)) else {
            return;
        };
        let waits = |it: &Unit| is_idle(it) && !self.is_away(it);
        if census.fighters.iter().filter(|it| waits(it)).count() >= self.plan.wave / 2 {
            let party = census.fighters.extract_if(.., |it| waits(it));
            orders.give(party.map(|it| it.id), Order::AttackMove(Point::near(*camp)));
        }
    }

    /// It judges a site by its middle and breaks ties towards home, so that mirrored starts choose mirrored sites.
    pub(super) fn site_for_depot(&self, view: &View, census: &Census<'_>, kind: UnitTypeId) -> Option<Vec2> {
        let (first, size) = (self.free_deposit(view, census)?.position, view.rules()[kind].size()?);
        let field = view.deposits.iter().filter(|deposit| is_near(deposit.position, first, SHORT_HAUL));
        let haul = |at: Vec2| field.clone().map(|deposit| distance(deposit.position, at)).sum::<u64>();
        let mut sites =
            Vec::from_iter(Footprint::around(first, 17).cells().map(|it| Footprint::around(it.centre(), size)));
        sites.sort_by_cached_key(|site| (haul(site.centre()), distance(site.centre(), census.home)));
        sites.into_iter().find(|site| has_room(view, census, *site, 2)).map(Footprint::centre)
    }
}
