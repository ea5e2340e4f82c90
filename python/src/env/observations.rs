//! Writes agents' views into the NumPy arrays of an observation.

use numpy::{Element, PyArrayDyn, PyArrayMethods, PyReadwriteArrayDyn, PyUntypedArrayMethods};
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
use crate::{errors::invalid, planes::draw_fog};

/// The arrays of many agents, one after the other, while they are written.
pub struct Observations<'py> {
    count: usize,
    units: PyReadwriteArrayDyn<'py, f32>,
    enemies: PyReadwriteArrayDyn<'py, f32>,
    grid: PyReadwriteArrayDyn<'py, u8>,
    player: PyReadwriteArrayDyn<'py, f32>,
    mask: PyReadwriteArrayDyn<'py, i8>,
}

/// One agent's part of each array.
pub struct AgentSlices<'a> {
    units: &'a mut [f32],
    enemies: &'a mut [f32],
    grid: &'a mut [u8],
    player: &'a mut [f32],
    mask: &'a mut [i8],
}

/// The array of this name in `arrays`. If there is none, a new one is put there.
fn borrow<'py, T: Element>(
    arrays: &Bound<'py, PyDict>,
    name: &str,
    shape: &[usize],
) -> PyResult<PyReadwriteArrayDyn<'py, T>> {
    let array = match arrays.get_item(name)? {
        Some(given) => given,
        None => {
            let new = PyArrayDyn::<T>::zeros(arrays.py(), shape, false).into_any();
            arrays.set_item(name, &new)?;
            new
        }
    };
    let fits =
        |array: &&Bound<'py, PyArrayDyn<T>>| array.shape() == shape && array.is_c_contiguous() && array.is_aligned();
    array.cast().ok().filter(fits).and_then(|array| array.try_readwrite().ok()).ok_or_else(|| {
        let kind = numpy::dtype::<T>(arrays.py());
        invalid(format!(
            "out[\"{name}\"] must be a writable C-contiguous array of its own, of {kind} and the shape {shape:?}"
        ))
    })
}

impl<'py> Observations<'py> {
    /// Takes the arrays that `arrays` has, and adds those that it lacks.
    pub fn new(arrays: &Bound<'py, PyDict>, layout: &Layout, count: usize) -> PyResult<Self> {
        Ok(Self {
            count,
            mask: borrow(arrays, "action_mask", &[count, layout.rows, layout.actions.len()])?,
            enemies: borrow(arrays, "enemies", &[count, layout.rows, layout.features()])?,
            grid: borrow(arrays, "grid", &[count, PLANES.len(), layout.height, layout.width])?,
            player: borrow(arrays, "player", &[count, layout.totals()])?,
            units: borrow(arrays, "units", &[count, layout.rows, layout.features()])?,
        })
    }

    pub fn slices(&mut self) -> PyResult<Vec<AgentSlices<'_>>> {
        fn parts<T>(all: &mut [T], count: usize) -> impl Iterator<Item = &mut [T]> {
            all.chunks_exact_mut(all.len() / count)
        }
        let count = self.count;
        let tables = parts(self.units.as_slice_mut()?, count).zip(parts(self.enemies.as_slice_mut()?, count));
        let rest = parts(self.grid.as_slice_mut()?, count).zip(parts(self.player.as_slice_mut()?, count));
        let rest = rest.zip(parts(self.mask.as_slice_mut()?, count));
        let agent_slices =
            |((units, enemies), ((grid, player), mask))| AgentSlices { units, enemies, grid, player, mask };
        Ok(tables.zip(rest).map(agent_slices).collect())
    }
}

fn health(unit: &Unit, view: &View) -> f32 {
    (unit.hp as f32 / view.full_hp(unit) as f32).clamp(0.0, 1.0)
}

impl AgentSlices<'_> {
    pub fn fill(&mut self, agent: &Agent, layout: &Layout) {
        self.units.fill(0.0);
        self.enemies.fill(0.0);
        self.grid.fill(0);
        self.mask.fill(0);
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

    fn fill_totals(&mut self, Agent { view, mirror, .. }: &Agent, layout: &Layout) {
        let [x, y] = layout.shares(view.briefing.starts[view.briefing.player.index()].unwrap_or_default(), *mirror);
        let time = view.turn as f32 / view.briefing.terms.turn_limit as f32;
        let counts = [view.player.supply_used, view.player.supply_limit(view.rules())];
        let counts = counts.iter().chain(&view.player.stock).map(|count| *count as f32);
        let values = [time, x, y].into_iter().chain(counts);
        for (total, value) in self.player.iter_mut().zip(values) {
            *total = value;
        }
    }

    fn fill_grid(&mut self, Agent { view, mirror, .. }: &Agent, layout: &Layout) {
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
        for plane in self.grid.chunks_exact_mut(area) {
            mirror.flip_plane(plane, layout.width);
        }
    }
}

fn fill_rows(table: &mut [f32], units: &[Option<Unit>], agent: &Agent, layout: &Layout) {
    for (row, unit) in table.chunks_exact_mut(layout.features()).zip(units) {
        let Some(unit) = unit else { continue };
        let [x, y] = layout.shares(unit.position, agent.mirror);
        let values: [f32; FEATURES.len()] = [
            1.0,
            x,
            y,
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
