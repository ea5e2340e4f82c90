//! The table of each unit's used ammunition, and of the turns from which its abilities are ready.

use phalanx_engine::{TurnNumber, table};

table! {
    /// A row for each slot, up to the last unit that has used an ability.
    pub(crate) GearTable of GearRow {
        ammo_used: u32,
        shoots_from: TurnNumber,
        teleports_from: TurnNumber,
        changes_from: TurnNumber,
    }
}

pub(crate) const UNUSED_GEAR: GearRow = GearRow { ammo_used: 0, shoots_from: 0, teleports_from: 0, changes_from: 0 };
