//! Reads maps of the Tiled editor. `docs/maps.md` says what a map can hold.

mod objects;
mod properties;
mod tiles;
mod xml;

use std::{io::Cursor, path::Path};

pub use objects::MapObjects;
use phalanx_rts::Map;
use tiled::{Layer, LayerType, Loader, ResourceReader};

use super::{
    RecipeError,
    input::{FileSource, parse_from},
};

/// The largest map in CSV, with a few layers.
const MAX_FILE_BYTES: u64 = 256 << 20;
/// The most tilesets and templates of one map.
const MAX_FILES: usize = 256;

/// Opens a map and the files that it names.
struct Files<'a>(usize, &'a FileSource);

impl ResourceReader for Files<'_> {
    type Resource = Cursor<String>;
    type Error = RecipeError;

    fn read_from(&mut self, path: &Path) -> Result<Cursor<String>, RecipeError> {
        self.0 += 1;
        if self.0 > MAX_FILES {
            return Err(RecipeError::Invalid(format!("a map can name at most {MAX_FILES} tilesets and templates")));
        }
        parse_from(self.1, path, MAX_FILE_BYTES, xml::normalise).map(Cursor::new)
    }
}

pub fn read(files: &FileSource, path: &Path) -> Result<(Map, MapObjects), RecipeError> {
    let invalid = |cause: String| RecipeError::Invalid(format!("{}: {cause}", path.display()));
    let tmx = Loader::with_reader(Files(0, files)).load_tmx_map(path).map_err(|error| match error {
        tiled::Error::ResourceLoadingError { path: named, err } => match err.downcast::<RecipeError>() {
            Ok(error) if named == path => *error,
            Ok(error) => error.prefixed(&format!("{}: a tileset or template that it names: ", path.display())),
            Err(error) => invalid(error.to_string()),
        },
        other => invalid(other.to_string()),
    })?;
    let (mut map, mut objects) = (Map::open(tmx.width, tmx.height)?, MapObjects::default());
    read_layers(&mut tmx.layers(), [0.0; 2], &mut map, &mut objects).map_err(invalid)?;
    map.block_cliffs();
    Ok((map, objects))
}

/// Reads from the bottom layer up, hidden ones too. `offset` is that of the groups around them, in pixels.
fn read_layers<'a>(
    layers: &mut dyn Iterator<Item = Layer<'a>>,
    offset: [f64; 2],
    map: &mut Map,
    objects: &mut MapObjects,
) -> Result<(), String> {
    for layer in layers {
        let offset = [offset[0] + f64::from(layer.offset_x), offset[1] + f64::from(layer.offset_y)];
        let tile_size = [layer.map().tile_width, layer.map().tile_height].map(f64::from);
        match layer.layer_type() {
            LayerType::Group(group) => read_layers(&mut group.layers(), offset, map, objects)?,
            LayerType::Objects(group) => {
                for object in group.objects() {
                    objects
                        .add(&object, offset, tile_size, map)
                        .map_err(|cause| format!("object {}: {cause}", object.id()))?;
                }
            }
            LayerType::Tiles(tiles) => {
                let shift = [0, 1].map(|axis| (offset[axis] / tile_size[axis]).round().clamp(-1e6, 1e6) as i32);
                tiles::paint(&tiles, shift, map)
                    .map_err(|cause| format!("the layer {:?}: {cause}", format!("{:.64}", layer.name)))?;
            }
            LayerType::Image(_) => {}
        }
    }
    Ok(())
}
