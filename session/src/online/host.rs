//! The relay that a host runs beside its own client.

use std::time::Duration;

use phalanx_net::quic::{Goodbyes, HostedMatch, Server, Ticket};

/// How long a host whose match is over keeps its relay open, so that the others hear of the end.
const LONGEST_LINGER: Duration = Duration::from_secs(5);

pub(super) struct Host {
    /// There is none once it is closing.
    relay: Option<(HostedMatch, Server)>,
    spectator_ticket: Ticket,
    goodbyes: Goodbyes,
    has_left: bool,
}

impl Host {
    pub fn new(hosted: HostedMatch, server: Server, goodbyes: Goodbyes) -> Self {
        Self { spectator_ticket: hosted.spectator_ticket(), relay: Some((hosted, server)), goodbyes, has_left: false }
    }

    pub fn spectator_ticket(&self) -> Ticket {
        self.spectator_ticket.clone()
    }

    /// Lets [`poll_close`](Self::poll_close) end a match that the others are still playing.
    pub fn leave(&mut self) {
        self.has_left = true;
    }

    /// Call it once the host's own client has ended. Returns whether the relay is closed, and the others have been told.
    pub fn poll_close(&mut self) -> bool {
        if let Some((mut hosted, server)) = self.relay.take() {
            if hosted.is_finished() || hosted.with_relay(|relay| relay.ending().is_some()) {
                server.close_after(hosted, LONGEST_LINGER);
            } else if !self.has_left {
                self.relay = Some((hosted, server));
            }
        }
        self.relay.is_none() && self.goodbyes.is_done()
    }
}
