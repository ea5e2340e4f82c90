//! Updates each team's fog, and its memory of other teams' buildings and of deposits.

use phalanx_engine::{
    PlayerId, TurnNumber,
    math::{Fx, Vec2},
};

use crate::{
    context::Context,
    events::Unit,
    fog::Fog,
    orders::UnitId,
    rules::UnitTypeId,
    world::{GroupOrder, KnownStructure, LOWEST_PRIORITY, Team, World, flag},
};

impl Context {
    /// Whether the fog is updated in this turn. That happens about five times a second, and for all teams at once, so
    /// that none sees sooner.
    pub(crate) fn refreshes_vision(&self, turn: TurnNumber) -> bool {
        (turn + 1).is_multiple_of(self.rate().per_second() / 5)
    }

    #[inline]
    fn radius_of(&self, kind: u8) -> Fx {
        Fx::from_bits(self.stats(kind).radius << 8)
    }
}

impl World {
    fn team(&self, player: PlayerId) -> Option<&Team> {
        self.teams.get(usize::from(self.player(player)?.team))
    }

    /// The fog of a player's team.
    pub fn fog(&self, player: PlayerId) -> Option<&Fog> {
        self.team(player).map(|team| &team.fog)
    }

    /// Whether a unit is alive, and is of the player's team or in its sight.
    pub fn can_see(&self, context: &Context, player: PlayerId, id: UnitId) -> bool {
        self.units.owner_of(id).zip(self.fog(player)).is_some_and(|(owner, fog)| {
            context.team_of(owner) == context.team_of(player.0)
                || fog.shows(self.units.position(id.slot()), context.radius_of(self.units.kind[id.slot()]))
        })
    }

    /// The deposits and the other teams' buildings that a player's team has seen, as it last saw them. One that is gone
    /// stays here until the team sees its place again.
    pub fn remembered(&self, player: PlayerId) -> impl Iterator<Item = Unit> {
        let rows = self.team(player).into_iter().flat_map(|team| (0..team.memory.len()).map(|it| team.memory.row(it)));
        rows.map(|seen| Unit {
            id: UnitId(seen.id),
            player: PlayerId(seen.owner),
            unit_type: UnitTypeId(seen.kind),
            position: Vec2::new(seen.x, seen.y),
            hp: seen.hp,
            finished: seen.finished != 0,
            target: None,
            order: None,
            load: None,
        })
    }

    pub(crate) fn refresh_vision(&mut self, context: &mut Context) {
        if context.rules().fog {
            let (units, teams) = (&self.units, context.seats.teams());
            let (names, places) = (units.owner.iter().zip(units.kind.iter()), units.x.iter().zip(units.y.iter()));
            let eyes = names
                .zip(places)
                .map(|((owner, kind), (x, y))| (teams[usize::from(*owner)], UnitTypeId(*kind), Vec2::new(*x, *y)));
            context.fog_updater.refresh(context.types.rules(), eyes, &mut self.teams, &context.workers);
            self.drop_hidden_targets(context);
        }
        for team in 0..self.teams.len() {
            self.refresh_memory(context, team);
        }
    }

    fn refresh_memory(&mut self, context: &mut Context, team: usize) {
        let (Team { fog, memory }, units) = (&mut self.teams[team], &self.units);
        let mut known = std::mem::take(&mut context.known_structures);
        let is_shown = |seen: &KnownStructure| fog.shows(Vec2::new(seen.x, seen.y), context.radius_of(seen.kind));
        let sighting = |slot: usize| KnownStructure {
            id: units.id(slot).0,
            owner: units.owner[slot],
            kind: units.kind[slot],
            x: units.x[slot],
            y: units.y[slot],
            hp: units.hp[slot],
            finished: (!units.has(slot, flag::UNFINISHED)).into(),
        };
        let slots = self.structures.iter().map(|slot| *slot as usize);
        let foreign = slots.filter(|slot| usize::from(context.team_of(units.owner[*slot])) != team);
        known.extend(foreign.map(sighting).filter(is_shown));
        known.sort_unstable();
        let mut fresh = 0..known.len();
        for seen in (0..memory.len()).map(|index| memory.row(index)) {
            fresh.start += known[fresh.clone()].iter().take_while(|other| other.id < seen.id).count();
            let is_renewed = known[fresh.clone()].first().is_some_and(|other| other.id == seen.id);
            known.extend((!is_renewed && !is_shown(&seen)).then_some(seen));
        }
        known.sort_unstable();
        memory.truncate(known.len());
        for (index, seen) in known.drain(..).enumerate() {
            memory.put(index, seen);
        }
        context.known_structures = known;
    }

    /// An attack cannot follow its target through the fog. It becomes an attack-move to where that vanished.
    fn drop_hidden_targets(&mut self, context: &Context) {
        for index in 0..self.groups.0.len() as u32 {
            let Some((owner, GroupOrder::Attack(target))) = self.groups.get(index).map(|it| (it.owner, it.aim)) else {
                continue;
            };
            if self.units.owner_of(target).is_some() && !self.can_see(context, PlayerId(owner), target) {
                let vanished_at = self.units.position(target.slot());
                if let Some(group) = self.groups.get_mut(index) {
                    (group.aim, group.aimed_at, group.goal) = (GroupOrder::AttackMove, vanished_at, vanished_at);
                    group.room = group.members;
                    group.ask_for_route(LOWEST_PRIORITY);
                }
            }
        }
    }
}
