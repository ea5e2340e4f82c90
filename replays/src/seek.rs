//! The seeking algorithm, for any source of turns: restore the nearest earlier state, and simulate from there.

use phalanx_engine::TurnNumber;

/// A simulation that has its turns at hand, and can go back to some of its earlier states.
///
/// [`seek()`] drives it. For a replay's file, use a [`Seeker`](crate::Seeker). Implement this for turns that are kept
/// elsewhere, such as those of a live match, and keep the states in a [`SnapshotIndex`](crate::SnapshotIndex).
pub trait Seekable {
    /// A saved state, with whatever else is needed to go on from it.
    type RestorePoint;
    /// Why restoring or simulating failed.
    type Error;

    /// The turn that runs next.
    fn next_turn(&self) -> TurnNumber;

    /// The best saved state from which to reach `target`, and the turn that runs next in it.
    fn restore_point(&self, target: TurnNumber) -> (TurnNumber, Self::RestorePoint);

    /// Whether the seek may start from the present state, when that is nearer than the restore point.
    fn can_continue(&self) -> bool {
        true
    }

    /// Replaces the present state with a saved one.
    fn restore(&mut self, point: Self::RestorePoint) -> Result<(), Self::Error>;

    /// Runs the next turn, if there is one. Returns false to end the seek early.
    fn advance(&mut self) -> Result<bool, Self::Error>;
}

/// Moves `source` to the point at which `target` turns have run, or as near as it gets. Returns how many turns it
/// simulated.
///
/// It restores a saved state only if the present one is past the target, or is further from it than the saved one.
pub fn seek<S: Seekable>(source: &mut S, target: TurnNumber) -> Result<TurnNumber, S::Error> {
    let (saved_turn, point) = source.restore_point(target);
    if !source.can_continue() || !(saved_turn..=target).contains(&source.next_turn()) {
        source.restore(point)?;
    }
    let start = source.next_turn();
    while source.next_turn() < target && source.advance()? {}
    Ok(source.next_turn() - start)
}
