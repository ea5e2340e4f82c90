//! Calls the hooks of a turn, in their order.

use phalanx_engine::{Notice, Outcome, PlayerId, Turn, state::Key};
use rhai::{Dynamic, Map};

use super::{
    hooks,
    host::{HOST, Host, LogicTurn},
};
use crate::{
    context::{Context, LogicCommand, LogicCost},
    events::{Event, Refusal, Unit},
    interpreter::{Function, GameHandle, Group, Program, Signature, load},
    orders::{Command, Order, Target, UnitId},
    setup::NEUTRAL,
    world::World,
};

/// All the calls of a turn share this many steps, and more for each unit that lives at its start.
const STEPS_PER_TURN: i64 = 1_000_000;
const STEPS_PER_UNIT: i64 = 32;

/// The logic has ended the match, with an outcome or a fault.
pub(super) struct Ended;

pub(super) struct Phase<'a> {
    pub host: Host<'a>,
    program: &'a Program,
}

impl World {
    /// Call it first in a turn. Returns `None` if the match has no logic.
    #[inline]
    pub(crate) fn begin_logic(
        &mut self,
        context: &mut Context,
        turn: &Turn<Command>,
        events: &mut Vec<Event>,
    ) -> Option<LogicTurn> {
        self.logic.as_ref()?;
        context.logic.cost = LogicCost::default();
        let mut logic = LogicTurn {
            number: turn.number,
            steps_left: STEPS_PER_TURN + STEPS_PER_UNIT * i64::from(self.units_alive()),
            file: 0,
            unheard: events.len(),
            dead: Default::default(),
            searched: events.len(),
            printed_lines: 0,
            transferred: Default::default(),
            successors: Default::default(),
        };
        if turn.number == 0 {
            self.in_phase(context, &mut logic, events, |phase| {
                phase.call_all(hooks::START, Vec::new)?;
                phase.report_events()
            });
            self.refresh_vision(context);
        }
        Some(logic)
    }

    /// The logic comes first, so that it can save a player who has just lost their last unit.
    pub(crate) fn run_logic_and_defeats(
        &mut self,
        context: &mut Context,
        logic: &mut LogicTurn,
        notices: &[(PlayerId, Notice)],
        events: &mut Vec<Event>,
    ) {
        let commands = std::mem::take(&mut context.logic.commands);
        self.in_phase(context, logic, events, |phase| {
            phase.report_events()?;
            phase.report_notices(notices)?;
            commands.into_iter().try_for_each(|command| phase.run_command(command))?;
            phase.report_watches()?;
            phase.run_timers()?;
            phase.call_all(hooks::TURN, Vec::new)?;
            phase.report_events()
        });
        if self.logic.as_ref().is_some_and(|state| !state.has_ended) {
            self.check_defeats(context, notices, events);
        }
        self.in_phase(context, logic, events, |phase| {
            let result = phase.report_events();
            phase.host.forget_the_dead();
            result
        });
    }

    fn in_phase(
        &mut self,
        context: &mut Context,
        turn: &mut LogicTurn,
        events: &mut Vec<Event>,
        run: impl FnOnce(&mut Phase<'_>) -> Result<(), Ended>,
    ) {
        let is_running = self.logic.as_ref().is_some_and(|state| !state.has_ended);
        let Some(program) = context.logic.program.clone().filter(|_| is_running) else { return };
        let (began, steps_before) = (context.workers.clock(), turn.steps_left);
        let mut phase = Phase { host: Host { world: self, context, events, turn }, program: &program };
        _ = run(&mut phase);
        phase.follow_transfers();
        context.logic.cost.steps += (steps_before - turn.steps_left) as u32;
        context.logic.cost.time += context.workers.clock().saturating_sub(began);
    }
}

impl Host<'_> {
    fn forget_the_dead(&mut self) {
        let World { logic: Some(state), units, .. } = &mut *self.world else { return };
        state.of_units.retain(|Key(id), record| {
            let is_alive = units.owner_of(UnitId(*id)).is_some();
            state.size -= if is_alive { 0 } else { record.size() as u32 };
            is_alive
        });
    }
}

