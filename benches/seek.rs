//! Indexes a replay, and times seeks to random turns: `seek REPLAY`.

use std::{error::Error, fs::File, io::BufReader, time::Instant};

use phalanx::{
    engine::{Rng, TurnNumber, Workers, rts::World},
    replays::{DEFAULT_SEEK_BUDGET, Seeker},
};

const SEEKS: usize = 100;

fn main() -> Result<(), Box<dyn Error>> {
    let file = BufReader::new(File::open(std::env::args().nth(1).ok_or("usage: seek REPLAY")?)?);
    let (mut seeker, began) =
        (Seeker::<World, _>::open(file, &Workers::single(), DEFAULT_SEEK_BUDGET)?, Instant::now());
    let turns = seeker.seek(TurnNumber::MAX)?;
    let (alive, megabytes) = (seeker.simulation().state().units_alive(), seeker.snapshot_bytes() as f64 / 1e6);
    println!(
        "{turns} turns indexed in {:.0?}, {alive} units at the end, {megabytes:.1} MB of snapshots",
        began.elapsed()
    );

    let (mut rng, mut most_turns, mut times) = (Rng::new(0), 0, Vec::new());
    for _ in 0..SEEKS {
        let began = Instant::now();
        most_turns = most_turns.max(seeker.seek(rng.below(turns + 1))?);
        times.push(began.elapsed());
    }
    times.sort();
    println!(
        "{SEEKS} seeks: at most {most_turns} turns; median {:.0?}, longest {:.0?}",
        times[SEEKS / 2],
        times[SEEKS - 1]
    );
    Ok(())
}
