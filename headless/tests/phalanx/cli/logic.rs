//! Games with logic, through the command: the three that ship, the tutorial's, and those that go wrong.

use serde_json::{Value, json};

use super::*;

const GAMES: [&str; 3] = ["hill", "defence", "mission"];

/// It holds each game's folder, as the repository does.
fn desk() -> Desk {
    let desk = Desk::new();
    for game in GAMES {
        for file in fs::read_dir(format!("{}/../games/{game}", env!("CARGO_MANIFEST_DIR"))).unwrap().map(Result::unwrap)
        {
            desk.write(&format!("games/{game}/{}", file.file_name().display()), fs::read(file.path()).unwrap());
        }
    }
    desk
}

fn printed(run: &Run) -> Vec<&str> {
    run.stderr.lines().filter(|line| line.starts_with("turn ") && line.contains(": ")).collect()
}

#[test]
fn each_game_is_short_passes_the_sync_test_and_is_won_under_rollback_on_a_poor_link() {
    let desk = desk();
    for game in GAMES {
        let options = format!("--scenario games/{game}/scenario.toml --rate 5");
        assert!(desk.read(&format!("games/{game}/{game}.rhai")).split(|byte| *byte == b'\n').count() <= 150);
        assert_eq!(desk.json(&format!("check games/{game}/scenario.toml"))["faults"], json!([]));
        desk.exits(0, &format!("synctest {options}"));
        let network = "--relay dedicated --link 200ms~60ms,5% --predict 8 --delay 0 --turn-cost 0.1";
        let played = desk.exits(0, &format!("play {options} {network} --out {game} --json"));
        let report = played.json();
        assert!(!report["winner"].is_null(), "{game}: {report}");
        assert!(game == "mission" || number(&report["players"][0]["rollbacks"]) > 0.0);
        // The replay needs no file, and it runs each turn once.
        fs::remove_dir_all(desk.path(&format!("games/{game}"))).unwrap();
        let verified = desk.exits(0, &format!("replay verify {game}/match.replay"));
        assert_eq!(printed(&played), printed(&verified));
        assert!(game == "hill" || printed(&played).len() >= 4);
    }
}

#[test]
#[cfg(unix)]
fn a_player_without_the_files_joins_each_game_and_returns_by_snapshot() {
    let check = |game: &str| {
        let desk = desk();
        let host = if game == "mission" { "--players 2" } else { "" };
        // The mission is for one, so here an idle second player holds the match open.
        if game == "mission" {
            let scenario = String::from_utf8(desk.read("games/mission/scenario.toml")).unwrap();
            let partner = "[[army]]\nplayer = 1\ntype = \"soldier\"\nat = [4.5, 31.5]\n";
            desk.write("games/mission/scenario.toml", format!("teams = [0, 0]\n{scenario}\n{partner}"));
        }
        let (serve, tickets) =
            desk.serve(&format!("--scenario games/{game}/scenario.toml {host} --bot rush --out host"));
        fs::remove_dir_all(desk.path("games")).unwrap();
        let join = format!("join {} --bot rush --out guest --console", tickets[0]);
        let first = desk.start("first", &join);
        for log in ["guest/player-1.hashlog", "host/player-0.hashlog"] {
            desk.await_turns(log, 130);
        }
        drop(first);
        let mut second = desk.start("second", &join);
        second.says("player 1 is back");
        desk.await_turns("guest/player-1.hashlog", 40);
        second.types("/leave");
        second.exits(3);
        serve.signal("INT").exits(3);
        let [all, after] = ["host/player-0.hashlog", "guest/player-1.hashlog"].map(|log| desk.hashes(log));
        let first = all.iter().position(|line| *line == after[0]).unwrap();
        assert!(first > 0 && all[first..].starts_with(&after[..40]), "{game} did not go on from a snapshot");
    };
    std::thread::scope(|scope| GAMES.into_iter().for_each(|game| drop(scope.spawn(move || check(game)))));
}

#[test]
fn bisect_names_a_key_of_the_store() {
    let desk = desk();
    desk.exits(1, "play --scenario games/hill/scenario.toml --inject-desync 1:30:logic.scores[1] --out out");
    let found = desk.exits(1, "bisect out --json").json();
    assert_eq!(
        (&found["fields"][0]["path"], &found["fields"][0]["values"]),
        (&json!("logic.scores[1]"), &json!(["0", "1"]))
    );
}

