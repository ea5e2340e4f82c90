//! Outages, drops, pauses and resigning.

use std::time::Duration;

use phalanx_engine::{Notice, PlayerId};
use phalanx_net::{
    Access, Cause, DropReason, Ending, JoinRefusal, Late, News, SubmitError, Waiting,
    sim::{Direction, Link},
};

use crate::{
    harness::{BOTH_MODELS, Match, link, numbered, seconds, setup, under},
    player::{noise, seated},
};

#[test]
fn survivors_agree_on_a_drop_whose_last_packets_were_unevenly_delivered() {
    for (seed, late) in (0..60).zip(BOTH_MODELS.into_iter().cycle()) {
        let mut game = Match::with(under(late), &["host", "awful", "good", "60ms~60ms,30%"], 20, 400, seed).chatty(300);
        game.run_for(3);
        game.pass(Duration::from_millis(7 * seed));
        game.network.unplug(3);
        let game = game.complete_for(0..3);
        for survivor in &game.players[..3] {
            assert_eq!(survivor.game_loop.notices(), [(3, Notice::Dropped)]);
            assert_eq!(survivor.game_loop.news, [News::Dropped(PlayerId(3), DropReason::Outage)]);
        }
    }
}

#[test]
fn play_resumes_within_a_second_of_an_outage() {
    for late in BOTH_MODELS {
        let mut game = Match::with(under(late), &["good", "good"], 20, 400, 1).chatty(300);
        game.run_for(5);
        game.cut(1, seconds(3));
        game.pass(seconds(3));
        let stuck_at = game.stats(1).turns;
        assert!(game.run_until(|game| game.stats(1).turns > stuck_at + 10) < seconds(1));
        assert_eq!(game.complete().players[0].game_loop.notes_from(1), numbered((0..300).step_by(3)));
    }
}

#[test]
fn a_long_outage_is_reported_as_an_outage() {
    for (late, length) in BOTH_MODELS.into_iter().flat_map(|late| [(late, 11), (late, 60)]) {
        let mut game = Match::with(under(late), &["good", "good", "good"], 20, 600, 1).chatty(500);
        game.run_for(5);
        game.cut(2, seconds(length));
        let game = game.complete_for(0..2);
        let expected = if length == 11 { Ending::Dropped(DropReason::Outage) } else { Ending::RelaySilent(12) };
        assert_eq!(game.ending(2), Some(&expected));
        assert!(expected.to_string().contains("an outage"));
    }
}

#[test]
fn everyone_knows_whom_they_wait_for_and_why() {
    let mut game = Match::new(&["good", "good", "good"], 20, 1000, 1);
    let waiting = |game: &Match, peer: usize| game.players[peer].client.waiting(game.network.now());
    game.run_for(3);
    assert_eq!(waiting(&game, 0), None);

    game.cut(2, seconds(3));
    game.pass(seconds(2));
    let on_the_link = Some(Waiting::Players(vec![(PlayerId(2), Cause::Link)]));
    assert_eq!([0, 1, 2].map(|peer| waiting(&game, peer)), [on_the_link.clone(), on_the_link, Some(Waiting::Relay)]);

    game.pass(seconds(6));
    game.game_loop(1).busy_until = game.network.now() + seconds(3);
    game.pass(seconds(2));
    let on_the_cpu = Some(Waiting::Players(vec![(PlayerId(1), Cause::Cpu)]));
    assert_eq!([0, 2].map(|peer| waiting(&game, peer)), [on_the_cpu.clone(), on_the_cpu]);
    game.complete();
}

#[test]
fn a_slow_machine_sets_the_pace_and_a_frozen_one_is_dropped() {
    let mut game = Match::new(&["good", "good"], 20, 1000, 1);
    game.game_loop(1).turn_cost = Duration::from_millis(100);
    let speed = game.complete().stats(0).speed;
    assert!((0.45..0.55).contains(&speed), "{speed}");

    for late in BOTH_MODELS {
        let mut game = Match::with(under(late), &["good", "good"], 20, 1000, 1);
        game.run_for(2);
        game.game_loop(1).busy_until = seconds(100);
        assert_eq!(game.complete_for([0]).ending(1), Some(&Ending::Dropped(DropReason::TooSlow)));
    }
}

