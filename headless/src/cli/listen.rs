//! `--listen`, for the relay and the viewer.

use std::{
    io::{self, ErrorKind},
    net::{SocketAddr, ToSocketAddrs},
};

use anyhow::{Context, Result, anyhow};

use super::failure::Outside;
use crate::net::quic::Address;

fn cannot(place: &str, advice: &str) -> Outside {
    Outside(format!("cannot listen on {place}{advice}"))
}

/// Binds the first IPv4 address of a name, or else its first IPv6 one.
pub fn listen_on<T>(place: &Address, bind: impl FnOnce(SocketAddr) -> io::Result<T>) -> Result<T> {
    let place = place.as_str();
    let found = place.to_socket_addrs().with_context(|| cannot(place, ""))?;
    let address = found.min_by_key(SocketAddr::is_ipv6).with_context(|| cannot(place, ", which has no address"))?;
    bind(address).map_err(|error| explain_failure(place, error))
}

pub fn explain_failure(place: &str, error: io::Error) -> anyhow::Error {
    let advice = if error.kind() == ErrorKind::AddrInUse { ", because the port is busy" } else { "" };
    anyhow!(error).context(cannot(place, advice))
}
