use super::{MatchResult, Tournament};

/// The normal distribution's 97.5th percentile.
const Z: f64 = 1.959_964;

/// One entrant's record.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Standing {
    /// Its index among the entrants.
    pub entrant: usize,
    /// Its name.
    pub bot: String,
    /// Matches won.
    pub wins: u32,
    /// Matches lost.
    pub losses: u32,
    /// Matches drawn, or ended by the turn limit.
    pub draws: u32,
    /// Matches in which it forfeited.
    pub forfeits: u32,
}

impl Standing {
    fn played(&self) -> f64 {
        f64::from(self.wins + self.losses + self.draws).max(1.0)
    }

    /// Its share of the points, from 0 to 1. A draw is half a win.
    pub fn score(&self) -> f64 {
        (f64::from(self.wins) + f64::from(self.draws) / 2.0) / self.played()
    }

    /// Wilson's 95% confidence interval for the score. Draws vary less than it assumes, so with many it is wider than need be.
    pub fn interval(&self) -> [f64; 2] {
        let (score, played) = (self.score(), self.played());
        let spread = Z * (score * (1.0 - score) / played + Z * Z / (4.0 * played * played)).sqrt();
        [-spread, spread]
            .map(|offset| ((score + Z * Z / (2.0 * played) + offset) / (1.0 + Z * Z / played)).clamp(0.0, 1.0))
    }
}

impl Tournament {
    /// The best score first. Equals keep the entrants' order.
    pub fn standings(&self, results: &[MatchResult]) -> Vec<Standing> {
        let blank = |(entrant, bot): (usize, &str)| Standing { entrant, bot: bot.into(), ..Standing::default() };
        let mut standings: Vec<Standing> = self.entrants.iter().map(|it| it.name()).enumerate().map(blank).collect();
        for (result, side) in results.iter().flat_map(|result| [(result, 0), (result, 1)]) {
            let standing = &mut standings[result.fixture.sides[side]];
            standing.forfeits += u32::from(result.forfeits[side].is_some());
            match result.winner {
                Some(winner) if winner == side => standing.wins += 1,
                Some(_) => standing.losses += 1,
                None => standing.draws += 1,
            }
        }
        standings.sort_by(|a, b| b.score().total_cmp(&a.score()));
        standings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_those_of_wilsons_formula() {
        for (wins, played, expected) in [(81, 263, [0.2553, 0.3662]), (0, 20, [0.0, 0.1611]), (1, 29, [0.0061, 0.1718])]
        {
            let interval = Standing { wins, losses: played - wins, ..Standing::default() }.interval();
            assert!((0..2).all(|end| (interval[end] - expected[end]).abs() < 1e-4), "{interval:?}");
        }
    }
}
