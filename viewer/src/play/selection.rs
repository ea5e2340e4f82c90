//! Which units a player has selected, and their control groups.

use std::collections::BTreeSet;

use phalanx_engine::math::Vec2;
use phalanx_rts::{Unit, UnitId, UnitTypeId};
use serde::Deserialize;

use super::{Pointer, Sight};

const GROUPS: usize = 10;

/// Two opposite corners, in cells.
type Area = [[f32; 2]; 2];

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SelectionInput {
    Pick {
        at: Pointer,
        add: bool,
    },
    /// The player's units in an area, or if there are none, their buildings.
    Box {
        area: Area,
        add: bool,
    },
    /// The player's units in an area that have the type of the one that is pointed at.
    Kin {
        at: Pointer,
        area: Area,
    },
    /// Those of the selection that have this type.
    Type(UnitTypeId),
    Nothing,
    Army,
    /// The next idle worker, or the next building that makes anything.
    Worker,
    Building,
    SetGroup(u8),
    AddToGroup(u8),
    Group {
        number: u8,
        look: bool,
    },
}

#[derive(Default)]
pub struct Selected {
    ids: BTreeSet<UnitId>,
    groups: [BTreeSet<UnitId>; GROUPS],
    /// Where the camera is to go.
    focus: Option<Vec2>,
}

fn is_inside(unit: &Unit, [one, other]: Area) -> bool {
    let at = unit.position.to_f32();
    (0..2).all(|axis| (one[axis].min(other[axis])..=one[axis].max(other[axis])).contains(&at[axis]))
}

impl Selected {
    pub fn ids(&self) -> impl Iterator<Item = UnitId> {
        self.ids.iter().copied()
    }

    pub fn contains(&self, id: UnitId) -> bool {
        self.ids.contains(&id)
    }

    pub fn group_sizes(&self) -> [usize; GROUPS] {
        self.groups.each_ref().map(BTreeSet::len)
    }

    pub fn take_focus(&mut self) -> Option<[f32; 2]> {
        self.focus.take().map(Vec2::to_f32)
    }

    /// Forgets the dead, and another player's unit that is no longer to be seen.
    pub(super) fn forget_lost(&mut self, sight: &Sight<'_>) {
        let is_own = |id: &UnitId| sight.simulation.state().unit(*id).is_some_and(|unit| sight.is_own(unit.player));
        self.groups.iter_mut().for_each(|group| group.retain(is_own));
        let may_be_foreign = self.ids.len() == 1;
        self.ids.retain(|id| is_own(id) || may_be_foreign && sight.drawn.sprites.iter().any(|it| it.unit.id == *id));
    }

    pub(super) fn change(&mut self, input: SelectionInput, sight: &Sight<'_>) {
        let (world, rules) = (sight.simulation.state(), sight.simulation.context().rules());
        let own = || world.units().filter(|unit| sight.is_own(unit.player) && unit.inside().is_none());
        let ids = |wanted: &dyn Fn(&Unit) -> bool| BTreeSet::from_iter(own().filter(wanted).map(|unit| unit.id));
        let is_own = |id: &UnitId| world.unit(*id).is_some_and(|unit| sight.is_own(unit.player));
        let mut wants_focus = false;
        match input {
            SelectionInput::Pick { at, add } => match sight.sprite_at(at).map(|sprite| sprite.unit.id) {
                Some(id) if add && is_own(&id) => {
                    self.ids.retain(is_own);
                    self.ids = &self.ids ^ &[id].into();
                }
                picked if !add => self.ids = picked.into_iter().collect(),
                _ => {}
            },
            SelectionInput::Box { area, add } => {
                let units = ids(&|unit| is_inside(unit, area) && rules[unit.unit_type].is_unit());
                self.ids.retain(|id| add && is_own(id));
                self.ids.extend(if units.is_empty() { ids(&|unit| is_inside(unit, area)) } else { units });
            }
            SelectionInput::Kin { at, area } => {
                if let Some(picked) = sight.sprite_at(at).map(|it| it.unit).filter(|it| is_own(&it.id)) {
                    let is_alike = |unit: &Unit| (unit.player, unit.unit_type) == (picked.player, picked.unit_type);
                    self.ids = ids(&|unit| is_alike(unit) && is_inside(unit, area));
                }
            }
            SelectionInput::Type(kind) => self.ids = ids(&|unit| unit.unit_type == kind && self.contains(unit.id)),
            SelectionInput::Nothing => self.ids.clear(),
            SelectionInput::Army => {
                self.ids = ids(&|unit| rules[unit.unit_type].is_unit() && !rules[unit.unit_type].is_worker())
            }
            SelectionInput::Worker | SelectionInput::Building => {
                let all = ids(&|unit| match (&input, &rules[unit.unit_type]) {
                    (SelectionInput::Worker, kind) => kind.is_worker() && !unit.is_busy(),
                    (_, kind) => kind.is_building() && !(kind.trains.is_empty() && kind.researches.is_empty()),
                });
                if let Some(next) = all.iter().find(|id| Some(*id) > self.ids.last()).or(all.first()) {
                    (self.ids, wants_focus) = ([*next].into(), true);
                }
            }
            SelectionInput::SetGroup(number) | SelectionInput::AddToGroup(number) => {
                let group = &mut self.groups[usize::from(number) % GROUPS];
                group.retain(|_| matches!(input, SelectionInput::AddToGroup(_)));
                group.extend(self.ids.iter().copied().filter(is_own));
            }
            SelectionInput::Group { number, look } => {
                if let Some(group) = self.groups.get(usize::from(number)).filter(|group| !group.is_empty()) {
                    (self.ids, wants_focus) = (group.clone(), look);
                }
            }
        }
        if wants_focus {
            self.focus = self.ids.iter().find_map(|id| world.unit(*id)).map(|unit| unit.position);
        }
    }
}
