//! The requests of the viewer's page.

use std::{sync::LazyLock, time::Duration};

use phalanx::{
    engine::Workers,
    viewer::{MatchIndex, MatchInfo, Tab},
};

use crate::fixtures::{SETUP, START, TURNS};

/// One more than lie between two of the index's snapshots.
const INDEXED_TURNS: usize = 51;

static INDEX: LazyLock<MatchIndex> = LazyLock::new(|| {
    let mut simulation = START.clone();
    let (index, mut writer) =
        MatchIndex::begin(&SETUP, &simulation, MatchInfo::default(), &Workers::single()).expect("it has a snapshot");
    for turn in &TURNS[..INDEXED_TURNS] {
        simulation.step(turn).expect("the match goes on");
        writer.add(turn, &simulation).expect("the index has room");
    }
    index
});

/// Each line is a request of one tab.
pub fn requests(bytes: &[u8]) -> bool {
    let (mut tab, _) = Tab::open(INDEX.clone(), Duration::default).expect("the match starts");
    bytes.split(|byte| *byte == b'\n').take(8).all(|request| tab.answer(request).is_ok())
}

pub fn requests_seeds() -> Vec<Vec<u8>> {
    let seed = r#"{"ask":"frame","played":51,"from":3,"eye":1,"selected":2,"fields":true,"long_log":true,"fog":"0"}
        {"ask":"timeline"}
        {"ask":"frame","played":4294967295,"from":4294967295,"eye":0,"pick":[9.5,1e38,-3]}
        {"ask":"frame","played":0,"pick":[5,5,99]}"#;
    vec![seed.into()]
}
