//! Setups, snapshots and past turns.

use std::time::Duration;

use miniz_oxide::deflate::compress_to_vec;
use phalanx_engine::{Game, GameId, MatchSetup, PlayerId, SetupError, Simulation, Turn, Workers, state::StateHash};
use phalanx_net::{Breach, DropReason, Ending, Late, Relay, RelayConfig, Task, sim::Network};
use serde::{Deserialize, Serialize};

use super::{INSTANT, KIB, MIB, note_of, refereed_rig, welcomed};
use crate::{
    harness::{Match, seconds, setup, under},
    player::{Note, Notes, seated},
    rig::{Lane, Rig, STEP, TURNS, encode},
};

/// A match that is too old to be joined from turn 0.
fn under_way(config: RelayConfig) -> Rig {
    let mut rig = Rig::of(&setup(3, 20, TURNS), config, false);
    rig.run(8);
    rig
}

/// The turn from which a spectator ran the match.
fn first_turn(rig: &mut Rig, watcher: usize) -> u32 {
    rig.run_until(|rig| !rig.game_loop(watcher).turns.is_empty());
    rig.game_loop(watcher).turns[0].0.number
}

#[test]
fn a_setup_may_have_256_mib() {
    let mut setup = setup(2, 20, 20);
    setup.game.clear();
    // A byte says that the match is not resumed, and the length of the game's part grows from 1 byte to 4.
    setup.game = vec![0; 256 * MIB - encode(&setup).len() - 4];
    let refusal = |setup: &_| Relay::new::<Notes>(setup, RelayConfig::default(), Duration::ZERO).err();
    assert_eq!(refusal(&setup), None);
    setup.game.push(0);
    assert_eq!(refusal(&setup).unwrap().to_string(), "a setup can have at most 268435456 bytes");
}

#[test]
fn a_client_unpacks_256_mib_in_pieces_of_16_kib() {
    let ending = |pieces: &[(usize, usize)]| {
        let mut client = welcomed(seated(0));
        for (count, bytes) in pieces {
            let piece = encode(&(4u8, compress_to_vec(&vec![0; *bytes], 1)));
            for _ in 0..*count {
                client.handle_message(Duration::ZERO, &piece);
            }
        }
        // These were the setup.
        client.handle_message(Duration::ZERO, &[5, 0]);
        client.ending().cloned()
    };
    let (whole, malformed) = ((16 * KIB, 16 * KIB), Some(Ending::RelayBreach(Breach::Malformed)));
    assert_eq!(ending(&[whole]), None);
    assert_eq!(ending(&[whole, (1, 1)]), malformed);
    assert_eq!(ending(&[(1, 16 * KIB + 1)]), malformed);
}

#[test]
fn a_snapshot_may_be_as_large_as_the_relay_is_set_to_take() {
    let join = |limit| {
        let mut config = under(Late::Defer);
        config.max_snapshot_bytes = limit;
        let (mut rig, mut pieces) = (under_way(config), Vec::new());
        // In a pause every player has the same snapshot to give.
        rig.pause();
        for seat in 0..3 {
            rig.game_loop(seat).snapshot_padding = 40_000;
        }
        let watcher = rig.add_spectator();
        rig.run_with(2, |lane, bytes| {
            if let (Lane::Messages, Ok((5u8, 1u32, packed))) = (lane, postcard::from_bytes::<(_, _, &[u8])>(&bytes)) {
                pieces.push(packed.len());
            }
            vec![bytes]
        });
        rig.players[0].1.client.resume(rig.now).unwrap();
        let first = first_turn(&mut rig, watcher);
        assert_eq!(rig.drops(), []);
        (first, pieces)
    };
    // Each piece counts for 64 bytes more than it has.
    let size = join(MIB).1.iter().map(|bytes| bytes + 64).sum();
    assert!(size > 40_000);
    assert_eq!([size, size - 1].map(|limit| join(limit).0 > 0), [true, false]);
}

