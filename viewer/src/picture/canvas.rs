//! Draws the map, the units and the effects of a picture.

use phalanx_engine::{PlayerId, TurnNumber, math::Vec2};
use phalanx_rts::{Cell, UnitType, Visibility};
use tiny_skia::{ColorU8, FillRule, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform};

use super::options::Area;
use crate::{
    draw_list::{DrawList, Sprite},
    effects::{Effect, EffectKind},
    style::{self, Appearance, Colour},
    types::Simulation,
};

const DARK: Colour = [0x0b, 0x0e, 0x12];
const LIGHT: Colour = [0xff; 3];
/// A body is never drawn with a smaller radius than this, in pixels.
const MIN_RADIUS: f32 = 0.9;
/// A body with a smaller radius than this, in pixels, has no outline and no health bar.
const DETAILED_RADIUS: f32 = 3.0;

pub struct Canvas {
    pub pixmap: Pixmap,
    /// The top left corner of the pictured area, in cells.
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
    for [x, y] in &corners[1..] {
        path.line_to(*x, *y);
    }
    path.close();
    path.finish()
}

/// The shape of a body. It is centred on the origin, faces right and is about 2 wide.
fn outline(appearance: Appearance) -> Option<Path> {
    match appearance {
        Appearance::Worker | Appearance::Melee => PathBuilder::from_circle(0.0, 0.0, 0.95),
        Appearance::Ranged => polygon(&[[1.1, 0.0], [-0.75, 0.85], [-0.4, 0.0], [-0.75, -0.85]]),
        Appearance::Flyer => polygon(&[[1.1, 0.0], [-0.9, 1.1], [-0.1, 0.0], [-0.9, -1.1]]),
        Appearance::Heavy => Rect::from_ltrb(-0.85, -0.7, 0.85, 0.7).map(PathBuilder::from_rect),
        Appearance::Deposit => polygon(&[[0.0, -1.0], [1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]]),
        _ => Rect::from_ltrb(-0.95, -0.95, 0.95, 0.95).map(PathBuilder::from_rect),
    }
}

impl Canvas {
    /// A canvas that shows the terrain, darkened by the fog of `eye`.
    pub fn new(area: Area, size: u32, simulation: &Simulation, eye: Option<PlayerId>) -> Self {
        let scale = size as f32 / area.sides[0].max(area.sides[1]) as f32;
        let [width, height] = area.sides.map(|side| ((side as f32 * scale).round() as u32).max(1));
        let (mut pixmap, corner) =
            (Pixmap::new(width, height).expect("a checked size"), area.corner.map(|it| it as f32));
        let (map, fog) = (simulation.context().map(), eye.and_then(|eye| simulation.state().fog(eye)));
        let floors = style::floor_palette();
        for (index, pixel) in (0..).zip(pixmap.pixels_mut()) {
            let along = |axis: usize, pixel: u32| (corner[axis] + (pixel as f32 + 0.5) / scale) as i32;
            let cell = Cell::new(along(0, index % width), along(1, index / width));
            let light = match fog.map_or(Visibility::Visible, |fog| fog.at(cell)) {
                Visibility::Visible => 1.0,
                Visibility::Explored => 0.6,
                Visibility::Hidden => 0.25,
            };
            let ground = map.ground(cell);
            let colour = if ground.blocked { style::WALL } else { floors[usize::from(style::floor_of(ground))] };
            let [red, green, blue] = colour.map(|part| (f32::from(part) * light) as u8);
            *pixel = ColorU8::from_rgba(red, green, blue, u8::MAX).premultiply();
        }
        Self { pixmap, corner, scale }
    }

    pub fn draw(&mut self, draw_list: &DrawList, simulation: &Simulation) {
        let (rules, rate) = (simulation.context().rules(), simulation.terms().rate);
        for sprite in &draw_list.sprites {
            self.draw_body(sprite, &rules[sprite.unit.unit_type], sprite.unit.player.0 == simulation.terms().players);
        }
        for effect in &draw_list.effects {
            self.draw_effect(effect, simulation.next_turn() - effect.start_turn, effect.kind.lifetime(rate));
        }
        for sprite in &draw_list.sprites {
            self.draw_health_bar(sprite, &rules[sprite.unit.unit_type]);
        }
    }

