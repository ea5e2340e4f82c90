//! Datagrams that no correct peer sends.

use std::time::Duration;

use phalanx_engine::{PlayerId, Rng};
use phalanx_net::{Client, ClientConfig, Delay, Ending, Relay, sim::Peer};
use proptest::prelude::*;

use crate::harness::{Note, Player, terms};

/// Plays a duel on a perfect link for five seconds, with each datagram replaced by what `tamper` returns.
fn duel(mut tamper: impl FnMut(Vec<u8>) -> Vec<Vec<u8>>) -> (Relay, Vec<Player>) {
    let terms = terms(2, 20, 40);
    let mut relay = Relay::new(terms, Duration::ZERO).unwrap();
    let mut players: Vec<Player> = terms.seats().map(|seat| Player::new(terms, seat)).collect();
    players[0].client.submit_for(20, &vec![7; 3000]).unwrap();
    for now in (0..500).map(|tick| Duration::from_millis(10 * tick)) {
        for player in &mut players {
            player.update(now).unwrap();
            while let Some(datagram) = player.client.poll_transmit(now) {
                tamper(datagram).iter().for_each(|bytes| relay.handle_datagram(now, player.client.player(), bytes));
            }
        }
        while let Some((to, datagram)) = relay.poll_transmit(now) {
            tamper(datagram).iter().for_each(|bytes| players[to.index()].client.handle_datagram(now, bytes));
        }
    }
    (relay, players)
}

#[test]
fn duplicates_and_cut_datagrams_change_nothing() {
    let (relay, players) = duel(|bytes| vec![bytes[..bytes.len() / 2].to_vec(), bytes.clone(), bytes]);
    assert_eq!(relay.ending(), Some(&Ending::Completed(40)));
    assert_eq!(players[1].notes_from(0), [vec![7; 3000]]);
}

proptest! {
    #[test]
    fn damaged_datagrams_never_panic_or_run_turns_past_the_limit(seed: u64, one_in in 1..40u32) {
        let mut rng = Rng::new(seed);
        let (relay, players) = duel(|mut bytes| {
            if rng.below(one_in) == 0 {
                let at = rng.below(bytes.len().min(60) as u32) as usize;
                // A run of 0xff makes the varint at that place huge.
                let huge = std::iter::repeat_n(0xff, rng.below(2) as usize * rng.below(10) as usize);
                bytes.splice(at..=at, huge.chain([rng.next_u64() as u8 >> rng.below(8)]));
            }
            vec![bytes]
        });
        prop_assert!(relay.agreed_turns() <= 40 && players.iter().all(|player| player.client.stats().turns <= 40));
    }
}

#[test]
fn settings_outside_their_limits_are_refused_by_name() {
    let refusal = |seat, delay, copies| {
        let mut config = ClientConfig::default();
        (config.delay, config.copies) = (Delay::Turns(delay), copies);
        Client::<Note>::new(terms(2, 20, 10), PlayerId(seat), config, Duration::ZERO).err().map(|e| e.to_string())
    };
    assert_eq!(refusal(1, 600, 8), None);
    assert_eq!(refusal(2, 0, 1).unwrap(), "there is no player 2 in a match of 2");
    assert_eq!(refusal(0, 601, 1).unwrap(), "the delay must be from 0 to 600 turns, not 601");
    assert_eq!(refusal(0, 0, 0).unwrap(), "the copies must be from 1 to 8, not 0");
}
