//! How much a player may command, and how far ahead.

use phalanx_net::{Breach, Delay, DropReason, Late, SubmitError};

use super::{KIB, MIB, costing, rogue_may_reach, welcomed};
use crate::{
    harness::{BOTH_MODELS, Match, seconds, under},
    player::{Note, seated},
    rig::{EMPTY_PART, Rig, after, deferred, encode},
};

fn part(notes: &[Note]) -> Vec<u8> {
    encode(&(0u8, notes.iter().map(encode).collect::<Vec<_>>()))
}

/// Sends a command that counts for this many bytes, to run as soon as it can.
fn spend(rig: &mut Rig, late: Late, bytes: usize) {
    rig.forge(0, &if late == Late::Wait { part(&[costing(bytes)]) } else { deferred(0, costing(bytes)) });
}

#[test]
fn a_turn_can_be_booked_with_16384_commands_or_a_mebibyte() {
    let mut client = welcomed(seated(0));
    for _ in 0..16_384 {
        client.submit_for(1, &vec![]).unwrap();
    }
    assert_eq!(client.submit_for(1, &vec![]), Err(SubmitError::TurnFull));
    client.submit_for(2, &costing(MIB - 100)).unwrap();
    assert_eq!([101, 100].map(|bytes| client.submit_for(2, &costing(bytes))), [Err(SubmitError::TurnFull), Ok(())]);
}

#[test]
fn a_client_moves_what_is_past_a_full_turn_to_the_next() {
    for (last, spill) in [(100, 0), (101, 1)] {
        let game = Match::new(&["host", "host"], 120, 20, 1).script(1, move |client, now, turn| {
            for bytes in [MIB - 100, last].into_iter().filter(|_| turn == 2) {
                client.submit(now, &costing(bytes)).unwrap();
            }
        });
        let ran = game.complete().players[0].game_loop.ran();
        assert_eq!((ran.len(), ran[1].0 - ran[0].0), (2, spill));
    }
}

#[test]
fn under_defer_the_relay_moves_what_is_past_a_full_turn_to_the_next() {
    let (many, large) = (|count| vec![vec![]; count], |last| vec![costing(MIB - 100), costing(last)]);
    for (notes, spill) in [(many(16_384), 0), (many(16_385), 1), (large(100), 0), (large(101), 1)] {
        let stream: Vec<u8> = notes.iter().flat_map(|note| deferred(100, note.clone())).collect();
        let ran = after(Late::Defer, |rig| rig.forge(0, &stream)).assert_not_dropped().ran();
        let on = |turn| ran.iter().filter(|it| it.0 == turn).count();
        assert_eq!([on(100), on(101)], [notes.len() - spill, spill]);
    }
}

#[test]
fn more_than_a_turn_holds_is_a_breach() {
    let witness = rogue_may_reach(16_384, Late::Wait, Breach::TooMuch, |rig, count| {
        rig.forge(0, &part(&vec![vec![]; count]));
    });
    assert_eq!(witness.ran().len(), 16_384);
    for late in BOTH_MODELS {
        let witness = rogue_may_reach(MIB, late, Breach::TooMuch, |rig, bytes| spend(rig, late, bytes));
        assert!(witness.notes_from(2) == [costing(MIB)]);
    }
}

#[test]
fn a_record_that_never_ends_is_a_breach_once_no_turn_could_be_so_long() {
    rogue_may_reach(MIB + 16, Late::Defer, Breach::TooMuch, |rig, bytes| {
        rig.forge(0, &deferred(0, vec![0; MIB + 100])[..bytes]);
    });
}

#[test]
fn four_mebibytes_of_commands_can_wait_to_run() {
    let mut client = welcomed(seated(0));
    for (turn, bytes) in (0..).zip([MIB, MIB, MIB, MIB - 100]) {
        client.submit_for(turn, &costing(bytes)).unwrap();
    }
    // A second later the rate allows far more, so only the backlog is in the way.
    let results = [101, 100].map(|bytes| client.submit(seconds(1), &costing(bytes)));
    assert_eq!(results, [Err(SubmitError::BacklogFull), Ok(())]);
}

