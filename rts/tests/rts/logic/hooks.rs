use phalanx_engine::{Game, Notice, Outcome, Turn};
use phalanx_rts::{Refusal, UnitId};

use super::*;

#[test]
fn timers_run_when_due_in_the_order_in_which_they_were_set() {
    let mut game = start(
        "fn on_start(game) { game.every(1, \"tick\"); game.after(1, \"once\", [7]); game.after(0, \"once\", 0); game.after(fx(5, 2), \"halt\"); }
         fn tick(game) { print(`tick ${game.turn}`); }
         fn once(game, value) { print(`${value} ${game.turn}`); }
         fn halt(game) { game.cancel(\"tick\"); }",
    );
    assert_eq!(game.prints(4.0), ["0 1", "tick 20", "[7] 20", "tick 40"]);
}

#[test]
fn a_death_comes_with_its_killer_and_the_unit_can_be_read_until_the_turn_ends() {
    let source = "fn on_start(game) { for unit in game.units() { unit.store.name = `n${unit.id}`; } }
        fn on_died(game, unit, killer) {
            print([unit.store.name, unit.alive, unit.type, unit.owner, killer?.type]);
            game.store.last = unit;
        }
        fn on_command_ask(game, command) { print(game.store.last.store.name); game.store.last.position; }";
    let armies =
        vec![army(0, "gunner", 5, (5.5, 5.5)), army(1, "walker", 1, (8.5, 5.5)), army(1, "walker", 1, (50.5, 40.5))];
    let mut game = Match::start(&setup_with(&[source], armies));
    assert_eq!(game.prints(4.0), ["[n5, false, walker, player 1, gunner]"]);
    game.send(0, "ask", Target::None, 0, &[]);
    assert_eq!(printed(&game.play(0.05)), ["()"]);
    assert!(game.world().logic_fault().unwrap().cause.contains("unit 5 died in an earlier turn"));
    assert_eq!(game.world().outcome(), Some(Outcome::Draw));
}

#[test]
fn building_research_and_casts_are_heard_of() {
    let mut game = start(
        "fn on_start(game) { game.units().of_type(\"mage\").build(\"hall\", point(8, 12)); }
         fn on_spawned(game, unit) { print(`begun ${unit.type} ${unit.finished}`); }
         fn on_built(game, building) { print(`built ${building.finished}`); building.research(\"drill\"); }
         fn on_researched(game, player, research) {
             print(`${player} ${research} ${player.has_researched(research)} ${game.units()[0].max_hp}`);
             player.units().cast(\"spell\", point(9, 9));
         }
         fn on_cast(game, caster, ability, target) { print(`${caster} ${ability} ${target}`); }",
    );
    assert_eq!(game.prints(6.0), ["begun hall false", "built true", "player 0 drill true 150", "unit 3 spell [9, 9]"]);
}

#[test]
fn a_watch_reports_each_crossing_once() {
    let mut game = start(
        "fn on_start(game) {
             game.watch(\"camp\");
             game.watch(\"home\", circle(point(5, 10), 2));
             game.units()[0].move_to(game.area(\"camp\"));
             game.units()[0].then().move_to(point(24, 5));
         }
         fn on_entered(game, unit, area) { print(`${unit} in ${area}`); }
         fn on_exited(game, unit, area) { print(`${unit} out of ${area}`); }",
    );
    assert_eq!(game.prints(10.0), ["unit 3 in home", "unit 0 in camp", "unit 0 out of camp"]);
}

#[test]
fn a_command_brings_only_own_units_and_seen_targets_and_can_be_declined() {
    let mut game = start("fn on_command_buy(game, command) { print(command); command.value >= 0 }");
    game.send(0, "BUY", Target::Point(point((900.0, 3.0))), 7, &[1, 4, 99]);
    game.send(0, "buy", Target::Unit(UnitId(4)), 0, &[]);
    game.send(1, "buy", Target::Unit(UnitId(4)), i32::MIN, &[]);
    game.order(0, [], Order::Logic(phalanx_rts::LogicCommandId(1), Target::None, 0));
    let bytes = postcard::to_stdvec(&game.queued).unwrap();
    assert_eq!(postcard::from_bytes::<Vec<(PlayerId, phalanx_rts::Command)>>(&bytes).unwrap(), game.queued);
    let lines = game.prints(0.05);
    assert!(
        lines[0].starts_with("#{player: player 0, target: (), to: [63.")
            && lines[0].ends_with("3], units: a group of 1, value: 7}"),
        "{lines:?}"
    );
    assert_eq!(lines[1..], ["#{player: player 1, target: unit 4, to: (), units: a group of 0, value: -2147483648}"]);
    assert_eq!(game.refusals(), [Refusal::Unseen, Refusal::Unable, Refusal::Declined]);
}

#[test]
fn a_flood_of_commands_waits_and_ends_no_match() {
    let mut game = start("fn on_command_work(game, command) { for i in 0..10000 { } print(command.value); }");
    for value in 0..400 {
        game.send(0, "work", Target::None, value, &[]);
    }
    assert_eq!(game.prints(0.05).len(), 8);
    assert_eq!(game.prints(3.0), Vec::from_iter((8..400).map(|value| value.to_string())));
}

#[test]
fn the_logic_hears_of_a_leaver_while_their_army_stands() {
    let mut game = start(
        "fn on_left(game, player, resigned) { print(`${player} left ${resigned} with ${player.units().len}`); }
         fn on_returned(game, player) { print(`${player} is back`); }
         fn on_died(game, unit, killer) { print(unit); }
         fn on_defeated(game, player) { print(`${player} lost`); game.win([0, 1]); }",
    );
    let mut lines = Vec::new();
    for notice in [Notice::Dropped, Notice::Paused, Notice::Returned, Notice::Resigned] {
        let mut turn = Turn::empty(game.sim.next_turn());
        turn.notices.push((PlayerId(1), notice));
        game.sim.step(&turn).unwrap();
        lines.extend(printed(game.sim.events()));
    }
    assert_eq!(lines, ["player 1 left false with 2", "player 1 is back", "player 1 left true with 2", "player 1 lost"]);
    assert_eq!(game.world().outcome(), Some(Outcome::Team(3)));
}

#[test]
fn the_usual_defeat_can_be_replaced_or_forestalled() {
    let outcome_of = |source: &str| {
        let mut game =
            start(&format!("fn on_turn(game) {{ if game.turn == 2 {{ game.players[1].units().kill(); }} }} {source}"));
        game.prints(2.0);
        (game.sim.next_turn(), game.world().outcome())
    };
    assert_eq!(outcome_of(""), (3, Some(Outcome::Winner(PlayerId(0)))));
    assert_eq!(outcome_of("fn on_died(game, unit, killer) { unit.owner.spawn(unit.type, unit); }"), (40, None));
    let later = "fn on_start(game) { game.usual_defeat(false); game.after(1, \"out\"); } fn out(game) { game.players[0].defeat(); }";
    assert_eq!(outcome_of(later), (21, Some(Outcome::Winner(PlayerId(1)))));
    assert_eq!(outcome_of("fn on_start(game) { game.end(); game.win(0); }"), (1, Some(Outcome::Draw)));
}

#[test]
fn a_lone_player_whom_the_logic_gives_an_army_can_lose_to_the_creeps() {
    let source = "fn on_start(game) { game.players[0].spawn(\"walker\", point(5, 5)); game.creeps.spawn(\"gunner\", point(8, 5), 9); }";
    let mut setup = setup_with(&[source], vec![army(0, "walker", 1, (1.0, 1.0))]);
    setup.game.armies.clear();
    let mut game = Match::start(&setup);
    game.prints(5.0);
    assert!(game.sim.next_turn() > 10 && game.player(0).defeated);
    assert_eq!(game.world().outcome(), Some(Outcome::Draw));
}

#[test]
fn two_files_share_the_store_and_keep_their_own_functions() {
    let file = |name: &str| {
        format!(
            "fn on_start(game) {{ game.store.seen = (game.store.seen ?? \"\") + \"{name}\"; game.after(0, \"later\"); }}
             fn later(game) {{ print(\"{name} \" + game.store.seen); }}
             fn on_command_{name}(game, command) {{ print(\"command {name}\"); }}"
        )
    };
    let mut game = Match::start(&setup_with(&[&file("z"), &file("a")], armies()));
    game.send(0, "a", Target::None, 0, &[]);
    assert_eq!(game.prints(0.2), ["command a", "z za", "a za"]);
}
