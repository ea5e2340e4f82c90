//! A player of [`Notes`], who drives a client by hand.

use std::{collections::VecDeque, convert::Infallible, ops::Range, time::Duration};

use phalanx_engine::{
    EventUpdate, Forecast, MatchSetup, Notice, PlayerId, Rng, Simulation, Turn, TurnNumber, Workers, state::StateHash,
};
use phalanx_net::{Client, ClientConfig, Identity, News, Phase, RefusedCommand, Role, SeatToken, Task, sim::Peer};

pub use crate::notes::{Note, Notes};

/// What a player does as each turn begins.
pub type TurnScript = Box<dyn FnMut(&mut Client<Notes>, Duration, TurnNumber)>;

pub fn noise(length: usize) -> Vec<u8> {
    let mut rng = Rng::new(length as u64);
    (0..length).map(|_| rng.next_u64() as u8).collect()
}

pub fn seated(seat: usize) -> Identity {
    let mut identity = Identity::new(Role::Player(SeatToken([seat as u8; 16])), &format!("player {seat}"));
    identity.preferred_seat = Some(PlayerId(seat as u8));
    identity
}

pub fn spectator() -> Identity {
    Identity::new(Role::Spectator, "spectator")
}

/// The game's side of a player.
#[derive(Default)]
pub struct GameLoop {
    pub script: Option<TurnScript>,
    pub setup: Option<MatchSetup<Vec<u8>>>,
    /// The turns that it ran, and those from before its snapshot.
    pub turns: Vec<(Turn<Note>, StateHash)>,
    pub backfill: Vec<(Turn<Note>, StateHash)>,
    pub began_at: Vec<Duration>,
    pub news: Vec<News>,
    pub events: Vec<EventUpdate<Note>>,
    pub refused: Vec<RefusedCommand<Note>>,
    /// For each snapshot that it took in mid-match, the turn at which it had diverged, if it had.
    pub heals: Vec<Option<TurnNumber>>,
    pub false_snapshots: u32,
    pub simulation: Option<Simulation<Notes>>,
    pub forecast: Forecast<Notes>,
    pub corrupt_at: Option<TurnNumber>,
    pub last_turn: Option<TurnNumber>,
    /// Bytes of noise in its snapshots.
    pub snapshot_padding: usize,
    pub lies: bool,
    pub hides_defeats: bool,
    /// Whether the game leaves news and refusals with its client.
    pub leaves_news_unread: bool,
    pub turn_cost: Duration,
    /// Turns that take longer than the rest, and how long each does. Their hashes come only afterwards.
    pub slow_turns: (Range<TurnNumber>, Duration),
    /// A hash that it reports once it is no longer busy.
    late_hash: Option<StateHash>,
    /// It holds back the hashes of this many turns.
    pub hash_lag: usize,
    held_hashes: VecDeque<StateHash>,
    pub load_cost: Duration,
    pub busy_until: Duration,
    is_loading: bool,
    acted: Option<TurnNumber>,
}

impl GameLoop {
    pub fn run_frame(&mut self, client: &mut Client<Notes>, now: Duration) {
        self.news.extend(std::iter::from_fn(|| if self.leaves_news_unread { None } else { client.poll_news() }));
        while self.busy_until <= now {
            if std::mem::take(&mut self.is_loading) {
                client.loaded();
            }
            if let Some(hash) = self.late_hash.take() {
                self.report_hash(client, hash);
            }
            if let Some(task) = client.poll_task() {
                self.do_task(client, now, task);
                continue;
            }
            if let Some(turn) = client.turn_beginning(now).filter(|turn| Some(*turn) > self.acted)
                && let Some(script) = self.script.as_mut().filter(|_| client.phase() == Phase::Playing)
            {
                self.acted = Some(turn);
                script(client, now, turn);
            }
            if !self.play(client, now) {
                break;
            }
        }
        self.refused.extend(std::iter::from_fn(|| if self.leaves_news_unread { None } else { client.poll_refusal() }));
    }

    fn play(&mut self, client: &mut Client<Notes>, now: Duration) -> bool {
        if self.simulation.is_none() {
            return false;
        }
        let (before, was_predicting) = (self.forecast.stats(), client.predicted_turns() > 0);
        let Some(turn) = client.poll_turn(now) else {
            return client.poll_prediction(now) && {
                self.predict(client);
                self.busy_until = now + self.turn_cost;
                true
            };
        };
        self.confirm(client, now, turn);
        while client.predicted_turns() > 0
            && self.late_hash.is_none()
            && let Some(turn) = client.poll_turn(now)
        {
            self.confirm(client, now, turn);
        }
        self.predict(client);
        let steps = u32::from(!was_predicting) + (self.forecast.stats().rerun_turns - before.rerun_turns) as u32;
        let slow = self.late_hash.map_or(Duration::ZERO, |_| self.slow_turns.1);
        self.busy_until = now + self.turn_cost * steps + slow;
        true
    }

    fn predict(&mut self, client: &mut Client<Notes>) {
        client.set_turn_cost(self.turn_cost);
        self.forecast.predict(self.simulation.as_mut().unwrap(), &client.guesses()).unwrap();
        self.events.extend_from_slice(self.forecast.events());
        self.forecast.clear_events();
    }

