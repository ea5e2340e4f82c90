//! What is kept for one who does not read.

use std::{iter::from_fn, time::Duration};

use phalanx_engine::PlayerId;
use phalanx_net::{Access, DropReason, Ending, Late, News, RelayEvent, sim::Direction};

use super::{KIB, deliver, empty_lobby, greet, note_of, refereed_rig};
use crate::{
    harness::{Match, link, seconds, setup, under},
    notes::REWINDS,
    player::{seated, spectator},
    rig::{Rig, TURNS, deferred, encode},
};

/// Player 0 says the numbers below `lines`, as fast as a client may.
fn count_aloud(rig: &mut Rig, lines: usize) {
    for line in 0..lines {
        rig.players[0].1.client.chat(rig.now, &line.to_string()).unwrap();
        rig.pass(seconds(1) / 5);
    }
}

fn numbers(news: impl Iterator<Item = News>) -> Vec<usize> {
    news.map(|news| if let News::Chat { text, .. } = news { text.parse().unwrap() } else { panic!("{news:?}") })
        .collect()
}

#[test]
fn the_relay_keeps_the_newest_256_lines_of_chat_for_a_client() {
    for lines in [256, 257] {
        let mut rig = Rig::started(Late::Defer, 10_000);
        rig.rogue_reads = false;
        count_aloud(&mut rig, lines);
        rig.rogue_reads = true;
        rig.run(1);
        assert_eq!(numbers(rig.game_loop(2).news.drain(..)), Vec::from_iter(lines - 256..lines));
    }
}

#[test]
fn a_client_keeps_the_newest_1024_items_of_news_for_its_game() {
    for lines in [1024, 1025] {
        let mut rig = Rig::started(Late::Defer, 10_000);
        rig.game_loop(1).leaves_news_unread = true;
        count_aloud(&mut rig, lines);
        assert_eq!(numbers(from_fn(|| rig.players[1].1.client.poll_news())), Vec::from_iter(lines - 1024..lines));
    }
}

#[test]
fn a_client_is_dropped_when_1024_messages_wait_for_it() {
    for (messages, ending) in [(1023, None), (1024, Some(Ending::Dropped(DropReason::TooSlow)))] {
        let (mut relay, now) = (empty_lobby(), Duration::ZERO);
        let (id, mut client) = greet(&mut relay, seated(0));
        // The first message is its welcome. Each time that the lobby fills, it is told to load.
        for _ in 1..messages {
            let (other, _) = greet(&mut relay, seated(1));
            while relay.poll_transmit(now).is_some() {}
            relay.disconnect(now, other);
        }
        while relay.poll_transmit(now).is_some() {}
        deliver(&mut relay, id, &mut client);
        assert_eq!(client.ending(), ending.as_ref());
    }
}

#[test]
fn the_relay_keeps_its_newest_256_events() {
    let (joined, left) = (
        RelayEvent::Joined(Some(PlayerId(0)), "player 0".into()),
        RelayEvent::Dropped(Some(PlayerId(0)), DropReason::Left),
    );
    for (has_one_more, oldest) in [(false, joined), (true, left)] {
        let mut relay = empty_lobby();
        for _ in 0..128 {
            let (id, _) = greet(&mut relay, seated(0));
            relay.disconnect(Duration::ZERO, id);
        }
        if has_one_more {
            greet(&mut relay, spectator());
        }
        let events: Vec<_> = from_fn(|| relay.poll_event()).collect();
        assert_eq!((events.len(), &events[0]), (256, &oldest));
    }
}

#[test]
fn the_relay_keeps_the_newest_65536_arrivals_of_shots() {
    for shots in [65_536u32, 65_537] {
        let mut setup = setup(3, 20, TURNS);
        setup.game = REWINDS.into();
        let mut rig = Rig::of(&setup, under(Late::Defer), false);
        rig.run(3);
        rig.forge(0, &Vec::from_iter((0..shots).flat_map(|shot| deferred(0, shot.to_le_bytes().into()))));
        assert!(from_fn(|| rig.relay.poll_arrival()).map(|it| it.claim.attack).eq(shots - 65_536..shots));
    }
}

#[test]
fn a_client_is_sent_3040_turns_beyond_those_that_it_has_reported() {
    let mut game = Match::with(under(Late::Defer), &["host"], 120, 6000, 1);
    let watcher = game.add(link("host"), Access::Watch, spectator());
    game.run_for(1);
    game.game_loop(watcher).busy_until = game.network.now() + seconds(30);
    let reported = game.game_loop(watcher).turns.len();
    game.pass(seconds(29));
    // It wakes and runs what it has, and the relay hears nothing of that.
    game.network.cut(watcher, Direction::Up, seconds(9));
    game.pass(seconds(17) / 2);
    assert_eq!(game.game_loop(watcher).turns.len(), reported + 3040);
    game.complete();
}

#[test]
fn a_referees_reason_is_cut_to_128_bytes_between_characters() {
    let x = |count| "x".repeat(count);
    let game = Match::refereed(&["lan", "lan"], 40, 1).script(1, move |client, now, turn| {
        for reason in [x(128), x(129), x(126) + "é", x(127) + "é"].iter().filter(|_| turn == 5) {
            client.submit(now, &format!("why {reason}").into()).unwrap();
        }
    });
    let reasons: Vec<_> = game.complete().game_loop(1).refused.drain(..).map(|it| it.reason).collect();
    assert_eq!(reasons, [x(128), x(128), x(126) + "é", x(127)]);
}

#[test]
fn a_client_keeps_the_newest_four_mebibytes_of_refusals() {
    for (extra, oldest) in [(0, 0), (1, 1)] {
        let mut game = Match::refereed(&["host"], 1400, 1).script(0, move |client, now, turn| {
            if turn % 40 == 0 && turn / 40 < 32 {
                // Each counts for its own bytes and for the longest reason.
                let mut note = note_of(128 * KIB - 128 + if turn == 0 { extra } else { 0 });
                note[0] = (turn / 40) as u8;
                note.splice(note.len() - 4.., *b"rude");
                client.submit(now, &note).unwrap();
            }
        });
        game.game_loop(0).leaves_news_unread = true;
        let mut game = game.complete();
        assert_eq!(
            Vec::from_iter(from_fn(|| game.client(0).poll_refusal()).map(|it| it.command[0])),
            Vec::from_iter(oldest..32)
        );
    }
}

#[test]
fn a_client_is_dropped_when_over_1048576_refusals_wait_for_it() {
    // No bytes at all are not a note, so the referee refuses them.
    let refused = |count: usize| encode(&(2u8, 0u32, Some([0u8; 0].as_slice()))).repeat(count);
    let mut rig = refereed_rig();
    rig.rogue_is_heard = false;
    // The first turn's refusals are sent, and since they are never acknowledged, no later ones are.
    rig.forge(0, &refused(16_384 + 1_048_576));
    rig.run(4);
    assert_eq!(rig.drops(), []);
    rig.forge(0, &refused(1));
    rig.run(1);
    assert_eq!(rig.drops(), [DropReason::TooSlow]);
}
