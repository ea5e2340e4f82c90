use phalanx_engine::{Simulation, Workers};
use phalanx_rts::World;

use super::*;
use crate::assert_says;

fn refusal_of(setup: &MatchSetup<Setup>) -> String {
    Simulation::<World>::start(setup, &Workers::single()).map(drop).unwrap_err().to_string()
}

#[test]
fn what_could_desync_cannot_start() {
    let in_function = [
        ("let x = 1.5;", "logic has no floats"),
        ("let x = [1e3];", "logic has no floats"),
        ("switch 1 { 1.5 => 2, _ => 3 }", "logic has no floats"),
        ("eval(\"1\");", "logic has no `eval`"),
        ("Fn(\"f\").call();", "logic has no `"),
        ("let f = |x| x;", "syntax error"),
        ("this.x = 1;", "logic has no `this`"),
        ("try { } catch { }", "logic has no `try`"),
        ("import \"other\";", "logic has no modules"),
        ("global::X", "syntax error"),
        ("f!();", "cannot lend its variables"),
        ("\"text\"[1..2];", "a range can stand only after `in`"),
        ("#{ a: [1..2] };", "a range can stand only after `in`"),
        ("#{ a: Fn(\"f\"), b: 1 };", "logic has no `Fn`"),
        ("#{ a: -0.5 };", "logic has no floats"),
        ("let = 3;", "syntax error"),
        (&format!("let {} = 1;", "x".repeat(65)), "a name can have at most 64 letters"),
        (&format!("switch 5 {{ {}7..99 => 1 }}", "7..99 | ".repeat(256)), "at most 256 cases"),
    ];
    let outside = [
        ("let count = 0;", "a variable outside a function would be forgotten"),
        ("print(1);", "only `fn` and `const` can stand outside"),
        ("const X = 1 / 0;", "divides by zero"),
        ("const X = print(1);", "a constant cannot use `print(value)`"),
        ("const X = spin(); fn spin() { loop { } }", "is there an endless loop?"),
        ("fn contains(a, b) { }", "no function can have that name"),
    ];
    let sources = in_function.map(|(body, words)| (format!("fn f() {{\n{body}\n}}"), words));
    for (source, words) in
        sources.into_iter().chain(outside.map(|(line, words)| (format!("// A comment\r\n{line}"), words)))
    {
        let error = match Logic::new("game.rhai", &source) {
            Err(error) => error.to_string(),
            Ok(_) => refusal_of(&setup_with(&[&source], armies())),
        };
        assert_says(&error, "game.rhai: line 2: ");
        assert_says(&error, words);
    }
}

#[test]
fn every_mistake_is_listed_with_its_line() {
    let lines = [
        ("fn on_trun(game) { }", "`on_trun` is no hook: did you mean `on_turn(game)`?"),
        ("fn onStart(game) { }", "did you mean `on_start(game)`?"),
        ("fn on_died(game, unit) { }", "this hook is `on_died(game, unit, killer)`"),
        ("fn on_explosion(game) { }", "is no hook, and nothing calls it"),
        ("fn on_command_buy(game) { }", "a command's hook is `on_command_buy(game, command)`"),
        ("fn a(game) { game.sey(1); }", "there is no function `sey`: did you mean `say`?"),
        ("fn b(game) { a(); }", "this does not fit `a(game)`"),
        ("fn c(game) { game.units().heal(); }", "this does not fit `units.heal(amount)`"),
        ("fn d(game) { game.units.len }", "`units` is a function: write `audience.units()`"),
        ("const LIMIT = 1; fn e(game) { LIMT }", "there is no variable `LIMT`: did you mean `LIMIT`?"),
        (
            "fn f(game) { game.store.score = 0; game.store.scroe += 1; }",
            "nothing sets such a key: did you mean `score`?",
        ),
        ("fn g(game) { game.players[0].spawn(\"guner\", point(1, 1)); }", "the rules have no unit type \"guner\""),
        ("fn h(game) { game.watch(\"cmap\"); }", "the map has no area \"cmap\""),
        ("fn i(game) { game.after(1, \"a\", 5); }", "the timer needs a function `a(game, value)`"),
        ("fn j(game) { game.objective(\"x\", \"won\"); }", "not \"won\""),
        ("fn win(game) { game.win(0); }", "would call the file's own `fn win`"),
        ("fn k(game) { timestamp() }", "there is no function `timestamp`"),
        ("fn m(game) { game.score = 1; }", "the game has no `score`: keep it in `game.store.score`"),
        ("fn n(unit) { unit.type == \"Gunner\" }", "this type is \"gunner\""),
        ("fn o(unit) { \"guner\" != unit.type }", "the rules have no unit type \"guner\""),
        ("fn p(unit) { switch unit.owner { 0 => 1, _ => 2 } }", "a `switch` takes no player"),
        ("fn q(game) { game.spawn(\"gunner\", point(1, 1)); }", "did you mean `player.spawn(type, place)`?"),
        ("fn r(game) { game.after(1, a); }", "give a timer its name as \"a\""),
        ("fn s(unit) { unit.n(); }", "write `n(...)` without the dot"),
        ("fn l(game) { 0.5 }", "logic has no floats"),
    ];
    let errors = setup_with(&[&lines.map(|it| it.0).join("\n")], armies()).game.check_logic();
    assert_eq!(Vec::from_iter(errors.iter().map(|it| it.line)), Vec::from_iter(1..=lines.len()), "{errors:#?}");
    for (error, (_, words)) in errors.iter().zip(lines) {
        assert_says(error, words);
    }
}

#[test]
fn logic_that_was_not_read_or_is_too_new_is_refused_and_never_ignored() {
    let mut setup = setup_with(&[""], armies());
    assert_says(refusal_of(&in_revision(1, setup.clone())), "which revision 1 does not know");
    setup.game.rules.logic.clear();
    assert_says(refusal_of(&setup), "the ability \"spell\" has no `effects`");
    setup.game.rules = Rules::from_toml(&rules_text(&format!("logic = \"a.rhai\"{KEYS}"))).unwrap();
    assert_says(refusal_of(&setup), "a.rhai: line 1: it has not been read");
    let twice = setup_with(&["fn on_command_a(game, command) { }"; 2], armies());
    assert_says(refusal_of(&twice), "second.rhai: line 1: an earlier file has the command `a` too");
    assert_says(Logic::new("a", &" ".repeat(300_000)).unwrap_err(), "at most 256 KiB");
}
