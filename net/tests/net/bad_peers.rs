//! What no correct peer sends.

use std::time::Duration;

use phalanx_engine::{PlayerId, Rng};
use phalanx_net::{Access, Breach, ClientConfig, Delay, Ending, Late, MAX_MESSAGE_BYTES};
use proptest::{collection::vec, prelude::*};

use crate::{
    harness::BOTH_MODELS,
    player::{Player, seated, spectator},
    table::{EMPTY_PART, Lane, TURNS, Table, after, encode, loose},
};

#[test]
fn a_command_is_always_its_senders_own() {
    let mut table = after(Late::Defer, |table| table.forge(0, &loose(0, vec![0, 1])));
    table.run(10);
    let senders: Vec<_> = table.players[0].1.mind.ran().into_iter().map(|(_, sender, _)| sender).collect();
    assert_eq!(senders, [PlayerId(2)]);
}

#[test]
fn claims_on_far_future_turns_are_a_breach() {
    after(Late::Wait, |table| table.forge(0, &EMPTY_PART.repeat(1000))).convicts(Breach::TooEarly);
    after(Late::Defer, |table| table.forge(0, &loose(u32::MAX, vec![]))).convicts(Breach::TooEarly);
    for late in BOTH_MODELS {
        after(late, |table| table.forge(1, &[0; 9 * 100])).convicts(Breach::TooEarly);
    }
}

#[test]
fn nonsense_is_a_breach() {
    after(Late::Wait, |table| table.forge(0, &loose(0, vec![]))).convicts(Breach::Malformed);
    after(Late::Defer, |table| table.forge(0, &EMPTY_PART)).convicts(Breach::Malformed);
    after(Late::Wait, |table| table.forge(0, &[9])).convicts(Breach::Malformed);
    after(Late::Wait, |table| table.say(&[99])).convicts(Breach::Malformed);
    after(Late::Wait, |table| table.say(&vec![0; MAX_MESSAGE_BYTES + 1])).convicts(Breach::TooMuch);
}

#[test]
fn a_flood_of_any_kind_is_a_breach() {
    let chat = encode(&(2u8, "spam"));
    let unasked_snapshot = encode(&(5u8, 1u32, vec![0u8; 100], None::<u32>));
    for late in BOTH_MODELS {
        let junk = |table: &mut Table| table.relay.handle_datagram(table.now, table.players[2].0, b"junk");
        after(late, |table| (0..5000).for_each(|_| junk(table))).convicts(Breach::Flooding);
        after(late, |table| (0..200).for_each(|_| table.say(&chat))).convicts(Breach::Flooding);
        after(late, |table| table.say(&unasked_snapshot)).convicts(Breach::Flooding);
    }
}

#[test]
fn a_client_cannot_make_the_relay_hold_more_than_the_limits() {
    let endless = [&encode(&(0u8, 1u8, u32::MAX))[..], &vec![0; 2 << 20]].concat();
    after(Late::Wait, |table| table.forge(0, &endless)).convicts(Breach::TooMuch);
    let part = encode(&(0u8, vec![vec![0u8; 1_000_000]]));
    after(Late::Wait, |table| table.forge(0, &part.repeat(9))).convicts(Breach::Flooding);
    after(Late::Defer, |table| table.forge(0, &loose(600, vec![0; 1_000_000]).repeat(9))).convicts(Breach::TooMuch);
}

#[test]
fn little_piles_up_for_a_client_that_stops_reading() {
    let mut table = Table::started(Late::Defer, 2600);
    table.rogue_reads = false;
    for _ in 0..110 {
        table.run(1);
        for (_, player) in &mut table.players[..2] {
            (0..5).for_each(|_| player.client.chat(table.now, "hi").unwrap());
        }
    }
    table.run(1);
    table.rogue_reads = true;
    table.run(25);
    assert_eq!([0, 2].map(|seat| table.players[seat].1.mind.news.len()), [1100, 256]);
    assert_eq!(table.players[2].1.client.ending(), Some(&Ending::Completed(2600, None)));
}

#[test]
fn a_false_claim_that_the_game_is_over_wins_nothing() {
    let mut table = Table::started(Late::Wait, TURNS);
    let mut config = ClientConfig::default();
    config.delay = Delay::Turns(0);
    table.players[2].1.client.configure(config).unwrap();
    table.run(2);
    // With no delay, it has sent no part for the turn after its last.
    let rogue = &mut table.players[2].1;
    rogue.mind.last_turn = Some(rogue.mind.turns.len() as u32 + 5);
    table.run(40);
    let Some(Ending::Desync(desync)) = table.relay.ending() else { panic!("{:?}", table.relay.ending()) };
    assert_eq!(desync.players, [PlayerId(2)]);
}

