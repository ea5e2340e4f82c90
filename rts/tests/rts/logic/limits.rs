use phalanx_engine::wire;
use phalanx_rts::World;

use super::*;
use crate::assert_says;

const MOST_BYTES: u64 = 160 << 20;

#[test]
fn a_stranger_can_exhaust_no_more_than_the_limits() {
    let wide = format!("[{}]", "#{a:1},".repeat(2000));
    let hoard: String = (0..500).map(|index| format!("let v{index} = wide();")).collect();
    let cases = [
        ("loop { }", "endless loop"),
        ("for i in 0..9223372036854775807 { }", "endless loop"),
        ("let x = 0; while true { x += 1; }", "endless loop"),
        ("loop { let t = `${game.units()}`; }", "endless loop"),
        ("on_turn(game);", "endless recursion"),
        ("let s = \"x\"; loop { s += s; }", "16384 bytes of text"),
        ("let a = [1]; loop { a += a; }", "at most 4096 items"),
        ("let a = []; loop { a = [a]; }", "at most 16 deep"),
        ("let m = #{}; let k = \"k\"; loop { k += \"k\"; m[k] = 1; }", "16384 bytes of text"),
        ("list(4096, list(4096, 0));", "endless loop"),
        (&format!("{hoard} }} fn wide() {{ {wide}"), "endless loop"),
        (&format!("loop {{ take({wide}); }} }} fn take(list) {{"), "endless loop"),
        (&format!("loop {{ #{{ a: {wide}, b: game }}; }}"), "endless loop"),
        ("for i in 0..20 { game.store[`${game.turn} ${i}`] = list(1000, 0); }", "at most 262144 values"),
        ("for i in 0..9000 { game.every(9, \"on_turn\"); }", "at most 262144 values"),
        ("for i in 0..2000 { game.store[`${game.turn} ${i}`] = 1; }", "at most 4096 keys"),
        ("game.after(0, \"on_turn\"); for i in 0..9000 { }", "its steps for this turn"),
        (
            "game.units()[0].kill(); } fn on_died(game, u, k) { u.owner.spawn(u.type, u).kill();",
            "its steps for this turn",
        ),
        ("loop { game.players[0].spawn(\"walker\", point(9, 9), 10000); }", "its steps for this turn"),
        ("game.counter(game.turn, 1);", "at most 32 counters"),
        ("game.watch(`${game.turn}`, \"camp\");", "at most 64 areas"),
    ];
    for (body, words) in cases {
        let source = format!("fn on_turn(game) {{\n{body}\n}}");
        let memory = allocation_counter::measure(|| {
            let fault = fault_of(&source);
            assert_says(&fault, words);
            assert!(fault.line() <= 2 && (fault.line() == 2 || words.contains("this turn")), "{fault}");
        });
        // What a call copies in all stands for its time.
        let is_bounded =
            memory.bytes_max < MOST_BYTES && (!words.contains("endless") || memory.bytes_total < 4 * MOST_BYTES);
        assert!(is_bounded, "{body:.80} took {memory:?}");
    }
}

#[test]
fn the_deepest_logic_fits_in_the_stack_of_a_small_thread() {
    let nestings = [
        ("[", "]"),
        ("abs(", ")"),
        ("if true { ", " }"),
        ("1 + (", ")"),
        ("`${", "}`"),
        ("game.random(0, ", ")"),
        ("for i in 0..1 { ", " }"),
        ("switch 1 { 1 => ", " }"),
    ];
    let deepest = move || {
        for (open, close) in nestings {
            let source = |levels: usize| {
                format!("fn on_turn(game) {{ {}on_turn(game){} }}", open.repeat(levels), close.repeat(levels))
            };
            let most = (1..).take_while(|levels| Logic::new("a", &source(*levels)).is_ok()).last().unwrap();
            assert_says(Logic::new("a", &source(5000)).unwrap_err(), "can go 64 deep");
            for levels in [most, most / 2, 2] {
                assert_says(fault_of(&source(levels)), "endless recursion");
            }
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(deepest).unwrap().join().unwrap();
}

#[test]
fn a_turn_prints_a_hundred_lines() {
    let lines = output_of("for i in 0..500 { print(i); }");
    assert_eq!(lines[99..], ["99", "(a turn prints 100 lines, and no more)"]);
}

#[test]
fn a_snapshot_with_a_damaged_store_is_refused() {
    let mut game =
        start("fn on_start(game) { game.store.aaaa = [[7]]; game.store.bbbb = game.players[1]; game.say(\"cccc\"); }");
    game.run(1);
    let bytes = phalanx_engine::state::encode(game.world()).unwrap();
    let mut restore = |from: &[u8], to: &[u8]| {
        let at = bytes.windows(from.len()).position(|window| window == from).unwrap();
        let world = wire::decode::<World>(&[&bytes[..at], to, &bytes[at + from.len()..]].concat())
            .map_err(|it| it.to_string())?;
        game.sim.rewind(world, 1).map(drop).map_err(|it| it.to_string())
    };
    assert_eq!(restore(b"aaaa", b"aaab"), Ok(()));
    assert!(restore(b"aaaa", b"zzzz").is_err(), "the keys are out of order");
    assert!(restore(b"aaaa", &[&b"aaaa"[..], &[4, 1].repeat(1_000_000)].concat()).is_err(), "it is too deep");
    assert_says(restore(b"aaaa", b"aaaa\x04\x01").unwrap_err(), "store is wrong");
    assert_says(restore(b"bbbb\x09\x01", b"bbbb\x09\x07").unwrap_err(), "store is wrong");
    assert_says(restore(b"cccc", b"c\x1bcc").unwrap_err(), "control characters");
}
