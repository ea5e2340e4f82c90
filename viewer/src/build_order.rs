//! Collects what each player has built, trained and researched, in order.

use phalanx_engine::TurnNumber;
use phalanx_rts::{Event, UnitTypeId};
use serde::Serialize;

use crate::types::Simulation;

/// A player's later lines are left off.
const MAX_LINES: usize = 2000;
/// Things of one kind that follow each other within this time share a line.
const LINE_SECONDS: u32 = 20;

/// A building as it is begun, a unit as it appears, or research as it is finished.
#[derive(Serialize)]
pub struct Line {
    turn: TurnNumber,
    kind: &'static str,
    /// The index of the type, or of the research.
    index: u8,
    count: u32,
    /// The supply that the player used then.
    supply: u32,
}

pub struct BuildOrders {
    lines: Vec<Vec<Line>>,
    /// Summons are no part of a build order, so a unit counts only if something trains its type.
    trained: Vec<UnitTypeId>,
}

impl BuildOrders {
    pub fn new(simulation: &Simulation) -> Self {
        let mut trained = Vec::from_iter(simulation.context().rules().types.iter().flat_map(|it| it.trains.clone()));
        trained.sort_unstable();
        trained.dedup();
        Self { lines: simulation.terms().seats().map(|_| Vec::new()).collect(), trained }
    }

    /// Follows the turn that `simulation` has just run.
    pub fn add(&mut self, simulation: &Simulation) {
        let (rules, turn) = (simulation.context().rules(), simulation.next_turn() - 1);
        let span = LINE_SECONDS * simulation.terms().rate.per_second();
        for event in simulation.events() {
            let (player, kind, index) = match *event {
                Event::Spawned(it) if !rules[it.unit_type].is_unit() => (it.player, "building", it.unit_type.0),
                Event::Spawned(it) if self.trained.contains(&it.unit_type) => (it.player, "unit", it.unit_type.0),
                Event::Researched { player, research } => (player, "research", research.0),
                _ => continue,
            };
            let Some(lines) = self.lines.get_mut(player.index()) else { continue };
            let is_repeated = |last: &&mut Line| (last.kind, last.index) == (kind, index) && turn - last.turn <= span;
            if let Some(last) = lines.last_mut().filter(is_repeated) {
                last.count += 1;
            } else if lines.len() < MAX_LINES {
                let supply = simulation.state().player(player).map_or(0, |it| it.supply_used);
                lines.push(Line { turn, kind, index, count: 1, supply });
            }
        }
    }

    /// By seat.
    pub fn lines(&self) -> &[Vec<Line>] {
        &self.lines
    }
}
