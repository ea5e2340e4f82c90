//! The state of one team: its fog, and the buildings and deposits that it remembers.

use phalanx_engine::{math::Fx, table};
use serde::{Deserialize, Serialize};

use crate::{fog::Fog, rules::Rules};

table! {
    /// Structures as they were last seen, by ascending id.
    pub(crate) KnownStructures of KnownStructure {
        id: u32,
        owner: u8,
        kind: u8,
        x: Fx,
        y: Fx,
        hp: i32,
        finished: u8,
    }
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
pub(crate) struct Team {
    pub fog: Fog,
    pub memory: KnownStructures,
}

impl Team {
    pub fn new(rules: &Rules) -> Self {
        Self { fog: Fog::new(!rules.fog), memory: KnownStructures::default() }
    }
}

impl AsMut<Fog> for Team {
    fn as_mut(&mut self) -> &mut Fog {
        &mut self.fog
    }
}
