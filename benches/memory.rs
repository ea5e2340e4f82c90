//! Measures the heap of one simulation: at a million units, and over a match of two hours.

use std::error::Error;

use allocation_counter::measure;
use phalanx::{
    DirectMatch,
    bots::{Briefing, Commander, Pilot},
    engine::{
        MatchSetup, PlayerId, Simulation, Workers,
        rts::{Map, Rules, Setup, World},
    },
    scenes::Scene,
};

const UNITS: u32 = 1_000_000;
const TURNS_PER_QUARTER_HOUR: u32 = 15 * 60 * 20;

fn run(scene: &mut Scene, simulation: &mut Simulation<World>, turns: u32) {
    for _ in 0..turns {
        simulation.step(&scene.turn(simulation.next_turn(), simulation.state())).expect("a scene never ends");
    }
}

fn start(scene: &Scene) -> Simulation<World> {
    Simulation::start(scene.setup(), &Workers::single()).expect("the scene is valid")
}

fn at_a_million(name: &str, mut scene: Scene, turns: u32) {
    let heap = measure(|| {
        let mut simulation = start(&scene);
        run(&mut scene, &mut simulation, turns);
    });
    println!("{name}, {UNITS} units: at most {} bytes a unit in {turns} turns", heap.bytes_max / u64::from(UNITS));
}

fn over_two_hours<T>(name: &str, start: impl FnOnce() -> T, mut quarter_hour: impl FnMut(&mut T)) {
    let mut game = None;
    let mut held = measure(|| game = Some(start())).bytes_current;
    let mut game = game.expect("measure has run its closure");
    let sizes = [(); 8].map(|()| {
        held += measure(|| quarter_hour(&mut game)).bytes_current;
        held / 1000
    });
    println!("{name}: kB after each quarter of an hour {sizes:?}");
}

/// A skirmish whose buildings and deposits never run out, so the bots train and lose units for ever.
fn endless_skirmish() -> Result<MatchSetup<Setup>, Box<dyn Error>> {
    let mut rules = Rules::built_in();
    for kind in rules.types.iter_mut().filter(|kind| !kind.is_unit()) {
        kind.hp = 1_000_000_000;
    }
    Ok(MatchSetup::new::<World>(2, Setup::skirmish(Map::generate(96, 0)?, rules, 2)?))
}

fn main() -> Result<(), Box<dyn Error>> {
    at_a_million("melee", Scene::melee(UNITS)?, 60);
    at_a_million("march", Scene::march(UNITS, None)?, 240);
    at_a_million("battle", Scene::battle(UNITS, None)?, 240);

    let scene = Scene::march(2000, None)?;
    let mut orders = Scene::march(2000, None)?;
    over_two_hours("march, 2000 units", || start(&scene), |it| run(&mut orders, it, TURNS_PER_QUARTER_HOUR));

    let setup = endless_skirmish()?;
    let pilot = |briefing: Briefing| Pilot::new(Commander::boom(&briefing), briefing);
    let start = || {
        let game = DirectMatch::start(&setup, &Workers::single()).expect("the setup is valid");
        (game, [0, 1].map(|seat| pilot(Briefing::new(&setup, PlayerId(seat)))))
    };
    over_two_hours("skirmish, with its two bots", start, |(game, pilots)| {
        for _ in 0..TURNS_PER_QUARTER_HOUR {
            game.play_turn(pilots).expect("nobody can lose");
        }
    });
    Ok(())
}
