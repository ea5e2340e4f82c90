//! What a host can do with the other seats: free one, fill one with a bot, or lend one while its player is away.

use phalanx_engine::{Game, PlayerId};
use phalanx_net::{
    Client,
    quic::{Code, HostedMatch, HubError},
};

use super::{OnlineError, OnlineMatch, OnlineOptions};

impl<G: Game> OnlineMatch<G>
where
    Client<G>: Send + 'static,
{
    /// Lends the match if this side runs its relay, from the start or since a handover.
    fn with_hosted<T>(&mut self, lend: impl FnOnce(&mut HostedMatch) -> T) -> Option<T> {
        match self.host.as_mut() {
            Some(host) => host.hosted().map(lend),
            None => self.session.line().with_hosted(lend),
        }
    }

    /// Whether this side runs the relay, from the start or since a handover.
    pub fn is_host(&mut self) -> bool {
        self.with_hosted(|_| ()).is_some()
    }

    /// A host's code, or why it has none so far. It is `None` without a [hub](OnlineOptions::hub), and until that has answered or
    /// 8 s have passed. After an error the match goes on trying.
    pub fn code(&mut self) -> Option<Result<Code, HubError>> {
        self.code.map(Ok).or_else(|| self.with_hosted(|hosted| hosted.code())?)
    }

    /// Sends a guest out of the lobby. Returns false unless this is the host, a guest has that seat, and the match has yet to start.
    pub fn remove_player(&mut self, player: PlayerId) -> bool {
        self.with_hosted(|hosted| hosted.with_relay(|relay| relay.remove_player(player))) == Some(true)
    }

    /// For a host, how many of the lobby's seats are free.
    pub fn free_seats(&mut self) -> usize {
        self.with_hosted(|hosted| hosted.with_relay(|relay| relay.free_seats())).unwrap_or(0)
    }

    /// Fills a free seat with another player in the host's process, such as a bot. Step the result as you do this match, and submit
    /// that player's commands to it.
    pub fn add_player(&mut self, options: OnlineOptions) -> Result<Self, OnlineError> {
        self.with_hosted(|hosted| Self::join_hosted(&hosted.driver(), hosted, options)).ok_or(OnlineError::NotHost)?
    }

    /// For a host, the seats whose players were dropped and may return, and for which nobody stands in.
    pub fn vacant_seats(&mut self) -> Vec<PlayerId> {
        self.with_hosted(|hosted| hosted.with_relay(|relay| relay.vacant_seats())).unwrap_or_default()
    }

    /// Joins a [vacant](Self::vacant_seats) seat from the host's process, for a bot. Use the result as that of
    /// [`add_player`](Self::add_player). It is over when the seat's player returns.
    pub fn stand_in(&mut self, player: PlayerId, options: OnlineOptions) -> Result<Self, OnlineError> {
        self.with_hosted(|hosted| Self::stand_in_hosted(hosted, player, options)).ok_or(OnlineError::NotHost)?
    }
}
