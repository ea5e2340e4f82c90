//! How units, buildings and deposits enter the world and leave it.

mod life;
mod placement;
mod refunds;
mod slots;
mod upkeep;

#[cfg(feature = "logic")]
pub(crate) use life::ROOM_SEARCH;
pub(crate) use life::shape_flag;
