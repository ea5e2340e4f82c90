//! Draws the map and what is on it.

use macroquad::prelude::*;
use phalanx::engine::{
    math,
    rts::{Footprint, Medium, Unit},
};

use crate::{
    camera::{Camera, mouse, size_of},
    controls::{ClickAction, Controls},
    player_view::PlayerView,
};

pub fn colour_of(game: &PlayerView, unit: &Unit) -> Color {
    match game.kind(unit).resource() {
        Some(resource) => [GOLD, DARKGREEN, VIOLET][usize::from(resource) % 3],
        None if unit.player == game.me() => SKYBLUE,
        None if game.view.briefing.is_friend(unit.player) => LIGHTGRAY,
        None if Some(unit.player) == game.view.briefing.creeps => BROWN,
        None => ORANGE,
    }
}

pub fn fill(area: Rect, colour: Color) {
    draw_rectangle(area.x, area.y, area.w, area.h, colour);
}

pub fn outline(area: Rect, colour: Color) {
    draw_rectangle_lines(area.x, area.y, area.w, area.h, 2.0, colour);
}

pub fn draw_ground(game: &PlayerView, area: Rect) {
    let stretched = DrawTextureParams { dest_size: Some(area.size()), ..DrawTextureParams::default() };
    draw_texture_ex(&game.ground, area.x, area.y, WHITE, stretched);
}

pub fn draw(game: &PlayerView, camera: &Camera, controls: &Controls) {
    let (size, screen) = (size_of(&game.view.briefing.map), Rect::new(0.0, 0.0, screen_width(), screen_height()));
    draw_ground(game, camera.rect_to_screen(Rect::new(0.0, 0.0, size.x, size.y)));
    for unit in game.entities() {
        let area = camera.rect_to_screen(game.bounds(unit));
        if area.overlaps(&screen) {
            draw_entity(game, unit, area, controls.selected.contains(&unit.id));
        }
    }
    for (attacker, target, _) in &game.strikes {
        if let Some((from, to)) = game.place_of(*attacker).zip(game.place_of(*target)) {
            let (from, to) = (camera.to_screen(from), camera.to_screen(to));
            draw_line(from.x, from.y, to.x, to.y, 1.5, YELLOW);
        }
    }
    for projectile in &game.view.projectiles {
        let place = camera.to_screen(projectile.position.to_f32().into());
        draw_circle(place.x, place.y, 3.0, WHITE);
    }
    if let Some(area) = controls.dragged(camera) {
        outline(camera.rect_to_screen(area), GREEN);
    }
    draw_click_action(game, camera, controls);
}

fn draw_entity(game: &PlayerView, unit: &Unit, area: Rect, is_selected: bool) {
    let (kind, centre) = (game.kind(unit), area.center());
    let condition = game.view.condition(unit.id);
    let is_faint = !unit.finished || condition.is_some_and(|it| it.cloaked);
    let colour = colour_of(game, unit).with_alpha(if is_faint { 0.4 } else { 1.0 });
    if condition.is_some_and(|it| !it.statuses.is_empty()) {
        draw_circle_lines(centre.x, centre.y, area.w / 2.0 + 1.0, 1.5, VIOLET);
    }
    if kind.medium == Medium::Air {
        let facing = condition.and_then(|it| it.facing).map_or(-90.0, |angle| f32::from(angle.0) * 360.0 / 65_536.0);
        draw_poly(centre.x, centre.y, 3, area.w * 0.7, facing, colour);
    } else if kind.is_unit() {
        draw_circle(centre.x, centre.y, area.w / 2.0, colour);
    } else {
        fill(area, colour);
    }
    if is_selected {
        outline(Rect::new(area.x - 2.0, area.y - 2.0, area.w + 4.0, area.h + 4.0), GREEN);
    }
    if area.w > 14.0 {
        let label: String = kind.name.chars().take(if kind.is_unit() { 1 } else { area.w as usize / 8 }).collect();
        draw_text(&label, centre.x - measure_text(&label, None, 16, 1.0).width / 2.0, centre.y + 4.0, 16.0, BLACK);
    }
    let health = unit.hp as f32 / game.view.full_hp(unit) as f32;
    if health < 1.0 && kind.resource().is_none() {
        fill(Rect::new(area.x, area.y - 5.0, area.w, 3.0), MAROON);
        fill(Rect::new(area.x, area.y - 5.0, area.w * health, 3.0), GREEN);
    }
}

fn draw_click_action(game: &PlayerView, camera: &Camera, controls: &Controls) {
    match controls.click_action {
        Some(ClickAction::AttackMove) => draw_circle_lines(mouse().x, mouse().y, 10.0, 2.0, RED),
        Some(ClickAction::Cast(_) | ClickAction::Unload) => draw_circle_lines(mouse().x, mouse().y, 10.0, 2.0, VIOLET),
        Some(ClickAction::Build(kind)) => {
            let at = math::Vec2::from_f32(camera.to_map(mouse()).into());
            let size = game.view.rules()[kind].size().unwrap_or(1);
            let corner = Footprint::around(at, size).corner();
            let site = Rect::new(corner.x as f32, corner.y as f32, size.into(), size.into());
            let colour = if game.view.can_place(kind, at).is_ok() { GREEN } else { RED };
            fill(camera.rect_to_screen(site), colour.with_alpha(0.5));
        }
        None => {}
    }
}
