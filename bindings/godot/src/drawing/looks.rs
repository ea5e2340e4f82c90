//! What an instance shows besides its place. That changes only with a turn, so it is worked out once for all frames and meshes.

use phalanx::{
    bots::render::{EventKind, RtsMatch, unit_flags},
    engine::{
        PlayerId,
        rts::{Medium, NEUTRAL, UnitId, UnitType},
    },
};

pub const SELECTED: u8 = 1;
pub const UNFINISHED: u8 = 2;
pub const REMEMBERED: u8 = 4;
pub const CLOAKED: u8 = 8;
pub const MOVING: u8 = 16;
pub const FLYING: u8 = 32;
pub const CARRYING: u8 = 64;
pub const DEPOSIT: u8 = 128;

/// A shorter move in a turn is a shove in a crowd, and no walk.
const LEAST_STEP: f32 = 0.03;

/// One row of the match's arrays.
#[derive(Clone, Copy)]
pub struct Look {
    pub facing: [f32; 2],
    pub health: f32,
    pub flags: u8,
}

/// Where a slot's unit was last drawn, and which way.
#[derive(Clone, Copy)]
struct Trail {
    id: UnitId,
    position: [f32; 2],
    facing: [f32; 2],
}

#[derive(Default)]
pub struct Looks {
    pub rows: Vec<Look>,
    trails: Vec<Trail>,
    /// For each owner and type, one over its full hit points. A last row has those of the types without research.
    shares: Vec<f32>,
}

pub fn width_of(kind: &UnitType) -> f32 {
    kind.size().map_or(2.0 * f64::from(kind.radius()) as f32, f32::from)
}

fn flags_of(kind: &UnitType) -> u8 {
    let bit = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
    bit(kind.cloaked, CLOAKED) | bit(kind.medium == Medium::Air, FLYING) | bit(kind.resource().is_some(), DEPOSIT)
}

impl Looks {
    /// Call it when the match has stepped.
    pub fn refresh(&mut self, game: &mut RtsMatch) {
        let Some((view, shown)) = game.view() else { return };
        let (briefing, mut type_flags) = (view.briefing(), [0; 256]);
        let (rules, last_owner) = (&briefing.rules, briefing.creeps.map_or(briefing.terms.players - 1, |it| it.0));
        for (id, kind) in rules.iter() {
            type_flags[usize::from(id.0)] = flags_of(kind);
        }
        self.shares.clear();
        for upgrades in (0..=last_owner).map(|owner| shown.state.upgrades(PlayerId(owner))) {
            self.shares.extend(rules.iter().map(|(id, _)| 1.0 / upgrades.full_hp(rules, id).max(1) as f32));
        }
        self.shares.extend(rules.types.iter().map(|kind| 1.0 / kind.hp.max(1) as f32));
        let types = rules.types.len();
        self.turn_to_targets(game);

        let (units, Self { rows, trails, shares }) = (game.units(), self);
        let count = units.ids.len();
        let (positions, facings, hp) = (&units.positions[..count], &units.facings[..count], &units.hp[..count]);
        let (owners, kinds, states) = (&units.owners[..count], &units.types[..count], &units.flags[..count]);
        rows.clear();
        rows.extend((0..count).map(|row| {
            let (id, position, kind) = (UnitId(units.ids[row]), positions[row], usize::from(kinds[row]));
            let bit = |shared: u8, own: u8| if states[row] & shared != 0 { own } else { 0 };
            let mut flags = type_flags[kind]
                | bit(unit_flags::UNFINISHED, UNFINISHED)
                | bit(unit_flags::REMEMBERED, REMEMBERED)
                | bit(unit_flags::CARRYING, CARRYING);
            let mut facing = facings[row];
            // A remembered building may be dead, and its slot another unit's.
            if flags & REMEMBERED == 0 {
                if id.slot() >= trails.len() {
                    trails.resize(id.slot() + 1, Trail { id: UnitId::UNSEEN, position, facing });
                }
                let trail = &mut trails[id.slot()];
                let (x, y) = (position[0] - trail.position[0], position[1] - trail.position[1]);
                let (is_same, has_moved) = (trail.id == id, x * x + y * y > LEAST_STEP * LEAST_STEP);
                flags |= u8::from(is_same & has_moved) * MOVING;
                facing = if is_same & !has_moved { trail.facing } else { facing };
                *trail = Trail { id, position, facing };
            }
            // What the owner has researched since a building was last seen must not show through the fog.
            let owner = if flags & REMEMBERED == 0 { usize::from(owners[row]) } else { usize::from(last_owner) + 1 };
            let share = if owners[row] == NEUTRAL.0 { 1.0 } else { shares[owner * types + kind] };
            Look { facing, health: (hp[row] as f32 * share).min(1.0), flags }
        }));
    }

    fn turn_to_targets(&mut self, game: &RtsMatch) {
        let Some(briefing) = game.briefing() else { return };
        let is_unit = |kind: u8| briefing.rules.types[usize::from(kind)].is_unit();
        for strike in game.events().iter().filter(|it| it.kind == EventKind::Fired && it.unit_type.is_some_and(is_unit))
        {
            let place = |id: UnitId| self.trails.get(id.slot()).filter(|it| it.id == id).map(|it| it.position);
            let Some((from, to)) = place(strike.unit).zip(place(strike.other)) else { continue };
            let (x, y) = (to[0] - from[0], to[1] - from[1]);
            let length = (x * x + y * y).sqrt();
            if length > 0.0 {
                self.trails[strike.unit.slot()].facing = [x / length, y / length];
            }
        }
    }

    /// `selection` must be sorted.
    pub fn select(&mut self, game: &mut RtsMatch, selection: &[UnitId]) {
        for (look, id) in self.rows.iter_mut().zip(&game.units().ids) {
            let is_selected = look.flags & REMEMBERED != 0 && selection.binary_search(&UnitId(*id)).is_ok();
            look.flags = look.flags & !SELECTED | (u8::from(is_selected) * SELECTED);
        }
        let Some((view, _)) = game.view() else { return };
        for row in selection.iter().filter_map(|id| view.units.row_of(*id)) {
            self.rows[row].flags |= SELECTED;
        }
    }
}
