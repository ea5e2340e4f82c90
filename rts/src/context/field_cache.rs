//! A flow field for each route. Each is kept with all that it was computed from, so a restored state needs no special
//! care.

#![expect(clippy::disallowed_types, reason = "a `OnceLock` here holds a cache, which any thread fills alike")]

use std::{collections::VecDeque, sync::OnceLock};

use phalanx_engine::{TurnNumber, Workers};

use super::{ground_cache::GroundCache, seats::Seats};
use crate::{
    map::SizeClass,
    revision::Behaviour,
    routes::{Field, FieldBuilder, Route, Terrain},
    world::{GroupOrder, Groups},
};

const GROUPS_PER_JOB: usize = 1024;
const MAX_RETIRED: usize = 64;
/// 16 MiB of fields.
const MAX_RETIRED_SECTORS: usize = 1 << 15;

/// What a field is computed from, besides its route and the ground.
#[derive(Clone, Copy, PartialEq)]
struct Walkers {
    team: u8,
    class: SizeClass,
    checks_corners: bool,
}

#[derive(Clone, Default)]
pub(crate) struct CachedField {
    source: Option<(Walkers, Route)>,
    field: OnceLock<Field>,
    /// The partly built field, while the group waits to set out.
    builder: Option<Box<FieldBuilder>>,
    /// During a refresh, whether its group now wants another.
    is_stale: bool,
}

impl CachedField {
    /// Returns the field. Whichever thread asks first computes it, to the same result. `terrain` must be the team's.
    #[inline]
    pub fn get(&self, terrain: &Terrain) -> &Field {
        self.field.get_or_init(|| {
            self.source.as_ref().map_or_else(Field::default, |(it, route)| {
                Field::new(terrain.layer(it.class), route, it.checks_corners)
            })
        })
    }

    /// The field, if it has been computed.
    #[inline]
    pub fn built(&self) -> Option<&Field> {
        self.field.get()
    }

    /// Does this turn's part of the work, for a group that will set out so many turns from now.
    fn prepare(&mut self, ground: &GroundCache, turns_left: u8) {
        let Some((walkers, route)) = self.source.as_ref().filter(|_| self.field.get().is_none()) else { return };
        let layer = ground.known_to(walkers.team).layer(walkers.class);
        // Creating the builder counts as half of a turn's work.
        let parts = (usize::from(turns_left) + 1) * if self.builder.is_some() { 1 } else { 2 };
        let mut builder =
            self.builder.take().unwrap_or_else(|| FieldBuilder::new(layer, route, walkers.checks_corners).into());
        if turns_left == 0 {
            self.field = builder.finish(layer, route).into();
        } else {
            builder.advance(parts);
            self.builder = Some(builder);
        }
    }

    fn is_of(&self, wanted: Option<(Walkers, &Route)>) -> bool {
        self.source.as_ref().map(|(walkers, route)| (*walkers, route)) == wanted
    }

    fn sectors(&self) -> usize {
        self.source.as_ref().map_or(0, |(_, route)| route.sectors.len())
    }
}

#[derive(Clone, Default)]
pub(crate) struct FieldCache {
    /// The field of each group, by its index. A group without a route has an empty field.
    by_group: Vec<CachedField>,
    /// Fields that no group uses any more, newest first. A rollback undoes the last few orders and then gives them
    /// again, so their fields are soon wanted back.
    retired: VecDeque<CachedField>,
    next_turn: TurnNumber,
    /// Whether a turn has ever been run again. No field is retired before that.
    has_gone_back: bool,
}

impl FieldCache {
    #[inline]
    pub fn by_group(&self) -> &[CachedField] {
        &self.by_group
    }

    /// Drops a team's fields whose corridors cross these sectors, which must be ascending.
    pub fn forget_crossing(&mut self, team: u8, sectors: &[u16]) {
        let crosses = |(walkers, route): &(Walkers, Route)| walkers.team == team && route.crosses(sectors);
        let all = self.by_group.iter_mut().chain(&mut self.retired);
        for cached in all.filter(|cached| cached.source.as_ref().is_some_and(crosses)) {
            *cached = CachedField::default();
        }
    }

    pub fn refresh(
        &mut self,
        turn: TurnNumber,
        groups: &Groups,
        ground: &GroundCache,
        seats: &Seats,
        behaviour: Behaviour,
        workers: &Workers,
    ) {
        self.has_gone_back |= turn < std::mem::replace(&mut self.next_turn, turn.saturating_add(1));
        let wanted = |index: usize| {
            let group = groups.get(index as u32)?;
            let (route, team) = (group.route.as_ref()?, seats.teams()[usize::from(group.owner)]);
            Some((Walkers { team, class: group.class, checks_corners: behaviour.always_arrives }, route))
        };
        self.by_group.resize_with(self.by_group.len().max(groups.0.len()), CachedField::default);
        for (index, (cached, group)) in self.by_group.iter_mut().zip(&groups.0).enumerate() {
            if let Some(group) = group.as_ref().filter(|group| group.musters_for > 0 || cached.builder.is_some())
                && cached.is_of(wanted(index))
            {
                cached.prepare(ground, group.musters_for);
            }
        }
        workers.for_each(self.by_group.chunks_mut(GROUPS_PER_JOB).enumerate(), |(job, fields)| {
            for (index, cached) in (job * GROUPS_PER_JOB..).zip(fields) {
                cached.is_stale = !cached.is_of(wanted(index));
            }
        });
        let mut stale: Vec<_> = self.by_group.iter_mut().enumerate().filter(|(_, cached)| cached.is_stale).collect();
        if self.has_gone_back && !stale.is_empty() {
            let outdated = stale.iter_mut().map(|(_, cached)| CachedField { builder: None, ..std::mem::take(*cached) });
            for cached in outdated.filter(|cached| cached.source.is_some()) {
                self.retired.push_front(cached);
            }
            self.retired.truncate(MAX_RETIRED);
            stale.retain_mut(|(index, cached)| {
                let found = self.retired.iter().position(|retired| retired.is_of(wanted(*index)));
                found.and_then(|at| self.retired.remove(at)).map(|retired| **cached = retired).is_none()
            });
            while self.retired.iter().map(CachedField::sectors).sum::<usize>() > MAX_RETIRED_SECTORS {
                self.retired.pop_back();
            }
        }
        workers.for_each(stale.into_iter(), |(index, cached)| {
            let source = wanted(index).map(|(walkers, route)| (walkers, route.clone()));
            *cached = CachedField { source, ..CachedField::default() };
            // Attackers mostly charge straight at their target, and never look at their field.
            if let Some(group) =
                groups.get(index as u32).filter(|it| it.musters_for == 0 && !matches!(it.aim, GroupOrder::Attack(_)))
            {
                cached.get(ground.known_to(seats.teams()[usize::from(group.owner)]));
            }
        });
        self.by_group.truncate(groups.0.len());
    }
}
