use phalanx_rts::{ObjectiveState, UnitId};

use super::*;

#[test]
fn groups_are_narrowed_natively() {
    let lines = output_of(
        "game.players[0].spawn(\"hall\", point(14, 4));
         let all = game.units();
         print([all.len, all.owned_by(1).len, all.enemies_of(1).len, all.allies_of(1).len, all.of_type(\"Gunner\").len]);
         print([all.buildings().len, all.troops().len, all.inside(\"camp\").len, game.players[1].units_in(\"camp\").len]);
         print([all.nearest(point(5, 12)), all.first(2).len, all[4] in all.first(2), (all.first(2) + all.first(3)).len]);
         all.first(2).kill();
         print([all.len, all.alive().len, all.first(2).centre, all.first(2).nearest(point(0, 0)), all[0].hp, all.buildings().centre]);",
    );
    assert_eq!(lines, ["[7, 2, 5, 2, 3]", "[1, 6, 1, 0]", "[unit 3, 2, false, 3]", "[7, 5, (), (), 0, [14, 4]]"]);
}

#[test]
fn a_spawned_army_spreads_out_on_its_own_side_of_a_wall() {
    let mut game = start("fn on_start(game) { print(game.players[1].spawn(\"walker\", point(31, 15), 20).len); }");
    assert_eq!(game.prints(0.05), ["20"]);
    let spawned =
        game.log.iter().filter_map(|it| if let Event::Spawned(unit) = it { Some(place(unit.position)) } else { None });
    let places = Vec::from_iter(spawned);
    assert!(places.iter().all(|at| at.0 > 31.0 && distance(*at, (31.0, 15.0)) < 6.0), "{places:?}");
    assert!(places.iter().enumerate().all(|(index, a)| places[..index].iter().all(|b| distance(*a, *b) > 0.4)));
    let blocked = "print([game.players[1].spawn(\"hall\", point(30, 15)), game.spawn_deposit(\"mine\", point(40, 5)), game.spawn_deposit(\"mine\", point(40, 5))]);";
    assert_eq!(output_of(blocked), ["[(), true, false]"]);
}

#[test]
fn units_are_damaged_healed_slowed_and_moved() {
    let mut game = start(
        "fn on_start(game) {
             let guns = game.units().of_type(\"gunner\");
             guns.damage(70); guns[0].heal(500); guns[1].heal(5);
             guns.apply_status(\"slow\", 1); guns[2].clear_status(\"slow\");
             guns[2].put_at(point(40, 8));
             print([guns[0].has_status(\"slow\"), guns[2].has_status(\"slow\"), game.units()[3].energy]);
             game.units()[4].damage(100, guns[1]);
         }
         fn on_died(game, unit, killer) { print([unit, killer]); }",
    );
    assert_eq!(game.prints(0.5), ["[true, false, 50]", "[unit 4, unit 1]"]);
    assert_eq!([0, 1, 2].map(|id| game.unit(id).hp), [100, 35, 30]);
    assert!(game.has_status(0, "slow") && distance(game.at(2), (40.0, 8.0)) < 0.1);
    game.prints(1.0);
    assert!(!game.has_status(0, "slow"));
}

#[test]
fn a_unit_that_changes_owner_keeps_what_it_had_and_does_not_die() {
    let mut game = start(
        "fn on_start(game) {
             let cart = game.players[0].spawn(\"cart\", point(8, 14));
             game.store.gifts = game.units().of_type(\"cart\") + game.players[0].spawn(\"hall\", point(20, 30), 1);
             game.store.gifts.damage(10);
             cart.store.mark = 5;
             cart.apply_status(\"slow\", 60);
             game.units()[3].enter(cart);
             game.units().of_type(\"gunner\").put_at(point(2, 45));
             game.after(3, \"give\");
         }
         fn give(game) {
             for unit in game.store.gifts.give_to(1) { print([unit.owner, unit.type, unit.hp, unit.store.mark, unit.has_status(\"slow\")]); }
             print(game.store.gifts.alive().len);
         }
         fn on_died(game, unit, killer) { print(`${unit} died`); }",
    );
    game.prints(2.9);
    assert!(game.unit(3).inside().is_some());
    assert_eq!(game.prints(0.5), ["[player 1, cart, 90, 5, true]", "[player 1, hall, 190, (), false]", "0"]);
    assert_eq!([0, 1].map(|seat| game.player(seat).supply_provided), [0, 20]);
    assert_eq!(game.unit(3).inside(), None);
    let cart = game.all("cart")[0].id;
    assert!(game.log.iter().any(|it| matches!(it, Event::Removed { successor, .. } if *successor == Some(cart))));
    assert_eq!(game.attempt(1, [cart.0], go((12.0, 14.0))), Ok(()));
}

#[test]
fn stock_is_granted_and_spent_only_if_it_is_there() {
    let lines = output_of(
        "let p = game.players[0]; p.grant(\"gold\", 50);
         print([p.spend(\"gold\", 2000), p.spend(\"gold\", -5), p.spend(\"gold\", 1040), p.stock(\"gold\"), game.players[1].stock(\"gold\")]);",
    );
    assert_eq!(lines, ["[false, false, true, 10, 1000]"]);
}

#[test]
fn a_reveal_lifts_one_teams_fog_for_a_time_under_rules_that_have_no_abilities() {
    let mut setup = setup(
        open(64, 48),
        Rules::built_in(),
        vec![army(0, "soldier", 1, (5.5, 5.5)), army(1, "soldier", 1, (50.5, 30.5))],
        20,
    );
    setup
        .game
        .rules
        .logic
        .push(Logic::new("a", "fn on_start(game) { game.players[0].reveal(point(30, 30), 32, 2); }").unwrap());
    let mut game = Match::start(&setup);
    game.prints(1.5);
    assert!(game.sees(0, 1) && !game.sees(1, 0));
    game.prints(1.0);
    assert!(!game.sees(0, 1) && game.world().unit(UnitId(1)).is_some());
}

#[test]
fn each_player_is_told_only_their_own() {
    let mut game = start(
        "fn on_start(game) {
             for i in 0..40 { game.say(i); }
             game.players[1].say(\"<b>\\x07\\nsecret\");
             game.objective(\"win\"); game.objective(\"gone\"); game.objective(\"gone\", ());
             game.players[0].objective(\"win\", \"done\");
             game.counter(\"score\", 1); game.players[1].counter(\"score\", 2);
             game.players[0].marker(\"here\", game.units()[3]);
         }",
    );
    game.prints(0.05);
    let last = |seat: u8| game.board(seat).messages.last().unwrap().text.clone();
    assert_eq!([last(0), last(1)], ["39", "<b>  secret"]);
    assert_eq!(game.board(0).messages.len(), 32);
    let summary = |seat: u8| {
        let board = game.board(seat);
        (Vec::from_iter(board.objectives.iter().map(|it| it.state)), board.counters[0].value, board.markers.len())
    };
    assert_eq!([summary(0), summary(1)], [(vec![ObjectiveState::Done], 1, 1), (vec![ObjectiveState::Open], 2, 0)]);
    let told =
        |seat: u8| game.log.iter().filter(|it| matches!(it, Event::Told { player, .. } if player.0 == seat)).count();
    assert_eq!([told(0), told(1)], [40, 41]);
}

#[test]
fn a_change_of_owner_is_no_spawn_and_no_crossing() {
    let mut game = start(
        r#"fn on_start(game) { game.watch("all", rectangle(point(0, 0), point(9, 7))); game.after(1, "give"); }
        fn give(game) { game.units_in(rectangle(point(0, 0), point(9, 7))).give_to(1).give_to(0); print("given"); }
        fn on_spawned(game, unit) { print("spawned"); }
        fn on_entered(game, unit, area) { print("entered"); }
        fn on_exited(game, unit, area) { print("exited"); }"#,
    );
    assert_eq!(game.prints(2.0), ["entered", "entered", "entered", "given"]);
}

#[test]
fn the_log_warns_of_an_order_that_can_never_be_obeyed() {
    let lines =
        output_of(r#"let all = game.units(); all.train("gunner"); all.cast("spell"); all.cast("spell", point(6, 6));"#);
    let expected = [
        "`train` will be refused: none of the units can do that",
        "`cast` will be refused: the ability needs a target",
    ];
    assert_eq!(lines, expected.map(|line| format!("warning: {line}")));
}
