//! Texts, requests, spectators and returns.

use std::time::Duration;

use phalanx_net::{
    Access, Breach, Client, ClientConfig, DropReason, Ending, Identity, JoinRefusal, Late, News, RequestError,
};

use super::{INSTANT, KIB, deliver, empty_lobby, rogue_may_reach, welcomed};
use crate::{
    harness::{Match, link, seconds, setup, under},
    player::{Notes, seated, spectator},
    rig::encode,
};

fn with_profile(name: usize, choice: usize) -> Identity {
    let mut identity = seated(0);
    (identity.profile.name, identity.profile.setup.choice) = ("x".repeat(name), vec![7; choice]);
    identity
}

fn chat(text: &str) -> Vec<u8> {
    encode(&(2u8, text))
}

#[test]
fn the_longest_title_names_and_choices_reach_a_full_lobby() {
    let (mut config, longest) = (under(Late::Wait), with_profile(64, 1024).profile);
    config.title = "t".repeat(512);
    let mut game = Match::empty(&setup(16, 5, 5), config, 1);
    for seat in 0..16 {
        let mut identity = seated(seat);
        identity.profile = longest.clone();
        game.add(link("lan"), Access::Play, identity);
    }
    let mut game = game.complete();
    assert_eq!(game.client(0).title(), "t".repeat(512));
    assert_eq!(game.client(0).lobby().iter().flatten().filter(|seat| seat.profile == longest).count(), 16);
    assert_eq!(game.game_loop(0).setup.as_ref().unwrap().seats, vec![longest.setup; 16]);
}

#[test]
fn a_client_refuses_a_longer_name_choice_or_line_of_chat() {
    let (mut client, now) = (welcomed(seated(0)), Duration::ZERO);
    for (identity, words) in [
        (with_profile(65, 0), "a name can have at most 64 bytes"),
        (with_profile(0, 1025), "a choice can have at most 1024 bytes"),
    ] {
        assert_eq!(client.set_profile(now, identity.profile.clone()).unwrap_err().to_string(), words);
        assert_eq!(Client::<Notes>::new(identity, ClientConfig::default(), now).err().unwrap().to_string(), words);
    }
    let refusal = client.chat(now, &("é".repeat(256) + "x")).unwrap_err();
    assert_eq!((&*refusal.to_string(), client.has_message()), ("a line of chat can have at most 512 bytes", false));
    assert_eq!(client.set_profile(now, with_profile(64, 1024).profile), Ok(()));
    assert_eq!(client.chat(now, &"é".repeat(256)), Ok(()));
}

#[test]
fn a_longer_name_or_choice_in_a_greeting_takes_no_seat() {
    let too_much = Some(Ending::Dropped(DropReason::Breach(Breach::TooMuch)));
    for (name, choice, ending) in [(64, 1024, &None), (65, 0, &too_much), (0, 1025, &too_much)] {
        let (mut relay, now) = (empty_lobby(), Duration::ZERO);
        let mut client = Client::<Notes>::new(seated(0), ClientConfig::default(), now).unwrap();
        let (mut hello, honest) = (client.poll_message().unwrap(), encode(&seated(0).profile));
        let at = hello.windows(honest.len()).position(|bytes| bytes == honest).unwrap();
        hello.splice(at..at + honest.len(), encode(&with_profile(name, choice).profile));
        let id = relay.connect(now, Access::Play).unwrap();
        relay.handle_message(now, id, &hello);
        deliver(&mut relay, id, &mut client);
        assert_eq!((client.ending(), relay.lobby()[0].is_some()), (ending.as_ref(), ending.is_none()));
    }
}

#[test]
fn a_longer_name_choice_or_line_of_chat_is_a_breach() {
    let change = |name, choice| encode(&(0u8, with_profile(name, choice).profile));
    rogue_may_reach(64, Late::Defer, Breach::TooMuch, |rig, bytes| rig.say(&change(bytes, 0)));
    rogue_may_reach(1024, Late::Defer, Breach::TooMuch, |rig, bytes| rig.say(&change(0, bytes)));
    let witness = rogue_may_reach(512, Late::Defer, Breach::TooMuch, |rig, bytes| rig.say(&chat(&"x".repeat(bytes))));
    assert!(matches!(&witness.news[0], News::Chat { text, .. } if text.len() == 512));
}

#[test]
fn a_client_sends_50_requests_and_then_five_a_second() {
    let (mut client, gap) = (welcomed(seated(0)), seconds(1) / 5);
    for _ in 0..25 {
        client.chat(Duration::ZERO, "hi").unwrap();
        client.set_profile(Duration::ZERO, seated(0).profile).unwrap();
    }
    for now in [gap, 2 * gap] {
        assert_eq!([now - INSTANT, now].map(|now| client.resume(now)), [Err(RequestError::TooFast), Ok(())]);
    }
    assert_eq!(std::iter::from_fn(|| client.poll_message()).count(), 52);
}

#[test]
fn the_relay_takes_twice_as_many_requests_as_a_client_sends() {
    let burst = rogue_may_reach(100, Late::Defer, Breach::Flooding, |rig, lines| {
        for _ in 0..lines {
            rig.say(&chat("hi"));
        }
    });
    let steady = rogue_may_reach(10, Late::Defer, Breach::Flooding, |rig, lines| {
        for line in 0..100 + lines {
            rig.run((line == 100).into());
            rig.say(&chat("hi"));
        }
    });
    let lines =
        [burst, steady].map(|game_loop| game_loop.news.iter().filter(|it| matches!(it, News::Chat { .. })).count());
    assert_eq!(lines, [100, 110]);
}

#[test]
fn a_client_takes_a_message_of_24_kib_and_no_more() {
    for (bytes, ending) in [(24 * KIB, None), (24 * KIB + 1, Some(Ending::RelayBreach(Breach::Malformed)))] {
        let (mut client, message) = (welcomed(seated(0)), encode(&(8u8, None::<u8>, "", "x".repeat(bytes - 6))));
        assert_eq!(message.len(), bytes);
        client.handle_message(Duration::ZERO, &message);
        assert_eq!((client.poll_news().is_some(), client.ending()), (ending.is_none(), ending.as_ref()));
    }
}

#[test]
fn the_33rd_spectator_is_refused() {
    let mut game = Match::new(&["lan"], 5, 60, 1);
    for _ in 0..32 {
        game.add(link("lan"), Access::Watch, spectator());
        game.pass(seconds(1) / 4);
    }
    let last = game.add(link("lan"), Access::Watch, spectator());
    assert_eq!(game.complete_for(0..last).ending(last), Some(&Ending::Refused(JoinRefusal::TooManySpectators(32))));
}

#[test]
fn the_33rd_return_is_refused_and_leaves_the_player_in_the_seat() {
    let mut game = Match::with(under(Late::Defer), &["host", "lan"], 5, 1500, 1);
    for _ in 0..32 {
        game.until_playing(1);
        game.pass(seconds(1));
        game.restart(1);
    }
    game.until_playing(1);
    let last = game.add(link("lan"), Access::Play, seated(1));
    assert_eq!(game.complete_for(0..2).ending(last), Some(&Ending::Refused(JoinRefusal::SeatClosed)));
}
