//! The shapes of a setup's observations and actions. They include only the unit types that can appear in its matches.

use std::collections::BTreeSet;

use phalanx::engine::{
    MatchSetup, PlayerId, Workers,
    math::{Fx, Vec2},
    rts::{Effect, Rules, Setup, UnitType, UnitTypeId},
};
use phalanx::{DirectMatch, bots::Briefing};
use pyo3::PyResult;

use super::{
    actions::{Action, DIRECTIONS},
    mirror::Mirror,
};
use crate::{
    errors::{failed, invalid},
    planes::cells,
};

/// The first columns of a unit's row. A one-hot column for each type follows them.
pub const FEATURES: [&str; 9] = ["present", "x", "y", "health", "finished", "busy", "fighting", "loaded", "queue"];
/// The first values of the observation `player`. The stock of each resource follows them.
pub const TOTALS: [&str; 5] = ["time", "start_x", "start_y", "supply_used", "supply_limit"];
pub const PLANES: [&str; 7] = ["wall", "fog", "own", "ally", "enemy", "deposit", "health"];

const ROWS_WITH_AN_ECONOMY: usize = 64;
const MOST_ROWS_BY_DEFAULT: usize = 256;

pub struct Layout {
    /// The number of rows for an agent's own units. Its enemies have as many.
    pub rows: usize,
    /// The types that can appear, with the deposits last.
    pub types: Vec<UnitTypeId>,
    /// The number of types that are not deposits, and so can have a row.
    pub owned_types: usize,
    /// For each type's id, its index in `types`.
    pub type_indices: [u8; 256],
    pub actions: Vec<Action>,
    pub resources: usize,
    pub width: usize,
    pub height: usize,
    pub walls: Vec<u8>,
    pub step_seconds: Fx,
    /// Each seat's mirror and its [`Mirror::counterparts`]. It is empty if nothing is mirrored.
    mirrors: Vec<(Mirror, Vec<u32>)>,
}

fn reachable_types(setup: &Setup) -> Vec<UnitTypeId> {
    let rules = &setup.rules;
    let mut open = Vec::from_iter(setup.armies.iter().filter_map(|army| rules.find(&army.unit_type).ok()));
    let mut found = BTreeSet::new();
    while let Some(id) = open.pop() {
        if found.insert((rules[id].resource().is_some(), id)) {
            open.extend([&rules[id].trains, &rules[id].builds, &rules[id].stances].into_iter().flatten());
            for effect in rules[id].abilities.iter().flat_map(|ability| &rules[*ability].effects) {
                if let Effect::Spawn { unit_type, .. } = effect {
                    open.push(*unit_type);
                }
            }
        }
    }
    found.into_iter().map(|(_, id)| id).collect()
}

fn list_actions(rules: &Rules, types: &[UnitTypeId], rows: usize) -> Vec<Action> {
    let kinds = || types.iter().map(|id| &rules[*id]);
    let named = |list: fn(&UnitType) -> &Vec<UnitTypeId>| BTreeSet::from_iter(kinds().flat_map(list).copied());
    let (trained, built) = (named(|kind| &kind.trains), named(|kind| &kind.builds));
    let gathered = BTreeSet::from_iter(kinds().filter_map(UnitType::resource));
    let (directions, enemies) = (0..DIRECTIONS.len() as u8, 0..rows as u16);

    let mut actions = vec![Action::Continue, Action::Stop, Action::Hold];
    actions.extend(directions.clone().map(Action::Move).chain(directions.clone().map(Action::AttackMove)));
    actions.extend(enemies.clone().map(Action::Attack));
    actions.extend(gathered.into_iter().map(Action::Gather));
    actions.extend(trained.iter().copied().map(Action::Train).chain(built.iter().copied().map(Action::Build)));
    actions.extend((!built.is_empty()).then_some(Action::Assist));
    let researched = BTreeSet::from_iter(kinds().flat_map(|kind| &kind.researches).copied());
    actions.extend((!built.is_empty() || !trained.is_empty() || !researched.is_empty()).then_some(Action::Cancel));
    actions.extend(enemies.filter(|_| kinds().any(|kind| kind.aimed.is_some())).map(Action::Shoot));
    actions.extend(directions.filter(|_| kinds().any(|kind| kind.teleport.is_some())).map(Action::Teleport));
    actions.extend(named(|kind| &kind.stances).into_iter().map(Action::Stance));
    actions.extend(researched.into_iter().map(Action::Research));
    actions
        .extend(BTreeSet::from_iter(kinds().flat_map(|kind| &kind.abilities).copied()).into_iter().map(Action::Cast));
    if kinds().any(|kind| kind.carries > 0) {
        actions.extend([Action::Enter, Action::Unload]);
    }
    actions.extend(kinds().any(|kind| kind.repairs).then_some(Action::Repair));
    actions
}

