//! What a client hands to the game besides turns: tasks to do, news to show and refused commands.

use phalanx_engine::{Game, MatchSetup, PlayerId, Turn, TurnNumber, state::StateHash};

use crate::DropReason;

/// Something that the game must do for the match to go on. The `Session` of the `phalanx` crate does all of them.
#[non_exhaustive]
pub enum Task<G: Game> {
    /// Build the simulation from this setup, then call [`Client::loaded`](crate::Client::loaded). If a player leaves
    /// before the start, it comes again, with other seats.
    Load {
        /// The match's setup, with the players' choices.
        setup: MatchSetup<G::Setup>,
        /// If the match is resumed, the state to restore. It comes from the relay, which is trusted.
        snapshot: Option<Vec<u8>>,
    },
    /// The match is under way. Restore this snapshot, then tell [`Client::restored`](crate::Client::restored) whether
    /// it is true.
    Restore {
        /// The snapshot may come from another player, who is not to be trusted. It is empty if it did not decompress.
        snapshot: Vec<u8>,
        /// The turn that a true snapshot runs next.
        next_turn: TurnNumber,
        /// The hash of a true snapshot.
        hash: StateHash,
    },
    /// This client has diverged from the referee, or has fallen far behind. Restore this snapshot if it is true, and
    /// tell [`Client::healed`](crate::Client::healed).
    Heal {
        /// The snapshot comes from the referee, or else from another player.
        snapshot: Vec<u8>,
        /// The turn that a true snapshot runs next. It can be before or after the client's.
        next_turn: TurnNumber,
        /// The hash of a true snapshot.
        hash: StateHash,
        /// The first turn whose hash was not the referee's, if that is the reason.
        diverged_at: Option<TurnNumber>,
    },
    /// Someone is joining. Give [`Client::share_snapshot`](crate::Client::share_snapshot) the confirmed state.
    ShareSnapshot,
    /// For the replay: the next turns from before the snapshot, with their hashes.
    Backfill(Vec<(Turn<G::Command>, StateHash)>),
    /// No more [`Backfill`](Self::Backfill) will come, because the relay no longer holds the start of the match.
    GiveUpBackfill,
}

/// The turns around the snapshot of a [`Task::Heal`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Healed<C> {
    /// For the replay: the turns before the snapshot that were run wrongly or not at all, with their true hashes.
    pub missed: Vec<(Turn<C>, StateHash)>,
    /// The turns after the snapshot that had already run. Run them again, and report their hashes.
    pub to_rerun: Vec<Turn<C>>,
}

/// Something to show the player. None of it is part of the simulation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum News {
    /// A line of chat. Another person wrote it, so escape it before showing it.
    Chat {
        /// The sender's seat, or `None` for a spectator.
        from: Option<PlayerId>,
        /// The sender's name.
        name: String,
        /// What they wrote.
        text: String,
    },
    /// Why a player is gone. The turn on which that counts has a [`Notice`](phalanx_engine::Notice).
    Dropped(PlayerId, DropReason),
    /// This player has no pause left, or is defeated.
    PauseRefused,
    /// The relay was lost, and the match goes on at another.
    RelayChanged,
}

/// An own command that the referee has refused. It never runs, and no other player hears of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RefusedCommand<C> {
    /// The turn in which the command would have run.
    pub turn: TurnNumber,
    /// The command that was refused.
    pub command: C,
    /// The reason that [`Game::vet`] gave.
    pub reason: String,
}
