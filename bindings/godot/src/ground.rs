//! The map's heights, and its ground and fog as images.

use godot::{classes::ClassDb, prelude::*};
use phalanx::{
    bots::render::RenderView,
    engine::rts::{Cell, Ground, Map, World},
};

pub const BLOCKED: u8 = 1;
pub const WATER: u8 = 2;
pub const BLOCKS_SIGHT: u8 = 4;

/// The values of Godot's `Image.Format`.
const FORMAT_L8: i64 = 0;
const FORMAT_RGB8: i64 = 4;

fn cells(map: &Map) -> impl Iterator<Item = Ground> {
    (0..map.height() as i32).flat_map(move |y| (0..map.width() as i32).map(move |x| map.ground(Cell::new(x, y))))
}

fn image(map: &Map, format: i64, pixels: &PackedByteArray) -> Gd<Resource> {
    let arguments = vslice![map.width(), map.height(), false, format, *pixels];
    ClassDb::singleton().class_call_static("Image", "create_from_data", arguments).to()
}

pub fn ground_image(map: &Map) -> Gd<Resource> {
    let pixel = |Ground { blocked, water, blocks_sight, height, speed, .. }: Ground| {
        let bit = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
        [height, speed, bit(blocked, BLOCKED) | bit(water, WATER) | bit(blocks_sight, BLOCKS_SIGHT)]
    };
    image(map, FORMAT_RGB8, &Vec::from_iter(cells(map).flat_map(pixel)).into())
}

pub fn fog_image(view: &RenderView, world: &World) -> Gd<Resource> {
    let (map, mut pixels) = (&view.briefing().map, PackedByteArray::new());
    pixels.resize((map.width() * map.height()) as usize);
    view.write_fog(world, pixels.as_mut_slice());
    for pixel in pixels.as_mut_slice() {
        *pixel = pixel.saturating_mul(128);
    }
    image(map, FORMAT_L8, &pixels)
}

/// Each cell's level, or nothing for a map that is all at level 0.
#[derive(Default)]
pub struct Heights {
    levels: Vec<u8>,
    size: [usize; 2],
}

impl Heights {
    pub fn of(map: &Map) -> Self {
        let is_flat = map.is_plain() || cells(map).all(|ground| ground.height == 0);
        let levels = if is_flat { Vec::new() } else { cells(map).map(|ground| ground.height).collect() };
        Self { levels, size: [map.width() as usize, map.height() as usize] }
    }

    /// The level at a place, interpolated between the centres of cells.
    #[inline]
    pub fn at(&self, place: [f32; 2]) -> f32 {
        if self.levels.is_empty() {
            return 0.0;
        }
        let span = |axis: usize| {
            let (along, last) = ((place[axis] - 0.5).max(0.0), self.size[axis] - 1);
            let low = (along as u32 as usize).min(last);
            (low, (low + 1).min(last), (along - low as u32 as f32).min(1.0))
        };
        let ((left, right, across), (top, bottom, down)) = (span(0), span(1));
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let level = |x: usize, y: usize| f32::from(self.levels[y * self.size[0] + x]);
        let row = |y: usize| mix(level(left, y), level(right, y), across);
        mix(row(top), row(bottom), down)
    }
}
