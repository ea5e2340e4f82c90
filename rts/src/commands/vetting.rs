//! Decides which commands a referee refuses before they reach a turn. Orders that are merely outdated pass, and
//! `apply.rs` deals with them.
//!
//! A referee refuses an order that:
//!
//! - is more than 15 s later than its sender asked, which keeps out stale orders but cannot bind a modified client;
//! - exceeds 2,000 a second plus one for each of the player's units, counting refused orders too;
//! - names a type, research, an ability or a logic command that the rules lack;
//! - names only ids that are not the player's to have. Whether those units live makes no difference, or the refusal would
//!   tell. In revision 1, where players share their ids, it names living units of which none is the player's.

use std::ops::Range;

use phalanx_engine::Submission;

use crate::{
    context::Context,
    orders::{Command, MAX_UNITS, Order, UnitId},
    world::World,
};

const MAX_SECONDS_LATE: u32 = 15;
/// A player may give this many orders in a second, and one more for each of their units.
const MAX_ORDERS_PER_SECOND: u32 = 2000;

impl World {
    pub(crate) fn vet_order(&self, context: &Context, given: &Submission<'_, Command>) -> Result<(), &'static str> {
        let (Submission { player, command, .. }, units) = (given, &self.units);
        let has_own_id = |run: &Range<u32>| {
            let (first, share) = (UnitId(run.start).slot() as u32, context.slot_shares.share_of(player.0));
            context.slot_shares.runs_from(share, first).next().is_some_and(|own| own.start - first < run.len() as u32)
        };
        let owners = || command.units.below_slot(units.slots()).filter_map(|id| units.owner_of(id));
        let are_of_others = || match context.behaviour.separates_players {
            true => {
                !command.units.is_empty()
                    && !command.units.runs_below_slot(MAX_UNITS as usize).any(|run| has_own_id(&run))
            }
            false => owners().next().is_some() && owners().all(|owner| owner != player.0),
        };
        match command.order {
            _ if given.turns_late > MAX_SECONDS_LATE * context.rate().per_second() => Err("it is over 15 s late"),
            _ if given.earlier_in_second >= MAX_ORDERS_PER_SECOND + self.units_of(*player) => {
                Err("a player can give 2,000 orders a second, and one more for each of their units")
            }
            Order::Train(kind) | Order::Build(kind, _) | Order::Stance(kind) if context.rules().get(kind).is_none() => {
                Err("the rules have no such type")
            }
            Order::Research(id) if usize::from(id.0) >= context.rules().research.len() => {
                Err("the rules have no such research")
            }
            Order::Cast(id, _) if usize::from(id.0) >= context.rules().abilities.len() => {
                Err("the rules have no such ability")
            }
            Order::Logic(id, ..) if context.rules().logic_commands().nth(id.0.into()).is_none() => {
                Err("the logic has no such command")
            }
            _ if are_of_others() => Err("its units belong to others"),
            _ => Ok(()),
        }
    }
}
