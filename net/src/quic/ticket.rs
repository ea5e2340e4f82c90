//! [`Ticket`], the one word of text that lets a client find a match and join it, and the [`Address`] inside it.

use std::{fmt, net::SocketAddr, str::FromStr};

use data_encoding::BASE32_NOPAD;

use super::tls::{Fingerprint, sha256};

const PREFIX: &str = "PHX";
const FORMAT: char = '1';
const CHECK_BYTES: usize = 4;
const MAX_HOST_BYTES: usize = 253;

pub(super) type Secret = [u8; 16];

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

/// All that it takes to join a match: the relay's address, its certificate's fingerprint, and a secret.
///
/// It prints as one word of letters and digits, and reads back whatever its letter case, spaces and line breaks.
///
/// The word is `phx1` followed by four things in base 32: the SHA-256 of the relay's certificate, a secret of 16 bytes,
/// the address as text, and the first 4 bytes of the SHA-256 of those three.
#[derive(Clone, PartialEq, Eq)]
pub struct Ticket {
    pub(super) address: Address,
    pub(super) fingerprint: Fingerprint,
    pub(super) secret: Secret,
}

/// Why text is not a [`Ticket`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TicketError {
    /// The text does not begin like a ticket.
    #[error("this is not a ticket: a ticket is one word that begins with `phx{FORMAT}`")]
    NotATicket,
    /// The ticket is in another format, which has this digit.
    #[error("the ticket has format {0}, and this build reads format {FORMAT}")]
    OtherFormat(char),
    /// The text holds more than one ticket.
    #[error("these are several tickets: pass one line of the file")]
    Several,
    /// The ticket's checksum is wrong.
    #[error("the ticket is mangled: a part of it is missing or mistyped")]
    Mangled,
}

impl Ticket {
    /// Where the relay is.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// The same ticket, for a relay that is reached by another way.
    pub fn via(self, address: Address) -> Self {
        Self { address, ..self }
    }

    /// Tells matches apart without giving a secret away. The address does not affect it.
    pub fn id(&self) -> [u8; 32] {
        sha256(&[&self.fingerprint[..], &self.secret].concat())
    }
}

impl fmt::Display for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let body = [&self.fingerprint[..], &self.secret, self.address.0.as_bytes()].concat();
        let letters = BASE32_NOPAD.encode(&[&body[..], &sha256(&body)[..CHECK_BYTES]].concat());
        f.write_str(&format!("{PREFIX}{FORMAT}{letters}").to_ascii_lowercase())
    }
}

/// The output leaves the secret out, so that it can be logged.
impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ticket").field("address", &self.address).finish_non_exhaustive()
    }
}

impl FromStr for Ticket {
    type Err = TicketError;

    fn from_str(text: &str) -> Result<Self, TicketError> {
        let text = text.replace(|symbol: char| symbol.is_whitespace() || symbol == '\u{feff}', "").to_ascii_uppercase();
        let rest = text.strip_prefix(PREFIX).ok_or(TicketError::NotATicket)?;
        let other_format = rest.chars().next().filter(char::is_ascii_digit).map(TicketError::OtherFormat);
        let letters = rest.strip_prefix(FORMAT).ok_or(other_format.unwrap_or(TicketError::NotATicket))?;
        if letters.contains(&format!("{PREFIX}{FORMAT}")) {
            return Err(TicketError::Several);
        }
        let read = || {
            let bytes = BASE32_NOPAD.decode(letters.as_bytes()).ok()?;
            let (body, check) = bytes.split_last_chunk::<CHECK_BYTES>()?;
            let (fingerprint, rest) = body.split_first_chunk().filter(|_| sha256(body).starts_with(check))?;
            let (secret, address) = rest.split_first_chunk()?;
            Some(Self {
                address: str::from_utf8(address).ok()?.parse().ok()?,
                fingerprint: *fingerprint,
                secret: *secret,
            })
        };
        read().ok_or(TicketError::Mangled)
    }
}
