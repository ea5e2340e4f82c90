//! One turn as a PNG, drawn on the CPU.

mod canvas;
mod caption;

use std::{ops::RangeInclusive, str::FromStr};

use canvas::Canvas;
use phalanx_engine::{PlayerId, TurnNumber};
use phalanx_replays::Metadata;

use crate::{Simulation, Turn, effects::longest_life, scene::Stage};

/// The pixels that a picture's longer side can have, without its caption.
pub const PICTURE_SIZES: RangeInclusive<u32> = 64..=8192;

/// Follows a match up to one turn, and draws that.
pub struct Painter {
    turn: TurnNumber,
    size: u32,
    area: Area,
    eye: Option<PlayerId>,
    stage: Stage,
}

/// What a picture shows.
#[derive(Clone, Copy)]
pub struct Framing {
    /// The pixels of its longer side.
    pub size: u32,
    /// A part of the map, or else all of it.
    pub area: Option<Area>,
    /// The player whose fog it has.
    pub eye: Option<PlayerId>,
}

/// A rectangle of cells, which reads from `X,Y,WIDTH,HEIGHT`.
#[derive(Clone, Copy)]
pub struct Area {
    corner: [u32; 2],
    sides: [u32; 2],
}

/// Why there is no picture.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PaintError(String);

impl FromStr for Area {
    type Err = PaintError;

    fn from_str(text: &str) -> Result<Self, PaintError> {
        let numbers: Result<Vec<u32>, _> = text.split(',').map(|part| part.trim().parse()).collect();
        match numbers.as_deref() {
            Ok(&[x, y, width, height]) if width > 0 && height > 0 => {
                Ok(Self { corner: [x, y], sides: [width, height] })
            }
            _ => Err(PaintError("expected X,Y,WIDTH,HEIGHT in whole cells, such as 10,20,40,30".into())),
        }
    }
}

impl Painter {
    /// Refuses a framing that does not fit the match.
    pub fn new(turn: TurnNumber, framing: Framing, simulation: &Simulation) -> Result<Self, PaintError> {
        let (map, players) = (simulation.context().map(), simulation.terms().players);
        let [width, height] = [map.width(), map.height()];
        let Area { corner: [x, y], sides } = framing.area.unwrap_or(Area { corner: [0; 2], sides: [width, height] });
        let refuse = |cause: String| Err(PaintError(cause));
        if !PICTURE_SIZES.contains(&framing.size) {
            return refuse(format!("the size must be from {} to {}", PICTURE_SIZES.start(), PICTURE_SIZES.end()));
        } else if x >= width || y >= height {
            return refuse(format!("the area begins off the map, which is {width} x {height}"));
        } else if let Some(eye) = framing.eye.filter(|eye| eye.0 >= players) {
            return refuse(format!("there is no player {eye}: the players are 0 to {}", players - 1));
        }
        let area = Area { corner: [x, y], sides: [sides[0].min(width - x), sides[1].min(height - y)] };
        Ok(Self { turn, size: framing.size, area, eye: framing.eye, stage: Stage::default() })
    }

    /// The present state without a caption, as its width, its height and three bytes for each pixel, row by row.
    pub fn pixels(framing: Framing, simulation: &Simulation) -> Result<(u32, u32, Vec<u8>), PaintError> {
        let last = simulation.next_turn().checked_sub(1);
        let mut painter = Self::new(0, framing, simulation)?;
        last.into_iter().for_each(|last| painter.stage.follow(&Turn::empty(last), simulation));
        let pixmap = painter.draw(simulation).pixmap;
        let bytes = pixmap.pixels().iter().flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
        Ok((pixmap.width(), pixmap.height(), bytes.collect()))
    }

    fn draw(&mut self, simulation: &Simulation) -> Canvas {
        let mut canvas = Canvas::new(self.area, self.size, simulation, self.eye);
        canvas.draw(&self.stage.scene(simulation, self.eye), simulation);
        canvas
    }

    /// Call it after each turn. It returns the PNG after the one that is wanted.
    pub fn follow(
        &mut self,
        turn: &Turn,
        simulation: &Simulation,
        metadata: &Metadata,
    ) -> Result<Option<Vec<u8>>, PaintError> {
        let Some(turns_left) = self.turn.checked_sub(turn.number) else { return Ok(None) };
        if turns_left < longest_life(simulation.terms().rate) {
            self.stage.follow(turn, simulation);
        }
        if turns_left == 1 {
            self.stage.note_positions(simulation);
        }
        if turns_left > 0 {
            return Ok(None);
        }
        let picture = caption::add(&self.draw(simulation).pixmap, simulation, metadata, self.eye);
        picture.encode_png().map(Some).map_err(|error| PaintError(error.to_string()))
    }
}
