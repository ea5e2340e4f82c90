//! The stored form of a map. A game can store a map without a revision, so the map's own bytes say what it has.

use phalanx_engine::Column;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{relief::Area, walls};
use crate::revision::{
    layout::{Layout, List, Plain},
    revised,
};

/// Added to the stored width of a map that has more than walls.
const HAS_RELIEF: u32 = 1 << 16;

/// A width that says whether the newer fields follow.
struct MarkedWidth;

impl Layout<u32> for MarkedWidth {
    fn write<S: Serializer>(value: &u32, _: u32, serializer: S) -> Result<S::Ok, S::Error> {
        value.serialize(serializer)
    }

    fn read<'de, D: Deserializer<'de>>(_: u32, deserializer: D) -> Result<u32, D::Error> {
        u32::deserialize(deserializer)
    }

    fn revision_after(value: &u32, _: u32) -> u32 {
        if value & HAS_RELIEF == 0 { 1 } else { 2 }
    }
}

struct Map {
    width: u32,
    height: u32,
    walkable: Column<u8>,
    relief: Column<u8>,
    speeds: Column<u8>,
    areas: Vec<Area>,
}

revised!(Map { width: MarkedWidth, height, walkable } since 2 { relief, speeds, areas: List<Plain, 65_536> });

impl Serialize for walls::Map {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { width, height, walkable, relief, speeds, areas } = self.clone();
        let has_relief = !(relief.is_empty() && speeds.is_empty() && areas.is_empty());
        Map { width: width + u32::from(has_relief) * HAS_RELIEF, height, walkable, relief, speeds, areas }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for walls::Map {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Map { width, height, walkable, relief, speeds, areas } = Map::deserialize(deserializer)?;
        Self { width: width & !HAS_RELIEF, height, walkable, relief, speeds, areas }
            .checked()
            .map_err(de::Error::custom)
    }
}
