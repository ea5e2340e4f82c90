//! A simulation beside the relay, whose hash is the truth. It vets the commands of each turn as it closes it.
//!
//! It is given one [`Job`] at a time and does it without touching the relay, so a driver can give it a thread of its
//! own.

use std::{
    collections::VecDeque,
    error::Error,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Mutex, PoisonError},
};

use phalanx_engine::{Game, SeatSetup, Simulation, Submission, TurnNumber, Workers, state::StateHash, wire};

use super::seat::DueCommand;
use crate::{
    Ending,
    pieces::{Pieces, pack_all, unpack_all},
    protocol::{Record, SeatSet, Start},
};

/// The memory for the states that some client has yet to be checked against.
const RECENT_STATE_BYTES: usize = 64 << 20;

pub enum Job {
    /// Load the setup for this round of the lobby, with these choices.
    Load(u32, Vec<SeatSetup>),
    /// Decide which of these commands may go into the next turn.
    Vet(Vec<DueCommand>),
    /// Run this turn, which is given as an encoded [`Record`].
    Step(TurnNumber, Vec<u8>),
    /// Compress the oldest state that is still held and that runs this turn or a later one next.
    Pack(TurnNumber),
}

pub enum JobResult {
    Loaded(u32),
    Vetted(Vec<DueCommand>),
    Stepped { hash: StateHash, defeated: SeatSet },
    Packed(TurnNumber, Vec<Box<[u8]>>),
    Failed(String),
}

/// A job that is done.
pub struct Finished {
    pub result: JobResult,
    /// How the match ends, if the game is over in the referee's state.
    pub ending: Option<Ending>,
}

pub struct Referee {
    /// The mutex is never locked. It makes the referee `Sync` even if the game's context is only `Send`.
    game: Mutex<Box<dyn AnyGame>>,
    job: Option<Job>,
    finished: Option<Finished>,
}

impl Referee {
    pub fn new<G>(workers: &Workers, setup: Pieces, players: u8) -> Self
    where
        G: Game<Context: Send, Command: Send, Event: Send> + 'static,
    {
        let game = RefereedGame::<G> {
            workers: workers.clone(),
            setup,
            simulation: None,
            recent: VecDeque::new(),
            snapshot_bytes: 0,
            given_on: vec![VecDeque::new(); players.into()],
        };
        Self { game: Mutex::new(Box::new(game)), job: None, finished: None }
    }

    fn game(&mut self) -> &mut dyn AnyGame {
        self.game.get_mut().unwrap_or_else(PoisonError::into_inner).as_mut()
    }

    /// Sets the next job, and frees the states that no client can need, since all have been checked up to
    /// `first_unchecked`. Returns whether there is a job.
    pub fn assign(&mut self, job: Option<Job>, first_unchecked: TurnNumber) -> bool {
        self.game().forget_states_up_to(first_unchecked);
        self.job = job;
        self.job.is_some()
    }

    /// Does the job that was assigned, and returns whether there was one. If the game panics, the job has failed.
    pub fn work(&mut self) -> bool {
        let Some(job) = self.job.take() else { return false };
        let finished =
            catch_unwind(AssertUnwindSafe(|| self.game().run(job))).unwrap_or(Err("the game panicked".into()));
        let failed = |error: Box<dyn Error>| Finished { result: JobResult::Failed(error.to_string()), ending: None };
        self.finished = Some(finished.unwrap_or_else(failed));
        true
    }

    pub fn take_finished(&mut self) -> Option<Finished> {
        self.finished.take()
    }
}

/// A [`RefereedGame`] without its type, so that `Relay` need not be generic.
trait AnyGame: Send {
    fn run(&mut self, job: Job) -> Result<Finished, Box<dyn Error>>;

    fn forget_states_up_to(&mut self, turn: TurnNumber);
}

struct RefereedGame<G: Game> {
    workers: Workers,
    setup: Pieces,
    simulation: Option<Simulation<G>>,
    /// Recent snapshots, each with its next turn. A client that diverges is healed from the very turn on which it did,
    /// and so has both versions of that state to compare.
    recent: VecDeque<(TurnNumber, Vec<u8>)>,
    snapshot_bytes: usize,
    /// For each seat, the turn of each command of the last second.
    given_on: Vec<VecDeque<TurnNumber>>,
}

