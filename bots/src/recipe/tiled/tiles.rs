//! Turns the tiles of a layer into ground.

use std::collections::{HashMap, hash_map::Entry};

use phalanx_rts::{Cell, Ground, MAX_HEIGHT, Map};
use tiled::{LayerTile, TileLayer};

use super::properties::Properties;

/// What a tile says of its cell. It leaves the rest to the layers below.
#[derive(Clone, Copy)]
struct TileGround {
    blocked: Option<bool>,
    water: Option<bool>,
    blocks_sight: Option<bool>,
    height: Option<u8>,
    speed: Option<u8>,
}

impl TileGround {
    fn of(tile: &LayerTile<'_>) -> Result<Self, String> {
        let tile = tile.get_tile().ok_or("the tileset has no such tile")?;
        let properties = Properties(vec![&tile.properties]);
        let speeds = (*Ground::SPEEDS.start()).into()..=(*Ground::SPEEDS.end()).into();
        Ok(Self {
            blocked: properties.flag("blocked")?,
            water: properties.flag("water")?,
            blocks_sight: properties.flag("blocks_sight")?,
            height: properties.whole("height", 0..=MAX_HEIGHT.into())?.map(|height| height as u8),
            speed: properties.whole("speed", speeds)?.map(|speed| speed as u8),
        })
    }

    fn over(self, mut below: Ground) -> Ground {
        below.blocked = self.blocked.unwrap_or(below.blocked);
        below.water = self.water.unwrap_or(below.water);
        below.blocks_sight = self.blocks_sight.unwrap_or(below.blocks_sight);
        below.height = self.height.unwrap_or(below.height);
        below.speed = self.speed.unwrap_or(below.speed);
        below
    }
}

/// `shift` is the layer's offset in cells.
pub fn paint(layer: &TileLayer<'_>, shift: [i32; 2], map: &mut Map) -> Result<(), String> {
    let (mut known, width) = (HashMap::new(), map.width() as i32);
    for (x, y) in (0..map.height() as i32).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let Some(tile) = layer.get_tile(x, y) else { continue };
        let ground = match known.entry((tile.tileset_index(), tile.id())) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => *entry.insert(TileGround::of(&tile).map_err(|cause| {
                format!(
                    "the tile {} of the tileset {:?}, at [{x}, {y}]: {cause}",
                    tile.id(),
                    format!("{:.64}", tile.get_tileset().name)
                )
            })?),
        };
        let cell = Cell::new(x + shift[0], y + shift[1]);
        map.set_ground(cell, ground.over(map.ground(cell)));
    }
    Ok(())
}
