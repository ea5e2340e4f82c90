//! The sweep: the phase in which every unit decides and moves, in batches that threads share out.

mod batch;
mod deciding;
mod moving;
mod plans;
mod routines;

use fearless_simd::Level;
use phalanx_engine::{TurnNumber, Vectors};

use self::batch::Batch;
use crate::{
    context::Context,
    movement::SweepInput,
    neighbours::with_vectors,
    world::{Units, World},
};

/// Small enough to share out evenly, and large enough that a small match never wakes a second thread.
const BATCH: usize = 2048;

impl World {
    /// Lets every unit decide and move. The new positions and the effects stay in the context's sweep buffers.
    pub(crate) fn sweep(&mut self, context: &mut Context, turn: TurnNumber) {
        let slots = self.units.slots();
        let Units {
            x,
            y,
            hp,
            owner,
            kind,
            generation,
            spot_x,
            spot_y,
            flags,
            group,
            target,
            cooldown,
            stalled,
            heading_x,
            heading_y,
            status,
            post,
            ..
        } = &mut self.units;
        let look_mask = context.turns_between_looks() - 1;
        let teams_with_news =
            self.ground_news.iter().rev().fold(0, |set, news| set << 1 | u16::from(turn < news.rechecks_until));
        let (next_x, next_y, effects) = context.sweep.prepare(slots, slots.div_ceil(BATCH));
        let turns_per_second = context.types.rate().per_second();
        let has_concealment = !self.hidden.is_empty() || context.fog_updater.has_occlusion();
        let input = SweepInput {
            behaviour: context.behaviour,
            vectors: if context.workers.vectors() == Vectors::Auto { Level::new() } else { Level::fallback() },
            turn,
            turns_per_second: turns_per_second as u16,
            look_mask,
            salt: self.rng.next_u64(),
            match_salt: context.tie_breaks.salt(),
            sidestep_sign: context.tie_breaks.sidestep_sign(),
            top_priority: context.types.top_priority(),
            terrain: context.ground.terrain(),
            known: std::array::from_fn(|team| &**context.ground.known_to(team as u8)),
            teams_with_news,
            unfinished: context.ground.unfinished(),
            in_flight: &context.hits.in_flight,
            grid: &context.grid,
            air: &context.air,
            has_concealment,
            is_plain: !has_concealment && !context.types.uses().weapon_choice,
            hidden: &self.hidden,
            fogs: if context.fog_updater.has_occlusion() { &self.teams } else { &[] },
            buildings: context.ground.buildings(),
            teams: context.seats.teams(),
            stats: context.types.stats(),
            modified: context.modified.stats(),
            groups: &self.groups,
            fields: context.fields.by_group(),
            x,
            y,
            hp,
            owner,
            kind,
            generation,
            spot_x,
            spot_y,
        };
        let mut rest = Batch {
            x: next_x,
            y: next_y,
            flags,
            group,
            target,
            cooldown,
            stalled,
            heading_x,
            heading_y,
            status,
            post,
            facing: &mut self.facing,
        };
        let batches = effects.iter_mut().enumerate();
        let jobs = batches.map(|(index, effects)| (rest.split_off(rest.x.len().min(BATCH)), index * BATCH, effects));
        context.workers.for_each(jobs, |(mut batch, first, effects)| {
            with_vectors!(input.vectors, simd => batch.run(simd, &input, first, effects));
        });
    }
}
