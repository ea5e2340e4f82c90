//! Orders in progress. Units that got one order, are of one size class and stand on one island share a group.

use phalanx_engine::{
    Column, TurnNumber,
    math::{Fx, Vec2},
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{
    map::{Cell, Footprint, SizeClass},
    orders::{Order, Point, Target, UnitId},
    revision::{
        layout::{Layout, List, Maybe, Nested},
        revised,
    },
    routes::{Route, SectorGrid},
    rules::{AbilityId, UnitTypeId},
};

pub(crate) const NO_GROUP: u32 = u32::MAX;
/// The value of `waiting_since` that is served last. It is for a group that would like a new route, but whose members
/// are not stuck for want of one.
pub(crate) const LOWEST_PRIORITY: TurnNumber = TurnNumber::MAX;
/// With no more room than this, a long errand is routed in legs.
const MAX_ERRAND_ROOM: usize = 1024;

/// What a group is doing. It is an order whose target has been looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum GroupOrder {
    Move,
    AttackMove,
    /// One leg of a patrol.
    Patrol,
    Attack(UnitId),
    /// A queued `stop` or `hold`, which is done as soon as it starts.
    Halt {
        hold: bool,
    },
    Work(Job),
    /// Walks to within the group's `radius` of this unit, or else of the group's point, and casts.
    Cast(AbilityId, Option<UnitId>),
    Enter(UnitId),
    Unload,
    Repair(UnitId),
}

/// Workers walk to a job's place without asking whether it is still there, so the fog gives nothing away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Job {
    Harvest {
        deposit: UnitId,
        resource: u8,
    },
    /// The workers then go back to a deposit of this resource near `source`.
    Deliver {
        depot: UnitId,
        source: Vec2,
        resource: u8,
    },
    Build(UnitTypeId),
    Construct(UnitId, UnitTypeId),
}

impl GroupOrder {
    /// The unit that it follows.
    #[inline]
    pub fn followed(self) -> Option<UnitId> {
        match self {
            Self::Attack(id) | Self::Cast(_, Some(id)) | Self::Enter(id) | Self::Repair(id) => Some(id),
            _ => None,
        }
    }

    /// Whether its units go to spots in a formation.
    pub fn is_march(self) -> bool {
        matches!(self, Self::Move | Self::AttackMove | Self::Patrol)
    }
}

/// Why units walk somewhere that their player did not send them. Afterwards they go on with their orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Errand {
    /// They are too scattered to share their group's route, and make their own way to within this distance of its goal.
    Approach(Fx),
    /// They go to where this enemy has attacked from, until they get there or see it die.
    Answer(UnitId),
    /// They attack this building, which shuts their way, until any way opens.
    Breach(UnitId),
    /// A guard goes back to its post.
    Return,
}

impl Errand {
    /// The enemy that it is about.
    #[inline]
    pub fn target(self) -> Option<UnitId> {
        if let Self::Answer(target) | Self::Breach(target) = self { Some(target) } else { None }
    }
}

/// Units that carry out one order together, and share its goal and its route.
#[derive(Debug, PartialEq, Eq, educe::Educe)]
#[educe(Clone)]
pub(crate) struct Group {
    pub owner: u8,
    pub class: SizeClass,
    pub aim: GroupOrder,
    /// The point in the order, or where the target stood when the route was found.
    pub aimed_at: Vec2,
    /// The nearest point to that which the members can reach, as of the last route.
    pub goal: Vec2,
    /// How many units it has, including those for whom the order is still queued.
    pub members: u32,
    /// How many units it began with.
    pub first_members: u32,
    /// The cells that the formation covers.
    pub room: u32,
    /// The radius of the formation, or of the building or deposit that is worked on, or the range of an ability.
    pub radius: Fx,
    /// The turn on which it asked for a route, while it waits for one.
    pub waiting_since: Option<TurnNumber>,
    pub route: Option<Route>,
    /// Whether all its members had no order before this one. Only then may it delay its start, or repeated orders would
    /// keep it from ever moving.
    pub was_at_rest: bool,
    /// The turns until it sets out. The work on the field of a very large route is spread over them.
    pub musters_for: u8,
    pub errand: Option<Errand>,
    /// The slot of its first member. It breaks ties, because a group's index depends on what other players do.
    pub leader: u32,
    /// The side of the square at `aimed_at` that it works on or attacks, or 0.
    pub target_size: u8,
    /// Where the target of an attack or an answer stood, if the team saw it at the last update of the fog.
    pub last_seen: Option<Vec2>,
    /// The ids of the standing units that have held its members up, ascending. Its route leads round them if it can.
    pub blockers: Column<u32>,
    /// Whether its owner's suspended search is for its route.
    pub is_searching: bool,
    /// In formation, the farthest that a member walks in a turn.
    pub pace: Option<Fx>,
}

