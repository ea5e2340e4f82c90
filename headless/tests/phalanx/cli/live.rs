//! `serve` and `join`, as separate processes on loopback.

use std::{fs::File, net::UdpSocket};

use serde_json::{Value, json};

use super::{Desk, job::eventually, number};

#[track_caller]
fn assert_replay_of(desk: &Desk, folder: &str, report: &Value) {
    let verified = desk.json(&format!("replay verify {folder}/match.replay"));
    assert_eq!((&verified["final_hash"], &verified["complete"]), (&report["final_hash"], &json!(true)), "{folder}");
}

/// Waits until a replay that is still being written has this many turns.
fn await_recorded(desk: &Desk, folder: &str, turns: u32) {
    eventually(|| {
        let info: Value =
            serde_json::from_str(&desk.run(&format!("replay info {folder}/match.replay --json")).stdout).ok()?;
        (number(&info["turns"]) >= f64::from(turns)).then_some(())
    });
}

#[test]
fn a_hosted_match_needs_only_the_ticket_and_strangers_each_get_their_own_answer() {
    let desk = Desk::new();
    let (serve, tickets) = desk.serve("--bot random --turns 100000 --spectator-file watchers --out host");
    let (ticket, watchers) = (&tickets[0], String::from_utf8(desk.read("watchers")).unwrap());
    desk.is_refused(&format!("join {watchers}"), "this ticket is for spectators");
    desk.refuses(&format!("join {}", &ticket[..ticket.len() - 1]), "the ticket is mangled");
    let mut guest = desk.start("guest", &format!("join {ticket} --out guest --console --name \u{1b}[2J"));
    let watcher = desk.start("watcher", &format!("join {watchers} --spectate --out watcher"));
    guest.says("playing from turn 0");
    desk.is_refused(&format!("join {ticket}"), "the match is full");

    watcher.says("joined as");
    guest.types("good luck");
    watcher.says("player 1 (\\u{1b}[2J) says: good luck");
    guest.types("/pause");
    watcher.says("player 1 pauses the match");
    guest.types(" /Resume\r");
    desk.await_turns("guest/player-1.hashlog", 60);
    guest.types("/resign");

    let reports = [serve, guest, watcher].map(|job| job.exits(0).json());
    for (report, folder) in reports.iter().zip(["host", "guest", "watcher"]) {
        assert_eq!((&report["winner"], &report["final_hash"]), (&json!(0), &reports[0]["final_hash"]));
        assert_replay_of(&desk, folder, report);
    }
    assert!(desk.hashes("host/player-0.hashlog") == desk.hashes("guest/player-1.hashlog"));
    assert!(number(&reports[1]["players"][0]["bytes_up_per_s"]) > 0.0 && reports[1]["players"][0]["player"] == 1);

    desk.write("script", desk.exits(0, "replay dump guest/match.replay").stdout);
    assert_eq!(desk.json("play --units 60 --turns 100000 --script script")["final_hash"], reports[0]["final_hash"]);
}

#[test]
fn a_killed_player_takes_its_seat_back_and_ends_with_a_whole_replay() {
    let desk = Desk::new();
    let (serve, tickets) = desk.serve("--bot idle --turns 100000 --out host");
    let join = format!("join {} --out guest --console", tickets[0]);
    let first = desk.start("first", &join);
    // Past the first 4 s, or 80 turns, a return is by snapshot. The relay goes by the hashes that the host has sent it.
    await_recorded(&desk, "guest", 100);
    desk.await_turns("guest/player-1.hashlog", 100);
    desk.await_turns("host/player-0.hashlog", 120);
    desk.refuses(&format!("join {} --spectate --out guest", tickets[0]), "another process is using guest");
    drop(first);
    let kept = desk.json("replay verify guest/match.replay");
    assert!(kept["complete"] == false && number(&kept["turns"]) >= 100.0, "{kept}");
    let mut second = desk.start("second", &join);
    second.says("player 1 is back");
    second.types("/resign");
    let report = second.exits(0).json();
    assert_eq!(serve.exits(0).json()["final_hash"], report["final_hash"]);
    assert_replay_of(&desk, "guest", &report);

    let [all, before, after] =
        ["host/player-0.hashlog", "guest/player-1.hashlog.1", "guest/player-1.hashlog"].map(|log| desk.hashes(log));
    assert!(before.len() >= 100 && all.starts_with(&before));
    assert!(!after.is_empty() && after.len() < all.len() && all.ends_with(&after), "it did not start from a snapshot");
}

#[test]
fn when_the_relay_dies_everyone_is_told_and_keeps_their_replay() {
    let desk = Desk::new();
    let (serve, tickets) = desk.serve("--turns 100000 --drop-after 4");
    let players = ["a", "b"].map(|name| desk.start(name, &format!("join {} --out {name}", tickets[0])));
    for player in &players {
        player.says("playing");
    }
    for name in ["a", "b"] {
        await_recorded(&desk, name, 1);
    }
    drop(serve);
    for (player, name) in players.into_iter().zip(["a", "b"]) {
        let run = player.exits(3);
        assert!(run.stderr.contains("an outage: nothing came from the relay for 6 s"), "{}", run.stderr);
        assert_replay_of(&desk, name, &run.json());
    }
    desk.refuses("serve --listen 127.0.0.1:0 --out a", "match.replay already exists");
}

