//! When an agent may choose an action, and the order that the action becomes.

use phalanx::{
    bots::{Orders, View},
    engine::{
        math::{Fx, Vec2},
        rts::{
            Ability, Footprint, MAX_PRODUCTION_QUEUE, Order, Point, Side, Target, TargetKind, Unit, UnitType,
            UnitTypeId,
        },
    },
};

use super::{
    actions::{Action, DIRECTIONS},
    agent::Agent,
    layout::Layout,
};

const DIAGONAL: Fx = Fx::ratio(181, 256);
/// A move aims this many cells past where the unit can get in one step, so that it does not slow down before the next.
const MOVE_OVERSHOOT: Fx = Fx::from_int(2);
/// How many rings of cells round a builder are searched for a site.
const SITE_RINGS: i32 = 6;

fn towards(unit: &Unit, [x, y]: [i32; 2], distance: Fx) -> Point {
    let length = if x != 0 && y != 0 { distance * DIAGONAL } else { distance };
    Point::near(unit.position + Vec2::from_ints(x, y) * length)
}

fn nearest<'a>(to: &Unit, others: impl Iterator<Item = &'a Unit>) -> Option<&'a Unit> {
    others.min_by_key(|other| (other.position - to.position).length_squared_bits())
}

fn deposits(view: &View, resource: u8) -> impl Iterator<Item = &Unit> {
    view.deposits.iter().filter(move |deposit| view.rules()[deposit.unit_type].resource() == Some(resource))
}

fn sites<'a>(view: &'a View, builder: &'a UnitType) -> impl Iterator<Item = &'a Unit> {
    view.own.iter().filter(|unit| !unit.finished && builder.builds.contains(&unit.unit_type))
}

/// The nearest building site with a free cell all round it, so that an agent cannot wall itself in by chance.
fn free_site(Agent { view, mirror, .. }: &Agent, builder: &Unit, building: UnitTypeId) -> Option<Point> {
    let directions = (0..DIRECTIONS.len() as u8).map(|direction| mirror.direction(direction));
    let ring =
        |radius: i32| directions.clone().map(move |[x, y]| builder.position + Vec2::from_ints(x * radius, y * radius));
    let has_lane = |site: &Footprint| view.obstacles().all(|other| !other.overlaps(site.grown(1)));
    let mut sites = (0..=SITE_RINGS).flat_map(ring).filter_map(|at| view.can_place(building, at).ok());
    sites.find(has_lane).map(|site| Point::near(site.centre()))
}

fn is_hurt(view: &View, unit: &Unit) -> bool {
    (unit.hp as u32) < view.full_hp(unit)
}

/// Whether an ability only reveals or summons, and so needs no unit at its point.
fn is_for_ground(ability: &Ability) -> bool {
    ability.target == TargetKind::Point && ability.radius == Fx::ZERO
}

/// Those at whom an ability is worth casting.
fn cast_targets<'a>(view: &'a View, ability: &'a Ability) -> impl Iterator<Item = &'a Unit> {
    let heals = ability.heals();
    let is_for_friends = heals || ability.affects == Side::Friends;
    if is_for_friends { &view.own } else { &view.enemies }.iter().filter(move |unit| {
        unit.inside().is_none()
            && ability.suits(view.rules(), unit.unit_type, is_for_friends)
            && (!heals || is_hurt(view, unit))
    })
}

fn carriers<'a>(view: &'a View, passenger: &'a Unit) -> impl Iterator<Item = &'a Unit> {
    view.own.iter().filter(|unit| unit.finished && view.rules().can_carry(unit.unit_type, passenger.unit_type))
}

fn damaged(view: &View) -> impl Iterator<Item = &Unit> {
    view.own.iter().filter(|unit| unit.finished && view.rules()[unit.unit_type].is_repairable() && is_hurt(view, unit))
}

/// Whether all of a player's units of this type that are not passengers always have the same action mask.
pub fn has_shared_mask(kind: &UnitType) -> bool {
    kind.is_unit()
        && kind.trains.is_empty()
        && kind.aimed.is_none()
        && kind.teleport.is_none()
        && kind.stances.is_empty()
        && kind.abilities.is_empty()
        && kind.researches.is_empty()
        && kind.carries == 0
}

/// Turns `choices`, which has an action's number for each row, into orders.
pub fn give_orders(agent: &Agent, layout: &Layout, choices: &[u16], orders: &mut Orders) {
    for (unit, choice) in agent.own.units().iter().zip(choices).filter_map(|(row, it)| Some((row.as_ref()?, *it))) {
        if let Some(order) = layout.actions[usize::from(choice)].order(agent, unit, orders, layout.step_seconds) {
            orders.give([unit.id], order);
        }
    }
}

