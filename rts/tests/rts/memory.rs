//! A turn without a new order, route or unit reuses the buffers of those before it.

use phalanx_engine::Turn;
use phalanx_rts::{Event, Rules};

use super::helpers::*;

/// Returns how many strikes landed.
#[track_caller]
fn runs_without_allocating(game: &mut Match, turns: u32) -> usize {
    let (mut kept, mut hits) = (Vec::with_capacity(2 * game.sim.state_size()), 0);
    for _ in 0..turns {
        let heap = allocation_counter::measure(|| {
            game.sim.step(&Turn::empty(game.sim.next_turn())).unwrap();
            game.sim.encode_state(&mut kept);
        });
        assert_eq!(heap.count_total, 0, "turn {}", game.sim.next_turn() - 1);
        hits += game.sim.events().iter().filter(|event| matches!(event, Event::Hit { .. })).count();
    }
    hits
}

#[test]
fn a_fight_with_projectiles_splash_and_a_history_allocates_nothing() {
    let mut rules = Rules::from_toml(&format!("{}\n{}", Rules::BUILT_IN_TOML, Rules::RANGE_TOML)).unwrap();
    for unit in rules.types.iter_mut() {
        unit.hp = 1_000_000;
    }
    let side = |player, x| {
        [("tank", 4), ("soldier", 40), ("tower", 1)].map(|(name, count)| army(player, name, count, (x, 16.0)))
    };
    let mut game = Match::start(&setup(open(48, 32), rules, [side(0, 18.0), side(1, 30.0)].concat(), 20));
    game.order(0, 0..45, charge((40.0, 16.0)));
    // The buffers grow until the busiest turn has come.
    game.run(1200);
    assert!(runs_without_allocating(&mut game, 200) > 300);
}

#[test]
fn a_march_over_known_ground_allocates_nothing() {
    let mut game = Match::new(divided(160, 32, 80..82, &[(2, 6)]), vec![army(0, "soldier", 100, (10.0, 20.0))]);
    for x in [150.0, 10.0, 150.0, 10.0] {
        game.order(0, 0..100, go((x, 20.0)));
        game.finish_orders(3000);
    }
    game.order(0, 0..100, go((150.0, 20.0)));
    game.run(5);
    runs_without_allocating(&mut game, 400);
    assert!(game.busy() == 100 && game.places().iter().any(|at| at.0 > 82.0));
}
