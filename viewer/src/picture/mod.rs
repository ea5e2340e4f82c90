//! Draws one turn as a picture, on the CPU and without a browser.

mod canvas;
mod caption;
mod options;

use canvas::Canvas;
pub use options::{Area, PICTURE_SIZES, PictureError, PictureOptions};
use phalanx_engine::{PlayerId, TurnNumber};
use phalanx_replays::Metadata;
use phalanx_rts::RtsGame;

use crate::{
    draw_list::Animator,
    effects::longest_lifetime,
    types::{Simulation, Turn, shown_turn},
};

/// A picture as plain pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RgbImage {
    /// The number of pixels in a row.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// A red, a green and a blue byte for each pixel, row by row from the top.
    pub pixels: Vec<u8>,
}

/// Draws the present state and the events of the last turn, without a caption.
///
/// It fails if the options do not fit the match.
pub fn render_rgb<G: RtsGame>(
    simulation: &phalanx_engine::Simulation<G>,
    options: PictureOptions,
) -> Result<RgbImage, PictureError> {
    let mut renderer = PngRenderer::new(0, options, simulation)?;
    if let Some(last) = simulation.next_turn().checked_sub(1) {
        renderer.animator.follow(&Turn::empty(last), simulation);
    }
    let pixmap = renderer.draw(simulation).pixmap;
    let pixels = pixmap.pixels().iter().flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect();
    Ok(RgbImage { width: pixmap.width(), height: pixmap.height(), pixels })
}

/// Makes a PNG of one turn, with a caption. It must [follow](Self::follow) the turns before that one, because their
/// effects are still visible.
pub struct PngRenderer {
    turn: TurnNumber,
    size: u32,
    area: Area,
    eye: Option<PlayerId>,
    animator: Animator,
}

impl PngRenderer {
    /// Prepares to draw the state after `turn`. It fails if the options do not fit the match.
    pub fn new<G: RtsGame>(
        turn: TurnNumber,
        options: PictureOptions,
        simulation: &phalanx_engine::Simulation<G>,
    ) -> Result<Self, PictureError> {
        let area = options.checked_area(simulation)?;
        Ok(Self { turn, size: options.size, area, eye: options.eye, animator: Animator::default() })
    }

    fn draw(&mut self, simulation: &Simulation) -> Canvas {
        let mut canvas = Canvas::new(self.area, self.size, simulation, self.eye);
        canvas.draw(&self.animator.draw_list(simulation, self.eye), simulation);
        canvas
    }

    /// Takes in the turn that `simulation` has just run. Returns the PNG's bytes if it is the turn to draw. `metadata`
    /// has the players' names for the caption.
    pub fn follow<G: RtsGame>(
        &mut self,
        turn: &phalanx_engine::Turn<G::Command>,
        simulation: &phalanx_engine::Simulation<G>,
        metadata: &Metadata,
    ) -> Result<Option<Vec<u8>>, PictureError> {
        let Some(turns_left) = self.turn.checked_sub(turn.number) else { return Ok(None) };
        if turns_left < longest_lifetime(simulation.terms().rate) {
            self.animator.follow(&shown_turn::<G>(turn), simulation);
        }
        if turns_left == 1 {
            self.animator.save_positions(simulation);
        }
        if turns_left > 0 {
            return Ok(None);
        }
        let picture = caption::add(&self.draw(simulation).pixmap, simulation, metadata, self.eye);
        picture.encode_png().map(Some).map_err(|error| PictureError(error.to_string()))
    }
}
