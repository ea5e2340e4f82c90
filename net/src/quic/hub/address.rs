//! [`HubAddress`], the line that says where a hub is and who it is.

use std::{fmt, str::FromStr};

use data_encoding::BASE32_NOPAD;

use crate::quic::{
    Address,
    address::{join_list, parse_list},
    tls::Fingerprint,
};

/// Where a hub is, and the fingerprint of its certificate. A game builds this line in.
///
/// It prints as the fingerprint in base 32, an `@`, and up to 8 addresses with commas between them. Letter case and spaces do not
/// matter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HubAddress {
    pub(in crate::quic) fingerprint: Fingerprint,
    /// There is at least one.
    pub(super) addresses: Vec<Address>,
}

/// Why text is not a [`HubAddress`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this is not a hub's line, which is 52 letters and digits, an `@`, and HOST:PORT")]
#[non_exhaustive]
pub struct HubAddressError;

impl HubAddress {
    /// Where the hub is.
    pub fn addresses(&self) -> &[Address] {
        &self.addresses
    }
}

impl fmt::Display for HubAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", BASE32_NOPAD.encode(&self.fingerprint).to_ascii_lowercase(), join_list(&self.addresses))
    }
}

impl FromStr for HubAddress {
    type Err = HubAddressError;

    fn from_str(text: &str) -> Result<Self, HubAddressError> {
        let text = text.replace(|symbol: char| symbol.is_whitespace() || symbol == '\u{feff}', "");
        let read = || {
            let (letters, addresses) = text.split_once('@')?;
            let fingerprint = BASE32_NOPAD.decode(letters.to_ascii_uppercase().as_bytes()).ok()?.try_into().ok()?;
            Some(Self { fingerprint, addresses: parse_list(addresses).filter(|list| !list.is_empty())? })
        };
        read().ok_or(HubAddressError)
    }
}