#[test]
fn a_busy_player_who_stalls_on_a_narrow_link_drops_nobody() {
    for late in BOTH_MODELS {
        let (modem, mut game) =
            (link("45ms~10ms,1%").with_line_rate(28_800), Match::empty(&setup(4, 10, 900), under(late), 3));
        for seat in 0..4 {
            game.add(modem.clone(), Access::Play, seated(seat));
        }
        let mut game =
            game.chatty(800).script(3, |client, now, turn| drop(client.submit(now, &noise(60 + turn as usize % 9))));
        game.run_for(10);
        game.cut(3, seconds(7));
        // The player goes on clicking while the match stands still.
        for _ in 0..70 {
            game.pass(Duration::from_millis(100));
            let now = game.network.now();
            game.client(3).submit(now, &noise(100)).unwrap();
        }
        let game = game.complete();
        assert!(game.players[0].game_loop.notices().is_empty() && game.stats(0).speed > 0.8, "{:?}", game.stats(0));
    }
}

#[test]
fn a_pause_holds_everyone_after_the_same_turn() {
    for late in BOTH_MODELS {
        let mut game = Match::with(under(late), &["host", "awful", "good"], 20, 400, 1).chatty(300);
        game.run_for(3);
        let now = game.network.now();
        game.client(1).pause(now).unwrap();
        game.pass(seconds(45));
        let now = game.network.now();
        for player in &game.players {
            assert_eq!(player.game_loop.turns.last().unwrap().0.notices, [(PlayerId(1), Notice::Paused)]);
            assert_eq!(player.client.waiting(now), Some(Waiting::Paused(PlayerId(1))));
        }
        game.client(2).resume(now).unwrap();
        let paused_at = game.stats(0).turns;
        game.pass(seconds(2));
        assert!((20..=40).contains(&(game.stats(0).turns - paused_at)), "{:?} {paused_at}", game.stats(0));
        assert_eq!(game.complete().players[0].game_loop.notes_from(2), numbered((0..300).step_by(3)));
    }
}

#[test]
fn nobody_can_pause_for_ever() {
    for late in BOTH_MODELS {
        let game = Match::with(under(late), &["good", "good"], 20, 200, 1);
        let game = game.script(1, |client, now, _| drop(client.pause(now))).complete();
        assert_eq!(game.players[0].game_loop.notices(), [(1, Notice::Paused); 3]);
        assert!(game.players[1].game_loop.news.contains(&News::PauseRefused));
        assert!((185..195).contains(&game.network.elapsed().as_secs()), "{:?}", game.network.elapsed());
    }
}

#[test]
fn a_player_who_resigns_has_a_last_say_and_then_only_watches() {
    for late in BOTH_MODELS {
        let mut game =
            Match::with(under(late), &["good", "poor", "good"], 20, 200, 1).script(1, |client, now, turn| {
                if turn == 30 {
                    client.submit(now, &vec![1]).unwrap();
                    client.resign(None).unwrap();
                    assert_eq!(client.submit(now, &vec![2]), Err(SubmitError::MatchClosed));
                }
            });
        game.run_for(5);
        let again = game.add(Link::local(), Access::Play, seated(1));
        let game = game.complete_for(0..3);
        assert_eq!(game.ending(again), Some(&Ending::Refused(JoinRefusal::SeatClosed)));
        let game_loop = &game.players[0].game_loop;
        assert_eq!((game_loop.notices(), game_loop.notes_from(1)), (vec![(1, Notice::Resigned)], vec![vec![1]]));
    }
}

#[test]
fn a_player_who_hears_nothing_is_dropped_though_the_relay_hears_them() {
    let mut game = Match::with(under(Late::Wait), &["good", "good"], 20, 400, 1);
    game.run_for(2);
    game.network.cut(1, Direction::Down, seconds(60));
    let game = game.complete_for([0]);
    assert_eq!(game.players[0].game_loop.news, [News::Dropped(PlayerId(1), DropReason::Outage)]);
}

#[test]
fn a_match_that_everyone_leaves_is_abandoned() {
    let mut game = Match::new(&["good", "good"], 20, 400, 1);
    game.run_for(2);
    game.network.unplug(0);
    game.client(1).leave();
    game.add(link("100ms,100%"), Access::Play, seated(5));
    assert_eq!(game.end().network.relay().ending(), Some(&Ending::Abandoned));
}