fn mirrors(setup: &MatchSetup<Setup>, walls: &[u8]) -> PyResult<Vec<(Mirror, Vec<u32>)>> {
    let (width, height) = (setup.game.map.width(), setup.game.map.height());
    let units = Vec::from_iter(DirectMatch::start(setup, &Workers::single()).map_err(failed)?.world().units());
    let starts = Briefing::new(setup, PlayerId(0)).starts;
    let of_seat = |start: &Option<Vec2>| {
        let mirror = start.zip(starts[0]).map(|(start, first)| Mirror::between(start, first, walls, width as usize));
        let mirror = mirror.unwrap_or_default();
        (mirror, mirror.counterparts(&units, Vec2::from_ints(width as i32, height as i32)))
    };
    Ok(starts.iter().map(of_seat).collect())
}

impl Layout {
    pub fn new(setup: &MatchSetup<Setup>, rows: Option<usize>, frame_skip: u32, is_mirrored: bool) -> PyResult<Self> {
        let (Setup { rules, map, .. }, types) = (&setup.game, reachable_types(&setup.game));
        let has_economy = types.iter().any(|id| !rules[*id].trains.is_empty() || !rules[*id].builds.is_empty());
        let armies = Setup::starting_armies(setup).map(|(_, army)| army);
        let count = |seat| armies.clone().filter(|army| army.player == seat).map(|army| army.count as usize).sum();
        let largest: usize = setup.terms.seats().map(count).max().unwrap_or_default();
        let least = if has_economy { ROWS_WITH_AN_ECONOMY } else { 1 };
        let rows = rows.unwrap_or(largest.clamp(least, MOST_ROWS_BY_DEFAULT));
        let mut type_indices = [0; 256];
        for (id, index) in types.iter().zip(0..=u8::MAX) {
            type_indices[usize::from(id.0)] = index;
        }
        let (walls, width) =
            (Vec::from_iter(cells(map).map(|cell| u8::from(!map.is_walkable(cell)))), map.width() as usize);
        Ok(Self {
            mirrors: if is_mirrored { mirrors(setup, &walls)? } else { Vec::new() },
            rows,
            owned_types: types.iter().filter(|id| rules[**id].resource().is_none()).count(),
            type_indices,
            actions: list_actions(rules, &types, rows),
            types,
            resources: rules.resources.len(),
            width,
            height: map.height() as usize,
            walls,
            step_seconds: Fx::ratio(frame_skip as i32, setup.terms.rate.per_second() as i32),
        })
    }

    /// Checks and copies the actions of some agents. The copy is needed because another Python thread could change the
    /// array.
    pub fn choices(&self, actions: &[i64], agents: usize) -> PyResult<Vec<u16>> {
        let (rows, known) = (self.rows, self.actions.len() as i64);
        if actions.len() != agents * rows {
            return Err(invalid(format!("there must be {} actions, not {}", agents * rows, actions.len())));
        } else if let Some(index) = actions.iter().position(|action| !(0..known).contains(action)) {
            let (action, last, row) = (actions[index], known - 1, index % rows);
            let of = if agents > 1 { format!(" of agent {}", index / rows) } else { String::new() };
            return Err(invalid(format!("the action for row {row}{of} must be from 0 to {last}, not {action}")));
        }
        Ok(actions.iter().map(|action| *action as u16).collect())
    }

    pub fn mirror(&self, seat: PlayerId) -> Mirror {
        self.mirrors.get(seat.index()).map_or_else(Mirror::default, |(mirror, _)| *mirror)
    }

    pub fn ranks(&self, seat: PlayerId) -> &[u32] {
        self.mirrors.get(seat.index()).map_or(&[], |(_, ranks)| ranks)
    }

    /// A place as an agent sees it, from 0 to 1 along each side of the map.
    pub fn shares(&self, at: Vec2, mirror: Mirror) -> [f32; 2] {
        let [x, y] = mirror.point(at, Vec2::from_ints(self.width as i32, self.height as i32)).to_f32();
        [x / self.width as f32, y / self.height as f32]
    }

    pub fn features(&self) -> usize {
        FEATURES.len() + self.owned_types
    }

    pub fn totals(&self) -> usize {
        TOTALS.len() + self.resources
    }

    /// The size of one agent's observation, in bytes.
    pub fn bytes(&self) -> usize {
        4 * (2 * self.rows * self.features() + self.totals())
            + PLANES.len() * self.walls.len()
            + self.rows * self.actions.len()
    }
}
