use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Context, Player,
    agenda::Agenda,
    gear::Gears,
    groups::Groups,
    hitboxes::Aiming,
    production::Workshop,
    strikes::Projectiles,
    units::{Units, flag},
    vision::Team,
};
use crate::{
    Column, Correction, Game, GameId, MatchSetup, Outcome, PlayerId, Rng, SetupError, Submission, Turn, Workers,
    math::Fx,
    rewind::Claim,
    rts::{Command, Event, Order, Setup},
    state::Table,
};

/// The state of an RTS match.
// Here and in its parts, `educe` derives a `clone_from` that keeps the buffers, which the standard derive does not.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub struct World {
    /// The setup's. It comes first, so that a later revision can lay the rest out anew.
    pub(super) revision: u32,
    pub(super) rng: Rng,
    pub(super) units: Units,
    /// No slot below this one is empty.
    pub(super) first_free: u32,
    pub(super) groups: Groups,
    pub(super) agenda: Option<Agenda>,
    pub(super) projectiles: Option<Projectiles>,
    pub(super) gears: Option<Gears>,
    pub(super) aiming: Option<Aiming>,
    /// The slots of buildings and deposits, ascending.
    pub(super) structures: Column<u32>,
    /// How many of them have gone since routes were last planned.
    pub(super) fallen: u32,
    /// By slot, for each building that has a queue or a rally point.
    pub(super) workshops: BTreeMap<u32, Workshop>,
    pub(super) players: Vec<Player>,
    pub(super) teams: Vec<Team>,
    pub(super) outcome: Option<Outcome>,
}

impl Game for World {
    type Setup = Setup;
    type Context = Context;
    type Command = Command;
    type Event = Event;

    const ID: GameId = GameId::new("phalanx-rts", 1..=1);

    fn start(setup: &MatchSetup<Setup>, workers: &Workers) -> Result<(Self, Context), SetupError> {
        setup.terms.check()?;
        let kinds = setup.game.check(setup.terms.players)?;
        let mut context = Context::new(setup, &kinds, workers);
        let mut world = Self {
            revision: setup.game.revision,
            rng: Rng::new(setup.seed),
            units: Units::default(),
            first_free: 0,
            groups: Groups::default(),
            agenda: None,
            projectiles: None,
            gears: None,
            aiming: None,
            structures: Column::default(),
            fallen: 0,
            workshops: BTreeMap::new(),
            players: setup.terms.seats().map(|seat| Player::new(&context, seat)).collect(),
            teams: vec![Team::new(&context.rules); context.team_count],
            outcome: None,
        };
        world.place_armies(&mut context, &setup.game.armies, &kinds)?;
        world.players.iter_mut().for_each(|player| player.defeated = player.units == 0);
        context.analyse_ground_for(&kinds);
        world.refresh_vision(&mut context);
        world.begin_history(&context);
        Ok((world, context))
    }

    fn step(&mut self, context: &mut Context, turn: &Turn<Command>, events: &mut Vec<Event>) {
        context.follow(self);
        self.apply_commands(context, turn, events);
        self.fly_bolts(context, events);
        self.plan_routes(context);
        context.fields.refresh(turn.number, &self.groups, &context.terrain, &context.workers);
        self.redeal_spots(context, turn.number);
        context.grid.rebuild(&self.units, flag::BODY, &context.stats, &context.teams, &context.workers);
        self.sweep(context, turn.number);
        let mut effects = std::mem::take(&mut context.effects);
        self.aim_strikes(context, &mut effects, events);
        self.take_next_positions(context);
        self.follow_up_orders(&mut effects, turn.number);
        self.land_hits(context, events);
        self.do_work(context, &mut effects, events);
        context.effects = effects;
        self.produce(context, turn.number, events);
        self.judge_players(context, &turn.notices, events);
        if context.refreshes_vision(turn.number) {
            self.refresh_vision(context);
        }
        self.groups.trim();
        self.record_history(context, turn.number + 1);
    }

    fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    fn is_defeated(&self, player: PlayerId) -> bool {
        self.players.get(player.index()).is_some_and(|player| player.defeated)
    }

    fn check(&self, context: &Context) -> Result<(), String> {
        self.check_invariants(context)
    }

    fn tables(&self) -> Vec<Table> {
        let gears = self.gears.as_ref().map(|_| "gears");
        let hitboxes = self.aiming.as_ref().map(|_| "aiming.history.present");
        ["units"].into_iter().chain(gears).chain(hitboxes).map(|path| self.unit_table(path)).collect()
    }

    fn describe(command: &Command) -> String {
        command.to_string()
    }

    fn event_key(event: &Event) -> Option<u64> {
        event.key()
    }

    fn correction(&self, shown: &Self) -> Option<Correction> {
        let places = |slot: usize| (shown.units.place(slot), self.units.place(slot));
        Some(Correction::between((0..self.units.slots().max(shown.units.slots())).map(places)))
    }

    fn vet(&self, context: &Context, given: &Submission<'_, Command>) -> Result<(), &'static str> {
        self.vet_order(context, given)
    }

    fn rewinds(setup: &Setup) -> bool {
        setup.rules.types.iter().filter_map(|unit| unit.aimed).any(|weapon| weapon.rewound_by() > Fx::ZERO)
    }

    fn claim(command: &Command) -> Option<Claim> {
        if let Order::AimedShot(_, claim) = command.order { Some(claim) } else { None }
    }
}
