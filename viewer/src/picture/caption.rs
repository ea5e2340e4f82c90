//! Writes the caption under a picture, so that a bug report says which match and turn it shows.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use phalanx_engine::PlayerId;
use phalanx_replays::Metadata;
use tiny_skia::{Color, Pixmap, PixmapPaint, Rect, Transform};

use super::canvas::paint;
use crate::{
    describe::name_of,
    style::{self, Colour},
    types::Simulation,
};

const FONT: (FontWeight, RasterHeight) = (FontWeight::Regular, RasterHeight::Size16);
const LETTER_WIDTH: u32 = get_raster_width(FONT.0, FONT.1) as u32;
const LINE_HEIGHT: u32 = 20;
const MARGIN: u32 = 8;
const LONGEST_NAME: usize = 20;
const TEXT: Colour = [0xdd, 0xe3, 0xea];

/// Returns the picture of the map with the caption below it.
pub fn add(map: &Pixmap, simulation: &Simulation, metadata: &Metadata, eye: Option<PlayerId>) -> Pixmap {
    let facts = [
        format!("turn {}", simulation.next_turn() - 1),
        format!("hash {}", simulation.hash()),
        format!("match {}", simulation.match_id()),
    ];
    let facts = facts.into_iter().chain(eye.map(|eye| format!("fog of player {eye}"))).map(|fact| (fact, TEXT));
    let legend = |seat: PlayerId| {
        let (name, units) = (name_of(metadata, seat), simulation.state().units_of(seat));
        (format!("{seat} {name:.LONGEST_NAME$}: {units}"), style::colour_of(seat))
    };
    let items: Vec<(String, Colour)> = facts.chain(simulation.terms().seats().map(legend)).collect();
    let width_of = |text: &str| text.chars().count() as u32 * LETTER_WIDTH;
    let width = items.iter().map(|(text, _)| width_of(text) + 2 * MARGIN).fold(map.width(), u32::max);

    let (mut places, mut x, mut y) = (Vec::new(), MARGIN, map.height() + MARGIN);
    for (text, _) in &items {
        if x + width_of(text) + MARGIN > width {
            (x, y) = (MARGIN, y + LINE_HEIGHT);
        }
        places.push([x, y]);
        x += width_of(text) + 3 * LETTER_WIDTH;
    }
    let mut picture = Pixmap::new(width, y + LINE_HEIGHT + MARGIN / 2).expect("a checked size");
    picture.fill(Color::from_rgba8(0x0b, 0x0e, 0x12, u8::MAX));
    picture.draw_pixmap(0, 0, map.as_ref(), &PixmapPaint::default(), Transform::identity(), None);
    for ((text, colour), place) in items.iter().zip(places) {
        write(&mut picture, text, *colour, place);
    }
    picture
}

fn write(picture: &mut Pixmap, text: &str, colour: Colour, [left, top]: [u32; 2]) {
    let raster = |letter: char| get_raster(letter, FONT.0, FONT.1).or_else(|| get_raster('?', FONT.0, FONT.1));
    for (index, letter) in (0..).zip(text.chars().filter_map(raster)) {
        for (y, row) in (top..).zip(letter.rows()) {
            for (x, ink) in (left + index * LETTER_WIDTH..).zip(row).filter(|(_, ink)| **ink > 0) {
                let pixel = Rect::from_xywh(x as f32, y as f32, 1.0, 1.0).expect("a pixel has an area");
                picture.fill_rect(pixel, &paint(colour, f32::from(*ink) / 255.0), Transform::identity(), None);
            }
        }
    }
}
