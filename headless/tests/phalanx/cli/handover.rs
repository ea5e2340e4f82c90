//! A match outlives its host, and a host tends the other seats.

use super::*;

#[test]
fn a_duel_goes_on_when_its_host_quits_or_is_killed_and_the_host_returns() {
    for signal in ["INT", "KILL"] {
        let desk = Desk::new();
        let (serve, tickets) = desk.serve("--bot idle --turns 300 --out host");
        let guest = desk.start("guest", &format!("join {} --bot idle --out guest", tickets[0]));
        desk.await_turns("guest/player-1.hashlog", 40);
        let mut serve = serve.signal(signal);
        serve.child.wait().unwrap();
        guest.says("the match goes on at another");
        let (back, guest) = (desk.start("back", "join tickets --bot idle --out host").exits(0), guest.exits(0));
        assert_eq!([&back, &guest].map(|run| run.json()["players"][0]["relay_changes"].clone()), [0, 1]);
        assert_eq!(back.json()["players"][0]["player"], 0);
        desk.assert_one_match(&[("host", &back), ("guest", &guest)], 300);
    }
}

#[test]
fn a_match_is_handed_on_twice_and_every_command_runs() {
    let desk = Desk::new();
    let (serve, tickets) = desk.serve("--bot random --players 4 --turns 300 --late defer");
    let join = |name, seat| desk.start(name, &format!("join {} --seat {seat} --out {name}", tickets[0]));
    let (first, second, third) = (join("first", 1), join("second", 2), join("third", 3));
    let watcher = desk.start("watcher", "join tickets.spectators --spectate");
    desk.await_turns("third/player-3.hashlog", 40);
    serve.signal("TERM").exits(3);
    watcher.says("the match goes on at another");
    desk.await_turns("third/player-3.hashlog", 120);
    drop(first);
    let (second, third) = (second.exits(0), third.exits(0));
    desk.assert_one_match(&[("second", &second), ("third", &third)], 300);
    for player in [second, third].map(|run| run.json()["players"][0].clone()) {
        assert_eq!((&player["relay_changes"], &player["commands_run"]), (&2.into(), &player["commands_sent"]));
    }
}

#[test]
fn a_host_removes_a_player_fills_a_seat_and_lends_a_dropped_one() {
    let desk = Desk::new();
    let (mut serve, tickets) =
        desk.serve("--bot idle --players 3 --turns 400 --fill idle --fill-after 600 --stand-in idle --console");
    let unwanted = desk.start("unwanted", &format!("join {} --name unwanted", tickets[0]));
    serve.says("player 1 (unwanted) joined");
    serve.types("/remove 1");
    assert!(unwanted.exits(3).stderr.contains("the host removed it from the lobby"));
    let join = format!("join {} --bot idle --name friend --out friend", tickets[0]);
    let friend = desk.start("friend", &join);
    serve.says("player 1 (friend) joined");
    serve.types("/fill");
    desk.await_turns("friend/player-1.hashlog", 20);
    friend.signal("INT").exits(3);
    serve.says("player 1 is back");
    let back = desk.start("back", &join).exits(0);
    assert!(serve.exits(0).stderr.contains("player 1 (idle) joined"));
    desk.assert_one_match(&[("friend", &back)], 400);
}
