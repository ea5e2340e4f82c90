//! Choices that would favour one side of a mirrored map if they were fixed, and so are drawn from the seed.

use phalanx_engine::Rng;

use crate::orders::UnitId;

#[derive(Clone, Copy)]
pub(crate) struct TieBreaks {
    sidestep_sign: i32,
    first_phase: u16,
    salt: u64,
}

impl TieBreaks {
    pub fn new(seed: u64) -> Self {
        Self {
            sidestep_sign: 2 * Rng::stream(seed, 0).below(2) as i32 - 1,
            first_phase: Rng::stream(seed, 1).next_u64() as u16,
            salt: Rng::stream(seed, 2).next_u64(),
        }
    }

    /// The side on which units pass what blocks them, as 1 or -1.
    pub fn sidestep_sign(self) -> i32 {
        self.sidestep_sign
    }

    /// Decides on which turns each player's first unit looks for enemies.
    pub fn first_phase(self) -> u16 {
        self.first_phase
    }

    /// A number for further draws that must not use the match's generator.
    pub fn salt(self) -> u64 {
        self.salt
    }

    /// Like [`first_phase`](Self::first_phase), for a later unit. Unlike a draw from the match's generator, it does not depend on who else was made.
    pub fn phase_of(self, id: UnitId) -> u16 {
        Rng::stream(self.salt, id.0.into()).next_u64() as u16
    }
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_choose_both_sides() {
        let signs = std::collections::BTreeSet::from_iter((0..32).map(|seed| TieBreaks::new(seed).sidestep_sign()));
        assert_eq!(Vec::from_iter(signs), [-1, 1]);
    }
}
