//! What one unit can be told in one step, when it can, and the order that this means.

use phalanx::{
    bots::{Orders, View},
    engine::{
        math::{Fx, Vec2},
        rts::{Footprint, MAX_PRODUCTION_QUEUE, Order, Point, Rules, Unit, UnitType, UnitTypeId},
    },
};

use super::agent::Agent;

const DIAGONAL: Fx = Fx::ratio(181, 256);
/// Clockwise from the top of the map.
pub const DIRECTIONS: [(&str, [i32; 2]); 8] = [
    ("n", [0, -1]),
    ("ne", [1, -1]),
    ("e", [1, 0]),
    ("se", [1, 1]),
    ("s", [0, 1]),
    ("sw", [-1, 1]),
    ("w", [-1, 0]),
    ("nw", [-1, -1]),
];
/// A walk aims this far past where the unit can get in one step, so that it does not slow down before the next.
const LEAD: Fx = Fx::from_int(2);
/// How many rings of cells round a builder are searched for a site.
const SITE_RINGS: i32 = 6;

/// A number is a direction, an enemy's row or a resource.
#[derive(Clone, Copy)]
pub enum Action {
    Continue,
    Stop,
    Hold,
    Move(u8),
    AttackMove(u8),
    Attack(u16),
    Gather(u8),
    Train(UnitTypeId),
    Build(UnitTypeId),
    Assist,
    Cancel,
    Shoot(u16),
    Teleport(u8),
    Stance(UnitTypeId),
}

fn towards(unit: &Unit, direction: u8, distance: Fx) -> Point {
    let [x, y] = DIRECTIONS[usize::from(direction)].1;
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

/// The nearest that leaves a lane between it and all else, so that an agent cannot wall itself in by chance.
fn free_site(view: &View, builder: &Unit, building: UnitTypeId) -> Option<Point> {
    let ring = |radius: i32| DIRECTIONS.map(|(_, [x, y])| builder.position + Vec2::from_ints(x * radius, y * radius));
    let has_lane = |site: &Footprint| view.obstacles().all(|other| !other.overlaps(site.grown(1)));
    let mut sites = (0..=SITE_RINGS).flat_map(ring).filter_map(|at| view.can_place(building, at).ok());
    sites.find(has_lane).map(|site| Point::near(site.centre()))
}

/// Whether the same actions are open to all of a player's units of this type.
pub fn has_one_mask(kind: &UnitType) -> bool {
    kind.is_unit()
        && kind.trains.is_empty()
        && kind.aimed.is_none()
        && kind.teleport.is_none()
        && kind.stances.is_empty()
}

impl Action {
    pub fn name(self, rules: &Rules) -> String {
        let compass = |direction: u8| DIRECTIONS[usize::from(direction)].0;
        match self {
            Self::Continue => "continue".into(),
            Self::Stop => "stop".into(),
            Self::Hold => "hold".into(),
            Self::Move(direction) => format!("move {}", compass(direction)),
            Self::AttackMove(direction) => format!("attack-move {}", compass(direction)),
            Self::Attack(row) => format!("attack {row}"),
            Self::Gather(resource) => format!("gather {}", rules.resources[usize::from(resource)].name),
            Self::Train(kind) => format!("train {}", rules[kind].name),
            Self::Build(kind) => format!("build {}", rules[kind].name),
            Self::Assist => "assist".into(),
            Self::Cancel => "cancel".into(),
            Self::Shoot(row) => format!("aimed-shot {row}"),
            Self::Teleport(direction) => format!("teleport {}", compass(direction)),
            Self::Stance(kind) => format!("stance {}", rules[kind].name),
        }
    }

    /// `kind` is the unit's type.
    #[inline]
    pub fn is_open(self, agent: &Agent, unit: &Unit, kind: &UnitType) -> bool {
        let view = &agent.view;
        let (walks, is_armed) = (kind.speed > Fx::ZERO, kind.damage > 0);
        let is_seen = |row: u16| agent.enemies.units()[usize::from(row)].is_some();
        let is_paid = |made: UnitTypeId| view.player.can_afford(view.rules(), &view.rules()[made]).is_ok();
        match self {
            Self::Continue => true,
            Self::Cancel => !unit.finished || agent.queue_length(unit) > 0,
            _ if !unit.finished => false,
            Self::Stop | Self::Hold => kind.is_unit(),
            Self::Move(_) => walks,
            Self::AttackMove(_) => walks && is_armed,
            Self::Attack(row) => is_armed && is_seen(row),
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
            Self::Stance(other) => kind.stances.contains(&other) && agent.is_due(agent.gear(unit).changes_from),
        }
    }

    /// `given` has the orders of this step so far, and `seconds` is its length.
    pub fn order(self, agent: &Agent, unit: &Unit, given: &Orders, seconds: Fx) -> Option<Order> {
        let (view, kind) = (&agent.view, &agent.view.rules()[unit.unit_type]);
        let (stride, enemy) = (kind.speed * seconds + LEAD, |row: u16| agent.enemies.units()[usize::from(row)]);
        Some(match self {
            _ if !self.is_open(agent, unit, kind) => return None,
            Self::Continue => return None,
            Self::Stop => Order::Stop,
            Self::Hold => Order::Hold,
            Self::Move(direction) => Order::Move(towards(unit, direction, stride)),
            Self::AttackMove(direction) => Order::AttackMove(towards(unit, direction, stride)),
            Self::Attack(row) => Order::Attack(enemy(row)?.id),
            Self::Gather(resource) => Order::Gather(Point::near(nearest(unit, deposits(view, resource))?.position)),
            Self::Train(made) => Order::Train(made),
            Self::Build(made) => Order::Build(made, free_site(view, unit, made)?),
            Self::Assist => {
                nearest(unit, sites(view, kind)).map(|site| Order::Build(site.unit_type, Point::near(site.position)))?
            }
            Self::Cancel => Order::Cancel(None),
            Self::Shoot(row) => Order::AimedShot(Point::near(enemy(row)?.position), view.claim(given)),
            Self::Teleport(direction) => Order::Teleport(towards(unit, direction, kind.teleport?.range)),
            Self::Stance(other) => Order::Stance(other),
        })
    }
}
