//! The size and the area of a picture, and the checks that they fit a match.

use std::{ops::RangeInclusive, str::FromStr};

use phalanx_engine::PlayerId;

use crate::types::Simulation;

/// The allowed lengths of a picture's longer side, in pixels and without its caption.
pub const PICTURE_SIZES: RangeInclusive<u32> = 64..=8192;

/// What a picture shows, and how large it is.
#[derive(Clone, Copy, Debug)]
pub struct PictureOptions {
    /// The length of the longer side in pixels, within [`PICTURE_SIZES`].
    pub size: u32,
    /// The part of the map to show, or `None` for all of it.
    pub area: Option<Area>,
    /// The player through whose fog the match is seen, or `None` to show everything.
    pub eye: Option<PlayerId>,
}

/// A rectangle of cells. Parse one from `X,Y,WIDTH,HEIGHT`, as in `"10,20,40,30".parse()`.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub(super) corner: [u32; 2],
    pub(super) sides: [u32; 2],
}

/// Why a picture cannot be drawn.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PictureError(pub(super) String);

impl FromStr for Area {
    type Err = PictureError;

    fn from_str(text: &str) -> Result<Self, PictureError> {
        let numbers: Result<Vec<u32>, _> = text.split(',').map(|part| part.trim().parse()).collect();
        match numbers.as_deref() {
            Ok(&[x, y, width, height]) if width > 0 && height > 0 => {
                Ok(Self { corner: [x, y], sides: [width, height] })
            }
            _ => Err(PictureError("expected X,Y,WIDTH,HEIGHT in whole cells, such as 10,20,40,30".into())),
        }
    }
}

impl PictureOptions {
    /// Checks the options against a match, and returns the area cut down to its map.
    pub(super) fn checked_area(&self, simulation: &Simulation) -> Result<Area, PictureError> {
        let (map, players) = (simulation.context().map(), simulation.terms().players);
        let [width, height] = [map.width(), map.height()];
        let Area { corner: [x, y], sides } = self.area.unwrap_or(Area { corner: [0; 2], sides: [width, height] });
        let refuse = |cause: String| Err(PictureError(cause));
        if !PICTURE_SIZES.contains(&self.size) {
            return refuse(format!("the size must be from {} to {}", PICTURE_SIZES.start(), PICTURE_SIZES.end()));
        } else if x >= width || y >= height {
            return refuse(format!("the area begins off the map, which is {width} x {height}"));
        } else if let Some(eye) = self.eye.filter(|eye| eye.0 >= players) {
            return refuse(format!("there is no player {eye}: the players are 0 to {}", players - 1));
        }
        Ok(Area { corner: [x, y], sides: [sides[0].min(width - x), sides[1].min(height - y)] })
    }
}
