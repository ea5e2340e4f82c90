//! The map and what is on it.

use phalanx_engine::{PlayerId, TurnNumber, math::Vec2};
use phalanx_rts::{Cell, UnitType, Visibility};
use tiny_skia::{ColorU8, FillRule, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform};

use super::Area;
use crate::{
    Simulation,
    effects::{Effect, Kind},
    scene::{Scene, Sprite},
    style::{self, Colour, Look},
};

const DARK: Colour = [0x0b, 0x0e, 0x12];
const LIGHT: Colour = [0xff; 3];
/// In pixels. A body is never drawn smaller than the first, and has no details below the second.
const LEAST_RADIUS: f32 = 0.9;
const DETAILED_RADIUS: f32 = 3.0;

pub struct Canvas {
    pub pixmap: Pixmap,
    corner: [f32; 2],
    /// Pixels for each cell.
    scale: f32,
}

pub fn paint([red, green, blue]: Colour, opacity: f32) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, (opacity * 255.0) as u8);
    paint
}

fn polygon(corners: &[[f32; 2]]) -> Option<Path> {
    let mut path = PathBuilder::new();
    path.move_to(corners[0][0], corners[0][1]);
    corners[1..].iter().for_each(|[x, y]| path.line_to(*x, *y));
    path.close();
    path.finish()
}

/// Around the origin, facing right, and 2 wide.
fn outline(look: Look) -> Option<Path> {
    match look {
        Look::Worker | Look::Melee => PathBuilder::from_circle(0.0, 0.0, 0.95),
        Look::Ranged => polygon(&[[1.1, 0.0], [-0.75, 0.85], [-0.4, 0.0], [-0.75, -0.85]]),
        Look::Heavy => Rect::from_ltrb(-0.85, -0.7, 0.85, 0.7).map(PathBuilder::from_rect),
        Look::Deposit => polygon(&[[0.0, -1.0], [1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]]),
        _ => Rect::from_ltrb(-0.95, -0.95, 0.95, 0.95).map(PathBuilder::from_rect),
    }
}

impl Canvas {
    /// The ground, under a player's fog.
    pub fn new(area: Area, size: u32, simulation: &Simulation, eye: Option<PlayerId>) -> Self {
        let scale = size as f32 / area.sides[0].max(area.sides[1]) as f32;
        let [width, height] = area.sides.map(|side| ((side as f32 * scale).round() as u32).max(1));
        let (mut pixmap, corner) =
            (Pixmap::new(width, height).expect("a checked size"), area.corner.map(|it| it as f32));
        let (map, fog) = (simulation.context().map(), eye.and_then(|eye| simulation.state().fog(eye)));
        for (index, pixel) in (0..).zip(pixmap.pixels_mut()) {
            let along = |axis: usize, pixel: u32| (corner[axis] + (pixel as f32 + 0.5) / scale) as i32;
            let cell = Cell::new(along(0, index % width), along(1, index / width));
            let light = match fog.map_or(Visibility::Visible, |fog| fog.at(cell)) {
                Visibility::Visible => 1.0,
                Visibility::Explored => 0.6,
                Visibility::Hidden => 0.25,
            };
            let colour = if map.is_walkable(cell) { style::GROUND } else { style::WALL };
            let [red, green, blue] = colour.map(|part| (f32::from(part) * light) as u8);
            *pixel = ColorU8::from_rgba(red, green, blue, u8::MAX).premultiply();
        }
        Self { pixmap, corner, scale }
    }

    pub fn draw(&mut self, scene: &Scene, simulation: &Simulation) {
        let (rules, rate) = (simulation.context().rules(), simulation.terms().rate);
        scene.sprites.iter().for_each(|sprite| self.body(sprite, &rules[sprite.unit.unit_type]));
        scene.effects.iter().for_each(|it| self.effect(it, simulation.next_turn() - it.born, it.kind.life(rate)));
        scene.sprites.iter().for_each(|sprite| self.health(sprite, &rules[sprite.unit.unit_type]));
    }

    fn place(&self, point: Vec2) -> [f32; 2] {
        [0, 1].map(|axis| (point.to_f32()[axis] - self.corner[axis]) * self.scale)
    }

    fn fill(&mut self, path: Option<Path>, paint: &Paint<'_>, transform: Transform) {
        path.iter().for_each(|path| self.pixmap.fill_path(path, paint, FillRule::Winding, transform, None));
    }

    fn stroke(&mut self, path: Option<Path>, paint: &Paint<'_>, width: f32, transform: Transform) {
        let stroke = Stroke { width, ..Stroke::default() };
        path.iter().for_each(|path| self.pixmap.stroke_path(path, paint, &stroke, transform, None));
    }

    fn body(&mut self, sprite: &Sprite, kind: &UnitType) {
        let (look, player, [x, y]) = (Look::of(kind), sprite.unit.player, self.place(sprite.unit.position));
        let radius = (style::half_width(kind) * self.scale).max(LEAST_RADIUS);
        let angle = if kind.is_unit() { sprite.heading.to_degrees() } else { 0.0 };
        let transform = Transform::from_rotate(angle).post_scale(radius, radius).post_translate(x, y);
        let colour = style::resource_colour(kind).unwrap_or(style::colour_of(player));
        let is_faint = sprite.is_remembered || !sprite.unit.finished || look == Look::OpenGate;
        self.fill(outline(look), &paint(colour, if is_faint { 0.4 } else { 1.0 }), transform);
        if look != Look::Deposit && style::is_hollow(player) {
            self.fill(PathBuilder::from_circle(0.0, 0.0, 0.4), &paint(DARK, 1.0), transform);
        }
        if radius >= DETAILED_RADIUS {
            self.stroke(outline(look), &paint(DARK, 0.8), 1.0 / radius, transform);
        }
    }

    fn health(&mut self, sprite: &Sprite, kind: &UnitType) {
        let (radius, [x, y]) = (style::half_width(kind) * self.scale, self.place(sprite.unit.position));
        if radius < DETAILED_RADIUS || sprite.health >= 1.0 {
            return;
        }
        let thickness = (radius / 4.0).clamp(1.5, 5.0);
        for (share, colour) in [(1.0, DARK), (sprite.health, LIGHT)] {
            let bar = Rect::from_xywh(x - radius, y - radius - thickness, 2.0 * radius * share, thickness);
            self.fill(bar.map(PathBuilder::from_rect), &paint(colour, 0.9), Transform::identity());
        }
    }

    fn effect(&mut self, effect: &Effect, age: TurnNumber, life: TurnNumber) {
        let ([from, to], spent) = (effect.ends.map(|end| self.place(end)), age as f32 / life as f32);
        let (colour, width) = (style::colour_of(effect.player), (self.scale / 12.0).max(0.7));
        let ring = |grown: f32| PathBuilder::from_circle(to[0], to[1], effect.radius * self.scale * grown);
        let (path, colour) = match effect.kind {
            Kind::Strike | Kind::AimedShot | Kind::Route => (polygon(&[from, to]), colour),
            Kind::Missile => return self.fill(ring(1.5), &paint(LIGHT, 1.0), Transform::identity()),
            Kind::Death => (ring(1.0 + spent), LIGHT),
            Kind::Arrival | Kind::Order => (ring(2.0 - spent), colour),
        };
        self.stroke(path, &paint(colour, 0.8 * (1.0 - spent)), width, Transform::identity());
    }
}
