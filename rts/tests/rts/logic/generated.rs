//! Generated programs, none of which may desync, panic or outlast its limits.

use std::cell::Cell;

use phalanx_engine::{Rng, Turn, Vectors, Workers};
use proptest::{prelude::*, test_runner::TestRunner};

use super::*;

/// Each kind of phrase, and its forms. `$x` stands for a phrase of the kind `x`, and the first form has none.
const GRAMMAR: &[(char, &[&str])] = &[
    (
        'n',
        &[
            "3",
            "0",
            "1",
            "7",
            "40",
            "game.turn % 9",
            "game.random(0, 60)",
            "($n + $n)",
            "$n * $n % 50",
            "$g.len",
            "abs($n - $n)",
            "floor(distance($p, $p))",
            "count",
            "$u.hp",
            "$l.len",
            "$o.seat",
        ],
    ),
    (
        'b',
        &[
            "true",
            "$n < $n",
            "$v == $v",
            "!($b)",
            "($b && $b)",
            "$g.is_empty()",
            "$u.is_idle",
            "$o.can_see($u)",
            "$n in 2..9",
            "$u in $g",
            "$o.spend(\"gold\", $n)",
            "$u.has_status(\"slow\")",
        ],
    ),
    (
        'p',
        &[
            "point(9, 9)",
            "point($n, $n)",
            "point(30, 15)",
            "point(-5, 900)",
            "($p + direction($n) * $n)",
            "($g.centre ?? $p)",
            "$a.centre",
        ],
    ),
    ('a', &["game.area(\"camp\")", "circle($p, $n)", "rectangle($p, $p)"]),
    ('o', &["game.players[0]", "game.players[1]", "game.creeps"]),
    ('t', &["\"gunner\"", "\"walker\"", "\"mage\"", "\"cart\"", "\"post\""]),
    (
        'g',
        &[
            "game.units()",
            "$o.units()",
            "game.units_in($a)",
            "$g.of_type($t)",
            "$g.enemies_of($o)",
            "$g.inside($a)",
            "$g.idle()",
            "$g.buildings()",
            "$g.first($n)",
            "($g + $g)",
            "$o.spawn($t, $p, $n % 6)",
            "(game.store.group ?? $g)",
            "$g.first(2).give_to($o)",
        ],
    ),
    ('u', &["known", "($g.nearest($p) ?? known)", "($o.spawn(\"hall\", $p) ?? known)", "(game.store.unit ?? known)"]),
    ('l', &["[]", "[$v, $v]", "list($n % 5, $v)", "($l + $l)", "game.store.keys()", "(game.store.list ?? $l)"]),
    (
        'v',
        &[
            "()",
            "$n",
            "$b",
            "$p",
            "$a",
            "$o",
            "$g",
            "$u",
            "$l",
            "fx($n, 7)",
            "`a${$v}`",
            "#{ k: $v }",
            "$u.store.x",
            "$o.store.x",
        ],
    ),
    (
        's',
        &[
            "count += 1;",
            "count = $n;",
            "game.store.x = $v;",
            "game.store.group = $g;",
            "game.store.unit = $u;",
            "game.store.list = $l;",
            "for u in $g.first(3) { u.store.x = $v; }",
            "game.creeps.store.x = $v;",
            "if $b { $s } else { $s }",
            "for i in 0..$n % 4 { $s }",
            "$s $s",
            "$g.attack_move($p);",
            "$g.then().move_to($p);",
            "$g.attack($u);",
            "$g.enter($u);",
            "$g.unload($p);",
            "$g.cast(\"spell\", $p);",
            "$g.build(\"hall\", $p);",
            "$g.research(\"drill\");",
            "$g.hold();",
            "$g.damage($n);",
            "$g.heal($n);",
            "$u.kill();",
            "$u.remove();",
            "$g.first(4).put_at($p);",
            "$u.give_to($o);",
            "$g.buildings().give_to($o);",
            "$g.apply_status(\"slow\", $n);",
            "$g.clear_status(\"slow\");",
            "$o.grant_research(\"drill\");",
            "$o.reveal($p, $n % 30, 1);",
            "game.spawn_deposit(\"mine\", $p);",
            "game.after(fx($n, 20), \"timer\", $v);",
            "game.cancel(\"timer\");",
            "game.watch(`w${$n % 3}`, $a);",
            "game.unwatch(\"w1\");",
            "$o.say($v);",
            "game.marker($n % 5, $p);",
            "print($v);",
            "if game.turn > 50 && $n == 7 { $o.defeat(); }",
        ],
    ),
    // One of these is in some programs.
    (
        'x',
        &[
            "loop { }",
            "loop { $s }",
            "timer(game, $v);",
            "let t = \"x\"; loop { t += t; $s }",
            "let v = $v; v.heal($v);",
            "let v = $v; let i = $v; v[i];",
            "$v + $v;",
            "game.win($v);",
            "$o.spawn($v, $v, $v);",
            "let v = $v; for i in v { $s }",
        ],
    ),
];
const HOOKS: [&str; 9] = [
    "on_start(game)",
    "on_turn(game)",
    "timer(game, value)",
    "on_died(game, unit, killer)",
    "on_spawned(game, unit)",
    "on_entered(game, unit, area)",
    "on_cast(game, caster, ability, target)",
    "on_defeated(game, player)",
    "on_command_go(game, command)",
];
const TURNS: u32 = 70;

