//! The built-in RTS: its orders, and what there is to draw.

mod orders;
mod rules;
mod units;

use phalanx::{
    bots::{Briefing, protocol, render::RtsMatch},
    engine::{PlayerId, rts::Setup},
};

use crate::error::{Error, Result};

/// The simulation would take an unknown faction for no choice, so it is refused here.
pub(crate) fn check_faction(setup: &Setup, choice: &[u8]) -> Result {
    if choice.is_empty() {
        return Ok(());
    }
    let found = setup.rules.find_faction(&String::from_utf8_lossy(choice));
    found.map(drop).map_err(|error| Error::argument(format!("`choice`: {error}")))
}

pub(crate) fn rules_json(game: &mut RtsMatch) -> Option<String> {
    if let Some(briefing) = game.briefing() {
        return Some(protocol::briefing(briefing).to_string());
    }
    let seat = game.game().player().unwrap_or(PlayerId(0));
    let setup = game.game_mut().online().ok()?.client().lobby_setup()?;
    Some(protocol::briefing(&Briefing::new(&setup, seat)).to_string())
}

pub(crate) fn view_json(game: &mut RtsMatch) -> Option<String> {
    game.details().map(|view| protocol::view(view).to_string())
}
