//! The commands that players send, and their compact encoding.

mod bits;
mod command;
mod order;
mod packing;
mod selection;
mod unit_id;

pub use command::Command;
pub use order::{Order, Point, Target};
pub use selection::{Selection, SelectionError};
pub use unit_id::{MAX_UNITS, UnitId};
