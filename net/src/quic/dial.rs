//! Dials the relay that a ticket names: looks up its addresses, and tries QUIC handshakes until one succeeds.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    sync::Arc,
    time::Duration,
};

use quinn::{ConnectionError, Endpoint, EndpointConfig, TokioRuntime, TransportErrorCode};
use tokio::{
    net::lookup_host,
    task::JoinSet,
    time::{Instant, interval, sleep_until, timeout_at},
};

use super::{
    Address, Ticket,
    settings::{close_code, transport},
    tls::{PinnedCertificate, SERVER_NAME},
};

/// How long a relay has to answer.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
/// A handshake doubles its waits after each loss, so on a lossy link a fresh one is soon the quicker.
const ATTEMPT_GAP: Duration = Duration::from_millis(2500);
/// This many of a name's addresses are tried, all at once.
const MAX_ADDRESSES: usize = 4;

/// Why a [`Connection`](super::Connection) never reached its match.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    /// The host's name has no address.
    #[error("cannot look up {0}: {1}")]
    UnknownHost(Address, Arc<io::Error>),
    /// Nothing answered within [`CONNECT_TIMEOUT`].
    #[error(
        "no relay answered at {0} within {seconds} s: check that it runs, and that UDP reaches that port",
        seconds = CONNECT_TIMEOUT.as_secs()
    )]
    Unreachable(Address),
    /// The certificate is not the one in the ticket.
    #[error("the relay at {0} did not issue this ticket: it is another relay, or it has been restarted")]
    WrongRelay(Address),
    /// The relay has no match with the ticket's secret.
    #[error("the relay knows no match with this ticket: the ticket is wrong, or its match is over")]
    UnknownTicket,
    /// Too many are joining at once.
    #[error("the relay has too many connections waiting: try again shortly")]
    Busy,
    /// The socket or the handshake failed in another way.
    #[error("cannot connect to {0}: {1}")]
    Other(Address, Arc<io::Error>),
}

impl ConnectError {
    /// The refusal that a closed connection stands for, if it is one.
    pub(super) fn from_close(error: &ConnectionError) -> Option<Self> {
        match error {
            ConnectionError::ApplicationClosed(close) if close.error_code == close_code::UNKNOWN_SECRET => {
                Some(Self::UnknownTicket)
            }
            ConnectionError::ApplicationClosed(close) if close.error_code == close_code::BUSY => Some(Self::Busy),
            ConnectionError::ConnectionClosed(close) if close.error_code == TransportErrorCode::CONNECTION_REFUSED => {
                Some(Self::Busy)
            }
            _ => None,
        }
    }
}

/// Every attempt goes through `socket` if there is one. Otherwise each binds a socket of its own.
pub(super) async fn dial(
    ticket: &Ticket,
    socket: Option<UdpSocket>,
) -> Result<(Endpoint, quinn::Connection), ConnectError> {
    let (address, deadline) = (&ticket.address, Instant::now() + CONNECT_TIMEOUT);
    let endpoint = socket.map(|socket| Endpoint::new(EndpointConfig::default(), None, socket, Arc::new(TokioRuntime)));
    let endpoint = endpoint.transpose().map_err(|error| ConnectError::Other(address.clone(), error.into()))?;
    let found = timeout_at(deadline, lookup_host(address.as_str())).await.unwrap_or_else(|late| Err(late.into()));
    let found = found.map_err(|error| ConnectError::UnknownHost(address.clone(), error.into()))?;
    let mut targets: Vec<SocketAddr> = found.take(MAX_ADDRESSES).collect();
    let (mut attempts, mut retries) = (JoinSet::new(), interval(ATTEMPT_GAP));
    let mut failure = ConnectError::Unreachable(address.clone());
    while !targets.is_empty() {
        tokio::select! {
            _ = retries.tick() => {
                for &target in &targets {
                    let (ticket, endpoint) = (ticket.clone(), endpoint.clone());
                    attempts.spawn(async move { (target, attempt(target, &ticket, endpoint).await) });
                }
            }
            Some(Ok((target, result))) = attempts.join_next() => match result {
                Ok(connected) => return Ok(connected),
                // Slots for handshakes come free within moments, so the next attempt may get one.
                Err(ConnectError::Busy) => failure = ConnectError::Busy,
                Err(error) => {
                    targets.retain(|other| *other != target);
                    // An unusable address family is reported only if no other address is left to try.
                    if !matches!(error, ConnectError::Other(..)) || targets.is_empty() {
                        failure = error;
                    }
                }
            },
            () = sleep_until(deadline) => break,
        }
    }
    Err(failure)
}

/// An endpoint on a free port, from which `target` can be reached.
fn new_endpoint(target: SocketAddr) -> io::Result<Endpoint> {
    let local: IpAddr = match (target.is_ipv4(), target.ip().is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    Endpoint::client((local, 0).into())
}

async fn attempt(
    target: SocketAddr,
    ticket: &Ticket,
    endpoint: Option<Endpoint>,
) -> Result<(Endpoint, quinn::Connection), ConnectError> {
    let other = |error: io::Error| ConnectError::Other(ticket.address.clone(), error.into());
    let endpoint = endpoint.map_or_else(|| new_endpoint(target), Ok).map_err(other)?;
    let pinned = PinnedCertificate::new(ticket.fingerprint);
    let (mut config, mut transport) = (pinned.clone().client_config(), transport(0));
    // If the relay's refusal is lost, the next keep-alive packet makes the relay send it again.
    transport.keep_alive_interval(Some(Duration::from_secs(1)));
    config.transport_config(transport.into());
    let connecting = endpoint.connect_with(config, target, SERVER_NAME).map_err(io::Error::other).map_err(other)?;
    match connecting.await {
        Ok(connection) => Ok((endpoint, connection)),
        Err(_) if pinned.saw_another() => Err(ConnectError::WrongRelay(ticket.address.clone())),
        Err(error) => Err(ConnectError::from_close(&error).unwrap_or_else(|| other(error.into()))),
    }
}
