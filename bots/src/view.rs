//! What one player may know of the match.

use std::sync::{Arc, Mutex, PoisonError};

use phalanx_engine::{
    Moment, PlayerId, TurnNumber,
    math::{Fx, Vec2},
    rewind::{Claim, Time},
};
use phalanx_rts::{
    AbilityId, Board, Cell, Command, Condition, Event, Fog, Footprint, Gear, Medium, NEUTRAL, Order, Player,
    Production, Projectile, Refusal, ResearchId, RouteFinder, RtsGame, Rules, Tech, Unit, UnitId, UnitType, UnitTypeId,
    Visibility, World,
};

use super::{Briefing, Orders, witness::witness};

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
    /// Its faction, its research and the types of its buildings. It is empty if nothing in the rules depends on those.
    pub tech: Tech,
    /// The energy, statuses and cooldowns of the units in `own`, `allies` and `enemies`, in slot order. One that has nothing
    /// but its type's hit points is left out, and an enemy's energy and cooldowns are not shown.
    pub conditions: Vec<(UnitId, Condition)>,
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
    /// What the match's logic has told it. Without logic it is empty.
    pub board: Board,
    /// Its team's fog.
    pub fog: Fog,
    /// What its team has witnessed since the last view, and its own refusals and deliveries. Where a strike has one side
    /// out of sight or dead, that is [`UnitId::UNSEEN`].
    pub events: Vec<Event>,
    /// One more than the highest attack id that has run.
    next_attack: u32,
    /// Each is made on first use. It is told the known obstacles on every use, so clones can share it.
    finders: Arc<Mutex<Vec<(Medium, RouteFinder)>>>,
    has_tech_tree: bool,
}

impl View {
    /// A view that shows nothing until it is [refreshed](Self::refresh).
    pub fn new(briefing: Briefing) -> Self {
        let rules = &briefing.rules;
        let has_requirements = rules.types.iter().any(|unit| !unit.requires.is_empty());
        Self {
            has_tech_tree: has_requirements
                || !(rules.research.is_empty() && rules.factions.is_empty() && rules.abilities.is_empty()),
            tech: Tech::default(),
            conditions: Vec::new(),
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
            board: Board::default(),
            fog: Fog::default(),
            events: Vec::new(),
            next_attack: 0,
            finders: Arc::default(),
        }
    }

    /// Shows the present state of the briefing's match. It leaves `delay`, `pending` and `events` to the caller.
    pub fn refresh<'a, G: RtsGame>(&mut self, moment: impl Into<Moment<'a, G>>) {
        self.show(G::world_moment(moment.into()));
    }

    fn show(&mut self, Moment { state: world, context, next_turn, .. }: Moment<'_, World>) {
        let me = self.briefing.player;
        let (Some(player), Some(fog)) = (world.player(me), world.fog(me)) else { return };
        self.turn = next_turn;
        self.player.clone_from(player);
        self.fog.clone_from(fog);
        if let Some(board) = world.board(me) {
            self.board.clone_from(board);
        }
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
        if self.has_tech_tree {
            self.tech = world.tech(context.rules(), me);
        }
        self.conditions.clear();
        for unit in [&self.own, &self.allies, &self.enemies].into_iter().filter(|_| world.has_conditions()).flatten() {
            let mut plain = Condition::default();
            plain.full_hp = context.rules()[unit.unit_type].hp;
            let condition = world.condition(context.rules(), unit.id);
            let shown = condition.map(|it| if self.briefing.is_friend(unit.player) { it } else { it.as_seen() });
            self.conditions.extend(shown.filter(|it| *it != plain).map(|it| (unit.id, it)));
        }
        self.conditions.sort_unstable_by_key(|(id, _)| id.slot());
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
    pub fn witness<'a, G: RtsGame>(
        &mut self,
        after: impl Into<Moment<'a, G>>,
        events: impl Iterator<Item = &'a Event> + Clone,
    ) {
        let witnessed = witness(&self.briefing, G::world_moment(after.into()), events.clone());
        let room = MAX_EVENTS.saturating_sub(self.events.len());
        self.events.extend(events.filter_map(witnessed).take(room));
    }

    /// The rules.
    pub fn rules(&self) -> &Rules {
        &self.briefing.rules
    }

    /// The entry of `conditions` for a unit, if it has one.
    pub fn condition(&self, id: UnitId) -> Option<&Condition> {
        let index = self.conditions.binary_search_by_key(&id.slot(), |(id, _)| id.slot()).ok()?;
        Some(&self.conditions[index]).filter(|(other, _)| *other == id).map(|(_, condition)| condition)
    }

    /// The full hit points of a unit in sight, with its player's research.
    pub fn full_hp(&self, unit: &Unit) -> u32 {
        self.condition(unit.id).map_or(self.rules()[unit.unit_type].hp, |condition| condition.full_hp)
    }

    /// Whether one of its own units has an ability, and could cast it now.
    pub fn can_cast(&self, unit: &Unit, ability: AbilityId) -> bool {
        let rules = self.rules();
        let is_ready = self.condition(unit.id).map_or(rules[ability].energy == 0, |it| it.can_cast(rules, ability));
        let has_it = rules[unit.unit_type].abilities.contains(&ability) && unit.finished && unit.inside().is_none();
        has_it && is_ready && self.tech.allows(&rules[ability].requires)
    }

    /// Whether it meets the requirements of some research, and has not begun that.
    pub fn can_research(&self, research: ResearchId) -> bool {
        !self.tech.has_begun(research) && self.tech.allows(&self.rules()[research].requires)
    }

    /// Whether its stock covers a price.
    pub fn can_pay(&self, cost: &[u32]) -> bool {
        self.player.stock.iter().zip(cost).all(|(stock, cost)| stock >= cost)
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

    /// The corners of the way that a unit of this radius would take on land past the known obstacles. See [`RouteFinder::route`].
    pub fn route(&self, from: Vec2, to: Vec2, radius: Fx) -> Vec<Vec2> {
        self.route_over(Medium::Land, from, to, radius)
    }

    /// Likewise, for a unit that moves over this medium.
    pub fn route_over(&self, medium: Medium, from: Vec2, to: Vec2, radius: Fx) -> Vec<Vec2> {
        let mut finders = self.finders.lock().unwrap_or_else(PoisonError::into_inner);
        let index = finders.iter().position(|(other, _)| *other == medium).unwrap_or(finders.len());
        if index == finders.len() {
            finders.push((medium, RouteFinder::for_medium(&self.briefing.map, medium)));
        }
        let (_, finder) = &mut finders[index];
        finder.set_obstacles(self.obstacles());
        finder.route(from, to, radius)
    }
}
