//! Repairs. One worker restores all of a type's hit points in its `build_time`, for a share of its cost.

use phalanx_engine::{PlayerId, math::Fx};

use crate::{
    context::Context,
    events::Refusal,
    movement::Task,
    orders::UnitId,
    rules::MAX_RESOURCES,
    world::{GroupOrder, World},
};

/// For a type without a `build_time`.
const USUAL_SECONDS: Fx = Fx::from_int(30);
const USUAL_COST_PERCENT: u32 = 25;

impl World {
    /// Leaves the target itself out of `slots`.
    pub(crate) fn repair_task(
        &self,
        context: &Context,
        player: PlayerId,
        slots: &mut Vec<u32>,
        target: UnitId,
    ) -> Result<Task, Refusal> {
        let unit = self.target_in_sight(context, player, target)?;
        let (kind, is_friend) =
            (&context.rules()[unit.unit_type], context.team_of(unit.player.0) == context.team_of(player.0));
        slots.retain(|slot| *slot as usize != target.slot());
        if !(is_friend && unit.finished && kind.is_repairable() && unit.inside().is_none()) || slots.is_empty() {
            return Err(Refusal::WrongTarget);
        }
        let task = Task::to(GroupOrder::Repair(target), unit.position);
        Ok(Task { radius: Fx::ratio(1, 8), size: kind.size().unwrap_or(0), ..task })
    }

    /// Adds one worker's turn of repair. Returns whether there is more to do.
    pub(crate) fn repair(&mut self, context: &Context, slot: usize, target: UnitId) -> Result<bool, Refusal> {
        let Some(unit) = self.unit(target) else { return Ok(false) };
        let (rules, done) = (context.rules(), u64::from(self.units.work[slot]));
        let (kind, full) = (&rules[unit.unit_type], self.full_hp(rules, unit.player.0, unit.unit_type));
        if unit.hp as u32 >= full {
            return Ok(false);
        }
        // The running totals carry the fractions. The cost is rounded up, so that no short repair is free.
        let needed = u64::from(context.turns(kind.build_time.unwrap_or(USUAL_SECONDS)));
        let percent = u64::from(rules.repair_cost.unwrap_or(USUAL_COST_PERCENT));
        let (done, mut cost) = (done % needed, [0; MAX_RESOURCES]);
        for (due, price) in cost.iter_mut().zip(&kind.cost) {
            let total = |turns: u64| (u64::from(*price) * percent * turns).div_ceil(100 * needed);
            *due = (total(done + 1) - total(done)).try_into().unwrap_or(u32::MAX);
        }
        self.players[usize::from(self.units.owner[slot])].pay(&cost)?;
        self.units.work[slot] = done as u32 + 1;
        let total = |turns: u64| u64::from(full) * turns / needed;
        self.restore_hp(context, target.slot(), (total(done + 1) - total(done)) as u32);
        Ok(true)
    }
}
