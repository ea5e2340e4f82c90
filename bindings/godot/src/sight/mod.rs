//! Answers questions about the shown world with only what the viewer may know.

mod actions;
pub mod picking;

use godot::prelude::*;
use phalanx::{
    bots::{Briefing, render::RtsMatch},
    engine::{
        PlayerId,
        rts::{Context, Medium, Rules, Unit, UnitId, UnitType, World},
    },
};

use crate::{drawing::looks::width_of, order::kind_of, seat_number, strings, vector};

pub struct Sight<'a> {
    pub briefing: &'a Briefing,
    /// Without one, everything is known.
    pub viewer: Option<PlayerId>,
    pub world: &'a World,
    pub context: &'a Context,
}

/// Amounts by the names of their resources, without those below `least`.
fn amounts(rules: &Rules, amounts: &[u32], least: u32) -> VarDictionary {
    let mut named = VarDictionary::new();
    for (resource, amount) in rules.resources.iter().zip(amounts).filter(|(_, amount)| **amount >= least) {
        named.set(resource.name.as_str(), *amount);
    }
    named
}

impl<'a> Sight<'a> {
    pub fn of(game: &'a RtsMatch) -> Option<Self> {
        let (view, shown) = game.view()?;
        Some(Self { briefing: view.briefing(), viewer: view.viewer(), world: shown.state, context: shown.context })
    }

    pub fn rules(&self) -> &'a Rules {
        &self.briefing.rules
    }

    fn is_friend(&self, player: PlayerId) -> bool {
        self.viewer.is_none() || self.briefing.is_friend(player)
    }

    /// As for a bot, a player's stock, queues and research are hidden even from allies.
    fn is_own(&self, player: PlayerId) -> bool {
        self.viewer.is_none_or(|viewer| viewer == player)
    }

    fn in_sight(&self, id: UnitId) -> Option<Unit> {
        let unit = self.world.unit(id)?;
        match self.viewer {
            Some(viewer) if !self.is_friend(unit.player) => {
                self.world.can_see(self.context, viewer, id).then(|| unit.as_seen())
            }
            _ => Some(unit),
        }
    }

    /// A unit in sight, or a building or a deposit as it is remembered.
    pub fn unit(&self, id: UnitId) -> Option<Unit> {
        self.in_sight(id).or_else(|| self.world.remembered(self.viewer?).find(|unit| unit.id == id))
    }

    pub fn describe_unit(&self, id: UnitId) -> Option<VarDictionary> {
        let (unit, rules, is_in_sight) = (self.unit(id)?, self.rules(), self.in_sight(id).is_some());
        let condition = self.world.condition(rules, id).filter(|_| is_in_sight);
        let condition = condition.map(|it| if self.is_friend(unit.player) { it } else { it.as_seen() });
        let work = self.world.production(self.context, id).filter(|_| is_in_sight && self.is_own(unit.player));
        let id_or_none = |id: Option<UnitId>| id.map_or(-1, |id| i64::from(id.0));
        Some(record! {
            "id": id.0,
            "player": seat_number(Some(unit.player)),
            "type": rules[unit.unit_type].name,
            "position": vector(unit.position.to_f32()),
            "hp": unit.hp,
            "full_hp": condition.as_ref().map_or(rules[unit.unit_type].hp, |it| it.full_hp),
            "energy": condition.as_ref().map_or(0, |it| it.energy),
            "statuses": strings(condition.iter().flat_map(|it| it.statuses.iter()).map(|status| &rules[status].name)),
            "is_finished": unit.finished,
            "is_remembered": !is_in_sight,
            "order": unit.order.map(kind_of).unwrap_or_default(),
            "target": id_or_none(unit.target),
            "inside": id_or_none(unit.inside()),
            "queue": strings(work.iter().flat_map(|it| &it.queue).map(|product| product.name(rules))),
            "progress": work.as_ref().map_or(0.0, |it| f64::from(it.turns_done) / f64::from(it.turns_needed.max(1))),
        })
    }

    pub fn describe_player(&self, seat: PlayerId, name: &str) -> Option<VarDictionary> {
        let (faction, player) = (self.briefing.factions.get(seat.index())?, self.world.player(seat)?);
        let mut record = record! {
            "name": name,
            "team": player.team,
            "faction": faction.map_or("", |faction| &self.rules()[faction].name),
            "is_defeated": player.defeated,
        };
        if self.is_own(seat) {
            record.set("stock", &amounts(self.rules(), &player.stock, 0));
            record.set("supply_used", player.supply_used);
            record.set("supply_limit", player.supply_limit(self.rules()));
        }
        Some(record)
    }

    pub fn describe_type(&self, kind: &UnitType) -> VarDictionary {
        let resource = kind.resource().map(|index| self.rules().resources[usize::from(index)].name.as_str());
        record! {
            "name": kind.name,
            "kind": if kind.is_unit() { "unit" } else { resource.map_or("building", |_| "deposit") },
            "width": width_of(kind),
            "flies": kind.medium == Medium::Air,
            "hp": kind.hp,
            "damage": kind.damage,
            "range": f64::from(kind.range),
            "speed": f64::from(kind.speed),
            "cost": amounts(self.rules(), &kind.cost, 1),
            "supply": kind.supply,
            "carries": kind.carries,
            "resource": resource.unwrap_or_default(),
            "custom": kind.custom,
        }
    }

    pub fn describe_board(&self) -> VarDictionary {
        let board = self.viewer.and_then(|viewer| self.world.board(viewer)).cloned().unwrap_or_default();
        let list = |entries: &mut dyn Iterator<Item = VarDictionary>| entries.collect::<Array<_>>();
        record! {
            "objectives": list(&mut board.objectives.iter().map(|it| record! { "text": it.text, "state": it.state.name() })),
            "counters": list(&mut board.counters.iter().map(|it| record! { "label": it.label, "value": it.value })),
            "markers": list(&mut board.markers.iter().map(|it| record! { "label": it.label, "position": vector(it.at.to_f32()) })),
            "messages": list(&mut board.messages.iter().map(|it| record! { "text": it.text, "turn": it.turn })),
            "commands": strings(self.rules().logic_commands()),
        }
    }
}
