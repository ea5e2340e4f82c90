//! The changes that a game which wraps a world can make to it. Each leaves the world sound, whatever its arguments.

use phalanx_engine::{
    PlayerId,
    math::{Fx, Vec2},
    state::Table,
};

use crate::{
    context::Context,
    events::{Event, Refusal, Unit},
    map::{Cell, Footprint},
    orders::UnitId,
    rules::{ResearchId, StatusId, TimedStatus, UnitTypeId},
    setup::NEUTRAL,
    world::{NOBODY, Source, World},
};

/// These are for the `step` of a [`Game`](phalanx_engine::Game) that holds a world, before or after that world's own
/// step. Calling one anywhere else causes a desync.
impl World {
    /// Gives hit points back, up to the unit's full ones. Returns how many it gave.
    pub fn heal(&mut self, context: &Context, id: UnitId, amount: u32) -> u32 {
        self.units.owner_of(id).map_or(0, |_| self.restore_hp(context, id.slot(), amount))
    }

    /// Does damage in the name of `attacker`, which may be how a unit last stood. Armour makes no difference, shields absorb
    /// it, and an [`Event::Hit`] reports it.
    pub fn hit(&mut self, context: &Context, attacker: &Unit, target: UnitId, amount: u32, events: &mut Vec<Event>) {
        if self.units.owner_of(target).is_some() {
            self.wound(context, Source { id: attacker.id, owner: attacker.player.0 }, target.slot(), amount, events);
        }
    }

    /// Gives a unit or a building one of the rules' statuses for some seconds, in the name of `source`.
    pub fn apply_status(
        &mut self,
        context: &Context,
        source: &Unit,
        target: UnitId,
        (status, time): (StatusId, Fx),
        events: &mut Vec<Event>,
    ) {
        let is_known = usize::from(status.0) < context.rules().statuses.len();
        if self.units.owner_of(target).is_some_and(|owner| owner != NEUTRAL.0 && is_known) {
            let source = Source { id: source.id, owner: source.player.0 };
            self.give_status(context, target.slot(), TimedStatus { status, time }, source, events);
        }
    }

    /// Gives a player some research at once, for nothing and whatever it requires.
    pub fn grant_research(
        &mut self,
        context: &Context,
        player: PlayerId,
        research: ResearchId,
        events: &mut Vec<Event>,
    ) {
        if usize::from(research.0) < context.rules().research.len() {
            self.finish_research(context, player.0, research, events);
        }
    }

    /// Takes hit points, whatever the armour. A unit that has none left dies at once.
    pub fn damage(&mut self, context: &Context, id: UnitId, amount: u32, events: &mut Vec<Event>) {
        if self.units.owner_of(id).is_some() {
            self.apply_damage(context, id.slot(), amount, events);
        }
    }

    /// Gives a unit this many of its aimed shots back.
    pub fn rearm(&mut self, id: UnitId, shots: u32) {
        if let Some(fired) =
            self.units.owner_of(id).and(self.gears.as_mut()).and_then(|it| it.ammo_used.get_mut(id.slot()))
        {
            *fired = fired.saturating_sub(shots);
        }
    }

    /// Makes a unit, a finished building or one of [`NEUTRAL`]'s deposits. It is free, and may exceed the supply.
    pub fn spawn(
        &mut self,
        context: &mut Context,
        player: PlayerId,
        unit_type: UnitTypeId,
        at: Vec2,
        events: &mut Vec<Event>,
    ) -> Result<UnitId, Refusal> {
        let unit = context.rules().get(unit_type).ok_or(Refusal::Unable)?;
        let is_playing = self.player(player).is_some_and(|player| !player.defeated);
        if !(if unit.resource().is_some() { player == NEUTRAL } else { is_playing }) {
            return Err(Refusal::Unable);
        }
        let (size, body) = (unit.size(), context.stats(unit_type.0).body);
        context.sync_structures(self);
        let slot = match size {
            Some(size) => self.place_structure(context, player.0, unit_type, Footprint::around(at, size), true)?,
            None if context.terrain().admits(Cell::of(at), body.class) => {
                self.add_unit(context, player.0, unit_type, context.terrain().clear_of_walls(at, body))?
            }
            None => return Err(Refusal::Blocked),
        };
        events.push(Event::Spawned(self.unit_in(slot)));
        Ok(self.units.id(slot))
    }

    /// Makes a unit like [`spawn`](Self::spawn), but on the nearest free ground within 12 cells if the point has none.
    pub fn spawn_near(
        &mut self,
        context: &mut Context,
        player: PlayerId,
        unit_type: UnitTypeId,
        near: Vec2,
        events: &mut Vec<Event>,
    ) -> Result<UnitId, Refusal> {
        let is_playing = self.player(player).is_some_and(|player| !player.defeated);
        context.rules().get(unit_type).filter(|unit| unit.is_unit() && is_playing).ok_or(Refusal::Unable)?;
        context.sync_structures(self);
        let slot = self.add_unit_near(context, player.0, unit_type, near)?;
        events.push(Event::Spawned(self.unit_in(slot)));
        Ok(self.units.id(slot))
    }

    /// Takes an amount of each resource from a player, or nothing if they lack any.
    pub fn spend(&mut self, player: PlayerId, cost: &[u32]) -> Result<(), Refusal> {
        self.players.get_mut(player.index()).ok_or(Refusal::Unable)?.pay(cost)
    }

    /// Adds an amount of each resource to a player's stock.
    pub fn grant(&mut self, player: PlayerId, amounts: &[u32]) {
        if let Some(player) = self.players.get_mut(player.index()) {
            player.receive(amounts);
        }
    }

    /// For [`Game::tables`](phalanx_engine::Game::tables): says that the columns under `path` have a row for each
    /// unit's slot. That holds for the world's `units`, and for a [`PerUnit`](crate::PerUnit).
    pub fn unit_table(&self, path: &str) -> Table {
        // An empty slot is named after the unit that died in it.
        let id = |(slot, (owner, generation)): (usize, (&u8, &u16))| {
            UnitId::new(slot, generation.saturating_sub((*owner == NOBODY).into())).0.into()
        };
        Table::new(path, "unit", self.units.owner.iter().zip(self.units.generation.iter()).enumerate().map(id))
    }
}
