//! [`Ticket`], the one word of text that lets a client find a match and join it.

use std::{fmt, str::FromStr};

use data_encoding::{BASE32_NOPAD, HEXLOWER};

use super::{
    Address, HubAddress,
    address::{join_list, parse_list},
    hub::protocol::MatchId,
    tls::{Fingerprint, sha256},
};

const PREFIX: &str = "PHX";
const FORMAT: char = '1';
const CHECK_BYTES: usize = 4;

pub(super) type Secret = [u8; 16];
/// What a server keeps of a secret. Players pass it on to a successor, and cannot enter with it.
pub(super) type Pass = [u8; 32];

pub(super) fn pass_of(secret: &[u8]) -> Pass {
    sha256(&[b"pass", secret].concat())
}

/// All that it takes to join a match: the relay's addresses, its certificate's fingerprint, and a secret. If the match is
/// registered with a hub, the ticket names that too.
///
/// It prints as one word of letters and digits, and reads back whatever its letter case, spaces and line breaks.
///
/// The word is `phx1` followed by four things in base 32: the SHA-256 of the relay's certificate, a secret of 16 bytes, a
/// text, and the first 4 bytes of the SHA-256 of those three. The text has the addresses with commas between them. With a hub
/// it goes on with a space, the [hub's line](HubAddress), a space and the match's id there in hexadecimal.
#[derive(Clone, PartialEq, Eq)]
pub struct Ticket {
    /// There is at least one, or else a hub.
    pub(super) addresses: Vec<Address>,
    pub(super) fingerprint: Fingerprint,
    pub(super) secret: Secret,
    pub(super) hub: Option<(HubAddress, MatchId)>,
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
    /// The relay's first address, or the hub's if the ticket has none.
    pub fn address(&self) -> &Address {
        let of_hub = self.hub.iter().flat_map(|(hub, _)| hub.addresses());
        self.addresses.iter().chain(of_hub).next().expect("a ticket has an address or a hub")
    }

    /// All the relay's addresses. A client tries them at once.
    pub fn addresses(&self) -> &[Address] {
        &self.addresses
    }

    /// The same ticket, for a relay that is reached by this way alone.
    pub fn via(self, address: Address) -> Self {
        Self { addresses: vec![address], hub: None, ..self }
    }

    /// Tells matches apart without giving a secret away. It stays the same when the match moves to another relay.
    pub fn id(&self) -> [u8; 32] {
        sha256(&self.secret)
    }
}

impl fmt::Display for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hub = self.hub.as_ref().map(|(hub, id)| format!(" {hub} {}", HEXLOWER.encode(id))).unwrap_or_default();
        let body =
            [&self.fingerprint[..], &self.secret, join_list(&self.addresses).as_bytes(), hub.as_bytes()].concat();
        let letters = BASE32_NOPAD.encode(&[&body[..], &sha256(&body)[..CHECK_BYTES]].concat());
        f.write_str(&format!("{PREFIX}{FORMAT}{letters}").to_ascii_lowercase())
    }
}

/// The output leaves the secret out, so that it can be logged.
impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ticket").field("address", self.address()).finish_non_exhaustive()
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
            let (secret, text) = rest.split_first_chunk()?;
            let (addresses, hub) = match Vec::from_iter(str::from_utf8(text).ok()?.split(' '))[..] {
                [addresses] if !addresses.is_empty() => (addresses, None),
                [addresses, hub, id] => {
                    (addresses, Some((hub.parse().ok()?, HEXLOWER.decode(id.as_bytes()).ok()?.try_into().ok()?)))
                }
                _ => return None,
            };
            Some(Self { addresses: parse_list(addresses)?, fingerprint: *fingerprint, secret: *secret, hub })
        };
        read().ok_or(TicketError::Mangled)
    }
}
