//! Carries commands out, or refuses them. A command is checked here, when it runs, so every peer treats a bad one
//! alike.

use phalanx_engine::{
    PlayerId,
    math::{Fx, Vec2},
};

use super::schedule::CommandPass;
use crate::{
    context::{Context, LogicCommand},
    events::{Event, Refusal},
    movement::Task,
    orders::{Command, Order, Target, UnitId},
    rules::{LogicCommandId, Product, StatusSet, UnitType},
    setup::NEUTRAL,
    world::{GroupOrder, MAX_QUEUED_ORDERS, NO_GROUP, World, flag},
};

impl World {
    pub(super) fn apply(
        &mut self,
        context: &mut Context,
        CommandPass { now, first_free_group, gates, extra_steps }: &mut CommandPass,
        player: PlayerId,
        command: &Command,
        events: &mut Vec<Event>,
    ) -> Result<(), Refusal> {
        // A shot has a verdict even if none of its units can fire it, and the logic's commands need none.
        let needs_no_units = matches!(command.order, Order::AimedShot(..) | Order::Logic(..));
        let (now, mut slots) =
            (*now, if needs_no_units { Vec::new() } else { self.obeying_slots(context, player, command)? });
        let task = match command.order {
            Order::AimedShot(..) => return self.shoot(context, player, command, events),
            Order::Logic(id, target, _) => return self.pass_to_logic(context, player, (id, target), command),
            Order::Teleport(point) => return self.teleport(context, now, &slots, point.position(), events),
            Order::Stance(kind) => return self.take_stance(context, now, &slots, kind, gates, events),
            Order::Train(kind) => return self.enqueue(context, &slots, Product::Unit(kind)),
            Order::Research(research) => return self.enqueue(context, &slots, Product::Research(research)),
            Order::Cast(ability, target) => {
                let Some(task) = self.cast_task(context, &mut slots, (ability, target), command.queued)? else {
                    return Ok(());
                };
                task
            }
            Order::Cancel(entry) => return self.cancel(context, &slots, entry, events),
            Order::Rally(point) => {
                self.set_rally(&slots, point);
                return Ok(());
            }
            Order::Stop | Order::Hold if !command.queued => {
                self.halt(&slots, command.order == Order::Hold);
                return Ok(());
            }
            Order::Stop | Order::Hold => Task::to(GroupOrder::Halt { hold: command.order == Order::Hold }, Vec2::ZERO),
            Order::Move(point) => Task::to(GroupOrder::Move, point.position()),
            Order::AttackMove(point) => Task::to(GroupOrder::AttackMove, point.position()),
            Order::Patrol(point) => Task::to(GroupOrder::Patrol, point.position()),
            Order::Attack(target) => self.attack_task(context, player, &mut slots, target)?,
            Order::Enter(target) => self.enter_task(context, player, &mut slots, target)?,
            Order::Unload(point) => Task::to(GroupOrder::Unload, point.position()),
            Order::Repair(target) => self.repair_task(context, player, &mut slots, target)?,
            Order::Gather(point) => self.gather_task(context, &mut slots, context.terrain().clamp(point.position()))?,
            Order::Build(kind, point) => self.build_task(context, player, kind, point.position(), command.queued)?,
        };
        let way_back = (task.aim == GroupOrder::Patrol).then(|| self.start_of_patrol(&slots, command.queued)).flatten();
        let to_queue = usize::from(command.queued) + usize::from(way_back.is_some());
        if command.queued {
            slots.retain(|slot| {
                // An errand has put the present order at the front of the queue.
                let length =
                    self.queued_groups(*slot as usize).count().saturating_sub(self.is_on_errand(*slot as usize).into());
                *extra_steps += length as u32 / 4;
                length + to_queue <= MAX_QUEUED_ORDERS
            });
        }
        if slots.is_empty() || slots.len() * to_queue > self.spare_entries(player.0) {
            return Err(Refusal::QueueFull);
        }
        let is_from_rest = slots.iter().all(|slot| self.units.group[*slot as usize] == NO_GROUP);
        let pace = (command.formation && task.aim.is_march() && context.behaviour.knows_newer_keys)
            .then(|| self.slowest_step(context, &slots));
        let task = Task { is_from_rest, pace, ..task };
        for slot in slots.iter().map(|slot| *slot as usize) {
            // No order waits behind what a unit does of its own accord.
            if !command.queued || self.is_idle(slot) {
                self.clear_orders(slot);
            }
        }
        for task in [task].into_iter().chain(way_back.map(|point| Task { pace, ..Task::to(GroupOrder::Patrol, point) }))
        {
            self.assign(context, now, &slots, task, first_free_group);
        }
        Ok(())
    }

    /// The slots of the command's units that are alive, belong to the player and can obey. It refuses the command if
    /// there are none.
    pub(crate) fn obeying_slots(
        &self,
        context: &Context,
        player: PlayerId,
        command: &Command,
    ) -> Result<Vec<u32>, Refusal> {
        let mut slots: Vec<u32> = self.own_units(player, command).map(|id| id.slot() as u32).collect();
        if slots.is_empty() || player == NEUTRAL {
            return Err(Refusal::NoUnits);
        }
        slots.retain(|slot| {
            let is_finished = !self.units.has(*slot as usize, flag::UNFINISHED);
            self.carrier_of(*slot as usize).is_none()
                && can_obey(&context.rules()[self.units.type_of(*slot as usize)], is_finished, command.order)
        });
        if slots.is_empty() { Err(Refusal::Unable) } else { Ok(slots) }
    }

