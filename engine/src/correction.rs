//! Measures how far a rollback has moved the things that a player sees.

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
