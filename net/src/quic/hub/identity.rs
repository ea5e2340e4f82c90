//! [`HubIdentity`], all that a hub must keep across restarts.

use std::{fmt, io, str::FromStr};

use data_encoding::HEXLOWER_PERMISSIVE as HEX;

use crate::quic::{
    settings::hub_transport,
    tls::{Credentials, sign},
};

const SIGNATURE: &str = "phalanx-hub-key-1";

/// A hub's certificate and its secret key. Whoever has it can pass for the hub, so keep it like a password.
///
/// It prints as three lines: `phalanx-hub-key-1`, the certificate and the key, both as DER in hexadecimal.
#[derive(Clone)]
pub struct HubIdentity(pub(super) Credentials);

impl HubIdentity {
    /// A new identity.
    pub fn random() -> io::Result<Self> {
        Credentials::new().map(Self)
    }

    /// A secret for one purpose, which a restart does not change.
    pub(super) fn secret(&self, purpose: &str) -> [u8; 32] {
        sign(&self.0.key, &[purpose.as_bytes()])
    }
}

impl fmt::Display for HubIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{SIGNATURE}\n{}\n{}", HEX.encode(&self.0.certificate), HEX.encode(&self.0.key))
    }
}

impl FromStr for HubIdentity {
    type Err = io::Error;

    fn from_str(text: &str) -> io::Result<Self> {
        let read = || {
            let words = Vec::from_iter(text.trim_start_matches('\u{feff}').split_whitespace());
            let [SIGNATURE, certificate, key] = words[..] else { return None };
            let credentials = Credentials {
                certificate: HEX.decode(certificate.as_bytes()).ok()?,
                key: HEX.decode(key.as_bytes()).ok()?,
            };
            credentials.server_config(hub_transport()).ok().and(Some(Self(credentials)))
        };
        read().ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "this is not a hub's key, or it is damaged"))
    }
}
