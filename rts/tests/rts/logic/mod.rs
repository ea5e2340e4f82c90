//! A game's own logic, as its author meets it.

mod checking;
mod effects;
mod generated;
mod hooks;
mod language;
mod limits;

use phalanx_engine::{MatchSetup, PlayerId};
use phalanx_rts::{Army, Event, Logic, LogicFault, Order, Rules, Setup, Target};

use crate::{helpers::*, trial::rules_text};

const KEYS: &str = r#"
[units.mage]
radius = 0.5
speed = 4
hp = 100
energy = 50
abilities = ["spell"]
builds = ["hall"]
[units.cart]
radius = 1
speed = 4
hp = 100
carries = 4
[buildings.hall]
size = 2
hp = 200
sight = 5
cost = { gold = 10 }
build_time = 2
provides = 20
researches = ["drill"]
[deposits.mine]
size = 2
resource = "gold"
amount = 100
[research.drill]
cost = { gold = 10 }
time = 1
effects = [{ types = ["gunner"], stat = "hp", add = 50 }]
[statuses.slow]
effects = [{ stat = "speed", percent = -50 }]
[abilities.spell]
target = "point"
range = 20
cooldown = 1
"#;

/// Units 0 to 2 are player 0's gunners and 3 is their mage. Units 4 and 5 are player 1's walkers, out of sight.
fn armies() -> Vec<Army> {
    vec![army(0, "gunner", 3, (5.5, 5.5)), army(0, "mage", 1, (5.5, 10.5)), army(1, "walker", 2, (50.5, 30.5))]
}

/// The map has a wall at x = 30 from y = 10 to 20, and the area `camp`.
fn setup_with(sources: &[&str], armies: Vec<Army>) -> MatchSetup<Setup> {
    let (mut map, mut rules) = (open(64, 48), Rules::from_toml(&rules_text(KEYS)).unwrap());
    paint(&mut map, 30..31, 10..20, false);
    map.add_area("camp", vec2((12.0, 2.0)), vec2((18.0, 9.0))).unwrap();
    let files = ["game.rhai", "second.rhai"].into_iter().zip(sources);
    rules.logic = files.map(|(file, source)| Logic::new(file, source).unwrap()).collect();
    setup(map, rules, armies, 20)
}

#[track_caller]
fn start(source: &str) -> Match {
    let setup = setup_with(&[source], armies());
    assert_eq!(setup.game.check_logic(), []);
    Match::start(&setup)
}

fn printed(events: &[Event]) -> Vec<String> {
    events.iter().filter_map(|it| if let Event::Printed(text) = it { Some(text.to_string()) } else { None }).collect()
}

impl Match {
    /// What the logic prints in this long. It must not fail.
    #[track_caller]
    fn prints(&mut self, seconds: f64) -> Vec<String> {
        let mut events = Vec::new();
        // A match that is over takes no further turn.
        for _ in 0..(seconds * 20.0).round() as u32 {
            events.extend(self.play(if self.sim.is_over() { 0.0 } else { 0.05 }));
        }
        assert_eq!(self.world().logic_fault(), None);
        printed(&events)
    }

    fn send(&mut self, player: u8, name: &str, target: Target, value: i32, units: &[u32]) {
        let order = Order::Logic(self.rules().find_logic_command(name).unwrap(), target, value);
        self.order(player, units.iter().copied(), order);
    }

    fn board(&self, player: u8) -> &phalanx_rts::Board {
        self.world().board(PlayerId(player)).unwrap()
    }
}

/// What these statements print in `on_start`.
#[track_caller]
fn output_of(body: &str) -> Vec<String> {
    start(&format!("fn on_start(game) {{ {body} }}")).prints(0.05)
}

/// The fault with which a file ends its match, whatever `check_logic` says of it.
#[track_caller]
fn fault_of(source: &str) -> LogicFault {
    let mut game = Match::start(&setup_with(&[source], armies()));
    for _ in 0..400 {
        if !game.sim.is_over() {
            game.step();
        }
    }
    game.assert_sound();
    game.world().logic_fault().unwrap_or_else(|| panic!("no fault in {source}")).clone()
}
