//! Orders in progress. Units that got one order, are of one size class and stand on one island share a group.

use serde::{Deserialize, Serialize};

use crate::{
    TurnNumber,
    math::{Fx, Vec2},
    rts::{
        UnitId,
        ground::{Route, SizeClass},
    },
};

pub(super) const NO_GROUP: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Aim {
    Move,
    AttackMove,
    Attack(UnitId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Group {
    pub owner: u8,
    pub class: SizeClass,
    pub aim: Aim,
    /// The point in the order, or where the target stood when the route was found.
    pub aimed_at: Vec2,
    /// The nearest point to that which the members can reach.
    pub goal: Vec2,
    pub members: u32,
    /// The cells that the formation covers, and its radius.
    pub room: u32,
    pub radius: Fx,
    /// The turn on which it asked for a route, while it waits for one.
    pub waiting_since: Option<TurnNumber>,
    pub route: Option<Route>,
}

/// Units refer to a group by its index, so a finished one leaves a hole for the next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Groups(pub Vec<Option<Group>>);

impl Groups {
    #[inline]
    pub fn get(&self, index: u32) -> Option<&Group> {
        self.0.get(index as usize)?.as_ref()
    }

    pub fn get_mut(&mut self, index: u32) -> Option<&mut Group> {
        self.0.get_mut(index as usize)?.as_mut()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &Group)> {
        (0..).zip(&self.0).filter_map(|(index, group)| Some((index, group.as_ref()?)))
    }

    /// Takes the first hole from `search_from` on, and moves that past it, so a turn's orders search the list once.
    pub fn add(&mut self, group: Group, search_from: &mut usize) -> u32 {
        let index = *search_from + self.0[*search_from..].iter().take_while(|group| group.is_some()).count();
        if index == self.0.len() {
            self.0.push(None);
        }
        self.0[index] = Some(group);
        *search_from = index + 1;
        index as u32
    }

    pub fn leave(&mut self, index: u32) {
        if let Some(group) = self.get_mut(index) {
            group.members -= 1;
            if group.members == 0 {
                self.0[index as usize] = None;
            }
        }
    }

    pub fn trim(&mut self) {
        while self.0.pop_if(|group| group.is_none()).is_some() {}
    }
}
