//! Starts and stops the HTTP server that serves the viewer's page.

mod assets;
mod blocking;
mod guard;
mod routes;
mod state;
mod tab;

use std::{io, net::TcpListener, sync::Arc, thread};

use axum::handler::Handler;
use state::ServerState;
pub use state::Source;
use tokio::sync::oneshot;

/// Serves the page on a thread of its own, until it is dropped.
pub struct Viewer {
    server: Arc<ServerState>,
    _stop: oneshot::Sender<()>,
}

impl Viewer {
    /// Starts serving `source` on `listener`, with no password and no encryption.
    ///
    /// The server answers only browsers that call it `localhost`, `name` or an IP address. If it listens on loopback,
    /// the address must be a loopback address too.
    pub fn start(listener: TcpListener, name: &str, source: Source) -> io::Result<Self> {
        let hosts = guard::Hosts { name: name.into(), is_loopback: listener.local_addr()?.ip().is_loopback() };
        let server = Arc::new(ServerState::new(source, hosts));
        let service = routes::respond.with_state(server.clone()).into_make_service();

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        // Without this, the end of a frame can wait 40 ms for an acknowledgement.
        let listener = axum::serve::ListenerExt::tap_io(listener, |stream| _ = stream.set_nodelay(true));
        let (stop, stopped) = oneshot::channel();
        thread::Builder::new().name("phalanx-viewer".into()).spawn(move || {
            runtime.spawn(axum::serve(listener, service).into_future());
            let _ = runtime.block_on(stopped);
            runtime.shutdown_background();
        })?;
        Ok(Self { server, _stop: stop })
    }

    /// Changes what is shown to new tabs, and to those that are still waiting for a match.
    pub fn show(&self, source: Source) {
        self.server.set_source(source);
    }
}

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, BufReader, Write},
        net::TcpStream,
        time::Duration,
    };

    use phalanx_engine::Workers;

    use super::*;
    use crate::folder::ReplayFolder;

    const UPGRADE: &str = "Host: localhost\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\
                           Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==";

    #[test]
    fn each_request_gets_its_status_and_the_security_headers() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let folder = ReplayFolder::new::<phalanx_rts::World>(
            concat!(env!("CARGO_MANIFEST_DIR"), "/page").as_ref(),
            &Workers::single(),
        );
        let _viewer = Viewer::start(listener, "", Source::Folder(folder.into())).unwrap();
        let length_of = |page: &str| format!("content-length: {}\n", page.len());
        let (list, page) = (include_str!("../../page/list.html"), include_str!("../../page/index.html"));

        for (request, headers, status, expected) in [
            ("GET /", "Host: localhost", 200, &*length_of(list)),
            ("HEAD /", "Host: localhost", 200, &*length_of(list)),
            ("GET /?replay=a%2Fb", "Host: localhost", 200, &*length_of(page)),
            ("GET /main.js", "Host: localhost", 200, "text/javascript"),
            ("GET /replays", "Host: localhost", 200, "application/json"),
            ("GET /socket", UPGRADE, 101, "sec-websocket-accept"),
            ("GET /socket", "Host: localhost", 400, ""),
            ("GET /missing.js", "Host: localhost", 404, ""),
            ("POST /", "Host: localhost", 405, "allow: GET,HEAD"),
            ("GET /", "Host: example.org", 403, ""),
        ] {
            let mut stream = TcpStream::connect(address).unwrap();
            stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
            write!(stream, "{request} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
            let lines = BufReader::new(stream).lines().map(Result::unwrap);
            let head: String = lines.take_while(|line| !line.is_empty()).map(|line| line + "\n").collect();
            assert!(head.starts_with(&format!("HTTP/1.1 {status}")), "{request}: {head}");
            assert!(head.contains(expected) && head.contains("default-src 'self'"), "{request}: {head}");
        }
    }
}
