//! A flow field for each route. Each is kept with all that it was computed from, so a restored state needs no special
//! care.

#![expect(clippy::disallowed_types, reason = "a `OnceLock` here holds a cache, which any thread fills alike")]

use std::{collections::VecDeque, sync::OnceLock};

use phalanx_engine::{TurnNumber, Workers};

use crate::{
    map::{Footprint, SizeClass},
    routes::{Field, FieldBuilder, Route, Terrain},
    world::{GroupOrder, Groups},
};

const MAX_RETIRED: usize = 64;
/// 16 MiB of fields.
const MAX_RETIRED_SECTORS: usize = 1 << 15;

#[derive(Clone, Default)]
pub(crate) struct CachedField {
    source: Option<(SizeClass, Route)>,
    field: OnceLock<Field>,
    /// The partly built field, while the group waits to set out.
    builder: Option<Box<FieldBuilder>>,
}

impl CachedField {
    /// Returns the field. Whichever thread asks first computes it, to the same result.
    #[inline]
    pub fn get(&self, terrain: &Terrain) -> &Field {
        self.field.get_or_init(|| {
            self.source.as_ref().map_or_else(Field::default, |(class, route)| Field::new(terrain.layer(*class), route))
        })
    }

    /// Does this turn's part of the work, for a group that will set out so many turns from now.
    fn prepare(&mut self, terrain: &Terrain, turns_left: u8) {
        let Some((class, route)) = self.source.as_ref().filter(|_| self.field.get().is_none()) else { return };
        let layer = terrain.layer(*class);
        // Creating the builder counts as half of a turn's work.
        let parts = (usize::from(turns_left) + 1) * if self.builder.is_some() { 1 } else { 2 };
        let mut builder = self.builder.take().unwrap_or_else(|| FieldBuilder::new(layer, route).into());
        if turns_left == 0 {
            self.field = builder.finish(layer, route).into();
        } else {
            builder.advance(parts);
            self.builder = Some(builder);
        }
    }

    fn is_of(&self, wanted: Option<(SizeClass, &Route)>) -> bool {
        self.source.as_ref().map(|(class, route)| (*class, route)) == wanted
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

    /// Drops the fields whose corridors cross squares that were blocked or freed.
    pub fn forget_crossing(&mut self, terrain: &Terrain, changed: &[Footprint]) {
        let crosses = |(class, route): &(SizeClass, Route)| {
            changed.iter().any(|square| route.crosses(terrain.layer(*class), square.grown(class.0)))
        };
        let all = self.by_group.iter_mut().chain(&mut self.retired);
        for cached in all.filter(|cached| cached.source.as_ref().is_some_and(crosses)) {
            *cached = CachedField::default();
        }
    }

    pub fn refresh(&mut self, turn: TurnNumber, groups: &Groups, terrain: &Terrain, workers: &Workers) {
        self.has_gone_back |= turn < std::mem::replace(&mut self.next_turn, turn.saturating_add(1));
        let wanted =
            |index: usize| groups.get(index as u32).and_then(|group| Some((group.class, group.route.as_ref()?)));
        self.by_group.resize_with(self.by_group.len().max(groups.0.len()), CachedField::default);
        for (cached, group) in self.by_group.iter_mut().zip(&groups.0) {
            if let Some(group) = group.as_ref().filter(|group| group.musters_for > 0 || cached.builder.is_some())
                && cached.is_of(group.route.as_ref().map(|route| (group.class, route)))
            {
                cached.prepare(terrain, group.musters_for);
            }
        }
        let mut stale: Vec<_> =
            self.by_group.iter_mut().enumerate().filter(|(index, cached)| !cached.is_of(wanted(*index))).collect();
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
            let source = wanted(index).map(|(class, route)| (class, route.clone()));
            *cached = CachedField { source, ..CachedField::default() };
            // Attackers mostly charge straight at their target, and never look at their field.
            if groups
                .get(index as u32)
                .is_some_and(|it| it.musters_for == 0 && !matches!(it.aim, GroupOrder::Attack(_)))
            {
                cached.get(terrain);
            }
        });
        self.by_group.truncate(groups.0.len());
    }
}
