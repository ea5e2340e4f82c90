//! Small matches under rules of a test's own, which a peer follows from snapshots.

use phalanx_engine::{Vectors, Workers};
use phalanx_rts::{Army, Event, Ground, Map, Order, Rules, Target, UnitId};

use super::helpers::*;

/// `post` stands still and takes long to kill, `walker` only walks, and `gunner` does 10 damage a second.
const TABLES: &str = "
[resources.gold]
start = 1000
[units.post]
radius = 0.5
speed = 0
hp = 1000
[buildings.flag]
size = 1
hp = 50
[units.walker]
radius = 0.5
speed = 4
hp = 100
[units.gunner]
radius = 0.5
speed = 4
hp = 100
damage = 10
range = 5
reload = 1
sight = 7
";

/// `keys` may begin with top-level keys.
pub fn rules_text(keys: &str) -> String {
    format!("{keys}\n{TABLES}")
}

/// There is no fog unless `keys` begins with it. Each player also has a `flag` in a corner, so that the match goes on.
pub fn trial_on(map: Map, keys: &str, mut armies: Vec<Army>) -> Match {
    let bottom = f64::from(map.height()) - 0.5;
    armies.extend([army(0, "flag", 1, (0.5, bottom)), army(1, "flag", 1, (f64::from(map.width()) - 0.5, bottom))]);
    let mut rules = Rules::from_toml(&rules_text(keys)).unwrap();
    rules.fog = keys.starts_with("fog = true");
    Match::start(&setup(map, rules, armies, 20))
}

pub fn trial(keys: &str, armies: Vec<Army>) -> Match {
    trial_on(open(64, 48), keys, armies)
}

/// Changes the ground of a rectangle.
pub fn shape(map: &mut Map, xs: std::ops::Range<i32>, ys: std::ops::Range<i32>, change: impl Fn(&mut Ground)) {
    for cell in cells(xs, ys) {
        let mut ground = map.ground(cell);
        change(&mut ground);
        map.set_ground(cell, ground);
    }
}

impl Match {
    /// Plays this long, and checks each turn against a peer that starts again from a snapshot now and then.
    pub fn play(&mut self, seconds: f64) -> Vec<Event> {
        let mut peer = Self::with_workers(&self.setup, &Workers::new(1, Vectors::Off).unwrap());
        let mut events = Vec::new();
        for turn in 0..(seconds * 20.0).round() as u32 {
            if turn % 7 == 0 {
                peer.sim.restore(&self.sim.snapshot().unwrap()).unwrap();
            }
            peer.queued.clone_from(&self.queued);
            assert_eq!(self.step(), peer.step(), "the peer differs in turn {turn}");
            self.assert_sound();
            events.extend_from_slice(self.sim.events());
        }
        events
    }

    pub fn rules(&self) -> &Rules {
        &self.setup.game.rules
    }

    pub fn sees(&self, player: u8, id: u32) -> bool {
        self.world().can_see(self.sim.context(), phalanx_engine::PlayerId(player), UnitId(id))
    }

    pub fn cast(&self, ability: &str, target: Target) -> Order {
        Order::Cast(self.rules().find_ability(ability).unwrap(), target)
    }

    pub fn has_status(&self, id: u32, status: &str) -> bool {
        let condition = self.world().condition(self.rules(), UnitId(id)).unwrap();
        condition.statuses.contains(self.rules().find_status(status).unwrap())
    }

    pub fn gold(&self, player: u8) -> u32 {
        self.player(player).stock[0]
    }
}

/// The damage of each hit on a unit.
pub fn hits_on(events: &[Event], id: u32) -> Vec<u32> {
    let damage = |event: &Event| match *event {
        Event::Hit { target, damage, .. } if target == UnitId(id) => Some(damage),
        _ => None,
    };
    events.iter().filter_map(damage).collect()
}

pub fn at_unit(id: u32) -> Target {
    Target::Unit(UnitId(id))
}
