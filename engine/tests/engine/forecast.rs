//! Prediction and rollback, without a network.

use std::cell::Cell;

use phalanx_engine::{
    Correction, EventStatus, Forecast, Game, GameId, MatchSetup, Outcome, PlayerId, SetupError, Simulation, Turn,
    Workers,
    math::{Fx, Vec2},
};
use serde::{Deserialize, Serialize};

use crate::assert_says;

const GOAL: i32 = 1000;

/// A turn adds every input. Each input but 0 is an event, which has a key unless it is negative.
#[derive(Serialize, Deserialize)]
struct Sum(i32);

thread_local!(static FRESH_COPIES: Cell<u32> = const { Cell::new(0) });

impl Clone for Sum {
    fn clone(&self) -> Self {
        FRESH_COPIES.set(FRESH_COPIES.get() + 1);
        Self(self.0)
    }

    fn clone_from(&mut self, source: &Self) {
        self.0 = source.0;
    }
}

impl Game for Sum {
    type Setup = ();
    /// The steps taken.
    type Context = Cell<u32>;
    type Command = i32;
    type Event = i32;
    const ID: GameId = GameId::new("sum", 1..=1);

    fn start(_: &MatchSetup<()>, _: &Workers) -> Result<(Self, Cell<u32>), SetupError> {
        Ok((Self(0), Cell::new(0)))
    }

    fn step(&mut self, steps: &mut Cell<u32>, turn: &Turn<i32>, events: &mut Vec<i32>) {
        steps.set(steps.get() + 1);
        events.extend(turn.commands.iter().map(|(_, input)| *input).filter(|input| *input != 0));
        self.0 += turn.commands.iter().map(|(_, input)| input).sum::<i32>();
    }

    fn outcome(&self) -> Option<Outcome> {
        (self.0 >= GOAL).then_some(Outcome::Draw)
    }

    fn predict(last: Option<&i32>) -> Option<i32> {
        Some(last.copied().unwrap_or_default())
    }

    fn event_key(input: &i32) -> Option<u64> {
        (*input).try_into().ok()
    }

    fn correction(&self, shown: &Self) -> Option<Correction> {
        Some(Correction::between([(Some(Vec2::from_ints(shown.0, 0)), Some(Vec2::from_ints(self.0, 0)))]))
    }
}

struct Table {
    simulation: Simulation<Sum>,
    forecast: Forecast<Sum>,
}

fn turn(number: u32, inputs: &[i32]) -> Turn<i32> {
    Turn::new(number, (0..).map(PlayerId).zip(inputs.iter().copied()).collect())
}

impl Table {
    fn new() -> Self {
        let simulation = Simulation::start(&MatchSetup::new::<Sum>(2, ()), &Workers::single()).unwrap();
        Self { simulation, forecast: Forecast::default() }
    }

    /// Returns the event updates, as a letter and the event each.
    fn update(&mut self, confirmed: &[&[i32]], guessed: &[&[i32]]) -> String {
        for inputs in confirmed {
            let turn = turn(self.simulation.next_turn(), inputs);
            self.forecast.confirm(&mut self.simulation, &turn).unwrap();
        }
        let guesses = (self.simulation.next_turn()..).zip(guessed).map(|(number, inputs)| turn(number, inputs));
        self.forecast.predict(&mut self.simulation, &guesses.collect::<Vec<_>>()).unwrap();
        let letter = |status| match status {
            EventStatus::Certain => '!',
            EventStatus::Predicted(_) => '?',
            EventStatus::Confirmed(_) => '+',
            EventStatus::Cancelled(_) => '-',
        };
        let words: Vec<_> =
            self.forecast.events().iter().map(|it| format!("{}{}", letter(it.status), it.event)).collect();
        self.forecast.clear_events();
        words.join(" ")
    }

    fn shown(&self) -> i32 {
        self.forecast.shown(&self.simulation).state.0
    }
}

/// Returns the result, the rollbacks and the steps taken.
fn play(local: &[i32], remote: &[i32], lateness: usize) -> (i32, u64, u32) {
    let mut table = Table::new();
    for frame in 0..local.len() + lateness {
        let arrived = frame.checked_sub(lateness);
        let confirmed = arrived.map(|turn| [local[turn], remote[turn]]);
        let guess = Sum::predict(arrived.map(|turn| &remote[turn])).unwrap();
        let open = arrived.map_or(0, |turn| turn + 1)..local.len().min(frame + 1);
        let guessed: Vec<_> = open.map(|turn| [local[turn], guess]).collect();
        let [confirmed, guessed] =
            [confirmed.as_slice(), &guessed].map(|it| Vec::from_iter(it.iter().map(|it| &it[..])));
        table.update(&confirmed, &guessed);
    }
    (table.simulation.state().0, table.forecast.stats().rollbacks, table.simulation.context().get())
}

