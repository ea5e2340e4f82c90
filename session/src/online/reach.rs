//! Makes a host's match reachable as its options ask: by its addresses, its hub, its router and its LAN.

#[cfg(feature = "lan")]
use phalanx_net::quic::{Announcer, PortMapping};
use phalanx_net::{
    Relay, Succession,
    quic::{HostedMatch, Server},
};

use super::{OnlineError, OnlineOptions};

const NO_MAPPING: &str = "cannot have the router forward the port";

/// What must live as long as the match.
#[derive(Default)]
pub(super) struct Reach {
    #[cfg(feature = "lan")]
    _mapping: Option<PortMapping>,
}

pub(super) fn open(
    server: &mut Server,
    mut relay: Relay,
    options: &OnlineOptions,
) -> Result<(HostedMatch, Reach), OnlineError> {
    if options.handover && !options.spectate && !relay.is_refereed() {
        relay.allow_handover(Succession::Players)?;
    }
    server.advertise(options.advertise.clone());
    let reach = if options.map_port {
        map_port(server).map_err(|error| OnlineError::Lan(NO_MAPPING, error))?
    } else {
        Reach::default()
    };
    options.hub.iter().for_each(|hub| server.use_hub(hub.clone()));
    let mut hosted = server.host_relay(relay);
    if options.visible {
        hosted.make_public();
        #[cfg(feature = "lan")]
        Announcer::start()
            .map_err(|error| OnlineError::Lan("cannot show the match on the LAN", error))?
            .show(&mut hosted);
    }
    Ok((hosted, reach))
}

#[cfg(feature = "lan")]
fn map_port(server: &mut Server) -> std::io::Result<Reach> {
    PortMapping::open(server).map(|mapping| Reach { _mapping: Some(mapping) })
}

#[cfg(not(feature = "lan"))]
fn map_port(_: &mut Server) -> std::io::Result<Reach> {
    Err(std::io::Error::other("this build lacks the feature `lan`"))
}
