//! Nobody loses a match or a file through no fault of theirs.

use std::{fs, time::Duration};

use phalanx::{
    OnlineMatch, OnlineOptions,
    engine::rts::World,
    net::{DropReason, Ending},
};
use serde_json::json;

use super::{Desk, job::eventually};

impl Desk {
    fn kept_tokens(&self) -> Vec<fs::Metadata> {
        let entries = fs::read_dir(self.path("state/phalanx/seats")).unwrap();
        // A file that is being written has another name for a moment.
        entries.filter_map(|entry| entry.unwrap().metadata().ok()).collect()
    }
}

#[test]
fn players_without_folders_return_to_their_own_seats_and_leave_no_token_behind() {
    let desk = Desk::new();
    let (serve, _) = desk.serve("--players 4 --bot idle --turns 100000 --drop-after 600 --late defer");
    let join = |log: &'static str, options: &str, seat: u8| {
        let job = desk.start(log, &format!("join tickets --console {options}"));
        job.says(&format!("joined as player {seat}"));
        job
    };
    let first = [join("a", "--name red", 1), join("b", "--seat 3", 3), join("c", "", 2)];
    for job in &first {
        job.says("playing from turn 0");
    }
    // Each of the four has a token, and a list of where the match may go.
    eventually(|| (desk.kept_tokens().len() == 8).then_some(()));
    #[cfg(unix)]
    assert!(desk.kept_tokens().iter().all(|it| std::os::unix::fs::MetadataExt::mode(it) & 0o077 == 0));
    drop(first);

    desk.is_refused("join tickets --name stranger", "the match is full");
    let mut again = [join("b2", "--seat 3", 3), join("c2", "", 2), join("a2", "--name red", 1)];
    for job in &mut again {
        job.says("playing from turn");
        job.types("/resign");
    }
    for job in again.into_iter().chain([serve]) {
        assert_eq!(job.exits(0).json()["winner"], 0);
    }
    assert_eq!(desk.kept_tokens().len(), 0);
}

