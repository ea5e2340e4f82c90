//! The scenario `range`: a lane for each player's sniper, with the next player's runners behind cover.

use phalanx_engine::{PlayerId, SetupError, Terms};

use super::armies::{Army, Setup};
use crate::{
    map::{Cell, Map},
    rules::Rules,
};

/// A lane's width and height. A wall parts it from the next.
const SIDE: i32 = 32;
/// The rows of the wall between the sniper and the runners that are solid. The gate fills the gap in the middle.
const COVER: [(i32, i32); 4] = [(8, 9), (14, 14), (18, 18), (23, 24)];
const COVER_COLUMNS: std::ops::RangeInclusive<i32> = 15..=17;
/// Where each runner starts. It has its column to itself.
const RUNNERS: [(i32, i32); 3] = [(20, 4), (23, 28), (26, 10)];

impl Rules {
    /// The text of the rules of [`Setup::range`].
    pub const RANGE_TOML: &'static str = include_str!("../range_rules.toml");

    /// The rules of [`RANGE_TOML`](Self::RANGE_TOML).
    pub fn range() -> Self {
        Self::from_toml(Self::RANGE_TOML).expect("the range's rules are valid")
    }
}

impl Setup {
    /// A shooting range for two or more. The rules need the types `sniper`, `runner` and `gate`.
    ///
    /// Each lane has five ids: its player's sniper, and then the next player's gate and three runners.
    pub fn range(rules: Rules, players: u8) -> Result<Self, SetupError> {
        Terms::new(players).check()?;
        if players < 2 {
            return Err(SetupError::new(
                "the range needs at least 2 players, because each shoots at the next one's units",
            ));
        }
        for name in ["sniper", "runner", "gate"] {
            let explain =
                |error| SetupError::new(format!("the range needs a sniper, a runner and a gate, but {error}"));
            rules.find(name).map_err(explain)?;
        }
        let (mut map, mut armies) = (Map::open(SIDE as u32, (SIDE * i32::from(players)) as u32)?, Vec::new());
        for player in Terms::new(players).seats() {
            let (top, next) = (SIDE * i32::from(player.0), PlayerId((player.0 + 1) % players));
            let cover = COVER.iter().flat_map(|(first, last)| *first..=*last);
            let cover = cover.flat_map(|y| COVER_COLUMNS.map(move |x| (x, y)));
            for (x, y) in cover.chain((0..SIDE).map(|x| (x, 0))) {
                map.set_walkable(Cell::new(x, top + y), false);
            }
            let mut add = |owner: PlayerId, name: &str, (x, y): (i32, i32)| {
                armies.push(Army::new(owner, name, 1, Cell::new(x, top + y).centre()));
            };
            add(player, "sniper", (3, 16));
            add(next, "gate", (16, 16));
            for start in RUNNERS {
                add(next, "runner", start);
            }
        }
        Ok(Self::new(map, rules, armies))
    }
}
