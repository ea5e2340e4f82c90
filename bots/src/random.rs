//! A bot that gives random orders.
//!
//! Each order goes to the k own units that are nearest to a random one, where k is log-uniform from 1 to 200.

use std::ops::RangeInclusive;

use phalanx_engine::{
    Rng,
    math::{Fx, Vec2},
};
use phalanx_rts::{Cell, Order, Point, Unit, UnitId};

use super::{
    Bot, Briefing, MAX_ORDERS, Orders, View,
    bot::{decode, encode},
};

/// The orders a minute that [`RandomBot`] can give.
pub const APM_RANGE: RangeInclusive<u32> = 0..=60_000;
const LARGEST_SELECTION: u32 = 200;
const LONGEST_BURST: u32 = 8;
/// Orders in a burst come this many times as fast as the mean. It is also the number of ticks in a mean gap.
const HASTE: u64 = 4;

/// Gives orders in bursts, each to the k own units nearest a random one, with k log-uniform from 1 to 200.
///
/// Six in ten are attack-moves on a random enemy in sight, or else on an enemy's start in the fog, or on any place. The rest are moves, attacks, stops and holds.
/// It has a generator of its own and uses no floats, so one seed gives one match on every platform.
#[derive(Clone, Debug)]
pub struct RandomBot {
    rng: Rng,
    apm: u64,
    turns_per_minute: u64,
    has_acted: bool,
    /// The ticks of the present burst's orders that are still to come.
    burst: std::ops::Range<u64>,
    /// Each burst falls somewhere in a slot as long as its orders' mean gaps, which keeps the rate exact.
    slot_end: u64,
}

impl Bot for RandomBot {
    fn save(&mut self) -> Vec<u8> {
        encode(&(&self.rng, self.has_acted, &self.burst, self.slot_end))
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), String> {
        decode(saved).map(|memory| (self.rng, self.has_acted, self.burst, self.slot_end) = memory)
    }

    fn act(&mut self, view: &View, orders: &mut Orders) {
        let turn = u64::from(view.turn);
        // A player who returns does not make up for the orders that they have missed.
        while !self.has_acted && self.take_tick_before(self.ticks_before(turn)).is_some() {}
        self.has_acted = true;
        let now = self.ticks_before(turn + 1);
        for _ in 0..std::iter::from_fn(|| self.take_tick_before(now)).count().min(MAX_ORDERS) {
            orders.give(select(&mut self.rng, &view.own), self.choose_order(view));
        }
        let due = ((self.burst.start + 1) * self.turns_per_minute).saturating_sub(1).checked_div(self.apm * HASTE);
        orders.sleep(due.map_or(u32::MAX, |due| due.saturating_sub(turn) as u32));
    }
}

impl RandomBot {
    /// A bot that gives the briefing's `apm` orders a minute, as far as [`APM_RANGE`] allows.
    pub fn new(briefing: &Briefing) -> Self {
        Self {
            rng: briefing.rng(),
            apm: briefing.apm.min(*APM_RANGE.end()).into(),
            turns_per_minute: 60 * u64::from(briefing.terms.rate.per_second()),
            has_acted: false,
            burst: 0..0,
            slot_end: 0,
        }
    }

    fn ticks_before(&self, turn: u64) -> u64 {
        turn * self.apm * HASTE / self.turns_per_minute
    }

    fn take_tick_before(&mut self, now: u64) -> Option<u64> {
        if self.burst.is_empty() {
            let length = u64::from(1 + self.rng.below(LONGEST_BURST));
            let start = self.slot_end + u64::from(self.rng.below((length * (HASTE - 1)) as u32 + 1));
            (self.burst, self.slot_end) = (start..start + length, self.slot_end + length * HASTE);
        }
        (self.burst.start < now).then(|| self.burst.next())?
    }

    fn choose_order(&mut self, view: &View) -> Order {
        let (map, rng) = (&view.briefing.map, &mut self.rng);
        let anywhere = Cell::new(rng.below(map.width()) as i32, rng.below(map.height()) as i32).centre();
        let hidden_starts = view.enemy_starts().filter(|start| !view.fog.shows(*start, Fx::HALF));
        choose_order(rng, anywhere, &view.enemies, hidden_starts)
    }
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> Option<T> {
    items.get(rng.below(items.len() as u32) as usize).copied()
}

pub(crate) fn select(rng: &mut Rng, own: &[Unit]) -> Vec<UnitId> {
    let Some(centre) = pick(rng, own).map(|unit| unit.position) else { return Vec::new() };
    let count = (selection_size(rng) as usize).min(own.len());
    let nearness = |unit: &Unit| ((unit.position - centre).length_squared_bits(), unit.id);
    let mut ranked: Vec<_> = own.iter().map(nearness).collect();
    ranked.select_nth_unstable(count - 1);
    ranked[..count].iter().map(|(_, id)| *id).collect()
}

/// Each size is as likely as its reciprocal.
fn selection_size(rng: &mut Rng) -> u32 {
    loop {
        let size = 1 + rng.below(LARGEST_SELECTION);
        if rng.below(size) == 0 {
            return size;
        }
    }
}

/// `enemies` are those in sight, and `hidden_starts` the enemies' starts in the fog.
pub(crate) fn choose_order(
    rng: &mut Rng,
    anywhere: Vec2,
    enemies: &[Unit],
    hidden_starts: impl Iterator<Item = Vec2>,
) -> Order {
    match (rng.below(20), pick(rng, enemies)) {
        (0, _) => Order::Stop,
        (1, _) => Order::Hold,
        (2..=3, Some(enemy)) => Order::Attack(enemy.id),
        (2..=7, _) => Order::Move(Point::near(anywhere)),
        (_, Some(enemy)) => Order::AttackMove(Point::near(enemy.position)),
        (_, None) => Order::AttackMove(Point::near(pick(rng, &Vec::from_iter(hidden_starts)).unwrap_or(anywhere))),
    }
}
