//! Any command can arrive from any player, and any rules within the limits can be played.

use phalanx_engine::{
    PlayerId, Rng, Vectors, Workers,
    math::Fx,
    rts::{Command, Map, Order, Point, Rules, UnitId, UnitType},
    wire,
};
use proptest::{collection, prelude::*, sample::select};

use super::helpers::*;

/// Player 0 has lost unit 0 and is marching unit 1. Player 1 has units 2 to 4.
fn after_a_death() -> Match {
    let armies =
        vec![army(0, "soldier", 1, (50.0, 8.0)), army(0, "soldier", 1, (2.0, 2.0)), army(1, "tank", 3, (56.0, 8.0))];
    let mut game = Match::new(open(64, 64), armies);
    game.order(0, [1], go((2.0, 60.0)));
    game.run_until(50, |game| game.world().unit(UnitId(0)).is_none());
    game
}

#[test]
fn commands_for_dead_foreign_or_unknown_units_change_nothing() {
    let (mut clean, mut pestered) = (after_a_death(), after_a_death());
    let next_in_slot = |slot: u32| slot + (1 << 21);
    for order in [go((9.0, 9.0)), charge((9.0, 9.0)), Order::Attack(UnitId(2)), Order::Stop, Order::Hold] {
        pestered.order(0, [0, 2, 3, 5, 1_999_999, next_in_slot(0), next_in_slot(1), u32::MAX], order);
        pestered.order(0, [], order);
        pestered.order(1, 0..2, order);
        [2, 16, 255].into_iter().for_each(|stranger| pestered.order(stranger, (0..5).chain([next_in_slot(0)]), order));
        assert_eq!(pestered.step(), clean.step(), "{order:?}");
    }
    for target in [0, 1, 5, next_in_slot(0), next_in_slot(2), u32::MAX] {
        pestered.order(0, [1], Order::Attack(UnitId(target)));
        assert_eq!(pestered.step(), clean.step(), "an attack on {target}");
    }
}

#[test]
fn the_valid_part_of_a_command_is_obeyed_and_the_last_command_wins() {
    let mut game = after_a_death();
    game.order(0, [1], Order::Hold);
    game.order(0, 0..1000, go((9.0, 9.0)));
    game.run(1);
    assert_eq!(game.busy(), 1);
    game.finish_orders(100);
    assert!(distance(game.at(1), (9.0, 9.0)) < 0.01);
}

/// The wire allows points that no position gives.
fn any_point() -> impl Strategy<Value = Point> {
    let part = || prop_oneof![8 => -50..800, 1 => any::<i32>(), 1 => select(&[i32::MIN, i32::MAX][..])];
    (part(), part()).prop_map(|parts| wire::decode(&postcard::to_stdvec(&parts).unwrap()).unwrap())
}

fn any_command() -> impl Strategy<Value = (PlayerId, Command)> {
    let id = || prop_oneof![9 => 0..40u32, 1 => any::<u32>()];
    let order = prop_oneof![
        3 => any_point().prop_map(Order::Move),
        3 => any_point().prop_map(Order::AttackMove),
        3 => id().prop_map(|id| Order::Attack(UnitId(id))),
        1 => Just(Order::Stop),
        1 => Just(Order::Hold),
    ];
    (0..4u8, collection::vec(id(), 0..60), order).prop_map(|(player, ids, order)| command(player, ids, order))
}

/// Values at the ends of their limits as often as between them.
fn any_type() -> impl Strategy<Value = UnitType> {
    let length = |low: i32, high: i32| prop_oneof![Just(low), Just(high), low..high].prop_map(Fx::from_bits);
    let speed = prop_oneof![1 => Just(Fx::ZERO), 6 => length(1 << 13, 32 << 16)];
    let (hp, damage) = (select(&[1, 500, 1_000_000_000][..]), select(&[0, 1, 1, 40, 1_000_000_000][..]));
    let lengths = (length(1 << 14, 3 << 16), length(0, 32 << 16), length(0, 32 << 16), length(0, 60 << 16));
    (lengths, speed, hp, damage).prop_map(|((radius, range, sight, reload), speed, hp, damage)| {
        let mut unit = Rules::built_in().types.swap_remove(0);
        unit.shape = wire::decode(&postcard::to_stdvec(&(0u8, radius)).unwrap()).unwrap();
        (unit.speed, unit.hp, unit.damage) = (speed, hp, damage);
        (unit.range, unit.sight, unit.reload) = (range.min(sight), sight, reload);
        unit
    })
}

/// Open at the top, for large units to start on, and ever more cluttered towards the bottom.
fn cluttered(seed: u64) -> Map {
    let (mut map, mut rng) = (open(47, 50), Rng::new(seed));
    cells(0..47, 28..50).for_each(|cell| map.set_walkable(cell, rng.between(0, 44) > cell.y - 28));
    map
}

proptest! {
    #![proptest_config(crate::cases(100))]

    #[test]
    fn any_commands_under_any_rules_keep_the_state_sound_and_peers_equal(
        types in collection::vec(any_type(), 3),
        (seed, rate) in (any::<u64>(), select(&[5, 5, 7, 20, 120][..])),
        script in collection::vec((collection::vec(any_command(), 0..4), 1..12), 20),
    ) {
        let (mut rules, mut armies) = (Rules::built_in(), Vec::new());
        for ((player, slot), unit) in (0..).zip(&mut rules.types).zip(types) {
            *slot = unit.clone();
            slot.name = player.to_string();
            let count = if unit.radius() > Fx::from_int(1) { 3 } else { 15 };
            armies.push(army(player, &slot.name, count, (8.3 + 15.0 * f64::from(player), 12.9)));
        }
        let setup = setup(cluttered(seed), rules, armies, rate);
        let (mut game, scalar) = (Match::start(&setup), Workers::new(1, Vectors::Off).unwrap());
        for (commands, turns) in script {
            let mut peer = Match::with_workers(&setup, &scalar);
            peer.sim.restore(&game.sim.snapshot().unwrap()).unwrap();
            peer.queued = wire::decode(&postcard::to_stdvec(&commands).unwrap()).unwrap();
            game.queued = commands;
            for _ in 0..turns {
                if !game.sim.is_over() {
                    game.run(1);
                    prop_assert_eq!(peer.step(), game.sim.hash());
                }
            }
        }
    }
}