revised!(Group {
    owner, class, aim, aimed_at, goal, members, first_members, room, radius, waiting_since, route: Maybe<Nested>,
    was_at_rest, musters_for,
} since 2 { errand, leader, target_size, last_seen, blockers, is_searching, pace });

impl Group {
    /// A group without members or a route. `point` must be on the map.
    pub fn new(owner: u8, class: SizeClass, aim: GroupOrder, point: Vec2) -> Self {
        Self {
            owner,
            class,
            aim,
            aimed_at: point,
            goal: point,
            members: 0,
            first_members: 0,
            room: 1,
            radius: Fx::ZERO,
            waiting_since: None,
            route: None,
            was_at_rest: false,
            musters_for: 0,
            errand: None,
            leader: 0,
            target_size: 0,
            last_seen: None,
            blockers: Column::default(),
            is_searching: false,
            pace: None,
        }
    }

    /// A group on an errand that waits for its route. It has no formation, but room for `count` units at its goal.
    pub fn on_errand(self, errand: Errand, count: usize, now: TurnNumber) -> Self {
        let room = if errand.target().is_some() { count.min(MAX_ERRAND_ROOM) as u32 } else { 1 };
        Self { errand: Some(errand), room, waiting_since: Some(now), ..self }
    }

    /// The enemy that its errand is about.
    #[inline]
    pub fn errand_target(&self) -> Option<UnitId> {
        self.errand.and_then(Errand::target)
    }

    /// Its members go on with their orders in the next turn.
    pub fn end_errand(&mut self) {
        self.aim = GroupOrder::Halt { hold: false };
    }

    /// The square that it works on or attacks.
    pub fn target_square(&self) -> Option<Footprint> {
        (self.target_size > 0).then(|| Footprint::around(self.aimed_at, self.target_size))
    }

    /// Whether its route leads round standing units that are on this line.
    #[inline]
    pub fn avoids_line(&self, from: Vec2, to: Vec2) -> bool {
        self.route.as_ref().is_some_and(|route| !route.avoided.is_empty() && route.avoids_line(from, to))
    }

    #[inline]
    pub fn order(&self) -> Order {
        let point = Point::near(self.aimed_at);
        match self.aim {
            GroupOrder::Move => Order::Move(point),
            GroupOrder::AttackMove => Order::AttackMove(point),
            GroupOrder::Patrol => Order::Patrol(point),
            GroupOrder::Attack(target) => Order::Attack(target),
            GroupOrder::Halt { hold: true } => Order::Hold,
            GroupOrder::Halt { hold: false } => Order::Stop,
            GroupOrder::Work(Job::Harvest { .. }) => Order::Gather(point),
            GroupOrder::Work(Job::Deliver { source, .. }) => Order::Gather(Point::near(source)),
            GroupOrder::Work(Job::Build(kind) | Job::Construct(_, kind)) => Order::Build(kind, point),
            GroupOrder::Enter(target) => Order::Enter(target),
            GroupOrder::Unload => Order::Unload(point),
            GroupOrder::Repair(target) => Order::Repair(target),
            GroupOrder::Cast(ability, target) => {
                Order::Cast(ability, target.map_or(Target::Point(point), Target::Unit))
            }
        }
    }

