//! The charts and the timeline's marks. However long a match is, they have a bounded size.

use phalanx_engine::{Notice, PlayerId, TurnNumber};
use phalanx_rts::{Event, NEUTRAL};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Simulation, Turn, words};

/// Past these, every other sample goes, and battles that are twice as far apart are merged.
const MAX_SAMPLES: usize = 600;
const MAX_BATTLES: usize = 200;
/// Later ones are left off the timeline.
const MAX_MARKS: usize = 1000;
/// Income and orders a minute are means over this long.
const RATE_SECONDS: u32 = 20;
/// A battle is over when nobody has died for this long.
const LULL_SECONDS: u32 = 5;

pub struct Chronicle {
    rate: u32,
    interval: TurnNumber,
    samples: Vec<Sample>,
    totals: Vec<Totals>,
    deaths: u64,
    lull: TurnNumber,
    battles: Vec<Battle>,
    marks: Vec<Mark>,
}

struct Sample {
    played: TurnNumber,
    armies: Vec<u32>,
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

#[derive(Serialize)]
struct Mark {
    turn: TurnNumber,
    player: PlayerId,
    kind: &'static str,
    text: &'static str,
}

impl Chronicle {
    pub fn new(simulation: &Simulation) -> Self {
        let (terms, rate) = (simulation.terms(), simulation.terms().rate.per_second());
        let mut chronicle = Self {
            rate,
            interval: rate,
            samples: Vec::new(),
            totals: vec![Totals::default(); terms.players.into()],
            deaths: 0,
            lull: LULL_SECONDS * rate,
            battles: Vec::new(),
            marks: Vec::new(),
        };
        chronicle.sample(simulation);
        chronicle
    }

    pub fn add(&mut self, turn: &Turn, simulation: &Simulation) {
        turn.commands.iter().for_each(|(player, _)| self.totals[player.index()].commands += 1);
        for (player, notice) in &turn.notices {
            let kind = match notice {
                Notice::Paused => "pause",
                Notice::Returned => "return",
                _ => "drop",
            };
            words::notice(*notice).into_iter().for_each(|text| self.mark(turn.number, *player, kind, text));
        }
        let has_resigned = |player: PlayerId| turn.notices.contains(&(player, Notice::Resigned));
        for event in simulation.events() {
            match *event {
                Event::Delivered { player, load } => self.totals[player.index()].income += u64::from(load.amount),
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
        self.marks.extend((self.marks.len() < MAX_MARKS).then_some(Mark { turn, player, kind, text }));
    }

    fn count_death(&mut self, turn: TurnNumber, at: [f32; 2]) {
        self.deaths += 1;
        match self.battles.last_mut() {
            Some(battle) if turn - battle.last <= self.lull => (battle.last, battle.deaths) = (turn, battle.deaths + 1),
            _ => self.battles.push(Battle { first: turn, last: turn, deaths: 1, at }),
        }
        while self.battles.len() > MAX_BATTLES {
            self.lull *= 2;
            self.battles.dedup_by(|later, earlier| {
                let is_same = later.first - earlier.last <= self.lull;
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
        for unit in simulation.state().units() {
            armies[unit.player.index()] += u32::from(is_soldier[usize::from(unit.unit_type.0)]);
        }
        let (played, totals, deaths) = (simulation.next_turn(), self.totals.clone(), self.deaths);
        self.samples.push(Sample { played, armies, totals, deaths });
        if self.samples.len() > MAX_SAMPLES {
            self.samples = std::mem::take(&mut self.samples).into_iter().step_by(2).collect();
            self.interval *= 2;
        }
    }

    /// How fast a count has grown in the `reach` samples up to each, for each minute.
    fn per_minute(&self, reach: usize, count: impl Fn(&Sample) -> u64) -> Vec<u64> {
        let rate = |(index, sample): (usize, &Sample)| {
            let earlier = &self.samples[index.saturating_sub(reach)];
            // A match's opening orders, or its last few turns, would tower over the rest.
            let turns = (sample.played - earlier.played).max(reach as TurnNumber * self.interval / 2).max(1);
            (count(sample) - count(earlier)) * u64::from(60 * self.rate) / u64::from(turns)
        };
        self.samples.iter().enumerate().map(rate).collect()
    }

    pub fn to_json(&self) -> Value {
        let (seats, reach) = (0..self.totals.len(), (RATE_SECONDS * self.rate).div_ceil(self.interval) as usize);
        let army = |seat: usize| Vec::from_iter(self.samples.iter().map(|sample| sample.armies[seat]));
        json!({
            "played": Vec::from_iter(self.samples.iter().map(|sample| sample.played)),
            "army": Vec::from_iter(seats.clone().map(army)),
            "income": Vec::from_iter(seats.clone().map(|seat| self.per_minute(reach, |it| it.totals[seat].income))),
            "apm": Vec::from_iter(seats.map(|seat| self.per_minute(reach, |it| it.totals[seat].commands))),
            "deaths": self.per_minute(1, |it| it.deaths),
            "battles": self.battles,
            "marks": self.marks,
        })
    }
}

/// A site that is cancelled dies too, but with hit points left.
fn is_kill(is_finished: bool, hp: i32) -> bool {
    is_finished || hp <= 0
}

#[cfg(test)]
mod tests {
    use phalanx_engine::{MatchSetup, Workers};
    use phalanx_rts::{Map, Rules, Setup, World};

    use super::*;

    #[test]
    fn battles_merge_past_their_limit_and_keep_every_death() {
        let setup = Setup::battle(Map::open(32, 32).unwrap(), Rules::built_in(), 2, 2).unwrap();
        let simulation = Simulation::start(&MatchSetup::new::<World>(2, setup), &Workers::single()).unwrap();
        let mut chronicle = Chronicle::new(&simulation);
        for index in 0..2000 {
            chronicle.count_death(index * index + 200 * index, [0.0; 2]);
            chronicle.mark(index, PlayerId(0), "pause", "pauses");
            assert!((1..=MAX_BATTLES).contains(&chronicle.battles.len()));
            assert!(index >= 200 || chronicle.battles.len() == index as usize + 1);
        }
        assert_eq!(chronicle.battles.iter().map(|battle| battle.deaths).sum::<u64>(), 2000);
        assert_eq!(chronicle.marks.len(), MAX_MARKS);
    }
}
