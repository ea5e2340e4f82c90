//! The bot of the scenario `range`.

use phalanx_engine::{
    Rng, TurnNumber,
    math::{Fx, Vec2},
    rewind::{Outline, Ray},
};
use phalanx_rts::{Cell, Order, Point, Unit};

use super::{
    Bot, Briefing, Orders, View,
    bot::{decode, encode},
};

/// How far above and below the middle of its lane a runner turns round.
const STRIDE: i32 = 13;
const LANE: i32 = 32;

/// Shoots twice a second at an enemy in plain view, exactly where its view has it. Meanwhile it makes a hard target of
/// itself: its units run up and down, teleport and change their stance, and its gates open and shut.
#[derive(Clone, Debug)]
pub struct Marksman {
    rng: Rng,
    rate: u32,
    shoots_on: TurnNumber,
    dodges_on: TurnNumber,
}

impl Marksman {
    /// A bot for this seat.
    pub fn new(briefing: &Briefing) -> Self {
        Self { rng: briefing.rng(), rate: briefing.terms.rate.per_second(), shoots_on: 0, dodges_on: 0 }
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.rng.below(items.len() as u32) as usize)
    }

    /// Returns whether it had anything to shoot at.
    fn shoot(&mut self, view: &View, orders: &mut Orders) -> Option<()> {
        let armed: Vec<&Unit> = view.own.iter().filter(|unit| view.rules()[unit.unit_type].aimed.is_some()).collect();
        let shooter = self.pick(&armed)?;
        let reach = view.rules()[shooter.unit_type].aimed?.range;
        let is_near = |unit: &&Unit| (unit.position - shooter.position).is_within(reach);
        let targets: Vec<&Unit> =
            view.enemies.iter().filter(|unit| view.rules()[unit.unit_type].is_unit()).filter(is_near).collect();
        let first = self.rng.below(targets.len() as u32) as usize;
        let mut aims = targets[first..].iter().chain(&targets[..first]).map(|target| Point::near(target.position));
        let aim = aims.find(|aim| is_in_plain_view(view, shooter, aim.position()))?;
        orders.give([shooter.id], Order::AimedShot(aim, view.claim(orders)));
        Some(())
    }

    fn dodge(&mut self, view: &View, orders: &mut Orders) -> Option<()> {
        let unit = self.pick(&view.own)?;
        let (kind, leap) = (&view.rules()[unit.unit_type], Vec2::from_ints(0, [-4, 4][self.rng.below(2) as usize]));
        match kind.teleport.filter(|_| self.rng.below(2) == 0) {
            Some(_) => orders.give([unit.id], Order::Teleport(Point::near(unit.position + leap))),
            None => orders.give([unit.id], Order::Stance(*self.pick(&kind.stances)?)),
        }
        Some(())
    }
}

fn is_in_plain_view(view: &View, shooter: &Unit, point: Vec2) -> bool {
    let ray = Ray::between(shooter.position, point);
    let is_in_the_way = |building: &Unit| {
        let kind = &view.rules()[building.unit_type];
        let half =
            kind.size().filter(|_| !kind.open && building.id != shooter.id).map(|size| Fx::ratio(size.into(), 2));
        half.is_some_and(|half| ray.meets(building.position, Outline::rectangle(Vec2::new(half, half))).is_some())
    };
    ray.meets_cell(|x, y| !view.briefing.map.is_walkable(Cell::new(x, y))).is_none()
        && ![&view.own, &view.allies, &view.enemies, &view.deposits].into_iter().flatten().any(is_in_the_way)
}

fn start_running(view: &View, orders: &mut Orders) {
    let is_told = |unit: &Unit| view.pending.iter().any(|command| command.units.iter().any(|id| id == unit.id));
    let idle = view.own.iter().filter(|unit| view.rules()[unit.unit_type].speed > Fx::ZERO && !unit.is_busy());
    for unit in idle.filter(|unit| !is_told(unit)).take(super::MAX_ORDERS / 2) {
        let Cell { x, y } = Cell::of(unit.position);
        let far_end = y / LANE * LANE + LANE / 2 + if y % LANE < LANE / 2 { STRIDE } else { -STRIDE };
        orders.give([unit.id], Order::Patrol(Point::near(Cell::new(x, far_end).centre())));
    }
}

impl Bot for Marksman {
    fn save(&mut self) -> Vec<u8> {
        encode(&(&self.rng, self.shoots_on, self.dodges_on))
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), String> {
        decode(saved).map(|memory| (self.rng, self.shoots_on, self.dodges_on) = memory)
    }

    fn act(&mut self, view: &View, orders: &mut Orders) {
        if view.turn >= self.shoots_on && self.shoot(view, orders).is_some() {
            self.shoots_on = view.turn + self.rate.div_ceil(2);
        }
        if view.turn >= self.dodges_on {
            start_running(view, orders);
            self.dodge(view, orders);
            self.dodges_on = view.turn + 1 + self.rng.below(self.rate);
        }
        orders.sleep(self.shoots_on.min(self.dodges_on).saturating_sub(view.turn));
    }
}
