//! Fuzz targets for a stranger's logic, and for the store in a stranger's snapshot.

use std::sync::LazyLock;

use phalanx::engine::{
    MatchSetup, Simulation, Workers,
    rts::{Logic, Setup, World},
    state, wire,
};

use crate::fixtures::{SETUP, TURNS, bytes_of, play_on};

/// It keeps each kind of value, and reads and rewrites whatever a snapshot has put into its store.
const KEEPER: &str = r#"
fn on_start(game) {
    let unit = game.units()[0];
    game.store.all = [(), true, 7, "text", fx(1, 3), point(1, 2), circle(point(9, 9), 4), unit.owner, unit, game.units()];
    unit.store.map = #{ a: [1], b: #{} };
    unit.owner.store.score = 3;
    game.every(fx(1, 5), "tick", [unit]);
    game.watch("middle", circle(unit.position, 9));
    game.say("hello"); game.objective("win"); game.counter("score", 3); game.marker("here", unit);
}
fn use_value(game, value) {
    switch type_of(value) {
        "array" => for item in value { use_value(game, item); },
        "unit" | "group" => { value.heal(1); value.stop(); },
        "player" => { value.store.team = value.team; value.say(value.units().len); },
        "area" => print(game.units_in(value)),
        _ => print(value == value),
    }
}
fn tick(game, value) { use_value(game, value); }
fn on_entered(game, unit, area) { unit.store.area = area; }
fn on_turn(game) {
    for key in game.store.keys() { use_value(game, game.store[key]); game.store[key] = game.store[key]; }
}"#;

fn setup_with(source: &str) -> Option<MatchSetup<Setup>> {
    let mut setup = SETUP.clone();
    (setup.revision, setup.game.revision) = (2, 2);
    setup.game.rules.logic.push(Logic::new("fuzz.rhai", source).ok()?);
    Some(setup)
}

pub fn logic(bytes: &[u8]) -> bool {
    let Some(setup) = str::from_utf8(bytes).ok().and_then(setup_with) else { return false };
    // A stranger's logic runs whatever the lints say.
    let is_clean = setup.game.check_logic().is_empty();
    let started = Simulation::<World>::start(&setup, &Workers::single());
    assert!(started.is_ok() || !is_clean, "a check passes what cannot start");
    started.map(|mut simulation| play_on(&mut simulation, &TURNS[..6])).is_ok()
}

pub fn logic_seeds() -> Vec<Vec<u8>> {
    bytes_of(&[KEEPER, include_str!("../../games/hill/hill.rhai")])
}

/// The keeper's match after a few turns, and the bytes of its state up to the logic's, which is the last field.
static KEPT: LazyLock<(Simulation<World>, Vec<u8>, usize)> = LazyLock::new(|| {
    let setup = setup_with(KEEPER).expect("it parses");
    let mut simulation = Simulation::<World>::start(&setup, &Workers::single()).expect("it starts");
    play_on(&mut simulation, &TURNS[..6]);
    assert_eq!(simulation.state().logic_fault(), None);
    let bytes = state::encode(simulation.state()).expect("a state encodes");
    let first_key = bytes.windows(4).rposition(|window| window == b"\x03all").expect("the store has that key");
    // Before the key come the option's tag and the number of keys.
    (simulation, bytes, first_key - 2)
});

/// Takes the input as the logic's part of a state. Whatever passes the game's check must be safe to run.
pub fn store(bytes: &[u8]) -> bool {
    let (mut simulation, (_, whole, start)) = (KEPT.0.clone(), &*KEPT);
    let world = wire::decode::<World>(&[&whole[..*start], bytes].concat());
    let is_taken = world.is_ok_and(|world| simulation.rewind(world, 6).is_ok());
    if is_taken {
        play_on(&mut simulation, &TURNS[..6]);
    }
    is_taken
}

pub fn store_seeds() -> Vec<Vec<u8>> {
    vec![KEPT.1[KEPT.2..].to_vec()]
}
