//! What the page shows around the game. `play/client.js` has the same types.

use phalanx_engine::{Game, PlayerId, Simulation, TurnNumber};
use phalanx_net::{Ending, Phase, Profile, browser::ChannelId};
use serde::Serialize;

use crate::Choices;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    #[default]
    Connecting,
    Lobby,
    Loading,
    CatchingUp,
    Playing,
    Watching,
    Ended,
}

impl From<Phase> for Stage {
    fn from(phase: Phase) -> Self {
        match phase {
            Phase::Lobby => Self::Lobby,
            Phase::Loading => Self::Loading,
            Phase::CatchingUp => Self::CatchingUp,
            Phase::Playing => Self::Playing,
            Phase::Watching => Self::Watching,
            Phase::Ended => Self::Ended,
            _ => Self::Connecting,
        }
    }
}

#[derive(Default, Serialize)]
pub struct Status {
    pub stage: Stage,
    pub title: String,
    pub seat: Option<PlayerId>,
    pub seats: Vec<Option<SeatStatus>>,
    pub choices: Choices,
    pub played: TurnNumber,
    pub rate: u32,
    pub paused: bool,
    /// Why the match stands still.
    pub waiting: Option<String>,
    /// What has been said or has happened since the last status.
    pub news: Vec<NewsLine>,
    pub link: Option<Link>,
    pub result: Option<MatchResult>,
}

#[derive(Serialize)]
pub struct SeatStatus {
    name: String,
    team: Option<u8>,
    choice: String,
    ready: bool,
    ping: Option<u32>,
}

impl SeatStatus {
    pub fn new(Profile { name, setup, is_ready, .. }: &Profile, ping: Option<u32>) -> Self {
        let choice = String::from_utf8_lossy(&setup.choice).into();
        Self { name: name.clone(), team: setup.team, choice, ready: *is_ready, ping }
    }
}

#[derive(Serialize)]
pub struct NewsLine {
    /// The name of the one who has said it, if it is chat.
    pub from: Option<String>,
    pub text: String,
}

/// That of an online match. Times are in milliseconds.
#[derive(Serialize)]
pub struct Link {
    pub channel: Option<ChannelId>,
    pub ping: Option<u32>,
    pub delay: u32,
    pub stalls: u32,
}

#[derive(Serialize)]
pub struct MatchResult {
    /// It is null unless the match was played to its end, and empty after a draw or at the turn limit.
    winners: Option<Vec<PlayerId>>,
    pub text: String,
    hash: Option<String>,
    /// Whether the page was ever let in, and whether joining again may get it back in.
    pub was_in: bool,
    pub may_return: bool,
    pub has_replay: bool,
    pub has_desync_report: bool,
}

impl MatchResult {
    pub fn new<G: Game>(ending: &Ending, simulation: Option<&Simulation<G>>) -> Self {
        let (winners, text) = match ending {
            Ending::Completed(_, None) => (Some(Vec::new()), "the time is up".into()),
            Ending::Completed(_, Some(outcome)) => (Some(outcome.winners().collect()), String::new()),
            Ending::Left => (None, "you have left the match".into()),
            Ending::Disconnected => (None, "the connection to the match is closed".into()),
            other => (None, other.to_string()),
        };
        let hash = simulation.map(|it| it.hash().to_string());
        Self {
            winners,
            text,
            hash,
            was_in: true,
            may_return: false,
            has_replay: simulation.is_some(),
            has_desync_report: false,
        }
    }
}
