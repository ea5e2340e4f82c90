//! Dials the relay that a ticket names: through its hub, and at its addresses, until a QUIC handshake succeeds.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use quinn::{ConnectionError, TransportErrorCode};
use tokio::{
    net::lookup_host,
    task::JoinSet,
    time::{Instant, interval, sleep, sleep_until, timeout},
};

use super::{
    Address, HubAddress, HubError, HubRefusal, Ticket,
    driver::Task,
    hub::{
        protocol::{Answer, MatchId, Question},
        session::{HubHandle, node_for},
    },
    links::{LinkGuard, LinkId},
    node::Node,
    settings::{close_code, transport},
    tls::{Fingerprint, PinnedCertificate, SERVER_NAME, prefix, random_bytes},
};

/// How long a relay has to answer.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
/// A handshake doubles its waits after each loss, so on a lossy link a fresh one is soon the quicker.
const ATTEMPT_GAP: Duration = Duration::from_millis(2500);
/// This many of a name's addresses are tried, all at once.
const ADDRESSES_PER_NAME: usize = 4;
/// A hub knows where the match is now, so the ticket's own addresses are tried only after this long.
const HUB_HEAD_START: Duration = Duration::from_millis(1500);
/// A match that the hub does not know may be about to register, after a restart or a handover.
const REGISTRATION_WAIT: Duration = Duration::from_secs(3);
const ASK_AGAIN: Duration = Duration::from_millis(200);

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
    /// The ticket's hub could not help.
    #[error(transparent)]
    Hub(#[from] HubError),
    /// The hub knows the match, but its host did not answer.
    #[error("the host did not answer through the hub within {} s", CONNECT_TIMEOUT.as_secs())]
    HostSilent,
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

pub(super) struct Dialled {
    pub node: Arc<Node>,
    pub quic: quinn::Connection,
    /// The link that the connection runs on, and the task that keeps it open at the hub.
    pub link: Option<(LinkGuard, Task)>,
    pub target: Target,
}

/// One address of one relay.
#[derive(Clone)]
pub(super) struct Target {
    pub named: Address,
    pub address: SocketAddr,
    pub fingerprint: Fingerprint,
}

impl Target {
    pub fn new(address: SocketAddr, fingerprint: Fingerprint) -> Self {
        Self { named: address.into(), address, fingerprint }
    }
}

/// Looks up the names. It fails only if none has an address.
pub(super) async fn resolve_all(addresses: &[Address]) -> io::Result<Vec<(Address, SocketAddr)>> {
    let (mut found, mut failure) = (Vec::new(), None);
    for named in addresses {
        match timeout(CONNECT_TIMEOUT, lookup_host(named.as_str())).await.unwrap_or_else(|late| Err(late.into())) {
            Ok(addresses) => found.extend(addresses.take(ADDRESSES_PER_NAME).map(|address| (named.clone(), address))),
            Err(error) => failure = Some(error),
        }
    }
    failure.filter(|_| found.is_empty()).map_or(Ok(found), Err)
}

/// Dials the ticket's relay, and those of `others` in case the match has moved. Attempts at their addresses go through `node` if
/// there is one, and otherwise each binds a socket of its own.
pub(super) async fn dial(ticket: &Ticket, others: &[Ticket], node: Option<Arc<Node>>) -> Result<Dialled, ConnectError> {
    let directly = async || {
        let mut targets = Vec::new();
        for ticket in [ticket].into_iter().chain(others) {
            let found = resolve_all(&ticket.addresses).await;
            let found = found.map_err(|error| ConnectError::UnknownHost(ticket.address().clone(), error.into()))?;
            targets.extend(found.into_iter().map(|(named, address)| Target {
                named,
                address,
                fingerprint: ticket.fingerprint,
            }));
        }
        dial_any(targets, node.clone()).await
    };
    let Some((hub, id)) = &ticket.hub else { return directly().await };
    if ticket.addresses.is_empty() && others.is_empty() {
        return dial_through(hub, *id, node.clone(), node).await;
    }
    // A link never shares a socket with a plain connection, since it would claim that peer's packets as its own.
    let through_hub = dial_through(hub, *id, None, None);
    let later = async {
        sleep(HUB_HEAD_START).await;
        directly().await
    };
    tokio::pin!(through_hub, later);
    tokio::select! {
        result = &mut through_hub => match result {
            Err(error) => later.await.map_err(|_| error),
            connected => connected,
        },
        result = &mut later => match result {
            Err(_) => through_hub.await,
            connected => connected,
        },
    }
}

/// The hub is reached from `for_hub`, and a relay of its fleet from `for_fleet`. Without a node, each gets a new one.
pub(super) async fn dial_through(
    hub: &HubAddress,
    id: MatchId,
    for_hub: Option<Arc<Node>>,
    for_fleet: Option<Arc<Node>>,
) -> Result<Dialled, ConnectError> {
    let node = if let Some(node) = for_hub { node } else { node_for(hub).await? };
    let (handle, link) = (node.hub(hub).handle(), LinkId::from_le_bytes(prefix(random_bytes())));
    let question = Question::Open(link, id);
    let (mut relay, quic) = introduce(&handle, &question).await?;
    let (guard, task) = (
        node.socket.add_link(link).ok_or(ConnectError::Busy)?,
        Task::spawn(keep_open(handle.clone(), question.clone(), quic)),
    );
    let deadline = Instant::now() + 2 * CONNECT_TIMEOUT;
    loop {
        let ((fingerprint, addresses), is_link) = (relay.clone(), relay.1.is_empty());
        let attempts = match is_link {
            true => dial_any(vec![Target::new(guard.address, fingerprint)], Some(node.clone())),
            false => dial_any(
                addresses.into_iter().map(|address| Target::new(address, fingerprint)).collect(),
                for_fleet.clone(),
            ),
        };
        let answer = async {
            let result = attempts.await;
            // A link leads to whoever has the match, so a stranger's certificate means that the match has moved.
            if matches!(result, Err(ConnectError::WrongRelay(_))) {
                sleep(REGISTRATION_WAIT).await;
            }
            result
        };
        // The hub may have named a relay that has just died.
        let change = async {
            loop {
                sleep(3 * ASK_AGAIN).await;
                if let Some((next, _)) =
                    introduce(&handle, &question).await.ok().filter(|(next, _)| next.0 != fingerprint)
                {
                    return next;
                }
            }
        };
        relay = tokio::select! {
            next = change, if Instant::now() < deadline => next,
            result = answer => return match result {
                Ok(dialled) if is_link => Ok(Dialled { link: Some((guard, task)), ..dialled }),
                Err(error) if is_link && !matches!(error, ConnectError::Busy) => Err(ConnectError::HostSilent),
                result => result,
            },
        };
    }
}

/// Asks for the fingerprint of the match's relay, and for its addresses if it needs no link.
async fn introduce(
    hub: &HubHandle,
    question: &Question,
) -> Result<((Fingerprint, Vec<SocketAddr>), quinn::Connection), HubError> {
    let deadline = Instant::now() + REGISTRATION_WAIT;
    loop {
        match hub.ask(question).await {
            Ok((Answer::Opened(fingerprint, addresses), quic)) => return Ok(((fingerprint, addresses), quic)),
            Ok(_) => return Err(HubRefusal::Malformed.into()),
            Err(HubError::Refused(HubRefusal::UnknownMatch)) if Instant::now() < deadline => sleep(ASK_AGAIN).await,
            Err(error) => return Err(error),
        }
    }
}

/// Opens the link again on each new connection to the hub.
async fn keep_open(hub: HubHandle, question: Question, mut quic: quinn::Connection) {
    loop {
        quic.closed().await;
        match hub.ask(&question).await {
            Ok((_, next)) => quic = next,
            Err(_) => sleep(2 * ASK_AGAIN).await,
        }
    }
}

/// Tries all at once, and takes the first that answers.
pub(super) async fn dial_any(mut targets: Vec<Target>, node: Option<Arc<Node>>) -> Result<Dialled, ConnectError> {
    let Some(first) = targets.first() else { return Err(ConnectError::UnknownTicket) };
    let (mut failure, deadline) = (ConnectError::Unreachable(first.named.clone()), Instant::now() + CONNECT_TIMEOUT);
    let (mut attempts, mut retries) = (JoinSet::new(), interval(ATTEMPT_GAP));
    while !targets.is_empty() {
        tokio::select! {
            _ = retries.tick() => {
                for target in targets.clone() {
                    let node = node.clone();
                    attempts.spawn(async move { ((target.address, target.fingerprint), attempt(target, node).await) });
                }
            }
            Some(Ok((tried, result))) = attempts.join_next() => match result {
                Ok(connected) => return Ok(connected),
                // Slots for handshakes come free within moments, so the next attempt may get one.
                Err(ConnectError::Busy) => failure = ConnectError::Busy,
                Err(error) => {
                    targets.retain(|other| (other.address, other.fingerprint) != tried);
                    // A stranger at one address, or an unusable family, is reported only if no other address is left to try.
                    if targets.is_empty() {
                        failure = error;
                    }
                }
            },
            () = sleep_until(deadline) => break,
        }
    }
    Err(failure)
}

async fn attempt(target: Target, node: Option<Arc<Node>>) -> Result<Dialled, ConnectError> {
    let other = |error: io::Error| ConnectError::Other(target.named.clone(), error.into());
    let node = node.map_or_else(|| Node::reaching(target.address), Ok).map_err(other)?;
    let pinned = PinnedCertificate::new(target.fingerprint);
    let (mut config, mut transport) = (pinned.clone().client_config(), transport(0));
    // If the relay's refusal is lost, the next keep-alive packet makes the relay send it again.
    transport.keep_alive_interval(Some(Duration::from_secs(1)));
    config.transport_config(transport.into());
    let connecting =
        node.endpoint.connect_with(config, target.address, SERVER_NAME).map_err(io::Error::other).map_err(other)?;
    match connecting.await {
        Ok(quic) => Ok(Dialled { node, quic, link: None, target }),
        Err(_) if pinned.saw_another() => Err(ConnectError::WrongRelay(target.named.clone())),
        Err(error) => Err(ConnectError::from_close(&error).unwrap_or_else(|| other(error.into()))),
    }
}
