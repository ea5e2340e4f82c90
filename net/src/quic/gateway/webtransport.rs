//! A channel over WebTransport. Frames follow their lengths on one stream, and datagrams travel as such where they fit.

use std::{io, sync::Arc, time::Duration};

use quinn::{Connection, ConnectionError, Incoming, RecvStream, SendStream, VarInt, crypto::rustls::QuicServerConfig};
use tokio::time::timeout;
use web_transport_proto::{ConnectRequest, ConnectResponse, Frame, Settings, VarInt as Number};

use super::{
    certificate::Certificate,
    pipe::{PipeEnd, pipe},
    visit::{Destination, LINGER, LONGEST_SEND, PATIENCE, left, visit},
};
use crate::{
    browser::is_datagram,
    quic::{
        MAX_HANDSHAKES,
        messages::{self, Sender},
        settings::transport,
        slots::Slot,
    },
};

const H3_NO_ERROR: VarInt = VarInt::from_u32(0x100);
/// HTTP/3 has three streams of its own in each direction, and a browser may add some to test the server.
const CONTROL_STREAMS: u32 = 8;
const IDLE_MILLISECONDS: u32 = 30_000;
/// The first stream that a client opens has the id 0. It is the session's, so that is what each datagram begins with.
const SESSION: u8 = 0;

pub fn server_config(certificate: &Arc<Certificate>) -> io::Result<quinn::ServerConfig> {
    let tls = QuicServerConfig::try_from(certificate.tls_config(b"h3")).map_err(io::Error::other)?;
    let (mut config, mut transport) = (quinn::ServerConfig::with_crypto(Arc::new(tls)), transport(2));
    transport
        .max_concurrent_uni_streams(CONTROL_STREAMS.into())
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_MILLISECONDS).into()))
        .keep_alive_interval(Some(Duration::from_secs(5)));
    config.transport_config(transport.into()).max_incoming(MAX_HANDSHAKES).incoming_buffer_size(16 << 10);
    Ok(config)
}

struct Session {
    quic: Connection,
    /// A browser ends the session if either of these ends.
    _held: [SendStream; 2],
    /// The browser ends this one to close the session.
    request: RecvStream,
    outgoing: SendStream,
    incoming: RecvStream,
}

async fn accept(incoming: Incoming) -> Option<Session> {
    let (quic, mut settings) = (incoming.await.ok()?, Settings::default());
    settings.enable_webtransport(1);
    let mut control = quic.open_uni().await.ok()?;
    settings.write(&mut control).await.ok()?;
    let (mut response, mut request) = quic.accept_bi().await.ok()?;
    ConnectRequest::read(&mut request).await.ok()?;
    ConnectResponse::OK.write(&mut response).await.ok()?;
    let (outgoing, mut incoming) = quic.accept_bi().await.ok()?;
    let header = (Frame(Number::read(&mut incoming).await.ok()?), Number::read(&mut incoming).await.ok()?.into_inner());
    (header == (Frame::WEBTRANSPORT, SESSION.into())).then_some(Session {
        quic,
        _held: [control, response],
        request,
        outgoing,
        incoming,
    })
}

pub async fn serve(incoming: Incoming, _slot: Slot, destination: Arc<Destination>) {
    let Ok(Some(session)) = timeout(PATIENCE, accept(incoming)).await else { return };
    let ([near, far], remote) = (pipe(), session.quic.remote_address());
    tokio::join!(carry(session, near), visit(far, remote, destination));
}

async fn carry(session: Session, PipeEnd { outlet, mut frames, mut datagrams }: PipeEnd) {
    let Session { quic, _held, mut request, outgoing, mut incoming } = session;
    let mut sender = Sender::new(quic.clone(), outgoing);
    let frames_up = async {
        while let Some(frame) = messages::receive(&mut incoming).await {
            outlet.send(frame).await;
        }
    };
    let datagrams_up = async {
        while let Ok(datagram) = quic.read_datagram().await {
            if let Some((&SESSION, frame)) = datagram.split_first().filter(|(_, frame)| is_datagram(frame)) {
                outlet.send(frame.into()).await;
            }
        }
    };
    let frames_down = async {
        while let Some(frame) = frames.recv().await {
            if timeout(LONGEST_SEND, sender.send(&frame)).await.is_err() {
                return;
            }
        }
        timeout(LINGER, quic.closed()).await.ok();
    };
    let datagrams_down = async {
        while let Some(frame) = datagrams.recv().await {
            // A datagram that cannot be sent is treated as lost.
            quic.send_datagram([&[SESSION], &frame[..]].concat().into()).ok();
        }
        std::future::pending().await
    };
    tokio::select! {
        () = frames_up => {}
        () = datagrams_up => {}
        () = frames_down => {}
        () = datagrams_down => {}
        _ = request.read_to_end(16 << 10) => {}
    }
    let is_cut_off = matches!(quic.close_reason(), Some(ConnectionError::TimedOut | ConnectionError::Reset));
    quic.close(H3_NO_ERROR, b"");
    drop((frames, datagrams));
    if !is_cut_off {
        outlet.send(left()).await;
    }
}

pub fn fuzz(mut bytes: &[u8]) -> bool {
    ConnectRequest::decode(&mut bytes).is_ok()
}