#[test]
fn the_relay_takes_a_message_of_24_kib_and_no_more() {
    for (bytes, drops) in [(24 * KIB, vec![]), (24 * KIB + 1, vec![DropReason::Breach(Breach::TooMuch)])] {
        // Only a piece of a snapshot can be so long. The other two lie, so the third order goes to the rogue.
        let mut rig = under_way(under(Late::Defer));
        (rig.game_loop(0).lies, rig.game_loop(1).lies) = (true, true);
        let watcher = rig.add_spectator();
        rig.run_until(|rig| rig.game_loop(watcher).false_snapshots == 2);
        rig.rogue_reads = false;
        rig.run(6);
        let piece = encode(&(5u8, 3u32, vec![0u8; bytes - 6], None::<u32>));
        assert_eq!(piece.len(), bytes);
        rig.say(&piece);
        assert_eq!(rig.drops(), drops);
    }
}

#[test]
fn a_match_is_joined_from_turn_0_for_four_seconds() {
    for (agreed, from_the_start) in [(80, true), (81, false)] {
        let mut rig = Rig::new(Late::Defer, TURNS);
        // No turn is agreed while a player has not run it.
        rig.run_until(|rig| rig.game_loop(2).turns.len() == agreed);
        rig.game_loop(2).busy_until = rig.now + seconds(1);
        let watcher = rig.add_spectator();
        rig.pass(seconds(1) / 2);
        assert_eq!(rig.relay.agreed_turns() as usize, agreed);
        assert_eq!(first_turn(&mut rig, watcher) == 0, from_the_start);
    }
}

#[test]
fn spectators_share_a_snapshot_for_ten_seconds() {
    for (gap, is_shared) in [(seconds(10), true), (seconds(10) + INSTANT, false)] {
        let mut rig = under_way(under(Late::Defer));
        let first = rig.add_spectator();
        rig.pass(gap);
        let second = rig.add_spectator();
        assert_eq!(first_turn(&mut rig, first) == first_turn(&mut rig, second), is_shared);
    }
}

#[test]
fn a_donor_who_sends_nothing_for_15_seconds_is_passed_over() {
    for (wait, is_heard) in [(seconds(15), true), (seconds(15) + STEP, false)] {
        let mut config = under(Late::Defer);
        config.max_hold = seconds(600);
        let mut rig = under_way(config);
        let watcher = rig.add_spectator();
        let asked = |rig: &Rig| (0..3).find(|seat| rig.relay.has_message(rig.players[*seat].0));
        rig.run_until(|rig| asked(rig).is_some());
        let donor = asked(&rig).unwrap();
        // Its snapshot is the only false one, which tells whose the joiner got.
        (rig.game_loop(donor).lies, rig.game_loop(donor).busy_until) = (true, rig.now + wait + STEP);
        assert!(first_turn(&mut rig, watcher) > 0);
        assert_eq!((rig.game_loop(watcher).false_snapshots, rig.drops()), (is_heard.into(), vec![]));
    }
}

/// The rogue falls behind, and asks for a snapshot at the end of `span`. Returns whether it gets one within a second.
fn catches_up_after(rig: &mut Rig, span: Duration) -> bool {
    let before = rig.game_loop(2).heals.len();
    rig.pass(span - seconds(1) / 2);
    rig.game_loop(2).busy_until = rig.now + seconds(1);
    rig.pass(seconds(1) / 2);
    rig.say(&[7]);
    rig.run(1);
    rig.game_loop(2).heals.len() > before
}

#[test]
fn a_client_that_falls_behind_gets_32_snapshots_four_seconds_apart() {
    let mut rig = refereed_rig();
    let granted = [(); 33].map(|()| catches_up_after(&mut rig, seconds(3)));
    assert_eq!((&granted[..32], granted[32], rig.drops()), (&[true; 32][..], false, vec![]));

    let mut rig = refereed_rig();
    assert_eq!([seconds(3), seconds(3) - INSTANT].map(|span| catches_up_after(&mut rig, span)), [true, false]);
}

