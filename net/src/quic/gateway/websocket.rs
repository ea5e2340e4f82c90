//! A channel over WebSocket, in which each frame is a binary message. A lost packet holds up all that follows it.

use std::{net::SocketAddr, sync::Arc};

use futures_util::{SinkExt, StreamExt};
use socket2::SockRef;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::{
    accept_async_with_config,
    tungstenite::{
        Message, WebSocket,
        handshake::{machine::TryParse, server::Request},
        protocol::{Role, WebSocketConfig},
    },
};

use super::{
    certificate::Certificate,
    pipe::{PipeEnd, pipe},
    visit::{Destination, LINGER, LONGEST_SEND, PATIENCE, left, visit},
};
use crate::{browser::MAX_FRAME_BYTES, quic::slots::Slot};

/// A turn waits behind what is in the buffer, such as a snapshot. This much still lets that flow at 1 MB/s over 64 ms.
const SEND_BUFFER_BYTES: usize = 64 << 10;

/// There is none for a certificate that browsers would not take.
pub fn acceptor(certificate: &Arc<Certificate>) -> Option<TlsAcceptor> {
    certificate.fingerprint.is_none().then(|| Arc::new(certificate.tls_config(b"http/1.1")).into())
}

fn config() -> Option<WebSocketConfig> {
    let limit = Some(MAX_FRAME_BYTES);
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    Some(config.read_buffer_size(4 << 10).write_buffer_size(0).max_write_buffer_size(4 * MAX_FRAME_BYTES))
}

pub async fn serve(
    (stream, remote): (TcpStream, SocketAddr),
    tls: Option<TlsAcceptor>,
    _slot: Slot,
    destination: Arc<Destination>,
) {
    stream.set_nodelay(true).ok();
    SockRef::from(&stream).set_send_buffer_size(SEND_BUFFER_BYTES).ok();
    let Some(tls) = tls else { return serve_stream(stream, remote, destination).await };
    if let Ok(Ok(stream)) = timeout(PATIENCE, tls.accept(stream)).await {
        serve_stream(stream, remote, destination).await;
    }
}

async fn serve_stream(stream: impl AsyncRead + AsyncWrite + Unpin, remote: SocketAddr, destination: Arc<Destination>) {
    let Ok(Ok(socket)) = timeout(PATIENCE, accept_async_with_config(stream, config())).await else { return };
    let ([PipeEnd { outlet, mut frames, mut datagrams }, far], (mut sink, mut source)) = (pipe(), socket.split());
    let carry = async move {
        let up = async {
            loop {
                match source.next().await?.ok()? {
                    Message::Binary(frame) => drop(outlet.send(frame.into()).await),
                    Message::Ping(_) | Message::Pong(_) => {}
                    _ => return Some(()),
                }
            }
        };
        let down = async {
            loop {
                let next = tokio::select! {
                    biased;
                    Some(datagram) = datagrams.recv() => Some(datagram),
                    frame = frames.recv() => frame,
                };
                let Some(frame) = next else { break };
                timeout(LONGEST_SEND, sink.send(Message::binary(frame))).await.ok()?.ok()?;
            }
            // Closing the socket with something unread would reset it, and the last frames could be lost.
            timeout(LINGER, sink.close()).await.ok();
            sleep(LINGER).await;
            Some(())
        };
        let has_left = tokio::select! {
            end = up => end.is_some(),
            end = down => end.is_some(),
        };
        drop((frames, datagrams));
        if has_left {
            outlet.send(left()).await;
        }
    };
    tokio::join!(carry, visit(far, remote, destination));
}

pub fn fuzz(bytes: &[u8]) -> bool {
    let mut socket = WebSocket::from_partially_read(std::io::empty(), bytes.into(), Role::Server, config());
    let messages = std::iter::from_fn(|| socket.read().ok()).count();
    matches!(Request::try_parse(bytes), Ok(Some(_))) || messages > 0
}
