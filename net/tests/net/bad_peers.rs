//! What no correct peer sends.

use std::time::Duration;

use phalanx_engine::{PlayerId, Rng};
use phalanx_net::{Access, Breach, ClientConfig, Delay, Ending, Late, MAX_MESSAGE_BYTES};
use proptest::{collection::vec, prelude::*};

use crate::{
    harness::BOTH_MODELS,
    player::{Player, seated, spectator},
    rig::{EMPTY_PART, Lane, Rig, TURNS, after, deferred, encode},
};

#[test]
fn a_command_is_always_its_senders_own() {
    let mut rig = after(Late::Defer, |rig| rig.forge(0, &deferred(0, vec![0, 1])));
    rig.run(10);
    let senders: Vec<_> = rig.players[0].1.game_loop.ran().into_iter().map(|(_, sender, _)| sender).collect();
    assert_eq!(senders, [PlayerId(2)]);
}

#[test]
fn claims_on_far_future_turns_are_a_breach() {
    after(Late::Wait, |rig| rig.forge(0, &EMPTY_PART.repeat(1000))).assert_dropped_for(Breach::TooEarly);
    after(Late::Defer, |rig| rig.forge(0, &deferred(u32::MAX, vec![]))).assert_dropped_for(Breach::TooEarly);
    for late in BOTH_MODELS {
        after(late, |rig| rig.forge(1, &[0; 9 * 100])).assert_dropped_for(Breach::TooEarly);
    }
}

#[test]
fn nonsense_is_a_breach() {
    after(Late::Wait, |rig| rig.forge(0, &deferred(0, vec![]))).assert_dropped_for(Breach::Malformed);
    after(Late::Defer, |rig| rig.forge(0, &EMPTY_PART)).assert_dropped_for(Breach::Malformed);
    after(Late::Wait, |rig| rig.forge(0, &[9])).assert_dropped_for(Breach::Malformed);
    after(Late::Wait, |rig| rig.say(&[99])).assert_dropped_for(Breach::Malformed);
    after(Late::Wait, |rig| rig.say(&vec![0; MAX_MESSAGE_BYTES + 1])).assert_dropped_for(Breach::TooMuch);
}

#[test]
fn a_flood_of_any_kind_is_a_breach() {
    let chat = encode(&(2u8, "spam"));
    let unasked_snapshot = encode(&(5u8, 1u32, vec![0u8; 100], None::<u32>));
    for late in BOTH_MODELS {
        let junk = |rig: &mut Rig| rig.relay.handle_datagram(rig.now, rig.players[2].0, b"junk");
        after(late, |rig| {
            for _ in 0..5000 {
                junk(rig);
            }
        })
        .assert_dropped_for(Breach::Flooding);
        after(late, |rig| {
            for _ in 0..200 {
                rig.say(&chat);
            }
        })
        .assert_dropped_for(Breach::Flooding);
        after(late, |rig| rig.say(&unasked_snapshot)).assert_dropped_for(Breach::Flooding);
    }
}

#[test]
fn a_client_cannot_make_the_relay_hold_more_than_the_limits() {
    let endless = [&encode(&(0u8, 1u8, u32::MAX))[..], &vec![0; 2 << 20]].concat();
    after(Late::Wait, |rig| rig.forge(0, &endless)).assert_dropped_for(Breach::TooMuch);
    let part = encode(&(0u8, vec![vec![0u8; 1_000_000]]));
    after(Late::Wait, |rig| rig.forge(0, &part.repeat(9))).assert_dropped_for(Breach::Flooding);
    after(Late::Defer, |rig| rig.forge(0, &deferred(600, vec![0; 1_000_000]).repeat(9)))
        .assert_dropped_for(Breach::TooMuch);
}

#[test]
fn little_piles_up_for_a_client_that_stops_reading() {
    let mut rig = Rig::started(Late::Defer, 2600);
    rig.rogue_reads = false;
    for _ in 0..110 {
        rig.run(1);
        for (_, player) in &mut rig.players[..2] {
            for _ in 0..5 {
                player.client.chat(rig.now, "hi").unwrap();
            }
        }
    }
    rig.run(1);
    rig.rogue_reads = true;
    rig.run(25);
    assert_eq!([0, 2].map(|seat| rig.players[seat].1.game_loop.news.len()), [1100, 256]);
    assert_eq!(rig.players[2].1.client.ending(), Some(&Ending::Completed(2600, None)));
}

#[test]
fn a_false_claim_that_the_game_is_over_wins_nothing() {
    let mut rig = Rig::started(Late::Wait, TURNS);
    let mut config = ClientConfig::default();
    config.delay = Delay::Turns(0);
    rig.players[2].1.client.configure(config).unwrap();
    rig.run(2);
    // With no delay, it has sent no part for the turn after its last.
    let rogue = &mut rig.players[2].1;
    rogue.game_loop.last_turn = Some(rogue.game_loop.turns.len() as u32 + 5);
    rig.run(40);
    let Some(Ending::Desync(desync)) = rig.relay.ending() else { panic!("{:?}", rig.relay.ending()) };
    assert_eq!(desync.players, [PlayerId(2)]);
}