    /// The share of its first members who have arrived, died or been given other orders.
    #[inline]
    pub fn share_gone(&self) -> Fx {
        let gone = self.first_members.saturating_sub(self.members);
        Fx::from_bits(((gone << 8) / self.first_members.max(1)) as i32 * 256)
    }

    pub fn ask_for_route(&mut self, turn: TurnNumber) {
        self.waiting_since = Some(self.waiting_since.map_or(turn, |since| since.min(turn)));
    }
}

/// Units refer to a group by its index, so a finished one leaves a hole for the next.
#[derive(Debug, Default, PartialEq, Eq, educe::Educe)]
#[educe(Clone)]
pub(crate) struct Groups(pub Vec<Option<Group>>);

impl Layout<Groups> for Nested {
    fn write<S: Serializer>(groups: &Groups, revision: u32, serializer: S) -> Result<S::Ok, S::Error> {
        <List<Maybe<Nested>>>::write(&groups.0, revision, serializer)
    }

    fn read<'de, D: Deserializer<'de>>(revision: u32, deserializer: D) -> Result<Groups, D::Error> {
        <List<Maybe<Nested>>>::read(revision, deserializer).map(Groups)
    }
}

impl Groups {
    #[inline]
    pub fn get(&self, index: u32) -> Option<&Group> {
        self.0.get(index as usize)?.as_ref()
    }

    pub fn get_mut(&mut self, index: u32) -> Option<&mut Group> {
        self.0.get_mut(index as usize)?.as_mut()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &Group)> {
        (0..).zip(&self.0).filter_map(|(index, group)| Some((index, group.as_ref()?)))
    }

    /// Takes the first hole from `search_from` on, and moves that past it, so a turn's orders search the list once.
    pub fn add(&mut self, group: Group, search_from: &mut usize) -> u32 {
        let index = *search_from + self.0[*search_from..].iter().take_while(|group| group.is_some()).count();
        if index == self.0.len() {
            self.0.push(None);
        }
        self.0[index] = Some(group);
        *search_from = index + 1;
        index as u32
    }

    /// A group with the same owner, class and task, or else `wanted` itself.
    pub fn find_or_add(&mut self, wanted: Group) -> u32 {
        let task = |group: &Group| (group.aimed_at, group.owner, group.class, group.aim);
        let found = self.iter().find(|(_, group)| task(group) == task(&wanted)).map(|(index, _)| index);
        found.unwrap_or_else(|| self.add(wanted, &mut 0))
    }

    pub fn join(&mut self, index: u32) {
        if let Some(group) = self.get_mut(index) {
            group.members += 1;
        }
    }

    /// Asks for a new route for each group whose route or goal a new structure touches.
    pub fn note_obstacle(&mut self, grid: SectorGrid, square: Footprint) {
        for group in self.0.iter_mut().flatten() {
            let covered = square.grown(group.class.rings());
            let is_crossed =
                group.route.as_ref().is_some_and(|route| grid.under(covered).any(|sector| route.crosses(&[sector])));
            if is_crossed || group.aim.is_march() && covered.contains(Cell::of(group.goal)) {
                group.ask_for_route(LOWEST_PRIORITY);
            }
        }
    }

    /// Ground has been freed, so any goal may have come within reach. The routes of owners who `care` may have a
    /// shorter way.
    pub fn note_opening(&mut self, care: impl Fn(u8) -> bool) {
        let groups = self.0.iter_mut().flatten();
        let hindered =
            groups.filter(|group| group.route.is_some() && care(group.owner) || group.goal != group.aimed_at);
        for group in hindered {
            group.ask_for_route(LOWEST_PRIORITY);
        }
    }

    pub fn leave(&mut self, index: u32) {
        if let Some(group) = self.get_mut(index) {
            group.members -= 1;
            if group.members == 0 {
                self.0[index as usize] = None;
            }
        }
    }

    pub fn trim(&mut self) {
        while self.0.pop_if(|group| group.is_none()).is_some() {}
    }
}
