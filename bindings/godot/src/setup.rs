//! The resource that describes a match.

use godot::{global::Error, prelude::*};
use phalanx::{
    Recipe,
    bots::recipe::{Prepared, input::FileSource},
};

use crate::{
    failure::{Failure, Result, coded, narrow, narrow_unless},
    paths,
};

/// What a match is played with: a scenario, and whatever differs from it. Only the one who starts or hosts a match needs a
/// setup. The others get it from the host.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct PhalanxSetup {
    /// A scenario's TOML file, or one of the built-in `skirmish`, `battle` and `range`.
    #[export(file = "*.toml")]
    #[init(val = "skirmish".into())]
    scenario: GString,
    /// A map from the Tiled editor or of Moving AI. If it is empty, the map is the scenario's or a generated one.
    #[export(file = "*.tmx,*.map")]
    map: GString,
    /// A file of rules. If it is empty, the rules are the scenario's or the built-in ones.
    #[export(file = "*.toml")]
    rules: GString,
    /// A file of logic. If it is empty, the logic is the scenario's.
    #[export(file = "*.rhai")]
    logic: GString,
    /// The number of seats. With 0 it is what the scenario says, or else 2.
    #[export(range = (0.0, 16.0))]
    players: i64,
    /// Each seat's team. If it is empty, the scenario or the players choose.
    #[export]
    teams: PackedInt32Array,
    /// The factions of the first seats. If it is empty, the scenario or the players choose.
    #[export]
    factions: PackedStringArray,
    /// The number of units in the scenario `battle`. With 0 it is 2,000.
    #[export(range = (0.0, 10000.0, or_greater))]
    units: i64,
    /// The most turns. With 0 it is what the scenario says, or else 20 minutes.
    #[export(range = (0.0, 72000.0, or_greater))]
    turns: i64,
    /// The turns in a second.
    #[export(range = (5.0, 120.0))]
    #[init(val = 20)]
    rate: i64,
    /// The seed of the match and its bots. Set it to `randi()` for a different match each time.
    #[export]
    seed: i64,
}

#[godot_api]
impl PhalanxSetup {
    /// Reads the files, and returns what is wrong with them or with a property. It is empty if a match can start.
    #[func]
    fn check(&self) -> GString {
        self.prepare().err().map(|Failure { message, .. }| GString::from(&message)).unwrap_or_default()
    }
}

impl PhalanxSetup {
    pub fn prepare(&self) -> Result<Prepared> {
        let mut recipe = Recipe::new(paths::readable(&self.scenario));
        recipe.files = FileSource::new(paths::read_resource);
        let file = |path: &GString| (!path.is_empty()).then(|| paths::readable(path));
        (recipe.map, recipe.rules, recipe.logic) = (file(&self.map), file(&self.rules), file(&self.logic));
        recipe.players = narrow_unless("players", self.players, 0)?;
        recipe.teams =
            self.teams.as_slice().iter().map(|team| narrow("teams", (*team).into())).collect::<Result<_>>()?;
        recipe.factions = self.factions.as_slice().iter().map(ToString::to_string).collect();
        recipe.units = narrow_unless("units", self.units, 0)?;
        recipe.turns = narrow_unless("turns", self.turns, 0)?;
        (recipe.rate, recipe.seed) = (Some(narrow("rate", self.rate)?), self.seed.cast_unsigned());
        recipe.prepare_with_bots().map_err(coded(Error::ERR_INVALID_DATA))
    }
}
