//! Replays and hash logs that are whole, cut short or damaged.

use phalanx_engine::{Game, PlayerId, Simulation, Turn, Workers};
use phalanx_replays::{Conclusion, HashLine, HashLog, Metadata, Playback, Reader, Recorder, ReplayError};

use crate::purse::{Purse, busy_turns, record, setup};

/// The turns, and whether the file is complete.
fn play<G: Game<Command = u16>>(file: &[u8]) -> Result<(Vec<Turn<u16>>, bool), ReplayError> {
    let mut playback = Playback::<G, _>::start(Reader::open(file)?, &Workers::single())?;
    let turns = std::iter::from_fn(|| playback.step().transpose()).collect::<Result<_, _>>()?;
    Ok((turns, playback.reader().summary().conclusion.is_some()))
}

fn refusal<G: Game<Command = u16>>(file: &[u8]) -> String {
    play::<G>(file).expect_err("a refusal").to_string()
}

#[test]
fn a_replay_gives_back_every_turn_and_its_totals_add_up() {
    for count in [0, 1, 20, 21, 107] {
        let turns = busy_turns(count);
        let file = record(&setup(), &turns);
        assert_eq!(play::<Purse>(&file).unwrap(), (turns.clone(), true));
        let summary = Reader::open(&file[..]).unwrap().skim().unwrap();
        let commands = turns.iter().map(|turn| turn.commands.len() as u64).sum();
        assert_eq!((summary.turns, summary.commands), (count, commands));
        assert_eq!(summary.setup_bytes + summary.command_bytes, file.len() as u64);
    }
}

#[test]
fn a_file_cut_at_any_byte_plays_its_whole_chunks() {
    let turns = busy_turns(70);
    let file = record(&setup(), &turns);
    let setup_bytes = Reader::open(&file[..]).unwrap().summary().setup_bytes as usize;
    assert!((0..setup_bytes).all(|cut| matches!(play::<Purse>(&file[..cut]), Err(ReplayError::CutInSetup))));
    let mut lengths = Vec::new();
    for cut in setup_bytes..file.len() {
        let (played, complete) = play::<Purse>(&file[..cut]).unwrap();
        assert!(!complete && turns.starts_with(&played));
        lengths.push(played.len());
    }
    lengths.dedup();
    assert_eq!(lengths, [0, 20, 40, 60, 70]);
}

#[test]
fn a_flipped_bit_never_passes_and_the_last_good_turn_is_named() {
    let file = record(&setup(), &busy_turns(70));
    let mut named = Vec::new();
    for bit in 0..file.len() * 8 {
        let mut damaged = file.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        match play::<Purse>(&damaged) {
            Err(ReplayError::Damaged { last_good_turn }) => named.push(last_good_turn),
            Err(_) => assert!(bit / 8 < 9, "bit {bit}"),
            Ok((_, complete)) => panic!("bit {bit} passed, complete: {complete}"),
        }
    }
    named.dedup();
    assert_eq!(named, [None, Some(19), Some(39), Some(59), Some(69)]);
    assert_eq!(refusal::<Purse>(&[&file[..], &[0]].concat()), "the replay is damaged after turn 69");
}

#[test]
fn a_build_that_plays_differently_is_told_the_range_of_turns() {
    let file = record(&setup(), &busy_turns(70));
    assert!(refusal::<Purse<1>>(&file).starts_with("the replay diverges in turns 40 to 59:"));
}

#[test]
fn other_files_games_formats_and_revisions_are_refused_by_name() {
    let mut file = record(&setup(), &[]);
    assert_eq!(refusal::<Purse>(b"type octile\nheight 4\n"), "this is not a Phalanx replay");
    assert_eq!(refusal::<Purse<9>>(&file), r#"the replay is of the game "purse", not "wallet""#);
    file[8] = 2;
    assert_eq!(refusal::<Purse>(&file), "the replay has format 2, and this build reads format 1");
    let mut future = setup();
    future.revision = 2;
    assert!(refusal::<Purse>(&record(&future, &[])).contains("revision 2, and this build plays revisions 1 to 1"));
}

#[test]
fn an_idle_minute_takes_under_a_kilobyte() {
    let file = record(&setup(), &(0..1200).map(Turn::empty).collect::<Vec<_>>());
    assert!(Reader::open(&file[..]).unwrap().skim().unwrap().command_bytes < 1000);
}

#[test]
fn the_recorder_refuses_turns_that_could_not_be_read_back() {
    let mut recorder = Recorder::<Purse, _>::new(Vec::new(), &setup(), Metadata::default()).unwrap();
    let mut refusal = |turn| recorder.record(&turn, Default::default()).unwrap_err().to_string();
    assert_eq!(refusal(Turn::empty(1)), "turn 1 is not the next turn of this match");
    assert_eq!(refusal(Turn::new(0, vec![(PlayerId(16), 1)])), "player 16 is not in this match");
    assert_eq!(play::<Purse>(&recorder.finish(Conclusion::Abandoned).unwrap()).unwrap(), (vec![], true));
}

#[test]
fn a_hash_log_has_a_header_and_a_line_for_each_turn() {
    let mut live = Simulation::<Purse>::start(&setup(), &Workers::single()).unwrap();
    let mut log = HashLog::new(Vec::new(), &live, "purse\n1.0", &Workers::single()).unwrap();
    for turn in busy_turns(25) {
        live.step(&turn).unwrap();
        log.add(&HashLine::of(&live, &turn)).unwrap();
    }
    let text = String::from_utf8(log.finish().unwrap()).unwrap();
    let (header, lines): (Vec<&str>, Vec<&str>) = text.lines().partition(|line| line.starts_with('#'));
    assert!(header.contains(&&*format!("# match {}", live.match_id())) && header.contains(&"# build purse 1.0"));
    let sections: Vec<String> = live.sections().map(|(_, hash)| hash.to_string()[..8].into()).collect();
    let start = format!("24 {} coins={} last_giver={} _input=", live.hash(), sections[0], sections[1]);
    assert_eq!((lines.len(), lines[24].strip_prefix(&start).map(str::len)), (25, Some(8)));
}