impl Action {
    /// Whether the action mask allows this action for `unit`, whose type is `kind`.
    #[inline]
    pub fn is_allowed(self, agent: &Agent, unit: &Unit, kind: &UnitType) -> bool {
        let view = &agent.view;
        let (walks, is_armed) = (kind.speed > Fx::ZERO, kind.damage > 0);
        let is_seen = |row: u16| agent.enemies.units()[usize::from(row)].is_some();
        let is_open = |made: UnitTypeId| view.tech.allows(&view.rules()[made].requires);
        let is_paid =
            |made: UnitTypeId| is_open(made) && view.player.can_afford(view.rules(), &view.rules()[made]).is_ok();
        match self {
            Self::Continue => true,
            Self::Cancel => !unit.finished || agent.queue_length(unit) > 0,
            _ if !unit.finished || unit.inside().is_some() => false,
            Self::Stop | Self::Hold => kind.is_unit(),
            Self::Move(_) => walks,
            Self::AttackMove(_) => walks && is_armed,
            Self::Attack(row) => {
                let enemy = agent.enemies.units()[usize::from(row)].as_ref();
                is_armed && enemy.is_some_and(|enemy| kind.can_strike(view.rules()[enemy.unit_type].medium))
            }
            Self::Gather(resource) => {
                kind.gathers.get(usize::from(resource)).is_some_and(|load| *load > 0)
                    && deposits(view, resource).next().is_some()
            }
            Self::Train(made) => {
                kind.trains.contains(&made) && is_paid(made) && agent.queue_length(unit) < MAX_PRODUCTION_QUEUE
            }
            Self::Build(made) => kind.builds.contains(&made) && is_paid(made),
            Self::Assist => !kind.builds.is_empty() && sites(view, kind).next().is_some(),
            Self::Shoot(row) => kind.aimed.is_some_and(|weapon| {
                let gear = agent.gear(unit);
                is_seen(row) && agent.is_due(gear.shoots_from) && weapon.ammo.is_none_or(|ammo| gear.ammo_used < ammo)
            }),
            Self::Teleport(_) => kind.teleport.is_some() && agent.is_due(agent.gear(unit).teleports_from),
            Self::Stance(other) => {
                let is_open = view.rules()[other].build_time.is_some() || is_open(other);
                kind.stances.contains(&other) && is_open && agent.is_due(agent.gear(unit).changes_from)
            }
            Self::Research(research) => {
                kind.researches.contains(&research)
                    && view.can_research(research)
                    && view.can_pay(&view.rules()[research].cost)
                    && agent.queue_length(unit) < MAX_PRODUCTION_QUEUE
            }
            Self::Cast(id) => {
                let ability = &view.rules()[id];
                view.can_cast(unit, id)
                    && (ability.target == TargetKind::None
                        || is_for_ground(ability)
                        || cast_targets(view, ability).next().is_some())
            }
            Self::Enter => walks && carriers(view, unit).next().is_some(),
            Self::Unload => kind.carries > 0 && view.own.iter().any(|other| other.inside() == Some(unit.id)),
            Self::Repair => kind.repairs && damaged(view).next().is_some(),
        }
    }

    /// The order for this action, or `None` if it is not allowed or needs none. `given` has the orders of this step so
    /// far, and `seconds` is the step's length.
    pub fn order(self, agent: &Agent, unit: &Unit, given: &Orders, seconds: Fx) -> Option<Order> {
        let (view, kind) = (&agent.view, &agent.view.rules()[unit.unit_type]);
        let (stride, enemy) =
            (kind.speed * seconds + MOVE_OVERSHOOT, |row: u16| agent.enemies.units()[usize::from(row)]);
        Some(match self {
            _ if !self.is_allowed(agent, unit, kind) => return None,
            Self::Continue => return None,
            Self::Stop => Order::Stop,
            Self::Hold => Order::Hold,
            Self::Move(direction) => Order::Move(towards(unit, agent.mirror.direction(direction), stride)),
            Self::AttackMove(direction) => Order::AttackMove(towards(unit, agent.mirror.direction(direction), stride)),
            Self::Attack(row) => Order::Attack(enemy(row)?.id),
            Self::Gather(resource) => Order::Gather(Point::near(nearest(unit, deposits(view, resource))?.position)),
            Self::Train(made) => Order::Train(made),
            Self::Build(made) => Order::Build(made, free_site(agent, unit, made)?),
            Self::Assist => {
                nearest(unit, sites(view, kind)).map(|site| Order::Build(site.unit_type, Point::near(site.position)))?
            }
            Self::Cancel => Order::Cancel(None),
            Self::Shoot(row) => Order::AimedShot(Point::near(enemy(row)?.position), view.claim(given)),
            Self::Teleport(direction) => {
                Order::Teleport(towards(unit, agent.mirror.direction(direction), kind.teleport?.range))
            }
            Self::Stance(other) => Order::Stance(other),
            Self::Research(research) => Order::Research(research),
            Self::Cast(id) => {
                let ability = &view.rules()[id];
                let target = match ability.target {
                    TargetKind::Point if is_for_ground(ability) => {
                        let enemy = nearest(unit, view.enemies.iter()).map(|enemy| enemy.position);
                        let way = enemy.or(view.enemy_starts().next()).unwrap_or(unit.position) - unit.position;
                        Target::Point(Point::near(unit.position + way.limited_to(ability.range)))
                    }
                    TargetKind::Point => {
                        Target::Point(Point::near(nearest(unit, cast_targets(view, ability))?.position))
                    }
                    TargetKind::Unit => Target::Unit(nearest(unit, cast_targets(view, ability))?.id),
                    _ => Target::None,
                };
                Order::Cast(id, target)
            }
            Self::Enter => Order::Enter(nearest(unit, carriers(view, unit))?.id),
            Self::Unload => Order::Unload(Point::near(unit.position)),
            Self::Repair => Order::Repair(nearest(unit, damaged(view).filter(|other| other.id != unit.id))?.id),
        })
    }
}
