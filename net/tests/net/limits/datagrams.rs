//! The size and number of datagrams, and what a client may claim in them.

use std::time::Duration;

use phalanx_net::{Breach, Late, Path};

use super::{KIB, note_of, rogue_may_reach};
use crate::{
    harness::seconds,
    rig::{Datagram, Rig, Status, after, datagram, deferred, encode},
};

/// Finds the payload that, with its framing, is exactly this long.
fn sized(bytes: usize, encoded: impl Fn(usize) -> Vec<u8>) -> Vec<u8> {
    (bytes - 30..bytes).map(encoded).find(|it| it.len() == bytes).unwrap()
}

/// Leaves the rogue its whole allowance.
fn hush(rig: &mut Rig) {
    rig.rogue_is_heard = false;
    rig.run(1);
}

fn flood(rig: &mut Rig, datagrams: usize) {
    for _ in 0..datagrams {
        rig.send(b"junk");
    }
}

#[test]
fn a_datagram_of_over_1100_bytes_counts_as_lost() {
    for (bytes, commands) in [(1100, 1), (1101, 0)] {
        let datagram = sized(bytes, |length| datagram(0, 0, &deferred(0, vec![0; length])));
        assert_eq!(after(Late::Defer, |rig| rig.send(&datagram)).assert_not_dropped().ran().len(), commands);
    }
}

#[test]
fn bytes_that_come_over_64_kib_early_count_as_lost() {
    for (bytes, commands) in [(64 * KIB, 1), (64 * KIB + 1, 0)] {
        let stream = sized(bytes, |length| deferred(0, vec![0; length]));
        let rig = after(Late::Defer, |rig| {
            rig.send(&datagram(0, bytes as u64 - 1, &stream[bytes - 1..]));
            rig.forge(0, &stream[..bytes - 1]);
        });
        assert_eq!(rig.assert_not_dropped().ran().len(), commands);
    }
}

#[test]
fn a_send_has_at_most_eight_datagrams() {
    let mut rig = after(Late::Defer, |_| ());
    let client = &mut rig.players[0].1.client;
    client.submit(rig.now, &note_of(60 * KIB)).unwrap();
    let mut sends = Vec::new();
    while sends.len() < 3 {
        let now = client.next_transmit().unwrap().max(rig.now);
        sends.extend(Some(std::iter::from_fn(|| client.poll_transmit(now)).count()).filter(|count| *count > 0));
    }
    assert_eq!(sends, [8; 3]);
}

#[test]
fn a_client_may_send_2000_datagrams_and_then_16_a_turn() {
    rogue_may_reach(2000, Late::Defer, Breach::Flooding, |rig, datagrams| {
        hush(rig);
        flood(rig, datagrams);
    });
    rogue_may_reach(16, Late::Defer, Breach::Flooding, |rig, datagrams| {
        hush(rig);
        flood(rig, 2000);
        rig.pass(seconds(1) / 20);
        flood(rig, datagrams);
    });
}

#[test]
fn each_128_bytes_of_commands_pay_for_a_datagram() {
    for (bytes, paid_for) in [(255, 1), (256, 2)] {
        rogue_may_reach(2000 + paid_for, Late::Defer, Breach::Flooding, |rig, datagrams| {
            hush(rig);
            rig.forge(0, &sized(bytes, |length| deferred(0, vec![0; length])));
            flood(rig, datagrams - 1);
        });
    }
}

/// What player 0 is told after the rogue's claim: the path to the farthest player, and how far to run behind.
fn believed(claim: Status) -> (Path, Duration) {
    /// A datagram's number, time and reading, and the start of its schedule.
    type Head = (u64, u64, Option<(i64, u32, u16)>, Option<(i64, u32, Option<Path>, u32)>);
    let newest: Datagram = (1000, 0, claim, (0, 0), 0, 0, None, None);
    let mut rig = after(Late::Wait, |rig| rig.send(&encode(&newest)));
    let mut sent = std::iter::from_fn(|| rig.relay.poll_transmit(rig.now + seconds(1) / 10));
    let (_, datagram) = sent.find(|(to, _)| *to == rig.players[0].0).unwrap();
    let (.., farthest, lateness) = postcard::from_bytes::<Head>(&datagram).unwrap().3.unwrap();
    (farthest.unwrap(), Duration::from_millis(lateness.into()))
}

#[test]
fn a_claimed_latency_and_jitter_count_up_to_a_quarter_of_the_silence_limit() {
    for (claimed, counted) in [(2_499_999, 2_499_999), (2_500_000, 2_500_000), (2_500_001, 2_500_000)] {
        let (path, _) = believed((Some((claimed, claimed as u32, 0, 1)), false, None));
        assert_eq!([path.latency(), path.jitter()], [Duration::from_micros(counted); 2]);
    }
}

#[test]
fn one_who_predicts_makes_the_others_run_behind_by_up_to_half_the_silence_limit() {
    let behind = |turns| believed((Some((0, 0, 0, 1)), false, Some([turns, 128]))).1.as_millis();
    assert_eq!([99, 100, 101].map(behind), [4950, 5000, 5000]);
}
