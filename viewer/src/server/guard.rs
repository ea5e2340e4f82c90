//! Refuses requests from other sites, which could reach the server by DNS rebinding or through the user's browser.
//!
//! The `Host` must be `localhost`, the name that the server listens on, or an IP address. On loopback, that address
//! must be a loopback one. The server also refuses any `Origin` but its own, and whatever another site embeds.

use std::net::IpAddr;

use axum::http::{HeaderMap, HeaderValue, header, uri::Authority};

const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// The names by which a browser may call the server.
pub struct Hosts {
    pub name: String,
    pub is_loopback: bool,
}

impl Hosts {
    /// Whether a `Host` header names this server. Any port is accepted, because a tunnel changes it.
    fn allows(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else { return false };
        match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.is_loopback,
            Err(_) => ["localhost", &self.name].iter().any(|name| name.eq_ignore_ascii_case(authority.host())),
        }
    }
}

/// Why a request with these headers is forbidden, if it is.
pub fn refusal(hosts: &Hosts, headers: &HeaderMap) -> Option<&'static str> {
    let text = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let is_own =
        |origin: &HeaderValue| origin.as_bytes().eq_ignore_ascii_case(format!("http://{}", text("host")).as_bytes());
    // An image on another site sends no Origin, so it is recognised by these headers. A link from another site is
    // allowed.
    let is_embedded =
        matches!(text("sec-fetch-site"), "cross-site" | "same-site") && text("sec-fetch-dest") != "document";
    if !hosts.allows(text("host")) {
        Some("The Host is not this viewer's. Use the address that `phalanx watch` printed.")
    } else if is_embedded || !headers.get_all(header::ORIGIN).iter().all(is_own) {
        Some("The Origin is not this viewer's: only its own page may use it.")
    } else {
        None
    }
}

/// Adds the headers that every response carries.
pub fn add_security_headers(response: &mut HeaderMap) {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // Nothing is cached, because another build may serve the same address next.
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
}
