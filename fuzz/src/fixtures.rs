//! The match that the fuzz targets share: the sample `orders`, which uses every mechanic, on a small map.

use std::sync::LazyLock;

use phalanx::{
    engine::{
        Game, MatchSetup, Simulation, Turn, Workers,
        rts::{Command, Map, Setup, World},
    },
    replays::Reader,
};

pub const RULES: &str = include_str!("../../replays/samples/orders.rules.toml");
const REPLAY: &[u8] = include_bytes!("../../replays/samples/orders.replay");
/// Larger setups are skipped. They are valid, but too slow to fuzz.
const MOST_UNITS: u64 = 300;
const MOST_CELLS: u32 = 128 * 128;

pub static SETUP: LazyLock<MatchSetup<Setup>> = LazyLock::new(|| {
    let mut setup = Reader::open(REPLAY).and_then(|reader| reader.setup::<World>()).expect("the sample opens");
    setup.game.map = Map::generate(48, 1).expect("the side is allowed");
    setup
});

pub static TURNS: LazyLock<Vec<Turn<Command>>> = LazyLock::new(|| {
    let mut reader = Reader::open(REPLAY).expect("the sample opens");
    std::iter::from_fn(|| reader.next_chunk().expect("the sample is sound")).flat_map(|it| it.turns).collect()
});

pub static START: LazyLock<Simulation<World>> =
    LazyLock::new(|| Simulation::start(&SETUP, &Workers::single()).expect("the setup is valid"));

pub fn after(turns: usize) -> Simulation<World> {
    let mut simulation = START.clone();
    for turn in &TURNS[..turns] {
        simulation.step(turn).expect("the match goes on");
    }
    simulation
}

pub fn is_small(setup: &Setup) -> bool {
    setup.armies.iter().map(|army| u64::from(army.count)).sum::<u64>() <= MOST_UNITS
        && setup.map.width() * setup.map.height() <= MOST_CELLS
}

/// Runs these turns' commands, and demands a sound state at the end.
pub fn play_on(simulation: &mut Simulation<World>, turns: &[Turn<Command>]) {
    for turn in turns {
        let seated = turn.commands.iter().filter(|(player, _)| player.0 < simulation.terms().players);
        if !simulation.is_over() {
            simulation.step(&Turn::new(simulation.next_turn(), seated.cloned().collect())).expect("any turn runs");
        }
    }
    assert_eq!(simulation.state().check(simulation.context()), Ok(()));
}

/// Starts a small setup and plays a few turns of it. Returns whether it started.
pub fn try_out(setup: &MatchSetup<Setup>) -> bool {
    let started = is_small(&setup.game).then(|| Simulation::start(setup, &Workers::single()).ok()).flatten();
    started.map(|mut simulation| play_on(&mut simulation, &TURNS[..30])).is_some()
}

pub fn bytes_of(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}
