//! The names of the functions that the game calls.

use crate::interpreter::Signature;

pub(super) const START: Signature = Signature("on_start(game)");
pub(super) const TURN: Signature = Signature("on_turn(game)");
pub(super) const SPAWNED: Signature = Signature("on_spawned(game, unit)");
pub(super) const BUILT: Signature = Signature("on_built(game, building)");
pub(super) const DIED: Signature = Signature("on_died(game, unit, killer)");
pub(super) const RESEARCHED: Signature = Signature("on_researched(game, player, research)");
pub(super) const CAST: Signature = Signature("on_cast(game, caster, ability, target)");
pub(super) const ENTERED: Signature = Signature("on_entered(game, unit, area)");
pub(super) const EXITED: Signature = Signature("on_exited(game, unit, area)");
pub(super) const LEFT: Signature = Signature("on_left(game, player, resigned)");
pub(super) const RETURNED: Signature = Signature("on_returned(game, player)");
pub(super) const DEFEATED: Signature = Signature("on_defeated(game, player)");

pub(super) const ALL: [Signature; 12] =
    [START, TURN, SPAWNED, BUILT, DIED, RESEARCHED, CAST, ENTERED, EXITED, LEFT, RETURNED, DEFEATED];

/// The hook of a command has this before the command's name, and takes `(game, command)`.
pub(super) const COMMAND_PREFIX: &str = "on_command_";
