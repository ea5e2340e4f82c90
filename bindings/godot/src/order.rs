//! Orders as GDScript writes them, with names where the simulation has numbers.

use std::rc::Rc;

use godot::prelude::*;
use phalanx::engine::{
    math::Vec2,
    rewind::{Claim, Time},
    rts::{Order, Point, Rules, Target, UnitId, UnitTypeId},
};

use crate::failure::{Failure, Result, narrow, narrow_unless};

type Resolve = dyn Fn(&Rules) -> Result<Order>;

/// What units are told to do. Make one with a static method, and give it to `PhalanxMatch.submit`, which checks its names.
/// Places are in cells, and a target is a unit's id.
#[derive(GodotClass)]
#[class(no_init)]
pub struct PhalanxOrder {
    kind: String,
    resolve: Rc<Resolve>,
}

#[godot_api]
impl PhalanxOrder {
    /// Go there, and ignore enemies on the way.
    #[func(rename = move)]
    fn move_to(at: Vector2) -> Gd<Self> {
        Self::new("move", move |_| Ok(Order::Move(point(at)?)))
    }

    /// Go there, and fight every enemy in sight on the way.
    #[func]
    fn attack_move(at: Vector2) -> Gd<Self> {
        Self::new("attack_move", move |_| Ok(Order::AttackMove(point(at)?)))
    }

    /// Follow this enemy and strike it until it dies.
    #[func]
    fn attack(target: i64) -> Gd<Self> {
        Self::new("attack", move |_| Ok(Order::Attack(unit_id(target)?)))
    }

    /// Stand, but chase enemies in sight.
    #[func]
    fn stop() -> Gd<Self> {
        Self::new("stop", |_| Ok(Order::Stop))
    }

    /// Stand fast, and strike only what comes into range.
    #[func]
    fn hold() -> Gd<Self> {
        Self::new("hold", |_| Ok(Order::Hold))
    }

    /// Attack-move there and back, over and over.
    #[func]
    fn patrol(at: Vector2) -> Gd<Self> {
        Self::new("patrol", move |_| Ok(Order::Patrol(point(at)?)))
    }

    /// Carry loads from the deposit nearest to this place to a depot, over and over.
    #[func]
    fn gather(at: Vector2) -> Gd<Self> {
        Self::new("gather", move |_| Ok(Order::Gather(point(at)?)))
    }

    /// Build this type there, or work on such a site.
    #[func]
    fn build(unit_type: GString, at: Vector2) -> Gd<Self> {
        Self::new("build", move |rules| Ok(Order::Build(type_of(rules, &unit_type)?, point(at)?)))
    }

    /// Pay for a unit, and add it to the shortest queue of these buildings.
    #[func]
    fn train(unit_type: GString) -> Gd<Self> {
        Self::new("train", move |rules| Ok(Order::Train(type_of(rules, &unit_type)?)))
    }

    /// Take this entry, or with -1 the last, from each building's queue. An unfinished building goes itself.
    #[func]
    fn cancel(#[opt(default = -1)] entry: i64) -> Gd<Self> {
        Self::new("cancel", move |_| Ok(Order::Cancel(narrow_unless("entry", entry, -1)?)))
    }

    /// Send the units that these buildings train to this place.
    #[func]
    fn rally(at: Vector2) -> Gd<Self> {
        Self::new("rally", move |_| Ok(Order::Rally(point(at)?)))
    }

    /// Fire an aimed weapon through this place, at the world as it is on the screen.
    #[func]
    fn aimed_shot(at: Vector2) -> Gd<Self> {
        Self::new("aimed_shot", move |_| Ok(Order::AimedShot(point(at)?, Claim::new(0, Time::at(0)))))
    }

    /// Jump to this place, or as far towards it as the unit can.
    #[func]
    fn teleport(at: Vector2) -> Gd<Self> {
        Self::new("teleport", move |_| Ok(Order::Teleport(point(at)?)))
    }

    /// Turn into this one of the type's stances. That also opens and shuts a gate.
    #[func]
    fn stance(unit_type: GString) -> Gd<Self> {
        Self::new("stance", move |rules| Ok(Order::Stance(type_of(rules, &unit_type)?)))
    }

