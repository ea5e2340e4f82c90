//! Plays every sample with threads and vectors, and unless `PROBE_ONCE` is set also without. It demands the recorded hashes
//! on every turn.
//!
//! `probe [SAVE [RESTORE]]` also restores a snapshot of the duel and plays on from it: the sample's, which is from
//! x86-64, or the file `RESTORE`. It writes its own snapshot to `SAVE`. Bare WebAssembly has only the exit status.

use std::{env, error::Error, fs, process::ExitCode};

use phalanx_engine::{Simulation, Turn, Vectors, Workers};
use phalanx_replays::{HashLine, Playback, Reader};
use phalanx_rts::{Command, World};

type Failure = Box<dyn Error>;

const SAMPLES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/samples.rs"));
const SNAPSHOT_TURNS: u32 = 150;

fn sample(name: &str) -> Result<&'static [u8], Failure> {
    Ok(SAMPLES.iter().find(|(file, _)| *file == name).ok_or(format!("there is no sample {name}"))?.1)
}

fn start(name: &str, workers: &Workers) -> Result<Playback<World, &'static [u8]>, Failure> {
    Ok(Playback::start(Reader::open(sample(&format!("{name}.replay"))?)?, workers)?)
}

fn recorded_lines(name: &str) -> Result<Vec<&'static str>, Failure> {
    Ok(str::from_utf8(sample(&format!("{name}.hashlog"))?)?.lines().filter(|line| !line.starts_with('#')).collect())
}

fn demand(recorded: &[&str], simulation: &Simulation<World>, turn: &Turn<Command>) -> Result<(), Failure> {
    let (found, expected) = (HashLine::of(simulation, turn).to_string(), recorded.get(turn.number as usize).copied());
    if Some(&*found) == expected { Ok(()) } else { Err(format!("got {found}\nnot {}", expected.unwrap_or("")).into()) }
}

fn play(name: &str, workers: &Workers) -> Result<(), Failure> {
    // A replay without a log is checked by its own hashes, of which it has one for each second.
    let (mut playback, recorded) = (start(name, workers)?, recorded_lines(name).ok());
    while let Some(turn) = playback.step()? {
        recorded.iter().try_for_each(|recorded| demand(recorded, playback.simulation(), &turn))?;
    }
    let turns = playback.verified_turns();
    if turns == 0 || recorded.is_some_and(|recorded| turns as usize != recorded.len()) {
        return Err(format!("{name} ends too soon").into());
    }
    println!("  {name}: {turns} turns, threads {}, vectors {:?}", workers.threads(), workers.vectors());
    Ok(())
}

fn swap_snapshots(save: Option<String>, restore: Option<String>) -> Result<(), Failure> {
    let (mut playback, recorded) = (start("duel", &Workers::single())?, recorded_lines("duel")?);
    while playback.simulation().next_turn() < SNAPSHOT_TURNS && playback.step()?.is_some() {}
    let own = playback.simulation().snapshot()?;
    if let Some(path) = save {
        fs::write(path, &own)?;
    }
    let foreign =
        restore.map_or_else(|| Ok(sample("duel.snapshot")?.to_vec()), |path| Ok::<_, Failure>(fs::read(path)?))?;

    let mut restored = Simulation::<World>::start(playback.setup(), &Workers::single())?;
    restored.restore(&foreign)?;
    while let Some(turn) = playback.step()? {
        restored.step(&turn)?;
        demand(&recorded, &restored, &turn)?;
    }
    println!("  duel: {} turns from a restored snapshot", restored.next_turn() - SNAPSHOT_TURNS);
    if own == foreign { Ok(()) } else { Err("this platform's snapshot has other bytes".into()) }
}

fn probe() -> Result<(), Failure> {
    let mut arguments = env::args().skip(1);
    swap_snapshots(arguments.next(), arguments.next())?;
    let settings = [(if cfg!(target_family = "wasm") { 1 } else { 3 }, Vectors::Auto), (1, Vectors::Off)];
    for (threads, vectors) in settings.into_iter().take(if env::var_os("PROBE_ONCE").is_some() { 1 } else { 2 }) {
        let workers = Workers::new(threads, vectors)?;
        SAMPLES
            .iter()
            .filter_map(|(file, _)| file.strip_suffix(".replay"))
            // The log of each is of the player who went wrong.
            .filter(|name| !name.ends_with("desync"))
            .try_for_each(|name| play(name, &workers))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    probe().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
