//! Nobody sees what is not theirs.

use super::Desk;

#[test]
fn only_the_spectators_ticket_watches_and_both_are_taken_from_files() {
    let desk = Desk::new();
    let (serve, tickets) = desk.serve("--bot idle --turns 40");
    serve.says("the spectators' ticket, which shows the whole map, is in tickets.spectators");
    for command in ["join tickets --spectate", "watch tickets --no-open --listen 127.0.0.1:0"] {
        desk.is_refused(command, "this ticket is for players, and cannot watch");
    }
    desk.refuses("join no-such-file", "the file no-such-file cannot be read");
    desk.write("two", format!("{0}\n{0}\n", tickets[0]));
    desk.refuses("join two", "two: these are several tickets");
    desk.write("wide", Vec::from_iter(format!("\u{feff}{}", tickets[0]).encode_utf16().flat_map(u16::to_le_bytes)));
    desk.refuses("join wide", "UTF-8");
    desk.refuses("watch wide --no-open", "not a Phalanx replay, nor a ticket in UTF-8");
    let cut = &tickets[0][1..];
    assert!(!desk.exits(2, &format!("join {cut}")).stderr.contains(&cut[50..]), "it echoed a secret");

    let watcher = desk.start("watcher", "join tickets.spectators --spectate");
    watcher.says("joined as a spectator");
    desk.write("notepad.txt", format!("\u{feff}\r\n  {}\r\n\r\n", tickets[0].to_uppercase()));
    let guest = desk.start("guest", "join notepad.txt");
    let hashes = [serve, guest, watcher].map(|job| job.exits(0).json()["final_hash"].clone());
    assert!(hashes[0].is_string() && hashes.iter().all(|hash| *hash == hashes[0]));
}

#[test]
fn without_files_both_tickets_go_to_stderr() {
    let desk = Desk::new();
    let serve = desk.start("serve", "serve --listen 127.0.0.1:0 --units 20");
    serve.says("listening on");
    let ticket_after =
        |words: &str| serve.text("err").lines().find_map(|line| line.strip_prefix(words)).unwrap().to_owned();
    desk.is_refused(&format!("join {}", ticket_after("phalanx watch ")), "this ticket is for spectators");
    desk.is_refused(&format!("join --spectate {}", ticket_after("phalanx join ")), "this ticket is for players");
}

#[test]
fn a_players_replay_is_closed_until_their_match_is_over() {
    let desk = Desk::new();
    let (serve, _) = desk.serve("--bot idle --turns 100000 --out host");
    let mut guest = desk.start("guest", "join tickets --out guest --console");
    let watcher = desk.start("watcher", "join tickets.spectators --spectate --out watcher");
    for log in ["guest/player-1.hashlog", "host/player-0.hashlog", "watcher/spectator.hashlog"] {
        desk.await_turns(log, 40);
    }
    for command in [
        "replay units guest/match.replay --turn 5",
        "replay units host/match.replay --turn 5",
        "replay render guest/match.replay --turn 5 --out peek.png",
        "replay dump guest/match.replay",
        "replay shots guest/match.replay",
        "replay verify guest/match.replay --report-at 5",
        "watch guest/match.replay --no-open --listen 127.0.0.1:0",
        "play --resume guest/match.replay --out peek",
        "bisect guest/player-1.hashlog --replay guest/match.replay",
    ] {
        desk.refuses(command, "a player is still writing this replay");
    }
    let folder = desk.watch("folder", "guest");
    assert!(folder.request("/replays", "Host: localhost").contains("a player is still writing this replay"));
    desk.exits(0, "replay info guest/match.replay");
    desk.exits(0, "replay units watcher/match.replay --turn 5");

    guest.types("/resign");
    for job in [serve, guest, watcher] {
        job.exits(0);
    }
    desk.exits(0, "replay units guest/match.replay --turn 5");
}
