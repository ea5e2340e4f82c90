use phalanx_engine::state;

use super::*;
use crate::assert_says;

#[test]
fn expressions_have_these_values() {
    let cases = [
        ("7 / 2 + -7 % 3 + 2 ** 40", "1099511627778"),
        ("-fx(3, 2) * 3 + fx(\"0.25\")", "-4.25"),
        (
            "[floor(fx(-3, 2)), ceil(fx(3, 2)), round(fx(5, 2)), abs(-4), sqrt(9), floor(100000)]",
            "[-2, 2, 3, 4, 3, 100000]",
        ),
        (
            "[fx(2) == 2, 1 < fx(3, 2), fx(1) >= 100000, min(3, fx(5, 2)), max(\"a\", \"b\")]",
            "[true, true, false, 2.5, b]",
        ),
        ("(point(1, 2) + point(3, 4)) / 2 - 2 * direction(90)", "[2, 1]"),
        ("[distance(point(0, 0), point(3, 4)), point(1, 2).y, !(1 > 2)]", "[5, 2, true]"),
        ("[point(3, 4) in circle(point(0, 0), 5), point(3, 5) in circle(point(0, 0), 5)]", "[true, false]"),
        ("rectangle(point(4, 0), point(0, 2)).centre", "[2, 1]"),
        (
            "[[1, [2]] == [1, [2]], #{ a: 1 } != #{ a: 2 }, 2 in [1, 2], [4, 5].index_of(6), () == fx(0)]",
            "[true, true, true, -1, false]",
        ),
        ("#{ b: 1, a: 2, c: 3 }.keys() + list(2, 0)", "[a, b, c, 0, 0]"),
        ("\"wave \" + 3 + `, ${fx(1, 4)}`", "wave 3, 0.25"),
        (
            "[game.players[1], game.players[1] == 1, game.players[0].allies, game.units(), game.units()[4]]",
            "[player 1, true, [player 0], a group of 6, unit 4]",
        ),
        ("[game.turn, game.rate, game.width, game.height, type_of(game.units())]", "[0, 20, 64, 48, group]"),
    ];
    for (expression, value) in cases {
        assert_eq!(output_of(&format!("print({expression});")), [value], "{expression}");
    }
}

#[test]
fn lists_and_maps_change_in_place_also_in_the_store() {
    let changes =
        "x.push(1); x.insert(0, 7); x.sort(); x.reverse(); print(x.remove(1)); print(x.pop()); x[0] += 1; print(x);";
    let expected = ["5", "1", "[8, 3]"];
    assert_eq!(output_of(&format!("let x = [5, 3]; {changes}")), expected);
    assert_eq!(
        output_of(&format!(
            "game.store.x = [5, 3]; {}",
            changes.replace("x.", "game.store.x.").replace("x[", "game.store.x[").replace("(x)", "(game.store.x)")
        )),
        expected
    );
    let nested = "game.players[1].store.m = #{ a: #{ n: 1 }, b: 2 }; let p = game.players[1]; p.store.m.a.n *= 5; \
                  p.store.m.remove(\"b\"); p.store[\"two words\"] = 1; print(p.store.m); print(p.store.keys());";
    assert_eq!(output_of(nested), ["#{a: #{n: 5}}", "[m, two words]"]);
}

#[test]
fn constants_reach_every_function_and_their_copies_can_change() {
    let source = "const BASE = 2; const LIST = [BASE, #{ n: BASE * 2 }];
        fn grown(list, n) { n += 1; list.push(n); list[1].n = 0; list }
        fn on_start(game) { print(grown(LIST, BASE)); let own = LIST; own[1].n += 1; print([own, LIST]); let BASE = 9; print(BASE); }";
    assert_eq!(start(source).prints(0.05), ["[2, #{n: 0}, 3]", "[[2, #{n: 5}], [2, #{n: 4}]]", "9"]);
    assert_says(fault_of("const LIST = [1]; fn on_turn(game) { LIST.push(2); }"), "a constant cannot be changed");
    assert_says(fault_of("const LIST = [1]; fn on_turn(game) { LIST[0] = 2; }"), "a constant cannot be changed");
}