#[test]
fn a_client_that_predicts_asks_for_a_snapshot_once_it_is_over_two_seconds_behind() {
    for (waiting, asks) in [(40, false), (41, true)] {
        let mut rig = refereed_rig();
        let mut config = rig.players[2].1.client.config();
        config.predict = 1;
        rig.players[2].1.client.configure(config).unwrap();
        rig.run(1);
        rig.game_loop(2).busy_until = seconds(600);
        let last = rig.game_loop(2).turns.len() as u32 + waiting;
        // The pause follows the next turn, so exactly this many wait for it.
        rig.run_until(|rig| rig.relay.agreed_turns() == last - 1);
        rig.pause();
        rig.game_loop(2).busy_until = rig.now;
        rig.run(2);
        assert_eq!((rig.relay.agreed_turns(), rig.game_loop(2).heals.len()), (last, asks.into()));
    }
}

/// Passes for [`Notes`] as a referee, with a state of as many bytes as its setup says.
#[derive(Clone, Serialize, Deserialize)]
struct Heavy(String);

impl Game for Heavy {
    type Setup = Vec<u8>;
    type Context = ();
    type Command = Note;
    type Event = ();
    const ID: GameId = <Notes>::ID;

    fn start(setup: &MatchSetup<Vec<u8>>, _: &Workers) -> Result<(Self, ()), SetupError> {
        Ok((Self("x".repeat(postcard::from_bytes(&setup.game).unwrap())), ()))
    }

    fn step(&mut self, _: &mut (), _: &Turn<Note>, _: &mut Vec<()>) {}
}

#[test]
fn a_referee_keeps_64_mib_of_recent_states_to_heal_from() {
    let (mut setup, workers) = (setup(1, 20, 8), Workers::single());
    setup.game = encode(&(4 * MIB));
    let framing = Simulation::<Heavy>::start(&setup, &workers).unwrap().snapshot().unwrap().len() - 4 * MIB;
    // Each of the eight states counts for 64 bytes more than its snapshot.
    for (bytes, oldest) in [(8 * MIB - 64, 1), (8 * MIB - 63, 2)] {
        setup.game = encode(&(bytes - framing));
        let relay = Relay::new::<Notes>(&setup, under(Late::Defer), Duration::ZERO).unwrap();
        let mut game = Match::empty(&setup, under(Late::Defer), 1);
        game.network = Network::new(relay.with_referee::<Heavy>(&workers).unwrap(), 1);
        let mut game = game.seat(&["host"]);
        game.run_until(|game| game.network.relay().start_time().is_some());
        game.game_loop(0).busy_until = seconds(600);
        game.run_for(1);

        let now = game.network.now();
        assert_eq!((game.network.relay().agreed_turns(), game.client(0).poll_turn(now).unwrap().number), (8, 0));
        game.client(0).report_hash(StateHash::default());
        game.pass(seconds(1));
        let Some(Task::Heal { next_turn, .. }) = game.client(0).poll_task() else { panic!("it is not healed") };
        assert_eq!(next_turn, oldest);
    }
}

#[test]
fn the_relay_keeps_32_mib_of_past_turns() {
    let setup = setup(1, 20, 100);
    let mut saved = Simulation::<Notes>::start(&setup, &Workers::single()).unwrap();
    // The relay looks only at the last hash, so the state need not have met the large commands.
    let hashes = Vec::from_iter((0..32).map(|number| saved.step(&Turn::empty(number)).unwrap()));
    for (extra, oldest) in [(0, 0), (1, 1)] {
        // A turn counts for 32 bytes, and its record has 6 around the command.
        let note = |number| note_of(MIB - 32 - 6 + if number == 31 { extra } else { 0 });
        let past = Vec::from_iter((0..32).map(|it| Turn::new(it, vec![(PlayerId(0), note(it))])).zip(hashes.clone()));
        let relay = Relay::resume(&setup, &saved, &past, RelayConfig::default(), Duration::ZERO).unwrap();
        assert_eq!((0..32).find(|turn| relay.agreed_turn::<Notes>(*turn).is_some()), Some(oldest));
    }
}
