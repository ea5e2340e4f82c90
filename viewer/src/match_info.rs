//! The facts about a match that the page shows beside its turns.

use std::collections::BTreeSet;

use phalanx_engine::TurnNumber;
use phalanx_replays::Metadata;
use phalanx_rts::UnitId;
use serde::Serialize;

/// What the page says about a match.
#[derive(Clone, Default)]
pub struct MatchInfo {
    /// The page's title, such as the name of a replay's file.
    pub title: String,
    /// The names of the map and the players.
    pub metadata: Metadata,
    /// How many turns there will be, if that is known.
    pub length: Option<TurnNumber>,
    /// Whether the match is being played now.
    pub is_live: bool,
    /// The desync on which the page opens, if there is one.
    pub desync: Option<DesyncInfo>,
}

/// Where and how the players' states differed, as bisecting has found.
#[derive(Clone, Default, Serialize)]
pub struct DesyncInfo {
    /// The first differing turn.
    pub turn: TurnNumber,
    /// The units whose values differ. The page marks them on the map.
    pub units: BTreeSet<UnitId>,
    /// A description of each differing value, with the unit that it belongs to.
    pub fields: Vec<(String, Option<UnitId>)>,
    /// Further remarks, which the page lists below the values.
    pub notes: Vec<String>,
}