#[test]
fn the_reference_case() {
    let (local, remote) = ([1, 1, 1, 1, 1, 0, 0], [0, 0, 1, 1, 0, 0, 0]);
    assert_eq!(play(&local, &remote, 2), (7, 2, 7 + 2 * 2));
    assert_eq!(play(&local, &remote, 0), (7, 0, 7));
    assert_eq!(play(&[0, 0, 0], &[0, 0, 1], 2), (1, 1, 4));
}

#[test]
fn a_right_guess_is_not_run_again() {
    assert_eq!(play(&[3; 50], &[0; 50], 8), (150, 0, 50));
}

#[test]
fn the_ring_has_a_state_for_each_guess_and_one_more_however_often_it_rolls_back() {
    FRESH_COPIES.set(0);
    assert_eq!(play(&[0; 100], &[1, 2].repeat(50), 8).1, 100);
    assert!((8..=9).contains(&FRESH_COPIES.get()), "{}", FRESH_COPIES.get());
}

#[test]
fn only_the_turns_from_a_changed_guess_on_run_again_and_the_correction_is_measured() {
    let mut table = Table::new();
    table.update(&[], &[&[1], &[2], &[3], &[4]]);
    table.update(&[], &[&[1], &[2], &[30], &[4], &[5]]);
    let stats = table.forecast.stats();
    assert_eq!((table.shown(), table.simulation.context().get(), table.simulation.next_turn()), (42, 7, 0));
    assert_eq!((stats.predicted_turns, stats.wrong_turns, stats.rollbacks, stats.max_depth), (5, 2, 1, 2));
    assert_eq!(stats.max_correction.map(|it| (it.things, it.distance)), Some((1, Fx::from_int(27))));
}

#[test]
fn an_event_is_told_once_and_then_gets_one_verdict() {
    let mut table = Table::new();
    assert_eq!(table.update(&[], &[&[1], &[2, 2], &[3]]), "?1 ?2 ?2 ?3");
    assert_eq!(table.update(&[&[1, 9]], &[&[2], &[3]]), "+1 !9");
    assert_eq!(table.update(&[&[2]], &[&[3]]), "+2 -2");
    assert_eq!(table.update(&[&[3]], &[]), "+3");
}

#[test]
fn an_event_that_moves_to_another_turn_or_comes_and_goes_is_still_one() {
    let mut table = Table::new();
    assert_eq!(table.update(&[], &[&[], &[], &[], &[7]]), "?7");
    assert_eq!(table.update(&[&[0]], &[&[], &[], &[]]), "");
    assert_eq!(table.update(&[&[]], &[&[], &[], &[7]]), "");
    assert_eq!(table.update(&[&[7]], &[&[], &[]]), "+7");
    assert_eq!(table.update(&[&[], &[]], &[]), "");
}

#[test]
fn an_event_without_a_key_waits_until_it_is_sure() {
    let mut table = Table::new();
    assert_eq!(table.update(&[], &[&[-1], &[-2]]), "");
    assert_eq!(table.update(&[&[-1], &[-3]], &[]), "!-1 !-3");
}

#[test]
fn a_predicted_end_is_not_the_end() {
    let mut table = Table::new();
    table.update(&[], &[&[GOAL], &[1], &[1]]);
    assert_eq!((table.shown(), table.simulation.is_over()), (GOAL, false));
    table.update(&[&[5]], &[&[1], &[1]]);
    assert_eq!(table.shown(), 7);
    assert_eq!(table.update(&[&[GOAL]], &[&[1]]), "!1000 -1 -1");
    assert_eq!((table.shown(), table.simulation.is_over()), (GOAL + 5, true));
}

#[test]
fn turns_out_of_order_are_refused() {
    let Table { mut simulation, mut forecast } = Table::new();
    assert_says(forecast.predict(&mut simulation, &[turn(0, &[]), turn(2, &[])]).unwrap_err(), "turn 1 is next");
    assert_says(forecast.confirm(&mut simulation, &turn(1, &[])).unwrap_err(), "turn 0 is next");
}
