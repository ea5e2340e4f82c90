//! Fixed-point numbers, vectors and angles that give the same bits on every platform and in every build.
//!
//! Arithmetic saturates where it would overflow. Products and quotients round towards zero, so negating the inputs
//! negates the result exactly, and neither side of a mirrored map is favoured.

mod angle;
mod decimal;
mod floats;
mod fx;
mod vec2;

pub use angle::Angle;
pub use decimal::ParseFxError;
pub use fx::Fx;
pub use vec2::Vec2;
