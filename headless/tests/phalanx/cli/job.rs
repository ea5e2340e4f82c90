//! Commands that run beside a test.

use std::{
    fs::{self, File},
    io::Write,
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use super::{Desk, PHALANX, Run};

/// A command that runs beside the test, and is killed if the test ends first.
pub(super) struct Job<'a> {
    desk: &'a Desk,
    name: &'a str,
    pub child: Child,
}

#[track_caller]
pub(super) fn eventually<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened");
        sleep(Duration::from_millis(20));
    }
}

impl Desk {
    pub(super) fn start<'a>(&'a self, name: &'a str, arguments: &str) -> Job<'a> {
        self.spawn(name, self.command(PHALANX), arguments)
    }

    /// `prefix` is shell code that ends in a word which runs the command, such as `exec`.
    #[cfg(target_os = "linux")]
    pub(super) fn start_in_shell<'a>(&'a self, name: &'a str, prefix: &str, arguments: &str) -> Job<'a> {
        let mut shell = self.command("sh");
        shell.args(["-c", &format!("{prefix} \"$@\""), "sh", PHALANX]);
        self.spawn(name, shell, arguments)
    }

    fn spawn<'a>(&'a self, name: &'a str, mut command: Command, arguments: &str) -> Job<'a> {
        let log = |kind: &str| File::create(self.path(&format!("{name}.{kind}"))).unwrap();
        let is_server = arguments.starts_with("hub ") || arguments.starts_with("relay ");
        command.args(arguments.split_whitespace()).arg("--json").args(["--threads", "1"].iter().filter(|_| !is_server));
        Job {
            desk: self,
            name,
            child: command.stdin(Stdio::piped()).stdout(log("out")).stderr(log("err")).spawn().unwrap(),
        }
    }

    /// Returns the players' tickets too.
    pub(super) fn serve(&self, options: &str) -> (Job<'_>, Vec<String>) {
        let job =
            self.start("serve", &format!("serve --listen 127.0.0.1:0 --ticket-file tickets --units 60 {options}"));
        (job, eventually(|| fs::read_to_string(self.path("tickets")).ok()).lines().map(String::from).collect())
    }

    pub(super) fn await_text(&self, file: &str) -> String {
        eventually(|| fs::read_to_string(self.path(file)).ok())
    }

    /// Every finisher has the same hash, and a replay that holds the whole match.
    #[track_caller]
    #[cfg(unix)]
    pub(super) fn assert_one_match(&self, finishers: &[(&str, &Run)], turns: u32) {
        for (folder, run) in finishers {
            let verified = self.json(&format!("replay verify {folder}/match.replay"));
            assert_eq!(
                (&verified["turns"], &verified["final_hash"]),
                (&turns.into(), &finishers[0].1.json()["final_hash"])
            );
            assert_eq!(run.json()["final_hash"], verified["final_hash"], "{folder}");
        }
    }

    pub(super) fn await_turns(&self, log: &str, turns: usize) {
        eventually(|| (self.path(log).exists() && self.hashes(log).len() >= turns).then_some(()));
    }

    #[track_caller]
    pub(super) fn is_refused(&self, arguments: &str, message: &str) {
        let run = self.exits(3, arguments);
        assert!(run.stderr.contains(message) && run.stdout.is_empty(), "{arguments}: {}", run.stderr);
    }
}

impl Job<'_> {
    pub(super) fn text(&self, kind: &str) -> String {
        fs::read_to_string(self.desk.path(&format!("{}.{kind}", self.name))).unwrap()
    }

    #[track_caller]
    pub(super) fn says(&self, words: &str) {
        eventually(|| self.text("err").contains(words).then_some(()));
    }

    #[cfg(unix)]
    pub(super) fn signal(self, name: &str) -> Self {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())]).status().unwrap().success()
        );
        self
    }

    pub(super) fn types(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    #[track_caller]
    pub(super) fn exits(mut self, status: i32) -> Run {
        let found = eventually(|| self.child.try_wait().unwrap()).code().unwrap();
        assert_eq!(found, status, "{}: {}", self.name, self.text("err"));
        Run { status, stdout: self.text("out"), stderr: self.text("err") }
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
