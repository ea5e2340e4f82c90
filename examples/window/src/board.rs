//! Draws what the game's logic has told this player, and the keys of its commands.

use macroquad::prelude::*;
use phalanx::engine::rts::ObjectiveState;

use crate::{
    camera::Camera,
    controls::LOGIC_KEYS,
    panel::{LINE, label},
    player_view::PlayerView,
};

/// A message shows for this many seconds of the match.
const MESSAGE_SECONDS: u32 = 12;
/// A longer line goes on in the next row.
const COLUMNS: usize = 60;

pub fn draw(game: &PlayerView, camera: &Camera) {
    let (view, board) = (&game.view, &game.view.board);
    for marker in &board.markers {
        let at = camera.to_screen(marker.at.to_f32().into());
        draw_circle_lines(at.x, at.y, 9.0, 2.0, YELLOW);
        label(at + vec2(12.0, -LINE / 2.0), &marker.label, YELLOW);
    }
    let objectives = board.objectives.iter().map(|it| match it.state {
        ObjectiveState::Open => (format!("[ ] {}", it.text), WHITE),
        ObjectiveState::Done => (format!("[x] {}", it.text), GREEN),
        ObjectiveState::Failed => (format!("[!] {}", it.text), RED),
    });
    let counters = board.counters.iter().map(|it| (format!("{}: {}", it.label, it.value), GOLD));
    let commands =
        LOGIC_KEYS.iter().zip(view.rules().logic_commands()).map(|(key, name)| (format!("{key:?}: {name}"), LIGHTGRAY));
    let oldest = view.turn.saturating_sub(MESSAGE_SECONDS * view.briefing.terms.rate.per_second());
    let messages = board.messages.iter().filter(|it| it.turn >= oldest).map(|it| (it.text.clone(), SKYBLUE));
    let mut row = 4.0;
    for (text, colour) in objectives.chain(counters).chain(commands).chain(messages) {
        for line in Vec::from_iter(text.chars()).chunks(COLUMNS) {
            label(vec2(0.0, row * LINE), &String::from_iter(line), colour);
            row += 1.0;
        }
    }
}
