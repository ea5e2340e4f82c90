//! Small games, each with one planted fault.

use std::{
    collections::{BTreeMap, HashMap},
    sync::atomic::{AtomicU64, Ordering},
};

use phalanx_engine::{
    Game, GameId, MatchSetup, Moment, Notice, PlayerId, SetupError, SyncError, SyncRun, Turn, Vectors, Workers,
    synctest, synctest_with,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Fault {
    None,
    HashMapIteration,
    SkippedField,
    StaticCounter,
    CacheKeyedByTurn,
    CacheHitsAreFree,
    StateInContext,
    Vectors,
    RandomStart,
    DropsCountedInContext,
}

/// Players bid for lots. From turn 10 on, the fault has a hand in it.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Auction {
    bids: BTreeMap<u8, u64>,
    leader: u8,
    last_receipt: u64,
    fees: u64,
    #[serde(skip)]
    rounds: u64,
}

struct Office {
    fault: Fault,
    vectors: Vectors,
    totals_by_turn: BTreeMap<u32, u64>,
    has_fee_table: bool,
    drops: u64,
    rounds: u64,
}

static RECEIPTS: AtomicU64 = AtomicU64::new(0);

impl Game for Auction {
    type Setup = Fault;
    type Context = Office;
    type Command = u8;
    type Event = ();
    const ID: GameId = GameId::new("auction", 1..=1);

    fn start(setup: &MatchSetup<Fault>, workers: &Workers) -> Result<(Self, Office), SetupError> {
        let (fault, vectors) = (setup.game, workers.vectors());
        let last_receipt = if fault == Fault::RandomStart { RECEIPTS.fetch_add(1, Ordering::Relaxed) } else { 0 };
        let office =
            Office { fault, vectors, totals_by_turn: BTreeMap::new(), has_fee_table: false, drops: 0, rounds: 0 };
        Ok((Self { last_receipt, ..Self::default() }, office))
    }

    fn step(&mut self, office: &mut Office, turn: &Turn<u8>, _: &mut Vec<()>) {
        for (_, lot) in turn.commands.iter() {
            *self.bids.entry(*lot).or_default() += 1;
        }
        let had_fee_table = std::mem::replace(&mut office.has_fee_table, true);
        let total = turn.commands.iter().map(|(_, lot)| u64::from(*lot)).sum();
        (self.rounds, office.rounds) = (self.rounds + 1, office.rounds + 1);
        match office.fault {
            _ if turn.number < 10 => {}
            Fault::HashMapIteration => {
                let bids: HashMap<u8, u64> = self.bids.clone().into_iter().collect();
                self.leader = bids.keys().fold(0, |digest, lot| digest.wrapping_mul(31).rotate_left(1) ^ lot);
            }
            Fault::SkippedField => self.fees += self.rounds,
            Fault::StaticCounter => self.last_receipt = RECEIPTS.fetch_add(1, Ordering::Relaxed),
            Fault::CacheKeyedByTurn => self.fees += *office.totals_by_turn.entry(turn.number).or_insert(total),
            Fault::CacheHitsAreFree => self.fees += u64::from(!had_fee_table),
            Fault::StateInContext => self.fees += office.rounds,
            Fault::Vectors => self.fees += u64::from(office.vectors == Vectors::Off),
            Fault::DropsCountedInContext => {
                assert!(turn.commands.is_sorted_by_key(|(player, _)| *player) && turn.notices.is_sorted());
                office.drops += turn.notices.iter().filter(|(_, notice)| *notice == Notice::Dropped).count() as u64;
                self.fees += office.drops;
            }
            Fault::None | Fault::RandomStart => {}
        }
    }
}

fn test(fault: Fault) -> Result<u32, SyncError> {
    let setup = MatchSetup::new::<Auction>(1, fault);
    synctest::<Auction>(&setup, 50, |_, rng| (0..5).map(|_| (PlayerId(0), rng.below(200) as u8)).collect())
}

#[test]
fn a_sound_game_passes() {
    assert_eq!(test(Fault::None).unwrap(), 50);
}

#[test]
fn each_planted_fault_is_named_by_its_turn_its_run_and_its_field() {
    for (fault, turns, expected_run, path) in [
        // Two orders of iteration may give the same byte by chance.
        (Fault::HashMapIteration, 10..=15, None, "leader"),
        (Fault::SkippedField, 10..=10, Some(SyncRun::Cold), "fees"),
        (Fault::StaticCounter, 10..=10, Some(SyncRun::OtherWorkers), "last_receipt"),
        (Fault::CacheKeyedByTurn, 10..=10, Some(SyncRun::Detour), "fees"),
        (Fault::CacheHitsAreFree, 10..=10, Some(SyncRun::Cold), "fees"),
        (Fault::StateInContext, 10..=10, Some(SyncRun::Rollback), "fees"),
        (Fault::Vectors, 10..=10, Some(SyncRun::OtherWorkers), "fees"),
    ] {
        let Err(SyncError::Differs { turn: Some(turn), run, field }) = test(fault) else { panic!("{path} passed") };
        assert!(
            turns.contains(&turn) && expected_run.is_none_or(|it| it == run) && field.path == path,
            "{turn} {run} {field}"
        );
    }
    assert!(format!("{:?}", test(Fault::RandomStart)).contains("the starting state differs in a second run"));
}

#[test]
fn a_fault_that_only_a_notice_triggers_is_found() {
    assert_eq!(test(Fault::DropsCountedInContext).unwrap(), 50);
    let setup = MatchSetup::new::<Auction>(2, Fault::DropsCountedInContext);
    let result = synctest_with(&setup, 50, |moment: Moment<'_, Auction>, _, turn| {
        assert!(moment.next_turn == turn.number && moment.context.fault == Fault::DropsCountedInContext);
        // Both lists are out of order, and the game asserts that they reach it sorted.
        turn.commands.extend([(PlayerId(1), 7), (PlayerId(0), 8)]);
        if moment.next_turn == 21 {
            turn.notices.extend([(PlayerId(1), Notice::Dropped), (PlayerId(0), Notice::Paused)]);
        }
    });
    let Err(SyncError::Differs { turn: Some(turn), field, .. }) = result else { panic!("{result:?}") };
    // A detour reaches the notice up to two turns before the straight run does.
    assert!((19..=21).contains(&turn) && field.path == "fees", "{turn} {field}");
}

#[derive(Serialize, Deserialize)]
struct Careless(u32);

impl Clone for Careless {
    fn clone(&self) -> Self {
        Self(self.0)
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl Game for Careless {
    type Setup = ();
    type Context = ();
    type Command = ();
    type Event = ();
    const ID: GameId = GameId::new("careless", 1..=1);

    fn start(_: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> {
        Ok((Self(0), ()))
    }

    fn step(&mut self, _: &mut (), _: &Turn<()>, _: &mut Vec<()>) {
        self.0 += 1;
    }
}

#[test]
fn a_clone_from_that_misses_a_field_is_found() {
    let error = synctest::<Careless>(&MatchSetup::new::<Careless>(1, ()), 5, |_, _| Vec::new()).unwrap_err();
    crate::assert_says(error, "`clone_from`");
}
