//! What a game, a renderer or a bot's host can read from a world. None of it changes a result, and none heeds the fog.

use super::{
    Context, Player, World,
    units::{NOBODY, flag},
};
use crate::{
    PlayerId,
    math::Vec2,
    rts::{Footprint, NEUTRAL, Order, Query, Rules, UnitId, UnitTypeId},
};

/// A living unit, a building or a deposit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unit {
    /// Its id.
    pub id: UnitId,
    /// Its owner, or [`NEUTRAL`] for a deposit.
    pub player: PlayerId,
    /// Its type.
    pub unit_type: UnitTypeId,
    /// Its centre, in cells.
    pub position: Vec2,
    /// Its hit points, or the amount left in a deposit.
    pub hp: i32,
    /// False while a building is under construction.
    pub finished: bool,
    /// The enemy that it strikes or chases.
    pub target: Option<UnitId>,
    /// The order that it is carrying out, if it is not idle.
    pub order: Option<Order>,
    /// What a worker carries.
    pub load: Option<Load>,
}

/// An amount of one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Load {
    /// Its index in [`Rules::resources`].
    pub resource: u8,
    /// How much.
    pub amount: u16,
}

impl Unit {
    /// Whether it has an order other than to hold.
    pub fn is_busy(&self) -> bool {
        self.order.is_some_and(|order| order != Order::Hold)
    }

    /// The square that a building or a deposit blocks.
    pub fn footprint(&self, rules: &Rules) -> Option<Footprint> {
        Some(Footprint::around(self.position, rules.get(self.unit_type)?.size()?))
    }

    /// The unit as an enemy sees it: without its order and its target.
    #[doc(hidden)]
    pub fn as_seen(self) -> Self {
        Self { target: None, order: None, ..self }
    }
}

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
    /// It looks at every slot. For many queries in one turn, make an [`AreaIndex`](crate::rts::AreaIndex).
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
    #[doc(hidden)]
    pub fn routes_pending(&self) -> usize {
        self.groups.iter().filter(|(_, group)| group.waiting_since.is_some()).count()
    }

    #[inline]
    pub(super) fn unit_in(&self, slot: usize) -> Unit {
        let (units, target) = (&self.units, UnitId(self.units.target[slot]));
        debug_assert_ne!(units.owner[slot], NOBODY);
        let holding = units.has(slot, flag::HOLDING).then_some(Order::Hold);
        Unit {
            id: units.id(slot),
            player: PlayerId(units.owner[slot]),
            unit_type: units.type_of(slot),
            position: units.position(slot),
            hp: units.hp[slot],
            finished: !units.has(slot, flag::UNFINISHED),
            target: units.owner_of(target).map(|_| target),
            order: self.groups.get(units.group[slot]).map(|group| group.order()).or(holding),
            load: units.load_of(slot),
        }
    }

    pub(super) fn structure_slots(&self) -> impl Iterator<Item = usize> + Clone {
        self.structures.iter().map(|slot| *slot as usize)
    }

    #[inline]
    pub(super) fn footprint(&self, context: &Context, slot: usize) -> Footprint {
        Footprint::around(self.units.position(slot), context.stats(self.units.kind[slot]).size)
    }
}
