//! One seat of an environment that Python plays. Its observations and actions depend only on its fogged view.

use phalanx::{
    bots::{Briefing, View},
    engine::{
        PlayerId, TurnNumber,
        rts::{Gear, Order, Unit},
    },
};

use super::{layout::Layout, mirror::Mirror, rows::Rows};
use crate::recorded_match::RecordedMatch;

/// The unit id in each of an agent's rows: first the rows of its own units, then those of its enemies.
pub type SavedRows = [Vec<Option<u32>>; 2];

#[derive(Clone)]
pub struct Agent {
    pub view: View,
    pub own: Rows,
    pub enemies: Rows,
    pub mirror: Mirror,
}

impl Agent {
    pub fn new(game: &RecordedMatch, player: PlayerId, layout: &Layout) -> Self {
        let mut view = View::new(Briefing::new(game.direct.setup(), player));
        view.delay = game.delay;
        let mut agent = Self::resume(view, None, layout);
        agent.refresh(game, layout);
        agent
    }

    /// An agent with this view, whose units keep the rows that they had before, if `rows` are given.
    pub fn resume(view: View, rows: Option<&SavedRows>, layout: &Layout) -> Self {
        let mirror = layout.mirror(view.briefing.player);
        let mut agent = Self { view, own: Rows::new(layout.rows), enemies: Rows::new(layout.rows), mirror };
        if let Some(rows) = rows {
            agent.restore(rows);
        }
        agent.update_rows(layout);
        agent
    }

    fn update_rows(&mut self, layout: &Layout) {
        let ranks = layout.ranks(self.player());
        self.own.update(&self.view.own, ranks);
        self.enemies.update(&self.view.enemies, ranks);
    }

    pub fn player(&self) -> PlayerId {
        self.view.briefing.player
    }

    /// Brings the view and the rows up to date with the match.
    pub fn refresh(&mut self, game: &RecordedMatch, layout: &Layout) {
        self.view.refresh(game.direct.simulation());
        self.update_rows(layout);
        // Only aimed shots need the pending commands, so that a new shot does not reuse an attack id.
        let shots = game.direct.pending(self.player()).filter(|command| matches!(command.order, Order::AimedShot(..)));
        self.view.pending = shots.cloned().collect();
    }

    pub fn save(&self) -> SavedRows {
        [self.own.ids(), self.enemies.ids()]
    }

    pub fn restore(&mut self, [own, enemies]: &SavedRows) {
        (self.own, self.enemies) = (Rows::from_ids(own, &self.view.own), Rows::from_ids(enemies, &self.view.enemies));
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
