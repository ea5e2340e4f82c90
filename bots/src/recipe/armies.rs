//! Puts a match's armies together, from a built-in scenario or a file, and from the map's own objects.

use std::path::PathBuf;

use phalanx_rts::{Army, CREEPS, Map, NEUTRAL, Rules, Scenario, Setup};

use super::{BATTLE, RANGE, Recipe, RecipeError, SKIRMISH, tiled::MapObjects};

const BATTLE_UNITS: u32 = 2000;

pub(super) struct MapFile {
    pub ground: Map,
    pub objects: MapObjects,
    pub path: PathBuf,
}

/// Where in which file an army stands, as the start of a message.
type Origin = Option<String>;

impl MapFile {
    /// Those of its armies and starts that belong to one of this many seats, or to nobody.
    fn armies(&self, rules: &Rules, players: u8) -> Result<Vec<(Army, Origin)>, RecipeError> {
        let origin = |id: u32| format!("{}: object {id}: ", self.path.display());
        let (starts, mut armies) = (&self.objects.starts, Vec::new());
        if !starts.is_empty()
            && let Some(seat) = (0..players).find(|seat| !self.has_objects_of(*seat))
        {
            return Err(RecipeError::Invalid(format!(
                "{}: the map has no start for player {seat}",
                self.path.display()
            )));
        }
        for (id, player, at) in starts.iter().filter(|start| start.1.0 < players) {
            let start = Setup::skirmish_start(&self.ground, rules, *player, *at);
            let start = start.map_err(|error| RecipeError::from(error).prefixed(&origin(*id)))?;
            armies.extend(start.into_iter().map(|army| (army, Some(origin(*id)))));
        }
        let present = self.objects.armies.iter().filter(|(_, army)| army.player.0 < players || army.player >= CREEPS);
        armies.extend(present.map(|(id, army)| (army.clone(), Some(origin(*id)))));
        Ok(armies)
    }

    fn has_objects_of(&self, seat: u8) -> bool {
        self.objects.starts.iter().any(|start| start.1.0 == seat)
            || self.objects.armies.iter().any(|(_, army)| army.player.0 == seat)
    }
}

impl Recipe {
    /// Returns the setup, and the origin of each of its armies.
    pub(super) fn game(
        &self,
        scenario: Option<&Scenario>,
        map: Option<MapFile>,
        rules: Rules,
        players: u8,
    ) -> Result<(Setup, Vec<Origin>), RecipeError> {
        if self.is_named(RANGE) {
            return match map {
                None => Ok((Setup::range(rules, players)?, Vec::new())),
                Some(_) => Err(RecipeError::Invalid(format!("`{RANGE}` has a map of its own, and takes no other"))),
            };
        }
        // A battle of so many units takes only the ground.
        let objects = map.as_ref().filter(|_| !self.is_named(BATTLE) || self.units.is_none());
        let has_players = objects.is_some_and(|map| map.objects.players().is_some());
        let on_map = objects.map(|map| map.armies(&rules, players)).transpose()?.unwrap_or_default();
        let units = match scenario {
            Some(file) => file.armies.iter().fold(0, |sum: u32, army| sum.saturating_add(army.count)),
            None => self.units.unwrap_or(BATTLE_UNITS),
        };
        let side =
            if self.is_named(SKIRMISH) { Setup::skirmish_map_side(players) } else { Setup::battle_map_side(units) };
        let ground = map.map_or_else(|| Map::generate(side, 0), |map| Ok(map.ground))?;
        let mut setup = match scenario {
            Some(file) => Setup::new(ground, rules, file.armies.clone()),
            None if has_players => Setup::new(ground, rules, Vec::new()),
            None if self.is_named(SKIRMISH) => Setup::skirmish(ground, rules, players)?,
            None => Setup::battle(ground, rules, players, units)?,
        };
        let line_of =
            |index: usize| Some(format!("{}: line {}: ", self.scenario.display(), scenario?.army_lines.get(index)?));
        let mut armies = Vec::from_iter(setup.armies.drain(..).zip((0..).map(line_of)).chain(on_map));
        armies.sort_by_key(|(army, _)| (army.player == NEUTRAL, army.player == CREEPS));
        let origins;
        (setup.armies, origins) = armies.into_iter().unzip();
        Ok((setup, origins))
    }
}
