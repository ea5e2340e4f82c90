//! What one player may know of the match.

use std::sync::{Arc, Mutex, PoisonError};

use phalanx_engine::{
    Moment, PlayerId, TurnNumber,
    math::{Fx, Vec2},
    rewind::{Claim, Time},
};
use phalanx_rts::{
    Cell, Command, Event, Fog, Footprint, Gear, Impact, NEUTRAL, Order, Player, Production, Projectile, Refusal,
    RouteFinder, Rules, Unit, UnitId, UnitType, UnitTypeId, Visibility, World,
};

use super::{Briefing, Orders};

/// The most events in a view. A bot that sleeps through more misses the later ones.
pub const MAX_EVENTS: usize = 1 << 16;

/// All that one player may know at one moment. It is a copy, so nothing in it leads back to the world.
#[derive(Clone)]
#[non_exhaustive]
pub struct View {
    /// What was known before the match.
    pub briefing: Arc<Briefing>,
    /// The turn that runs next.
    pub turn: TurnNumber,
    /// The turns by which commands are delayed at present: one given now runs on about `turn + delay`.
    pub delay: u32,
    /// The bot's commands that no turn has shown yet, oldest first.
    pub pending: Vec<Command>,
    /// Its stock and supply.
    pub player: Player,
    /// The players who have lost or resigned.
    pub defeated: Vec<PlayerId>,
    /// Its units and buildings.
    pub own: Vec<Unit>,
    /// What each of its buildings is making.
    pub production: Vec<(UnitId, Production)>,
    /// What its units have used of their abilities. One that has used none is left out.
    pub gear: Vec<(UnitId, Gear)>,
    /// The most turns by which its shots are rewound at present.
    pub allowance: u8,
    /// Its allies' units and buildings.
    pub allies: Vec<Unit>,
    /// The enemy units and buildings in its team's sight, without their orders and targets.
    pub enemies: Vec<Unit>,
    /// Every enemy building that its team has seen, as it last saw it.
    pub enemy_buildings: Vec<Unit>,
    /// The deposits likewise. Their `hp` is the amount left.
    pub deposits: Vec<Unit>,
    /// The projectiles in sight, except for those whose attacker or target is not.
    pub projectiles: Vec<Projectile>,
    /// Its team's fog.
    pub fog: Fog,
    /// What its team has witnessed since the last view, and its own refusals and deliveries. Where a strike has one side
    /// out of sight or dead, that is [`UnitId::UNSEEN`].
    pub events: Vec<Event>,
    /// One more than the highest attack id that has run.
    next_attack: u32,
    /// Made on first use. It is told the known obstacles on every use, so clones can share it.
    finder: Arc<Mutex<Option<RouteFinder>>>,
}

impl View {
    /// A view that shows nothing until it is [refreshed](Self::refresh).
    pub fn new(briefing: Briefing) -> Self {
        Self {
            briefing: Arc::new(briefing),
            turn: 0,
            delay: 0,
            pending: Vec::new(),
            player: Player::default(),
            defeated: Vec::new(),
            own: Vec::new(),
            production: Vec::new(),
            gear: Vec::new(),
            allowance: 0,
            allies: Vec::new(),
            enemies: Vec::new(),
            enemy_buildings: Vec::new(),
            deposits: Vec::new(),
            projectiles: Vec::new(),
            fog: Fog::default(),
            events: Vec::new(),
            next_attack: 0,
            finder: Arc::default(),
        }
    }

