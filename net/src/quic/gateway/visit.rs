//! What a gateway does for one channel: it finds the match, and then passes everything on in both directions.

use std::{error::Error, net::SocketAddr, sync::Arc, time::Duration};

use quinn::ConnectionError;
use tokio::time::timeout;
use tracing::debug;

use super::pipe::{Outlet, PipeEnd};
use crate::{
    browser::protocol::{Closure, Frame, Reply, Request, VERSION},
    quic::{
        CONNECT_TIMEOUT, Code, ConnectError, HubRefusal, Ticket,
        connection::carrying::Opened,
        dial::{Dialled, Target, dial_any, dial_through},
        fleet::placing::{Upload, place, place_new},
        hub::{
            inside::{HubInside, Proxy},
            protocol::{MatchId, Question},
        },
        messages::{self, Sender},
        note::Note,
        settings::close_code,
        tls::Fingerprint,
    },
};

/// How long a browser has to get through its handshake, and then again to say what it wants.
pub const PATIENCE: Duration = CONNECT_TIMEOUT;
/// A browser that takes no frame for this long is gone.
pub const LONGEST_SEND: Duration = Duration::from_secs(30);
/// How long a browser has to take its last frames and close the channel.
pub const LINGER: Duration = Duration::from_secs(2);

/// Its text is for the player.
type Refusal = Box<dyn Error + Send + Sync>;

/// Whose matches a gateway leads to.
pub enum Destination {
    Server(SocketAddr, Fingerprint),
    Hub(HubInside),
}

pub fn left() -> Vec<u8> {
    Frame::Control(Request::Left).encode()
}

async fn reply(outlet: &Outlet, reply: Reply) -> Option<()> {
    outlet.send(Frame::Control(reply).encode()).await
}

pub async fn visit(mut browser: PipeEnd, remote: SocketAddr, destination: Arc<Destination>) {
    if let Err(refusal) = serve(&mut browser, remote, &destination).await {
        // A refusal may quote a mistyped code, so the log does not have it.
        debug!(%remote, "refused a browser");
        reply(&browser.outlet, Reply::Refused(refusal.to_string())).await;
    }
}

async fn next_request(browser: &mut PipeEnd) -> Result<Request, Refusal> {
    match timeout(PATIENCE, browser.frames.recv()).await.ok().flatten().as_deref().and_then(Frame::decode) {
        Some(Frame::Control(request)) => Ok(request),
        _ => Err("the gateway did not understand the request".into()),
    }
}

async fn serve(browser: &mut PipeEnd, remote: SocketAddr, destination: &Destination) -> Result<(), Refusal> {
    if !matches!(next_request(browser).await?, Request::Hello(VERSION)) {
        return Err("the gateway is of another version of the game: reload the page".into());
    }
    match (next_request(browser).await?, destination) {
        (Request::Enter { key, successor: None, .. }, Destination::Server(address, fingerprint)) => {
            let Key::Ticket(ticket) = parse_key(&key)? else {
                return Err("only a hub knows codes, and this is a relay: use the match's link".into());
            };
            enter(browser, dial_any(vec![Target::new(*address, *fingerprint)], None).await?, &ticket, false).await
        }
        (Request::Enter { key, successor, may_redirect }, Destination::Hub(hub)) => {
            let (key, proxy) = (parse_key(&key)?, hub.proxy_for(remote)?);
            let (ticket, id) = find(hub, &proxy, key).await?;
            let id = successor.unwrap_or(id);
            if let Some(gateway) = hub.gateway_of(&id).filter(|_| may_redirect) {
                reply(&browser.outlet, Reply::Elsewhere { gateway, ticket: ticket.to_string() }).await;
                return Ok(());
            }
            let dialled = dial_through(&hub.line, id, Some(proxy.node.clone()), None).await?;
            drop(proxy);
            enter(browser, dialled, &ticket, true).await
        }
        (Request::Place { game, note }, Destination::Hub(hub)) => {
            let proxy = hub.proxy_for(remote)?;
            let keys = match note.map(|note| Note::decode(&note).ok_or(HubRefusal::Malformed)).transpose()? {
                Some(note) => {
                    place(&proxy.hub, &game, Some(note.region.clone()), note, &mut *browser).await.map(|_| None)?
                }
                None => {
                    let placed = place_new(&proxy.hub, hub.public_line.clone(), &game, false, &mut *browser).await?;
                    Some((placed.code.to_string(), placed.spectator_ticket.to_string()))
                }
            };
            reply(&browser.outlet, Reply::Placed(keys)).await;
            Ok(())
        }
        _ => Err("only a hub can do that, and this is a relay".into()),
    }
}