#[test]
fn an_error_ends_the_match_for_everybody_and_its_replay_repeats_it() {
    let desk = Desk::new();
    desk.write(
        "a.rhai",
        "fn spin() {\n  loop { }\n}\nfn on_turn(game) {\n  if game.turn == 7 { print(\"\\x1b[2J\"); spin(); }\n}",
    );
    let lines = "the logic failed in turn 7: a.rhai: line 2: one call can take at most 500000 steps: is there an endless loop?\n    \
                 in spin, line 2\n    in on_turn, line 5";
    let played = desk.exits(2, "play --units 20 --players 3 --logic a.rhai --out out --json");
    assert!(played.stderr.contains(lines) && printed(&played) == ["turn 7:  [2J"], "{}", played.stderr);
    let report = played.json();
    assert_eq!((&report["turns"], &report["logic_fault"], &report["winner"]), (&json!(8), &json!(lines), &Value::Null));
    assert!(report["players"].as_array().unwrap().iter().all(|it| it["final_hash"] == report["final_hash"]));
    assert!(desk.exits(0, "replay verify out/match.replay").stderr.contains(lines));
    for command in ["synctest", "tournament --bots idle,idle"] {
        assert!(desk.exits(2, &format!("{command} --units 20 --logic a.rhai")).stderr.contains(lines), "{command}");
    }
    let timed = desk.json("bench replay out/match.replay");
    assert!(number(&timed["logic_max_steps"]) > 500_000.0 && (0.0..=1.0).contains(&number(&timed["logic_share"])));
    assert!(number(&timed["logic_max_ms"]) > 0.0);
}

#[test]
fn mistakes_are_refused_with_their_file_and_line_before_a_match_starts() {
    let desk = Desk::with_scenario();
    desk.write("mode.toml", format!("\nlogic = \"logic/mode.rhai\"\n{SCENARIO}"));
    desk.write("rules.toml", format!("logic = \"gone.rhai\"\n{}", phalanx::engine::rts::Rules::BUILT_IN_TOML));
    desk.refuses("play --scenario mode.toml", "mode.toml: line 2: cannot read logic/mode.rhai");
    desk.refuses("play --rules rules.toml", "rules.toml: line 1: cannot read gone.rhai");
    desk.write("logic/mode.rhai", "fn on_turn(game) {\n  let = 1;\n}");
    desk.refuses("check mode.toml", "logic/mode.rhai: line 2: syntax error");
    desk.write("logic/mode.rhai", "\u{feff}fn on_trun(game) {\r\n  let half = 0.5;\r  nope();\r\n}");
    desk.refuses("play --scenario mode.toml", "\nerror: mode.rhai: line 2: logic has no floats");
    let faults = desk.exits(2, "check logic/mode.rhai --json").json()["faults"].clone();
    let starts = Vec::from_iter(faults.as_array().unwrap().iter().map(|fault| &fault.as_str().unwrap()[..17]));
    assert_eq!(starts, ["mode.rhai: line 1", "mode.rhai: line 2", "mode.rhai: line 3"]);

    desk.write("logic/mode.rhai", "fn on_command_buy(game, command) { }");
    desk.refuses("play --scenario mode.toml --revision 1", "which revision 1 does not know");
    for (fields, message) in [
        (r#""type": "sell""#, "no logic command \"sell\", only buy"),
        (r#""type": "buy", "value": 0.5"#, "`value` must be a whole number"),
        (r#""type": "buy", "to": [1, 1], "target": 0"#, "`logic` takes `type`, perhaps"),
    ] {
        desk.write("script", format!(r#"{{"turn": 0, "player": 0, "order": "logic", {fields}}}"#));
        desk.refuses("play --scenario mode.toml --script script", message);
    }
}

#[test]
fn the_manuals_examples_play() {
    let (desk, mut logic, mut log) = (desk(), String::new(), String::new());
    let pages = [include_str!("../../../../docs/logic-tutorial.md"), include_str!("../../../../docs/logic.md")];
    for block in pages.iter().flat_map(|page| page.split("\n```").skip(1).step_by(2)) {
        match block.split_once('\n').unwrap() {
            ("toml", text) => desk.write("flag.toml", text),
            ("rhai", text) => {
                logic += &format!("{text}\n");
                desk.write("flag.rhai", &logic);
            }
            ("json", text) if text.contains("rally") => desk.write("rally.jsonl", text),
            ("json", text) => {
                desk.write("line.jsonl", text);
                desk.exits(0, "play --scenario games/defence/scenario.toml --script line.jsonl --turns 2 --out line");
                assert_eq!(
                    desk.json("replay dump line/match.replay")[0],
                    serde_json::from_str::<Value>(&text.replace("[32, 41]", "[32.0, 41.0]")).unwrap()
                );
            }
            ("sh", commands) => {
                for command in commands.lines().filter_map(|line| line.strip_prefix("phalanx ")) {
                    let run = desk.exits(0, &command.replace("/scenario.toml", "/scenario.toml --rate 5"));
                    log += &format!("{command}\n{}{}", run.stderr, run.stdout);
                }
            }
            _ => {}
        }
    }
    for words in ["turn 0: the flag lies at [64, 64]", "on turn 40, player 0 is refused", "the logic: "] {
        assert!(log.contains(words), "{log}");
    }
    assert_eq!(log.matches(" won\n").count(), 4, "{log}");
}