impl<G: Game<Context: Send, Command: Send, Event: Send>> AnyGame for RefereedGame<G> {
    fn run(&mut self, job: Job) -> Result<Finished, Box<dyn Error>> {
        let result = self.carry_out(job)?;
        let over = self.simulation.as_ref().filter(|simulation| simulation.is_over());
        Ok(Finished { result, ending: over.map(|it| Ending::Completed(it.next_turn(), it.state().outcome())) })
    }

    fn forget_states_up_to(&mut self, turn: TurnNumber) {
        while self.recent.pop_front_if(|(next_turn, _)| *next_turn <= turn).is_some() {}
    }
}

impl<G: Game> RefereedGame<G> {
    fn carry_out(&mut self, job: Job) -> Result<JobResult, Box<dyn Error>> {
        match (job, &mut self.simulation) {
            (Job::Load(round, seats), _) => self.load(seats).map(|()| JobResult::Loaded(round)),
            (Job::Vet(mut commands), Some(simulation)) => {
                for due in &mut commands {
                    due.refusal = Self::vet(simulation, due, &mut self.given_on[due.player.index()]).err();
                }
                Ok(JobResult::Vetted(commands))
            }
            (Job::Step(number, record), Some(simulation)) => {
                simulation.step(&wire::decode::<Record<'_>>(&record)?.into_turn(number))?;
                // The oldest states go first, so that one client who lags costs the others nothing.
                let room = RECENT_STATE_BYTES / self.snapshot_bytes.max(1);
                self.recent.drain(..self.recent.len().saturating_sub(room.saturating_sub(1)));
                if room > 0 {
                    let mut snapshot = simulation.snapshot()?;
                    snapshot.shrink_to_fit();
                    // The extra bytes stand for the bookkeeping, which limits the number of tiny states.
                    self.snapshot_bytes = snapshot.len() + 64;
                    self.recent.push_back((simulation.next_turn(), snapshot));
                }
                let defeated =
                    simulation.terms().seats().filter(|player| simulation.state().is_defeated(*player)).collect();
                Ok(JobResult::Stepped { hash: simulation.hash(), defeated })
            }
            (Job::Pack(least), Some(simulation)) => Ok(match self.recent.iter().find(|(next, _)| *next >= least) {
                Some((next_turn, snapshot)) => JobResult::Packed(*next_turn, pack_all(snapshot)),
                None => JobResult::Packed(simulation.next_turn(), pack_all(&simulation.snapshot()?)),
            }),
            (_, None) => Err("it has no setup".into()),
        }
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

    /// Loads from the very bytes that the players get, so that the referee cannot start from anything else.
    fn load(&mut self, seats: Vec<SeatSetup>) -> Result<(), Box<dyn Error>> {
        let bytes = unpack_all(&self.setup);
        let Start { saved, mut setup } = Start::decode(&bytes)?;
        setup.seats = seats;
        let simulation = self.simulation.insert(Simulation::start(&setup, &self.workers)?);
        if let Some((_, snapshot)) = saved {
            simulation.restore(snapshot.0)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use phalanx_engine::MatchSetup;

    use super::*;
    use crate::{fixtures::EmptyGame, protocol::encode};

    #[test]
    fn it_steps_only_once_loaded_and_declares_the_end() {
        let mut setup = MatchSetup::new::<EmptyGame>(2, ());
        setup.terms.turn_limit = 1;
        let pieces = pack_all(&Start::encode(None, &setup).unwrap()).into();
        let mut referee = Referee::new::<EmptyGame>(&Workers::single(), pieces, 2);
        let step = || Job::Step(0, encode(&Record::default()));
        let [early, loaded, stepped] = [step(), Job::Load(1, Vec::new()), step()].map(|job| {
            assert!(referee.assign(Some(job), 0) && referee.work());
            referee.take_finished().unwrap()
        });
        assert!(matches!((early.result, loaded.result), (JobResult::Failed(_), JobResult::Loaded(1))));
        assert_eq!((loaded.ending, stepped.ending), (None, Some(Ending::Completed(1, None))));
    }
}