#[test]
fn one_match_breaks_off_and_the_other_is_played_out_and_recorded() {
    let desk = Desk::new();
    // Neither match can reach its turn limit, so each ends only as the test ends it.
    let (serve, tickets) = desk.serve("--matches 2 --turns 100000 --out relay");
    let join = |name, number: usize| desk.start(name, &format!("join {} --bot idle --console", tickets[number]));
    let (mut quitters, stayer, mut loser) = ([join("a", 0), join("b", 0)], join("stayer", 1), join("loser", 1));
    for quitter in &mut quitters {
        quitter.says("playing");
        quitter.types("/leave");
    }
    serve.says("no player is left");
    loser.says("playing");
    loser.types("/resign");
    let (played, relayed) = (stayer.exits(0).json(), serve.exits(3).json());
    assert_eq!(
        (&relayed["matches"][0]["result"], &relayed["matches"][1]["final_hash"]),
        (&json!("broken off"), &played["final_hash"])
    );
    assert_replay_of(&desk, "relay/match-1", &played);
}

#[test]
fn serve_refuses_a_busy_port_and_a_file_that_is_not_its_own() {
    let (desk, taken) = (Desk::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let serve = format!("serve --units 20 --listen {}", taken.local_addr().unwrap());
    desk.is_refused(&format!("{serve} --ticket-file tickets"), "the port is busy");
    assert!(!desk.path("tickets").exists());
    desk.write("notes", "my notes");
    desk.refuses(&format!("{serve} --ticket-file notes"), "holds no tickets");
}

#[test]
fn a_saved_match_goes_on_with_a_joiner_who_has_no_file() {
    let desk = Desk::new();
    desk.exits(0, "play --units 60 --players 1 --turns 300 --out old");
    let (serve, tickets) = desk.serve("--resume old/match.replay --at 279 --out relay");
    let report = desk.start("guest", &format!("join {} --out guest", tickets[0])).exits(0).json();
    assert_eq!((&report["turns"], &report["final_hash"]), (&json!(300), &serve.exits(0).json()["final_hash"]));
    for folder in ["relay", "guest"] {
        assert_replay_of(&desk, folder, &report);
    }
    assert_eq!(desk.hashes("guest/player-0.hashlog").len(), 20);
}

#[test]
fn bots_of_a_skirmish_play_live_on_the_teams_that_they_chose() {
    let desk = Desk::new();
    let (serve, tickets) = desk.serve("--scenario skirmish --players 3 --turns 100000 --rate 120 --bot idle");
    let join = |name| desk.start(name, &format!("join {} --bot {name} --team 4 --out {name} --console", tickets[0]));
    let mut rush = join("rush");
    rush.says("joined as player 1");
    let mut boom = join("boom");
    // How many turns that takes depends on the delay, and so on the machine.
    eventually(|| {
        // The tools refuse the file itself while its player is in the match.
        desk.write("copy.replay", std::fs::read(desk.path("rush/match.replay")).ok()?);
        let dump = desk.run("replay dump copy.replay").stdout;
        let lines = dump.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        (lines.filter(|line| line["player"] == 1 && line["order"].is_string()).count() > 5).then_some(())
    });
    rush.types("/resign");
    boom.types("/resign");
    let [rush, boom] = [rush, boom].map(|job| job.exits(0).json());
    assert_eq!([&rush["final_hash"], &boom["final_hash"]], [&serve.exits(0).json()["final_hash"]; 2]);
    assert!(number(&rush["players"][0]["commands_run"]) > 5.0);
    let replay = phalanx::replays::Reader::open(File::open(desk.path("rush/match.replay")).unwrap()).unwrap();
    assert_eq!(replay.setup::<phalanx::engine::rts::World>().unwrap().teams(), [0, 1, 1]);
}

#[test]
fn a_referee_carries_players_who_predict_and_serves_a_rejoin() {
    let desk = Desk::new();
    let (serve, tickets) = desk.serve("--referee --turns 100000 --out relay");
    let join = |name: &str, options: &str| format!("join {} --out {name} --console {options}", tickets[0]);
    let stayer = desk.start("stayer", &join("stayer", "--bot idle"));
    stayer.says("joined as player 0");
    let crasher = desk.start("crasher", &join("guest", "--predict 8 --delay 0"));
    desk.await_turns("guest/player-1.hashlog", 100);
    drop(crasher);
    let mut returner = desk.start("returner", &join("guest", "--predict 8 --delay 0"));
    returner.says("playing from turn");
    returner.types("/resign");
    let reports = [serve, stayer, returner].map(|job| job.exits(0).json());
    for (report, folder) in reports.iter().zip(["relay", "stayer", "guest"]) {
        assert_eq!((&report["winner"], &report["final_hash"]), (&json!(0), &reports[0]["final_hash"]));
        assert_replay_of(&desk, folder, report);
    }
    assert!(!desk.hashes("guest/player-1.hashlog")[0].starts_with("0 "), "it did not start from a snapshot");
}
