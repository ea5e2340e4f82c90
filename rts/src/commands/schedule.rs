//! Decides which commands run in this turn. Those that exceed their player's budget wait, in their order.

use phalanx_engine::{PlayerId, Turn, TurnNumber};

use super::abilities::GateChanges;
use crate::{
    context::{Budget, Context},
    events::{Event, Refusal},
    orders::{Command, Order},
    world::World,
};

/// The work of any command, in steps.
const STEPS_PER_COMMAND: usize = 8;
/// Looking at this many ids or buildings takes a step.
const LOOKS_PER_STEP: usize = 16;

/// What the commands of one turn share.
pub(super) struct CommandPass {
    pub now: TurnNumber,
    /// No earlier place in the list of groups is free.
    pub first_free_group: usize,
    pub gates: GateChanges,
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
        let mut pass = CommandPass { now: turn.number, first_free_group: 0, gates: GateChanges::default() };
        let mut budget = Budget::for_commands(&self.players);
        let budgeted_seats = if context.behaviour.budgets_work { self.players.len() } else { 0 };
        let mut run =
            |world: &mut Self, budget: &mut Budget, player: PlayerId, command: &Command, events: &mut Vec<Event>| {
                if player.index() < budgeted_seats {
                    budget.spend(player.0, world.cost_of(player, command));
                }
                if let Err(reason) = world.apply(context, &mut pass, player, command, events) {
                    events.push(refusal(player, command, reason));
                }
            };
        for player in (0..budgeted_seats as u8).map(PlayerId) {
            let mut backlog = std::mem::take(&mut self.seats[player.index()].backlog);
            backlog.drain_while(|command| {
                run(self, &mut budget, player, &command, events);
                budget.has_room(player.0)
            });
            self.seats[player.index()].backlog = backlog;
        }
        for (player, command) in &turn.commands {
            // A backlog is left only if the budget is used up, so no command overtakes it.
            if player.index() >= budgeted_seats || budget.has_room(player.0) {
                run(self, &mut budget, *player, command, events);
            } else if let Err(reason) = self.seats[player.index()].backlog.push(command) {
                events.push(refusal(*player, command, reason));
            }
        }
        self.move_gates(context, turn.number, &pass.gates, events);
        if self.fallen > 0 {
            context.sync_structures(self);
        }
    }

    /// The work of a command, in steps. It depends on nothing that the player cannot see.
    fn cost_of(&self, player: PlayerId, command: &Command) -> u32 {
        let (own, end) = (&self.players[player.index()], self.seats[player.index()].slots_used as usize);
        let (runs, ids) = command
            .units
            .runs_below_slot(end.min(self.units.slots()))
            .fold((0, 0), |(runs, ids), run| (runs + 1, ids + run.len()));
        let steps_per_unit = if command.queued || matches!(command.order, Order::Patrol(_)) { 3 } else { 1 };
        let extra = match command.order {
            Order::Build(..) => (own.buildings as usize + self.teams[usize::from(own.team)].memory.len()) / 8,
            Order::AimedShot(..) => 32,
            _ => 0,
        };
        (STEPS_PER_COMMAND + extra + (runs + ids) / LOOKS_PER_STEP + ids.min(own.units as usize) * steps_per_unit)
            as u32
    }
}
