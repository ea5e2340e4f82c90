//! One seat that Python plays. All that it is shown or can do comes from its fogged view.

use phalanx::{
    bots::{Briefing, Orders, View},
    engine::{
        PlayerId, TurnNumber,
        rts::{Gear, Order, Unit},
    },
};

use super::{layout::Layout, rows::Rows};
use crate::game::Game;

/// The ids in an agent's rows: its own, and its enemies'.
pub type SavedRows = [Vec<Option<u32>>; 2];

#[derive(Clone)]
pub struct Agent {
    pub view: View,
    pub own: Rows,
    pub enemies: Rows,
}

impl Agent {
    pub fn new(game: &Game, player: PlayerId, layout: &Layout) -> Self {
        let mut view = View::new(Briefing::new(game.direct.setup(), player));
        view.delay = game.delay;
        let mut agent = Self::resume(view, None, layout);
        agent.look(game);
        agent
    }

    /// One who had these rows, or none yet, and now has this view.
    pub fn resume(view: View, rows: Option<&SavedRows>, layout: &Layout) -> Self {
        let mut agent = Self { view, own: Rows::new(layout.rows), enemies: Rows::new(layout.rows) };
        rows.into_iter().for_each(|rows| agent.restore(rows));
        agent.update_rows();
        agent
    }

    fn update_rows(&mut self) {
        self.own.update(&self.view.own);
        self.enemies.update(&self.view.enemies);
    }

    pub fn player(&self) -> PlayerId {
        self.view.briefing.player
    }

    pub fn look(&mut self, game: &Game) {
        self.view.refresh(game.direct.simulation());
        self.update_rows();
        // Only a claim needs what is pending, so as not to repeat an attack id.
        let shots = game.direct.pending(self.player()).filter(|command| matches!(command.order, Order::AimedShot(..)));
        self.view.pending = shots.cloned().collect();
    }

    pub fn save(&self) -> SavedRows {
        [self.own.ids(), self.enemies.ids()]
    }

    pub fn restore(&mut self, [own, enemies]: &SavedRows) {
        (self.own, self.enemies) = (Rows::from_ids(own, &self.view.own), Rows::from_ids(enemies, &self.view.enemies));
    }

    /// `choices` has an action's number for each row.
    pub fn act(&self, layout: &Layout, choices: &[u16], orders: &mut Orders) {
        for (unit, choice) in self.own.units().iter().zip(choices).filter_map(|(row, it)| Some((row.as_ref()?, *it))) {
            if let Some(order) = layout.actions[usize::from(choice)].order(self, unit, orders, layout.step_seconds) {
                orders.give([unit.id], order);
            }
        }
    }

    pub fn queue_length(&self, unit: &Unit) -> usize {
        let production = &self.view.production;
        production
            .binary_search_by_key(&unit.id.slot(), |(id, _)| id.slot())
            .map_or(0, |it| production[it].1.queue.len())
    }

    pub fn gear(&self, unit: &Unit) -> Gear {
        let gear = &self.view.gear;
        gear.binary_search_by_key(&unit.id.slot(), |(id, _)| id.slot())
            .map_or_else(|_| Gear::default(), |it| gear[it].1)
    }

    /// Whether a command that is given now runs on this turn or later.
    pub fn is_due(&self, turn: TurnNumber) -> bool {
        self.view.turn.saturating_add(self.view.delay) >= turn
    }
}
