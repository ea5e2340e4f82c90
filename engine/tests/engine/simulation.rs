//! Stepping, snapshots and limits, on a game that has no units.

use std::sync::atomic::{AtomicU32, Ordering};

use phalanx_engine::{
    Column, Game, GameId, MAX_PLAYERS, MAX_THREADS, MAX_TURNS, MatchSetup, Outcome, PlayerId, Rate, Rng, SetupError,
    Simulation, SimulationError, Turn, Vectors, Workers, state,
};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use crate::assert_says;

/// Players roll dice to race along a track.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Race {
    rng: Rng,
    board: Board,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Board {
    /// How often each square was landed on.
    visits: Column<u32>,
    pawns: Vec<u32>,
}

impl Game for Race {
    type Setup = u32;
    type Context = ();
    type Command = u8;
    type Event = u32;
    const ID: GameId = GameId::new("race", 2..=3);

    fn start(setup: &MatchSetup<u32>, _: &Workers) -> Result<(Self, ()), SetupError> {
        let board = Board { visits: vec![0; setup.game as usize].into(), pawns: vec![0; setup.terms.players.into()] };
        Ok((Self { rng: Rng::new(setup.seed), board }, ()))
    }

    fn step(&mut self, _: &mut (), turn: &Turn<u8>, events: &mut Vec<u32>) {
        for (player, sides) in &turn.commands {
            let pawn = &mut self.board.pawns[player.index()];
            *pawn = (*pawn + 1 + self.rng.below((*sides).into())).min(self.board.visits.len() as u32 - 1);
            self.board.visits[*pawn as usize] += 1;
            events.push(*pawn);
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        let winner = self.board.pawns.iter().position(|pawn| *pawn as usize + 1 == self.board.visits.len());
        winner.map(|seat| Outcome::Winner(PlayerId(seat as u8)))
    }

    fn check(&self, _: &()) -> Result<(), String> {
        let on_track = self.board.pawns.iter().all(|pawn| (*pawn as usize) < self.board.visits.len());
        on_track.then_some(()).ok_or_else(|| "a pawn is off the track".into())
    }
}

fn start(squares: u32, change: impl FnOnce(&mut MatchSetup<u32>)) -> Result<Simulation<Race>, SimulationError> {
    let mut setup = MatchSetup::new::<Race>(2, squares);
    change(&mut setup);
    Simulation::start(&setup, &Workers::single())
}

fn roll(race: &mut Simulation<Race>) -> Result<state::StateHash, SimulationError> {
    race.step(&Turn::new(race.next_turn(), vec![(PlayerId(0), 6), (PlayerId(1), 6)]))
}

fn raced(squares: u32, turns: u32) -> Simulation<Race> {
    let mut race = start(squares, |_| {}).unwrap();
    for _ in 0..turns {
        roll(&mut race).unwrap();
    }
    race
}

#[test]
fn each_section_is_the_hash_of_its_field_and_the_total_is_the_hash_of_those() {
    // Long columns are hashed in place, and short ones are gathered.
    for squares in [50, 255, 256, 5000] {
        let race = raced(squares, 3);
        let Race { rng, board } = race.state();
        let fields = [state::encode(rng), state::encode(&board.visits), state::encode(&board.pawns)];
        let hashes = fields.map(|bytes| XxHash3_64::oneshot(&bytes.unwrap()));
        let expected: Vec<_> = ["rng", "board.visits", "board.pawns"].into_iter().zip(hashes).collect();
        assert_eq!(race.sections().map(|(name, hash)| (name, hash.0)).collect::<Vec<_>>(), expected);
        assert_eq!(race.hash().0, XxHash3_64::oneshot(hashes.map(u64::to_le_bytes).as_flattened()));
        assert_eq!(state::hash(race.state()), Ok(race.hash()));
    }
}

#[test]
fn turns_run_in_order_until_the_limit_or_a_decision() {
    let mut race = start(100, |setup| setup.terms.turn_limit = 2).unwrap();
    assert_says(race.step(&Turn::empty(1)).unwrap_err(), "turn 0 is next, not turn 1");
    roll(&mut race).unwrap();
    assert_eq!(race.events(), race.state().board.pawns);
    race.step(&Turn::empty(1)).unwrap();
    assert!(race.events().is_empty());
    assert_says(roll(&mut race).unwrap_err(), "over after 2 turns");
    assert_says(roll(&mut raced(2, 1)).unwrap_err(), "over after 1 turns");
}

#[test]
fn limits_hold_from_both_sides() {
    for (players, allowed) in [(0, false), (1, true), (MAX_PLAYERS, true), (MAX_PLAYERS + 1, false)] {
        assert_eq!(start(9, |setup| setup.terms.players = players).is_ok(), allowed, "{players} players");
    }
    for (turns, allowed) in [(0, false), (1, true), (MAX_TURNS, true), (MAX_TURNS + 1, false)] {
        assert_eq!(start(9, |setup| setup.terms.turn_limit = turns).is_ok(), allowed, "{turns} turns");
    }
    for (revision, allowed) in [(1, false), (2, true), (3, true), (4, false)] {
        assert_eq!(start(9, |setup| setup.revision = revision).is_ok(), allowed, "revision {revision}");
    }
    for (rate, allowed) in [(4u8, false), (5, true), (120, true), (121, false)] {
        assert_eq!(Rate::try_from(u32::from(rate)).is_ok(), allowed);
        assert_eq!(phalanx_engine::wire::decode::<Rate>(&[rate]).is_ok(), allowed);
    }
    for threads in [0, MAX_THREADS + 1] {
        assert_says(Workers::new(threads, Vectors::Auto).unwrap_err(), "from 1 to 256");
    }
}

#[test]
fn workers_run_every_job_once() {
    for threads in [1, 2, 7] {
        let (workers, sum) = (Workers::new(threads, Vectors::Auto).unwrap(), AtomicU32::new(0));
        workers.for_each(0..20, |bit| _ = sum.fetch_add(1 << bit, Ordering::Relaxed));
        assert_eq!((workers.threads(), sum.into_inner()), (threads, (1 << 20) - 1));
    }
}

#[test]
fn a_snapshot_goes_back_or_forward() {
    for turns in [0, 9] {
        let (mut original, mut other) = (raced(100, 5), raced(100, turns));
        other.restore(&original.snapshot().unwrap()).unwrap();
        assert_eq!((other.next_turn(), other.hash(), other.events()), (5, original.hash(), &[][..]));
        assert_eq!(roll(&mut other).unwrap(), roll(&mut original).unwrap());
    }
}

#[test]
fn a_damaged_snapshot_is_refused_and_changes_nothing() {
    let (snapshot, mut race) = (raced(40, 5).snapshot().unwrap(), raced(40, 2));
    let before = race.snapshot().unwrap();
    let cut = (0..snapshot.len()).map(|length| snapshot[..length].to_vec());
    let flipped = (0..8 * snapshot.len()).map(|bit| {
        let mut bytes = snapshot.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    for bytes in cut.chain(flipped).chain([[&snapshot[..], &[0]].concat()]) {
        assert!(matches!(race.restore(&bytes), Err(SimulationError::Snapshot(_))), "{bytes:?}");
        assert_eq!(race.snapshot().unwrap(), before);
    }
}

#[test]
fn a_snapshot_of_another_match_or_format_says_so() {
    let mut snapshot = raced(40, 5).snapshot().unwrap();
    assert_says(start(40, |setup| setup.seed = 1).unwrap().restore(&snapshot).unwrap_err(), "it is of match");
    snapshot[0] = 9;
    assert_says(raced(40, 0).restore(&snapshot).unwrap_err(), "it has format 9");
}

#[test]
fn an_injected_fault_moves_one_section_and_an_unplayable_one_stops_the_game() {
    let (clean, mut race) = (raced(2, 0), raced(2, 0));
    let hash = race.inject_fault("board.pawns[1]").unwrap();
    let moved: Vec<_> = race.sections().zip(clean.sections()).filter(|(a, b)| a != b).map(|(a, _)| a.0).collect();
    assert_eq!(moved, ["board.pawns"]);
    assert_eq!((race.is_damaged(), state::hash(race.state())), (false, Ok(hash)));
    assert_ne!(race.inject_fault("board.pawns[1]").unwrap(), hash);
    assert_says(race.step(&Turn::empty(race.next_turn())).unwrap_err(), "a pawn is off the track");
}
