//! A player of a game whose state is a digest of every turn so far.

use std::{convert::Infallible, time::Duration};

use phalanx_engine::{
    Game, GameId, MatchSetup, Notice, PlayerId, Rng, SetupError, Turn, TurnNumber, Workers,
    state::{self, StateHash},
};
use phalanx_net::{Client, ClientConfig, Identity, News, Phase, Role, SeatToken, Task, sim::Peer};
use serde::{Deserialize, Serialize};

pub type Note = Vec<u8>;
/// What a player does as each turn begins.
pub type Habit = Box<dyn FnMut(&mut Client<Notes>, Duration, TurnNumber)>;

/// Only its types matter: the network never runs a game. The constant is its revision.
#[derive(Clone, Serialize, Deserialize)]
pub struct Notes<const REVISION: u32 = 1>;

impl<const REVISION: u32> Game for Notes<REVISION> {
    type Setup = Vec<u8>;
    type Context = ();
    type Command = Note;
    type Event = ();
    const ID: GameId = GameId::new(if REVISION == 0 { "chess" } else { "notes" }, REVISION..=REVISION);

    fn start(_: &MatchSetup<Vec<u8>>, _: &Workers) -> Result<(Self, ()), SetupError> {
        Ok((Self, ()))
    }

    fn step(&mut self, _: &mut (), _: &Turn<Note>, _: &mut Vec<()>) {}
}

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
pub struct Mind {
    pub habit: Option<Habit>,
    pub setup: Option<MatchSetup<Vec<u8>>>,
    /// The turns that it ran, and those from before its snapshot.
    pub turns: Vec<(Turn<Note>, StateHash)>,
    pub backfill: Vec<(Turn<Note>, StateHash)>,
    pub began_at: Vec<Duration>,
    pub news: Vec<News>,
    pub false_snapshots: u32,
    pub corrupt_at: Option<TurnNumber>,
    pub last_turn: Option<TurnNumber>,
    /// Bytes of noise in its snapshots.
    pub ballast: usize,
    pub lies: bool,
    pub turn_cost: Duration,
    pub load_cost: Duration,
    pub busy_until: Duration,
    is_loading: bool,
    acted: Option<TurnNumber>,
    digest: u64,
}

impl Mind {
    pub fn think(&mut self, client: &mut Client<Notes>, now: Duration) {
        self.news.extend(std::iter::from_fn(|| client.poll_news()));
        while self.busy_until <= now {
            if std::mem::take(&mut self.is_loading) {
                client.loaded();
            }
            if let Some(task) = client.poll_task() {
                self.do_task(client, now, task);
                continue;
            }
            if let Some(turn) = client.turn_beginning(now).filter(|turn| Some(*turn) > self.acted)
                && let Some(habit) = self.habit.as_mut().filter(|_| client.phase() == Phase::Playing)
            {
                self.acted = Some(turn);
                habit(client, now, turn);
            }
            let Some(turn) = client.poll_turn(now) else { break };
            self.run(client, now, turn);
        }
    }

    fn do_task(&mut self, client: &mut Client<Notes>, now: Duration, task: Task<Notes>) {
        match task {
            Task::Load { setup, .. } => {
                (self.setup, self.is_loading, self.busy_until) = (Some(setup), true, now + self.load_cost)
            }
            Task::ShareSnapshot => {
                let digest = self.digest + u64::from(self.lies);
                client.share_snapshot([&digest.to_le_bytes(), &noise(self.ballast)[..]].concat());
            }
            Task::Restore { snapshot, next_turn, hash } => {
                let is_true = snapshot.starts_with(&hash.0.to_le_bytes());
                self.digest = if is_true { hash.0 } else { self.digest };
                self.false_snapshots += u32::from(!is_true);
                client.restored(is_true);
                if is_true && next_turn > self.last_turn(client) {
                    client.finish(None);
                }
            }
            Task::Backfill(turns) => self.backfill.extend(turns),
            _ => self.backfill.clear(),
        }
    }

    fn last_turn(&self, client: &Client<Notes>) -> TurnNumber {
        self.last_turn.unwrap_or(client.terms().unwrap().turn_limit - 1)
    }

    fn run(&mut self, client: &mut Client<Notes>, now: Duration, turn: Turn<Note>) {
        let fault = self.corrupt_at == Some(turn.number);
        self.digest = state::hash(&(self.digest, &turn.commands, &turn.notices, fault)).unwrap().0;
        client.report_hash(StateHash(self.digest));
        if turn.number == self.last_turn(client) {
            client.finish(None);
        }
        self.turns.push((turn, StateHash(self.digest)));
        self.began_at.push(now);
        self.busy_until = now + self.turn_cost;
    }

    /// What its replay would hold.
    pub fn history(&self) -> impl Iterator<Item = &Turn<Note>> {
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
    pub mind: Mind,
}

impl Player {
    pub fn new(identity: Identity, now: Duration) -> Self {
        Self { client: Client::new(identity, ClientConfig::default(), now).unwrap(), mind: Mind::default() }
    }
}

impl Peer for Player {
    type Game = Notes;
    type Error = Infallible;

    fn client_mut(&mut self) -> &mut Client<Notes> {
        &mut self.client
    }

    fn update(&mut self, now: Duration) -> Result<(), Infallible> {
        self.mind.think(&mut self.client, now);
        Ok(())
    }

    fn busy_until(&self) -> Duration {
        self.mind.busy_until
    }
}
