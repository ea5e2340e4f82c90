//! What the logic shows to one player.

use phalanx_engine::{PlayerId, TurnNumber, math::Vec2, wire::bounded};
use serde::{Deserialize, Serialize};

use super::state::World;

/// A board has at most this many of each of its things. A further message pushes the oldest out.
pub(crate) const MAX_ENTRIES_ON_BOARD: usize = 32;

/// What the logic has told one player. No other player may be shown it.
///
/// Its text comes from whoever wrote the logic. It has no control characters, but may look like markup: show it as text.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
#[non_exhaustive]
pub struct Board {
    /// The last 32, the oldest first.
    #[serde(deserialize_with = "bounded::<_, _, MAX_ENTRIES_ON_BOARD>")]
    pub messages: Vec<Message>,
    /// In the order in which they were set.
    #[serde(deserialize_with = "bounded::<_, _, MAX_ENTRIES_ON_BOARD>")]
    pub objectives: Vec<Objective>,
    /// Likewise.
    #[serde(deserialize_with = "bounded::<_, _, MAX_ENTRIES_ON_BOARD>")]
    pub counters: Vec<Counter>,
    /// Likewise.
    #[serde(deserialize_with = "bounded::<_, _, MAX_ENTRIES_ON_BOARD>")]
    pub markers: Vec<Marker>,
}

/// Something that the logic has said.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// The turn in which it was said.
    pub turn: TurnNumber,
    /// What was said.
    pub text: String,
}

/// Something that the player is to do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Objective {
    /// What it is.
    pub text: String,
    /// How it stands.
    pub state: ObjectiveState,
}

/// How an [`Objective`] stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ObjectiveState {
    /// It is still to be done.
    Open,
    /// It has been done.
    Done,
    /// It can no longer be done.
    Failed,
}

/// A number with a label, such as a score.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counter {
    /// What it counts.
    pub label: String,
    /// The number.
    pub value: i64,
}

/// A place with a label. It shows through the fog.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Marker {
    /// What is there.
    pub label: String,
    /// Where it is, in cells.
    pub at: Vec2,
}

impl ObjectiveState {
    /// Each state.
    pub const ALL: [Self; 3] = [Self::Open, Self::Done, Self::Failed];

    /// `open`, `done` or `failed`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Done => "done",
            Self::Failed => "failed",
        }
    }
}

impl Board {
    pub(crate) fn texts(&self) -> impl Iterator<Item = &String> {
        let texts = self.messages.iter().map(|it| &it.text).chain(self.objectives.iter().map(|it| &it.text));
        texts.chain(self.counters.iter().map(|it| &it.label)).chain(self.markers.iter().map(|it| &it.label))
    }
}

impl World {
    /// What the logic has told a player, if the match has logic.
    pub fn board(&self, player: PlayerId) -> Option<&Board> {
        self.logic.as_ref()?.boards.get(player.index())
    }
}
