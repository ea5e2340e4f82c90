//! The seats of any match, and the lobby and chat of an online one.

use std::time::Duration;

use phalanx_engine::{Game, MatchSetup, SeatSetup};
#[cfg(feature = "quic")]
use phalanx_net::{LobbySeat, News, Profile, RequestError};
use phalanx_replays::Metadata;

#[cfg(feature = "quic")]
use super::MatchError;
use super::{AnyMatch, by_kind};

/// Who has a seat.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeatInfo {
    /// The player's name. Another person wrote it, so escape it before showing it.
    pub name: String,
    /// Their team and other choices.
    pub setup: SeatSetup,
    /// Whether the match may start, for their part.
    pub is_ready: bool,
    /// The round trip between them and the relay, once it is measured.
    pub round_trip: Option<Duration>,
}

fn offline_seats<S>(setup: &MatchSetup<S>, metadata: &Metadata) -> Vec<Option<SeatInfo>> {
    let seat = |index: usize| SeatInfo {
        name: metadata.players.get(index).cloned().unwrap_or_default(),
        setup: setup.seats.get(index).cloned().unwrap_or_default(),
        is_ready: true,
        round_trip: None,
    };
    setup.terms.seats().map(|player| Some(seat(player.index()))).collect()
}

#[cfg(feature = "quic")]
fn online_seats(lobby: &[Option<LobbySeat>]) -> Vec<Option<SeatInfo>> {
    let seat = |LobbySeat { profile, round_trip, .. }: LobbySeat| SeatInfo {
        name: profile.name,
        setup: profile.setup,
        is_ready: profile.is_ready,
        round_trip,
    };
    lobby.iter().map(|entry| entry.clone().map(seat)).collect()
}

impl<G: Game> AnyMatch<G> {
    /// Each seat's player, or `None` for a free seat in a lobby. The list is empty until the relay has let this side in.
    pub fn seats(&self) -> Vec<Option<SeatInfo>> {
        by_kind!(self, game =>
            offline_seats(game.setup(), game.metadata()),
            game.session().line_ref().read_client(|client| online_seats(client.lobby())),
            offline_seats(game.setup(), game.metadata()))
    }

    /// Sets this player's name, team, choice and ready flag, in the lobby.
    #[cfg(feature = "quic")]
    pub fn set_profile(&mut self, name: &str, setup: SeatSetup, is_ready: bool) -> Result<(), MatchError> {
        let online = self.online()?;
        if online.player().is_none() {
            return Err(RequestError::NotNow.into());
        }
        let (now, mut profile) = (online.now(), Profile::default());
        (profile.name, profile.setup, profile.is_ready) = (name.into(), setup, is_ready);
        Ok(online.client().set_profile(now, profile)?)
    }

    /// Says something to everyone in an online match, the sender included.
    #[cfg(feature = "quic")]
    pub fn chat(&mut self, text: &str) -> Result<(), MatchError> {
        let online = self.online()?;
        let now = online.now();
        Ok(online.client().chat(now, text)?)
    }

    /// The oldest line of chat or other news that has not been read. Only an online match has any.
    #[cfg(feature = "quic")]
    pub fn poll_news(&mut self) -> Option<News> {
        self.online().ok()?.client().poll_news()
    }
}
