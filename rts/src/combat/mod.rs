//! How units fight: choosing targets, strikes, projectiles and aimed shots.

mod aiming;
mod fight;
mod hitboxes;
mod strikes;

pub use strikes::Projectile;