    fn to_pixels(&self, point: Vec2) -> [f32; 2] {
        [0, 1].map(|axis| (point.to_f32()[axis] - self.corner[axis]) * self.scale)
    }

    fn fill(&mut self, path: Option<Path>, paint: &Paint<'_>, transform: Transform) {
        if let Some(path) = path {
            self.pixmap.fill_path(&path, paint, FillRule::Winding, transform, None);
        }
    }

    fn stroke(&mut self, path: Option<Path>, paint: &Paint<'_>, width: f32, transform: Transform) {
        let stroke = Stroke { width, ..Stroke::default() };
        if let Some(path) = path {
            self.pixmap.stroke_path(&path, paint, &stroke, transform, None);
        }
    }

    fn draw_body(&mut self, sprite: &Sprite, kind: &UnitType, is_creep: bool) {
        let (appearance, player, [x, y]) =
            (Appearance::of(kind), sprite.unit.player, self.to_pixels(sprite.unit.position));
        let radius = (style::half_width(kind) * self.scale).max(MIN_RADIUS);
        let angle = if kind.is_unit() { sprite.heading.to_degrees() } else { 0.0 };
        let transform = Transform::from_rotate(angle).post_scale(radius, radius).post_translate(x, y);
        let colour =
            style::resource_colour(kind).unwrap_or(if is_creep { style::CREEPS } else { style::colour_of(player) });
        let is_faint =
            sprite.is_remembered || sprite.is_cloaked || !sprite.unit.finished || appearance == Appearance::OpenGate;
        self.fill(outline(appearance), &paint(colour, if is_faint { 0.4 } else { 1.0 }), transform);
        if appearance != Appearance::Deposit && style::is_hollow(player) {
            self.fill(PathBuilder::from_circle(0.0, 0.0, 0.4), &paint(DARK, 1.0), transform);
        }
        if radius >= DETAILED_RADIUS {
            self.stroke(outline(appearance), &paint(DARK, 0.8), 1.0 / radius, transform);
        }
    }

    fn draw_health_bar(&mut self, sprite: &Sprite, kind: &UnitType) {
        let (radius, [x, y]) = (style::half_width(kind) * self.scale, self.to_pixels(sprite.unit.position));
        if radius < DETAILED_RADIUS || sprite.health >= 1.0 {
            return;
        }
        let thickness = (radius / 4.0).clamp(1.5, 5.0);
        for (share, colour) in [(1.0, DARK), (sprite.health, LIGHT)] {
            let bar = Rect::from_xywh(x - radius, y - radius - thickness, 2.0 * radius * share, thickness);
            self.fill(bar.map(PathBuilder::from_rect), &paint(colour, 0.9), Transform::identity());
        }
    }

    fn draw_effect(&mut self, effect: &Effect, age: TurnNumber, lifetime: TurnNumber) {
        let ([from, to], spent) = (effect.ends.map(|end| self.to_pixels(end)), age as f32 / lifetime as f32);
        let (colour, width) = (style::colour_of(effect.player), (self.scale / 12.0).max(0.7));
        let ring = |grown: f32| PathBuilder::from_circle(to[0], to[1], effect.radius * self.scale * grown);
        let (path, colour) = match effect.kind {
            EffectKind::Strike | EffectKind::AimedShot | EffectKind::Route => (polygon(&[from, to]), colour),
            EffectKind::Projectile => return self.fill(ring(1.5), &paint(LIGHT, 1.0), Transform::identity()),
            EffectKind::Death => (ring(1.0 + spent), LIGHT),
            EffectKind::Arrival | EffectKind::Order => (ring(2.0 - spent), colour),
        };
        self.stroke(path, &paint(colour, 0.8 * (1.0 - spent)), width, Transform::identity());
    }
}