    /// Pay for this research, and add it to the shortest queue of these buildings.
    #[func]
    fn research(name: GString) -> Gd<Self> {
        Self::new("research", move |rules| {
            Ok(Order::Research(rules.find_research(&name.to_string()).map_err(Failure::invalid)?))
        })
    }

    /// Cast this ability. If it takes a target, add that with `at` or `on`.
    #[func]
    fn cast(name: GString) -> Gd<Self> {
        Self::new("cast", move |rules| {
            Ok(Order::Cast(rules.find_ability(&name.to_string()).map_err(Failure::invalid)?, Target::None))
        })
    }

    /// Get into this transport or building.
    #[func]
    fn enter(target: i64) -> Gd<Self> {
        Self::new("enter", move |_| Ok(Order::Enter(unit_id(target)?)))
    }

    /// Go there, and let all passengers out.
    #[func]
    fn unload(at: Vector2) -> Gd<Self> {
        Self::new("unload", move |_| Ok(Order::Unload(point(at)?)))
    }

    /// Repair this friend until it is whole.
    #[func]
    fn repair(target: i64) -> Gd<Self> {
        Self::new("repair", move |_| Ok(Order::Repair(unit_id(target)?)))
    }

    /// Give one of the logic's own commands. It needs no units, and can have a target from `at` or `on`.
    #[func]
    fn logic(name: GString, #[opt(default = 0)] value: i64) -> Gd<Self> {
        Self::new("logic", move |rules| {
            Ok(Order::Logic(
                rules.find_logic_command(&name.to_string()).map_err(Failure::invalid)?,
                Target::None,
                narrow("value", value)?,
            ))
        })
    }

    /// Returns the same ability or command of the logic, aimed at a place.
    #[func]
    fn at(&self, place: Vector2) -> Gd<Self> {
        self.aimed(move || point(place).map(Target::Point))
    }

    /// Returns the same ability or command of the logic, aimed at a unit.
    #[func]
    fn on(&self, target: i64) -> Gd<Self> {
        self.aimed(move || unit_id(target).map(Target::Unit))
    }

    /// The name of the method that makes such an order, such as `attack_move`.
    #[func]
    fn get_kind(&self) -> GString {
        GString::from(&self.kind)
    }
}

impl PhalanxOrder {
    fn new(kind: &str, resolve: impl Fn(&Rules) -> Result<Order> + 'static) -> Gd<Self> {
        Gd::from_object(Self { kind: kind.into(), resolve: Rc::new(resolve) })
    }

    pub fn of(order: Order) -> Gd<Self> {
        Self::new(&kind_of(order), move |_| Ok(order))
    }

    fn aimed(&self, target: impl Fn() -> Result<Target> + 'static) -> Gd<Self> {
        let resolve = self.resolve.clone();
        Self::new(&self.kind, move |rules| match resolve(rules)? {
            Order::Cast(ability, _) => Ok(Order::Cast(ability, target()?)),
            Order::Logic(command, _, value) => Ok(Order::Logic(command, target()?, value)),
            _ => Err(Failure::invalid("only `cast` and `logic` take `at` or `on`")),
        })
    }

    /// The claim of an aimed shot is still to be filled in.
    pub fn resolve(&self, rules: &Rules) -> Result<Order> {
        match (self.resolve)(rules).map_err(|failure| failure.about(&self.kind))? {
            Order::Cast(id, target) if rules[id].target != target.kind() => {
                let (name, wanted, given) = (&rules[id].name, rules[id].target.name(), target.kind().name());
                Err(Failure::invalid(format!("cast: the target of {name:?} is `{wanted}`, not `{given}`")))
            }
            order => Ok(order),
        }
    }
}

pub fn kind_of(order: Order) -> String {
    order.name().replace('-', "_")
}

pub fn position(place: Vector2) -> Result<Vec2> {
    let finite = place.is_finite().then(|| Vec2::from_f32([place.x, place.y]));
    finite.ok_or_else(|| Failure::invalid(format!("{place} is no place")))
}

fn point(place: Vector2) -> Result<Point> {
    position(place).map(Point::near)
}

pub fn unit_id(id: i64) -> Result<UnitId> {
    u32::try_from(id).map(UnitId).map_err(|_| Failure::invalid(format!("{id} is not a unit's id")))
}

pub fn type_of(rules: &Rules, name: &GString) -> Result<UnitTypeId> {
    rules.find(&name.to_string()).map_err(Failure::invalid)
}
