//! The root of the state. `game/step.rs` says how a turn changes it.

use std::collections::BTreeMap;

use phalanx_engine::{Column, Outcome, Rng};

use super::{
    aimed_shots::AimedShots, cargo::Hold, casting::Casting, gear_table::GearTable, ground_news::GroundNews,
    groups::Groups, logic_state::LogicState, order_queues::OrderQueues, player::Player,
    production_queue::ProductionQueue, projectiles::Projectiles, seat_state::SeatState, statuses::Statuses, team::Team,
    units::Units,
};
use crate::{
    revision::{
        layout::{Keyed, Revision},
        revised,
    },
    rules::Upgrades,
};

/// The state of an RTS match.
// Here and in its parts, `educe` derives a `clone_from` that keeps the buffers, which the standard derive does not.
#[derive(Debug, PartialEq, Eq, educe::Educe)]
#[educe(Clone)]
pub struct World {
    /// The revision in the setup. It decides which of the fields are stored.
    pub(crate) revision: u32,
    pub(crate) rng: Rng,
    pub(crate) units: Units,
    /// No slot below this one is empty. Where each player has slots of their own, `seats` takes its place.
    pub(crate) first_free: u32,
    pub(crate) groups: Groups,
    pub(crate) agenda: Option<OrderQueues>,
    pub(crate) projectiles: Option<Projectiles>,
    pub(crate) gears: Option<GearTable>,
    pub(crate) aiming: Option<AimedShots>,
    /// The slots of buildings and deposits, ascending.
    pub(crate) structures: Column<u32>,
    /// How many buildings and deposits have gone since routes were last planned.
    pub(crate) fallen: u32,
    /// The production of each building that has a queue or a rally point, by its slot.
    pub(crate) workshops: BTreeMap<u32, ProductionQueue>,
    pub(crate) players: Vec<Player>,
    pub(crate) teams: Vec<Team>,
    pub(crate) outcome: Option<Outcome>,
    /// One for each player, and a last for the deposits.
    pub(crate) seats: Vec<SeatState>,
    /// One for each team.
    pub(crate) ground_news: Vec<GroundNews>,
    // The rest is empty, or `None`, unless the rules need it.
    /// One for each player.
    pub(crate) upgrades: Vec<Upgrades>,
    pub(crate) statuses: Option<Statuses>,
    pub(crate) casting: Option<Casting>,
    /// The passengers of each carrier that has any, by its id.
    pub(crate) holds: BTreeMap<u32, Hold>,
    /// For each slot up to the last that has been hidden, a bit for each team that cannot see it because it is cloaked or a
    /// passenger.
    pub(crate) hidden: Column<u16>,
    /// For each slot, the `Angle` in which a unit with a turn rate faces.
    pub(crate) facing: Column<u16>,
    pub(crate) logic: Option<Box<LogicState>>,
}

revised!(World {
    revision: Revision, rng, units: Nested, first_free, groups: Nested, agenda, projectiles, gears, aiming, structures,
    fallen, workshops: Keyed<Nested>, players, teams, outcome,
} since 2 { seats, ground_news, upgrades, statuses, casting, holds, hidden, facing, logic });
