//! What the page sends. `play/client.js` writes it.

use phalanx_engine::{PlayerId, SeatSetup, TurnNumber};
use phalanx_net::Profile;
use serde::Deserialize;

use crate::Wish;

/// The first request.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Start {
    Alone { wish: Wish, name: String, bot: Option<String> },
    TakeOver(TakeOver),
    Join { guest: GuestOptions, key: String },
    Host { guest: GuestOptions, wish: Wish },
}

#[derive(Deserialize)]
pub struct TakeOver {
    /// How many of the replay's turns are kept.
    pub played: TurnNumber,
    pub seat: PlayerId,
    pub name: String,
    pub bot: String,
}

#[derive(Deserialize)]
pub struct GuestOptions {
    pub gateway: String,
    pub name: String,
    pub token: [u8; 16],
    pub left_term: Option<u32>,
}

/// Each later request is a list of these. `I` is the screen's input.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Act<I> {
    Input(I),
    Control(Control),
    Download(Download),
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Control {
    Profile(Choice),
    Chat(String),
    Pause(bool),
    Speed(f64),
    Resign,
    Leave,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Download {
    Replay,
    DesyncReport,
}

#[derive(Deserialize)]
pub struct Choice {
    name: String,
    team: Option<u8>,
    choice: String,
    ready: bool,
}

impl From<Choice> for Profile {
    fn from(Choice { name, team, choice, ready }: Choice) -> Self {
        let (mut profile, mut setup) = (Self::default(), SeatSetup::default());
        (setup.team, setup.choice) = (team, choice.into());
        (profile.name, profile.setup, profile.is_ready) = (name, setup, ready);
        profile
    }
}
