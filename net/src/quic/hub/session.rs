//! A node's connection to a hub, which is made again whenever it is lost.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use quinn::{Connection, Endpoint};
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{sleep, timeout},
};
use tracing::debug;

use super::{
    HubAddress, HubError, HubRefusal,
    protocol::{Answer, Question, VERSION, ask, read_question, reply},
};
use crate::quic::{
    CONNECT_TIMEOUT, ConnectError,
    dial::resolve_all,
    driver::Task,
    links::LinkSocket,
    node::Node,
    settings::{close_code, hub_transport},
    tls::{PinnedCertificate, SERVER_NAME, random_bytes},
};

/// Home routers forget a quiet UDP port after half a minute.
const KEEP_ALIVE: Duration = Duration::from_secs(10);
/// A handshake doubles its waits, so a fresh one is begun this often. That finds a hub soon after its restart.
const ATTEMPT_GAP: Duration = Duration::from_secs(1);

/// It is `None` while the first attempt, or the first after a loss, is under way.
type Status = Option<Result<Connection, HubError>>;

pub struct HubSession {
    handle: HubHandle,
    socket: Arc<LinkSocket>,
    _task: Task,
}

/// What a task needs of a session. It does not keep the session alive.
#[derive(Clone)]
pub struct HubHandle {
    address: HubAddress,
    status: watch::Receiver<Status>,
}

impl HubSession {
    pub fn start(address: HubAddress, endpoint: Endpoint, socket: Arc<LinkSocket>) -> Self {
        let (sender, status) = watch::channel(None);
        let _task = Task::spawn(stay_connected(address.clone(), endpoint, socket.clone(), sender));
        Self { handle: HubHandle { address, status }, socket, _task }
    }

    pub fn handle(&self) -> HubHandle {
        self.handle.clone()
    }
}

impl Drop for HubSession {
    fn drop(&mut self) {
        self.socket.set_hub(None);
        self.handle.status.borrow().iter().flatten().for_each(|quic| quic.close(close_code::DONE, b""));
    }
}

/// A node on a free port, from which the hub can be reached.
pub async fn node_for(hub: &HubAddress) -> Result<Arc<Node>, HubError> {
    let failed = |error: io::Error| HubError::Other(hub.addresses[0].clone(), error.into());
    let targets = resolve_all(&hub.addresses).await.map_err(failed)?;
    let target = targets.iter().map(|(_, target)| *target).min_by_key(|it| (it.ip().is_loopback(), it.is_ipv6()));
    Node::reaching(target.ok_or(io::ErrorKind::NotFound.into()).map_err(failed)?).map_err(failed)
}

impl HubHandle {
    fn unreachable(&self) -> HubError {
        HubError::Unreachable(self.address.addresses[0].clone())
    }

    /// The present connection, or why the last attempt at one failed.
    pub async fn connection(&self) -> Result<Connection, HubError> {
        let is_settled = |status: &Status| {
            status.as_ref().is_some_and(|it| !it.as_ref().is_ok_and(|quic| quic.close_reason().is_some()))
        };
        let status = self.status.clone().wait_for(is_settled).await.ok().and_then(|status| status.clone());
        status.unwrap_or_else(|| Err(self.unreachable()))
    }

    /// Returns the answer, and the connection on which it came. The hub forgets a client when that closes.
    pub async fn ask(&self, question: &Question) -> Result<(Answer, Connection), HubError> {
        let quic = self.connection().await?;
        match timeout(CONNECT_TIMEOUT, ask(&quic, question)).await {
            Ok(Some(Answer::Refused(refusal))) => Err(refusal.into()),
            Ok(Some(answer)) => Ok((answer, quic)),
            _ => Err(self.unreachable()),
        }
    }
}

async fn stay_connected(hub: HubAddress, endpoint: Endpoint, socket: Arc<LinkSocket>, status: watch::Sender<Status>) {
    loop {
        match connect(&hub, &endpoint).await {
            Ok((quic, seen_as)) => {
                socket.set_hub(Some((quic.clone(), seen_as)));
                status.send_replace(Some(Ok(quic.clone())));
                let _pings = Task::spawn(answer_pings(quic.clone()));
                while let Ok(datagram) = quic.read_datagram().await {
                    socket.take_forwarded(&datagram);
                }
                debug!(reason = ?quic.close_reason(), "lost the hub");
                socket.set_hub(None);
                status.send_replace(None);
            }
            Err(error) => {
                debug!(%error, "no hub");
                let is_lasting = !matches!(error, HubError::Unreachable(_));
                status.send_replace(Some(Err(error)));
                sleep(if is_lasting { 2 * ATTEMPT_GAP } else { Duration::ZERO }).await;
            }
        }
        // The clients of a hub that restarts must not all come back at the same moment.
        sleep(Duration::from_millis(50 + u64::from(random_bytes()[0]))).await;
    }
}

async fn answer_pings(quic: Connection) {
    while let Ok((outgoing, mut incoming)) = quic.accept_bi().await {
        read_question(&mut incoming).await;
        reply(outgoing, &Answer::Done).await;
    }
}

/// Returns the connection, and where the hub sees this node.
async fn connect(hub: &HubAddress, endpoint: &Endpoint) -> Result<(Connection, SocketAddr), HubError> {
    let first = hub.addresses[0].clone();
    let attempts = async {
        let targets =
            resolve_all(&hub.addresses).await.map_err(|error| HubError::Other(first.clone(), error.into()))?;
        let (mut attempts, mut retries) = (JoinSet::new(), tokio::time::interval(ATTEMPT_GAP));
        loop {
            tokio::select! {
                _ = retries.tick() => for (_, target) in &targets {
                    attempts.spawn(attempt(hub.clone(), endpoint.clone(), *target));
                },
                Some(Ok(Some(result))) = attempts.join_next() => return result,
            }
        }
    };
    timeout(CONNECT_TIMEOUT, attempts).await.unwrap_or(Err(HubError::Unreachable(first.clone())))
}

/// Returns `None` for a failure that another attempt may not have.
async fn attempt(
    hub: HubAddress,
    endpoint: Endpoint,
    target: SocketAddr,
) -> Option<Result<(Connection, SocketAddr), HubError>> {
    let (pinned, mut transport) = (PinnedCertificate::new(hub.fingerprint), hub_transport());
    let mut config = pinned.clone().client_config();
    transport.keep_alive_interval(Some(KEEP_ALIVE));
    config.transport_config(transport.into());
    let Ok(quic) = endpoint.connect_with(config, target, SERVER_NAME).ok()?.await else {
        return pinned.saw_another().then(|| Err(HubError::WrongHub(target.into())));
    };
    match ask(&quic, &Question::Hello(VERSION)).await {
        Some(Answer::Welcome(seen_as)) => Some(Ok((quic, seen_as))),
        Some(Answer::Refused(refusal)) => Some(Err(refusal.into())),
        _ => matches!(ConnectError::from_close(&quic.close_reason()?)?, ConnectError::Busy)
            .then(|| Err(HubRefusal::Full.into())),
    }
}
