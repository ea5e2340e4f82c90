//! Writes agents' views into the NumPy arrays of an observation.

use phalanx::{
    bots::View,
    engine::rts::{Cell, MAX_PRODUCTION_QUEUE, Unit},
};
use pyo3::{prelude::*, types::PyDict};

use super::{
    action_rules::has_shared_mask,
    agent::Agent,
    layout::{FEATURES, Layout, PLANES},
};
use crate::{convert::array, planes::draw_fog};

/// The arrays of many agents, one after the other. They are made anew for each step, so Python can keep them.
pub struct Observations {
    count: usize,
    units: Vec<f32>,
    enemies: Vec<f32>,
    grid: Vec<u8>,
    player: Vec<f32>,
    mask: Vec<i8>,
}

/// One agent's part of each array. It starts as zeros.
pub struct AgentSlices<'a> {
    units: &'a mut [f32],
    enemies: &'a mut [f32],
    grid: &'a mut [u8],
    player: &'a mut [f32],
    mask: &'a mut [i8],
}

impl Observations {
    pub fn new(layout: &Layout, count: usize) -> Self {
        Self {
            count,
            units: vec![0.0; count * layout.rows * layout.features()],
            enemies: vec![0.0; count * layout.rows * layout.features()],
            grid: vec![0; count * PLANES.len() * layout.walls.len()],
            player: vec![0.0; count * layout.totals()],
            mask: vec![0; count * layout.rows * layout.actions.len()],
        }
    }

    pub fn slices(&mut self) -> Vec<AgentSlices<'_>> {
        fn parts<T>(all: &mut [T], count: usize) -> impl Iterator<Item = &mut [T]> {
            all.chunks_exact_mut(all.len() / count)
        }
        let count = self.count;
        let tables = parts(&mut self.units, count).zip(parts(&mut self.enemies, count));
        let rest = parts(&mut self.grid, count).zip(parts(&mut self.player, count)).zip(parts(&mut self.mask, count));
        let agent_slices =
            |((units, enemies), ((grid, player), mask))| AgentSlices { units, enemies, grid, player, mask };
        tables.zip(rest).map(agent_slices).collect()
    }

    pub fn into_dict<'py>(self, py: Python<'py>, layout: &Layout) -> PyResult<Bound<'py, PyDict>> {
        let (dict, count, rows) = (PyDict::new(py), self.count, layout.rows);
        dict.set_item("action_mask", array(py, self.mask, &[count, rows, layout.actions.len()])?)?;
        dict.set_item("enemies", array(py, self.enemies, &[count, rows, layout.features()])?)?;
        dict.set_item("grid", array(py, self.grid, &[count, PLANES.len(), layout.height, layout.width])?)?;
        dict.set_item("player", array(py, self.player, &[count, layout.totals()])?)?;
        dict.set_item("units", array(py, self.units, &[count, rows, layout.features()])?)?;
        Ok(dict)
    }
}

fn health(unit: &Unit, view: &View) -> f32 {
    (unit.hp as f32 / view.full_hp(unit) as f32).clamp(0.0, 1.0)
}

impl AgentSlices<'_> {
    pub fn fill(&mut self, agent: &Agent, layout: &Layout) {
        fill_rows(self.units, agent.own.units(), agent, layout);
        fill_rows(self.enemies, agent.enemies.units(), agent, layout);
        self.fill_grid(agent, layout);
        self.fill_totals(agent, layout);
        self.fill_mask(agent, layout);
    }

    fn fill_mask(&mut self, agent: &Agent, layout: &Layout) {
        let width = layout.actions.len();
        // For each type whose units share a mask, where the first such mask begins, so that the others can copy it.
        let mut first_masks = [None::<u32>; 256];
        for (start, row) in (0..).step_by(width).zip(agent.own.units()) {
            // Action 0, "continue", is always allowed, and is the only action of an empty row or a passenger.
            self.mask[start] = 1;
            let Some(unit) = row.as_ref().filter(|unit| unit.inside().is_none()) else { continue };
            let (kind, first_mask) =
                (&agent.view.rules()[unit.unit_type], &mut first_masks[usize::from(unit.unit_type.0)]);
            if let Some(first_mask) = first_mask.map(|first_mask| first_mask as usize) {
                self.mask.copy_within(first_mask..first_mask + width, start);
            } else {
                let open = layout.actions.iter().map(|action| action.is_allowed(agent, unit, kind));
                for (entry, is_allowed) in self.mask[start..].iter_mut().zip(open) {
                    *entry = is_allowed.into();
                }
                *first_mask = has_shared_mask(kind).then_some(start as u32);
            }
        }
    }

    fn fill_totals(&mut self, Agent { view, .. }: &Agent, layout: &Layout) {
        let [x, y] = view.briefing.starts[view.briefing.player.index()].unwrap_or_default().to_f32();
        let time = view.turn as f32 / view.briefing.terms.turn_limit as f32;
        let counts = [view.player.supply_used, view.player.supply_limit(view.rules())];
        let counts = counts.iter().chain(&view.player.stock).map(|count| *count as f32);
        let values = [time, x / layout.width as f32, y / layout.height as f32].into_iter().chain(counts);
        for (total, value) in self.player.iter_mut().zip(values) {
            *total = value;
        }
    }

    fn fill_grid(&mut self, Agent { view, .. }: &Agent, layout: &Layout) {
        let area = layout.walls.len();
        let (walls, rest) = self.grid.split_at_mut(area);
        let (fog, rest) = rest.split_at_mut(area);
        let (sides, healths) = rest.split_at_mut(4 * area);
        walls.copy_from_slice(&layout.walls);
        draw_fog(view, fog);
        let lists =
            [(3, &view.deposits), (2, &view.enemy_buildings), (2, &view.enemies), (1, &view.allies), (0, &view.own)];
        for (side, unit) in lists.into_iter().flat_map(|(side, units)| units.iter().map(move |unit| (side, unit))) {
            if unit.inside().is_some() {
                continue;
            }
            let code = layout.type_indices[usize::from(unit.unit_type.0)].saturating_add(1);
            let health = (255.0 * health(unit, view)) as u8;
            let mut mark = |cell: Cell| {
                if view.briefing.map.contains(cell) {
                    let index = cell.y as usize * layout.width + cell.x as usize;
                    (sides[side * area + index], healths[index]) = (code, health.max(1));
                }
            };
            match unit.footprint(view.rules()) {
                Some(square) => {
                    for cell in square.cells() {
                        mark(cell);
                    }
                }
                None => mark(Cell::of(unit.position)),
            }
        }
    }
}

fn fill_rows(table: &mut [f32], units: &[Option<Unit>], agent: &Agent, layout: &Layout) {
    for (row, unit) in table.chunks_exact_mut(layout.features()).zip(units) {
        let Some(unit) = unit else { continue };
        let [x, y] = unit.position.to_f32();
        let values: [f32; FEATURES.len()] = [
            1.0,
            x / layout.width as f32,
            y / layout.height as f32,
            health(unit, &agent.view),
            unit.finished.into(),
            unit.is_busy().into(),
            unit.target.is_some().into(),
            unit.load.is_some().into(),
            agent.queue_length(unit) as f32 / MAX_PRODUCTION_QUEUE as f32,
        ];
        row[..values.len()].copy_from_slice(&values);
        row[values.len() + usize::from(layout.type_indices[usize::from(unit.unit_type.0)])] = 1.0;
    }
}