fn phrase(kind: char, depth: u32, rng: &mut Rng) -> String {
    let forms = GRAMMAR.iter().find(|it| it.0 == kind).unwrap().1;
    let mut parts = forms[if depth == 0 { 0 } else { rng.below(forms.len() as u32) as usize }].split('$');
    let first = parts.next().unwrap().to_string();
    parts.fold(first, |text, part| match part.chars().next().unwrap() {
        '{' => text + "$" + part,
        kind => text + &phrase(kind, depth - 1, rng) + &part[1..],
    })
}

fn program(rng: &mut Rng) -> String {
    let function = |hook: &&str| {
        let mut body = Vec::from_iter((0..rng.below(4)).map(|_| phrase('s', 4, rng)));
        body.extend((rng.below(30) == 0).then(|| format!("if game.turn > 20 {{ {} }}", phrase('x', 3, rng))));
        // Hooks that set each other off must mostly come to an end.
        format!(
            "fn {hook} {{\nif game.random(0, 9) < 7 && game.turn > 0 || game.units().len > 150 {{ return; }}\n\
             let count = 0; let known = game.store.known ?? game.units()[0]; game.store.known = known;\n{}\n}}\n",
            body.join("\n")
        )
    };
    HOOKS.iter().map(function).collect::<String>().replace("game.turn > 0 ||", "game.store.known != () ||")
}

#[test]
fn no_program_desyncs_panics_or_outlasts_its_limits() {
    let (runs, faults) = (Cell::new(0), Cell::new(0));
    let result = TestRunner::new(crate::cases(150)).run(&any::<u64>(), |seed| {
        let mut rng = Rng::new(seed);
        let source = program(&mut rng);
        let setup = setup_with(&[&source], armies());
        let mut game = Match::with_workers(&setup, &Workers::new(2, Vectors::Auto).unwrap());
        let mut peer = Match::with_workers(&setup, &Workers::new(1, Vectors::Off).unwrap());
        while !game.sim.is_over() && game.sim.next_turn() < TURNS {
            let (before, turn) = (game.sim.snapshot().unwrap(), game.sim.next_turn());
            match rng.below(12) {
                // A rejoin, and a wrong guess that is rolled back.
                0 => peer = Match::start(&setup),
                1..4 => {
                    peer.send(1, "go", Target::None, 0, &[4]);
                    peer.sim.step(&Turn::new(turn, std::mem::take(&mut peer.queued))).unwrap();
                }
                _ => {}
            }
            if peer.sim.next_turn() != turn {
                peer.sim.restore(&before).unwrap();
            }
            if rng.below(5) == 0 {
                game.send(0, "go", Target::None, 1, &[0, 1]);
            }
            peer.queued.clone_from(&game.queued);
            let most_steps = 1_000_000 + 32 * game.world().units_alive();
            prop_assert_eq!(game.step(), peer.step(), "turn {} of\n{}", turn, source);
            prop_assert_eq!(game.sim.events(), peer.sim.events());
            prop_assert_eq!(phalanx_engine::Game::check(game.world(), game.sim.context()), Ok(()), "{}", source);
            // The charge that exceeds the limit is counted, but its work is not done.
            let steps = game.sim.context().logic_cost().steps;
            prop_assert!(steps <= most_steps || game.world().logic_fault().is_some() && steps < most_steps + 100_000);
        }
        runs.set(runs.get() + 1);
        faults.set(faults.get() + u32::from(game.world().logic_fault().is_some()));
        Ok(())
    });
    result.unwrap();
    let (runs, faults) = (runs.get(), faults.get());
    assert!((runs / 20..runs * 2 / 3).contains(&faults), "{faults} of {runs} programs failed, which tests too little");
}
