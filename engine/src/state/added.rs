//! A field that a later revision adds.

use std::{fmt, marker::PhantomData};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The name by which the traversal knows that nothing more may follow.
pub(super) const ABSENT: &str = "phalanx:absent";

/// A field that the game's earlier revisions do not have. While it is `None` it leaves no trace in a hash, a snapshot
/// or a match id, so what those revisions have stored still opens.
///
/// Only other `Added` fields may follow it, to the very end of the state or the setup: the end of the bytes is what
/// says that it is absent. So a state or a setup with any value after a `None` is refused. It has no place in a
/// command. `docs/compatibility.md` has the whole method.
///
/// ```
/// use phalanx_engine::state::{self, Added};
///
/// #[derive(serde::Serialize)]
/// struct Before { gold: u32 }
/// #[derive(serde::Serialize)]
/// struct After { gold: u32, debt: Added<u32> }
///
/// assert_eq!(state::hash(&After { gold: 5, debt: Added(None) })?, state::hash(&Before { gold: 5 })?);
/// assert_ne!(state::hash(&After { gold: 5, debt: Added(Some(0)) })?, state::hash(&Before { gold: 5 })?);
/// # Ok::<(), state::StateError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Added<T>(pub Option<T>);

impl<T> Default for Added<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Serialize> Serialize for Added<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(value) => serializer.serialize_some(value),
            None if serializer.is_human_readable() => serializer.serialize_none(),
            None => serializer.serialize_unit_struct(ABSENT),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Added<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => Option::deserialize(deserializer).map(Self),
            false => deserializer.deserialize_tuple(2, Tail(PhantomData)),
        }
    }
}

/// Reads postcard's tag for `Some` as a byte, which can fail only because the bytes have ended.
struct Tail<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Tail<T> {
    type Value = Added<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an added field, or the end")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut parts: A) -> Result<Added<T>, A::Error> {
        match parts.next_element::<u8>() {
            Ok(Some(1)) => parts.next_element().map(Added),
            Ok(_) => Err(de::Error::custom("an added field has a wrong tag")),
            Err(_) => Ok(Added(None)),
        }
    }
}
