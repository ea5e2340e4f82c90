//! Codes, the hub and its fleet, on loopback. `tools/check-nats` has what needs a network of its own.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use super::{job::Job, *};

/// Returns its port too.
fn start_hub<'a>(desk: &'a Desk, options: &str) -> (Job<'a>, String) {
    fs::remove_file(desk.path("hub")).ok();
    let hub = desk.start("hub", &format!("hub --hub-file hub {options}"));
    (hub, desk.await_text("hub").trim().rsplit_once(':').unwrap().1.into())
}

fn fetch(job: &Job<'_>, page: &str) -> String {
    job.says("/metrics\n");
    let log = job.text("err");
    let mut stream = TcpStream::connect(log.split_once("http://").unwrap().1.split_once('/').unwrap().0).unwrap();
    write!(stream, "GET {page} HTTP/1.0\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn a_guest_joins_by_a_code_and_the_match_outlasts_the_hub_and_the_host() {
    let desk = Desk::new();
    let (hub, port) = start_hub(&desk, "--listen 127.0.0.1:0");
    let line = desk.await_text("hub");
    let (serve, _) = desk.serve("--hub hub --code-file code --bot idle --turns 600 --out host");
    let code = desk.await_text("code").to_lowercase().replace('-', " ");
    let guest = desk.start("guest", &format!("join {code} --hub {line} --bot idle --out guest"));
    desk.await_turns("guest/player-1.hashlog", 20);
    hub.signal("TERM").exits(0);
    desk.await_turns("guest/player-1.hashlog", 60);
    let _hub = start_hub(&desk, &format!("--listen 127.0.0.1:{port}"));
    assert_eq!(desk.await_text("hub"), line);
    desk.await_turns("guest/player-1.hashlog", 200);
    drop(serve);
    guest.says("the match goes on at another");
    let (back, guest) = (desk.start("back", "join code --hub hub --bot idle --out host").exits(0), guest.exits(0));
    assert_eq!(back.json()["players"][0]["path"], "direct");
    desk.assert_one_match(&[("host", &back), ("guest", &guest)], 600);
}

#[test]
fn a_wrong_code_or_hub_says_what_is_wrong() {
    let desk = Desk::new();
    let (hub, port) = start_hub(&desk, "--listen 127.0.0.1:0 --metrics 0");
    desk.refuses("join 0000-0000-0001 --hub hub", "the code is mistyped: one of its");
    desk.refuses("join 0000-0000 --hub hub", "it has 8 letters and digits");
    desk.refuses("join 0000-0000-0000", "a code needs a hub");
    desk.refuses("serve --code-file code", "--code-file needs a hub");
    desk.refuses("join 0000-0000-0000 --hub a@b", "this is not a hub's line");
    desk.is_refused("join 0000-0000-0000 --hub hub", "the hub knows no match with this code");
    desk.is_refused(&format!("join 0000-0000-0000 --hub {}@127.0.0.1:{port}", "a".repeat(52)), "it is another hub");
    desk.is_refused("serve --on-fleet --hub hub", "no relay with room");
    desk.write("key", "sixteen bytes or more");
    desk.refuses("relay --hub hub --fleet-key key", "does not know this fleet key");
    desk.refuses("hub --hub-file key", "holds no hub's line");
    assert!(fetch(&hub, "/metrics").contains("\nphalanx_hub_unknown_codes_total 1\n"));
}

#[test]
fn a_fleet_keeps_its_matches_when_a_relay_is_stopped_and_when_one_is_killed() {
    let desk = Desk::new();
    desk.write("key", "sixteen bytes or more\r\n");
    let _hub = start_hub(&desk, "--listen 127.0.0.1:0 --fleet-key key");
    let start_relay = |name| {
        let relay = desk.start(name, "relay --hub hub --fleet-key key --metrics 0");
        relay.says("enlisted");
        relay
    };
    let first = start_relay("first");
    assert!(fetch(&first, "/health").ends_with("ok\n"));
    desk.exits(0, "serve --on-fleet --hub hub --units 60 --turns 400 --code-file code --ticket-file tickets");
    desk.exits(0, "serve --on-fleet --hub hub --units 60 --turns 20 --players 1 --visible --code-file lobby");
    let (ann, bob) = (
        desk.start("ann", "join code --hub hub --seat 0 --out ann"),
        desk.start("bob", "join tickets --seat 1 --out bob"),
    );
    desk.await_turns("ann/player-0.hashlog", 40);
    let second = start_relay("second");
    assert_eq!(first.signal("TERM").exits(0).json(), serde_json::json!({ "handed_on": 2, "lost_lobbies": 0 }));

    let listed = desk.json("matches --hub hub --no-lan")["matches"].clone();
    assert_eq!(
        (listed[0]["code"].as_str(), &listed[0]["ticket"]),
        (Some(desk.await_text("lobby").trim()), &Value::Null)
    );
    desk.exits(0, "join lobby --hub hub");
    desk.await_turns("ann/player-0.hashlog", 160);
    let _third = start_relay("third");
    drop(second);
    let (ann, bob) = (ann.exits(0), bob.exits(0));
    desk.assert_one_match(&[("ann", &ann), ("bob", &bob)], 400);
    for player in [ann, bob].map(|run| run.json()["players"][0].clone()) {
        assert_eq!((&player["relay_changes"], &player["commands_run"]), (&2.into(), &player["commands_sent"]));
    }
}

#[test]
fn the_options_for_browsers_name_what_is_wrong_and_a_link_stays_with_its_ticket() {
    let desk = Desk::new();
    desk.write("notes", "a letter");
    let serve = "serve --listen 127.0.0.1:0 --web 127.0.0.1:0";
    desk.refuses(&format!("{serve} --site example.org"), "the URL of a folder");
    desk.refuses(&format!("{serve} --site https://example.org --link-file notes"), "is not overwritten");
    desk.refuses(&format!("{serve} --web-cert notes --web-key notes"), "notes: it holds no certificate");
    desk.refuses("serve --listen 127.0.0.1:0 --site https://example.org", "--site needs a hub");
    let (relay, tickets) = desk.serve("--web 127.0.0.1:0 --site https://example.org/game/index.html");
    let link = desk.await_text("tickets.links");
    assert!(link.starts_with(&format!("https://example.org/game/play.html#join={}&at=", tickets[0])), "{link}");
    relay.says("listening on");
    assert!(!relay.text("err").contains(&tickets[0]));
}
