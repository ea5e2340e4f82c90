//! The whole `phalanx` command, with one more bot.
//!
//! `cargo run --release --example own_bot -- tournament --scenario skirmish --bots mob,idle,rush`

use std::process::ExitCode;

use phalanx::{
    bots::{Bot, Orders, Roster, View},
    engine::rts::{Order, Point},
};

/// Sends every idle unit at the first enemy building that it knows of, or else at an enemy's start.
struct Mob;

impl Bot for Mob {
    fn act(&mut self, view: &View, orders: &mut Orders) {
        let briefing = &view.briefing;
        let mut foes =
            briefing.terms.seats().filter(|seat| !briefing.is_friend(*seat) && !view.defeated.contains(seat));
        let start = foes.find_map(|foe| briefing.starts[foe.index()]);
        let idle = view.own.iter().filter(|unit| view.rules()[unit.unit_type].is_unit() && !unit.is_busy());
        // Until its last order has run, its units still look idle.
        if let Some(place) = view.enemy_buildings.first().map(|building| building.position).or(start)
            && view.pending.is_empty()
        {
            orders.give(idle.map(|unit| unit.id), Order::AttackMove(Point::near(place)));
        }
        orders.sleep(10);
    }
}

fn main() -> ExitCode {
    phalanx::cli::main(&Roster::built_in().with("mob", |_briefing| Mob))
}
