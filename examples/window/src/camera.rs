//! The camera, which pans and zooms, and converts between pixels and cells.

use macroquad::prelude::*;
use phalanx::engine::rts::Map;

const PIXELS_A_SECOND: f32 = 900.0;
const MINIMAP_SIDE: f32 = 160.0;

pub struct Camera {
    centre: Vec2,
    /// Pixels for each cell.
    pub zoom: f32,
    /// The minimap's rectangle on the screen.
    pub minimap: Rect,
}

fn middle() -> Vec2 {
    vec2(screen_width(), screen_height()) / 2.0
}

pub fn size_of(map: &Map) -> Vec2 {
    vec2(map.width() as f32, map.height() as f32)
}

pub fn mouse() -> Vec2 {
    mouse_position().into()
}

impl Camera {
    pub fn at(centre: Vec2) -> Self {
        Self { centre, zoom: 22.0, minimap: Rect::default() }
    }

    pub fn steer(&mut self, map: &Map) {
        let small = size_of(map) * MINIMAP_SIDE / size_of(map).max_element();
        self.minimap = Rect::new(screen_width() - small.x - 8.0, screen_height() - small.y - 8.0, small.x, small.y);
        let axis = |less: KeyCode, more: KeyCode| f32::from(is_key_down(more)) - f32::from(is_key_down(less));
        let direction = vec2(axis(KeyCode::Left, KeyCode::Right), axis(KeyCode::Up, KeyCode::Down));
        self.centre += direction * PIXELS_A_SECOND * get_frame_time() / self.zoom;
        if is_mouse_button_down(MouseButton::Left) && self.minimap.contains(mouse()) {
            self.centre = self.pointed_at(map);
        }
        self.centre = self.centre.clamp(Vec2::ZERO, size_of(map));
        self.zoom = (self.zoom * 1.15f32.powf(mouse_wheel().1.clamp(-1.0, 1.0))).clamp(3.0, 64.0);
    }

    /// The place on the map that the mouse is over, in the main view or in the minimap.
    pub fn pointed_at(&self, map: &Map) -> Vec2 {
        if self.minimap.contains(mouse()) {
            return (mouse() - self.minimap.point()) / self.minimap.size() * size_of(map);
        }
        self.to_map(mouse())
    }

    pub fn to_map(&self, pixel: Vec2) -> Vec2 {
        self.centre + (pixel - middle()) / self.zoom
    }

    pub fn to_screen(&self, place: Vec2) -> Vec2 {
        middle() + (place - self.centre) * self.zoom
    }

    pub fn rect_to_screen(&self, area: Rect) -> Rect {
        let corner = self.to_screen(area.point());
        Rect::new(corner.x, corner.y, area.w * self.zoom, area.h * self.zoom)
    }
}
