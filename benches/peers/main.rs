//! Compares Phalanx with other libraries, in one process and on one thread. The two alternate, and each one's best run
//! counts.
//! Run it with `cargo run --release -p phalanx-benches --example peers [MAP]...`.

mod common;
mod crowd;
mod routes;

use std::{env, fs};

use common::Failure;
use phalanx::engine::rts::Map;

fn main() -> Result<(), Failure> {
    crowd::compare()?;
    routes::compare("generated", &Map::generate(512, 0)?)?;
    for file in env::args().skip(1) {
        routes::compare(&file, &Map::from_moving_ai(&fs::read_to_string(&file)?)?)?;
    }
    Ok(())
}
