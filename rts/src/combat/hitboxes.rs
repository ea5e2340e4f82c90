//! Records the hitboxes that aimed shots are judged against. Rules without an aimed weapon record none.

use phalanx_engine::{
    TurnNumber,
    math::{Fx, Vec2},
    rewind::{History, HistorySettings, Hitbox, Ledger},
};

use crate::{
    context::Context,
    orders::UnitId,
    world::{AimedShots, NOBODY, Units, World, flag},
};

fn hitboxes<'a>(units: &'a Units, context: &'a Context) -> impl ExactSizeIterator<Item = Option<Hitbox>> + 'a {
    let outlines = context.types.outlines();
    let places = units.x.iter().zip(units.y.iter());
    let names = units.owner.iter().zip(units.kind.iter()).zip(units.generation.iter());
    places.zip(names).enumerate().map(|(slot, ((x, y), ((owner, kind), generation)))| {
        let outline = outlines[usize::from(*kind)]
            .filter(|outline| *owner != NOBODY && (outline.radius().is_none() || units.has(slot, flag::BODY)))?;
        Some(Hitbox::new(UnitId::new(slot, *generation).0, Vec2::new(*x, *y), outline).tagged(*owner))
    })
}

impl World {
    pub(crate) fn begin_history(&mut self, context: &Context) {
        let types = context.rules().types.iter();
        let Some(turns) = types.clone().filter_map(|unit| Some(unit.aimed?.policy(context.rate()).turns())).max()
        else {
            return;
        };
        let mut settings = HistorySettings::new(turns);
        // Pushes and walls move a unit by less than a cell more than its legs do.
        let top_speed = types.map(|unit| unit.speed).max().unwrap_or_default();
        let may_be_faster = context.rules().has_modifiers() || context.map().has_speeds();
        let top_speed = if may_be_faster { (top_speed * 4).min(Fx::from_int(64)) } else { top_speed };
        settings.longest_step = top_speed / context.rate().per_second() as i32 + Fx::ONE;
        // Shots are few beside steps, and wide tiles are seldom left.
        settings.tile = Fx::from_int(8);
        let history = History::new(settings, hitboxes(&self.units, context));
        self.aiming = Some(AimedShots { history, ledger: Ledger::new(self.players.len() as u8), bolts: Vec::new() });
    }

    pub(crate) fn record_history(&mut self, context: &Context, next_turn: TurnNumber) {
        if let Some(aiming) = &mut self.aiming {
            aiming.history.record(next_turn, hitboxes(&self.units, context));
        }
    }
}
