//! Relays quit, die and are cut off at seeded moments, also during a handover. `PHALANX_SEEDS=0..100000` chooses the seeds.
//!
//! Whatever happens, no two relays agree on different turns, nobody is accused of a desync or a breach, and each command runs at
//! most once and in order. In the seeds that are *survivable*, one relay at a time is lost while the links work, and every player
//! must complete the match with all their commands run.

use std::time::Duration;

use phalanx_engine::Rng;
use phalanx_net::{ClientConfig, DropReason, Ending, JoinRefusal, Phase, Succession, sim::Mesh};

use crate::{
    faults::{milliseconds, pick, try_seeds},
    harness::{BOTH_MODELS, link, seconds, setup, under},
    mesh_match::MeshMatch,
    notes::REWINDS,
};

fn new_match(rng: &mut Rng, seed: u64, succession: Succession, is_survivable: bool) -> MeshMatch {
    let (players, rate) = (pick(rng, &[2, 2, 3, 3, 3, 4, 4, 5]), pick(rng, &[5, 5, 10, 20]));
    let mut setup = setup(players, rate, rate * 24);
    if rng.below(2) == 0 {
        setup.game = REWINDS.into();
    }
    let mut config = under(pick(rng, &BOTH_MODELS));
    (config.drop_after, config.max_pause) =
        (seconds(if is_survivable { 10 } else { pick(rng, &[3, 5, 10]) }), seconds(2));
    let machines = (0..u32::from(players) + rng.below(4) / 3).map(|_| {
        let (delay, loss) = (rng.below(120), if is_survivable { 0 } else { pick(rng, &[0, 1, 5, 20]) });
        let mut config = ClientConfig::default();
        config.predict = pick(rng, &[0, 0, 3, 8]);
        (link(&format!("{delay}ms~{}ms,{loss}%", rng.below(delay + 1))), config)
    });
    let mut game = MeshMatch::new(&setup, config, machines.collect(), succession, seed);
    if succession == Succession::Players && (rng.below(2) == 0 || is_survivable && players == 2) {
        game.mesh.add_arbiter();
    }
    game
}

fn all_play(game: &MeshMatch) -> bool {
    let has_returned = |seat: usize| match &game.players[seat].client {
        client if game.machines() > game.players.len() => client.can_move(),
        client => client.successors().len() + 1 == game.terms.players.into(),
    };
    (0..game.terms.players.into()).all(|seat| game.players[seat].client.phase() == Phase::Playing && has_returned(seat))
}

fn lose_one_relay_at_a_time(game: &mut MeshMatch, rng: &mut Rng) {
    let is_early = |game: &MeshMatch| game.agreed.len() < game.terms.turn_limit as usize / 2;
    while is_early(game) {
        game.run_until(all_play);
        game.pass(Duration::from_millis(500) + milliseconds(rng, 1500));
        let (host, agreed) = (game.hosts()[0], game.agreed.len());
        game.stop(host, rng.below(2) == 0);
        game.run_until(|game| game.agreed.len() > agreed && game.hosts().len() == 1);
        if host < game.players.len() {
            game.start(host);
        }
    }
}

fn do_harm(game: &mut MeshMatch, rng: &mut Rng) {
    let (count, players) = (game.machines(), game.players.len());
    let (machine, other) = (rng.below(count as u32) as usize, rng.below(count as u32) as usize);
    let relays = Vec::from_iter((0..count).filter(|machine| game.mesh.relay(*machine).is_some()));
    let (span, now) = (milliseconds(rng, 20_000), game.mesh.now());
    match rng.below(12) {
        0..4 if !relays.is_empty() => game.stop(pick(rng, &relays), rng.below(2) == 0),
        4 => game.stop(machine, rng.below(2) == 0),
        5 => game.partition(&Vec::from_iter((0..count).filter(|_| rng.below(2) == 0)), span),
        6 if machine != other => game.mesh.cut(machine, other, span),
        7 => game.mesh.cut(machine, Mesh::ARBITER, span),
        8 => drop(game.players[machine % players].client.pause(now)),
        _ => Vec::from_iter((0..players).filter(|machine| game.is_out(*machine)))
            .into_iter()
            .for_each(|it| game.start(it)),
    }
}

fn trial(seed: u64, succession: Succession) {
    let (mut rng, is_survivable) = (Rng::new(seed), seed.is_multiple_of(4));
    let mut game = new_match(&mut rng, seed, succession, is_survivable);
    if is_survivable {
        lose_one_relay_at_a_time(&mut game, &mut rng);
    } else {
        game.pass(seconds(2));
        for _ in 0..1 + rng.below(8) {
            let longest = pick(&mut rng, &[300, 1000, 4000, 6000]);
            game.pass(milliseconds(&mut rng, longest));
            do_harm(&mut game, &mut rng);
        }
    }
    // A lobby that has lost a player waits for ever.
    if !game.players.iter().any(|player| player.client.has_started()) {
        return;
    }
    game.finish();
    let last_states = game.runs.iter().filter_map(|run| run.last_state.as_ref());
    for ending in game.players.iter().chain(last_states).filter_map(|player| player.client.ending()) {
        let is_fair = match ending {
            Ending::Dropped(reason) => matches!(reason, DropReason::Outage | DropReason::TooSlow),
            Ending::Refused(refusal) => {
                matches!(refusal, JoinRefusal::MatchOver | JoinRefusal::NoSnapshot | JoinRefusal::Moving)
            }
            Ending::Completed(..)
            | Ending::RelaySilent(_)
            | Ending::Disconnected
            | Ending::Outvoted
            | Ending::Abandoned => true,
            _ => false,
        };
        assert!(is_fair, "{ending:?}");
    }
    assert!(
        !is_survivable || (0..game.terms.players.into()).all(|seat| game.has_completed(seat)),
        "{:?}",
        game.endings()
    );
}

#[test]
fn handovers_survive_seeded_faults() {
    try_seeds(|seed| trial(seed, Succession::Players));
}

#[test]
fn a_fleet_survives_seeded_faults() {
    try_seeds(|seed| trial(seed, Succession::Fleet));
}

/// In most of these, a player who has gone to a successor is restarted, and reaches the old relay.
#[test]
fn a_returning_player_does_not_revive_a_relay_that_was_replaced() {
    for seed in [3869, 6126, 35157, 48761, 73202, 84115, 85990, 86661] {
        trial(seed, Succession::Players);
    }
}
