//! Decides which commands a referee refuses before they reach a turn. Orders that are merely outdated pass, and
//! `apply.rs` deals with them.
//!
//! A referee refuses an order that:
//!
//! - is more than 15 s later than its sender asked, which keeps out stale orders but cannot bind a modified client;
//! - exceeds 2,000 a second plus one for each of the player's units, counting refused orders too;
//! - names a type that the rules lack;
//! - names living units of which none is the player's.

use phalanx_engine::Submission;

use crate::{
    context::Context,
    orders::{Command, Order},
    world::World,
};

const MAX_SECONDS_LATE: u32 = 15;
/// A player may give this many orders in a second, and one more for each of their units.
const MAX_ORDERS_PER_SECOND: u32 = 2000;

impl World {
    pub(crate) fn vet_order(&self, context: &Context, given: &Submission<'_, Command>) -> Result<(), &'static str> {
        let (Submission { player, command, .. }, units) = (given, &self.units);
        let owners = || command.units.below_slot(units.slots()).filter_map(|id| units.owner_of(id));
        match command.order {
            _ if given.turns_late > MAX_SECONDS_LATE * context.rate().per_second() => Err("it is over 15 s late"),
            _ if given.earlier_in_second >= MAX_ORDERS_PER_SECOND + self.units_of(*player) => {
                Err("a player can give 2,000 orders a second, and one more for each of their units")
            }
            Order::Train(kind) | Order::Build(kind, _) | Order::Stance(kind) if context.rules().get(kind).is_none() => {
                Err("the rules have no such type")
            }
            _ if owners().next().is_some() && owners().all(|owner| owner != player.0) => {
                Err("its units belong to others")
            }
            _ => Ok(()),
        }
    }
}
