//! Collects the statistics behind the page's charts and timeline marks. Their size is bounded, however long the match.

use phalanx_engine::{Notice, PlayerId, TurnNumber};
use phalanx_rts::{Event, NEUTRAL};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    describe,
    types::{Simulation, Turn},
};

/// Past this limit, every other sample is dropped.
const MAX_SAMPLES: usize = 600;
/// Past this limit, the gap that ends a battle doubles, and battles are merged.
const MAX_BATTLES: usize = 200;
/// Marks past this limit are left off the timeline.
const MAX_MARKS: usize = 1000;
/// Income and APM are averaged over this many seconds.
const RATE_SECONDS: u32 = 20;
/// With less than this to go by, as at the start, there is no average yet.
const LEAST_RATE_SECONDS: u32 = 5;
/// A battle is over when nobody has died for this long.
const BATTLE_GAP_SECONDS: u32 = 5;

/// The statistics of one match, which grow turn by turn.
pub struct Statistics {
    rate: u32,
    /// The turns between two samples.
    interval: TurnNumber,
    samples: Vec<Sample>,
    totals: Vec<Totals>,
    deaths: u64,
    /// The turns without a death that end a battle.
    battle_gap: TurnNumber,
    battles: Vec<Battle>,
    marks: Vec<Mark>,
}

/// The size of each army, the stocks and the running totals, once `played` turns had run.
struct Sample {
    played: TurnNumber,
    armies: Vec<u32>,
    stocks: Vec<Vec<u32>>,
    totals: Vec<Totals>,
    deaths: u64,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    income: u64,
    commands: u64,
}

#[derive(Serialize)]
struct Battle {
    first: TurnNumber,
    last: TurnNumber,
    deaths: u64,
    /// Where its first unit died.
    at: [f32; 2],
}

/// Something that happened to a player, such as a pause or a defeat.
#[derive(Serialize)]
struct Mark {
    turn: TurnNumber,
    player: PlayerId,
    kind: &'static str,
    text: &'static str,
}

impl Statistics {
    pub fn new(simulation: &Simulation) -> Self {
        let (terms, rate) = (simulation.terms(), simulation.terms().rate.per_second());
        let mut statistics = Self {
            rate,
            interval: rate,
            samples: Vec::new(),
            totals: vec![Totals::default(); terms.players.into()],
            deaths: 0,
            battle_gap: BATTLE_GAP_SECONDS * rate,
            battles: Vec::new(),
            marks: Vec::new(),
        };
        statistics.sample(simulation);
        statistics
    }

    /// Counts the turn that `simulation` has just run.
    pub fn add(&mut self, turn: &Turn, simulation: &Simulation) {
        for (player, _) in &turn.commands {
            self.totals[player.index()].commands += 1;
        }
        for (player, notice) in &turn.notices {
            let kind = match notice {
                Notice::Paused => "pause",
                Notice::Returned => "return",
                _ => "drop",
            };
            if let Some(text) = describe::notice(*notice) {
                self.mark(turn.number, *player, kind, text);
            }
        }
        let has_resigned = |player: PlayerId| turn.notices.contains(&(player, Notice::Resigned));
        for event in simulation.events() {
            match *event {
                Event::Delivered { player, load } if player.index() < self.totals.len() => {
                    self.totals[player.index()].income += u64::from(load.amount)
                }
                Event::Died(unit)
                    if unit.player != NEUTRAL && !has_resigned(unit.player) && is_kill(unit.finished, unit.hp) =>
                {
                    self.count_death(turn.number, unit.position.to_f32())
                }
                Event::Defeated(player) if !has_resigned(player) => {
                    self.mark(turn.number, player, "defeat", "is defeated")
                }
                _ => {}
            }
        }
        if (simulation.next_turn() - self.samples[0].played).is_multiple_of(self.interval) || simulation.is_over() {
            self.sample(simulation);
        }
    }

    fn mark(&mut self, turn: TurnNumber, player: PlayerId, kind: &'static str, text: &'static str) {
        if self.marks.len() < MAX_MARKS {
            self.marks.push(Mark { turn, player, kind, text });
        }
    }

    fn count_death(&mut self, turn: TurnNumber, at: [f32; 2]) {
        self.deaths += 1;
        match self.battles.last_mut() {
            Some(battle) if turn - battle.last <= self.battle_gap => {
                (battle.last, battle.deaths) = (turn, battle.deaths + 1)
            }
            _ => self.battles.push(Battle { first: turn, last: turn, deaths: 1, at }),
        }
        while self.battles.len() > MAX_BATTLES {
            self.battle_gap *= 2;
            self.battles.dedup_by(|later, earlier| {
                let is_same = later.first - earlier.last <= self.battle_gap;
                if is_same {
                    (earlier.last, earlier.deaths) = (later.last, earlier.deaths + later.deaths);
                }
                is_same
            });
        }
    }

