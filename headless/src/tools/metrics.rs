//! `--metrics`, which serves `/metrics` for Prometheus and `/health` for a scheduler.

use std::{fmt::Write, io, sync::Arc, thread};

use anyhow::{Result, anyhow};
use clap::Args;
use phalanx_net::quic::Address;
use tiny_http::{Header, Response};

use super::{listen::listen_on, output::note};

#[derive(Args)]
pub struct MetricsOption {
    /// Serve /metrics and /health over HTTP here. A port alone is on loopback
    #[arg(long, value_name = "[HOST:]PORT", value_parser = parse_place)]
    metrics: Option<Address>,
}

fn parse_place(text: &str) -> Result<Address> {
    let on_loopback = text.trim().trim_start_matches(':').parse::<u16>().map(|port| format!("127.0.0.1:{port}"));
    on_loopback.as_deref().unwrap_or(text).parse().map_err(|error| anyhow!("{error}, or a port alone"))
}

/// A name without its `phalanx_`, what it counts, and its value. One that ends in `_total` only rises.
pub type Metric = (&'static str, &'static str, u64);

/// It stops serving when it is dropped.
pub struct Metrics(Arc<tiny_http::Server>);

impl Drop for Metrics {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

impl MetricsOption {
    /// `read` says whether all is well, and gives the figures.
    pub fn serve(&self, read: impl Fn() -> (bool, Vec<Metric>) + Send + 'static) -> Result<Option<Metrics>> {
        let Some(place) = &self.metrics else { return Ok(None) };
        let bind = |address| {
            tiny_http::Server::from_listener(std::net::TcpListener::bind(address)?, None).map_err(io::Error::other)
        };
        let server = Arc::new(listen_on(place, bind)?);
        note(format_args!("metrics at http://{}/metrics", server.server_addr()));
        let metrics = Metrics(server.clone());
        thread::Builder::new().name("phalanx-metrics".into()).spawn(move || {
            for request in server.incoming_requests() {
                let (status, text) = match (request.url().split('?').next(), read()) {
                    (Some("/health"), (true, _)) => (200, "ok\n".into()),
                    (Some("/health"), (false, _)) => (503, "not ready\n".into()),
                    (Some("/metrics"), (_, figures)) => (200, describe(&figures)),
                    _ => (404, "the pages are /metrics and /health\n".into()),
                };
                let kind = Header::from_bytes("Content-Type", "text/plain; version=0.0.4").expect("it is ASCII");
                // A reader that has gone needs no answer.
                request.respond(Response::from_data(text).with_status_code(status).with_header(kind)).ok();
            }
        })?;
        Ok(Some(metrics))
    }
}

fn describe(figures: &[Metric]) -> String {
    figures.iter().fold(String::new(), |mut text, (name, help, value)| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        _ = writeln!(text, "# HELP phalanx_{name} {help}\n# TYPE phalanx_{name} {kind}\nphalanx_{name} {value}");
        text
    })
}
