//! `--web`, which opens a gateway for browsers.

use std::{io, net::SocketAddr, path::PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use phalanx_net::quic::{Address, Gateway, GatewayConfig};
use phalanx_session::resolve;

use super::{
    listen::{check_advertised, explain_failure},
    output::note,
};

#[derive(Args)]
pub struct WebOption {
    /// Let browsers in here: with WebTransport on this UDP port, and with WebSocket on the same TCP port
    #[arg(long, value_name = "HOST:PORT")]
    pub web: Option<Address>,
    /// The address by which browsers reach --web. With a certificate, it has that certificate's name [default: --web]
    #[arg(long, value_name = "HOST:PORT", requires = "web")]
    web_advertise: Option<Address>,
    /// A certificate chain in PEM that browsers trust. It is read again every minute [default: one of its own, for 13 days]
    #[arg(long, value_name = "FILE", requires_all = ["web", "web_key"])]
    web_cert: Option<PathBuf>,
    /// That certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "web_cert")]
    web_key: Option<PathBuf>,
}

impl WebOption {
    pub fn open(&self, bind: impl FnOnce(SocketAddr, GatewayConfig) -> io::Result<Gateway>) -> Result<Option<Gateway>> {
        let Some(place) = &self.web else { return Ok(None) };
        check_advertised(self.web_advertise.as_slice())?;
        let address = resolve(place.as_str()).map_err(|error| explain_failure(place.as_str(), error))?;
        let named = Some(place).filter(|place| place.as_str().parse::<SocketAddr>().is_err() && address.port() != 0);
        let mut config = GatewayConfig::default();
        config.certificate = self.web_cert.clone().zip(self.web_key.clone());
        config.advertised = self.web_advertise.as_ref().or(named).cloned();
        ensure!(
            config.certificate.is_none() || config.advertised.is_some() || !address.ip().is_unspecified(),
            "--web-cert needs --web-advertise, with the name that the certificate is for"
        );
        let gateway = bind(address, config).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidData => error.into(),
            _ => explain_failure(place.as_str(), error),
        })?;
        note(format_args!("browsers come in at {}", gateway.line()));
        if !gateway.has_websocket() {
            note("warning: without --web-cert there is no WebSocket, so a browser whose UDP is blocked cannot come in");
        }
        Ok(Some(gateway))
    }
}
