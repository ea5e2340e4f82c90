//! The history that aimed shots are judged against. Rules without an aimed weapon have none.

use serde::{Deserialize, Serialize};

use super::{
    Context, World,
    aiming::Bolt,
    units::{NOBODY, Units},
};
use crate::{
    TurnNumber,
    math::{Fx, Vec2},
    rewind::{History, HistorySettings, Hitbox, Ledger, Outline},
    rts::{UnitId, UnitType},
};

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(super) struct Aiming {
    pub history: History,
    pub ledger: Ledger,
    /// Aimed projectiles, oldest first.
    pub bolts: Vec<Bolt>,
}

pub(super) fn outline_of(unit: &UnitType) -> Option<Outline> {
    match unit.size().map(|size| Fx::ratio(size.into(), 2)) {
        Some(half) => (!unit.open).then(|| Outline::rectangle(Vec2::new(half, half))),
        None => Some(Outline::circle(unit.radius())),
    }
}

fn hitboxes<'a>(units: &'a Units, context: &'a Context) -> impl ExactSizeIterator<Item = Option<Hitbox>> + 'a {
    let outlines = &*context.outlines;
    let places = units.x.iter().zip(units.y.iter());
    let names = units.owner.iter().zip(units.kind.iter()).zip(units.generation.iter());
    places.zip(names).enumerate().map(|(slot, ((x, y), ((owner, kind), generation)))| {
        let outline = outlines[usize::from(*kind)].filter(|_| *owner != NOBODY)?;
        Some(Hitbox::new(UnitId::new(slot, *generation).0, Vec2::new(*x, *y), outline).tagged(*owner))
    })
}

impl World {
    /// The hitboxes of the last turns, if the rules have an aimed weapon. It has a slot for each of the world's. An id is a
    /// [`UnitId`] and a tag its owner. Units are circles, and buildings and deposits squares.
    pub fn history(&self) -> Option<&History> {
        self.aiming.as_ref().map(|aiming| &aiming.history)
    }

    /// The players' allowances, attack ids and doubtful claims, if the rules have an aimed weapon.
    pub fn ledger(&self) -> Option<&Ledger> {
        self.aiming.as_ref().map(|aiming| &aiming.ledger)
    }

    pub(super) fn begin_history(&mut self, context: &Context) {
        let types = context.rules.types.iter();
        let Some(turns) = types.clone().filter_map(|unit| Some(unit.aimed?.policy(context.rate).turns())).max() else {
            return;
        };
        let mut settings = HistorySettings::new(turns);
        // Pushes and walls move a unit by less than a cell more than its legs do.
        let top_speed = types.map(|unit| unit.speed).max().unwrap_or_default();
        settings.longest_step = top_speed / context.rate.per_second() as i32 + Fx::ONE;
        // Shots are few beside steps, and wide tiles are seldom left.
        settings.tile = Fx::from_int(8);
        let history = History::new(settings, hitboxes(&self.units, context));
        self.aiming = Some(Aiming { history, ledger: Ledger::new(self.players.len() as u8), bolts: Vec::new() });
    }

    pub(super) fn record_history(&mut self, context: &Context, next_turn: TurnNumber) {
        if let Some(aiming) = &mut self.aiming {
            aiming.history.record(next_turn, hitboxes(&self.units, context));
        }
    }

    /// The unit has moved or changed in a way that must not be interpolated.
    pub(super) fn note_jump(&mut self, slot: usize) {
        self.aiming.iter_mut().for_each(|aiming| aiming.history.cut(slot));
    }
}
