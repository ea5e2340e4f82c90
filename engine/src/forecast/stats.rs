//! How often predictions are wrong, and by how much.

use crate::Correction;

/// What a [`Forecast`](crate::Forecast) has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ForecastStats {
    /// The turns that were first shown on a guess.
    pub predicted_turns: u64,
    /// The predicted turns that rested on a wrong guess.
    pub wrong_turns: u64,
    /// How often turns were run again.
    pub rollbacks: u64,
    /// The turns that all rollbacks together have gone back.
    pub rerun_turns: u64,
    /// The most turns that one rollback has gone back.
    pub max_depth: u32,
    /// The [`things`](Correction::things) of all corrections together.
    pub corrected_things: u64,
    /// The sum of the [`distance`](Correction::distance)s of all corrections, in the raw bits of an
    /// [`Fx`](crate::math::Fx).
    pub corrected_distance_bits: u64,
    /// The most things and the longest move of any correction, if the game measures them.
    pub max_correction: Option<Correction>,
}

impl ForecastStats {
    pub(super) fn count_rollback(&mut self, depth: u32, correction: Option<Correction>) {
        self.rollbacks += 1;
        self.rerun_turns += u64::from(depth);
        self.max_depth = self.max_depth.max(depth);
        if let Some(Correction { things, distance }) = correction {
            self.corrected_things += u64::from(things);
            self.corrected_distance_bits += u64::from(distance.to_bits().unsigned_abs());
            let most = self.max_correction.get_or_insert_default();
            *most = Correction { things: most.things.max(things), distance: most.distance.max(distance) };
        }
    }
}
