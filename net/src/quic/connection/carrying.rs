//! Carries a client's datagrams and messages, from dialling its relay to closing.

use std::{sync::Arc, time::Duration};

use phalanx_engine::Game;
use quinn::{ConnectionError, RecvStream};
use tokio::time::{Instant, sleep};
use tracing::debug;

use super::{ConnectOptions, Shared, moving::Mover};
use crate::{
    Client,
    quic::{
        CONNECT_TIMEOUT, ConnectError, Driver, Server, Ticket,
        dial::{Dialled, dial},
        driver::{KeepAlive, lock},
        messages::{self, Sender},
        node::Node,
        settings::{CLOSING_TIME, close_code},
        timer,
    },
};

const CLOSING_POLL: Duration = Duration::from_millis(10);
const BETWEEN_DIALS: Duration = Duration::from_millis(100);

/// A connection to a relay with its message lane, on which the ticket's secret has been sent.
pub struct Opened {
    pub line: Arc<Dialled>,
    pub sender: Sender,
    pub incoming: RecvStream,
}

impl Opened {
    pub async fn new(dialled: Dialled, ticket: &Ticket) -> Result<Self, Option<ConnectError>> {
        let refusal = || dialled.quic.close_reason().as_ref().and_then(ConnectError::from_close);
        let (outgoing, incoming) = dialled.quic.open_bi().await.map_err(|_| refusal())?;
        let mut sender = Sender::new(dialled.quic.clone(), outgoing);
        sender.send(&ticket.secret).await.ok_or_else(refusal)?;
        Ok(Self { line: Arc::new(dialled), sender, incoming })
    }
}

