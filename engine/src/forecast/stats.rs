//! How often predictions are wrong, and by how much.

use crate::math::{Fx, Vec2};

/// How far a rollback has moved what the player sees. [`Game::correction`](crate::Game::correction) gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Correction {
    /// The things that have moved, appeared or vanished.
    pub things: u32,
    /// The longest move.
    pub distance: Fx,
}

impl Correction {
    /// Compares where each thing was shown with where it is. `None` stands for one that is not there.
    pub fn between(places: impl IntoIterator<Item = (Option<Vec2>, Option<Vec2>)>) -> Self {
        let (mut things, mut longest) = (0, Vec2::ZERO);
        for (shown, actual) in places.into_iter().filter(|(shown, actual)| shown != actual) {
            let moved = shown.zip(actual).map_or(Vec2::ZERO, |(shown, actual)| actual - shown);
            things += 1;
            longest = std::cmp::max_by_key(longest, moved, |it| it.length_squared_bits());
        }
        Self { things, distance: longest.length() }
    }
}

/// What a [`Forecast`](crate::Forecast) has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ForecastStats {
    /// The turns that were first shown on a guess.
    pub predicted_turns: u64,
    /// Those of them that rested on a wrong one.
    pub wrong_turns: u64,
    /// How often turns were run again.
    pub rollbacks: u64,
    /// The turns that all rollbacks together have gone back.
    pub rerun_turns: u64,
    /// The most that one has.
    pub max_depth: u32,
    /// The [`things`](Correction::things) of all corrections together.
    pub corrected_things: u64,
    /// Their [`distance`](Correction::distance)s together, in the raw bits of an [`Fx`].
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
