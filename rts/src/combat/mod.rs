//! How units fight: choosing targets, answering fire, strikes, projectiles and aimed shots.
//!
//! - A unit looks for a better target about three times a second, and at once when its fight ends. Of equal priority, it
//!   prefers one that the projectiles in the air will not kill, then its present one, then a unit to a building, then the nearest.
//! - One that has been held up for half a second strikes whatever is in its range.
//! - A leash is measured from the post to the place from which the unit would strike, and is never shorter than its sight.
//! - Unless it is hit itself, a worker does not answer a call. Nor does a unit that is fighting an enemy of at least the
//!   attacker's priority.

mod aiming;
mod alarms;
mod damage;
mod fight;
mod hitboxes;
mod overkill;
mod strikes;
mod targets;

pub use strikes::Projectile;
