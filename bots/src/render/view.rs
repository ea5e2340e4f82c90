//! All that a renderer may show one viewer.

use std::collections::HashMap;

use phalanx_engine::{EventId, EventStatus, EventUpdate, MatchSetup, Moment, PlayerId};
use phalanx_rts::{Event, Setup, Visibility, World};

use super::{EventKind, FlatEvent, UnitTracker};
use crate::{Briefing, View, witness::witness};

/// The most events that wait to be read. Later ones are lost. A turn of 10,000 units in melee has about 1,000.
pub const MAX_FLAT_EVENTS: usize = 1 << 20;

/// The units, events and fog that one player may know of, or all of them for a spectator.
pub struct RenderView {
    /// The units. Call its [`frame`](UnitTracker::frame) to draw them.
    pub units: UnitTracker,
    /// The events since the caller last cleared this list.
    pub events: Vec<FlatEvent>,
    viewer: Option<PlayerId>,
    /// The viewer's, or the first seat's if there is none.
    details: View,
    are_details_stale: bool,
    /// The predicted events that the viewer was told of, until their verdicts come.
    predicted: HashMap<EventId, FlatEvent>,
}

impl RenderView {
    /// It shows nothing until it [follows](Self::follow) a state.
    pub fn new(setup: &MatchSetup<Setup>, viewer: Option<PlayerId>) -> Self {
        Self {
            units: UnitTracker::default(),
            events: Vec::new(),
            viewer,
            details: View::new(Briefing::new(setup, viewer.unwrap_or(PlayerId(0)))),
            are_details_stale: true,
            predicted: HashMap::new(),
        }
    }

    /// Whose fog it respects.
    pub fn viewer(&self) -> Option<PlayerId> {
        self.viewer
    }

    /// The rules, the map and the teams.
    pub fn briefing(&self) -> &Briefing {
        &self.details.briefing
    }

    /// Takes what is shown after a step, with that step's events.
    pub fn follow<'a>(
        &mut self,
        shown: Moment<'a, World>,
        updates: impl Iterator<Item = EventUpdate<&'a Event>> + Clone,
    ) {
        self.units.update(shown, self.viewer);
        self.are_details_stale = true;
        let standing = updates.clone().filter(|update| !matches!(update.status, EventStatus::Cancelled(_)));
        let witness = self.viewer.map(|_| witness(&self.details.briefing, shown, standing.map(|update| update.event)));
        for update in updates {
            let flatten = || match &witness {
                Some(witness) => FlatEvent::of(&update, &witness(update.event)?, &self.units),
                None => FlatEvent::of(&update, update.event, &self.units),
            };
            let event = match update.status {
                EventStatus::Certain | EventStatus::Predicted(_) => flatten(),
                EventStatus::Confirmed(id) | EventStatus::Cancelled(id) => match self.predicted.remove(&id) {
                    Some(told) => Some(FlatEvent { status: update.status, ..told }),
                    // The guess was out of sight, so the viewer hears of the event for the first time.
                    None if update.status == EventStatus::Confirmed(id) => {
                        flatten().map(|event| FlatEvent { status: EventStatus::Certain, ..event })
                    }
                    None => None,
                },
            };
            let Some(event) = event else { continue };
            if event.is_new() && matches!(event.kind, EventKind::Teleported | EventKind::Unloaded) {
                self.units.snap(event.unit);
            }
            if self.events.len() < MAX_FLAT_EVENTS {
                if let EventStatus::Predicted(id) = event.status {
                    self.predicted.insert(id, event.clone());
                }
                self.events.push(event);
            }
        }
    }

    /// The viewer's stock, orders, production, research, conditions, projectiles and board, as a bot sees them, without events. It
    /// is copied from `shown` on the first call after each step. There is none without a viewer.
    pub fn details(&mut self, shown: Moment<'_, World>) -> Option<&View> {
        self.viewer?;
        if std::mem::take(&mut self.are_details_stale) {
            self.details.refresh(shown);
        }
        Some(&self.details)
    }

    /// Writes each cell's [`Visibility`] as a byte, row by row: 0 is hidden, 1 explored and 2 visible.
    ///
    /// # Panics
    ///
    /// If `cells` does not have one byte for each cell of the map.
    pub fn write_fog(&self, world: &World, cells: &mut [u8]) {
        let Briefing { map, rules, .. } = self.briefing();
        let (width, height) = (map.width() as usize, map.height() as usize);
        assert_eq!(cells.len(), width * height, "the fog needs a byte for each cell");
        let Some(viewer) = self.viewer.filter(|_| rules.fog) else { return cells.fill(Visibility::Visible as u8) };
        cells.fill(Visibility::Hidden as u8);
        for (corner, visible, explored) in world.fog(viewer).into_iter().flat_map(|fog| fog.blocks()) {
            let (left, top) = (corner.x as usize, corner.y as usize);
            for y in top..height.min(top + 8) {
                let row = &mut cells[y * width..][left..width.min(left + 8)];
                for (bit, cell) in ((y - top) * 8..).zip(row) {
                    *cell = ((visible >> bit & 1) + ((visible | explored) >> bit & 1)) as u8;
                }
            }
        }
    }
}
