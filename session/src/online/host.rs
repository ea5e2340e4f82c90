//! The relay that a host runs beside its own client.

use std::time::{Duration, Instant};

use phalanx_net::quic::{Goodbyes, HostedMatch, Server, Ticket};

/// How long a host whose match is over keeps its relay open, so that the others hear of the end.
const LONGEST_LINGER: Duration = Duration::from_secs(5);

pub(super) struct Host {
    /// There is none once it has been closed.
    relay: Option<(HostedMatch, Server)>,
    spectator_ticket: Ticket,
    goodbyes: Goodbyes,
    closing_since: Option<Instant>,
}

impl Host {
    pub fn new(hosted: HostedMatch, server: Server, goodbyes: Goodbyes) -> Self {
        Self {
            spectator_ticket: hosted.spectator_ticket(),
            relay: Some((hosted, server)),
            goodbyes,
            closing_since: None,
        }
    }

    pub fn spectator_ticket(&self) -> Ticket {
        self.spectator_ticket.clone()
    }

    /// Call it once the host's own client has ended. Returns whether the relay is closed, and the others have been told.
    pub fn poll_close(&mut self) -> bool {
        let has_lingered = self.closing_since.get_or_insert_with(Instant::now).elapsed() >= LONGEST_LINGER;
        // A host that leaves in mid-match ends it for all, so then there is nothing to wait for.
        let is_needless = |(hosted, _): &mut (HostedMatch, Server)| {
            has_lingered || hosted.is_finished() || hosted.with_relay(|relay| relay.ending().is_none())
        };
        self.relay.take_if(is_needless);
        self.relay.is_none() && self.goodbyes.is_done()
    }

    pub fn close_now(&mut self) {
        self.relay = None;
    }
}
