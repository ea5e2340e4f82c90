//! Seeking in replays, within a memory budget.

use std::io::Cursor;

use phalanx_engine::{Rng, Simulation, Workers};
use phalanx_replays::{DEFAULT_SEEK_BUDGET, ReplayError, Seeker};

use crate::purse::{Purse, busy_turns, record, setup};

const TURNS: u32 = 1050;

/// Seeks at random, checks each state, and returns the most turns that a seek simulated once all was indexed.
fn wander(rate: u32, budget: usize) -> (u32, usize) {
    let (mut setup, turns) = (setup(), busy_turns(TURNS));
    setup.terms.rate = rate.try_into().unwrap();
    let mut live = Simulation::<Purse>::start(&setup, &Workers::single()).unwrap();
    let hashes: Vec<_> = [live.hash()].into_iter().chain(turns.iter().map(|turn| live.step(turn).unwrap())).collect();
    // A replay need not be at the start of its source.
    let mut file = Cursor::new([&b"junk"[..], &record(&setup, &turns)].concat());
    file.set_position(4);
    let mut seeker = Seeker::<Purse, _>::open(file, &Workers::single(), budget).unwrap();
    let (mut rng, mut most) = (Rng::new(rate.into()), 0);
    for round in 0..600 {
        let target =
            [250, 30, u32::MAX, 0, 100, 99, 600, TURNS].get(round).copied().unwrap_or_else(|| rng.below(TURNS + 9));
        let (simulated, reached) = (seeker.seek(target).unwrap(), target.min(TURNS));
        most = if round > 2 { simulated.max(most) } else { 0 };
        assert_eq!((seeker.simulation().next_turn(), seeker.simulation().hash()), (reached, hashes[reached as usize]));
        if round % 3 == 0 {
            assert_eq!(seeker.step().unwrap().as_ref(), turns.get(reached as usize));
        }
    }
    (most, seeker.snapshot_bytes())
}

#[test]
fn any_seek_takes_under_a_hundred_turns_at_any_rate() {
    for rate in [5, 7, 20, 120] {
        assert!((90..100).contains(&wander(rate, DEFAULT_SEEK_BUDGET).0), "{rate} Hz");
    }
}

#[test]
fn a_small_budget_is_kept_and_costs_only_time() {
    let (most, bytes) = wander(20, 500);
    assert!(bytes <= 500 && (100..TURNS / 2).contains(&most), "{most} {bytes}");
    assert!(wander(20, 0).0 > 1000);
}

#[test]
fn the_sound_part_of_a_damaged_replay_can_still_be_sought() {
    let mut file = record(&setup(), &busy_turns(TURNS));
    let middle = file.len() / 2;
    file[middle] ^= 1;
    let mut seeker = Seeker::<Purse, _>::open(Cursor::new(file), &Workers::single(), DEFAULT_SEEK_BUDGET).unwrap();
    assert!(matches!(seeker.seek(u32::MAX), Err(ReplayError::Damaged { last_good_turn: Some(400..) })));
    assert_eq!(seeker.seek(333).unwrap(), 33);
}
