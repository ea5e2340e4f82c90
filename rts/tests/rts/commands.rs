//! Any command can arrive from any player.

use phalanx_engine::{Game, PlayerId, Submission};
use phalanx_rts::{Event, Order, Refusal, UnitId, UnitTypeId};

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
        for stranger in [2, 16, 254, 255] {
            pestered.order(stranger, (0..5).chain([next_in_slot(0)]), order);
        }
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

#[test]
fn each_refusal_says_why() {
    let mut game = after_a_death();
    let refusals = [
        (vec![0, 2], go((9.0, 9.0)), Refusal::NoUnits),
        (vec![1], Order::Train(kind("worker")), Refusal::Unable),
        (vec![1], Order::Build(UnitTypeId(255), point((9.0, 9.0))), Refusal::Unable),
        (vec![1], Order::Gather(point((9.0, 9.0))), Refusal::Unable),
        (vec![1], Order::Attack(UnitId(1)), Refusal::NotAnEnemy),
        (vec![1], Order::Attack(UnitId(2)), Refusal::Unseen),
        (vec![1], Order::Attack(UnitId(0)), Refusal::Unseen),
    ];
    for (ids, order, reason) in refusals {
        game.order(0, ids, order);
        game.run(1);
        assert_eq!(game.sim.events(), [Event::Refused { player: PlayerId(0), order, reason, worker: None }]);
        assert_eq!(game.unit(1).order, Some(go((2.0, 60.0))));
    }
}

#[test]
fn a_referee_refuses_what_no_fair_client_sends_and_passes_what_is_merely_outdated() {
    let game = after_a_death();
    let vet = |ids: &[u32], order: Order, (turns_late, earlier_in_second): (u32, u32)| {
        let (player, command) = command(0, ids.iter().copied(), order);
        let mut given = Submission::new(player, &command, 60);
        (given.turns_late, given.earlier_in_second) = (turns_late, earlier_in_second);
        game.world().vet(game.sim.context(), &given).err().unwrap_or("")
    };
    assert_eq!([&[0][..], &[1, 2], &[]].map(|ids| vet(ids, Order::Stop, (300, 2000))), [""; 3]);
    assert!(vet(&[1], Order::Stop, (301, 0)).contains("late"));
    assert!(vet(&[1], Order::Stop, (0, 2001)).contains("orders a second"));
    // The other player may get the id 25 or may not, and the answer must not tell.
    assert!([&[2, 3][..], &[25]].iter().all(|ids| vet(ids, Order::Stop, (0, 0)).contains("belong to others")));
    assert!(vet(&[1], Order::Train(UnitTypeId(200)), (0, 0)).contains("no such type"));
}
