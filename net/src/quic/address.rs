//! Where a relay or a hub is, and how a machine's own addresses are found.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    str::FromStr,
};

use crate::MAX_ADDRESSES;

const MAX_HOST_BYTES: usize = 253;

/// Where a relay is: `HOST:PORT`, with a name, an IPv4 address or an IPv6 address in brackets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address(String);

/// Why text is not an [`Address`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected HOST:PORT, such as 127.0.0.1:7100, [::1]:7100 or relay.example.org:7100")]
#[non_exhaustive]
pub struct AddressError;

impl Address {
    /// The text, as the standard library's name lookup takes it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<SocketAddr> for Address {
    fn from(address: SocketAddr) -> Self {
        Self(address.to_string())
    }
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let text = text.trim();
        let is_name = |host: &str| {
            (1..=MAX_HOST_BYTES).contains(&host.len())
                && host.chars().all(|symbol| symbol.is_ascii_alphanumeric() || "-._".contains(symbol))
        };
        let is_named = text.rsplit_once(':').is_some_and(|(host, port)| is_name(host) && port.parse::<u16>().is_ok());
        match text.parse::<SocketAddr>() {
            Ok(address) => Ok(address.into()),
            Err(_) if is_named => Ok(Self(text.into())),
            Err(_) => Err(AddressError),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Reads up to [`MAX_ADDRESSES`] addresses with commas between them.
pub(super) fn parse_list(text: &str) -> Option<Vec<Address>> {
    let parts = text.split(',').filter(|_| !text.is_empty());
    (parts.clone().count() <= MAX_ADDRESSES).then(|| parts.map(|part| part.parse().ok()).collect())?
}

pub(super) fn join_list(addresses: &[Address]) -> String {
    Vec::from_iter(addresses.iter().map(Address::as_str)).join(",")
}

/// The same address, without the wrapping in which an IPv6 socket reports an IPv4 one.
pub(super) fn canonical(address: SocketAddr) -> SocketAddr {
    if let IpAddr::V4(ip) = address.ip().to_canonical() { (ip, address.port()).into() } else { address }
}

/// Where this machine reaches a socket that is bound to `bound`.
pub(super) fn from_inside(mut bound: SocketAddr) -> SocketAddr {
    match bound.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => bound.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => bound.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    bound
}

/// Where others may reach a socket that is bound to `bound`. For a wildcard, those are the addresses of the machine's
/// interfaces, IPv4 and IPv6 in turn.
pub fn own_addresses(bound: SocketAddr) -> Vec<SocketAddr> {
    if !bound.ip().is_unspecified() {
        return vec![bound];
    }
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    let usable =
        interfaces.filter(|it| !it.is_loopback() && !it.is_link_local() && (bound.is_ipv6() || it.ip().is_ipv4()));
    let (mut counts, mut ranked) = ([0; 2], Vec::new());
    for ip in usable.map(|interface| interface.ip()) {
        counts[usize::from(ip.is_ipv6())] += 1;
        ranked.push((counts[usize::from(ip.is_ipv6())], ip));
    }
    ranked.sort();
    // Two places stay free, for a router's address and the one that a relay or a hub sees.
    let found =
        Vec::from_iter(ranked.into_iter().take(MAX_ADDRESSES - 2).map(|(_, ip)| SocketAddr::new(ip, bound.port())));
    if found.is_empty() { vec![from_inside(bound)] } else { found }
}
