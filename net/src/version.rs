//! The version of the protocol.

/// The version of the protocol that this build speaks. A relay refuses a client that speaks any other.
pub const PROTOCOL_VERSION: u32 = 3;
