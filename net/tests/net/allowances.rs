//! What the relay allows each player's shots, against the lag that they really have.

use std::time::Duration;

use phalanx_engine::{Notice, PlayerId, TurnNumber, rewind::Time};
use phalanx_net::{Client, Delay, Late, RelayConfig};

use crate::{
    harness::*,
    notes::{Notes, REWINDS},
    player::GameLoop,
};

/// Each player shoots on every fifth turn, with the turn that they see.
fn shooting(config: RelayConfig, links: &[&str], rate: u32, turns: TurnNumber) -> Match {
    let mut setup = setup(links.len() as u8, rate, turns);
    setup.game = REWINDS.into();
    (0..links.len()).fold(Match::empty(&setup, config, 1).seat(links), |game, seat| game.script(seat, shoot))
}

fn shoot(client: &mut Client<Notes>, now: Duration, turn: TurnNumber) {
    if turn.is_multiple_of(5) {
        let seen = client.shown_time(now).ceil();
        client.submit(now, &seen.to_le_bytes().to_vec()).ok();
    }
}

/// The lag and the allowance of each of a seat's shots.
fn shots(game_loop: &GameLoop, seat: u8) -> Vec<(u32, u32)> {
    let (mut allowance, mut shots) = (0, Vec::new());
    for turn in game_loop.history() {
        for notice in turn.notices.iter().filter(|(player, _)| player.0 == seat) {
            allowance = if let Notice::Allowance(turns) = notice.1 { turns.into() } else { allowance };
        }
        let own = turn.commands.iter().filter(|(player, _)| player.0 == seat);
        shots.extend(own.map(|(_, note)| (turn.number - u32::from_le_bytes(note[..].try_into().unwrap()), allowance)));
    }
    shots
}

fn capped(late: Late, milliseconds: u64) -> RelayConfig {
    let mut config = under(late);
    config.max_allowance = Duration::from_millis(milliseconds);
    config
}

/// The share of shots that it covers, and the mean turns that it leaves over.
fn fit(game_loop: &GameLoop, seat: u8) -> (f64, f64) {
    let shots = shots(game_loop, seat);
    let covered = shots.iter().filter(|(lag, allowance)| lag <= allowance).count() as f64;
    let spare: f64 = shots.iter().map(|(lag, allowance)| f64::from(*allowance) - f64::from(*lag)).sum();
    (covered / shots.len() as f64, spare / shots.len() as f64)
}

#[test]
fn on_a_steady_link_it_is_the_delay_and_two_turns() {
    for (late, rate) in BOTH_MODELS.into_iter().flat_map(|late| [(late, 20), (late, 60)]) {
        let game = shooting(under(late), &["host", "30ms", "70ms"], rate, 20 * rate).complete();
        for seat in 0..3 {
            let (covered, spare) = fit(&game.players[0].game_loop, seat);
            assert!(covered == 1.0 && (1.8..2.6).contains(&spare), "{late:?} {rate} {seat}: {covered} {spare}");
        }
    }
}

#[test]
fn it_covers_heavy_jitter_loss_and_a_shifting_link() {
    for late in BOTH_MODELS {
        for (link, most_spare) in [("good", 4.5), ("120ms~100ms", 12.0), ("awful", 12.0), ("shifting", 3.0)] {
            let game = shooting(capped(late, 2000), &[link, link], 60, if link == "shifting" { 7800 } else { 1800 })
                .complete();
            let (covered, spare) = fit(&game.players[0].game_loop, 1);
            assert!(covered >= 0.99 && spare < most_spare, "{late:?} {link}: {covered} {spare}");
        }
    }
}

#[test]
fn it_follows_a_chosen_delay_up_to_the_cap() {
    let cases = [(7, 9), (8, 10), (9, 10), (30, 10)];
    for (late, (delay, allowance)) in BOTH_MODELS.into_iter().flat_map(|late| cases.map(|case| (late, case))) {
        let game =
            shooting(under(late), &["lan", "lan"], 20, 200).configure(|it| it.delay = Delay::Turns(delay)).complete();
        assert_eq!(shots(&game.players[0].game_loop, 1).last(), Some(&(delay, allowance)), "{late:?}");
    }
}

#[test]
fn one_who_predicts_is_covered_beside_one_who_does_not() {
    for late in BOTH_MODELS {
        let mut game = shooting(capped(late, 2000), &["poor", "poor"], 20, 600);
        let mut config = game.client(0).config();
        config.predict = 8;
        game.client(0).configure(config).unwrap();
        let game = game.complete();
        let [ahead, behind] = [0, 1].map(|seat| fit(&game.players[0].game_loop, seat));
        assert!(ahead.0 >= 0.99 && behind.0 >= 0.99 && behind.1 < 5.0, "{late:?}: {ahead:?} {behind:?}");
    }
}

#[test]
fn one_who_returns_is_measured_afresh() {
    for late in BOTH_MODELS {
        let mut game = shooting(under(late), &["lan", "good", "lan"], 20, 600);
        game.run_for(5);
        game.restart(1);
        let game = game.script(1, shoot).complete();
        let (lag, allowance) = *shots(&game.players[0].game_loop, 1).last().unwrap();
        assert!((lag + 1..lag + 5).contains(&allowance), "{late:?}: {lag} {allowance}");
    }
}

#[test]
fn fixed_allowances_come_on_their_turns_and_no_others_come() {
    for late in BOTH_MODELS {
        let fixed = [(0, PlayerId(1), 9), (77, PlayerId(0), 200), (900, PlayerId(1), 0)];
        let mut game = shooting(under(late), &["poor", "poor"], 60, 1000);
        game.network.relay_mut().fix_allowances(fixed.into_iter().rev().chain([(5, PlayerId(2), 1)]));
        let game = game.complete();
        let notices =
            game.players[0].game_loop.history().flat_map(|turn| turn.notices.iter().map(|it| (turn.number, *it)));
        assert!(notices.eq(fixed.map(|(turn, player, turns)| (turn, (player, Notice::Allowance(turns))))));
    }
}

#[test]
fn the_relay_logs_when_each_shot_came() {
    for late in BOTH_MODELS {
        let mut game = shooting(under(late), &["100ms", "100ms"], 20, 200).complete();
        let ran = game.players[0].game_loop.ran();
        let arrivals: Vec<_> = std::iter::from_fn(|| game.network.relay_mut().poll_arrival()).collect();
        assert!(ran.len() > 70 && arrivals.len() == ran.len());
        for arrival in arrivals {
            assert!(ran.contains(&(arrival.turn, arrival.player, arrival.claim.attack.to_le_bytes().into())));
            assert!(
                (Time::new(arrival.claim.seen.turn + 1, 200)..=Time::at(arrival.turn)).contains(&arrival.arrived),
                "{arrival:?}"
            );
        }
    }
}

#[test]
fn a_match_that_does_not_rewind_has_neither() {
    let mut game = Match::new(&["good", "good"], 20, 100, 1).chatty(80).complete();
    assert_eq!((game.players[0].game_loop.notices(), game.network.relay_mut().poll_arrival()), (vec![], None));
}

#[test]
fn a_command_that_is_booked_early_buys_no_allowance() {
    let mut game = shooting(under(Late::Defer), &["lan", "lan"], 20, 100);
    game.until_playing(1);
    game.client(1).submit_for(90, &b"hello".into()).unwrap();
    let allowances = game.complete().players[0].game_loop.notices();
    assert_eq!(allowances, [0, 1].map(|seat| (seat, Notice::Allowance(3))));
}