#[test]
fn datagrams_that_waited_out_a_frozen_process_add_no_delay() {
    let mut rig = Rig::started(Late::Wait, TURNS);
    let (before, mut held) = (rig.players[0].1.client.stats().delay_turns, Vec::new());
    let (id, mut frozen) = rig.players.pop().unwrap();
    for _ in 0..150 {
        rig.now += Duration::from_millis(20);
        held.extend(std::iter::from_fn(|| rig.relay.poll_transmit(rig.now)).filter(|(to, _)| *to == id));
    }
    for (_, datagram) in &held {
        frozen.client.handle_datagram(rig.now, datagram);
    }
    rig.players.push((id, frozen));
    rig.run(2);
    assert!(held.len() > 40 && rig.players[0].1.client.stats().delay_turns <= before + 1);
}

#[test]
fn connections_that_say_nothing_are_limited_and_expire() {
    let mut rig = Rig::started(Late::Wait, 400);
    let open = |rig: &mut Rig, access| (0..100).filter_map(|_| rig.relay.connect(rig.now, access)).count();
    assert_eq!([open(&mut rig, Access::Watch), open(&mut rig, Access::Watch)], [64, 0]);
    assert_eq!(open(&mut rig, Access::Play), 64);
    rig.run(11);
    assert_eq!(open(&mut rig, Access::Watch), 64);
}

#[test]
fn duplicates_and_cut_datagrams_change_nothing() {
    for late in BOTH_MODELS {
        let mut rig = Rig::started(late, TURNS);
        rig.players[0].1.client.submit_for(100, &vec![7; 3000]).unwrap();
        rig.run_with(TURNS / 20, |lane, bytes| match lane {
            Lane::Datagrams => vec![bytes[..bytes.len() / 2].to_vec(), bytes.clone(), bytes],
            Lane::Messages => vec![bytes],
        });
        assert_eq!(rig.relay.ending(), Some(&Ending::Completed(TURNS, None)));
        assert_eq!(rig.players[1].1.game_loop.notes_from(0), [vec![7; 3000]]);
    }
}

proptest! {
    #[test]
    fn damage_on_either_lane_never_panics_or_runs_turns_past_the_limit(
        seed: u64, one_in in 1..60u32, is_deferred: bool, on_messages: bool, calm_seconds in 0..7u32,
    ) {
        let (mut rng, mut rig) = (Rng::new(seed), Rig::new(BOTH_MODELS[usize::from(is_deferred)], 140));
        rig.run(calm_seconds);
        rig.players[0].1.client.submit(rig.now, &vec![7; 3000]).ok();
        rig.players[1].1.client.pause(rig.now).ok();
        rig.players[1].1.client.resume(rig.now).ok();
        for identity in [spectator(), seated(2)] {
            let access = if identity.role == phalanx_net::Role::Spectator { Access::Watch } else { Access::Play };
            rig.players.push((rig.relay.connect(rig.now, access).unwrap(), Player::new(identity, rig.now)));
        }
        rig.run_with(4, |lane, mut bytes| {
            if (lane == Lane::Messages) == on_messages && rng.below(if on_messages { one_in / 4 + 1 } else { one_in }) == 0 {
                let at = rng.below(bytes.len().min(80) as u32) as usize;
                // A run of 0xff makes the varint at that place huge.
                let huge = std::iter::repeat_n(0xff, rng.below(2) as usize * rng.below(10) as usize);
                bytes.splice(at..=at, huge.chain([rng.next_u64() as u8 >> rng.below(8)]));
            }
            vec![bytes]
        });
        prop_assert!(rig.relay.agreed_turns() <= 140);
        prop_assert!(rig.players.iter().all(|(_, player)| player.game_loop.turns.iter().all(|(turn, _)| turn.number < 140)));
    }

    #[test]
    fn no_bytes_from_one_player_harm_the_others(junk in vec((0..4u8, vec(prop_oneof![0..8u8, any::<u8>()], 0..40)), 1..8)) {
        let mut rig = Rig::started(BOTH_MODELS[junk.len() % 2], 60);
        for (way, bytes) in &junk {
            match way {
                0 => rig.relay.handle_datagram(rig.now, rig.players[2].0, bytes),
                1 => rig.say(bytes),
                2 => rig.players[2].1.client.handle_datagram(rig.now, bytes),
                _ => rig.players[2].1.client.handle_message(rig.now, bytes),
            }
        }
        rig.players[0].1.client.resume(rig.now).unwrap();
        rig.run(14);
        prop_assert_eq!(rig.players[0].1.client.ending(), Some(&Ending::Completed(60, None)));
    }
}
