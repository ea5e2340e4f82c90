//! Draws the text and the minimap.

use macroquad::prelude::*;
use phalanx::{
    engine::rts::Unit,
    net::{Ending, Waiting},
};

use crate::{
    camera::{Camera, size_of},
    connect::Online,
    controls::Controls,
    map_drawing::{colour_of, draw_ground, fill, outline},
    menu::amounts,
    player_view::PlayerView,
};

pub const LINE: f32 = 24.0;
const HELP: &str = "drag: select   right click: order   A: attack-move   S: stop   H: hold   C: cancel   U: unload   \
                    F: formation   shift: queue   arrows: look   F10: leave";

/// Draws a line of text in a row of the screen. A negative row counts from the bottom.
fn write(row: f32, text: &str, colour: Color) {
    label(vec2(0.0, row * LINE + if row < 0.0 { screen_height() } else { 0.0 }), text, colour);
}

/// Draws a line of text on a dark ground, whose top left corner is `at`.
pub fn label(at: Vec2, text: &str, colour: Color) {
    if !text.is_empty() {
        fill(Rect::new(at.x, at.y, measure_text(text, None, 16, 1.0).width + 16.0, LINE), BLACK.with_alpha(0.7));
        draw_text(text, at.x + 8.0, at.y + 16.0, 16.0, colour);
    }
}

/// A unit's hit points, energy, statuses and passengers.
fn describe(game: &PlayerView, unit: &Unit) -> String {
    let (view, kind) = (&game.view, game.kind(unit));
    let mut facts = vec![format!("{} {}/{}", kind.name, unit.hp, view.full_hp(unit))];
    if let Some(condition) = view.condition(unit.id) {
        facts.extend((kind.energy > 0).then(|| format!("energy {}", condition.energy)));
        facts.extend(condition.statuses.iter().map(|status| view.rules()[status].name.clone()));
    }
    if kind.carries > 0 {
        facts.push(format!("{} inside", view.own.iter().filter(|other| other.inside() == Some(unit.id)).count()));
    }
    facts.join("   ")
}

pub fn draw(game: &PlayerView, camera: &Camera, controls: &Controls) {
    let (view, rules) = (&game.view, game.view.rules());
    let (stock, supply) = (amounts(rules, &view.player.stock, 0), view.player.supply_used);
    write(1.0, &format!("{stock}   supply {supply}/{}", view.player.supply_limit(rules)), GOLD);
    write(2.0, game.message(), ORANGE);
    let menu =
        Vec::from_iter((1..).zip(controls.menu(game)).map(|(key, entry)| format!("{key}: {}", entry.label(rules))));
    let (first, second) = menu.split_at(menu.len().saturating_sub(5));
    write(-3.0, &first.join("   "), WHITE);
    write(-2.0, &second.join("   "), WHITE);
    write(-5.0, &controls.units(game).next().map(|unit| describe(game, unit)).unwrap_or_default(), GREEN);
    write(-6.0, if controls.in_formation { "groups move in formation" } else { "" }, LIGHTGRAY);
    let work = view.production.iter().filter(|(id, it)| controls.selected.contains(id) && it.turns_needed > 0);
    let work = work.map(|(_, it)| {
        let queue = Vec::from_iter(it.queue.iter().map(|product| product.name(rules))).join(", ");
        format!("{}% {queue}", 100 * it.turns_done / it.turns_needed)
    });
    write(-4.0, &Vec::from_iter(work).join("   "), SKYBLUE);
    write(-1.0, HELP, LIGHTGRAY);
    draw_minimap(game, camera);
}

fn draw_minimap(game: &PlayerView, camera: &Camera) {
    let (area, size) = (camera.minimap, size_of(&game.view.briefing.map));
    let shrink = |place: Vec2| area.point() + place.clamp(Vec2::ZERO, size) / size * area.size();
    draw_ground(game, area);
    outline(area, GRAY);
    for unit in game.entities() {
        let dot = shrink(unit.position.to_f32().into());
        fill(Rect::new(dot.x - 1.5, dot.y - 1.5, 3.0, 3.0), colour_of(game, unit));
    }
    for marker in &game.view.board.markers {
        let dot = shrink(marker.at.to_f32().into());
        draw_circle_lines(dot.x, dot.y, 5.0, 1.5, YELLOW);
    }
    let [from, to] = [Vec2::ZERO, vec2(screen_width(), screen_height())].map(|corner| shrink(camera.to_map(corner)));
    outline(Rect::new(from.x, from.y, to.x - from.x, to.y - from.y), WHITE);
}

pub fn draw_lobby(online: &mut Online, is_host: bool) {
    let lobby = online.client().lobby().to_vec();
    write(2.0, if lobby.is_empty() { "connecting" } else { "waiting for players" }, WHITE);
    for (seat, player) in lobby.iter().enumerate() {
        write(4.0 + seat as f32, &format!("{seat}: {}", player.as_ref().map_or("-", |it| &it.profile.name)), WHITE);
    }
    if is_host {
        write(-2.0, "The ticket is in the terminal. T copies it.", LIGHTGRAY);
        if is_key_pressed(KeyCode::T) {
            miniquad::window::clipboard_set(&online.ticket().to_string());
        }
    }
}

pub fn draw_network(online: &mut Online) {
    let (now, rollbacks) = (online.now(), online.session().prediction_stats().forecast.rollbacks);
    let turn = online.shown().map_or(0, |shown| shown.next_turn);
    let (stats, me) = (online.stats(), online.player());
    let client = online.client();
    let (predict, ending, waiting) = (client.config().predict, client.ending().cloned(), client.waiting(now));
    // The network thread cannot send while the client is locked, so the lock is released at once.
    drop(client);
    let line = format!(
        "turn {turn}   ping {} ms   loss {:.0}%   delay {} turns   stalls {:.1}%   P: prediction {}   rollbacks {rollbacks}   {} fps",
        stats.round_trip.unwrap_or_default().as_millis(),
        stats.up.map_or(0.0, |path| path.loss() * 100.0),
        stats.delay_turns,
        stats.stall_share() * 100.0,
        if predict > 0 { "on" } else { "off" },
        get_fps(),
    );
    write(0.0, &line, WHITE);
    let fault = online.session().simulation().and_then(|simulation| simulation.state().logic_fault());
    let state = match (ending, waiting) {
        _ if fault.is_some() => fault.iter().flat_map(|it| it.to_string().lines().next().map(String::from)).collect(),
        (Some(Ending::Completed(_, Some(outcome))), _) if outcome.winners().any(|it| Some(it) == me) => {
            "You won".into()
        }
        (Some(Ending::Completed(_, Some(outcome))), _) if outcome.winner().is_some() => "You lost".into(),
        (Some(Ending::Completed(..)), _) => "Nobody won".into(),
        (Some(Ending::Disconnected), _) => "The host has left".into(),
        (Some(ending), _) => ending.to_string(),
        (None, Some(Waiting::Paused(player))) => format!("paused by player {player}"),
        (None, Some(Waiting::Players(late))) if !late.is_empty() => format!("waiting for player {}", late[0].0),
        _ => String::new(),
    };
    write(3.0, &state, YELLOW);
}
