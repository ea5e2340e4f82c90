//! `--listen`, for the relay and the viewer.

use std::{
    io::{self, ErrorKind},
    net::SocketAddr,
};

use anyhow::{Context, Result, anyhow, ensure};
use phalanx_net::{
    MAX_ADDRESSES,
    quic::{Address, Driver},
};
use phalanx_session::resolve;

use super::failure::Outside;

pub fn listen_on<T>(place: &Address, bind: impl FnOnce(SocketAddr) -> io::Result<T>) -> Result<T> {
    let place = place.as_str();
    resolve(place).and_then(bind).map_err(|error| explain_failure(place, error))
}

pub fn check_advertised(addresses: &[Address]) -> Result<()> {
    ensure!(addresses.len() <= MAX_ADDRESSES, "--advertise can be given at most {MAX_ADDRESSES} times");
    ensure!(addresses.iter().all(|address| !address.as_str().ends_with(":0")), "--advertise needs a port other than 0");
    Ok(())
}

pub fn explain_failure(place: &str, error: io::Error) -> anyhow::Error {
    let advice = if error.kind() == ErrorKind::AddrInUse { ", because the port is busy" } else { "" };
    anyhow!(error).context(Outside(format!("cannot listen on {place}{advice}")))
}

pub fn start_driver() -> Result<Driver> {
    Driver::start().context(Outside("cannot start the network's thread".into()))
}
