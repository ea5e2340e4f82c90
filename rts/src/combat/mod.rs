//! How units fight: choosing targets, answering fire, strikes, projectiles and aimed shots.

mod aiming;
mod alarms;
mod fight;
mod hitboxes;
mod overkill;
mod strikes;
mod targets;

pub use strikes::Projectile;
