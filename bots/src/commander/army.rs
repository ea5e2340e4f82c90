//! Scouting, defending and attacking.

use phalanx_engine::math::{Fx, Vec2};
use phalanx_rts::{Cell, Command, Medium, Order, Point, Selection, Unit, Visibility};

use super::{Census, Commander, distance, is_near, power::power};
use crate::{Orders, View};

/// A raid this near to the post is fought whatever its strength. One farther off is met only at these odds.
const POST_RADIUS: i32 = 7;
const SALLY_ODDS: f64 = 1.2;
/// An enemy this near to a building is an attack on it.
const PERIMETER: i32 = 11;
/// With no income for this many seconds, there is nothing to wait for.
const PATIENCE: u32 = 45;
/// A fighter this near to a marker stays where it is.
const MARKER_RADIUS: i32 = 4;
/// When it does not know where the enemy is, its fighters search in this many parties.
const SEARCH_PARTIES: usize = 4;

fn is_heading_for(unit: &Unit, place: Vec2) -> bool {
    matches!(unit.order, Some(Order::AttackMove(point)) if is_near(point.position(), place, 5))
}

pub(super) fn is_idle(unit: &Unit) -> bool {
    unit.order.is_none() && unit.target.is_none()
}

fn flies(view: &View, unit: &Unit) -> bool {
    view.rules()[unit.unit_type].medium == Medium::Air
}

impl Commander {
    /// Whether a fighter has set out with a wave.
    pub(super) fn is_away(&self, unit: &Unit) -> bool {
        self.away.binary_search(&unit.id).is_ok()
    }

    /// Those at home meet the nearest intruder. Workers join in when there are too few.
    pub(super) fn defend(&mut self, view: &View, census: &mut Census<'_>, orders: &mut Orders) {
        let is_intruder =
            |enemy: &&Unit| census.buildings.iter().any(|it| is_near(it.position, enemy.position, PERIMETER));
        let is_threat =
            |enemy: &&Unit| Some(enemy.player) != view.briefing.creeps || view.rules()[enemy.unit_type].is_unit();
        // On a small map the enemy's whole base lies within the perimeter.
        let is_at_its_home = |enemy: &&Unit| {
            let (kind, here) = (&view.rules()[enemy.unit_type], distance(enemy.position, census.home));
            (kind.is_worker() || kind.is_building())
                && view.enemy_starts().any(|it| distance(it, enemy.position) < here)
        };
        let intruders: Vec<&Unit> =
            view.enemies.iter().filter(is_threat).filter(is_intruder).filter(|it| !is_at_its_home(it)).collect();
        let Some(place) = intruders.iter().map(|it| it.position).min_by_key(|it| distance(*it, census.home)) else {
            return;
        };
        let place = self.stand(view, census, &intruders, place);
        let at_home = |unit: &mut &Unit| !self.is_away(unit) || is_near(unit.position, place, 20);
        let guards: Vec<&Unit> = census.fighters.extract_if(.., at_home).collect();
        let called = guards.iter().filter(|unit| unit.target.is_none() && !is_heading_for(unit, place));
        orders.give(called.map(|unit| unit.id), Order::AttackMove(Point::near(place)));

        let raiders = intruders.iter().filter(|it| is_near(it.position, place, 8) && !flies(view, it)).count();
        let militia = census.workers.iter().filter(|it| matches!(it.order, Some(Order::AttackMove(_)))).count();
        let is_in_range = self.militia_range.is_none_or(|range| is_near(place, census.home, range));
        let wanted = if is_in_range { (3 * raiders).saturating_sub(3 * guards.len() + militia) } else { 0 };
        let drafted: Vec<_> =
            (0..wanted).map_while(|_| census.draft(place, |it| is_near(it.position, place, 12))).collect();
        orders.give(drafted.iter().map(|worker| worker.id), Order::AttackMove(Point::near(place)));
    }

    /// Where to meet a raid that has come to `place`: under the towers of its post, if the raid is the stronger and has not reached them.
    fn stand(&self, view: &View, census: &Census<'_>, raid: &[&Unit], place: Vec2) -> Vec2 {
        let Some(post) = self.post else { return place };
        let strength = |units: &[&Unit]| power(view, units.iter().copied());
        let is_upon_it = [post, census.home].into_iter().any(|it| is_near(place, it, POST_RADIUS));
        if is_upon_it || strength(&census.fighters) > SALLY_ODDS * strength(raid) { place } else { post }
    }