    /// Keeps a command for the logic's phase of this turn. The logic hears only of the player's own units, and of a target
    /// that the player sees.
    fn pass_to_logic(
        &self,
        context: &mut Context,
        player: PlayerId,
        (id, target): (LogicCommandId, Target),
        command: &Command,
    ) -> Result<(), Refusal> {
        let is_playing = player.index() < context.seats.seat_count() && !self.players[player.index()].defeated;
        context.rules().logic_commands().nth(id.0.into()).filter(|_| is_playing).ok_or(Refusal::Unable)?;
        if let Target::Unit(target) = target {
            self.target_in_sight(context, player, target)?;
        }
        let units = self.own_units(player, command).collect();
        context.logic.commands.push(LogicCommand { player, order: command.order, units });
        Ok(())
    }

    fn own_units(&self, player: PlayerId, command: &Command) -> impl Iterator<Item = UnitId> {
        let named = command.units.below_slot(self.end_of_slots(player.0));
        named.filter(move |id| self.units.owner_of(*id) == Some(player.0))
    }

    fn halt(&mut self, slots: &[u32], hold: bool) {
        for slot in slots.iter().map(|slot| *slot as usize) {
            self.clear_orders(slot);
            self.units.flags[slot] |= if hold { flag::HOLDING } else { 0 };
        }
    }

    /// How far the slowest of these units walks in a turn, with its faction and its player's research.
    fn slowest_step(&self, context: &Context, slots: &[u32]) -> Fx {
        let mut is_present = [false; 256];
        for slot in slots {
            is_present[usize::from(self.units.kind[*slot as usize])] = true;
        }
        let (rules, upgrades) = (context.rules(), self.upgrades(PlayerId(self.units.owner[slots[0] as usize])));
        let kinds = rules.iter().map(|(kind, _)| kind).filter(|kind| is_present[usize::from(kind.0)]);
        let slowest = kinds.map(|kind| upgrades.attributes(rules, kind, StatusSet::default()).speed).min();
        slowest.unwrap_or_default() / context.rate().per_second() as i32
    }

    /// Leaves out of `slots` the armed units that cannot strike at the target's layer.
    fn attack_task(
        &self,
        context: &Context,
        player: PlayerId,
        slots: &mut Vec<u32>,
        target: UnitId,
    ) -> Result<Task, Refusal> {
        let unit = self.target_in_sight(context, player, target)?;
        if unit.player == NEUTRAL || context.team_of(unit.player.0) == context.team_of(player.0) {
            return Err(Refusal::NotAnEnemy);
        }
        let layer = usize::from(context.stats(unit.unit_type.0).flies);
        slots.retain(|slot| {
            let stats = context.stats(self.units.kind[*slot as usize]);
            !stats.is_armed || stats.strikes_layers[layer]
        });
        if slots.is_empty() {
            return Err(Refusal::WrongTarget);
        }
        Ok(Task { size: context.stats(unit.unit_type.0).size, ..Task::to(GroupOrder::Attack(target), unit.position) })
    }

    /// Where a patrol comes back to: where its units will be when it starts. One that joins a round needs no way back.
    fn start_of_patrol(&self, slots: &[u32], queued: bool) -> Option<Vec2> {
        let last_of = |slot: &u32| {
            self.ordered_groups(*slot as usize)
                .last()
                .filter(|group| queued && !matches!(group.aim, GroupOrder::Halt { .. }))
        };
        if slots.iter().all(|slot| last_of(slot).is_some_and(|group| group.aim == GroupOrder::Patrol)) {
            return None;
        }
        match last_of(&slots[0]) {
            Some(group) => Some(group.aimed_at),
            None => {
                let [x, y] = [&self.units.x, &self.units.y].map(|column| {
                    slots.iter().map(|slot| i64::from(column[*slot as usize].to_bits())).sum::<i64>()
                        / slots.len() as i64
                });
                Some(Vec2::from_bits(x as i32, y as i32))
            }
        }
    }
}

pub(crate) fn can_obey(unit: &UnitType, is_finished: bool, order: Order) -> bool {
    let moves = unit.speed.to_bits() > 0;
    match order {
        Order::Move(_) | Order::AttackMove(_) | Order::Patrol(_) => moves,
        Order::Attack(_) => is_finished && (moves || unit.damage > 0),
        Order::Stop | Order::Hold => is_finished,
        Order::Gather(_) => unit.is_worker(),
        Order::Build(kind, _) => unit.builds.contains(&kind),
        Order::Train(kind) => is_finished && unit.trains.contains(&kind),
        Order::Cancel(_) => unit.is_building(),
        Order::Rally(_) => !unit.trains.is_empty(),
        Order::AimedShot(..) => is_finished && unit.aimed.is_some(),
        Order::Teleport(_) => unit.teleport.is_some(),
        Order::Stance(kind) => is_finished && unit.stances.contains(&kind),
        Order::Research(research) => is_finished && unit.researches.contains(&research),
        Order::Cast(ability, _) => is_finished && unit.abilities.contains(&ability),
        Order::Enter(_) => unit.is_unit(),
        Order::Unload(_) => is_finished && unit.carries > 0,
        Order::Repair(_) => unit.repairs,
        Order::Logic(..) => true,
    }
}
