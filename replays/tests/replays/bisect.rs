//! Bisecting hash logs that differ, heal, overlap or are damaged.

use std::{fmt::Write, ops::Range};

use phalanx_replays::{Bisection, LogReader, MAX_LINE_BYTES, bisect};

const HEADER: &str = "# phalanx hash log 1\n# match 00000000000000ab\n";

/// On the `faulty` turns, the section `hp` and the hash are off by `fault`.
fn log(turns: Range<u32>, faulty: Range<u32>, fault: u32) -> String {
    turns.fold(HEADER.to_string(), |mut text, turn| {
        let hp = 0xabc_0000 + turn + fault * u32::from(faulty.contains(&turn));
        writeln!(text, "{turn} {hp:016x} rng={turn:08x} hp={hp:08x} _input=0000000f").unwrap();
        text
    })
}

fn sound(turns: Range<u32>) -> String {
    log(turns, 0..0, 0)
}

fn compare(logs: &[&str]) -> Result<Bisection, String> {
    let open = |text: &&str| LogReader::open(std::io::Cursor::new(text.to_string())).map_err(|error| error.to_string());
    bisect(&mut logs.iter().map(open).collect::<Result<Vec<_>, _>>()?).map_err(|error| error.to_string())
}

#[test]
fn it_names_the_turn_the_sections_and_the_sides() {
    let logs =
        [log(0..9000, 7000..9000, 1), sound(0..9000), sound(6500..8000), sound(0..10), log(0..9000, 7000..9000, 2)];
    let split = compare(&logs.each_ref().map(String::as_str)).unwrap().split.unwrap();
    assert_eq!((split.turn, split.sections, split.is_exact, split.agrees_again), (7000, vec!["hp".into()], true, None));
    assert_eq!(Vec::from_iter(split.sides.into_iter().map(|(side, _)| side)), [vec![1, 2], vec![0], vec![4]]);
}

#[test]
fn it_finds_a_difference_that_later_heals() {
    let split = compare(&[&sound(0..100), &log(0..100, 40..41, 1)]).unwrap().split.unwrap();
    assert_eq!((split.turn, split.agrees_again), (40, Some(41)));
    // The logs do not count as agreeing again where only those of the majority go on.
    let split = compare(&[&sound(0..100), &sound(0..100), &log(0..41, 40..41, 1)]).unwrap().split.unwrap();
    assert_eq!(split.agrees_again, None);
}

#[test]
fn a_log_that_differs_from_its_first_line_may_have_parted_earlier() {
    let split = compare(&[&sound(0..100), &log(60..100, 50..100, 1)]).unwrap().split.unwrap();
    assert_eq!((split.turn, split.is_exact), (60, false));
    assert_eq!(compare(&[&sound(0..50), &sound(50..100)]).unwrap().compared, 0);
}

#[test]
fn a_log_cut_at_any_byte_is_no_difference_and_hides_no_whole_hash() {
    let (whole, faulty) = (sound(0..3), log(0..3, 2..3, 1));
    for cut in 0..=whole.len() {
        assert_eq!(compare(&[&whole, &whole[..cut]]).map(|found| found.split), Ok(None), "cut at {cut}");
        if cut > HEADER.len() + whole.lines().nth(2).unwrap().len() {
            let saved_again = format!("{}\r\n", &whole[..cut]);
            assert_eq!(compare(&[&whole, &saved_again]).map(|found| found.split), Ok(None), "cut at {cut}");
        }
        let has_hash = cut >= faulty.rfind(" rng").unwrap();
        assert_eq!(compare(&[&whole, &faulty[..cut]]).unwrap().split.is_some(), has_hash, "cut at {cut}");
    }
    assert_eq!(compare(&[&whole, &format!("{whole}\0\0\0\0")]).unwrap().compared, 3);
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let (whole, faulty) = (sound(0..5), log(0..5, 3..5, 1));
    let savings: [fn(&str) -> String; 5] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}\n\n"),
        |text| text.replace(' ', " \t").replace('\n', "  \n\n  "),
        str::to_uppercase,
        |text| text.replace(HEADER, "").replace("\n2 ", "\n# a tester's note\n2 "),
    ];
    for save in savings {
        assert_eq!(compare(&[&whole, &save(&whole)]).map(|found| (found.compared, found.split)), Ok((5, None)));
        assert_eq!(compare(&[&whole, &save(&faulty)]), compare(&[&whole, &faulty]));
    }
}

#[test]
fn other_matches_and_other_files_are_refused_with_the_cause() {
    let whole = sound(0..5);
    for (other, cause) in [
        (whole.replace("00ab\n", "00ac\n"), "they are of different matches"),
        (whole.replace("3 _input=0000000f", "3 _input=00000001"), "their commands differ on turn 3"),
        (log(2..5, 0..5, 1).replace("5 _input=0000000f", "5 _input=00000001"), "their commands differ on turn 4"),
        (whole.replace("log 1", "log 2"), "has format 2, and this build reads format 1"),
        (whole.replace("\n3 ", "\n1 "), "line 6: turn 1 follows turn 2"),
        (whole.replace("\n3 0", "\n3 x"), "line 6: expected a turn and a hash"),
        (whole.replace("rng=00000003", "rng"), "line 6: expected SECTION=HASH"),
        (whole.replace('\n', "\r"), "lines end with CR alone"),
        (whole.chars().flat_map(|symbol| ['\0', symbol]).collect(), "save it as UTF-8"),
        ("type octile".into(), "line 1: expected a turn and a hash"),
        ("0".repeat(2 * MAX_LINE_BYTES), "a line can have at most"),
    ] {
        let refusal = compare(&[&whole, &other]).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_line_may_have_exactly_the_limit() {
    let opens = |bytes: usize, end: &str| {
        let text = format!("0 a1{}hp=1{end}1 b2 hp=2{end}", " ".repeat(bytes - 8));
        LogReader::open(text.as_bytes()).is_ok()
    };
    assert!(["\n", "\r\n"].iter().all(|end| opens(MAX_LINE_BYTES, end) && !opens(MAX_LINE_BYTES + 1, end)));
}
