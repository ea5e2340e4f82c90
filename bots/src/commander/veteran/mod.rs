//! The built-in `veteran`. It runs its economy as the other commanders do, and leads its army by what it has seen.

mod intel;
mod tactics;

use phalanx_engine::{
    TurnNumber,
    math::{Fx, Vec2},
};
use phalanx_rts::{Order, Point, Unit};
use serde::{Deserialize, Serialize};

use self::{
    intel::{Intel, tower_power},
    tactics::Tactics,
};
use super::{Census, Commander, Plan, distance, is_near, power::power};
use crate::{
    Bot, Briefing, Orders, View,
    bot::{decode, encode},
};

/// Units this near to the middle of the army count for its fight.
const FIGHT_RADIUS: i32 = 14;
/// It looks at the enemy's base again after this many seconds.
const SCOUTING_GAP: u32 = 75;
/// It attacks with at least this many fighters, at these odds against the towers and the army that it knows of. An army has grown since
/// it was seen, and grows on while the attack is on its way.
const SMALLEST_ARMY: usize = 4;
const ODDS_AGAINST_TOWERS: f64 = 1.1;
const ODDS_AGAINST_ARMY: f64 = 1.8;
/// It retreats from enemies who have this many times its power.
const RETREAT_ODDS: f64 = 2.0;
/// A fighter that is this far ahead of the army's middle waits for it.
const MAX_LEAD: i32 = 7;
/// It trains a guard each so many seconds before it has seen a threat, up to `MAX_GUARDS`.
const SECONDS_PER_GUARD: u32 = 25;
const MAX_GUARDS: u32 = 3;
/// An enemy who starts this near is a neighbour.
const NEIGHBOURHOOD: i32 = 24;

/// How it begins a match.
struct Opening {
    workers_per_school: usize,
    /// It trains this many workers before any fighter.
    first_workers: usize,
    /// The second from which it wants guards.
    guards_from: u32,
    /// From its home to its post, in cells.
    post_distance: i32,
    militia_range: Option<i32>,
    scouts: bool,
    builds_tower_first: bool,
}

const FROM_AFAR: Opening = Opening {
    workers_per_school: 5,
    first_workers: 8,
    guards_from: 60,
    post_distance: 5,
    militia_range: None,
    scouts: true,
    builds_tower_first: false,
};
/// It arms at once. A tower decides a brawl of workers, which would otherwise be a matter of luck.
const BESIDE_A_NEIGHBOUR: Opening = Opening {
    workers_per_school: 3,
    first_workers: 3,
    guards_from: 20,
    post_distance: 2,
    militia_range: Some(8),
    scouts: false,
    builds_tower_first: true,
};

/// A bot that scouts, trains what counters the enemies that it has seen, focuses its fire, and retreats from a fight that it would lose.
#[derive(Clone, Debug)]
pub struct Veteran {
    commander: Commander,
    memory: Memory,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Memory {
    intel: Intel,
    tactics: Tactics,
    is_attacking: bool,
    /// The turn from which it next looks at its economy and its plan, and the one until which its army only runs.
    plans_at: TurnNumber,
    retreats_until: TurnNumber,
}

fn middle(units: &[&Unit]) -> Option<Vec2> {
    let sum = units.iter().map(|unit| unit.position.to_f32()).fold([0.0; 2], |[x, y], at| [x + at[0], y + at[1]]);
    let [x, y] = sum.map(|part| Fx::from_f64(f64::from(part) / units.len().max(1) as f64));
    // The mean itself may lie in a wall.
    units.iter().map(|unit| unit.position).min_by_key(|at| distance(*at, Vec2::new(x, y)))
}

impl Veteran {
    /// It plays any faction, like the other commanders.
    pub fn new(briefing: &Briefing) -> Self {
        let plan = Plan { workers: 30, workers_per_school: 5, towers: 1, depots: 1, scouts_at: 40, wave: 1 };
        Self { commander: Commander { schools_wanted: 5, ..Commander::new(briefing, plan) }, memory: Memory::default() }
    }

