use std::{convert::Infallible, time::Duration};

use phalanx_engine::{PlayerId, Terms, Turn, TurnNumber, state};
use phalanx_net::{
    Client, ClientConfig, ClientStats, Ending,
    sim::{Network, Peer},
};

pub type Note = Vec<u8>;
/// What a player does as each turn begins.
type Habit = Box<dyn FnMut(&mut Client<Note>, Duration, TurnNumber)>;

/// A player of a game whose state is a digest of every command so far.
pub struct Player {
    pub client: Client<Note>,
    pub habit: Habit,
    pub ran: Vec<(TurnNumber, PlayerId, Note)>,
    pub began_at: Vec<Duration>,
    pub corrupt_at: Option<TurnNumber>,
    pub last_turn: TurnNumber,
    acted: Option<TurnNumber>,
    digest: u64,
}

impl Player {
    pub fn new(terms: Terms, seat: PlayerId) -> Self {
        Self {
            client: Client::new(terms, seat, ClientConfig::default(), Duration::ZERO).unwrap(),
            habit: Box::new(|_, _, _| ()),
            ran: Vec::new(),
            began_at: Vec::new(),
            corrupt_at: None,
            last_turn: terms.turn_limit - 1,
            acted: None,
            digest: 0,
        }
    }

    pub fn notes_from(&self, seat: u8) -> Vec<Note> {
        self.ran.iter().filter(|(_, sender, _)| sender.0 == seat).map(|(.., note)| note.clone()).collect()
    }

    fn run(&mut self, now: Duration, Turn { number, commands, .. }: Turn<Note>) {
        let fault = self.corrupt_at == Some(number);
        self.digest = state::hash(&(self.digest, &commands, fault)).unwrap().0;
        self.ran.extend(commands.into_iter().map(|(sender, note)| (number, sender, note)));
        self.began_at.push(now);
        self.client.report_hash(state::StateHash(self.digest));
        if number == self.last_turn {
            self.client.finish();
        }
    }
}

impl Peer for Player {
    type Command = Note;
    type Error = Infallible;

    fn client_mut(&mut self) -> &mut Client<Note> {
        &mut self.client
    }

    fn update(&mut self, now: Duration) -> Result<(), Infallible> {
        if let Some(turn) = self.client.turn_beginning(now).filter(|turn| Some(*turn) > self.acted) {
            self.acted = Some(turn);
            (self.habit)(&mut self.client, now, turn);
        }
        while let Some(turn) = self.client.poll_turn(now) {
            self.run(now, turn);
        }
        Ok(())
    }
}

pub struct Match {
    pub terms: Terms,
    pub network: Network,
    pub players: Vec<Player>,
}

pub fn terms(players: u8, rate: u32, turns: TurnNumber) -> Terms {
    let mut terms = Terms::new(players);
    (terms.rate, terms.turn_limit) = (rate.try_into().unwrap(), turns);
    terms
}

impl Match {
    /// One link for each seat. `host` shares the relay's process.
    pub fn new(links: &[&str], rate: u32, turns: TurnNumber, seed: u64) -> Self {
        let terms = terms(links.len() as u8, rate, turns);
        let links = links.iter().map(|link| (*link != "host").then(|| link.parse().unwrap())).collect();
        let players = terms.seats().map(|seat| Player::new(terms, seat)).collect();
        Self { terms, network: Network::new(terms, links, seed).unwrap(), players }
    }

    pub fn habit(mut self, seat: usize, habit: impl FnMut(&mut Client<Note>, Duration, TurnNumber) + 'static) -> Self {
        self.players[seat].habit = Box::new(habit);
        self
    }

    /// Everyone sends the turn's number on every third turn before `end`.
    pub fn chatty(self, end: TurnNumber) -> Self {
        (0..self.players.len()).fold(self, |game, seat| {
            game.habit(seat, move |client, now, turn| {
                if turn % 3 == 0 && turn < end {
                    client.submit(now, &turn.to_le_bytes().to_vec()).unwrap();
                }
            })
        })
    }

    pub fn configure(mut self, change: impl Fn(&mut ClientConfig)) -> Self {
        let mut config = ClientConfig::default();
        change(&mut config);
        self.players.iter_mut().for_each(|player| player.client.configure(config).unwrap());
        self
    }

    pub fn step(&mut self) -> bool {
        self.network.step(&mut self.players).unwrap()
    }

    pub fn run_for(&mut self, seconds: u64) {
        let end = self.network.elapsed() + Duration::from_secs(seconds);
        while self.network.elapsed() < end && self.step() {}
    }

    pub fn end(mut self) -> Self {
        while self.step() {}
        self
    }

    /// Plays to the turn limit, and checks that everyone ran the same commands on the same turns.
    pub fn complete(self) -> Self {
        let game = self.end();
        for player in &game.players {
            assert_eq!(player.client.ending(), Some(&Ending::Completed(game.terms.turn_limit)));
            assert!(player.ran == game.players[0].ran, "player {} ran other commands", player.client.player());
        }
        game
    }

    pub fn stats(&self, seat: usize) -> ClientStats {
        self.players[seat].client.stats()
    }
}