#[test]
fn after_four_mebibytes_a_client_takes_64_kib_a_second() {
    let mut game = Match::new(&["host"], 120, 2400, 1);
    game.until_playing(0);
    let start = game.network.now();
    for _ in 0..4 {
        game.client(0).submit(start, &costing(MIB)).unwrap();
    }
    // Once they have run, only the rate is in the way.
    assert!(game.run_until(|game| game.stats(0).commands_run == 4) < seconds(10));
    let results = [640 * KIB + 1, 640 * KIB].map(|bytes| game.client(0).submit(start + seconds(10), &costing(bytes)));
    assert_eq!(results, [Err(SubmitError::BacklogFull), Ok(())]);
}

#[test]
fn the_relay_takes_eight_mebibytes_and_then_80_kib_a_second() {
    for late in BOTH_MODELS {
        for (bytes, drops) in [(80 * KIB, vec![]), (80 * KIB + 1, vec![DropReason::Breach(Breach::Flooding)])] {
            let mut rig = after(late, |rig| rig.rogue_is_heard = false);
            for _ in 0..8 {
                spend(&mut rig, late, MIB);
            }
            rig.run(1);
            assert_eq!(rig.drops(), []);
            spend(&mut rig, late, bytes);
            assert_eq!(rig.drops(), drops, "{late:?}");
        }
    }
}

#[test]
fn the_relay_holds_eight_mebibytes_for_later_turns() {
    let full = deferred(700, costing(MIB)).repeat(7);
    let hoard = |last| {
        after(Late::Defer, |rig| {
            rig.forge(0, &[&full[..], &deferred(700, costing(MIB - 100))].concat());
            rig.run(1);
            rig.forge(0, &deferred(700, costing(last)));
        })
    };
    assert_eq!(hoard(100).drops(), []);
    hoard(101).assert_dropped_for(Breach::TooMuch);
}

#[test]
fn commands_may_be_760_turns_ahead_of_those_that_the_player_was_sent() {
    let ahead = |late, turns: u32| {
        let mut rig = Rig::started(late, 900);
        let last = rig.pause() + turns - 1;
        match late {
            Late::Wait => {
                let before = EMPTY_PART.repeat((last - rig.empty_parts()) as usize);
                rig.forge(0, &[before, part(&[vec![7]])].concat())
            }
            Late::Defer => rig.forge(0, &deferred(last, vec![7])),
        }
        rig.players[0].1.client.resume(rig.now).unwrap();
        (rig, last)
    };
    for late in BOTH_MODELS {
        let (rig, last) = ahead(late, 760);
        assert!(matches!(rig.assert_not_dropped().ran()[..], [(turn, ..)] if turn == last), "{late:?}");
        ahead(late, 761).0.assert_dropped_for(Breach::TooEarly);
    }
}

#[test]
fn a_part_past_the_turn_limit_or_a_hash_past_the_turns_sent_is_a_breach() {
    for parts in [200, 201] {
        let mut rig = Rig::started(Late::Wait, 200);
        rig.forge(0, &EMPTY_PART.repeat(parts - rig.empty_parts() as usize));
        assert_eq!(rig.drops(), Vec::from_iter((parts > 200).then_some(DropReason::Breach(Breach::TooEarly))));
    }
    // In a pause the rogue's own client has reported every turn that it was sent.
    rogue_may_reach(0, Late::Defer, Breach::TooEarly, |rig, hashes| {
        assert_eq!(rig.pause(), rig.relay.agreed_turns());
        rig.forge(1, &[0; 9].repeat(hashes));
    });
}

#[test]
fn the_last_command_that_is_accepted_runs() {
    // Under `defer` it is twice the delay before the end, and two turns more for lost datagrams.
    for (late, last) in [(Late::Wait, 94), (Late::Defer, 87)] {
        let game = Match::with(under(late), &["lan", "lan"], 20, 100, 1).configure(|it| it.delay = Delay::Turns(5));
        let game = game.script(1, move |client, now, turn| {
            let expected = if turn <= last { Ok(()) } else { Err(SubmitError::MatchClosed) };
            assert_eq!(client.submit(now, &vec![turn as u8]), expected, "{late:?} on turn {turn}");
        });
        let ran = game.complete().players[0].game_loop.ran();
        assert_eq!((ran.len() as u32, ran.last().unwrap().0), (last + 1, last + 5), "{late:?}");
    }
}
