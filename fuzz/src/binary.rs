//! Fuzz targets for the binary formats. A fuzzer cannot guess a checksum, so the targets add correct ones to its bytes.

use std::io::Cursor;

use phalanx::{
    LocalMatch, LocalOptions,
    engine::{
        MatchSetup, PlayerId, Simulation, Turn, Workers,
        rts::{Command, Setup, World},
        state::{self, Fields},
        wire::{self, Bytes},
    },
    replays::{Conclusion, DesyncReport, Metadata, Playback, Reader, Recorder, Seeker},
};
use twox_hash::XxHash3_64;

use crate::fixtures::{SETUP, START, TURNS, after, is_small, play_on, try_out};

/// The size of a file's signature and format version.
const SIGNATURE_BYTES: usize = 9;

pub fn setup(bytes: &[u8]) -> bool {
    wire::decode::<MatchSetup<Setup>>(bytes).is_ok_and(|setup| try_out(&setup))
}

pub fn setup_seeds() -> Vec<Vec<u8>> {
    vec![state::encode(&*SETUP).expect("a setup encodes")]
}

pub fn commands(bytes: &[u8]) -> bool {
    let Ok(commands) = wire::decode::<Vec<(PlayerId, Command)>>(bytes) else { return false };
    assert_eq!(wire::decode(&state::encode(&commands).expect("commands encode")).as_ref(), Ok(&commands));
    let apart = commands.into_iter().take(30).flat_map(|command| [Turn::new(0, vec![command]), Turn::empty(0)]);
    play_on(&mut START.clone(), &apart.collect::<Vec<_>>());
    true
}

pub fn commands_seeds() -> Vec<Vec<u8>> {
    let commands: Vec<_> = TURNS.iter().flat_map(|turn| &turn.commands).collect();
    commands.chunks(4).flat_map(|commands| state::encode(&commands)).collect()
}

/// Takes the input as a whole snapshot, or as the state in one. Whatever passes the game's check must be safe to run.
pub fn snapshot(bytes: &[u8]) -> bool {
    let mut simulation = START.clone();
    let is_taken = simulation.restore(bytes).is_ok()
        || wire::decode::<World>(bytes).is_ok_and(|world| simulation.rewind(world, 20).is_ok());
    if is_taken {
        play_on(&mut simulation, &TURNS[..30]);
    }
    is_taken
}

pub fn snapshot_seeds() -> Vec<Vec<u8>> {
    let states = [0, 8, 14, 20, 60].map(|turns| state::encode(after(turns).state()).expect("a state encodes"));
    states.into_iter().chain(after(3).snapshot()).collect()
}

