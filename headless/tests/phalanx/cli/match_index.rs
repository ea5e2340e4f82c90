//! A tab on a tape that the test feeds, so that it can be caught short, restarted and abandoned.

use std::net::TcpListener;

use phalanx::{
    engine::{
        MatchSetup, Simulation, Turn, Workers,
        rts::{Map, Rules, Setup, World},
    },
    viewer::{IndexWriter, MatchIndex, MatchInfo, Source, Viewer},
};
use serde_json::json;

use super::tab::Tab;

fn play(turns: u32, simulation: &mut Simulation<World>, feed: &mut IndexWriter) {
    for _ in 0..turns {
        let turn = Turn::empty(simulation.next_turn());
        simulation.step(&turn).unwrap();
        feed.add(&turn, simulation).unwrap();
    }
}

#[test]
fn a_seek_goes_as_far_as_the_tape_does_and_follows_its_restart() {
    let setup =
        MatchSetup::new::<World>(2, Setup::battle(Map::open(99, 99).unwrap(), Rules::built_in(), 2, 8).unwrap());
    let mut simulation = Simulation::<World>::start(&setup, &Workers::single()).unwrap();
    let (tape, mut feed) = MatchIndex::begin(&setup, &simulation, MatchInfo::default(), &Workers::single()).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let _viewer = Viewer::start(listener, "", Source::Match(tape)).unwrap();
    let mut tab = Tab::connect(&address, "");
    tab.welcome();
    let mut assert_gets = |wanted: u32, simulation: &Simulation<World>, is_settled: bool| {
        let head = tab.frame(json!({"played": wanted})).head;
        let expected = json!([simulation.next_turn(), simulation.hash().to_string(), is_settled]);
        assert_eq!(json!([head["played"], head["hash"], head["settled"]]), expected, "{wanted}");
    };
    assert_gets(1, &simulation, false);
    play(70, &mut simulation, &mut feed);
    assert_gets(500, &simulation, false);
    assert_gets(70, &simulation, true);

    simulation.inject_fault("units.x[0]").unwrap();
    feed.restart(&simulation).unwrap();
    assert_gets(70, &simulation, true);
    assert_gets(3, &simulation, true);
    play(9, &mut simulation, &mut feed);
    drop(feed);
    assert_gets(500, &simulation, true);
}
