//! Players that need no person.

use std::ops::RangeInclusive;

use phalanx_engine::{
    MatchSetup, PlayerId, Rng, SetupError, TurnNumber,
    rts::{Cell, Command, Order, Point, Selection, Setup, Unit, World},
};

/// The orders a minute that a bot can be asked for.
pub const APM_RANGE: RangeInclusive<u32> = 0..=60_000;
const LARGEST_SELECTION: u32 = 200;
const LONGEST_BURST: u32 = 8;
/// Orders in a burst come this many times as fast as the mean. It is also the number of ticks in a mean gap.
const HASTE: u64 = 4;
/// Keeps the bots' streams apart from the others of the same seed.
const FIRST_STREAM: u64 = 1 << 32;

/// Gives orders in bursts, each to the k own units nearest a random one, with k log-uniform from 1 to 200.
///
/// Six in ten are attack-moves on a random enemy's place. The rest are moves, attacks, stops and holds.
/// It has a generator of its own and uses no floats, so one seed gives one match on every platform.
pub struct RandomBot {
    player: PlayerId,
    rng: Rng,
    apm: u64,
    turns_per_minute: u64,
    map_size: (u32, u32),
    /// The ticks of the present burst's orders that are still to come.
    burst: std::ops::Range<u64>,
    /// Each burst falls somewhere in a slot as long as its orders' mean gaps, which keeps the rate exact.
    slot_end: u64,
}

impl RandomBot {
    /// A bot for one seat, seeded from the match's seed.
    pub fn new(setup: &MatchSetup<Setup>, player: PlayerId, apm: u32) -> Result<Self, SetupError> {
        if !APM_RANGE.contains(&apm) {
            return Err(SetupError::new(format!("a bot gives at most {} orders a minute, not {apm}", APM_RANGE.end())));
        }
        Ok(Self {
            player,
            rng: Rng::stream(setup.seed, FIRST_STREAM + u64::from(player.0)),
            apm: apm.into(),
            turns_per_minute: 60 * u64::from(setup.terms.rate.per_second()),
            map_size: (setup.game.map.width(), setup.game.map.height()),
            burst: 0..0,
            slot_end: 0,
        })
    }

    /// The same bot, with another seed than the match's.
    pub fn reseeded(self, seed: u64) -> Self {
        Self { rng: Rng::stream(seed, FIRST_STREAM + u64::from(self.player.0)), ..self }
    }

    /// The same bot, without the orders that it would have given before this turn. It is for a player who returns.
    pub fn starting_at(mut self, turn: TurnNumber) -> Self {
        while self.take_tick_before(self.ticks_before(turn.into())).is_some() {}
        self
    }

    fn ticks_before(&self, turn: u64) -> u64 {
        turn * self.apm * HASTE / self.turns_per_minute
    }

    /// The orders that have fallen due by this turn and were not given yet.
    pub fn orders(&mut self, turn: TurnNumber, world: &World) -> Vec<Command> {
        let now = self.ticks_before(u64::from(turn) + 1);
        let due = std::iter::from_fn(|| self.take_tick_before(now)).count();
        if due == 0 {
            return Vec::new();
        }
        let (own, enemies): (Vec<Unit>, Vec<Unit>) = world.units().partition(|unit| unit.player == self.player);
        (0..due).filter_map(|_| Some(Command::new(self.select(&own)?, self.choose_order(&enemies)))).collect()
    }

    fn take_tick_before(&mut self, now: u64) -> Option<u64> {
        if self.burst.is_empty() {
            let length = u64::from(1 + self.rng.below(LONGEST_BURST));
            let start = self.slot_end + u64::from(self.rng.below((length * (HASTE - 1)) as u32 + 1));
            (self.burst, self.slot_end) = (start..start + length, self.slot_end + length * HASTE);
        }
        (self.burst.start < now).then(|| self.burst.next())?
    }

    fn pick(&mut self, units: &[Unit]) -> Option<Unit> {
        units.get(self.rng.below(units.len() as u32) as usize).copied()
    }

    fn select(&mut self, own: &[Unit]) -> Option<Selection> {
        let centre = self.pick(own)?.position;
        let count = (self.selection_size() as usize).min(own.len());
        let nearness = |unit: &Unit| ((unit.position - centre).length_squared_bits(), unit.id);
        let mut ranked: Vec<_> = own.iter().map(nearness).collect();
        ranked.select_nth_unstable(count - 1);
        Selection::new(ranked[..count].iter().map(|(_, id)| *id)).ok()
    }

    /// Each size is as likely as its reciprocal.
    fn selection_size(&mut self) -> u32 {
        loop {
            let size = 1 + self.rng.below(LARGEST_SELECTION);
            if self.rng.below(size) == 0 {
                return size;
            }
        }
    }

    fn choose_order(&mut self, enemies: &[Unit]) -> Order {
        let anywhere =
            Cell::new(self.rng.below(self.map_size.0) as i32, self.rng.below(self.map_size.1) as i32).centre();
        match (self.rng.below(20), self.pick(enemies)) {
            (0, _) => Order::Stop,
            (1, _) => Order::Hold,
            (2..=3, Some(enemy)) => Order::Attack(enemy.id),
            (2..=7, _) => Order::Move(Point::near(anywhere)),
            (_, enemy) => Order::AttackMove(Point::near(enemy.map_or(anywhere, |enemy| enemy.position))),
        }
    }
}