    fn sample(&mut self, simulation: &Simulation) {
        let (rules, mut armies) = (simulation.context().rules(), vec![0; self.totals.len()]);
        let is_soldier = Vec::from_iter(rules.types.iter().map(|kind| kind.is_unit() && !kind.is_worker()));
        for unit in simulation.state().units().filter(|unit| unit.player.0 < simulation.terms().players) {
            armies[unit.player.index()] += u32::from(is_soldier[usize::from(unit.unit_type.0)]);
        }
        let (played, totals, deaths) = (simulation.next_turn(), self.totals.clone(), self.deaths);
        let players = simulation.terms().seats().filter_map(|seat| simulation.state().player(seat));
        let stocks = players.map(|player| player.stock.clone()).collect();
        self.samples.push(Sample { played, armies, stocks, totals, deaths });
        if self.samples.len() > MAX_SAMPLES {
            self.samples = std::mem::take(&mut self.samples).into_iter().step_by(2).collect();
            self.interval *= 2;
        }
    }

    /// For each sample, how much a count grew per minute over the `window` samples before it, or over those that there are.
    /// There is no figure for a stretch of fewer than `least` turns.
    fn per_minute(&self, window: usize, least: TurnNumber, count: impl Fn(&Sample) -> u64) -> Vec<Option<u64>> {
        let rate = |(index, sample): (usize, &Sample)| {
            let earlier = &self.samples[index.saturating_sub(window)];
            let turns = sample.played - earlier.played;
            (turns >= least).then(|| (count(sample) - count(earlier)) * u64::from(60 * self.rate) / u64::from(turns))
        };
        self.samples.iter().enumerate().map(rate).collect()
    }

    /// The deaths since the sample before.
    fn deaths_by_sample(&self) -> impl Iterator<Item = u64> {
        std::iter::once(0).chain(self.samples.windows(2).map(|pair| pair[1].deaths - pair[0].deaths))
    }

    pub fn to_json(&self) -> Value {
        let (seats, window) = (0..self.totals.len(), (RATE_SECONDS * self.rate).div_ceil(self.interval) as usize);
        let army = |seat: usize| Vec::from_iter(self.samples.iter().map(|sample| sample.armies[seat]));
        let stock = |resource: usize| {
            Vec::from_iter(
                seats.clone().map(|seat| Vec::from_iter(self.samples.iter().map(|it| it.stocks[seat][resource]))),
            )
        };
        let average = |count: fn(Totals) -> u64| {
            let of_seat =
                |seat: usize| self.per_minute(window, LEAST_RATE_SECONDS * self.rate, |it| count(it.totals[seat]));
            Vec::from_iter(seats.clone().map(of_seat))
        };
        json!({
            "played": Vec::from_iter(self.samples.iter().map(|sample| sample.played)),
            "army": Vec::from_iter(seats.clone().map(army)),
            "stock": Vec::from_iter((0..self.samples[0].stocks[0].len()).map(stock)),
            "income": average(|totals| totals.income),
            "apm": average(|totals| totals.commands),
            "deaths": Vec::from_iter(self.deaths_by_sample()),
            "battles": self.battles,
            "marks": self.marks,
        })
    }
}

/// A cancelled building site also has a death event, but with hit points left.
fn is_kill(is_finished: bool, hp: i32) -> bool {
    is_finished || hp <= 0
}

#[cfg(test)]
mod tests {
    use phalanx_engine::{MatchSetup, Workers};
    use phalanx_rts::{Map, Rules, Setup, World};

    use super::*;

    #[test]
    fn averages_are_right_from_their_first_figure() {
        let setup =
            MatchSetup::new::<World>(2, Setup::battle(Map::open(99, 99).unwrap(), Rules::built_in(), 2, 2).unwrap());
        let mut simulation = phalanx_engine::Simulation::<World>::start(&setup, &Workers::single()).unwrap();
        let mut statistics = Statistics::new(&simulation);
        for number in 0..500 {
            simulation.step(&phalanx_engine::Turn::empty(number)).unwrap();
            let mut turn = Turn::empty(number);
            // Two commands in five turns, at 20 Hz.
            turn.commands.extend((number % 5 < 2).then(|| (PlayerId(1), crate::types::Input::Own(String::new()))));
            statistics.add(&turn, &simulation);
        }
        assert_eq!(statistics.to_json()["apm"][1], json!([vec![None; 5], vec![Some(480); 21]].concat()));
    }

    #[test]
    fn battles_merge_past_their_limit_and_keep_every_death() {
        let setup = Setup::battle(Map::open(32, 32).unwrap(), Rules::built_in(), 2, 2).unwrap();
        let simulation =
            phalanx_engine::Simulation::<World>::start(&MatchSetup::new::<World>(2, setup), &Workers::single())
                .unwrap();
        let mut statistics = Statistics::new(&simulation);
        for index in 0..2000 {
            statistics.count_death(index * index + 200 * index, [0.0; 2]);
            statistics.mark(index, PlayerId(0), "pause", "pauses");
            assert!((1..=MAX_BATTLES).contains(&statistics.battles.len()));
            assert!(index >= 200 || statistics.battles.len() == index as usize + 1);
        }
        assert_eq!(statistics.battles.iter().map(|battle| battle.deaths).sum::<u64>(), 2000);
        assert_eq!(statistics.marks.len(), MAX_MARKS);
    }
}
