//! Gives a relay's [`Referee`] its jobs, and acts on their results.

use std::time::Duration;

use phalanx_engine::{Game, SetupError, TurnNumber, Workers};

use super::{
    Relay,
    components::{
        member::Stage,
        referee::{Finished, Job, JobResult, Referee},
        referee_status::RefereeStatus,
    },
};
use crate::{DropReason, Ending, Late, MAX_TEXT_BYTES, protocol::encode, time::Micros};

impl Relay {
    /// Makes this relay run the game too, which needs [`Late::Defer`]. Call it before anybody connects.
    ///
    /// The referee's hash is the truth, and it declares the result. It puts each command to [`Game::vet`], supplies the
    /// snapshots, and heals a client that diverges. It runs inside [`poll_transmit`](Self::poll_transmit), once nothing
    /// is left to send; a QUIC server gives it a thread.
    pub fn with_referee<G>(mut self, workers: &Workers) -> Result<Self, SetupError>
    where
        G: Game<Context: Send, Command: Send, Event: Send> + 'static,
    {
        let cause = match self.config.late {
            Late::Wait => "a referee may refuse commands, so it needs `defer`, under which no client runs one unasked",
            _ if G::game_id().name != self.info.game() => "the referee is of another game than the match",
            _ if self.handover.is_some() => "a match that can be handed over cannot have a referee",
            _ if self.members.has_had_any() => "a referee must be there before anybody connects",
            _ => {
                let referee = Referee::new::<G>(workers, self.info.setup_pieces(), self.terms().players);
                self.referee = Some(RefereeStatus::new(referee));
                return Ok(self);
            }
        };
        Err(SetupError::new(cause))
    }

    /// Takes the referee out, for a driver that runs it on a thread of its own.
    pub(crate) fn take_referee(&mut self) -> Option<Referee> {
        self.referee.as_mut()?.lend()
    }

    /// Whether turns are closed from inside [`poll_transmit`](Self::poll_transmit).
    pub(super) fn closes_turns_itself(&self) -> bool {
        self.referee.as_ref().is_none_or(|referee| !referee.is_lent())
    }

    /// Lets the referee do one job, unless a driver has taken it. Returns whether it has done or been given any.
    pub(super) fn run_referee(&mut self, now: Duration) -> bool {
        let Some(mut referee) = self.take_referee() else { return false };
        let was_busy = referee.work() | self.consult_referee(&mut referee, now);
        self.referee.as_mut().expect("it was taken from there").take_back(referee);
        was_busy
    }

    /// Acts on the referee's last result, and gives it its next job. Returns whether there is one.
    pub(crate) fn consult_referee(&mut self, referee: &mut Referee, now: Duration) -> bool {
        let now = self.clock.set(now);
        let job = referee.take_finished().and_then(|it| self.apply_result(it)).or_else(|| self.next_job(now));
        referee.assign(job, self.first_unchecked())
    }

    /// Returns the job that follows from this result, if one does.
    fn apply_result(&mut self, Finished { result, ending }: Finished) -> Option<Job> {
        match result {
            JobResult::Failed(cause) => self.give_up_referee(&cause),
            JobResult::Loaded(round) => self.referee.as_mut()?.note_loaded(round),
            JobResult::Packed(next_turn, pieces) => self.snapshots.complete_order(next_turn, pieces),
            JobResult::Vetted(_) | JobResult::Stepped { .. } if self.ending.is_some() => {}
            JobResult::Vetted(commands) => {
                let number = self.log.closed();
                self.close_turn(commands);
                return Some(Job::Step(number, encode(&self.log.record(number))));
            }
            JobResult::Stepped { hash, defeated } => {
                self.referee.as_mut()?.set_defeated(defeated);
                self.log.agree(hash);
            }
        }
        if let Some(ending) = ending.filter(|_| self.ending.is_none()) {
            self.end(ending);
        }
        None
    }

    fn next_job(&mut self, now: Micros) -> Option<Job> {
        let load = self.round_to_load().map(|round| Job::Load(round, self.choices()));
        load.or(self.snapshots.wanted_of_referee().map(Job::Pack)).or_else(|| {
            self.next_closing().filter(|due| *due <= now)?;
            Some(Job::Vet(self.take_due_commands()))
        })
    }

    /// Ends the match because the referee has failed, unless it has already declared a result.
    fn give_up_referee(&mut self, cause: &str) {
        self.snapshots.cancel_order();
        if self.ending.is_none() {
            self.end(Ending::RefereeFailed(cause[..cause.floor_char_boundary(MAX_TEXT_BYTES)].into()));
        }
        for id in self.members.ids_where(|member| member.is_present() && member.recovery.has_diverged()) {
            self.drop_member(id, DropReason::Diverged(self.members[id].reports.checked()));
        }
    }

    /// The round of the lobby whose setup the referee has yet to load.
    fn round_to_load(&self) -> Option<u32> {
        let referee = self.referee.as_ref().filter(|_| self.ending.is_none())?;
        self.lobby.settled_round().filter(|round| !referee.has_loaded(*round))
    }

    /// When an idle referee next has a job.
    #[cfg(feature = "quic")]
    pub(crate) fn referee_wake(&self) -> Option<Duration> {
        let has_job = self.round_to_load().is_some() || self.snapshots.wanted_of_referee().is_some();
        has_job.then_some(0).or(self.next_closing()).map(|moment: Micros| self.clock.at(moment))
    }

    /// The earliest turn at which a member that can be healed may yet turn out to differ.
    fn first_unchecked(&self) -> TurnNumber {
        let healable = self.members.all().filter(|member| member.stage() == Stage::Following);
        let healable = healable.filter(|member| member.seat().is_some() || self.config.spectator_delay.is_zero());
        healable.map(|member| member.reports.checked()).min().unwrap_or(TurnNumber::MAX)
    }
}