    /// One worker looks at the nearest enemy's start, and at the ground to either side, where free deposits tend to be.
    pub(super) fn scout(&mut self, view: &View, census: &mut Census<'_>, orders: &mut Orders) {
        let is_due = !self.has_scouted && view.turn >= self.plan.scouts_at * view.briefing.terms.rate.per_second();
        let Some(enemy) = view.enemy_starts().min_by_key(|it| distance(*it, census.home)).filter(|_| is_due) else {
            return;
        };
        let Some(scout) = census.draft(enemy, |worker| worker.load.is_none()) else { return };
        self.has_scouted = true;
        let (half, home) = ((enemy - census.home) / 2, census.home);
        let side = half.perpendicular() * if self.rng.below(2) == 0 { 1 } else { -1 };
        let doorstep = enemy - half.limited_to(Fx::from_int(9));
        orders.give([scout.id], Order::Move(Point::near(doorstep)));
        for stop in [home + half + side, home] {
            orders.queue([scout.id], Order::Move(Point::near(stop)));
        }
    }

    /// Whether waiting would make its army no larger.
    pub(super) fn cannot_grow(&self, view: &View, census: &Census<'_>) -> bool {
        let rate = view.briefing.terms.rate.per_second();
        let is_spent = census.buildings.is_empty() || view.turn > self.last_income + PATIENCE * rate;
        is_spent || view.player.supply_used + 4 >= view.rules().max_supply
    }

    pub(super) fn attack(&mut self, view: &View, census: &Census<'_>, orders: &mut Orders) {
        self.away.retain(|id| {
            view.own.binary_search_by_key(&id.slot(), |unit| unit.id.slot()).is_ok_and(|it| view.own[it].id == *id)
        });
        let waiting: Vec<&Unit> = census.fighters.iter().filter(|unit| !self.is_away(unit)).copied().collect();
        if waiting.len() >= self.plan.wave || self.cannot_grow(view, census) || self.away.len() >= self.plan.wave {
            self.away.extend(waiting.iter().map(|unit| unit.id));
            self.away.sort_unstable();
        }
        let free: Vec<&Unit> = census.fighters.iter().copied().filter(|it| is_idle(it) && self.is_away(it)).collect();
        let Some(from) = free.first().map(|unit| unit.position) else { return };
        let ids = |party: &[&Unit]| party.iter().map(|unit| unit.id).collect::<Vec<_>>();
        // A game's logic says with a marker where the match is decided.
        if let Some(marker) = view.board.markers.first() {
            let away = free.iter().filter(|unit| !is_near(unit.position, marker.at, MARKER_RADIUS));
            return orders.give(away.map(|unit| unit.id), Order::AttackMove(Point::near(marker.at)));
        }
        match self.objective(view, from) {
            Some(order @ Order::Attack(_)) => {
                let can_strike = |unit: &&&Unit| view.rules()[unit.unit_type].can_strike(Medium::Land);
                orders.give(free.iter().filter(can_strike).map(|unit| unit.id), order);
            }
            Some(order) => {
                // The fast would otherwise arrive alone.
                let speeds = free.iter().map(|unit| view.rules()[unit.unit_type].speed);
                let is_mixed = speeds.clone().max() > speeds.min().map(|slowest| slowest * 2);
                let Ok(command) = Selection::new(ids(&free)).map(|units| Command::new(units, order)) else { return };
                orders.push(if is_mixed { command.in_formation() } else { command });
            }
            None => {
                for party in free.chunks(free.len().div_ceil(SEARCH_PARTIES)) {
                    orders.give(ids(party), Order::AttackMove(Point::near(self.unseen_place(view))));
                }
            }
        }
    }

    fn objective(&self, view: &View, from: Vec2) -> Option<Order> {
        // Creeps and walls are fought when they are in the way, and what flies is left to the attack-move.
        let matters = |unit: &&Unit| {
            Some(unit.player) != view.briefing.creeps && !view.rules()[unit.unit_type].expendable && !flies(view, unit)
        };
        let nearest =
            |units: &[Unit]| units.iter().filter(matters).min_by_key(|unit| distance(unit.position, from)).copied();
        let charge = |place: Vec2| Order::AttackMove(Point::near(place));
        let unexplored = view.enemy_starts().filter(|it| view.fog.at(Cell::of(*it)) == Visibility::Hidden);
        match (nearest(&view.enemies), nearest(&view.enemy_buildings)) {
            // It stands idle so near only if something is in the way, and an attack finds a route.
            (Some(enemy), _) if is_near(enemy.position, from, 12) => Some(Order::Attack(enemy.id)),
            (_, Some(enemy)) | (Some(enemy), None) => Some(charge(enemy.position)),
            (None, None) => unexplored.min_by_key(|start| distance(*start, from)).map(charge),
        }
    }

    /// The least known of a few random places on the ground.
    pub(super) fn unseen_place(&mut self, view: &View) -> Vec2 {
        let places = (0..12).map(|_| self.anywhere(view));
        places
            .min_by_key(|cell| (!view.briefing.map.is_walkable(*cell), view.fog.at(*cell)))
            .unwrap_or_default()
            .centre()
    }
}
