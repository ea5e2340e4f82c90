//! Writing, reading and comparing desync reports.

use phalanx_engine::{PlayerId, Simulation, Workers, state::Fields};
use phalanx_replays::{DesyncReport, REPORTED_COMMANDS, ReportError, describe_commands};

use crate::purse::{Purse, busy_turns, setup};

fn file<const BONUS: u64>() -> Vec<u8> {
    let (mut live, turns) = (Simulation::<Purse<BONUS>>::start(&setup(), &Workers::single()).unwrap(), busy_turns(100));
    for turn in turns.iter() {
        live.step(turn).unwrap();
    }
    let mut report = DesyncReport::new(&live, (99, live.state()), "purse 1.0", &Workers::single()).unwrap();
    (report.player, report.commands) = (Some(PlayerId(3)), describe_commands::<Purse>(turns.iter()));
    let mut bytes = Vec::new();
    report.write(&mut bytes).unwrap();
    assert_eq!(DesyncReport::read(&bytes[..]).unwrap(), report);
    bytes
}

#[test]
fn reports_compare_without_the_games_code() {
    let [a, b] = [file::<0>(), file::<1>()].map(|bytes| DesyncReport::read(&bytes[..]).unwrap());
    let (fields, count) = Fields::compare(&[&a.fields, &b.fields], 9);
    let coins: Vec<u64> = fields[0].values.iter().map(|value| value.as_ref().unwrap().parse().unwrap()).collect();
    assert_eq!((count, &*fields[0].path, coins[1] - coins[0]), (1, "coins", 55));
    let (player, coins) = *busy_turns(100).iter().flat_map(|turn| &turn.commands).next_back().unwrap();
    assert_eq!(
        (a.commands.len(), a.commands[63].1, &a.commands[63].2),
        (REPORTED_COMMANDS, player, &format!("command={coins}"))
    );
}

#[test]
fn a_report_that_is_cut_damaged_or_newer_is_refused_as_such() {
    let bytes = file::<0>();
    assert!((0..bytes.len()).all(|cut| matches!(DesyncReport::read(&bytes[..cut]), Err(ReportError::Cut))));
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 2;
        match (at, DesyncReport::read(&damaged[..])) {
            (..8, Err(ReportError::NotAReport))
            | (8, Err(ReportError::UnknownFormat(3)))
            | (9.., Err(ReportError::Damaged)) => {}
            (_, other) => panic!("byte {at}: {other:?}"),
        }
    }
}
