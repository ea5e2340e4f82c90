//! The `phalanx` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    phalanx::cli::main(&phalanx::bots::Roster::built_in())
}
