//! The requests of the viewer's pages.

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
    drop(writer);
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

/// The first line takes the match over, and each other is a request of the playing page.
pub fn take_over(bytes: &[u8]) -> bool {
    let mut lines = bytes.split(|byte| *byte == b'\n').take(8);
    let Some(Ok(mut player)) = lines.next().map(|request| INDEX.take_over(request)) else { return false };
    while player.work() == Ok(true) {}
    lines.all(|request| player.answer(request).is_ok())
}

pub fn take_over_seeds() -> Vec<Vec<u8>> {
    let seed = r#"{"take-over":{"played":9,"seat":0,"name":"a","bot":"rush"}}
        [{"input":{"select":{"box":{"area":[[0,0],[99,1e38]],"add":true}}}},{"input":{"select":{"set-group":200}}},{"control":{"speed":64}}]
        [{"input":{"order":{"order":"build","name":"house","at":[9,-1e38,3],"queued":true}}},{"input":{"site":["house",[4,4]]}}]
        [{"input":{"suggest":{"at":[5,5,9],"queued":false}}},{"input":{"tap":[1,2,99]}},{"input":{"select":{"kin":{"at":[1,1,99],"area":[[0,0],[9,9]]}}}}]
        [{"input":{"order":{"order":"aimed-shot","at":[1,1,1]}}},{"input":{"order":{"order":"cancel","entry":3}}},{"input":{"select":"worker"}}]
        [{"control":{"pause":false}},{"input":{"select":{"group":{"number":0,"look":true}}}},{"control":"resign"},{"download":"replay"}]"#;
    vec![seed.into()]
}
