//! Gathering, construction, production, and the defeat of a player who has nothing left.

mod construction;
mod defeat;
mod production;
mod work;

pub use production::Production;
