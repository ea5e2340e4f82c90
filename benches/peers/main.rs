//! Phalanx beside other libraries, in one process and on one thread. The sides take turns, and each one's best run counts.
//! Run it with `cargo run --release -p phalanx-benches --example peers [MAP]...`.

mod crowd;
mod routes;

use std::{env, error::Error, fs};

use phalanx::engine::rts::Map;

type Failure = Box<dyn Error>;

const RUNS: usize = 5;

fn main() -> Result<(), Failure> {
    crowd::compare()?;
    routes::compare("generated", &Map::generate(512, 0)?)?;
    for file in env::args().skip(1) {
        routes::compare(&file, &Map::from_moving_ai(&fs::read_to_string(&file)?)?)?;
    }
    Ok(())
}
