//! The bytes from which a setup or a command was decoded.

use std::{borrow::Cow, sync::Arc};

use serde::Serialize;
use twox_hash::XxHash3_64;

use crate::wire::are_reordered;

/// How often a value is written to see whether its order changes by itself. Two entries keep theirs half of the time.
const ORDER_TRIES: usize = 32;

/// These bytes are the value's identity. Encoding it again could give others on each peer, as a `HashMap` does.
#[derive(Clone)]
pub(crate) struct Received {
    bytes: Arc<[u8]>,
    /// The checksum of this copy's own encoding. The value lies in a public field, and this tells whether it has been
    /// edited.
    checksum: u64,
}

impl Received {
    pub fn new(bytes: &[u8], decoded: &impl Serialize) -> Self {
        Self { bytes: bytes.into(), checksum: XxHash3_64::oneshot(&postcard::to_allocvec(decoded).unwrap_or_default()) }
    }

    /// The bytes from which a value was decoded. If it was not, or has been edited since, those that `encode` gives.
    pub fn bytes_of<E>(received: Option<&Self>, encode: impl Fn() -> Result<Vec<u8>, E>) -> Result<Cow<'_, [u8]>, E> {
        let own = encode()?;
        let has_no_fixed_order = || (0..ORDER_TRIES).any(|_| encode().is_ok_and(|again| again != own));
        let is_unedited = |received: &&Self| {
            received.checksum == XxHash3_64::oneshot(&own)
                || are_reordered(&received.bytes, &own) && has_no_fixed_order()
        };
        Ok(match received.filter(is_unedited) {
            Some(received) => Cow::Borrowed(&received.bytes[..]),
            None => Cow::Owned(own),
        })
    }
}
