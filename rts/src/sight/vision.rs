//! Updates each team's fog, and its memory of other teams' buildings and of deposits.

use phalanx_engine::{
    PlayerId,
    math::{Fx, Vec2},
};

use crate::{
    context::Context,
    events::{Refusal, Unit},
    fog::{Eye, Fog},
    map::Footprint,
    orders::UnitId,
    rules::UnitTypeId,
    world::{Errand, Group, GroupOrder, KnownStructure, LOWEST_PRIORITY, Team, World, flag},
};

impl Context {
    #[inline]
    pub(super) fn radius_of(&self, kind: u8) -> Fx {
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

    /// Whether a unit is alive, and is of the player's team or in its sight. A passenger is in no enemy's sight, and nor
    /// is a cloaked unit that it does not detect.
    pub fn can_see(&self, context: &Context, player: PlayerId, id: UnitId) -> bool {
        self.units.owner_of(id).zip(self.fog(player)).is_some_and(|(owner, fog)| {
            context.team_of(owner) == context.team_of(player.0)
                || !self.is_hidden_from(id.slot(), context.team_of(player.0))
                    && fog.shows(self.units.position(id.slot()), context.radius_of(self.units.kind[id.slot()]))
        })
    }

    /// The deposits and the other teams' buildings that a player's team has seen, as it last saw them. One that is gone
    /// stays here until the team sees its place again.
    pub fn remembered(&self, player: PlayerId) -> impl Iterator<Item = Unit> {
        (0..).map_while(move |row| self.remembered_in(player, row))
    }

    /// The target of a player's order. One refusal serves the hidden, the dead and the unknown, so that it gives nothing away.
    pub(crate) fn target_in_sight(&self, context: &Context, player: PlayerId, id: UnitId) -> Result<Unit, Refusal> {
        self.unit(id).filter(|_| self.can_see(context, player, id)).ok_or(Refusal::Unseen)
    }

    pub(crate) fn remembered_in(&self, player: PlayerId, row: usize) -> Option<Unit> {
        let seen = self.team(player).filter(|team| row < team.memory.len())?.memory.row(row);
        Some(Unit {
            id: UnitId(seen.id),
            player: PlayerId(seen.owner),
            unit_type: UnitTypeId(seen.kind),
            position: Vec2::new(seen.x, seen.y),
            hp: seen.hp,
            finished: seen.finished != 0,
            target: None,
            order: None,
            load: None,
            is_inside: false,
        })
    }

    pub(crate) fn refresh_vision(&mut self, context: &mut Context) {
        if context.rules().fog {
            context.refresh_modifiers(self);
            let (units, teams, types, modified) =
                (&self.units, context.seats.teams(), &context.types, &context.modified);
            let (names, places) = (units.owner.iter().zip(units.kind.iter()), units.x.iter().zip(units.y.iter()));
            let eyes = names.zip(places).enumerate().map(|(slot, ((owner, kind), (x, y)))| {
                let stats = modified.stats_in(slot).unwrap_or(&types.stats()[usize::from(*kind)]);
                Eye {
                    team: teams[usize::from(*owner)],
                    fog_disc: stats.fog_disc,
                    is_aloft: stats.flies,
                    at: Vec2::new(*x, *y),
                }
            });
            let reveals = self.casting.iter().flat_map(|casting| &casting.reveals);
            let revealed = reveals.map(|reveal| Eye {
                team: reveal.team,
                fog_disc: reveal.fog_disc,
                is_aloft: true,
                at: reveal.at,
            });
            context.fog_updater.refresh(eyes, revealed, &mut self.teams, &context.workers);
        }
        if context.types.uses().cloaks {
            self.refresh_cloaks(context);
        }
        if context.rules().fog || !self.hidden.is_empty() {
            self.drop_hidden_targets(context);
        }
        for team in 0..self.teams.len() {
            self.refresh_memory(context, team);
        }
        self.end_needless_errands(context);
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
        if let Some(news) = self.ground_news.get_mut(team).filter(|_| context.rules().fog) {
            let mut note = |seen: &KnownStructure, is_gone: bool| {
                let square = Footprint::around(Vec2::new(seen.x, seen.y), context.stats(seen.kind).size);
                news.note(context.terrain().sectors(), square, is_gone || context.rules()[UnitTypeId(seen.kind)].open);
            };
            let mut old = (0..memory.len()).map(|index| memory.row(index)).peekable();
            for seen in &known {
                while let Some(gone) = old.next_if(|other| other.id < seen.id) {
                    note(&gone, true);
                }
                if old.next_if(|other| other.id == seen.id).is_none_or(|before| before.kind != seen.kind) {
                    note(seen, false);
                }
            }
            for gone in old {
                note(&gone, true);
            }
        }
        memory.truncate(known.len());
        for (index, seen) in known.drain(..).enumerate() {
            memory.put(index, seen);
        }
        context.known_structures = known;
    }

    /// An attack cannot follow its target through the fog. It becomes an attack-move to where that vanished. A cast is given up.
    fn drop_hidden_targets(&mut self, context: &Context) {
        for index in 0..self.groups.0.len() as u32 {
            let Some((owner, target)) = self.groups.get(index).and_then(|it| Some((it.owner, it.aim.followed()?)))
            else {
                continue;
            };
            let Some(position) = self.units.owner_of(target).map(|_| self.units.position(target.slot())) else {
                continue;
            };
            let is_seen = self.can_see(context, PlayerId(owner), target);
            let Some(group) = self.groups.get_mut(index) else { continue };
            if is_seen {
                group.last_seen = context.behaviour.hides_unseen_ground.then_some(position);
            } else if !matches!(group.aim, GroupOrder::Attack(_)) {
                group.end_errand();
            } else {
                let vanished_at = group.last_seen.take().unwrap_or(position);
                (group.aim, group.aimed_at, group.goal) = (GroupOrder::AttackMove, vanished_at, vanished_at);
                group.room = group.members;
                group.ask_for_route(LOWEST_PRIORITY);
            }
        }
    }

    /// Ends each errand against an enemy that the team knows to be dead, and each that serves an attack on one.
    fn end_needless_errands(&mut self, context: &Context) {
        let mut has_errand = false;
        for index in 0..self.groups.0.len() as u32 {
            let Some((group, errand)) = self.groups.get(index).and_then(|it| Some((it, it.errand?))) else { continue };
            has_errand = true;
            let Some(target) = errand.target() else { continue };
            let was_seen = match errand {
                Errand::Breach(_) => self.teams[usize::from(context.team_of(group.owner))]
                    .fog
                    .shows(group.aimed_at, Fx::ratio(group.target_size.into(), 2)),
                _ => group.last_seen.is_some(),
            };
            let is_over = was_seen && self.units.owner_of(target).is_none();
            let seen_at =
                self.can_see(context, PlayerId(group.owner), target).then(|| self.units.position(target.slot()));
            if let Some(group) = self.groups.get_mut(index) {
                group.last_seen = seen_at;
                if is_over {
                    group.end_errand();
                }
            }
        }
        let is_won = |world: &Self, group: &Group| matches!(group.aim, GroupOrder::Attack(target) if world.units.owner_of(target).is_none());
        if has_errand && self.groups.iter().any(|(_, group)| is_won(self, group)) {
            for slot in 0..self.units.slots() {
                if self.is_on_errand(slot) && self.ordered_groups(slot).next().is_some_and(|it| is_won(self, it)) {
                    self.advance_order(slot);
                }
            }
        }
    }
}
