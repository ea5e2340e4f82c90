//! A simulation beside the relay, whose hash is the truth. It vets the commands of each turn as it closes it.
//!
//! It consults the relay briefly and works apart from it, so that a driver can give it a thread of its own.

use std::{
    collections::VecDeque,
    error::Error,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use phalanx_engine::{Game, SeatSetup, SetupError, Simulation, Submission, Turn, TurnNumber, Workers, wire};

use super::{Relay, member::Stage, turns::DueCommand};
use crate::{
    DropReason, Ending, Late, MAX_TEXT_BYTES,
    pieces::{pack_all, unpack_all},
    protocol::{SeatSet, Start},
    time::Micros,
};

/// The memory for the states that some client has yet to be checked against.
const RECENT_STATE_BYTES: usize = 64 << 20;

pub(crate) trait Referee: Send {
    /// Hands over what it has done, and takes its next job. Returns whether there is one.
    fn consult(&mut self, relay: &mut Relay, now: Duration) -> bool;

    /// Does that job. Returns whether there was one.
    fn work(&mut self) -> bool;
}

/// What a relay knows of its referee.
pub(super) struct Post {
    /// Unless a driver has taken it.
    referee: Option<Box<dyn Referee>>,
    /// The last round of the lobby whose setup it has loaded.
    pub loaded_round: u32,
    /// The seats that are defeated in its state.
    pub defeated: SeatSet,
}

enum Job<C> {
    Load(u32, Vec<SeatSetup>),
    Vet(Vec<DueCommand>),
    Step(Turn<C>),
    /// A snapshot of the first state that is held and runs this turn or a later one next.
    Pack(TurnNumber),
}

enum Done {
    Loaded(u32),
    Vetted(Vec<DueCommand>),
    Stepped,
    Packed(TurnNumber, Vec<Box<[u8]>>),
    Failed(String),
}

struct GameReferee<G: Game> {
    workers: Workers,
    setup: Arc<[Box<[u8]>]>,
    simulation: Option<Simulation<G>>,
    job: Option<Job<G::Command>>,
    done: Option<Done>,
    /// Snapshots by their next turn. One who diverges is healed from the very turn, and so has both sides to compare.
    recent: VecDeque<(TurnNumber, Vec<u8>)>,
    snapshot_bytes: usize,
    /// For each seat, the turn of each command of the last second.
    given_on: Vec<VecDeque<TurnNumber>>,
}

impl Relay {
    /// Makes this relay run the game too, which needs [`Late::Defer`]. Call it before anybody connects.
    ///
    /// The referee's hash is the truth, and it declares the result. It puts each command to [`Game::vet`], supplies the
    /// snapshots, and heals a client that diverges. It runs inside [`poll_transmit`](Self::poll_transmit), once nothing is
    /// left to send; a QUIC server gives it a thread.
    pub fn with_referee<G>(mut self, workers: &Workers) -> Result<Self, SetupError>
    where
        G: Game<Context: Send, Command: Send, Event: Send> + 'static,
    {
        let cause = match self.config.late {
            Late::Wait => "a referee may refuse commands, so it needs `defer`, under which no client runs one unasked",
            _ if G::ID.name != self.game => "the referee is of another game than the match",
            _ if self.connections_made > 0 => "a referee must be there before anybody connects",
            _ => {
                let referee = GameReferee::<G> {
                    workers: workers.clone(),
                    setup: self.setup.clone(),
                    simulation: None,
                    job: None,
                    done: None,
                    recent: VecDeque::new(),
                    snapshot_bytes: 0,
                    given_on: self.terms.seats().map(|_| VecDeque::new()).collect(),
                };
                self.post =
                    Some(Post { referee: Some(Box::new(referee)), loaded_round: 0, defeated: SeatSet::default() });
                return Ok(self);
            }
        };
        Err(SetupError::new(cause))
    }

    /// Whether it has a referee.
    pub fn is_refereed(&self) -> bool {
        self.post.is_some()
    }

    pub(crate) fn take_referee(&mut self) -> Option<Box<dyn Referee>> {
        self.post.as_mut()?.referee.take()
    }

    /// Whether turns are closed from inside [`poll_transmit`](Self::poll_transmit).
    pub(super) fn closes_turns_itself(&self) -> bool {
        self.post.as_ref().is_none_or(|post| post.referee.is_some())
    }

    /// Returns whether the referee has done anything.
    pub(super) fn attend_to_referee(&mut self, now: Duration) -> bool {
        let Some(mut referee) = self.take_referee() else { return false };
        let was_busy = referee.work() | referee.consult(self, now);
        self.post.as_mut().expect("it was taken from there").referee = Some(referee);
        was_busy
    }

    /// A result that is declared already stands.
    fn give_up_referee(&mut self, cause: &str) {
        self.cancel_snapshot_order();
        if self.ending.is_none() {
            self.end(Ending::RefereeFailed(cause[..cause.floor_char_boundary(MAX_TEXT_BYTES)].into()));
        }
        let diverged = self.members.iter().filter(|(_, member)| member.is_present() && member.health.has_diverged);
        let diverged: Vec<_> = diverged.map(|(id, member)| (*id, member.checked)).collect();
        diverged.into_iter().for_each(|(id, turn)| self.drop_member(id, DropReason::Diverged(turn)));
    }

    fn round_to_load(&self) -> Option<u32> {
        let is_wanted = |post: &&Post| self.is_settled && post.loaded_round != self.round && self.ending.is_none();
        self.post.as_ref().filter(is_wanted).map(|_| self.round)
    }

    /// When an idle referee next has a job.
    #[cfg(feature = "quic")]
    pub(crate) fn referee_wake(&self) -> Option<Duration> {
        let has_job = self.round_to_load().is_some() || self.snapshot_wanted_of_referee().is_some();
        has_job.then_some(0).or(self.next_closing()).map(|moment: Micros| self.clock.at(moment))
    }

    /// No client can yet be found to differ at an earlier turn.
    fn first_unchecked(&self) -> TurnNumber {
        let healable = self.members.values().filter(|member| member.stage == Stage::Following);
        let healable = healable.filter(|member| member.seat.is_some() || self.config.spectator_delay.is_zero());
        healable.map(|member| member.checked).min().unwrap_or(TurnNumber::MAX)
    }
}

impl<G: Game<Context: Send, Command: Send, Event: Send>> Referee for GameReferee<G> {
    fn consult(&mut self, relay: &mut Relay, now: Duration) -> bool {
        let now = relay.clock.set(now);
        self.job = self.hand_over(relay).or_else(|| Self::next_job(relay, now));
        let first_unchecked = relay.first_unchecked();
        while self.recent.pop_front_if(|(next_turn, _)| *next_turn <= first_unchecked).is_some() {}
        self.job.is_some()
    }

    fn work(&mut self) -> bool {
        let Some(job) = self.job.take() else { return false };
        let done = catch_unwind(AssertUnwindSafe(|| self.carry_out(job))).unwrap_or(Err("the game panicked".into()));
        self.done = Some(done.unwrap_or_else(|error| Done::Failed(error.to_string())));
        true
    }
}

impl<G: Game> GameReferee<G> {
    /// Returns the job that follows from what was done, if one does.
    fn hand_over(&mut self, relay: &mut Relay) -> Option<Job<G::Command>> {
        match (self.done.take()?, &mut relay.post) {
            (Done::Failed(cause), _) => relay.give_up_referee(&cause),
            (Done::Loaded(round), Some(post)) => post.loaded_round = round,
            (Done::Packed(next_turn, pieces), _) => relay.take_referee_snapshot(next_turn, pieces),
            (Done::Vetted(commands), _) if relay.ending.is_none() => return Some(Self::close_turn(relay, commands)),
            (Done::Stepped, Some(post)) if relay.ending.is_none() => {
                let simulation = self.simulation.as_ref()?;
                post.defeated = relay.terms.seats().filter(|player| simulation.state().is_defeated(*player)).collect();
                relay.log.agree(simulation.hash());
            }
            _ => {}
        }
        let simulation = self.simulation.as_ref().filter(|it| it.is_over() && relay.ending.is_none())?;
        relay.end(Ending::Completed(simulation.next_turn(), simulation.state().outcome()));
        None
    }

    fn next_job(relay: &mut Relay, now: Micros) -> Option<Job<G::Command>> {
        let load = relay.round_to_load().map(|round| Job::Load(round, relay.choices()));
        load.or(relay.snapshot_wanted_of_referee().map(Job::Pack)).or_else(|| {
            relay.next_closing().filter(|due| *due <= now)?;
            Some(Job::Vet(relay.take_due_commands()))
        })
    }

    fn close_turn(relay: &mut Relay, commands: Vec<DueCommand>) -> Job<G::Command> {
        let number = relay.log.closed();
        relay.close_turn(commands);
        Job::Step(relay.log.record(number).into_turn(number))
    }

    fn vet(
        simulation: &Simulation<G>,
        due: &DueCommand,
        given_on: &mut VecDeque<TurnNumber>,
    ) -> Result<(), &'static str> {
        let (turn, rate) = (simulation.next_turn(), simulation.terms().rate.per_second());
        given_on.drain(..given_on.partition_point(|earlier| earlier + rate <= turn));
        let earlier = [given_on.len(), given_on.len() - given_on.partition_point(|earlier| *earlier < turn)];
        given_on.push_back(turn);
        let command = wire::decode(&due.bytes).map_err(|_| "it does not decode")?;
        let mut given = Submission::new(due.player, &command, turn);
        [given.earlier_in_second, given.earlier_in_turn] = earlier.map(|count| count as u32);
        given.turns_late = due.turns_late;
        simulation.state().vet(simulation.context(), &given)
    }

    fn carry_out(&mut self, job: Job<G::Command>) -> Result<Done, Box<dyn Error>> {
        match (job, &mut self.simulation) {
            (Job::Load(round, seats), _) => self.load(seats).map(|()| Done::Loaded(round)),
            (Job::Vet(mut commands), Some(simulation)) => {
                for due in &mut commands {
                    due.refusal = Self::vet(simulation, due, &mut self.given_on[due.player.index()]).err();
                }
                Ok(Done::Vetted(commands))
            }
            (Job::Step(turn), Some(simulation)) => {
                simulation.step(&turn)?;
                // The oldest go first, so that one client who lags costs the others nothing.
                let room = RECENT_STATE_BYTES / self.snapshot_bytes.max(1);
                self.recent.drain(..self.recent.len().saturating_sub(room.saturating_sub(1)));
                if room > 0 {
                    let mut snapshot = simulation.snapshot()?;
                    snapshot.shrink_to_fit();
                    // Small states are not free either.
                    self.snapshot_bytes = snapshot.len() + 64;
                    self.recent.push_back((simulation.next_turn(), snapshot));
                }
                Ok(Done::Stepped)
            }
            (Job::Pack(least), Some(simulation)) => Ok(match self.recent.iter().find(|(next, _)| *next >= least) {
                Some((next_turn, snapshot)) => Done::Packed(*next_turn, pack_all(snapshot)),
                None => Done::Packed(simulation.next_turn(), pack_all(&simulation.snapshot()?)),
            }),
            (_, None) => Err("it has no setup".into()),
        }
    }

    /// From the bytes that the players get, so that it cannot start from anything else.
    fn load(&mut self, seats: Vec<SeatSetup>) -> Result<(), Box<dyn Error>> {
        let bytes = unpack_all(&self.setup);
        let Start { saved, mut setup } = Start::decode(&bytes)?;
        setup.seats = seats;
        let simulation = self.simulation.insert(Simulation::start(&setup, &self.workers)?);
        Ok(saved.iter().try_for_each(|(_, snapshot)| simulation.restore(snapshot.0))?)
    }
}
