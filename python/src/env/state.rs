//! The whole match without fog, as a central critic takes it.

use phalanx::engine::{PlayerId, rts::Unit};

use super::{
    environment::{EnvConfig, Environment},
    mirror::Mirror,
    rows::Rows,
};

/// `present`, `x`, `y` and `health`. A one-hot column for each type follows them.
pub const STATE_FEATURES: usize = 4;

/// For each seat, the ids of its first units, in the rows that they keep.
pub fn starting_rows(first: &Environment, config: &EnvConfig) -> Vec<Vec<Option<u32>>> {
    let rows_of = |seat| {
        let mut rows = Rows::new(config.layout.rows);
        rows.update(&units_of(first, seat), config.layout.ranks(seat));
        rows.ids()
    };
    config.setup.parts.terms.seats().map(rows_of).collect()
}

fn units_of(environment: &Environment, seat: PlayerId) -> Vec<Unit> {
    environment.game.direct.world().units().filter(|unit| unit.player == seat).collect()
}

/// A table for each seat, with a row for each unit. Positions are those of seat 0.
pub fn state(environment: &Environment, config: &EnvConfig, starting_rows: &[Vec<Option<u32>>]) -> Vec<f32> {
    let (layout, rules) = (&config.layout, &config.setup.parts.game.rules);
    let width = STATE_FEATURES + layout.owned_types;
    let mut state = vec![0.0; starting_rows.len() * layout.rows * width];
    for (seat, table) in config.setup.parts.terms.seats().zip(state.chunks_exact_mut(layout.rows * width)) {
        // An agent's units are in the rows of its observation.
        let agent = environment.agents.iter().find(|agent| agent.player() == seat);
        let units = units_of(environment, seat);
        let mut rows =
            Rows::from_ids(&agent.map_or_else(|| starting_rows[seat.index()].clone(), |it| it.own.ids()), &units);
        rows.update(&units, &[]);
        let tech = environment.game.direct.world().tech(rules, seat);
        for (row, unit) in table.chunks_exact_mut(width).zip(rows.units()) {
            let Some(unit) = unit else { continue };
            let [x, y] = layout.shares(unit.position, Mirror::default());
            let health = (unit.hp as f32 / tech.upgrades.full_hp(rules, unit.unit_type) as f32).clamp(0.0, 1.0);
            row[..STATE_FEATURES].copy_from_slice(&[1.0, x, y, health]);
            row[STATE_FEATURES + usize::from(layout.type_indices[usize::from(unit.unit_type.0)])] = 1.0;
        }
    }
    state
}
