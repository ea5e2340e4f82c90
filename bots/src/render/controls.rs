//! What a player can tell some units to do: the buttons of a panel, and the order of a right click.

use std::collections::BTreeSet;

use phalanx_engine::{Moment, PlayerId, math::Vec2};
use phalanx_rts::{Order, Point, Requirement, Rules, TargetKind, Unit, UnitId, World};

/// Something that some units can build, train, research, cast or turn into.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitAction<'a> {
    /// The order's name: `build`, `train`, `research`, `cast` or `stance`.
    pub order: &'static str,
    /// The name of the type, the research or the ability.
    pub name: &'a str,
    /// What the player must point at.
    pub target: TargetKind,
    /// The amount of each resource, as far as it takes any.
    pub cost: &'a [u32],
    /// The energy that it takes.
    pub energy: u32,
    /// The names of the buildings and the research that the player still lacks for it.
    pub missing: Vec<&'a str>,
    /// Whether it is research that the player has begun or done. It stays listed, so that the other buttons keep their places.
    pub is_begun: bool,
}

/// Some of a player's units. It tells nothing that the player may not know.
pub struct Controls<'a> {
    shown: Moment<'a, World>,
    player: PlayerId,
    own: Vec<Unit>,
}

impl<'a> Controls<'a> {
    /// It leaves out the units that are dead or not the player's.
    pub fn new(shown: Moment<'a, World>, player: PlayerId, units: impl IntoIterator<Item = UnitId>) -> Self {
        let units = units.into_iter().filter_map(|id| shown.state.unit(id));
        Self { shown, player, own: units.filter(|unit| unit.player == player).collect() }
    }

    /// The units that are left.
    pub fn units(&self) -> &[Unit] {
        &self.own
    }

    fn rules(&self) -> &'a Rules {
        self.shown.context.rules()
    }

    /// What any of them can do, without repeats.
    pub fn actions(&self) -> Vec<UnitAction<'a>> {
        let kinds = BTreeSet::from_iter(self.own.iter().filter(|unit| unit.finished).map(|unit| unit.unit_type));
        let (rules, mut actions) = (self.rules(), Vec::<UnitAction<'a>>::new());
        let tech = self.shown.state.tech(rules, self.player);
        let mut add = |order, name: &'a str, target, cost: &'a [u32], energy, needs: &[Requirement]| {
            if !actions.iter().any(|it| (it.order, it.name) == (order, name)) {
                let missing = needs.iter().filter(|it| !tech.meets(**it)).map(|it| it.name(rules)).collect();
                let is_begun = order == "research" && rules.find_research(name).is_ok_and(|id| tech.has_begun(id));
                actions.push(UnitAction { order, name, target, cost, energy, missing, is_begun });
            }
        };
        for kind in kinds.into_iter().map(|kind| &rules[kind]) {
            for made in kind.builds.iter().map(|id| &rules[*id]) {
                add("build", &made.name, TargetKind::Point, &made.cost, 0, &made.requires);
            }
            for made in kind.trains.iter().map(|id| &rules[*id]) {
                add("train", &made.name, TargetKind::None, &made.cost, 0, &made.requires);
            }
            for research in kind.researches.iter().map(|id| &rules[*id]) {
                add("research", &research.name, TargetKind::None, &research.cost, 0, &research.requires);
            }
            for ability in kind.abilities.iter().map(|id| &rules[*id]) {
                add("cast", &ability.name, ability.target, &[], ability.energy, &ability.requires);
            }
            for stance in kind.stances.iter().map(|id| &rules[*id]) {
                add("stance", &stance.name, TargetKind::None, &[], 0, &[]);
            }
        }
        actions
    }

    /// The order that a right click on a place, and on what is there, usually gives. There is none without units.
    pub fn suggest(&self, at: Vec2, target: Option<UnitId>) -> Option<Order> {
        let (rules, Moment { state: world, context, .. }) = (self.rules(), self.shown);
        let kinds = || self.own.iter().map(|unit| &rules[unit.unit_type]);
        let has_workers = kinds().any(|kind| kind.is_worker());
        let can_repair = |it: &Unit| {
            let is_damaged = world.condition(rules, it.id).is_some_and(|state| (it.hp as u32) < state.full_hp);
            is_damaged && rules[it.unit_type].is_repairable() && kinds().any(|kind| kind.repairs)
        };
        let can_enter = |it: &Unit| self.own.iter().any(|unit| rules.can_carry(it.unit_type, unit.unit_type));
        let team = |player: PlayerId| world.player(player).map(|it| it.team);
        let seen = target.filter(|id| world.can_see(context, self.player, *id)).and_then(|id| world.unit(id));
        let target = seen.or_else(|| world.remembered(self.player).find(|unit| Some(unit.id) == target));
        let place = Point::near(target.map_or(at, |it| it.position));
        let is_deposit = |it: &Unit| rules[it.unit_type].resource().is_some();
        Some(match target {
            _ if self.own.is_empty() => return None,
            _ if kinds().all(|kind| kind.is_building()) => Order::Rally(place),
            Some(it) if is_deposit(&it) && has_workers => Order::Gather(place),
            Some(it) if is_deposit(&it) => Order::Move(place),
            Some(it) if team(it.player) != team(self.player) && seen.is_some() => Order::Attack(it.id),
            Some(it) if team(it.player) != team(self.player) => Order::AttackMove(place),
            Some(it) if it.player == self.player && !it.finished && has_workers => Order::Build(it.unit_type, place),
            Some(it) if can_repair(&it) => Order::Repair(it.id),
            Some(it) if it.player == self.player && can_enter(&it) => Order::Enter(it.id),
            _ => Order::Move(Point::near(at)),
        })
    }
}