impl<G: Game> Shared<G>
where
    Client<G>: Send + 'static,
{
    /// Dials the relay, carries the traffic until the client ends, and closes the connection.
    pub(super) async fn run(self: Arc<Self>, mut options: ConnectOptions, driver: Driver, keep_alive: KeepAlive) {
        let (socket, other_relays) = (options.socket.take(), std::mem::take(&mut options.other_relays));
        let reach = async {
            let failed = |error: std::io::Error| ConnectError::Other(self.ticket.address().clone(), error.into());
            let node = socket.map(Node::new).transpose().map_err(failed)?;
            // The game's own socket is the only one that may be used.
            let hub = self.ticket.hub.clone().filter(|_| node.is_none() || self.ticket.addresses.is_empty());
            Opened::new(dial(&Ticket { hub, ..self.ticket.clone() }, &other_relays, node).await?, &self.ticket).await
        };
        let opened = tokio::select! {
            opened = reach => opened,
            () = self.send_datagrams() => Err(None),
        };
        let failure = match opened {
            Ok(opened) => {
                let mut mover = Mover::new(self.clone(), driver, options);
                let refusal = self.follow(opened, &mut mover).await;
                mover.save().await;
                refusal
            }
            Err(failure) => failure,
        };
        self.change(|state, _| {
            state.failure = failure;
            state.client.disconnect();
        });
        self.close().await;
        // Both happen under the lock, so that `is_closed` and the driver's `Goodbyes` never disagree.
        self.change(|state, _| {
            state.is_closed = true;
            drop(keep_alive);
        });
    }

    /// Follows the match from relay to relay until the client has ended. Returns the first relay's refusal, if it gave one.
    async fn follow(&self, mut opened: Opened, mover: &mut Mover<G>) -> Option<ConnectError> {
        self.state().line = Some(opened.line.clone());
        loop {
            let line = opened.line.clone();
            mover.offer_to_host(&line.node);
            let until_closed = async {
                self.carry(opened).await;
                let reason = line.quic.close_reason();
                debug!(?reason, "the relay has closed the connection");
                let code = if let Some(ConnectionError::ApplicationClosed(close)) = &reason {
                    Some(close.error_code)
                } else {
                    None
                };
                let refusal = reason.as_ref().and_then(ConnectError::from_close);
                self.state().is_match_closed = code == Some(close_code::MATCH_CLOSED);
                if refusal.is_some() || code == Some(close_code::MATCH_CLOSED) {
                    return Err(refusal);
                }
                if code == Some(close_code::HANDED_OVER) && self.ticket.hub.is_some() && self.reenter_lobby() {
                    return self.find_lobby().await;
                }
                self.change(|state, now| state.client.lose_relay(now, code == Some(close_code::HANDED_OVER)));
                self.for_moves.notify_one();
                std::future::pending().await
            };
            opened = tokio::select! {
                next = until_closed => match next {
                    Ok(lobby) => lobby,
                    Err(refusal) => return refusal,
                },
                () = self.send_datagrams() => return None,
                next = mover.find_successor(&line) => next,
            };
            line.quic.close(close_code::MOVED, b"");
            // Its last packet may need its node and its link.
            tokio::spawn(async move {
                sleep(CLOSING_TIME).await;
                drop(line);
            });
            mover.save().await;
        }
    }

    fn reenter_lobby(&self) -> bool {
        let mut has_reentered = false;
        self.change(|state, now| has_reentered = state.client.reenter_lobby(now));
        has_reentered
    }

    /// Dials a lobby that is on its way to another relay of the fleet.
    async fn find_lobby(&self) -> Result<Opened, Option<ConnectError>> {
        let (ticket, began) = (Ticket { addresses: Vec::new(), ..self.ticket.clone() }, Instant::now());
        loop {
            sleep(BETWEEN_DIALS).await;
            match dial(&ticket, &[], None).await {
                Ok(dialled) => {
                    let opened = Opened::new(dialled, &ticket).await?;
                    self.state().switch_to(&opened.line);
                    return Ok(opened);
                }
                Err(error) if began.elapsed() > CONNECT_TIMEOUT => return Err(Some(error)),
                Err(_) => {}
            }
        }
    }

    /// Says goodbye. A successor first goes on relaying, until its match is over or its game leaves.
    async fn close(&self) {
        let Some(line) = self.state().line.clone() else { return };
        line.quic.close(close_code::DONE, b"");
        let mut ended_at = None;
        let mut is_needed = || {
            let has_left = self.state().has_left;
            let mut successor = lock(&self.successor);
            let (hosted, _) = successor.as_mut()?;
            let (is_gathering, has_ended) = hosted.with_relay(|relay| (relay.is_gathering(), relay.ending().is_some()));
            let may_linger = if has_ended {
                ended_at.get_or_insert_with(Instant::now).elapsed() < Server::LINGER
            } else {
                !has_left
            };
            (may_linger && !is_gathering && !hosted.is_finished()).then_some(())
        };
        while is_needed().is_some() {
            sleep(CLOSING_POLL).await;
        }
        let successor = lock(&self.successor).take();
        if let Some((hosted, server)) = successor {
            hosted.running.close();
            server.node.close().await;
        }
        line.node.close().await;
    }

    /// Returns once the relay's last message has been read.
    async fn carry(&self, Opened { line, mut sender, mut incoming }: Opened) {
        let receive_messages = async {
            while let Some(message) = messages::receive(&mut incoming).await {
                self.change(|state, now| state.client.handle_message(now, &message));
                self.for_moves.notify_one();
            }
        };
        let receive_datagrams = async {
            while let Ok(datagram) = line.quic.read_datagram().await {
                self.change(|state, now| state.client.handle_datagram(now, &datagram));
            }
        };
        let others = async {
            tokio::join!(receive_datagrams, self.send_messages(&mut sender));
            std::future::pending().await
        };
        tokio::select! {
            () = receive_messages => {}
            () = others => {}
        }
    }

    async fn send_messages(&self, sender: &mut Sender) -> Option<()> {
        loop {
            let message = self.state().client.poll_message();
            match message {
                Some(message) => sender.send(&message).await?,
                None => self.for_messages.notified().await,
            }
        }
    }

    /// Returns once the client has ended.
    async fn send_datagrams(&self) {
        while let Some(alarm) = self.flush() {
            timer::notified_by(self.origin + alarm, &self.for_datagrams).await;
        }
    }

    /// Sends the datagrams that are due, and returns when the next one is. Returns `None` once the client has ended.
    fn flush(&self) -> Option<Duration> {
        let mut state = self.state();
        while let Some(datagram) = state.client.poll_transmit(self.origin.elapsed()) {
            // A datagram that cannot be sent is treated as lost.
            state.line.as_ref().map(|line| line.quic.send_datagram(datagram.into()));
        }
        state.alarm = state.client.next_transmit();
        state.alarm
    }
}
