//! The native half of `phalanx.Setup`: a match's map, rules, armies and terms.

use std::{io::Read, path::PathBuf, sync::Arc, time::SystemTime};

use phalanx::{
    BUILD, Recipe,
    engine::{
        MatchSetup,
        rts::{self, World},
    },
    replays::{Metadata, Reader, Recorder},
};
use pyo3::{prelude::*, types::PyBytes};

use crate::errors::failed;

#[pyclass(frozen, module = "phalanx._native")]
#[derive(Clone)]
pub struct Setup {
    pub parts: Arc<MatchSetup<rts::Setup>>,
    pub map_name: Arc<str>,
}

impl Setup {
    pub fn of_replay(reader: &Reader<impl Read>) -> PyResult<Self> {
        let parts = reader.setup::<World>().map_err(failed)?.into();
        Ok(Self { parts, map_name: reader.header().metadata.map.as_str().into() })
    }

    pub fn seeded(&self, seed: u64) -> MatchSetup<rts::Setup> {
        let mut setup = (*self.parts).clone();
        setup.seed = seed;
        setup
    }

    /// The metadata for a replay that is written now.
    pub fn metadata(&self, players: Vec<String>) -> Metadata {
        let mut metadata = Metadata::default();
        metadata.date = SystemTime::UNIX_EPOCH.elapsed().ok().and_then(|since| since.as_secs().try_into().ok());
        (metadata.build, metadata.map, metadata.players) = (BUILD.into(), self.map_name.to_string(), players);
        metadata
    }
}

#[pymethods]
impl Setup {
    #[new]
    #[expect(clippy::too_many_arguments)]
    fn new(
        py: Python<'_>,
        scenario: PathBuf,
        map: Option<PathBuf>,
        rules: Option<PathBuf>,
        players: Option<u8>,
        teams: Vec<u8>,
        units: Option<u32>,
        turns: Option<u32>,
        rate: Option<u32>,
        revision: Option<u32>,
        factions: Vec<String>,
        logic: Option<PathBuf>,
    ) -> PyResult<Self> {
        let mut recipe = Recipe::new(scenario);
        (recipe.map, recipe.rules, recipe.players, recipe.teams) = (map, rules, players, teams);
        (recipe.units, recipe.turns, recipe.rate, recipe.revision) = (units, turns, rate, revision);
        (recipe.factions, recipe.logic) = (factions, logic);
        let (setup, map_name) = py.detach(|| recipe.prepare()).map_err(failed)?;
        Ok(Self { parts: setup.into(), map_name: map_name.into() })
    }

    /// Compares two setups, ignoring their seeds.
    fn equals(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.parts, &other.parts) || self.seeded(0) == other.seeded(0)
    }

    /// Encodes the setup for a pickle, as a replay without turns, because every later release reads that format.
    fn replay<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let mut bytes = Vec::new();
        Recorder::<World, _>::new(&mut bytes, &self.parts, self.metadata(Vec::new()))?;
        Ok(PyBytes::new(py, &bytes))
    }

    fn map_name(&self) -> &str {
        &self.map_name
    }

    fn teams(&self) -> Vec<u32> {
        self.parts.teams().into_iter().map(u32::from).collect()
    }

    fn size(&self) -> (u32, u32) {
        (self.parts.game.map.width(), self.parts.game.map.height())
    }

    fn rate(&self) -> u32 {
        self.parts.terms.rate.per_second()
    }

    fn revision(&self) -> u32 {
        self.parts.game.revision
    }

    fn turn_limit(&self) -> u32 {
        self.parts.terms.turn_limit
    }

    fn types(&self) -> Vec<&str> {
        self.parts.game.rules.types.iter().map(|kind| &*kind.name).collect()
    }

    fn factions(&self) -> Vec<Option<&str>> {
        let faction_of = |seat| rts::Setup::faction_of(&self.parts, seat);
        self.parts.terms.seats().map(|seat| Some(&*self.parts.game.rules[faction_of(seat)?].name)).collect()
    }

    fn research(&self) -> Vec<&str> {
        self.parts.game.rules.research.iter().map(|research| &*research.name).collect()
    }

    fn abilities(&self) -> Vec<&str> {
        self.parts.game.rules.abilities.iter().map(|ability| &*ability.name).collect()
    }

    fn resources(&self) -> Vec<&str> {
        self.parts.game.rules.resources.iter().map(|resource| &*resource.name).collect()
    }
}
