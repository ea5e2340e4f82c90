//! What a turn takes for granted. A state that comes from bytes is checked against it.

use super::{Context, World, groups::NO_GROUP, units::NOBODY};
use crate::rts::{Cell, ground::SizeClass};

impl World {
    pub(super) fn check_invariants(&self, context: &Context) -> Result<(), String> {
        let (units, terrain) = (&self.units, &context.terrain);
        let fits = |cell: Cell, class: SizeClass| {
            terrain.has_layer(class) && terrain.contains(cell) && terrain.fits(cell, class)
        };
        if !units.columns_match() || units.slots() != context.slots || self.living.len() != context.players {
            return Err("its columns have the wrong lengths".into());
        }
        let mut living = vec![0; self.living.len()];
        let mut members = vec![0; self.groups.0.len()];
        for slot in (0..units.slots()).filter(|slot| units.owner[*slot] != NOBODY || units.group[*slot] != NO_GROUP) {
            let (stats, owner) = (context.stats(units.kind[slot]), units.owner[slot]);
            *living.get_mut(usize::from(owner)).ok_or_else(|| format!("unit {slot} has no player"))? += 1;
            if !(1..=context.largest_radius).contains(&stats.radius) {
                return Err(format!("unit {slot} is of a type that is not in the match"));
            }
            if !fits(Cell::of(units.position(slot)), stats.body.class) {
                return Err(format!("unit {slot} is in a wall"));
            }
            match self.groups.get(units.group[slot]) {
                Some(group) if group.owner == owner && group.class == stats.body.class => {
                    members[units.group[slot] as usize] += 1;
                }
                None if units.group[slot] == NO_GROUP => {}
                _ => return Err(format!("unit {slot} is in the wrong group")),
            }
        }
        if living != self.living {
            return Err("the players' unit counts are wrong".into());
        }
        for (index, group) in self.groups.iter() {
            let route_is_valid = group
                .route
                .as_ref()
                .is_none_or(|route| fits(route.goal, group.class) && route.is_valid(terrain.layer(group.class)));
            let counted = members[index as usize];
            if counted == 0 || counted != group.members || !fits(Cell::of(group.goal), group.class) || !route_is_valid {
                return Err(format!("group {index} has a wrong size, goal or route"));
            }
        }
        Ok(())
    }
}