impl Phase<'_> {
    fn call(&mut self, function: Function<'_>, mut arguments: Vec<Dynamic>) -> Result<Dynamic, Ended> {
        arguments.insert(0, Dynamic::from(GameHandle));
        let Host { world, context, events, turn } = &mut self.host;
        // The meter counts while the call runs, and the host has only this copy.
        let (number, mut steps_left) = (turn.number, turn.steps_left);
        turn.file = function.file;
        let answer = HOST
            .set((world, context, events, turn), || self.program.call(function, arguments, number, &mut steps_left));
        self.host.turn.steps_left = steps_left;
        let answer = answer.map_err(|fault| {
            self.host.world.outcome = Some(Outcome::Draw);
            (self.host.state().fault, self.host.state().has_ended) = (Some(fault), true);
            Ended
        })?;
        if self.host.state().has_ended { Err(Ended) } else { Ok(answer) }
    }

    pub fn has(&self, hook: Signature) -> bool {
        self.program.scripts.iter().any(|script| script.has(hook.name(), hook.parameters().count()))
    }

    /// Calls a hook in each file that has it.
    pub fn call_all(&mut self, hook: Signature, arguments: impl Fn() -> Vec<Dynamic>) -> Result<(), Ended> {
        for (file, script) in self.program.scripts.iter().enumerate() {
            if script.has(hook.name(), hook.parameters().count()) {
                _ = self.call(Function { file, name: hook.name() }, arguments())?;
            }
        }
        Ok(())
    }

    /// Tells the hooks of each event that they have not heard of, also of those that they cause.
    fn report_events(&mut self) -> Result<(), Ended> {
        let wants_deaths = self.has(hooks::DIED);
        while let Some(event) = self.host.events.get(self.host.turn.unheard) {
            let (index, rules) = (self.host.turn.unheard, self.host.context.rules());
            self.host.turn.unheard += 1;
            let (hook, arguments) = match *event {
                Event::Spawned(unit) if unit.player != NEUTRAL && !self.host.turn.transferred.contains(&unit.id) => {
                    (hooks::SPAWNED, vec![Dynamic::from(unit.id)])
                }
                Event::Built(unit) => (hooks::BUILT, vec![Dynamic::from(unit.id)]),
                Event::Died(unit) if wants_deaths => match self.killer_of(index, unit) {
                    Some(killer) => (hooks::DIED, vec![Dynamic::from(unit.id), killer]),
                    None => continue,
                },
                Event::Researched { player, research } => {
                    (hooks::RESEARCHED, vec![Dynamic::from(player), (&rules[research].name).into()])
                }
                Event::Cast { caster, ability, target } => {
                    let ability = (&rules[ability].name).into();
                    (hooks::CAST, vec![Dynamic::from(caster), ability, self.target(target)])
                }
                Event::Defeated(player) => (hooks::DEFEATED, vec![Dynamic::from(player)]),
                _ => continue,
            };
            self.call_all(hook, || arguments.clone())?;
        }
        Ok(())
    }

    /// Returns `None` for a death that the logic does not hear of: a removal, a deposit's, or one in a defeated army.
    fn killer_of(&mut self, index: usize, dead: Unit) -> Option<Dynamic> {
        self.host.is_playing(dead.player).then_some(())?;
        let mut earlier = self.host.events[..index].iter().rev();
        match earlier.find(|event| !matches!(event, Event::DiedUnseen { .. } | Event::Rewarded { .. })) {
            Some(Event::Removed { unit, .. }) if *unit == dead.id => None,
            Some(&Event::Hit { attacker, target, .. }) if target == dead.id && dead.hp == 0 => {
                Some(self.target(Target::Unit(attacker)))
            }
            _ => Some(Dynamic::UNIT),
        }
    }

    fn target(&mut self, target: Target) -> Dynamic {
        match target {
            Target::None => Dynamic::UNIT,
            Target::Point(point) => Dynamic::from(self.host.context.terrain().clamp(point.position())),
            Target::Unit(id) => {
                let unit = self.host.unit_or_corpse(id).filter(|unit| unit.player != NEUTRAL);
                unit.map_or(Dynamic::UNIT, |_| Dynamic::from(id))
            }
        }
    }

    fn report_notices(&mut self, notices: &[(PlayerId, Notice)]) -> Result<(), Ended> {
        let seats = self.host.context.seats.seat_count();
        for &(player, notice) in notices.iter().filter(|(player, _)| player.index() < seats) {
            match notice.presence() {
                Some(true) => self.call_all(hooks::RETURNED, || vec![Dynamic::from(player)])?,
                Some(false) => {
                    self.call_all(hooks::LEFT, || vec![Dynamic::from(player), (notice == Notice::Resigned).into()])?
                }
                None => {}
            }
        }
        self.report_events()
    }

    fn run_command(&mut self, LogicCommand { player, order, units }: LogicCommand) -> Result<(), Ended> {
        let Order::Logic(id, target, value) = order else { return Ok(()) };
        let files = self.host.context.rules().logic.iter().enumerate();
        let mut commands = files.flat_map(|(file, logic)| logic.commands.iter().map(move |name| (file, name)));
        let Some((file, name)) = commands.nth(id.0.into()).filter(|_| self.host.is_playing(player)) else {
            return Ok(());
        };
        let (name, given) = (format!("{}{name}", hooks::COMMAND_PREFIX), self.target(target));
        let (to, target) = if let Target::Point(_) = target { (given, Dynamic::UNIT) } else { (Dynamic::UNIT, given) };
        let units = Group::of(units.into_iter().filter(|id| self.host.is_alive(*id)));
        let fields = [
            ("player", Dynamic::from(player)),
            ("units", Dynamic::from(units)),
            ("to", to),
            ("target", target),
            ("value", i64::from(value).into()),
        ];
        let command = Map::from_iter(fields.map(|(key, value)| (key.into(), value)));
        if self.call(Function { file, name: &name }, vec![command.into()])?.as_bool() == Ok(false) {
            self.host.events.push(Event::Refused { player, order, reason: Refusal::Declined, worker: None });
        }
        self.report_events()
    }

    fn run_timers(&mut self) -> Result<(), Ended> {
        while let Some(timer) = self.host.take_due_timer() {
            self.host.turn.steps_left -= timer.size() as i64;
            let function = Function { file: timer.file.into(), name: &timer.function };
            _ = self.call(function, timer.value.iter().map(load).collect())?;
            self.report_events()?;
        }
        Ok(())
    }
}