#[test]
fn a_resumed_match_gives_each_name_its_army_and_waits_for_no_one_who_resigned() {
    let desk = Desk::new();
    desk.write("script", r#"{"turn": 5, "player": 1, "order": "resign"}"#);
    desk.exits(0, "play --units 60 --players 4 --turns 20 --script script --bots rush,idle,boom,random --out old");
    let (serve, _) = desk.serve("--resume old/match.replay --turns 40 --bot boom --out new");
    desk.is_refused("join tickets --name stranger", r#"pick seat 0 ("rush") or seat 3 ("random")"#);
    desk.is_refused("join tickets --name idle", "this seat is closed");
    let by_name = desk.start("by-name", "join tickets --name Random");
    by_name.says("joined as player 3");
    let by_seat = desk.start("by-seat", "join tickets --name heir --seat 0");
    let seats = [serve, by_name, by_seat].map(|job| job.exits(0).json()["players"][0]["player"].clone());
    assert_eq!(seats, [2, 3, 0]);
    assert_eq!(desk.json("replay info new/match.replay")["players"], json!(["heir", "idle", "boom", "Random"]));

    let played = desk.json("play --resume old/match.replay --turns 40 --out played");
    assert_eq!(Vec::from_iter(played["players"].as_array().unwrap().iter().map(|it| &it["player"])), [0, 2, 3]);
    assert_eq!(desk.json("replay verify played/match.replay")["final_hash"], played["final_hash"]);
}

#[test]
fn force_does_not_replace_the_files_of_a_running_match() {
    let desk = Desk::new();
    let playing = desk.start("play", "play --units 2 --bots idle --turns 100000000 --out played");
    desk.await_turns("played/player-0.hashlog", 1);
    let (_serve, _) = desk.serve("--matches 2 --out served");
    let _contest = desk.start("cup", "tournament --units 2 --bots idle,idle --turns 100000000 --out cup");
    eventually(|| desk.path("cup/match-0.replay").exists().then_some(()));
    for command in [
        "play --units 2 --out played",
        "play --units 2 --out served",
        "serve --units 2 --listen 127.0.0.1:0 --out played",
        "join tickets.first --out played",
        "tournament --units 2 --bots idle,idle --out cup",
    ] {
        desk.write("tickets.first", desk.read("tickets").split(|byte| *byte == b'\n').next().unwrap());
        desk.refuses(&format!("{command} --force"), "for a match that is still running");
    }
    drop(playing);
    assert_eq!(desk.json("replay info played/match.replay")["complete"], false);
    desk.exits(0, "play --units 2 --turns 5 --out played --force");
}

#[test]
fn a_fourth_divergence_is_told_to_the_player_and_fails_the_relays_run() {
    let desk = Desk::new();
    let (serve, tickets) = desk.serve("--referee --bot idle --turns 100000 --rate 60");
    let mut options = OnlineOptions::new("guest");
    options.token_folder = None;
    let mut online = OnlineMatch::<World>::join(&tickets[0], options).unwrap();
    let mut faults = 0;
    while !online.is_over() {
        let is_healed = online.poll_divergence().is_some() || faults == 0;
        if let Some(next_turn) = online.session().simulation().map(|it| it.next_turn()).filter(|_| is_healed) {
            online.session_mut().plan_fault(next_turn + 10, "units.hp[0]");
            faults += 1;
        }
        online.step().unwrap();
        online.wait(Duration::from_millis(5));
    }
    let finished = online.finish().unwrap();
    assert!(matches!(finished.ending, Ending::Dropped(DropReason::KeptDiverging(_))) && faults == 4, "{finished}");
    assert!(finished.to_string().contains("differs from the referee's"), "{finished}");

    serve.says("dropped player 1: its state differs from the referee's");
    #[cfg(unix)]
    assert_eq!(serve.signal("INT").exits(1).json()["healed"], false);
}

#[cfg(target_os = "linux")]
mod linux {
    use super::*;

    #[test]
    fn a_hangup_ends_a_match_in_good_order_unless_it_runs_under_nohup() {
        let desk = Desk::new();
        let serve = "serve --listen 127.0.0.1:0 --units 20 --players 1 --turns 40 --ticket-file";
        let plain = desk.start_in_shell("plain", "exec env --default-signal=HUP", &format!("{serve} plain"));
        let immune = desk.start_in_shell("immune", "exec nohup", &format!("{serve} immune"));
        plain.says("listening on");
        immune.says("listening on");
        let immune = immune.signal("HUP");
        assert!(plain.signal("HUP").exits(3).stderr.contains("stopped before the match was over"));
        assert_eq!(desk.json("join immune")["final_hash"], immune.exits(0).json()["final_hash"]);
    }

    /// A write past the first 2 KiB of a file then fails, as on a full disk. The log is shorter, and a replay's setup is longer.
    const SMALL_DISK: &str = "trap '' XFSZ; ulimit -f 4; exec";

    #[test]
    fn every_file_that_is_incomplete_is_named_while_the_match_goes_on() {
        let desk = Desk::new();
        let options =
            "serve --listen 127.0.0.1:0 --units 20 --players 1 --turns 100000 --ticket-file tickets --out relay";
        let serve = desk.start_in_shell("serve", SMALL_DISK, options);
        serve.says("listening on");
        let guest = desk.start_in_shell("guest", SMALL_DISK, "join tickets --out guest");
        let files = ["guest/match.replay", "guest/player-0.hashlog"];
        serve.says("warning: relay/match.replay is incomplete: File too large");
        for file in files {
            guest.says(&format!("warning: {file} is incomplete"));
        }
        let last_line = guest.signal("INT").exits(3).stderr.lines().last().unwrap().to_owned();
        assert!(last_line.starts_with("error: ") && files.iter().all(|file| last_line.contains(file)), "{last_line}");
        assert!(serve.signal("INT").exits(3).stderr.contains("error: relay/match.replay is incomplete"));

        let play = desk.start_in_shell("play", SMALL_DISK, "play --units 20 --turns 60 --out played").exits(3);
        let last_line = play.stderr.lines().last().unwrap();
        assert!(
            ["match.replay", "player-0.hashlog", "player-1.hashlog"].iter().all(|it| last_line.contains(it)),
            "{last_line}"
        );
    }
}
