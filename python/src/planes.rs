//! Lays out a map's cells and fog row by row, as NumPy's arrays need them.

use phalanx::{
    bots::View,
    engine::rts::{Cell, Map, Visibility},
};

pub fn cells(map: &Map) -> impl Iterator<Item = Cell> {
    (0..map.height() as i32).flat_map(|y| (0..map.width() as i32).map(move |x| Cell::new(x, y)))
}

/// Writes 1 for an explored cell and 2 for a visible one into a plane of zeros.
pub fn draw_fog(view: &View, plane: &mut [u8]) {
    if !view.rules().fog {
        return plane.fill(Visibility::Visible as u8);
    }
    let width = view.briefing.map.width() as usize;
    for (corner, visible, explored) in view.fog.blocks() {
        let rows = plane.chunks_exact_mut(width).skip(corner.y as usize);
        for (row, (visible, explored)) in rows.zip(visible.to_le_bytes().into_iter().zip(explored.to_le_bytes())) {
            for (bit, cell) in (0..8).zip(row.iter_mut().skip(corner.x as usize)) {
                *cell = (visible >> bit & 1) + (explored >> bit & 1);
            }
        }
    }
}
