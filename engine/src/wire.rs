//! Helpers that the network and the file formats share, mostly for postcard.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// What every parser of a text file says about a file whose lines end with a carriage return alone.
pub const BARE_CR_MESSAGE: &str = "lines end with CR alone: save the file with LF or CRLF";

/// Why bytes are not the value that was expected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes do not have the type's layout, or hold a value that it refuses.
    #[error("the data is cut short or holds an invalid value")]
    Malformed,
    /// The value ended before the bytes did.
    #[error("{0} bytes are left over after the data")]
    Trailing(usize),
}

/// Reads a value that must fill `bytes` exactly. Postcard's own `from_bytes` ignores what is left over.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, DecodeError> {
    match postcard::take_from_bytes(bytes).map_err(|_| DecodeError::Malformed)? {
        (value, []) => Ok(value),
        (_, rest) => Err(DecodeError::Trailing(rest.len())),
    }
}

/// Whether two encodings hold the same bytes in any order, as those of two equal `HashSet`s do.
pub(crate) fn are_reordered(first: &[u8], second: &[u8]) -> bool {
    let counts = |bytes: &[u8]| {
        let mut counts = [0u64; 256];
        for byte in bytes {
            counts[usize::from(*byte)] += 1;
        }
        counts
    };
    counts(first) == counts(second)
}

/// Bytes that serde handles in one piece, where it would visit a `&[u8]` byte by byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bytes<'a>(pub &'a [u8]);

impl Serialize for Bytes<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Bytes<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(Self)
    }
}

/// Deserializes a byte string through `read`, without a copy. `read` returns `None` for bytes that are malformed.
pub fn read_bytes<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    read: impl FnOnce(&[u8]) -> Option<T>,
) -> Result<T, D::Error> {
    struct Visitor<F>(F);

    impl<T, F: FnOnce(&[u8]) -> Option<T>> de::Visitor<'_> for Visitor<F> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("packed bytes")
        }

        fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<T, E> {
            self.0(bytes).ok_or_else(|| E::custom("the packed bytes are malformed"))
        }
    }

    deserializer.deserialize_bytes(Visitor(read))
}

/// For `deserialize_with`: a list of at most `MOST` items. A few bytes of a file can stand for a much larger item, so
/// the size of the file alone does not bound the memory.
pub fn bounded<'de, D: Deserializer<'de>, T: Deserialize<'de>, const MOST: usize>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    struct Visitor<T>(Vec<T>, usize);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "a list of at most {} items", self.1)
        }

        fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut items: A) -> Result<Vec<T>, A::Error> {
            while let Some(item) = items.next_element()? {
                if self.0.len() == self.1 {
                    return Err(de::Error::invalid_length(self.1 + 1, &self));
                }
                self.0.push(item);
            }
            Ok(self.0)
        }
    }

    deserializer.deserialize_seq(Visitor(Vec::new(), MOST))
}