enum Key {
    Code(Code),
    Ticket(Ticket),
}

fn parse_key(text: &str) -> Result<Key, Refusal> {
    Ok(if Code::may_be_meant(text) { Key::Code(text.parse()?) } else { Key::Ticket(text.parse()?) })
}

async fn find(hub: &HubInside, proxy: &Proxy, key: Key) -> Result<(Ticket, MatchId), Refusal> {
    let ticket = match key {
        Key::Code(code) => hub.public_line.ticket_in(proxy.hub.ask(&Question::LookUp(code)).await?.0)?,
        Key::Ticket(ticket) => ticket,
    };
    let id = ticket.hub.as_ref().filter(|(named, _)| named.fingerprint == hub.line.fingerprint).map(|(_, id)| *id);
    Ok((ticket, id.ok_or("this ticket's match is not registered with this hub: use the match's link")?))
}

impl Upload for &mut PipeEnd {
    async fn send(self, sender: &mut Sender) -> Option<()> {
        reply(&self.outlet, Reply::SendCharter).await?;
        loop {
            match Frame::<Request>::decode(&self.frames.recv().await?)? {
                Frame::Message([]) => return Some(()),
                Frame::Message(piece) => sender.send(piece).await?,
                _ => return None,
            }
        }
    }
}

/// Returns once the relay or the browser has closed the connection.
async fn enter(browser: &mut PipeEnd, dialled: Dialled, ticket: &Ticket, is_of_hub: bool) -> Result<(), Refusal> {
    let opened =
        Opened::new(dialled, ticket).await.map_err(|refusal| refusal.unwrap_or(ConnectError::UnknownTicket))?;
    let (Opened { line, mut sender, mut incoming }, PipeEnd { outlet, frames, datagrams }) = (opened, browser);
    reply(outlet, Reply::Entered { ticket: ticket.to_string(), is_of_hub }).await;
    let frames_up = async {
        while let Some(frame) = frames.recv().await {
            match Frame::decode(&frame) {
                Some(Frame::Message(message)) => drop(sender.send(message).await),
                Some(Frame::Control(Request::Moved)) => return close_code::MOVED,
                _ => return close_code::DONE,
            }
        }
        // A browser that is cut off may be at another relay by now. So this one must find it silent, and not that it has left.
        std::future::pending().await
    };
    let datagrams_up = async {
        while let Some(frame) = datagrams.recv().await {
            line.quic.send_datagram(Vec::from(&frame[1..]).into()).ok();
        }
    };
    let datagrams_down = async {
        while let Ok(datagram) = line.quic.read_datagram().await {
            outlet.send(Frame::<Reply>::Datagram(&datagram).encode()).await;
        }
    };
    let messages_down = async {
        while let Some(message) = messages::receive(&mut incoming).await {
            outlet.send(Frame::<Reply>::Message(&message).encode()).await;
        }
        close_code::DONE
    };
    let both_datagrams = async {
        tokio::join!(datagrams_up, datagrams_down);
        std::future::pending().await
    };
    let code = tokio::select! {
        code = frames_up => code,
        code = messages_down => code,
        code = both_datagrams => code,
    };
    let reason = line.quic.close_reason();
    line.quic.close(code, b"");
    reply(outlet, last_word(reason)).await;
    line.node.close().await;
    Ok(())
}

fn last_word(reason: Option<ConnectionError>) -> Reply {
    if let Some(refusal) = reason.as_ref().and_then(ConnectError::from_close) {
        return Reply::Refused(refusal.to_string());
    }
    let code = if let Some(ConnectionError::ApplicationClosed(close)) = reason { Some(close.error_code) } else { None };
    Reply::Closed(match code {
        Some(close_code::MATCH_CLOSED) => Closure::Over,
        Some(close_code::HANDED_OVER) => Closure::HandedOver,
        _ => Closure::Lost,
    })
}

pub fn fuzz(bytes: &[u8]) -> bool {
    match Frame::decode(bytes) {
        Some(Frame::Control(Request::Enter { key, .. })) => parse_key(&key).is_ok(),
        Some(Frame::Control(Request::Place { note: Some(note), .. })) => Note::decode(&note).is_some(),
        _ => matches!(Frame::<Reply>::decode(bytes), Some(Frame::Control(_))),
    }
}
