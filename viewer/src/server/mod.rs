//! The HTTP server.

mod assets;
mod guard;
mod tab;

use std::{
    io,
    net::TcpListener,
    sync::{Arc, Mutex, PoisonError},
    thread,
};

use axum::{
    Json, Router,
    extract::{Query, State, WebSocketUpgrade},
    http::StatusCode,
    middleware,
    response::{IntoResponse, Response},
    routing::get,
};
use serde::Deserialize;
use tokio::{
    sync::{Semaphore, oneshot},
    task::spawn_blocking,
};

use crate::{Folder, Tape};

/// What a [`Viewer`] shows.
#[derive(Clone)]
pub enum Source {
    /// One match.
    Tape(Tape),
    /// A list of replays.
    Folder(Arc<Folder>),
    /// Nothing yet, for this reason.
    Waiting(String),
}

/// Serves the page on a thread of its own, until it is dropped.
pub struct Viewer {
    site: Arc<Site>,
    _stop: oneshot::Sender<()>,
}

struct Site {
    source: Mutex<Source>,
    tabs: Arc<Semaphore>,
    /// Listings read every file, so they take turns.
    listing: Arc<Semaphore>,
}

impl Site {
    fn source(&self) -> Source {
        self.source.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

#[derive(Deserialize)]
struct Choice {
    replay: Option<String>,
}

impl Viewer {
    /// Browsers may call the server `localhost`, `name`, or by an address. On loopback, that must be one of loopback.
    pub fn start(listener: TcpListener, name: &str, source: Source) -> io::Result<Self> {
        let hosts = guard::Hosts { name: name.into(), is_loopback: listener.local_addr()?.ip().is_loopback() };
        let tabs = Arc::new(Semaphore::new(tab::MAX_TABS));
        let site = Arc::new(Site { source: Mutex::new(source), tabs, listing: Arc::new(Semaphore::new(1)) });
        let router = Router::new()
            .route("/", get(front_page))
            .route("/replays", get(list))
            .route("/socket", get(socket))
            .route("/{file}", get(assets::serve))
            .layer(middleware::from_fn_with_state(hosts, guard::guard))
            .with_state(site.clone());

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        // Without this, the end of a frame can wait 40 ms for an acknowledgement.
        let listener = axum::serve::ListenerExt::tap_io(listener, |stream| _ = stream.set_nodelay(true));
        let (stop, stopped) = oneshot::channel();
        thread::Builder::new().name("phalanx-viewer".into()).spawn(move || {
            runtime.spawn(axum::serve(listener, router).into_future());
            let _ = runtime.block_on(stopped);
            runtime.shutdown_background();
        })?;
        Ok(Self { site, _stop: stop })
    }

    /// For new tabs, and for those that wait.
    pub fn show(&self, source: Source) {
        *self.site.source.lock().unwrap_or_else(PoisonError::into_inner) = source;
    }
}

async fn front_page(State(site): State<Arc<Site>>, Query(choice): Query<Choice>) -> Response {
    let is_list = matches!(site.source(), Source::Folder(_)) && choice.replay.is_none();
    assets::respond(if is_list { "list.html" } else { "index.html" })
}

async fn list(State(site): State<Arc<Site>>) -> Response {
    let Source::Folder(folder) = site.source() else { return StatusCode::NOT_FOUND.into_response() };
    let turn = site.listing.clone().acquire_owned().await;
    // The work goes on if its request is dropped, so the turn must too.
    let listed = spawn_blocking(move || (folder.list(), turn).0).await;
    listed.map(Json).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR).into_response()
}

async fn socket(State(site): State<Arc<Site>>, Query(choice): Query<Choice>, upgrade: WebSocketUpgrade) -> Response {
    let upgrade = upgrade.max_message_size(tab::MAX_REQUEST_BYTES).max_frame_size(tab::MAX_REQUEST_BYTES);
    upgrade.on_upgrade(|socket| tab::serve(socket, site, choice.replay))
}
