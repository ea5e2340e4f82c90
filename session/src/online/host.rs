//! The relay that a host runs beside its own client.

use std::time::{Duration, Instant};

use phalanx_net::quic::{Goodbyes, HostedMatch, Server};

use super::reach::Reach;

/// How long a host who leaves keeps relaying for a player who is on the way back.
const WAIT_FOR_RETURN: Duration = Duration::from_secs(3);

pub(super) struct Host {
    /// There is none once it is closing.
    relay: Option<(HostedMatch, Server)>,
    goodbyes: Goodbyes,
    left_at: Option<Instant>,
    reach: Option<Reach>,
}

impl Host {
    pub fn new(hosted: HostedMatch, server: Server, reach: Reach) -> Self {
        let (goodbyes, reach) = (hosted.driver().goodbyes(), Some(reach));
        Self { relay: Some((hosted, server)), goodbyes, left_at: None, reach }
    }

    pub fn hosted(&mut self) -> Option<&mut HostedMatch> {
        self.relay.as_mut().map(|(hosted, _)| hosted)
    }

    /// Lets [`poll_close`](Self::poll_close) close the relay of a match that the others are still playing.
    pub fn leave(&mut self) {
        self.left_at.get_or_insert_with(Instant::now);
    }

    /// Call it once the host's own client has ended. Returns whether the relay is closed, and the others have been told.
    pub fn poll_close(&mut self) -> bool {
        if let Some((mut hosted, server)) = self.relay.take() {
            if hosted.is_finished() || hosted.with_relay(|relay| relay.ending().is_some()) {
                server.close_after(hosted, Server::LINGER);
            } else if self.left_at.is_none_or(|left_at| {
                left_at.elapsed() < WAIT_FOR_RETURN && hosted.with_relay(|relay| relay.has_returning_player())
            }) {
                self.relay = Some((hosted, server));
            }
        }
        self.reach.take_if(|_| self.relay.is_none());
        self.relay.is_none() && self.goodbyes.is_done()
    }
}