    /// Shows the present state of the briefing's match. It leaves `delay`, `pending` and `events` to the caller.
    pub fn refresh<'a>(&mut self, moment: impl Into<Moment<'a, World>>) {
        let (Moment { state: world, context, next_turn, .. }, me) = (moment.into(), self.briefing.player);
        let (Some(player), Some(fog)) = (world.player(me), world.fog(me)) else { return };
        self.turn = next_turn;
        self.player.clone_from(player);
        self.fog.clone_from(fog);
        self.defeated.clear();
        self.defeated.extend(self.briefing.terms.seats().filter(|it| world.player(*it).is_some_and(|it| it.defeated)));
        let lists = [&mut self.own, &mut self.allies, &mut self.enemies, &mut self.enemy_buildings, &mut self.deposits];
        for list in lists {
            list.clear();
        }
        for unit in world.units() {
            if unit.player == me {
                self.own.push(unit);
            } else if self.briefing.is_friend(unit.player) {
                self.allies.push(unit);
            } else if world.can_see(context, me, unit.id) {
                self.enemies.push(unit.as_seen());
            }
        }
        for unit in world.remembered(me) {
            if unit.player == NEUTRAL { self.deposits.push(unit) } else { self.enemy_buildings.push(unit) }
        }
        self.production.clear();
        self.production.extend(self.own.iter().filter_map(|unit| Some((unit.id, world.production(context, unit.id)?))));
        self.gear.clear();
        self.gear.extend(world.used_gear(me));
        (self.allowance, self.next_attack) = world.ledger().map_or((0, 0), |it| (it.allowance(me), it.next_attack(me)));
        self.projectiles.clear();
        // One that follows a hidden target would point at it, and each names its attacker and that one's type.
        let is_shown = |it: &Projectile| {
            fog.at(Cell::of(it.position)) == Visibility::Visible
                && it.target.is_none_or(|target| world.can_see(context, me, target))
                && (self.briefing.is_friend(it.player) || world.can_see(context, me, it.attacker))
        };
        self.projectiles.extend(world.projectiles(context).filter(is_shown));
    }

    /// Adds those of the events that the player may know of, judged by the state that has followed them.
    pub fn witness<'a>(
        &mut self,
        after: impl Into<Moment<'a, World>>,
        events: impl Iterator<Item = &'a Event> + Clone,
    ) {
        let (Moment { state: world, context, .. }, briefing) = (after.into(), &self.briefing);
        let me = briefing.player;
        let seen = |unit: Unit| match world.fog(me) {
            _ if briefing.is_friend(unit.player) => Some(unit),
            fog => fog?.shows(unit.position, context.rules()[unit.unit_type].radius()).then(|| unit.as_seen()),
        };
        let fallen = events.clone().filter_map(|it| if let Event::Died(unit) = it { seen(*unit) } else { None });
        let mut fallen: Vec<UnitId> = fallen.map(|unit| unit.id).collect();
        fallen.sort_unstable();
        let is_shown = |id: UnitId| world.can_see(context, me, id) || fallen.binary_search(&id).is_ok();
        let told = |id: UnitId| if is_shown(id) { id } else { UnitId::UNSEEN };
        let witnessed = |event: &Event| match *event {
            Event::Spawned(unit) => seen(unit).map(Event::Spawned),
            Event::Built(unit) => seen(unit).map(Event::Built),
            Event::Died(unit) => seen(unit).map(Event::Died),
            Event::Teleported(unit) => seen(unit).map(Event::Teleported),
            Event::Changed(unit) => seen(unit).map(Event::Changed),
            Event::Fired { attacker, target } => {
                is_shown(attacker).then(|| Event::Fired { attacker, target: told(target) })
            }
            Event::Hit { attacker, target, damage } => {
                is_shown(target).then(|| Event::Hit { attacker: told(attacker), target, damage })
            }
            Event::Delivered { player, .. } | Event::Refused { player, .. } => (player == me).then(|| event.clone()),
            Event::Judged(ref verdict) if verdict.shot.player == me => {
                let mut told = verdict.clone();
                let is_in_sight = world.fog(me).is_some_and(|fog| fog.shows(told.end, Fx::HALF))
                    || told.sample.is_some_and(|it| is_shown(UnitId(it.hitbox.id)));
                // A shot into the fog must not scout, so there a hit and a miss look the same.
                if !is_in_sight && !matches!(told.impact, Impact::Refused(_)) {
                    (told.impact, told.end, told.sample, told.behind_cover) =
                        (Impact::Unseen, told.shot.aim, None, false);
                }
                Some(Event::Judged(told))
            }
            Event::Defeated(_) => Some(event.clone()),
            _ => None,
        };
        let room = MAX_EVENTS.saturating_sub(self.events.len());
        self.events.extend(events.filter_map(witnessed).take(room));
    }

    /// The rules.
    pub fn rules(&self) -> &Rules {
        &self.briefing.rules
    }

    /// The claim for one more aimed shot: an attack id that is not used, pending or among `orders`, and this view's moment.
    pub fn claim(&self, orders: &Orders) -> Claim {
        let after = |command: &Command| match command.order {
            Order::AimedShot(_, claim) => claim.attack.saturating_add(1),
            _ => 0,
        };
        let attack = self.pending.iter().chain(orders.commands()).map(after).fold(self.next_attack, u32::max);
        Claim::new(attack, Time::at(self.turn))
    }

    /// Where the enemies who are still in the match began.
    pub fn enemy_starts(&self) -> impl Iterator<Item = Vec2> {
        let seats = self.briefing.terms.seats();
        let foes = seats.filter(|seat| !self.briefing.is_friend(*seat) && !self.defeated.contains(seat));
        foes.filter_map(|foe| self.briefing.starts[foe.index()])
    }

    /// The squares of all the buildings and deposits that the player knows of, except for open gates.
    pub fn obstacles(&self) -> impl Iterator<Item = Footprint> + Clone {
        self.known().filter(|unit| !self.rules()[unit.unit_type].open).filter_map(|unit| unit.footprint(self.rules()))
    }

    fn known(&self) -> impl Iterator<Item = &Unit> + Clone {
        [&self.own, &self.allies, &self.enemy_buildings, &self.deposits].into_iter().flatten()
    }

    /// Whether a `build` order would be accepted for this place, price aside. If so, this is the square that it would take.
    ///
    /// The builder can still find it blocked, by an enemy unit or by a building that the player has not seen.
    pub fn can_place(&self, building: UnitTypeId, at: Vec2) -> Result<Footprint, Refusal> {
        let size = self.rules().get(building).filter(|it| it.is_building()).and_then(UnitType::size);
        let site = Footprint::around(at, size.ok_or(Refusal::Unable)?);
        let taken = self.known().filter_map(|unit| unit.footprint(self.rules()));
        self.fog.check_site(&self.briefing.map, taken, site).map(|()| site)
    }

    /// The corners of the way that a unit of this radius would take past the known obstacles. See [`RouteFinder::route`].
    pub fn route(&self, from: Vec2, to: Vec2, radius: Fx) -> Vec<Vec2> {
        let mut finder = self.finder.lock().unwrap_or_else(PoisonError::into_inner);
        let finder = finder.get_or_insert_with(|| RouteFinder::new(&self.briefing.map));
        finder.set_obstacles(self.obstacles());
        finder.route(from, to, radius)
    }
}
