//! Decides which commands run in this turn. Those that exceed their player's budget wait, in their order.

use phalanx_engine::{PlayerId, Turn, TurnNumber};

use super::abilities::GateChanges;
use crate::{
    context::{Budget, Context},
    events::{Event, Refusal},
    orders::{Command, Order, Selection, Target},
    rules::{Ability, Effect, Rules, UnitType, UnitTypeId},
    world::World,
};

/// The work of any command, in steps.
const STEPS_PER_COMMAND: usize = 8;
/// The work of moving a gate, or of a cast that summons or has an area.
const STEPS_PER_HEAVY_UNIT: usize = 256;
/// Looking at this many ids or buildings takes a step.
const LOOKS_PER_STEP: usize = 16;
/// No more of a player's commands reach the logic in one turn, so that a flood cannot use up its steps and end the match.
const LOGIC_COMMANDS_PER_TURN: usize = 8;

/// What the commands of one turn share.
pub(super) struct CommandPass {
    pub now: TurnNumber,
    /// No earlier place in the list of groups is free.
    pub first_free_group: usize,
    pub gates: GateChanges,
    /// The work of the present command that only showed as it ran.
    pub extra_steps: u32,
}

/// The work of a command for each of its units, in steps.
fn steps_per_unit(rules: &Rules, order: Order) -> usize {
    let is_gate = |unit: &UnitType| unit.open || unit.stances.iter().any(|other| rules[*other].open);
    let is_light = |ability: &Ability| {
        ability.is_for_caster() && !ability.effects.iter().any(|effect| matches!(effect, Effect::Spawn { .. }))
    };
    match order {
        Order::Patrol(_) => 2,
        Order::Stance(kind) if rules.get(kind).is_some_and(is_gate) => STEPS_PER_HEAVY_UNIT,
        Order::Cast(id, Target::None) if !rules.abilities.get(usize::from(id.0)).is_none_or(is_light) => {
            STEPS_PER_HEAVY_UNIT
        }
        _ => 1,
    }
}

fn refusal(player: PlayerId, command: &Command, reason: Refusal) -> Event {
    Event::Refused { player, order: command.order, reason, worker: None }
}

impl World {
    pub(crate) fn apply_commands(&mut self, context: &mut Context, turn: &Turn<Command>, events: &mut Vec<Event>) {
        if let Some(aiming) = &mut self.aiming {
            aiming.ledger.heed(&turn.notices);
        }
        if turn.commands.is_empty() && self.seats.iter().all(|seat| seat.backlog.is_empty()) && self.fallen == 0 {
            return;
        }
        let mut pass =
            CommandPass { now: turn.number, first_free_group: 0, gates: GateChanges::default(), extra_steps: 0 };
        let mut budget = Budget::for_commands(&self.players);
        let budgeted_seats = if context.behaviour.budgets_work { self.players.len() } else { 0 };
        for player in (0..budgeted_seats as u8).map(PlayerId) {
            let (mut backlog, mut rest) = (std::mem::take(&mut self.seats[player.index()].backlog), None);
            backlog.drain_while(|command| {
                rest = self.run_within(context, &mut pass, &mut budget, player, &command, events);
                budget.has_room(player.0)
            });
            if let Some(rest) = rest {
                backlog.put_back(&rest);
            }
            self.seats[player.index()].backlog = backlog;
        }
        for (player, command) in &turn.commands {
            let result = if player.index() >= budgeted_seats {
                self.apply(context, &mut pass, *player, command, events)
            } else if budget.has_room(player.0) {
                // A backlog is left only if the budget is used up, so no command overtakes it.
                let rest = self.run_within(context, &mut pass, &mut budget, *player, command, events);
                rest.map_or(Ok(()), |rest| self.seats[player.index()].backlog.push(&rest))
            } else {
                self.seats[player.index()].backlog.push(command)
            };
            events.extend(result.err().map(|reason| refusal(*player, command, reason)));
        }
        self.move_gates(context, turn.number, &pass.gates, events);
        if self.fallen > 0 {
            context.sync_structures(self);
        }
    }

    /// Runs a command, and pays for it. If it is heavy work for each unit, an order to many may use up the budget half way.
    /// The rest of it is then returned.
    fn run_within(
        &mut self,
        context: &mut Context,
        pass: &mut CommandPass,
        budget: &mut Budget,
        player: PlayerId,
        command: &Command,
        events: &mut Vec<Event>,
    ) -> Option<Command> {
        let affordable = (budget.left(player.0) as usize).div_ceil(STEPS_PER_HEAVY_UNIT);
        let is_heavy = steps_per_unit(context.rules(), command.order) == STEPS_PER_HEAVY_UNIT;
        let slots = is_heavy.then(|| self.obeying_slots(context, player, command).ok()).flatten();
        let part = |slots: &[u32]| {
            let units = Selection::new(slots.iter().map(|slot| self.units.id(*slot as usize))).unwrap_or_default();
            Command::new(units, command.order)
        };
        let parts = slots.map(|slots| {
            (
                part(&slots[..affordable.min(slots.len())]),
                (slots.len() > affordable).then(|| part(&slots[affordable..])),
            )
        });
        let (first, rest) = parts.unzip();
        let command = first.as_ref().unwrap_or(command);
        budget.spend(player.0, self.cost_of(context, player, command));
        let result = self.apply(context, pass, player, command, events);
        events.extend(result.err().map(|reason| refusal(player, command, reason)));
        budget.spend(player.0, std::mem::take(&mut pass.extra_steps));
        rest.flatten()
    }

    /// The work of a command, in steps. It depends on nothing that the player cannot see.
    fn cost_of(&self, context: &Context, player: PlayerId, command: &Command) -> u32 {
        let (own, end) = (&self.players[player.index()], self.seats[player.index()].slots_used as usize);
        let (runs, ids) = command
            .units
            .runs_below_slot(end.min(self.units.slots()))
            .fold((0, 0), |(runs, ids), run| (runs + 1, ids + run.len()));
        let (rules, steps_per_unit) = (context.rules(), steps_per_unit(context.rules(), command.order));
        let has_requirements = |kind: UnitTypeId| rules.get(kind).is_some_and(|unit| !unit.requires.is_empty());
        let extra = match command.order {
            Order::Build(..) => (own.buildings as usize + self.teams[usize::from(own.team)].memory.len()) / 8,
            Order::AimedShot(..) => 32,
            Order::Logic(..) => Budget::for_commands(&self.players).left(player.0) as usize / LOGIC_COMMANDS_PER_TURN,
            Order::Train(kind) | Order::Stance(kind) if !has_requirements(kind) => 0,
            // The player's tech is worked out.
            Order::Train(_) | Order::Stance(_) | Order::Research(_) | Order::Cast(..) => {
                16 + own.buildings as usize / 8
            }
            _ => 0,
        };
        (STEPS_PER_COMMAND + extra + (runs + ids) / LOOKS_PER_STEP + ids.min(own.units as usize) * steps_per_unit)
            as u32
    }
}
