//! Checks the upgrades, the statuses, the casting and the passengers in a state that was read from bytes.

use phalanx_engine::math::Fx;

use super::check::{Checked, demand};
use crate::{
    context::Context,
    map::Cell,
    rules::{Rules, Upgrades, fog_disc},
    world::{ActiveStatus, Casting, MAX_REVEALS, NO_TEAM, Reveal, Statuses, World},
};

impl World {
    pub(super) fn check_conditions(&self, context: &Context) -> Checked {
        let rules = context.rules();
        let is_suited = self.upgrades.len() == if rules.has_modifiers() { self.players.len() } else { 0 }
            && self.statuses.is_some() != rules.statuses.is_empty()
            && (self.casting.is_some() == rules.has_casters() || self.casting.is_some() && self.logic.is_some());
        demand(is_suited, || "its upgrades, statuses or casting do not suit the rules".into())?;
        demand(self.upgrades.iter().all(|it| are_upgrades_valid(rules, it)), || {
            "a player's upgrades are wrong".into()
        })?;
        let facings = if context.types.uses().facing { self.units.slots() } else { 0 };
        demand(self.hidden.len() <= self.units.slots() && self.facing.len() == facings, || {
            "a column has the wrong length".into()
        })?;
        demand(self.are_holds_valid(), || "a passenger is wrong".into())?;
        demand(self.statuses.iter().all(|it| self.are_statuses_valid(context, it)), || "a status is wrong".into())?;
        demand(self.casting.iter().all(|it| self.is_casting_valid(context, it)), || "a cast is wrong".into())
    }

    /// Each passenger must be listed once, by the carrier that it names.
    fn are_holds_valid(&self) -> bool {
        let inside = (0..self.units.slots()).filter_map(|slot| Some((self.carrier_of(slot)?.0, self.units.id(slot).0)));
        let listed = self.holds.iter().flat_map(|(carrier, hold)| hold.passengers.iter().map(|id| (*carrier, *id)));
        let [mut inside, mut listed] = [Vec::from_iter(inside), Vec::from_iter(listed)];
        inside.sort_unstable();
        listed.sort_unstable();
        inside == listed && self.holds.values().all(|hold| !hold.passengers.is_empty())
    }

    fn is_a_players(&self, context: &Context, slot: u32) -> bool {
        self.units.owner.get(slot as usize).is_some_and(|owner| context.team_of(*owner) != NO_TEAM)
    }

    fn are_statuses_valid(&self, context: &Context, statuses: &Statuses) -> bool {
        let count = context.rules().statuses.len();
        let is_valid = |active: &ActiveStatus| {
            usize::from(active.status.0) < count
                && active.turns_left > 0
                && u32::from(active.age) < context.rate().per_second()
        };
        statuses.auras.len() <= self.units.slots()
            && statuses.auras.iter().all(|bits| (u64::BITS - bits.leading_zeros()) as usize <= count)
            && statuses.timed.iter().all(|(slot, timed)| {
                self.is_a_players(context, *slot) && (1..=count).contains(&timed.len()) && timed.iter().all(is_valid)
            })
    }

    fn is_casting_valid(&self, context: &Context, casting: &Casting) -> bool {
        let is_reveal_valid = |reveal: &Reveal| {
            usize::from(reveal.team) < self.teams.len()
                && context.map().contains(Cell::of(reveal.at))
                && reveal.fog_disc <= fog_disc(Fx::from_int(32))
                && reveal.turns_left > 0
        };
        let abilities = context.rules().abilities.len();
        casting.energy.len() <= self.units.slots()
            && casting.reveals.len() <= MAX_REVEALS * self.teams.len()
            && casting.reveals.iter().all(is_reveal_valid)
            && casting.summons.iter().all(|(slot, turns)| self.is_a_players(context, *slot) && *turns > 0)
            && casting.cooldowns.iter().all(|(slot, cooldowns)| {
                self.is_a_players(context, *slot)
                    && cooldowns.iter().all(|(id, turns)| usize::from(id.0) < abilities && *turns > 0)
            })
    }
}

fn are_upgrades_valid(rules: &Rules, Upgrades { faction, research }: &Upgrades) -> bool {
    faction.is_none_or(|faction| usize::from(faction.0) < rules.factions.len())
        && research.len() <= rules.research.len()
        && (research.iter().enumerate())
            .all(|(index, id)| usize::from(id.0) < rules.research.len() && !research[..index].contains(id))
}