#[test]
fn every_kind_of_value_survives_a_snapshot_in_the_store() {
    let mut game = start(
        "fn all(game) { [(), true, -5, fx(1, 3), \"é\", point(1, 2), circle(point(1, 1), 2), game.players[1], game.units()[2], game.units(), #{ k: [] }] }
         fn on_start(game) { game.store.all = all(game); }
         fn on_turn(game) { print(game.store.all == all(game)); }",
    );
    assert_eq!(game.prints(0.1), ["true", "true"]);
}

#[test]
fn a_diff_names_the_keys_of_the_store() {
    let mut game = start(
        "fn on_start(game) { game.store.scores = [3, 4]; game.players[1].store.gold = fx(1, 2); let unit = game.units()[2]; unit.store.kills = 1; }",
    );
    game.run(1);
    for (path, values) in [
        ("logic.scores[1]", "4 vs 5"),
        ("logic.@units[2].kills", "1 vs 2"),
        ("logic.@players[1].gold.fx", "0.5 vs 0.5000152587890625"),
    ] {
        let changed = state::nudge(game.world(), path).unwrap();
        let differences = state::diff(game.world(), &changed, 5).unwrap();
        assert_eq!(Vec::from_iter(differences.iter().map(ToString::to_string)), [format!("{path}: {values}")]);
    }
}

#[test]
fn chance_follows_the_seed_and_keeps_to_its_bounds() {
    let draws = |seed: u64| {
        let mut setup = setup_with(&["fn on_turn(game) { print(game.random(-1, 1)); }"], armies());
        setup.seed = seed;
        Match::start(&setup).prints(2.0)
    };
    assert_eq!(draws(1), draws(1));
    assert_ne!(draws(1), draws(2));
    assert_eq!(Vec::from_iter(std::collections::BTreeSet::from_iter(draws(1))), ["-1", "0", "1"]);
}

#[test]
fn an_error_names_its_cause_its_line_and_the_calls() {
    let fault = fault_of(
        "fn share(n) {\n  let x = 1;\n  10 / n\n}\nfn on_turn(game) {\n  share(1);\n  share(3 - game.turn);\n}",
    );
    let expected = "the logic failed in turn 3: game.rhai: line 3: the arithmetic overflows, or divides by zero\n    \
                    in share, line 3\n    in on_turn, line 7";
    assert_eq!(fault.to_string(), expected);
    for (statement, words) in [
        ("game.store.n += 1", "`+` does not work on an integer and (), which is what a key that was never set holds"),
        (
            "game.players[0].spawn(\"gunner\", 5)",
            "`place` in `player.spawn(type, place)` must be a point, a unit or an area, not an integer",
        ),
        ("game.players[0].spawn(\"gun\" + \"er\", point(1, 1))", "the rules have no unit type \"guner\""),
        ("game.units().damage(-1)", "must be from 0 to 4294967295, not -1"),
        ("game.units()[6]", "there is no index 6 in a length of 6"),
        ("[1][1]", "there is no index 1 in a length of 1"),
        ("game.units().hp", "a group has no property `hp`"),
        ("game.hp", "there is no property 'hp'"),
        ("game.store[1]", "the key must be text, not an integer"),
        ("game.kill()", "there is no function `kill (game)`"),
        ("if game.turn { }", "must be `bool`, not `i64`"),
        ("fx(40000)", "40000 does not fit in an fx"),
        ("fx(1) / 0", "divides by zero"),
        ("game.store.x = game", "the game cannot be stored"),
        ("game.store = game.players[0].store", "a store cannot be replaced"),
        ("game.after(1, \"no\" + \"where\")", "the timer needs a function `nowhere(game)`"),
        ("let f = on_start", "there is no variable `on_start`"),
        ("throw \"a\\x1b[2Jb\\u202e\"", "a [2Jb "),
    ] {
        let fault = fault_of(&format!("fn on_start(game) {{\n{statement};\n}}"));
        assert_says(&fault.cause, words);
        assert_eq!(fault.stack, [("on_start".into(), 2)], "{statement}");
    }
}

#[test]
fn a_switch_refuses_a_player_and_rounding_reaches_the_end_of_the_range() {
    let source = "fn on_start(game) { for player in game.players { switch player { 0 => 1, _ => 2 } } }";
    assert_says(fault_of(source), "a `switch` takes no player");
    assert_eq!(output_of(r#"print([round(fx("32767.9")), round(fx("-1.5")), round(fx("1.4"))]);"#), ["[32768, -1, 1]"]);
}
