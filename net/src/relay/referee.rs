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

use phalanx_engine::{
    Game, MatchSetup, PlayerId, SeatSetup, SetupError, Simulation, Submission, Turn, TurnNumber, Workers, wire,
};

use super::{Relay, member::Stage};
use crate::{
    Ending, Late, MAX_TEXT_BYTES,
    pieces::{Assembler, pack_all},
    protocol::Start,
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
}

enum Job<C> {
    Load(u32, Vec<SeatSetup>),
    Step(Turn<C>),
    /// A snapshot of the first state that is held and runs this turn or a later one next.
    Pack(TurnNumber),
}

enum Done {
    Loaded(u32),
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
    /// For each seat, the turn of each command that was accepted in the last second.
    accepted: Vec<VecDeque<TurnNumber>>,
}

impl Relay {
    /// Makes this relay run the game too, which needs [`Late::Defer`]. Call it before anybody connects.
    ///
    /// The referee's hash is the truth, and it declares the result. It puts each command to [`Game::vet`], supplies the
    /// snapshots, and heals a client that diverges. It runs inside [`poll_transmit`](Self::poll_transmit), once nothing is
    /// left to send; a QUIC server gives it a thread.
    pub fn with_referee<G>(mut self, workers: &Workers) -> Result<Self, SetupError>
    where
        G: Game<Context: Send, Command: Send, Event: Send> + Send + 'static,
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
                    accepted: self.terms.seats().map(|_| VecDeque::new()).collect(),
                };
                self.post = Some(Post { referee: Some(Box::new(referee)), loaded_round: 0 });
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

impl<G: Game<Context: Send, Command: Send, Event: Send> + Send> Referee for GameReferee<G> {
    fn consult(&mut self, relay: &mut Relay, now: Duration) -> bool {
        let now = relay.clock.set(now);
        self.hand_over(relay);
        let first_unchecked = relay.first_unchecked();
        while self.recent.pop_front_if(|(next_turn, _)| *next_turn <= first_unchecked).is_some() {}
        self.job = if let Some(round) = relay.round_to_load() {
            Some(Job::Load(round, relay.choices()))
        } else if let Some(next_turn) = relay.snapshot_wanted_of_referee() {
            Some(Job::Pack(next_turn))
        } else {
            self.close_turn(relay, now).map(Job::Step)
        };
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
    fn hand_over(&mut self, relay: &mut Relay) {
        match (self.done.take(), &self.simulation, &mut relay.post) {
            (Some(Done::Failed(cause)), ..) => {
                relay.end(Ending::RefereeFailed(cause[..cause.floor_char_boundary(MAX_TEXT_BYTES)].into()))
            }
            (Some(Done::Loaded(round)), _, Some(post)) => post.loaded_round = round,
            (Some(Done::Packed(next_turn, pieces)), ..) => relay.take_referee_snapshot(next_turn, pieces),
            (Some(Done::Stepped), Some(simulation), _) if relay.ending.is_none() => {
                relay.log.agree(simulation.hash());
                if simulation.is_over() {
                    relay.end(Ending::Completed(simulation.next_turn(), simulation.state().outcome()));
                }
            }
            _ => {}
        }
    }

    fn close_turn(&mut self, relay: &mut Relay, now: Micros) -> Option<Turn<G::Command>> {
        let simulation = self.simulation.as_ref().filter(|_| relay.next_closing().is_some_and(|due| due <= now))?;
        if simulation.is_over() {
            relay.end(Ending::Completed(simulation.next_turn(), simulation.state().outcome()));
            return None;
        }
        let (turn, rate) = (simulation.next_turn(), simulation.terms().rate.per_second());
        for accepted in &mut self.accepted {
            accepted.drain(..accepted.partition_point(|earlier| earlier + rate <= turn));
        }
        relay.close_turn(|player: PlayerId, bytes: &[u8], turns_late: u32| {
            let command = wire::decode(bytes).map_err(|_| "it does not decode")?;
            let (accepted, mut given) = (&mut self.accepted[player.index()], Submission::new(player, &command, turn));
            (given.turns_late, given.earlier_in_second) = (turns_late, accepted.len() as u32);
            given.earlier_in_turn = (accepted.len() - accepted.partition_point(|earlier| *earlier < turn)) as u32;
            simulation.state().vet(simulation.context(), &given).map(|()| accepted.push_back(turn))
        });
        Some(relay.log.record(turn).into_turn(turn))
    }

    fn carry_out(&mut self, job: Job<G::Command>) -> Result<Done, Box<dyn Error>> {
        match (job, &mut self.simulation) {
            (Job::Load(round, seats), _) => self.load(seats).map(|()| Done::Loaded(round)),
            (Job::Step(turn), Some(simulation)) => {
                simulation.step(&turn)?;
                if (self.recent.len() + 1).saturating_mul(self.snapshot_bytes) <= RECENT_STATE_BYTES {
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
        let mut assembler = Assembler::default();
        self.setup.iter().for_each(|piece| assembler.add(piece));
        let bytes = assembler.take().unwrap_or_default();
        let (mut setup, saved): Start<'_, MatchSetup<G::Setup>> = wire::decode(&bytes)?;
        setup.seats = seats;
        let simulation = self.simulation.insert(Simulation::start(&setup, &self.workers)?);
        Ok(saved.iter().try_for_each(|(_, snapshot)| simulation.restore(snapshot.0))?)
    }
}