    fn plan(&mut self, view: &View, orders: &mut Orders) {
        let (Self { commander, memory }, rate) = (&mut *self, view.briefing.terms.rate.per_second());
        let Some(mut census) = Census::take(view, &commander.roles) else { return };
        let (own, enemy) = (power(view, census.fighters.iter().copied()), memory.intel.army_power(view));
        commander.favourites = memory.intel.counters(view, &commander.roles.fighters);
        commander.roles.budget_for(view.rules(), commander.favourites.first().copied());
        let enemy_start = view.enemy_starts().min_by_key(|it| distance(*it, census.home)).unwrap_or(census.home);
        let opening = if is_near(enemy_start, census.home, NEIGHBOURHOOD) { BESIDE_A_NEIGHBOUR } else { FROM_AFAR };
        let guards = (view.turn / rate).saturating_sub(opening.guards_from).div_ceil(SECONDS_PER_GUARD).min(MAX_GUARDS);
        let is_exposed = enemy > own || census.fighters.len() < guards as usize;
        commander.is_arming = is_exposed && census.worker_count >= opening.first_workers;
        commander.post =
            Some(census.home + (enemy_start - census.home).limited_to(Fx::from_int(opening.post_distance)));
        (commander.plan.workers_per_school, commander.militia_range) =
            (opening.workers_per_school, opening.militia_range);
        commander.builds_tower_first = opening.builds_tower_first;
        if commander.has_scouted
            && !memory.is_attacking
            && view.turn >= (commander.plan.scouts_at + SCOUTING_GAP) * rate
        {
            (commander.has_scouted, commander.plan.scouts_at) = (false, view.turn / rate);
        }
        census.fighters.retain(|unit| !memory.tactics.is_dodging(unit.id, view.turn));
        commander.cast(view, &mut census, orders);
        commander.repair(view, &mut census, orders);
        commander.defend(view, &mut census, orders);
        if opening.scouts {
            commander.scout(view, &mut census, orders);
        }
        commander.spend(view, &mut census, orders);
        commander.employ_workers(view, &mut census, orders);
        self.lead(view, &mut census, orders);
        self.commander.escort(view, &census, orders);
    }

    /// Keeps the army at home until it is the stronger, and together on its way.
    fn lead(&mut self, view: &View, census: &mut Census<'_>, orders: &mut Orders) {
        let (Self { commander, memory }, rate) = (&mut *self, view.briefing.terms.rate.per_second());
        let Some(centre) = middle(&census.fighters) else { return };
        let must_attack = commander.cannot_grow(view, census) || !view.board.markers.is_empty();
        let is_in_fight = |unit: &&Unit| is_near(unit.position, centre, FIGHT_RADIUS);
        let own = power(view, census.fighters.iter().copied().filter(is_in_fight));
        let near_enemy = power(view, view.enemies.iter().filter(is_in_fight));
        let is_outmatched = near_enemy > RETREAT_ODDS * own && !is_near(centre, census.home, FIGHT_RADIUS);
        let post = commander.post.unwrap_or(census.home);
        if memory.is_attacking && is_outmatched && !must_attack {
            (memory.is_attacking, memory.retreats_until) = (false, view.turn + 4 * rate);
            commander.away.clear();
            return orders.give(census.fighters.iter().map(|unit| unit.id), Order::Move(Point::near(post)));
        }
        let needed = ODDS_AGAINST_TOWERS * tower_power(view) + ODDS_AGAINST_ARMY * memory.intel.army_power(view);
        let is_stronger = census.fighters.len() >= SMALLEST_ARMY && own > needed;
        memory.is_attacking |= must_attack || is_stronger && view.turn >= memory.retreats_until;
        if !memory.is_attacking {
            let strays = census
                .fighters
                .iter()
                .filter(|it| it.order.is_none() && it.target.is_none() && !is_near(it.position, post, 5));
            return orders.give(strays.map(|unit| unit.id), Order::AttackMove(Point::near(post)));
        }
        // The fast would otherwise arrive alone.
        let is_ahead = |unit: &mut &Unit| match unit.order {
            Some(Order::AttackMove(goal)) if unit.target.is_none() && near_enemy == 0.0 && !must_attack => {
                !is_near(unit.position, centre, MAX_LEAD)
                    && distance(unit.position, goal.position()) < distance(centre, goal.position())
                    && !is_near(goal.position(), centre, FIGHT_RADIUS)
            }
            _ => false,
        };
        let ahead = Vec::from_iter(census.fighters.extract_if(.., is_ahead).map(|unit| unit.id));
        orders.give(ahead, Order::Stop);
        commander.attack(view, census, orders);
    }
}

impl Bot for Veteran {
    fn save(&mut self) -> Vec<u8> {
        encode(&(self.commander.save(), &self.memory))
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), String> {
        let commander: Vec<u8>;
        (commander, self.memory) = decode(saved)?;
        self.commander.load(&commander)
    }

    fn act(&mut self, view: &View, orders: &mut Orders) {
        let rate = view.briefing.terms.rate.per_second();
        orders.sleep(if view.enemies.is_empty() { rate / 4 } else { rate / 20 });
        self.commander.learn(view);
        self.memory.intel.update(view);
        // What it has ordered does not show in the view yet, so it would order the same again.
        if !view.pending.is_empty() {
            return;
        }
        if view.turn >= self.memory.plans_at {
            self.memory.plans_at = view.turn + rate / 2;
            self.plan(view, orders);
        }
        if view.turn >= self.memory.retreats_until {
            self.memory.tactics.fight(view, &self.commander.roles.fighters, orders);
        }
    }
}
