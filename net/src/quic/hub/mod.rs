//! A *hub* gives matches codes, introduces guests to hosts, forwards their packets where they cannot meet, and places matches on
//! a fleet of relays. It keeps nothing on disk but its identity: after a restart, its clients tell it everything again.

mod address;
mod code;
mod identity;
#[cfg(feature = "gateway")]
pub(super) mod inside;
pub(super) mod protocol;
mod queries;
mod registry;
mod relays;
mod server;
pub(super) mod session;
mod sites;

pub use address::{HubAddress, HubAddressError};
pub use code::{Code, CodeError};
pub use identity::HubIdentity;
pub use protocol::{FleetKey, HubError, HubRefusal, Listing};
pub(super) use registry::fuzz;
pub use registry::{CODE_LIFETIME, HubConfig, HubStats};
pub use server::Hub;
