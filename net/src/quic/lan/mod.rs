//! What a host does on its own network, and only when it is asked to: it shows its match, and has its router forward a port.

mod discovery;
mod port_mapping;

pub use discovery::{Announcer, find_on_lan};
pub use port_mapping::PortMapping;
