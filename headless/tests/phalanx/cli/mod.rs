mod bad_input;
mod desync;
#[cfg(unix)]
mod exec;
mod frontier;
#[cfg(unix)]
mod handover;
#[cfg(unix)]
mod hub;
mod job;
mod live;
mod logic;
mod losses;
mod match_index;
mod measuring;
mod play;
mod predict;
mod range;
mod render;
mod replay;
mod resume;
mod rights;
mod samples;
mod samples_0_2;
mod script;
mod skirmish;
mod tab;
mod tiled;
mod watch;
#[cfg(windows)]
mod windows;

use std::{fs, path::PathBuf, process::Command};

use serde_json::Value;
use tempfile::TempDir;

const PHALANX: &str = env!("CARGO_BIN_EXE_phalanx");
const MAP: &str = "type octile\nheight 4\nwidth 40\nmap\n\
    ........................................\n\
    ....................@...................\n\
    ....................@...................\n\
    ....................@...................\n";
const SCENARIO: &str = "map = \"pass.map\"\n\n\
    [[army]]\nplayer = 0\ntype = \"soldier\"\ncount = 4\nat = [3.5, 2.5]\n\n\
    [[army]]\nplayer = 1\ntype = \"soldier\"\ncount = 2\nat = [37.5, 2.5]\n";

/// An empty folder in which to run the command.
struct Desk(TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// It holds `pass.toml` and its map.
    fn with_scenario() -> Self {
        let desk = Self::new();
        desk.write("pass.map", MAP);
        desk.write("pass.toml", SCENARIO);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The lines of a hash log, without its header.
    fn hashes(&self, name: &str) -> Vec<String> {
        let text = String::from_utf8(self.read(name)).unwrap();
        text.lines().filter(|line| !line.starts_with('#')).map(String::from).collect()
    }

    /// It runs in this folder, and keeps the user's state there too.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).envs(["XDG_STATE_HOME", "APPDATA"].map(|name| (name, self.path("state"))));
        command.env_remove("PHALANX_HUB");
        command
    }

    fn run(&self, arguments: &str) -> Run {
        let output = self.command(PHALANX).args(arguments.split_whitespace()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    fn exits(&self, status: i32, arguments: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.status, status, "{arguments}: {}", run.stderr);
        run
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        self.exits(0, &format!("{arguments} --json")).json()
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, message: &str) {
        let run = self.exits(2, arguments);
        assert!(run.stderr.contains(message) && run.stdout.is_empty(), "{arguments}: {}", run.stderr);
    }
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
