//! What differs between the revisions of the RTS: its behaviour, and the fields that are stored.

mod behaviour;
pub(crate) mod layout;

pub(crate) use behaviour::Behaviour;
pub(crate) use layout::revised;

/// The revision that new matches get. This build also plays every earlier one.
pub const NEWEST_REVISION: u32 = 2;