#[test]
fn datagrams_that_waited_out_a_frozen_process_add_no_delay() {
    let mut table = Table::started(Late::Wait, TURNS);
    let (before, mut held) = (table.players[0].1.client.stats().delay_turns, Vec::new());
    let (id, mut frozen) = table.players.pop().unwrap();
    for _ in 0..150 {
        table.now += Duration::from_millis(20);
        held.extend(std::iter::from_fn(|| table.relay.poll_transmit(table.now)).filter(|(to, _)| *to == id));
    }
    held.iter().for_each(|(_, datagram)| frozen.client.handle_datagram(table.now, datagram));
    table.players.push((id, frozen));
    table.run(2);
    assert!(held.len() > 40 && table.players[0].1.client.stats().delay_turns <= before + 1);
}

#[test]
fn connections_that_say_nothing_are_limited_and_expire() {
    let mut table = Table::started(Late::Wait, 400);
    let open = |table: &mut Table, access| (0..100).filter_map(|_| table.relay.connect(table.now, access)).count();
    assert_eq!([open(&mut table, Access::Watch), open(&mut table, Access::Watch)], [64, 0]);
    assert_eq!(open(&mut table, Access::Play), 64);
    table.run(11);
    assert_eq!(open(&mut table, Access::Watch), 64);
}

#[test]
fn duplicates_and_cut_datagrams_change_nothing() {
    for late in BOTH_MODELS {
        let mut table = Table::started(late, TURNS);
        table.players[0].1.client.submit_for(100, &vec![7; 3000]).unwrap();
        table.run_with(TURNS / 20, |lane, bytes| match lane {
            Lane::Datagrams => vec![bytes[..bytes.len() / 2].to_vec(), bytes.clone(), bytes],
            Lane::Messages => vec![bytes],
        });
        assert_eq!(table.relay.ending(), Some(&Ending::Completed(TURNS, None)));
        assert_eq!(table.players[1].1.mind.notes_from(0), [vec![7; 3000]]);
    }
}

proptest! {
    #[test]
    fn damage_on_either_lane_never_panics_or_runs_turns_past_the_limit(
        seed: u64, one_in in 1..60u32, is_deferred: bool, on_messages: bool, calm_seconds in 0..7u32,
    ) {
        let (mut rng, mut table) = (Rng::new(seed), Table::new(BOTH_MODELS[usize::from(is_deferred)], 140));
        table.run(calm_seconds);
        table.players[0].1.client.submit(table.now, &vec![7; 3000]).ok();
        table.players[1].1.client.pause(table.now).ok();
        table.players[1].1.client.resume(table.now).ok();
        for identity in [spectator(), seated(2)] {
            let access = if identity.role == phalanx_net::Role::Spectator { Access::Watch } else { Access::Play };
            table.players.push((table.relay.connect(table.now, access).unwrap(), Player::new(identity, table.now)));
        }
        table.run_with(4, |lane, mut bytes| {
            if (lane == Lane::Messages) == on_messages && rng.below(if on_messages { one_in / 4 + 1 } else { one_in }) == 0 {
                let at = rng.below(bytes.len().min(80) as u32) as usize;
                // A run of 0xff makes the varint at that place huge.
                let huge = std::iter::repeat_n(0xff, rng.below(2) as usize * rng.below(10) as usize);
                bytes.splice(at..=at, huge.chain([rng.next_u64() as u8 >> rng.below(8)]));
            }
            vec![bytes]
        });
        prop_assert!(table.relay.agreed_turns() <= 140);
        prop_assert!(table.players.iter().all(|(_, player)| player.mind.turns.iter().all(|(turn, _)| turn.number < 140)));
    }

    #[test]
    fn no_bytes_from_one_player_harm_the_others(junk in vec((0..4u8, vec(prop_oneof![0..8u8, any::<u8>()], 0..40)), 1..8)) {
        let mut table = Table::started(BOTH_MODELS[junk.len() % 2], 60);
        for (way, bytes) in &junk {
            match way {
                0 => table.relay.handle_datagram(table.now, table.players[2].0, bytes),
                1 => table.say(bytes),
                2 => table.players[2].1.client.handle_datagram(table.now, bytes),
                _ => table.players[2].1.client.handle_message(table.now, bytes),
            }
        }
        table.players[0].1.client.resume(table.now).unwrap();
        table.run(14);
        prop_assert_eq!(table.players[0].1.client.ending(), Some(&Ending::Completed(60, None)));
    }
}
