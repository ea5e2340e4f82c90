//! The trait through which bots, the viewer and the command reach the RTS inside another game.

use phalanx_engine::{Game, MatchSetup, Moment, Turn};

use crate::{context::Context, events::Event, orders::Command, setup::Setup, world::World};

/// A game that holds a [`World`], or the world itself. Implementing it gives a game the whole `phalanx` command, with its
/// bots, viewer, pictures, tournaments and scripts. `examples/thorns.rs` of the crate `phalanx` is such a game.
///
/// Its setup is an RTS [`Setup`], or holds one and can be made from one.
pub trait RtsGame:
    Game<Setup: Clone + Send + Sync + From<Setup> + AsRef<Setup>, Context: Send, Command: Send + Sync, Event: Send>
    + 'static
{
    /// The world inside it.
    fn world(&self) -> &World;

    /// That world's context.
    fn world_context(context: &Self::Context) -> &Context;

    /// The command that passes an order on to the world.
    fn wrap_command(command: Command) -> Self::Command;

    /// The order in such a command, or `None` for a command of the game's own.
    fn world_command(command: &Self::Command) -> Option<&Command>;

    /// The world's event in one of the game's, or `None` for an event of its own.
    fn world_event(event: &Self::Event) -> Option<&Event>;

    /// The same match, with the world's part of the setup.
    fn world_setup(setup: &MatchSetup<Self::Setup>) -> MatchSetup<Setup> {
        setup.with_game(setup.game.as_ref().clone())
    }

    /// The same match, of this game in its newest revision.
    fn wrap_setup(setup: &MatchSetup<Setup>) -> MatchSetup<Self::Setup> {
        let mut wrapped = setup.with_game(setup.game.clone().into());
        wrapped.revision = *Self::game_id().revisions.end();
        wrapped
    }

    /// The world at one of the game's moments.
    fn world_moment(moment: Moment<'_, Self>) -> Moment<'_, World> {
        Moment::new(moment.state.world(), Self::world_context(moment.context), moment.next_turn)
    }

    /// A turn with only the world's commands.
    fn world_turn(turn: &Turn<Self::Command>) -> Turn<Command> {
        turn.filter_map(|command| Self::world_command(command).cloned())
    }
}

impl AsRef<Self> for Setup {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl RtsGame for World {
    fn world(&self) -> &World {
        self
    }

    fn world_context(context: &Context) -> &Context {
        context
    }

    fn wrap_command(command: Command) -> Command {
        command
    }

    fn world_command(command: &Command) -> Option<&Command> {
        Some(command)
    }

    fn world_event(event: &Event) -> Option<&Event> {
        Some(event)
    }

    fn wrap_setup(setup: &MatchSetup<Setup>) -> MatchSetup<Setup> {
        setup.clone()
    }
}
