//! Gathering, construction, production, and the defeat of a player who has nothing left.
//!
//! - A worker takes each load to its player's finished depot that is the shortest walk away. When the deposit is empty,
//!   the worker moves on to another of the same resource within 12 cells, also chosen by the walk.
//!   Any number of workers can gather at once, if
//!   they can get near.
//! - A unit is paid for, and takes its supply, when it joins a queue. It comes out on the side towards the rally point,
//!   and waits inside if there is no way out. It is refunded in full if it is cancelled or its building falls.
//! - A building is paid for when its first builder arrives. It starts with a tenth of its hit points, rises only while
//!   somebody works on it, and rises twice as fast with two builders. Until it is finished it only blocks and sees.
//! - An enemy on the site blocks the building. Friends are moved outside, to a side from which they can walk away, and
//!   stop holding. Routes adapt when a building rises or falls.
//!
//! A player can begin four buildings in a turn, and one more for each 2,048 of their units. Further builders wait on their
//! sites for the next turn.

mod arrivals;
mod construction;
mod defeat;
mod destinations;
mod production;
mod repair;
mod research;
mod transport;
mod work;

pub use production::Production;
