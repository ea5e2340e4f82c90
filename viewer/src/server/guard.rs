//! Keeps other sites out. They could reach the server through a name of their own, or through the user's browser.

use std::net::IpAddr;

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};

const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

#[derive(Clone)]
pub struct Hosts {
    pub name: String,
    pub is_loopback: bool,
}

impl Hosts {
    /// The port is free, because a tunnel changes it.
    fn admit(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else { return false };
        match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.is_loopback,
            Err(_) => ["localhost", &self.name].iter().any(|name| name.eq_ignore_ascii_case(authority.host())),
        }
    }
}

fn refusal(hosts: &Hosts, headers: &HeaderMap) -> Option<&'static str> {
    let text = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let is_own =
        |origin: &HeaderValue| origin.as_bytes().eq_ignore_ascii_case(format!("http://{}", text("host")).as_bytes());
    // An image on another site sends no Origin. A link from there is welcome.
    let is_embedded =
        matches!(text("sec-fetch-site"), "cross-site" | "same-site") && text("sec-fetch-dest") != "document";
    if !hosts.admit(text("host")) {
        Some("The Host is not this viewer's. Use the address that `phalanx watch` printed.")
    } else if is_embedded || !headers.get_all(header::ORIGIN).iter().all(is_own) {
        Some("The Origin is not this viewer's: only its own page may use it.")
    } else {
        None
    }
}

pub async fn guard(State(hosts): State<Hosts>, request: Request, next: Next) -> Response {
    let mut response = match refusal(&hosts, request.headers()) {
        Some(cause) => (StatusCode::FORBIDDEN, cause).into_response(),
        None => next.run(request).await,
    };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // Another build may serve the same address next.
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
