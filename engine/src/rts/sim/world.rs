use serde::{Deserialize, Serialize};

use super::{
    Unit,
    grid::Grid,
    groups::Groups,
    placement::place,
    routing::{CachedField, refresh_fields},
    stats::Stats,
    sweep::Effects,
    units::{NOBODY, Units},
};
use crate::{
    Game, GameId, MatchSetup, Notice, Outcome, PlayerId, Rate, Rng, SetupError, Turn, TurnNumber, Workers,
    math::Fx,
    rts::{
        Command, Setup, UnitId,
        ground::{CorridorSearch, Terrain},
    },
    state::Table,
};

/// The state of an RTS match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct World {
    pub(super) rng: Rng,
    pub(super) units: Units,
    pub(super) groups: Groups,
    /// Each player's number of units.
    pub(super) living: Vec<u32>,
    outcome: Option<Outcome>,
}

/// What a [`World`] computes from its setup, and its scratch space.
pub struct Context {
    pub(super) workers: Workers,
    pub(super) rate: Rate,
    pub(super) players: usize,
    pub(super) slots: usize,
    /// Whether more than one player began with units. If not, there is nothing to win.
    contested: bool,
    pub(super) terrain: Terrain,
    /// One for each value of a byte, so that looking one up needs no check.
    pub(super) stats: Box<[Stats; 256]>,
    pub(super) largest_radius: i32,
    pub(super) search: CorridorSearch,
    pub(super) fields: Vec<CachedField>,
    pub(super) grid: Grid,
    pub(super) next_positions: [Vec<Fx>; 2],
    pub(super) effects: Vec<Effects>,
}

impl Context {
    #[inline]
    pub(super) fn stats(&self, kind: u8) -> &Stats {
        &self.stats[usize::from(kind)]
    }
}

/// Something that happened in a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A unit died. This is how it last stood.
    Died(Unit),
}

impl Game for World {
    type Setup = Setup;
    type Context = Context;
    type Command = Command;
    type Event = Event;

    const ID: GameId = GameId::new("phalanx-rts", 1..=1);

    fn start(setup: &MatchSetup<Setup>, workers: &Workers) -> Result<(Self, Context), SetupError> {
        setup.terms.check()?;
        let (terms, game) = (setup.terms, &setup.game);
        let kinds = game.check(terms.players)?;
        let mut stats = Box::new([Stats::default(); 256]);
        stats.iter_mut().zip(&game.rules.types).for_each(|(stats, unit)| *stats = Stats::new(unit, terms.rate));
        let in_match = kinds.iter().map(|kind| &stats[usize::from(*kind)]);
        let terrain = Terrain::new(&game.map, in_match.clone().map(|stats| stats.body.class));
        let units = place(game, &kinds, &stats, &terrain)?;
        let mut living = vec![0; terms.players.into()];
        game.armies.iter().for_each(|army| living[army.player.index()] += army.count);
        let context = Context {
            workers: workers.clone(),
            rate: terms.rate,
            players: living.len(),
            slots: units.slots(),
            contested: living.iter().filter(|count| **count > 0).count() > 1,
            terrain,
            largest_radius: in_match.map(|stats| stats.radius).max().unwrap_or_default(),
            stats,
            search: CorridorSearch::default(),
            fields: Vec::new(),
            grid: Grid::default(),
            next_positions: Default::default(),
            effects: Vec::new(),
        };
        Ok((Self { rng: Rng::new(setup.seed), units, groups: Groups::default(), living, outcome: None }, context))
    }

    fn step(&mut self, context: &mut Context, turn: &Turn<Command>, events: &mut Vec<Event>) {
        self.apply_commands(context, turn);
        self.plan_routes(context);
        refresh_fields(&mut context.fields, &self.groups, &context.terrain, &context.workers);
        context.grid.rebuild(&self.units, &context.stats, &context.workers);
        self.sweep(context, turn.number);
        for effects in &mut context.effects {
            self.merge(effects, turn.number, events);
        }
        for (player, _) in turn.notices.iter().filter(|(_, notice)| *notice == Notice::Resigned) {
            let owned: Vec<usize> =
                (0..self.units.slots()).filter(|slot| self.units.owner[*slot] == player.0).collect();
            owned.into_iter().for_each(|slot| self.kill(slot, events));
        }
        self.groups.trim();
        if context.contested {
            let mut survivors = (0..).zip(&self.living).filter(|(_, count)| **count > 0);
            self.outcome = match (survivors.next(), survivors.next()) {
                (None, _) => Some(Outcome::Draw),
                (Some((player, _)), None) => Some(Outcome::Winner(PlayerId(player))),
                _ => None,
            };
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    fn check(&self, context: &Context) -> Result<(), String> {
        self.check_invariants(context)
    }

    fn tables(&self) -> Vec<Table> {
        // An empty slot is named after the unit that died in it.
        let id = |(slot, (owner, generation)): (usize, (&u8, &u16))| {
            UnitId::new(slot, generation.saturating_sub((*owner == NOBODY).into())).0.into()
        };
        vec![Table::new("units", "unit", self.units.owner.iter().zip(self.units.generation.iter()).enumerate().map(id))]
    }

    fn describe(command: &Command) -> String {
        command.to_string()
    }
}

impl World {
    /// The living units, in slot order.
    pub fn units(&self) -> impl Iterator<Item = Unit> + Clone {
        (0..self.units.slots()).filter_map(|slot| self.units.view(slot))
    }

    /// The unit with this id, if it is alive.
    pub fn unit(&self, id: UnitId) -> Option<Unit> {
        self.units.owner_of(id).and_then(|_| self.units.view(id.slot()))
    }

    /// How many units a player has.
    pub fn units_of(&self, player: PlayerId) -> u32 {
        self.living.get(player.index()).copied().unwrap_or(0)
    }

    /// How many units are alive.
    pub fn units_alive(&self) -> u32 {
        self.living.iter().sum()
    }

    /// How many groups of units wait for a route, because their player's searches have used up a turn's budget.
    pub fn routes_pending(&self) -> usize {
        self.groups.iter().filter(|(_, group)| group.waiting_since.is_some()).count()
    }

    /// Every strike was decided before any lands, so a unit that dies this turn still strikes.
    fn merge(&mut self, effects: &mut Effects, turn: TurnNumber, events: &mut Vec<Event>) {
        effects.departures.drain(..).for_each(|group| self.groups.leave(group));
        for index in effects.reroutes.drain(..) {
            if let Some(group) = self.groups.get_mut(index) {
                group.waiting_since.get_or_insert(turn);
            }
        }
        for (slot, damage) in effects.hits.drain(..) {
            let slot = slot as usize;
            self.units.hp[slot] = self.units.hp[slot].saturating_sub(damage).max(0);
            if self.units.hp[slot] == 0 {
                self.kill(slot, events);
            }
        }
    }

    fn kill(&mut self, slot: usize, events: &mut Vec<Event>) {
        let Some(unit) = self.units.view(slot) else { return };
        events.push(Event::Died(unit));
        self.dismiss(slot);
        self.living[unit.player.index()] -= 1;
        self.units.owner[slot] = NOBODY;
        self.units.generation[slot] = self.units.generation[slot].wrapping_add(1);
    }
}
