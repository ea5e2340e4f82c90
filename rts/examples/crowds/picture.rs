//! Draws the units of a match into a PNG file.

use std::{error::Error, fs::File, io::BufWriter, path::Path};

use phalanx_rts::{Cell, Order, Setup, Unit};

/// The moments of a run that are drawn, in 20ths of its length.
const MOMENTS: [usize; 4] = [3, 7, 12, 20];
const WIDTH: usize = 2000;
const PANEL: usize = WIDTH / MOMENTS.len();

#[derive(Default)]
pub struct Sheet {
    pixels: Vec<[u8; 3]>,
}

fn colour(unit: &Unit) -> [u8; 3] {
    match unit.order {
        _ if unit.player.0 == 1 => [213, 94, 0],
        None => [0, 158, 115],
        Some(Order::Move(goal)) if goal.position().x.floor() < 30 => [204, 121, 167],
        Some(_) => [0, 114, 178],
    }
}

impl Sheet {
    pub fn add_row(&mut self, setup: &Setup, frames: &[Vec<Unit>]) {
        let scale = (PANEL - 4) as f64 / f64::from(setup.map.width());
        let (top, height) = (self.pixels.len() / WIDTH, (f64::from(setup.map.height()) * scale) as usize + 4);
        for (x, y) in (0..height).flat_map(|y| (0..WIDTH).map(move |x| (x % PANEL, y))) {
            let is_ground = setup.map.is_walkable(Cell::new((x as f64 / scale) as i32, (y as f64 / scale) as i32));
            self.pixels.push([if is_ground { 250 } else { 70 }; 3]);
        }
        for (panel, moment) in MOMENTS.into_iter().enumerate() {
            for unit in &frames[(frames.len() - 1) * moment / 20] {
                let lengths = [unit.position.x, unit.position.y, setup.rules[unit.unit_type].radius()];
                let [x, y, radius] = lengths.map(|length| f64::from(length) * scale);
                let span = |middle: f64| (middle - radius) as usize..=(middle + radius) as usize;
                for (column, row) in span(y).flat_map(|row| span(x).map(move |column| (column, row))) {
                    // Bodies are translucent, so that overlaps show dark.
                    let cover = (radius - 0.2 - (column as f64 + 0.5 - x).hypot(row as f64 + 0.5 - y)).clamp(0.0, 0.7);
                    let pixel = &mut self.pixels[(top + row) * WIDTH + panel * PANEL + column];
                    for (channel, paint) in pixel.iter_mut().zip(colour(unit)) {
                        *channel = (f64::from(*channel) * (1.0 - cover * (1.0 - f64::from(paint) / 255.0))) as u8;
                    }
                }
            }
        }
    }

    pub fn save(&self, path: &Path) -> Result<(), Box<dyn Error>> {
        let mut encoder =
            png::Encoder::new(BufWriter::new(File::create(path)?), WIDTH as u32, (self.pixels.len() / WIDTH) as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        Ok(writer.finish()?)
    }
}
