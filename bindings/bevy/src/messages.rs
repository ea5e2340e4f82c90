//! What the plugin tells the app. It writes these in `PreUpdate`, so a system in `Update` reads them in the same frame.

use bevy_ecs::message::Message;
use phalanx::{
    Divergence, Finished, IncompleteFile, MatchError, SeatInfo,
    engine::{EventUpdate, PlayerId},
    net::{News, Phase, RefusedCommand},
};

use crate::BevyGame;

/// An event of the game, or the verdict on a predicted one. Play a sound only if it [is new](EventUpdate::is_new).
#[derive(Message)]
pub struct GameEvent<G: BevyGame>(pub EventUpdate<G::Event>);

/// The match has come this far for this side. A new match sends its first phase too.
#[derive(Message, Debug)]
pub struct PhaseChanged(pub Phase);

/// Each seat's player, or `None` for a free seat in the lobby.
#[derive(Message, Debug)]
pub struct SeatsChanged(pub Vec<Option<SeatInfo>>);

/// A line of chat, a dropped player, a refused pause or a change of the relay.
#[derive(Message, Debug)]
pub struct MatchNews(pub News);

/// A referee has refused one of this player's commands.
#[derive(Message)]
pub struct CommandRefused<G: BevyGame>(pub RefusedCommand<G::Command>);

/// A bot of a local match has failed for this reason, and its seat has resigned.
#[derive(Message, Debug)]
pub struct BotForfeited(pub PlayerId, pub String);

/// This side went out of step, and a referee has healed it. A desync that ends the match comes with [`MatchEnded`].
#[derive(Message, Debug)]
pub struct DesyncHealed(pub Divergence);

/// A file of the match could not be written, as when the disk is full. The match goes on.
#[derive(Message, Debug)]
pub struct FileFailed(pub IncompleteFile);

/// The match is over and its files are complete, or it has failed, or an [`Opening`](crate::Opening) has.
///
/// The resource stays, with its last state, until the app removes it. A replay sends this whenever it reaches its end.
#[derive(Message, Debug)]
pub struct MatchEnded(pub Result<Finished, MatchError>);

/// A match that was removed or replaced before its end has told the others and completed its files. Its folder is free again.
#[derive(Message, Debug)]
pub struct MatchClosed(pub Result<Finished, MatchError>);