/// Makes a file with correct checksums from a signature and a list of chunks, each a kind and a payload. An input that
/// is not such a list is taken as the file itself.
fn frame(bytes: &[u8]) -> Vec<u8> {
    let (front, rest) = bytes.split_at(bytes.len().min(SIGNATURE_BYTES));
    let Ok(chunks) = wire::decode::<Vec<(u8, Bytes<'_>)>>(rest) else { return bytes.to_vec() };
    let (mut file, mut chain) = (front.to_vec(), 0);
    for (kind, Bytes(payload)) in chunks {
        let head = state::encode(&(kind, payload.len() as u32)).expect("numbers encode");
        let after_head = XxHash3_64::oneshot_with_seed(chain, &head);
        chain = XxHash3_64::oneshot_with_seed(after_head, payload);
        file.extend([&head, &[after_head as u8][..], payload, &chain.to_le_bytes()[..4]].concat());
    }
    file
}

/// The reverse of [`frame`], for a valid file.
fn unframe(file: &[u8]) -> Vec<u8> {
    let (mut rest, mut chunks) = (&file[SIGNATURE_BYTES..], Vec::new());
    while let Some(head) = (2..6).find(|end| rest.get(end - 1).is_some_and(|byte| *byte < 0x80)) {
        let (kind, length): (u8, u32) = wire::decode(&rest[..head]).expect("the file is sound");
        let (payload, after) = rest[head + 1..].split_at(length as usize);
        chunks.push((kind, Bytes(payload)));
        rest = &after[4..];
    }
    [&file[..SIGNATURE_BYTES], &state::encode(&chunks).expect("bytes encode")].concat()
}

pub fn replay(bytes: &[u8]) -> bool {
    let (file, workers) = (frame(bytes), Workers::single());
    let open = || Reader::open(&file[..]);
    let is_short = open().and_then(|mut reader| reader.skim()).map_or(true, |summary| summary.turns < 300);
    if !is_short || !open().and_then(|reader| reader.setup::<World>()).is_ok_and(|setup| is_small(&setup.game)) {
        return false;
    }
    let Ok(mut playback) = open().and_then(|reader| Playback::<World, _>::start(reader, &workers)) else {
        return false;
    };
    while playback.step_regardless(&mut None).is_ok_and(|turn| turn.is_some()) {}
    Seeker::<World, _>::open(Cursor::new(&file), &workers, 1 << 20)
        .is_ok_and(|mut seeker| [u32::MAX, 3].iter().all(|turn| seeker.seek(*turn).is_ok()))
}

pub fn replay_seeds() -> Vec<Vec<u8>> {
    let mut simulation = START.clone();
    let mut recorder = Recorder::<World, _>::new(Vec::new(), &SETUP, Metadata::default()).expect("memory takes it");
    for turn in &TURNS[..25] {
        recorder.record(turn, simulation.step(turn).expect("the match goes on")).expect("memory takes it");
    }
    let file = recorder.finish(Conclusion::Abandoned).expect("memory takes it");
    vec![unframe(&file), file]
}

fn report_of(simulation: &Simulation<World>) -> DesyncReport {
    let mut report = DesyncReport::new(simulation, (20, simulation.state()), "fuzz", &Workers::single())
        .expect("the state can be hashed");
    report.commands = vec![(1, PlayerId(0), "stop".into()), (9, PlayerId(1), "hold".into())];
    report
}

pub fn report(bytes: &[u8]) -> bool {
    static OTHER: std::sync::LazyLock<DesyncReport> = std::sync::LazyLock::new(|| report_of(&after(21)));
    let Ok(report) = DesyncReport::read(&frame(bytes)[..]) else { return false };
    assert_eq!(Fields::compare(&[&report.fields; 2], 1).1, 0);
    assert_eq!(report.first_other_command(&OTHER), OTHER.first_other_command(&report));
    let (differences, count) = Fields::compare(&[&report.fields, &OTHER.fields], 50);
    assert_eq!(differences.len() as u64, count.min(50));
    !report.fields.owned_by("unit", 1).is_empty()
}

pub fn report_seeds() -> Vec<Vec<u8>> {
    let mut file = Vec::new();
    report_of(&after(20)).write(&mut file).expect("memory takes it");
    vec![unframe(&file), file]
}

/// Whatever loads must be safe to play on, to save again and to write the replay of.
pub fn saved_game(bytes: &[u8]) -> bool {
    let file = frame(bytes);
    let setup = phalanx::replays::SavedGame::read(&file[..]).and_then(|saved| saved.setup::<World>());
    if !setup.is_ok_and(|setup| is_small(&setup.game)) {
        return false;
    }
    let Ok(mut game) = LocalMatch::<World>::load(&file, LocalOptions::new("fuzz")) else { return false };
    let has_played = (0..10).all(|_| game.advance().is_ok());
    [has_played, game.save().is_ok(), game.write_replay(std::io::sink()).is_ok()].contains(&true)
}

pub fn saved_game_seeds() -> Vec<Vec<u8>> {
    let mut options = LocalOptions::new("fuzz");
    options.delay = 2;
    let mut game = LocalMatch::<World>::start(&SETUP, options).expect("the setup is valid");
    for turn in &TURNS[..12] {
        for (_, command) in &turn.commands {
            game.submit(command).expect("the match is open");
        }
        game.advance().expect("the match is not over");
    }
    let file = game.save().expect("the state reads back");
    vec![unframe(&file), file]
}
