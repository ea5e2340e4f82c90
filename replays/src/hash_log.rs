//! Writes hash logs: text files with the state's hashes after each turn.

use std::{
    fmt::{self, Write as _},
    io::{self, Write},
};

use phalanx_engine::{Game, Simulation, Turn, Vectors, Workers};
use twox_hash::XxHash3_64;

use crate::report::platform;

/// The first characters of every hash log. The version of its format follows them.
pub const HASH_LOG_SIGNATURE: &str = "# phalanx hash log";

/// The version of the hash log format that this build writes.
pub const HASH_LOG_FORMAT: u8 = 1;
/// The name of the last section on each line of a hash log. It is not state, but the hash of the turn's commands and
/// notices, which distinguishes a desync from two different matches with the same setup.
pub const INPUT_SECTION: &str = "_input";

/// Writes a text file with one line of hashes for each turn. The logs of two peers agree up to a desync.
pub struct HashLog<W> {
    out: W,
    turns_per_flush: u32,
    unflushed: String,
    unflushed_turns: u32,
}

/// One turn's line of a [`HashLog`]: `TURN HASH SECTION=HASH ...`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HashLine(String);

impl HashLine {
    /// The line for the turn that has just run.
    pub fn of<G: Game>(simulation: &Simulation<G>, turn: &Turn<G::Command>) -> Self {
        let mut line = format!("{} {}", simulation.next_turn().saturating_sub(1), simulation.hash());
        let mut input = Vec::new();
        // A command that cannot be encoded is reported by the recorder, so the error is ignored here.
        turn.write_input(&mut input).ok();
        let input = XxHash3_64::oneshot(&input);
        for (name, hash) in simulation.sections().map(|(name, hash)| (name, hash.0)).chain([(INPUT_SECTION, input)]) {
            line.push(' ');
            line.extend(escape_name(if name.is_empty() { "state" } else { name }));
            // Half of a section's hash is enough to say where a difference lies; the whole hash says that there is one.
            write!(line, "={:08x}", hash >> 32).expect("a string takes any text");
        }
        Self(line)
    }
}

impl fmt::Display for HashLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Replaces the characters of a name that would break the line's syntax.
fn escape_name(name: &str) -> impl Iterator<Item = char> {
    name.chars().map(|symbol| if symbol.is_whitespace() || symbol.is_control() || symbol == '=' { '_' } else { symbol })
}

impl<W: Write> HashLog<W> {
    /// Writes the header. `build` names the program, and `workers` are those that run the simulation.
    pub fn new<G: Game>(mut out: W, simulation: &Simulation<G>, build: &str, workers: &Workers) -> io::Result<Self> {
        let (game, build): (String, String) =
            (escape_name(G::game_id().name).collect(), build.replace(char::is_control, " "));
        let (id, threads) = (simulation.match_id(), workers.threads());
        let simd = if workers.vectors() == Vectors::Off { "off" } else { "auto" };
        let header = format!(
            "{HASH_LOG_SIGNATURE} {HASH_LOG_FORMAT}\n# match {id}\n# game {game}\n# build {build}\n# platform {}\n# threads {threads}\n# simd {simd}\n",
            platform()
        );
        out.write_all(header.as_bytes()).and_then(|()| out.flush())?;
        let turns_per_flush = simulation.terms().rate.per_second();
        Ok(Self { out, turns_per_flush, unflushed: String::new(), unflushed_turns: 0 })
    }

    /// Adds a turn. Lines are written and flushed together, once for each second of game time.
    pub fn add(&mut self, line: &HashLine) -> io::Result<()> {
        self.unflushed.extend([&line.0, "\n"]);
        self.unflushed_turns += 1;
        if self.unflushed_turns == self.turns_per_flush { self.flush() } else { Ok(()) }
    }

    /// Writes the last lines.
    pub fn finish(mut self) -> io::Result<W> {
        self.flush().map(|()| self.out)
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.out.write_all(self.unflushed.as_bytes()).and_then(|()| self.out.flush());
        self.unflushed.clear();
        self.unflushed_turns = 0;
        result
    }
}
