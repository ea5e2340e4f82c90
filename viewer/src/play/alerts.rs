//! What a player is told as it happens: refused orders, finished work, attacks and defeats.

use phalanx_engine::{PlayerId, TurnNumber, math::Vec2};
use phalanx_rts::{Event, Refusal};
use serde::Serialize;

use crate::types::Simulation;

/// While the tab is hidden, older ones are lost.
const MAX_UNREAD: usize = 8;
const SECONDS_BETWEEN_WARNINGS: u32 = 15;

#[derive(Serialize)]
pub struct Alert {
    /// It is empty for a defeat, which the page words with the player's name.
    text: String,
    at: Option<[f32; 2]>,
    defeated: Option<PlayerId>,
    is_bad: bool,
}

#[derive(Default)]
pub struct Alerts {
    unread: Vec<Alert>,
    next_warning: TurnNumber,
}

impl Alerts {
    pub fn take(&mut self) -> Vec<Alert> {
        std::mem::take(&mut self.unread)
    }

    pub fn follow(&mut self, simulation: &Simulation, seat: Option<PlayerId>) {
        let (rules, now) = (simulation.context().rules(), simulation.next_turn());
        let alert = |text: String, at: Option<Vec2>, is_bad: bool| Alert {
            text,
            at: at.map(Vec2::to_f32),
            defeated: None,
            is_bad,
        };
        for event in simulation.events() {
            self.unread.push(match *event {
                Event::Defeated(player) => Alert { defeated: Some(player), ..alert(String::new(), None, false) },
                Event::Refused { player, reason, .. } if Some(player) == seat => {
                    let text = match reason {
                        Refusal::Lacks(index) => format!("not enough {}", rules.resources[usize::from(index)].name),
                        Refusal::NoSupply => "not enough supply".into(),
                        // The logic says why itself.
                        Refusal::Declined => continue,
                        other => other.to_string(),
                    };
                    alert(text, None, true)
                }
                Event::Built(unit) if Some(unit.player) == seat => {
                    alert(format!("the {} is built", rules[unit.unit_type].name), Some(unit.position), false)
                }
                Event::Researched { player, research } if Some(player) == seat => {
                    alert(format!("research is done: {}", rules[research].name), None, false)
                }
                Event::Hit { target, .. } if now >= self.next_warning => {
                    let Some(unit) = simulation.state().unit(target).filter(|it| Some(it.player) == seat) else {
                        continue;
                    };
                    self.next_warning = now + SECONDS_BETWEEN_WARNINGS * simulation.terms().rate.per_second();
                    alert(format!("your {} is under attack", rules[unit.unit_type].name), Some(unit.position), true)
                }
                _ => continue,
            });
        }
        self.unread.drain(..self.unread.len().saturating_sub(MAX_UNREAD));
    }
}
