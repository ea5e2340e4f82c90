//! `watch`, without a browser. `viewer/browser/` tests the page.

use phalanx::engine::Rng;
use serde_json::{Value, json};

use super::{Desk, job::eventually, number, tab::Tab};

#[track_caller]
fn assert_shows_hash(tab: &mut Tab, log: &[String], turn: usize) {
    let head = tab.frame_at(json!({"played": turn + 1})).head;
    assert_eq!(head["hash"], log[turn].split(' ').nth(1).unwrap(), "turn {turn}");
}

#[test]
fn every_turn_has_its_logged_hash_and_its_effects_however_it_is_reached() {
    let desk = Desk::new();
    desk.exits(0, "play --units 200 --turns 520 --out out");
    let (viewer, log) = (desk.watch("watch", "out/match.replay"), desk.hashes("out/player-0.hashlog"));
    let ((mut jumper, welcome), (mut walker, _)) = (viewer.tab(""), viewer.tab(""));
    let mut rng = Rng::new(1);
    let turns = [519, 0, 100, 99, 98, 200, 199, 199].into_iter().chain((0..30).map(|_| rng.below(520) as usize));
    for turn in turns {
        assert_shows_hash(&mut jumper, &log, turn);
    }
    assert_eq!(jumper.frame(json!({"played": u32::MAX})).head["played"], 520);

    let walked: Vec<_> = (380..=500).map(|played| walker.frame_at(json!({"played": played}))).collect();
    assert!(walked.iter().flat_map(|frame| frame.effects()).any(|(_, [kind, ..])| *kind == 4), "no death");
    for (index, walked) in walked.iter().enumerate().rev() {
        let jumped = jumper.frame_at(json!({"played": 380 + index}));
        assert_eq!((jumped.effects(), &jumped.head["log"]), (walked.effects(), &walked.head["log"]), "{index}");
    }

    let frame = jumper.frame_at(json!({"played": 301, "from": 296}));
    for (turn, axes) in [(295, [0, 1]), (300, [2, 3])] {
        let units = desk.json(&format!("replay units out/match.replay --turn {turn}"));
        assert!(!frame.sprites().is_empty());
        assert_eq!(units.as_array().unwrap().len(), frame.sprites().len());
        for (unit, (points, bytes)) in units.as_array().unwrap().iter().zip(frame.sprites()) {
            let [x, y] = axes.map(|axis| f64::from(points[axis]) / number(&welcome["steps"]));
            assert!((x - number(&unit["x"])).hypot(y - number(&unit["y"])) < 0.01, "{unit} at {x}, {y}");
            assert_eq!(unit["player"], bytes[1] & 15);
        }
    }
}

#[test]
fn a_players_view_has_their_fog_and_a_click_has_the_units_orders() {
    let desk = Desk::with_scenario();
    let order = r#""turn": 0, "units": "0", "player": 0"#;
    desk.write(
        "script",
        format!(
            r#"{{{order}, "order": "move", "to": [9, 1]}}
            {{{order}, "order": "patrol", "to": [1, 3], "queued": true}}
            {{"turn": 1, "player": 1, "units": "4", "order": "hold"}}"#
        ),
    );
    desk.exits(0, "play --scenario pass.toml --script script --turns 20 --out out");
    let viewer = desk.watch("watch", "out/match.replay");
    let (mut tab, welcome) = viewer.tab("");
    let (all, own) = (tab.frame_at(json!({"played": 5})), tab.frame_at(json!({"played": 5, "eye": 1})));
    assert_eq!((all.sprites().len(), all.fog.len(), all.head["log"].as_array().unwrap().len()), (6, 0, 3));
    assert_eq!((own.sprites().len(), own.effects().len()), (2, 0));
    assert_eq!(own.head["log"], json!([{"turn": 1, "player": 1, "text": "hold · unit 4"}]));
    let is_lit = Vec::from_iter(own.fog.chunks(16).map(|block| block[0] != 0));
    assert_eq!(is_lit, [false, false, false, true, true]);
    assert!(tab.frame(json!({"played": 5, "eye": 1, "fog": own.head["fog"]})).fog.is_empty());

    let [.., x, y] = all.sprites()[0].0.map(|part| f64::from(part) / number(&welcome["steps"]));
    let unit = tab.frame(json!({"played": 5, "pick": [x, y, 0.1], "fields": true})).head["unit"].take();
    assert_eq!(
        (&unit["id"], &unit["living"]["orders"]),
        (&json!(0), &json!(["move to 9, 1", "patrol to 1, 3", "patrol to 9, 1"]))
    );
    assert!(unit["living"]["fields"].as_array().unwrap().contains(&json!(["units.hp[0]", "40"])), "{unit}");
    assert!(tab.frame(json!({"played": 5, "pick": [x, y, 0.1], "eye": 1})).head["unit"].is_null());
    assert!(tab.frame(json!({"played": 5, "selected": 0, "eye": 1})).head["unit"]["living"].is_null());
    assert!(tab.frame(json!({"played": 5, "selected": u32::MAX, "eye": 200})).head["unit"]["living"].is_null());
}

