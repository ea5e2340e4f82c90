//! Which entity stands for which thing in the game.

use std::{collections::HashMap, hash::Hash};

use bevy_ecs::prelude::*;

/// Each listing names every thing with [`keep`](Self::keep), and ends with [`despawn_the_rest`](Self::despawn_the_rest).
pub(crate) struct Entities<K> {
    /// With the last listing that had the thing.
    by_id: HashMap<K, (Entity, u64)>,
    listing: u64,
}

impl<K> Default for Entities<K> {
    fn default() -> Self {
        Self { by_id: HashMap::new(), listing: 0 }
    }
}

impl<K: Eq + Hash> Entities<K> {
    pub fn get(&self, id: &K) -> Option<Entity> {
        self.by_id.get(id).map(|(entity, _)| *entity)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, Entity)> {
        self.by_id.iter().map(|(id, (entity, _))| (id, *entity))
    }

    /// `refresh` gets the thing's entity, if it had one, and returns the one that it has now. An id that is listed again is
    /// ignored, and gives false.
    pub fn keep(&mut self, id: K, refresh: impl FnOnce(Option<Entity>) -> Entity) -> bool {
        match self.by_id.get_mut(&id) {
            Some((_, listing)) if *listing == self.listing => return false,
            Some(known) => *known = (refresh(Some(known.0)), self.listing),
            None => drop(self.by_id.insert(id, (refresh(None), self.listing))),
        }
        true
    }

    pub fn despawn_the_rest(&mut self, commands: &mut Commands) {
        for (_, (entity, _)) in self.by_id.extract_if(|_, (_, listing)| *listing != self.listing) {
            // The app may have despawned it already.
            commands.entity(entity).try_despawn();
        }
        self.listing += 1;
    }
}
