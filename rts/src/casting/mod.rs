//! Abilities that are cast: who casts, and the effects.
//!
//! - Of the units that get an order with a target, one casts: the nearest that is ready, and not already on its way to a cast.
//! - Energy is paid and the cooldown begins when the ability takes effect. A queued cast need not be affordable until then.
//! - A caster gives up if its target dies or slips into the fog.
//! - All casts of a turn come before its hits, and their damage lands with those. So two casters can stun or kill each other.
//! - A unit autocasts unless it is on a `move`, at work or on its way to a cast. It does not walk to do so.

mod autocast;
mod effects;
mod orders;