#[test]
fn the_charts_and_marks_follow_the_match_and_stay_bounded() {
    let desk = Desk::new();
    desk.write("script", r#"{"turn": 3900, "player": 1, "order": "resign"}"#);
    desk.exits(0, "play --scenario skirmish --bots boom,rush --rate 5 --turns 1200 --out war");
    desk.exits(0, "play --units 4 --script script --rate 5 --turns 4000 --out peace");
    let viewer = desk.watch("watch", ".");
    let war = viewer.tab("?replay=war/match.replay").0.whole_timeline()["statistics"].take();
    let most = |line: &Value| line.as_array().unwrap().iter().filter_map(Value::as_f64).fold(0.0, f64::max);
    assert_eq!(war["army"][0][0], 0);
    assert!(most(&war["army"][1]) >= 3.0 && most(&war["income"][0]) > 300.0 && most(&war["apm"][0]) > 5.0, "{war}");
    assert!(number(&war["battles"][0]["first"]) > 300.0 && most(&war["deaths"]) > 0.0, "{war}");

    let peace = viewer.tab("?replay=peace/match.replay").0.whole_timeline();
    let played = peace["statistics"]["played"].as_array().unwrap();
    assert_eq!((played.len(), played.last(), &peace["result"]), (392, Some(&json!(3901)), &json!("won by idle (0)")));
    assert_eq!(peace["statistics"]["marks"], json!([{"turn": 3900, "player": 1, "kind": "drop", "text": "resigns"}]));
    assert_eq!(peace["statistics"]["battles"], json!([]));
}

#[test]
fn a_folder_lists_its_replays_and_each_bad_one_plays_as_far_as_it_can() {
    let desk = Desk::new();
    desk.exits(0, "play --units 60 --turns 110 --out outside");
    desk.exits(1, "play --units 60 --inject-desync 0:25:units.hp[3] --out in/faulty");
    let mut bytes = desk.read("outside/match.replay");
    let in_last_turns = bytes.len() - 12;
    desk.write("in/cut.REPLAY", &bytes[..in_last_turns]);
    bytes[in_last_turns] ^= 1;
    desk.write("in/damaged.replay", bytes);
    desk.write("in/junk.replay", "junk");
    let viewer = desk.watch("watch", "in");
    let listing = viewer.request("/replays", "Host: localhost");
    let listing: Value = serde_json::from_str(listing.split_once("\r\n\r\n").unwrap().1).unwrap();
    let replays = listing["replays"].as_array().unwrap();
    assert_eq!((replays.len(), &replays[3]["error"]), (4, &json!("this is not a Phalanx replay")));

    let warnings = ["cut short after 100 turns", "damaged after turn 99", "diverges in turns 20 to"];
    for (replay, warning) in replays.iter().zip(warnings) {
        let name = replay["name"].as_str().unwrap().replace('\\', "%5C");
        let (mut tab, _) = viewer.tab(&format!("?replay={name}"));
        let timeline = tab.whole_timeline();
        assert!(matches!(&timeline["warnings"].as_array().unwrap()[..], [it] if it.to_string().contains(warning)));
        assert!(number(&timeline["length"]) > 25.0);
        assert_eq!(tab.frame(json!({"played": 1000})).head["played"], timeline["length"]);
    }
    for (name, cause) in [("junk.replay", "not a Phalanx replay"), ("../outside/match.replay", "has no replay")] {
        assert!(viewer.connect(&format!("?replay={name}")).hear()["error"].to_string().contains(cause));
    }
    desk.watch("alone", "in/cut.REPLAY").job.says("warning: in/cut.REPLAY: the replay is cut short after 100 turns");
    desk.refuses("watch in/junk.replay", "not a Phalanx replay");
    desk.refuses("watch phx1.replay", "cannot read phx1.replay");
    desk.refuses("watch phx1abcdef", "the ticket is mangled");
}

#[test]
fn a_desync_marks_its_units_if_there_are_reports() {
    let desk = Desk::new();
    desk.exits(1, "play --units 60 --inject-desync 1:25:units.hp[3] --inject-desync 1:25:units.x[40] --out out");
    for arguments in [
        "out/match.replay --desync out/player-0.hashlog out/player-1.hashlog",
        "--desync out",
        "--desync out out/match.replay",
    ] {
        let viewer = desk.watch("watch", arguments);
        let (mut tab, welcome) = viewer.tab("");
        assert_eq!((&welcome["desync"]["turn"], &welcome["desync"]["units"]), (&json!(25), &json!([3, 40])));
        let frame = tab.frame_at(json!({"played": 26}));
        let marked = frame.sprites().iter().filter(|(_, bytes)| bytes[1] & 32 != 0);
        let units = desk.json("replay units out/match.replay --turn 25");
        let place = |id: usize| (number(&units[id]["x"]) * number(&welcome["steps"])).round() as u16;
        assert_eq!(Vec::from_iter(marked.map(|(points, _)| points[2])), [place(3), place(40)]);
    }
    for seat in [0, 1] {
        desk.write(&format!("{seat}.log"), desk.read(&format!("out/player-{seat}.hashlog")));
    }
    let desync = desk.watch("watch", "out/match.replay --desync 0.log 1.log").tab("").1["desync"].take();
    assert!(desync["turn"] == 25 && desync["notes"].to_string().contains("no unit is marked"), "{desync}");

    desk.exits(0, "play --units 8 --turns 30 --out other");
    desk.refuses("watch other/match.replay --desync 0.log 1.log", "the files of --desync are of match");
    desk.refuses("watch --desync other", "do not differ");
    desk.refuses("watch out --desync 0.log 1.log", "needs a replay file");
}

#[test]
fn only_its_own_page_is_served_and_only_so_many_tabs() {
    let desk = Desk::new();
    desk.exits(0, "play --units 4 --turns 5 --out out");
    let viewer = desk.watch("watch", "out/match.replay");
    let own = format!("Host: {0}\r\nOrigin: http://{0}", viewer.address);
    for headers in [&*own, "Host: LOCALHOST:9", "Host: [::1]:9"] {
        let response = viewer.request("/", headers);
        assert!(response.starts_with("HTTP/1.1 200") && response.contains("default-src 'self'"), "{response}");
    }
    let hosts = ["example.org", "localhost.example.org", "192.0.2.1", "example.org@localhost"];
    let origins = ["http://example.org", "null", "http://localhost:1"].map(|it| format!("localhost\r\nOrigin: {it}"));
    for host in hosts.map(String::from).into_iter().chain(origins) {
        for path in ["/", "/socket", "/main.js"] {
            assert!(viewer.request(path, &format!("Host: {host}")).starts_with("HTTP/1.1 403"), "{path} {host}");
        }
    }
    for (kind, status) in [("image", "403"), ("document", "200")] {
        let headers = format!("Host: localhost\r\nSec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: {kind}");
        assert!(viewer.request("/", &headers).starts_with(&format!("HTTP/1.1 {status}")), "{kind}");
    }
    assert!(viewer.request("/..%2FCargo.toml", &own).starts_with("HTTP/1.1 404"));
    desk.is_refused(&format!("watch out/match.replay --listen {}", viewer.address), "the port is busy");

    let mut tabs = Vec::from_iter((0..16).map(|_| viewer.tab("").0));
    assert!(viewer.connect("").hear()["error"].to_string().contains("at most 16 tabs"));
    tabs[0].say(json!({"ask": "frame", "played": -1}));
    assert!(tabs[0].hear()["error"].to_string().contains("malformed"));
    eventually(|| viewer.connect("").hear()["welcome"].is_object().then_some(()));
}

#[test]
fn a_live_match_is_shown_from_the_lobby_or_from_a_late_start_and_stays_after_its_end() {
    let desk = Desk::new();
    let (serve, tickets) = desk.serve("--bot random --turns 100000 --rate 60 --out host");
    let early = desk.watch("early", String::from_utf8(desk.read("tickets.spectators")).unwrap().trim());
    let mut first_tab = early.connect("");
    assert!(first_tab.hear()["waiting"].is_string());
    serve.says("a spectator");
    let mut guest = desk.start("guest", &format!("join {} --console --name guest", tickets[0]));
    let welcome = first_tab.welcome();
    assert_eq!((&welcome["live"], &welcome["players"][1]["name"]), (&json!(true), &json!("guest")));

    desk.await_turns("host/player-0.hashlog", 240);
    let late = desk.watch("late", "tickets.spectators");
    let (mut late_tab, _) = late.tab("");
    let joined = number(&late_tab.timeline()["available"]);
    eventually(|| (number(&late_tab.timeline()["available"]) > joined.max(240.0) + 20.0).then_some(()));
    guest.types("/resign");
    for (mut tab, is_early) in [(first_tab, true), (late_tab, false)] {
        let timeline = tab.whole_timeline();
        let [first, length] = ["first", "length"].map(|key| number(&timeline[key]) as usize);
        assert!(timeline["result"] == "won by random (0)" && (first == 0 || !is_early), "{timeline}");
        desk.await_turns("host/player-0.hashlog", length);
        let log = desk.hashes("host/player-0.hashlog");
        for turn in [length - 1, first, (first + length) / 2] {
            assert_shows_hash(&mut tab, &log, turn);
        }
    }
}

#[test]
fn a_building_in_the_fog_is_named_as_it_was_last_seen() {
    let desk = Desk::new();
    let army =
        |player: u8, kind: &str, x: u8| format!("[[army]]\nplayer = {player}\ntype = {kind:?}\nat = [{x}, 20]\n");
    desk.write(
        "open.map",
        format!("type octile\nheight 40\nwidth 80\nmap\n{}", format!("{}\n", ".".repeat(80)).repeat(40)),
    );
    desk.write("a.toml", format!("map = 'open.map'\n{}{}", army(0, "worker", 55), army(1, "house", 60)));
    desk.write("script", r#"{"turn": 1, "player": 0, "order": "move", "units": [0], "to": [5, 20]}"#);
    desk.exits(0, "play --scenario a.toml --script script --turns 200 --out out");
    let viewer = desk.watch("watch", "out/match.replay");
    let mut tab = viewer.tab("").0;
    tab.whole_timeline();
    let house = tab.frame(json!({"played": 200, "eye": 0, "pick": [60, 20, 1]})).head["unit"]["living"].take();
    assert_eq!((&house["type"], &house["player"], &house["remembered"]), (&json!("house"), &json!(1), &json!(true)));
    assert!(desk.exits(2, "watch --desync missing").stderr.contains("--desync: cannot read missing"));
}
