//! From a ticket to an encrypted connection.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use quinn::{ConnectionError, Endpoint, TransportErrorCode};
use tokio::{
    net::lookup_host,
    task::JoinSet,
    time::{Instant, interval, sleep_until, timeout_at},
};

use super::{
    Address, Ticket,
    settings::{close_code, transport},
    tls::{Pin, SERVER_NAME},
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

pub(super) async fn dial(ticket: &Ticket) -> Result<(Endpoint, quinn::Connection), ConnectError> {
    let (address, deadline) = (&ticket.address, Instant::now() + CONNECT_TIMEOUT);
    let found = timeout_at(deadline, lookup_host(address.as_str())).await.unwrap_or_else(|late| Err(late.into()));
    let found = found.map_err(|error| ConnectError::UnknownHost(address.clone(), error.into()))?;
    let mut targets: Vec<SocketAddr> = found.take(MAX_ADDRESSES).collect();
    let (mut attempts, mut beat) = (JoinSet::new(), interval(ATTEMPT_GAP));
    let mut failure = ConnectError::Unreachable(address.clone());
    while !targets.is_empty() {
        tokio::select! {
            _ = beat.tick() => {
                for (target, ticket) in targets.iter().map(|target| (*target, ticket.clone())) {
                    attempts.spawn(async move { (target, attempt(target, &ticket).await) });
                }
            }
            Some(Ok((target, result))) = attempts.join_next() => match result {
                Ok(connected) => return Ok(connected),
                // Places for handshakes come free within moments, so the next attempt may get one.
                Err(ConnectError::Busy) => failure = ConnectError::Busy,
                Err(error) => {
                    targets.retain(|other| *other != target);
                    // That one address family is unusable says less than silence on the other.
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

async fn attempt(target: SocketAddr, ticket: &Ticket) -> Result<(Endpoint, quinn::Connection), ConnectError> {
    let other = |error: io::Error| ConnectError::Other(ticket.address.clone(), error.into());
    let local: IpAddr = match (target.is_ipv4(), target.ip().is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let (endpoint, pin) = (Endpoint::client((local, 0).into()).map_err(other)?, Pin::new(ticket.fingerprint));
    let (mut config, mut transport) = (pin.clone().client_config(), transport(0));
    // If a refusal is lost, the next packet draws it again.
    transport.keep_alive_interval(Some(Duration::from_secs(1)));
    config.transport_config(transport.into());
    let connecting = endpoint.connect_with(config, target, SERVER_NAME).map_err(io::Error::other).map_err(other)?;
    match connecting.await {
        Ok(connection) => Ok((endpoint, connection)),
        Err(_) if pin.saw_another() => Err(ConnectError::WrongRelay(ticket.address.clone())),
        Err(error) => Err(ConnectError::from_close(&error).unwrap_or_else(|| other(error.into()))),
    }
}
