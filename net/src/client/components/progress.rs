//! How far a client has come, from connecting to the end of its match.

use phalanx_engine::TurnNumber;
use tracing::debug;

use crate::Ending;

/// How far a client has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// The relay has not let the client in yet.
    Connecting,
    /// Seats are empty or not ready.
    Lobby,
    /// This client or the others are loading the setup or a snapshot.
    Loading,
    /// The client has joined late, and runs fast until it reaches the others.
    CatchingUp,
    /// The client has its seat, and can give commands.
    Playing,
    /// The client runs the turns and gives no commands: as a spectator, after resigning, or just before it has its seat
    /// back.
    Watching,
    /// There is an [`Ending`].
    Ended,
}

pub struct Progress {
    /// The phase while the client does not have its seat. It is never `Playing` or `Ended`.
    unseated_phase: Phase,
    has_started: bool,
    first_own_turn: Option<TurnNumber>,
    has_resigned: bool,
    ending: Option<Ending>,
}

impl Progress {
    pub fn new() -> Self {
        Self {
            unseated_phase: Phase::Connecting,
            has_started: false,
            first_own_turn: None,
            has_resigned: false,
            ending: None,
        }
    }

    /// The phase of a client that runs `next_turn` next.
    pub fn phase(&self, next_turn: TurnNumber) -> Phase {
        match self.first_own_turn {
            _ if self.ending.is_some() => Phase::Ended,
            Some(first) if first <= next_turn && !self.has_resigned => Phase::Playing,
            Some(_) => Phase::Watching,
            None => self.unseated_phase,
        }
    }

    pub fn enter_lobby(&mut self) {
        self.unseated_phase = Phase::Lobby;
    }

    pub fn may_change_profile(&self) -> bool {
        matches!(self.unseated_phase, Phase::Connecting | Phase::Lobby)
    }

    pub fn begin_loading(&mut self) {
        self.unseated_phase = Phase::Loading;
    }

    pub fn is_loading(&self) -> bool {
        self.unseated_phase == Phase::Loading
    }

    /// Whether the client has been let in, and the seats can still change.
    pub fn is_before_start(&self) -> bool {
        matches!(self.unseated_phase, Phase::Lobby | Phase::Loading) && !self.has_started
    }

    /// Notes that the match is under way, so that the client never loads it again.
    pub fn start(&mut self) {
        self.has_started = true;
    }

    pub fn has_started(&self) -> bool {
        self.has_started
    }

    /// Notes that a schedule has arrived. Returns whether it is the first.
    pub fn begin_following(&mut self) -> bool {
        let is_first = matches!(self.unseated_phase, Phase::Lobby | Phase::Loading);
        if is_first {
            self.unseated_phase = Phase::CatchingUp;
        }
        is_first
    }

    /// Notes that a turn has begun on time.
    pub fn catch_up(&mut self) {
        if self.unseated_phase == Phase::CatchingUp {
            self.unseated_phase = Phase::Watching;
        }
    }

    /// Whether a turn has begun on time, or the client has played since `first_turn`, with which the match began.
    pub fn has_caught_up(&self, first_turn: TurnNumber) -> bool {
        self.unseated_phase == Phase::Watching || self.first_own_turn == Some(first_turn)
    }

    pub fn take_seat(&mut self, first_own_turn: TurnNumber) {
        self.first_own_turn = Some(first_own_turn);
    }

    /// The first turn that can hold this client's commands, once the relay has named it.
    pub fn first_own_turn(&self) -> Option<TurnNumber> {
        self.first_own_turn
    }

    /// Notes that the turn with this player's resignation has run.
    pub fn resign(&mut self) {
        self.has_resigned = true;
    }

    pub fn has_resigned(&self) -> bool {
        self.has_resigned
    }

    /// Ends the match for this client. Only the first ending counts.
    pub fn end(&mut self, ending: Ending) {
        if self.ending.is_none() {
            debug!(%ending, "match over");
            self.ending = Some(ending);
        }
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_joiner_watches_until_its_first_own_turn() {
        let mut progress = Progress::new();
        progress.begin_loading();
        assert!(progress.begin_following() && !progress.begin_following());
        assert_eq!(progress.phase(0), Phase::CatchingUp);
        progress.take_seat(10);
        assert_eq!([9, 10].map(|turn| progress.phase(turn)), [Phase::Watching, Phase::Playing]);
        progress.resign();
        assert_eq!(progress.phase(11), Phase::Watching);
    }

    #[test]
    fn the_first_ending_stands() {
        let mut progress = Progress::new();
        progress.end(Ending::Abandoned);
        progress.end(Ending::Left);
        assert_eq!((progress.phase(0), progress.ending()), (Phase::Ended, Some(&Ending::Abandoned)));
    }
}
