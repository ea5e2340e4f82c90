//! The relay that a host runs beside its own client.

use phalanx_net::quic::{Goodbyes, HostedMatch, Server};

use super::reach::Reach;

pub(super) struct Host {
    /// There is none once it is closing.
    relay: Option<(HostedMatch, Server)>,
    goodbyes: Goodbyes,
    has_left: bool,
    reach: Option<Reach>,
}

impl Host {
    pub fn new(hosted: HostedMatch, server: Server, reach: Reach) -> Self {
        let (goodbyes, reach) = (hosted.driver().goodbyes(), Some(reach));
        Self { relay: Some((hosted, server)), goodbyes, has_left: false, reach }
    }

    pub fn hosted(&mut self) -> Option<&mut HostedMatch> {
        self.relay.as_mut().map(|(hosted, _)| hosted)
    }

    /// Lets [`poll_close`](Self::poll_close) close the relay of a match that the others are still playing.
    pub fn leave(&mut self) {
        self.has_left = true;
    }

    /// Call it once the host's own client has ended. Returns whether the relay is closed, and the others have been told.
    pub fn poll_close(&mut self) -> bool {
        if let Some((mut hosted, server)) = self.relay.take() {
            if hosted.is_finished() || hosted.with_relay(|relay| relay.ending().is_some()) {
                server.close_after(hosted, Server::LINGER);
            } else if !self.has_left {
                self.relay = Some((hosted, server));
            }
        }
        self.reach.take_if(|_| self.relay.is_none());
        self.relay.is_none() && self.goodbyes.is_done()
    }
}
