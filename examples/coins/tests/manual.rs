//! The steps of `docs/embedding.md`, with this crate's binary.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    thread::sleep,
    time::Duration,
};

use serde_json::Value;

/// Ends its process when a test fails.
struct Running(Child);

impl Running {
    fn start(folder: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_coins"));
        Self(command.args(arguments).current_dir(folder).stdout(Stdio::piped()).spawn().unwrap())
    }

    fn next_line(&mut self) -> String {
        let mut line = String::new();
        BufReader::with_capacity(1, self.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        line
    }

    fn finish(mut self) -> String {
        let status = within_a_minute(|| self.0.try_wait().unwrap());
        let printed = std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap();
        assert!(status.success(), "{status}: {printed}");
        printed
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
    }
}

fn within_a_minute<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    for _ in 0..3000 {
        match poll() {
            Some(found) => return found,
            None => sleep(Duration::from_millis(20)),
        }
    }
    panic!("it took too long")
}

fn last_line(printed: &str) -> &str {
    printed.lines().last().unwrap()
}

#[test]
fn the_manual_shows_this_code_and_it_is_under_100_lines() {
    let manual = include_str!("../../../docs/embedding.md").replace('\r', "");
    let files = [include_str!("../src/game.rs"), include_str!("../src/main.rs")].map(|file| file.replace('\r', ""));
    let blocks = Vec::from_iter(manual.split("```rust\n").skip(1).map(|rest| rest.split("```").next().unwrap()));
    assert_eq!(blocks, files);
    assert!(files.concat().lines().count() < 100);
}

#[test]
fn two_processes_play_and_the_tools_read_their_files() {
    let folder = tempfile::tempdir().unwrap();
    let start = |arguments: &str| Running::start(folder.path(), &Vec::from_iter(arguments.split_whitespace()));
    let json = |arguments: &str| serde_json::from_str::<Value>(&start(arguments).finish()).unwrap();

    let mut host = start("host host");
    let ticket = host.next_line().replace("ticket:", "");
    let (guest, host) = (start(&format!("join guest {ticket}")).finish(), host.finish());
    assert_eq!(last_line(&guest), last_line(&host));
    assert!(last_line(&host).contains("won"), "{host}");

    let verified = json("replay verify guest/match.replay --json");
    assert!(last_line(&host).ends_with(verified["final_hash"].as_str().unwrap()), "{verified}");
    assert!(start("replay info host/match.replay").finish().contains("guest"));
    let dump = start("replay dump host/match.replay").finish();
    assert!(
        dump.lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
            .any(|it| it["text"] == "command=Run Run.x=5 Run.y=5"),
        "{dump}"
    );
    assert!(start("bisect host guest --replay host/match.replay").finish().contains("agree"));
    assert_eq!(json("synctest --replay host/match.replay --json")["turns"], verified["turns"]);
}

#[test]
fn its_relay_referees_a_match() {
    let folder = tempfile::tempdir().unwrap();
    let start = |arguments: &str| Running::start(folder.path(), &Vec::from_iter(arguments.split_whitespace()));

    let relay = start("serve --listen 127.0.0.1:0 --ticket-file ticket --referee --rate 60 --out relay");
    let ticket = within_a_minute(|| fs::read_to_string(folder.path().join("ticket")).ok().filter(|it| !it.is_empty()));
    let [first, second] = ["a", "b"].map(|name| start(&format!("join {name} {ticket}"))).map(Running::finish);
    relay.finish();

    assert_eq!(last_line(&first), last_line(&second));
    let hash = last_line(&first).rsplit(' ').next().unwrap();
    assert!(start("replay verify relay/match.replay").finish().contains(hash));

    let _resumed = start("serve --listen 127.0.0.1:0 --ticket-file again --resume relay/match.replay --at 2");
    within_a_minute(|| folder.path().join("again").exists().then_some(()));
    let mut joiner = Command::new(env!("CARGO_BIN_EXE_coins"));
    let refused = joiner.args(["join", "c", "again"]).current_dir(folder.path()).output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("pick seat 0"));
    let [first, second] = ["a", "b"]
        .map(|name| {
            fs::remove_dir_all(folder.path().join(name)).unwrap();
            start(&format!("join {name} again"))
        })
        .map(Running::finish);
    assert!(last_line(&first).contains("won") && last_line(&first) == last_line(&second), "{first}");
}
