//! One unit during the sweep, the phase in which each unit decides and moves: what it may read, and what it decides.

use fearless_simd::Level;
use phalanx_engine::{
    MAX_PLAYERS, TurnNumber,
    math::{Angle, Fx, Vec2},
};

use crate::{
    context::{CachedField, ComingDamage, Effects},
    neighbours::{Grid, Probe},
    orders::UnitId,
    revision::Behaviour,
    routes::{Field, Terrain},
    rules::{Stats, coarse},
    world::{Group, Groups, LOWEST_PRIORITY, NO_GROUP, Post, Team, flag, status},
};

/// What every unit may read during the sweep: the world as it was when the sweep began.
pub(crate) struct SweepInput<'a> {
    pub behaviour: Behaviour,
    pub vectors: Level,
    pub turn: TurnNumber,
    pub turns_per_second: u16,
    /// Units look around once in `look_mask + 1` turns.
    pub look_mask: u32,
    /// This turn's draw from the match's generator.
    pub salt: u64,
    /// A draw that is the same in every turn.
    pub match_salt: u64,
    pub sidestep_sign: i32,
    pub top_priority: u8,
    /// The ground as it is, which bodies move on, and as each team knows it, which units plan on.
    pub terrain: &'a Terrain,
    pub known: [&'a Terrain; MAX_PLAYERS as usize],
    /// A bit for each team that has lately learnt of a change in the ground.
    pub teams_with_news: u16,
    /// The slots of the unfinished buildings, ascending.
    pub unfinished: &'a [u32],
    pub in_flight: &'a ComingDamage,
    pub grid: &'a Grid,
    pub air: &'a Grid,
    pub buildings: &'a Grid,
    /// Whether an enemy within a unit's sight may still be unseen. If so, the next two tell.
    pub has_concealment: bool,
    /// Whether every unit has its type's stats and one weapon, and sees and can strike every enemy in range.
    pub is_plain: bool,
    pub hidden: &'a [u16],
    /// The teams, if the map has high ground or sight blockers, and else nothing.
    pub fogs: &'a [Team],
    pub teams: &'a [u8; 256],
    pub stats: &'a [Stats; 256],
    /// The stats under modifiers, and the index of each slot's. Both are empty if the rules have no modifiers.
    pub modified: (&'a [Stats], &'a [u32]),
    pub groups: &'a Groups,
    pub fields: &'a [CachedField],
    pub x: &'a [Fx],
    pub y: &'a [Fx],
    pub hp: &'a [i32],
    pub owner: &'a [u8],
    pub kind: &'a [u8],
    pub generation: &'a [u16],
    pub spot_x: &'a [i16],
    pub spot_y: &'a [i16],
}

impl<'a> SweepInput<'a> {
    #[inline]
    pub fn position(&self, slot: usize) -> Vec2 {
        Vec2::new(self.x[slot], self.y[slot])
    }

    #[inline]
    pub fn stats_of(&self, slot: usize) -> &'a Stats {
        match self.modified.1.get(slot) {
            Some(entry) => &self.modified.0[*entry as usize],
            None => &self.stats[usize::from(self.kind[slot])],
        }
    }

    /// Whether this is the turn of a unit with these flags for a costly check that it makes on every `nth` look, a power of two.
    #[inline(always)]
    pub fn is_check_due(&self, flags: u16, nth: u32) -> bool {
        let cycle = (self.look_mask + 1) * nth;
        (self.turn as u16).wrapping_add(flags & flag::PHASE) & (cycle - 1) as u16 == 0
    }

    /// The most of `stalled` that a unit keeps far from its goal. Time spent queueing on the way is no reason to give up on arrival.
    #[inline(always)]
    pub fn longest_stall_on_the_way(&self) -> u16 {
        2 * self.turns_per_second
    }

    /// The status of a unit that has settled. In revision 1 none does.
    #[inline(always)]
    pub fn settled_status(&self) -> u8 {
        u8::from(self.behaviour.keeps_routines) * status::SETTLED
    }

    /// The grid of those whom a unit with these stats bumps into.
    #[inline(always)]
    pub fn grid_of(&self, stats: &Stats) -> &'a Grid {
        if stats.flies { self.air } else { self.grid }
    }

    /// Whether the team of the unit in one slot sees the living unit in another, which is near it.
    #[inline(always)]
    pub fn sees(&self, slot: usize, other: usize) -> bool {
        !self.has_concealment || self.sees_past_concealment(self.team_of(slot) % MAX_PLAYERS, other)
    }

    #[inline(never)]
    fn sees_past_concealment(&self, team: u8, slot: usize) -> bool {
        let radius = Fx::from_bits(self.stats[usize::from(self.kind[slot])].radius << 8);
        self.hidden.get(slot).is_none_or(|teams| teams >> team & 1 == 0)
            && self.fogs.get(usize::from(team)).is_none_or(|team| team.fog.shows(self.position(slot), radius))
    }

    #[inline]
    pub fn is_stunned(&self, slot: usize) -> bool {
        self.modified.1.get(slot).is_some_and(|entry| self.modified.0[*entry as usize].is_stunned)
    }

    #[inline]
    pub fn team_of(&self, slot: usize) -> u8 {
        self.teams[usize::from(self.owner[slot])]
    }

    /// The ground as the team of a player's unit knows it.
    #[inline]
    pub fn known_to(&self, slot: usize) -> &'a Terrain {
        self.known[usize::from(self.team_of(slot) % MAX_PLAYERS)]
    }

    /// How a worker with these flags stands while it works.
    #[inline]
    pub fn at_work(&self, flags: u16) -> Intent {
        let gives_way = (self.turn + u32::from(flags & flag::PHASE)) & (self.look_mask >> 1).min(3) == 0;
        if gives_way || !self.behaviour.works_steadily { Intent::Stand } else { Intent::Stay }
    }

    #[inline]
    pub fn probe(&self, slot: usize) -> Probe {
        let (x, y) = (coarse(self.x[slot]), coarse(self.y[slot]));
        Probe { slot: slot as i32, x, y, team: self.team_of(slot) }
    }
}

