//! Implements [`Game`] for [`World`]. `step` lists the phases of a turn in their order.
//!
//! They are: commands, aimed projectiles, routes, the grid of neighbours, the sweep in which each unit decides and
//! moves, casts, hits, alarms, auras and regeneration, work, summons, passengers, production, logic, defeats, the fog, and the record of hitboxes. The sweep reads the state from before
//! it began and writes only each unit's own values, so neither threads nor vector lanes can change a result. The other
//! phases run in slot order.

use phalanx_engine::{
    Correction, Game, GameId, MatchSetup, Outcome, PlayerId, SetupError, Submission, Turn, Workers,
    math::Fx,
    rewind::Claim,
    state::{Pass, StateError, Table},
};

use crate::{
    context::Context,
    events::Event,
    orders::{Command, Order},
    setup::{GAME_ID, Setup},
    world::World,
};

impl Game for World {
    type Setup = Setup;
    type Context = Context;
    type Command = Command;
    type Event = Event;

    const ID: GameId = GAME_ID;

    fn start(setup: &MatchSetup<Setup>, workers: &Workers) -> Result<(Self, Context), SetupError> {
        Ok(Self::build(setup, workers)?)
    }

    fn step(&mut self, context: &mut Context, turn: &Turn<Command>, events: &mut Vec<Event>) {
        let mut logic = self.begin_logic(context, turn, events);
        context.sync_structures(self);
        self.apply_commands(context, turn, events);
        self.advance_aimed_projectiles(context, events);
        self.plan_routes(context, turn.number);
        context.refresh_fields(self, turn.number);
        context.refresh_grids(&self.units);
        context.refresh_modifiers(self);
        self.count_projectiles(context);
        self.sweep(context, turn.number);
        let mut effects = context.sweep.take_effects();
        self.age_statuses(context);
        self.cast_abilities(context, &mut effects, turn.number, events);
        self.collect_hits(context, &mut effects, events);
        context.sweep.commit_positions(&mut self.units);
        self.follow_up_orders(context, &mut effects, turn.number);
        self.land_hits(context, events);
        self.answer_alarms(context, turn.number);
        self.keep_up(context, turn.number);
        self.serve_arrivals(context, &mut effects, turn.number, events);
        self.do_work(context, &mut effects, events);
        context.sweep.recycle_effects(effects);
        self.summon(context, events);
        self.carry_passengers(context, events);
        self.produce(context, turn.number, events);
        match &mut logic {
            Some(logic) => self.run_logic_and_defeats(context, logic, &turn.notices, events),
            None => self.check_defeats(context, &turn.notices, events),
        }
        if context.refreshes_vision(turn.number) {
            self.refresh_vision(context);
        }
        self.groups.trim();
        self.record_history(context, turn.number + 1);
    }

    fn run_pass(&self, pass: Pass<'_>) -> Result<(), StateError> {
        pass.run(self)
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
        let columns = [("hidden", &self.hidden), ("facing", &self.facing)]
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .map(|it| it.0);
        let auras = self.statuses.as_ref().map(|_| "statuses.auras");
        let energy = self.casting.as_ref().map(|_| "casting.energy");
        ["units"]
            .into_iter()
            .chain(gears)
            .chain(hitboxes)
            .chain(auras)
            .chain(energy)
            .chain(columns)
            .map(|path| self.unit_table(path))
            .collect()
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