    fn do_task(&mut self, client: &mut Client<Notes>, now: Duration, task: Task<Notes>) {
        match task {
            Task::Load { setup, snapshot } => {
                // Some tests damage the messages.
                let Ok(mut simulation) = Simulation::start(&setup, &Workers::single()) else { return client.leave() };
                if snapshot.is_some_and(|snapshot| simulation.restore(&snapshot).is_err()) {
                    return client.leave();
                }
                self.simulation = Some(simulation);
                (self.setup, self.is_loading, self.busy_until) = (Some(setup), true, now + self.load_cost)
            }
            _ if self.simulation.is_none() => {}
            Task::ShareSnapshot => {
                let mut simulation = self.simulation.clone().unwrap();
                if self.lies {
                    simulation.inject_fault("digest").unwrap();
                }
                client.share_snapshot([simulation.snapshot().unwrap(), noise(self.snapshot_padding)].concat());
            }
            Task::Restore { snapshot, next_turn, hash } => {
                let is_true = self.restore(&snapshot, next_turn, hash);
                client.restored(is_true);
                if is_true && next_turn > self.last_turn(client) {
                    client.finish(None);
                }
            }
            Task::Heal { snapshot, next_turn, hash, diverged_at } => {
                self.forecast.discard(self.simulation.as_ref().unwrap());
                let is_true = self.restore(&snapshot, next_turn, hash);
                let healed = client.healed(is_true);
                if is_true {
                    self.heals.push(diverged_at);
                    self.turns.retain(|(turn, _)| turn.number < healed.missed[0].0.number);
                    self.turns.extend(healed.missed);
                }
                for turn in healed.to_rerun {
                    let hash = self.simulation.as_mut().unwrap().step(&turn).unwrap();
                    client.report_hash(hash);
                    self.turns.push((turn, hash));
                }
                if self.simulation.as_ref().unwrap().is_over() {
                    client.finish(None);
                }
                self.predict(client);
            }
            Task::Backfill(turns) => self.backfill.extend(turns),
            _ => self.backfill.clear(),
        }
    }

    /// Padding may follow the snapshot.
    fn restore(&mut self, bytes: &[u8], next_turn: TurnNumber, hash: StateHash) -> bool {
        let simulation = self.simulation.as_mut().unwrap();
        let is_true =
            (0..=bytes.len().min(64)).any(|end| simulation.restore_checked(&bytes[..end], next_turn, hash).is_ok());
        self.false_snapshots += u32::from(!is_true);
        is_true
    }

    fn last_turn(&self, client: &Client<Notes>) -> TurnNumber {
        self.last_turn.unwrap_or(client.terms().unwrap().turn_limit - 1)
    }

    fn confirm(&mut self, client: &mut Client<Notes>, now: Duration, turn: Turn<Note>) {
        let simulation = self.simulation.as_mut().unwrap();
        let mut hash = self.forecast.confirm(simulation, &turn).unwrap();
        if self.corrupt_at == Some(turn.number) {
            self.forecast.discard(simulation);
            hash = simulation.inject_fault("digest").unwrap();
        }
        if self.slow_turns.0.contains(&turn.number) {
            self.late_hash = Some(hash);
        } else {
            self.report_hash(client, hash);
        }
        if !self.hides_defeats {
            client.report_defeats(self.simulation.as_ref().unwrap().state());
        }
        if turn.number == self.last_turn(client) {
            client.finish(None);
        }
        self.turns.push((turn, hash));
        self.began_at.push(now);
    }

    fn report_hash(&mut self, client: &mut Client<Notes>, hash: StateHash) {
        self.held_hashes.push_back(hash);
        let due = self.held_hashes.len().saturating_sub(self.hash_lag);
        self.held_hashes.drain(..due).for_each(|hash| client.report_hash(hash));
    }

    /// What its replay would hold.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = &Turn<Note>> {
        self.backfill.iter().chain(&self.turns).map(|(turn, _)| turn)
    }

    pub fn ran(&self) -> Vec<(TurnNumber, PlayerId, Note)> {
        let commands = self.history().flat_map(|turn| turn.commands.iter().map(|command| (turn.number, command)));
        commands.map(|(turn, (sender, note))| (turn, *sender, note.clone())).collect()
    }

    pub fn notes_from(&self, seat: u8) -> Vec<Note> {
        self.ran().into_iter().filter(|(_, sender, _)| sender.0 == seat).map(|(.., note)| note).collect()
    }

    pub fn notices(&self) -> Vec<(u8, Notice)> {
        self.history().flat_map(|turn| &turn.notices).map(|(player, notice)| (player.0, *notice)).collect()
    }
}

pub struct Player {
    pub client: Client<Notes>,
    pub game_loop: GameLoop,
}

impl Player {
    pub fn new(identity: Identity, now: Duration) -> Self {
        Self { client: Client::new(identity, ClientConfig::default(), now).unwrap(), game_loop: GameLoop::default() }
    }
}

impl Peer for Player {
    type Game = Notes;
    type Error = Infallible;

    fn client_mut(&mut self) -> &mut Client<Notes> {
        &mut self.client
    }

    fn update(&mut self, now: Duration) -> Result<(), Infallible> {
        self.game_loop.run_frame(&mut self.client, now);
        Ok(())
    }

    fn busy_until(&self) -> Duration {
        self.game_loop.busy_until
    }
}