/// One unit while it acts.
pub(crate) struct Actor<'a> {
    pub input: &'a SweepInput<'a>,
    pub effects: &'a mut Effects,
    pub stats: &'a Stats,
    pub slot: usize,
    pub position: Vec2,
    pub flags: u16,
    pub group: u32,
    pub target: UnitId,
    pub cooldown: u16,
    pub stalled: u16,
    /// Its bits `CAUGHT_UP` and `PRESSED` tell of the last turn.
    pub status: u8,
    /// What `CAUGHT_UP` will be in the next.
    pub has_caught_up: bool,
    /// What `WINDING_UP` will be in the next.
    pub is_winding_up: bool,
    /// Whether it would decide the same until it leaves its cell or looks around.
    pub is_on_course: bool,
    /// It means something only if the unit has a turn rate.
    pub facing: Angle,
    pub post: Post,
}

/// How a unit has decided to move in this turn.
#[derive(Clone, Copy)]
pub(crate) enum Intent {
    /// Nothing moves it.
    Stay,
    Stand,
    Fight,
    /// Along a direction, for at most a distance.
    Walk(Vec2, Fx),
    /// Along the group's flow field, which says this direction here.
    Flow(Vec2),
}

impl Intent {
    #[inline]
    pub fn heading(self) -> [i8; 2] {
        match self {
            Self::Walk(way, _) | Self::Flow(way) => [way.x, way.y].map(|part| (part.to_bits() * 127 / 65_536) as i8),
            _ => [0, 0],
        }
    }
}

impl<'a> Actor<'a> {
    #[inline]
    pub fn has(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    #[inline]
    pub fn set(&mut self, flag: u16, on: bool) {
        self.flags = self.flags & !flag | if on { flag } else { 0 };
    }

    /// See [`SweepInput::is_check_due`].
    #[inline]
    pub fn is_check_due(&self, nth: u32) -> bool {
        self.input.is_check_due(self.flags, nth)
    }

    /// Whether a unit on a straight line should check that it is still clear, though nothing has stopped it.
    #[inline]
    pub fn has_news(&self) -> bool {
        self.input.teams_with_news != 0
            && self.input.teams_with_news >> (self.input.team_of(self.slot) % MAX_PLAYERS) & 1 == 1
    }

    #[inline]
    pub fn terrain(&self) -> &'a Terrain {
        self.input.known_to(self.slot)
    }

    /// Whether it can walk straight to a point, without meeting anybody whom its group is going round.
    #[inline]
    pub fn can_walk_to(&self, point: Vec2, group: Option<&Group>) -> bool {
        self.terrain().line_is_clear(self.position, point, self.stats.body.class)
            && group.is_none_or(|group| !group.avoids_line(self.position, point))
    }

    #[inline]
    pub fn field(&self) -> &'a Field {
        self.input.fields[self.group as usize].get(self.terrain())
    }

    /// Turns as far towards a direction as the unit can in a turn, and returns by how much it is then still off.
    #[inline(never)]
    pub fn turn_towards(&mut self, direction: Vec2) -> u16 {
        let off = if direction == Vec2::ZERO {
            0
        } else {
            i32::from(rough_angle(direction).0.wrapping_sub(self.facing.0) as i16)
        };
        let turn = off.clamp(-i32::from(self.stats.turn_step), self.stats.turn_step.into());
        self.facing.0 = self.facing.0.wrapping_add(turn as u16);
        (off - turn).unsigned_abs() as u16
    }

    /// A unit with a turn rate turns on the spot until it faces within 45 degrees of its way.
    #[inline]
    pub fn turn_to_walk(&mut self, intent: Intent) -> Intent {
        match intent {
            Intent::Walk(way, _) | Intent::Flow(way) if self.turn_towards(way) > 1 << 13 => Intent::Walk(way, Fx::ZERO),
            _ => intent,
        }
    }

    #[inline]
    pub fn finish_order(&mut self) {
        self.effects.departures.push((self.slot as u32, std::mem::replace(&mut self.group, NO_GROUP)));
        self.set(flag::DIRECT, false);
        (self.stalled, self.status) = (0, 0);
    }

    #[inline]
    pub fn ask_for_route(&mut self, group: &Group) {
        if group.waiting_since.is_none_or(|since| since == LOWEST_PRIORITY)
            && self.effects.reroutes.last() != Some(&self.group)
        {
            self.effects.reroutes.push(self.group);
        }
    }
}

/// The angle of a vector that is not zero, to a quarter of a degree. [`Angle::of`] takes ten times as long.
fn rough_angle(vector: Vec2) -> Angle {
    let (x, y) = (i64::from(vector.x.to_bits()), i64::from(vector.y.to_bits()));
    let slope = (x.abs().min(y.abs()) << 13) / x.abs().max(y.abs());
    let in_octant = slope + ((2847 * slope * ((1 << 13) - slope)) >> 26);
    let in_quadrant = if y.abs() > x.abs() { (1 << 14) - in_octant } else { in_octant };
    let in_half = if x < 0 { (1 << 15) - in_quadrant } else { in_quadrant };
    Angle((if y < 0 { -in_half } else { in_half }) as u16)
}
