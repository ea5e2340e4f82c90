//! What a game, a renderer or a bot's host can read from a world. None of it changes a result, and none heeds the fog.

use phalanx_engine::{
    PlayerId,
    rewind::{History, Ledger},
};

use super::{
    player::Player,
    query::Query,
    state::World,
    units::{NOBODY, flag},
};
use crate::{
    events::Unit,
    orders::{Order, UnitId},
    setup::NEUTRAL,
};

impl World {
    /// The players' living units and buildings, in slot order.
    pub fn units(&self) -> impl Iterator<Item = Unit> + Clone {
        (0..self.units.slots()).filter(|slot| self.units.owner[*slot] < NEUTRAL.0).map(|slot| self.unit_in(slot))
    }

    /// The deposits, in slot order.
    pub fn deposits(&self) -> impl Iterator<Item = Unit> + Clone {
        self.structure_slots().filter(|slot| self.units.owner[*slot] == NEUTRAL.0).map(|slot| self.unit_in(slot))
    }

    /// The units and buildings that a query wants, in slot order. Deposits are found by asking for [`NEUTRAL`]'s.
    ///
    /// It looks at every slot. For many queries in one turn, make an [`AreaIndex`](crate::AreaIndex).
    pub fn find(&self, query: Query) -> impl Iterator<Item = Unit> + Clone {
        let units = &self.units;
        let wanted = move |slot: &usize| {
            let owner = PlayerId(units.owner[*slot]);
            (owner < NEUTRAL || query == query.owned_by(NEUTRAL))
                && query.admits(owner, units.type_of(*slot), units.position(*slot))
        };
        (0..units.slots()).filter(wanted).map(|slot| self.unit_in(slot))
    }

    /// The unit, building or deposit with this id, if it is alive.
    pub fn unit(&self, id: UnitId) -> Option<Unit> {
        self.units.owner_of(id).map(|_| self.unit_in(id.slot()))
    }

    /// A player's stock, supply and fate.
    pub fn player(&self, player: PlayerId) -> Option<&Player> {
        self.players.get(player.index())
    }

    /// How many units and buildings a player has.
    pub fn units_of(&self, player: PlayerId) -> u32 {
        self.player(player).map_or(0, |player| player.units)
    }

    /// How many units and buildings the players have.
    pub fn units_alive(&self) -> u32 {
        self.players.iter().map(|player| player.units).sum()
    }

    /// How many groups of units wait for a route, because their player's searches have used up a turn's budget.
    pub fn routes_pending(&self) -> usize {
        self.groups.iter().filter(|(_, group)| group.waiting_since.is_some()).count()
    }

    #[inline]
    pub(crate) fn unit_in(&self, slot: usize) -> Unit {
        let (units, target) = (&self.units, UnitId(self.units.target[slot]));
        debug_assert_ne!(units.owner[slot], NOBODY);
        let (holding, carrier) = (units.has(slot, flag::HOLDING).then_some(Order::Hold), self.carrier_of(slot));
        Unit {
            id: units.id(slot),
            player: PlayerId(units.owner[slot]),
            unit_type: units.type_of(slot),
            position: units.position(slot),
            hp: units.hp[slot],
            finished: !units.has(slot, flag::UNFINISHED),
            target: units.owner_of(target).map(|_| target),
            order: carrier.map(Order::Enter).or(self.present_order(slot)).or(holding),
            load: units.load_of(slot),
            is_inside: carrier.is_some(),
        }
    }

    #[inline]
    fn present_order(&self, slot: usize) -> Option<Order> {
        let group = self.groups.get(self.units.group[slot])?;
        if group.errand.is_none() { Some(group.order()) } else { self.ordered_groups(slot).next().map(|it| it.order()) }
    }

    pub(crate) fn structure_slots(&self) -> impl Iterator<Item = usize> + Clone {
        self.structures.iter().map(|slot| *slot as usize)
    }
}

impl World {
    /// The hitboxes of the last turns, if the rules have an aimed weapon. It has a slot for each of the world's. An id
    /// is a [`UnitId`] and a tag its owner. Units are circles, and buildings and deposits squares.
    pub fn history(&self) -> Option<&History> {
        self.aiming.as_ref().map(|aiming| &aiming.history)
    }

    /// The players' allowances, attack ids and doubtful claims, if the rules have an aimed weapon.
    pub fn ledger(&self) -> Option<&Ledger> {
        self.aiming.as_ref().map(|aiming| &aiming.ledger)
    }
}
