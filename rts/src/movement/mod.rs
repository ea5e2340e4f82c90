//! How units move: forming groups, planning their routes, walking and avoiding each other.
//!
//! # Crowds
//!
//! - Each unit of an order gets a spot in a disc around the goal. The disc moves away from a wall to where there is
//!   room. If it reaches back to a gap, the last units may stay on the near side of the gap.
//! - A unit that is stuck near its spot for two seconds or more has arrived.
//! - Routes ignore traffic. They go round units who stand and will not make way, once those have held a member of the
//!   group up for a second. One who is held up farther back in a queue notices them within 6.4 seconds.
//! - A unit that nothing has moved has *settled*. It feels pushes when it touches one that has not, and otherwise at least
//!   every 1.6 seconds, so a crowd at rest costs little.
//! - The match's seed decides every tie that could favour a side: the edge of a starting army, when each unit looks for
//!   enemies, and which way units turn to pass.
//!
//! # Limits on route search
//!
//! Each player's searches get 8,192 steps a turn, and 2 more for each of their units. A search that does not fit goes
//! on in the next turn, and its units meanwhile head straight for their goal. All routes together cover at most 1,048,576
//! sectors of 16 x 16 cells, shared evenly between the players. Beyond that, a player's new routes wait until older
//! ones end.
//!
//! A group of up to about 3,000 soldiers plans a way of more than 208 cells in legs of 160, without halting between
//! them. A route can cover 320 sectors or more, as when an army is called together from all over a map. Its idle units
//! then set out one turn later for each 320 sectors, and always within half a second. A group whose route would cover
//! more than about 1,024 sectors is split into parties, which find their own ways and join up again near the goal.

mod actor;
mod approach;
mod assign;
mod breach;
mod decide;
mod detours;
mod follow_up;
mod parties;
mod routing;
mod steer;
mod travel;

pub(crate) use actor::{Actor, Intent, SweepInput};
pub(crate) use assign::Task;
pub(crate) use steer::{Course, Mover};
