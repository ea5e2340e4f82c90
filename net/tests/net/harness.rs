//! A whole match on the simulated network, with the verbs that the tests use to drive it.

use std::time::Duration;

use phalanx_engine::{MatchSetup, Terms, TurnNumber, Workers};
use phalanx_net::{
    Access, Client, ClientConfig, ClientStats, Ending, Identity, Late, Phase, Relay, RelayConfig,
    sim::{Direction, Link, Network},
};

use crate::player::{GameLoop, Note, Notes, Player, TurnScript, seated};

pub const BOTH_MODELS: [Late; 2] = [Late::Wait, Late::Defer];

pub fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

pub fn setup(players: u8, rate: u32, turns: TurnNumber) -> MatchSetup<Vec<u8>> {
    let mut setup = MatchSetup::new::<Notes>(players, b"the map".into());
    (setup.terms.rate, setup.terms.turn_limit) = (rate.try_into().unwrap(), turns);
    setup
}

pub fn under(late: Late) -> RelayConfig {
    let mut config = RelayConfig::default();
    config.late = late;
    config
}

/// `host` shares the relay's process.
pub fn link(text: &str) -> Link {
    if text == "host" { Link::local() } else { text.parse().unwrap() }
}

/// Sends the turn's number on every third turn before `end`.
pub fn send_turn_numbers(end: TurnNumber) -> Option<TurnScript> {
    Some(Box::new(move |client, now, turn| {
        if turn % 3 == 0 && turn < end {
            client.submit(now, &turn.to_le_bytes().to_vec()).unwrap();
        }
    }))
}

pub fn numbered(turns: impl Iterator<Item = u32>) -> Vec<Note> {
    turns.map(|turn| turn.to_le_bytes().to_vec()).collect()
}

pub struct Match {
    pub terms: Terms,
    pub network: Network,
    pub players: Vec<Player>,
    steps_without_time: u32,
}

impl Match {
    /// One link for each seat, under `wait`.
    pub fn new(links: &[&str], rate: u32, turns: TurnNumber, seed: u64) -> Self {
        Self::with(RelayConfig::default(), links, rate, turns, seed)
    }

    pub fn with(config: RelayConfig, links: &[&str], rate: u32, turns: TurnNumber, seed: u64) -> Self {
        Self::empty(&setup(links.len() as u8, rate, turns), config, seed).seat(links)
    }

    /// The match runs at 20 Hz.
    pub fn refereed(links: &[&str], turns: TurnNumber, seed: u64) -> Self {
        Self::of(&setup(links.len() as u8, 20, turns), under(Late::Defer), true, seed).seat(links)
    }

    pub fn seat(mut self, links: &[&str]) -> Self {
        for (seat, text) in links.iter().enumerate() {
            self.add(link(text), Access::Play, seated(seat));
        }
        self
    }

    pub fn empty(setup: &MatchSetup<Vec<u8>>, config: RelayConfig, seed: u64) -> Self {
        Self::of(setup, config, false, seed)
    }

    pub fn of(setup: &MatchSetup<Vec<u8>>, config: RelayConfig, has_referee: bool, seed: u64) -> Self {
        let relay = Relay::new::<Notes>(setup, config, Duration::ZERO).unwrap();
        let relay = if has_referee { relay.with_referee::<Notes>(&Workers::single()).unwrap() } else { relay };
        Self { terms: setup.terms, network: Network::new(relay, seed), players: Vec::new(), steps_without_time: 0 }
    }

    pub fn add(&mut self, link: Link, access: Access, identity: Identity) -> usize {
        self.network.add_line(link, access);
        self.players.push(Player::new(identity, self.network.now()));
        self.players.len() - 1
    }

    /// Starts a seat's player afresh, and returns what it was.
    pub fn restart(&mut self, seat: usize) -> Player {
        self.network.plug_in(seat);
        std::mem::replace(&mut self.players[seat], Player::new(seated(seat), self.network.local_time(seat)))
    }

    pub fn cut(&mut self, seat: usize, span: Duration) {
        for direction in [Direction::Up, Direction::Down] {
            self.network.cut(seat, direction, span);
        }
    }

    pub fn script(
        mut self,
        seat: usize,
        script: impl FnMut(&mut Client<Notes>, Duration, TurnNumber) + 'static,
    ) -> Self {
        self.game_loop(seat).script = Some(Box::new(script));
        self
    }

    pub fn chatty(mut self, end: TurnNumber) -> Self {
        for player in &mut self.players {
            player.game_loop.script = send_turn_numbers(end);
        }
        self
    }

    pub fn configure(mut self, change: impl Fn(&mut ClientConfig)) -> Self {
        let mut config = ClientConfig::default();
        change(&mut config);
        for player in &mut self.players {
            player.client.configure(config).unwrap();
        }
        self
    }

    pub fn step(&mut self) -> bool {
        let before = self.network.now();
        let goes_on = self.network.step(&mut self.players).unwrap();
        self.steps_without_time = if self.network.now() == before { self.steps_without_time + 1 } else { 0 };
        // In a real process that would be a busy loop.
        assert!(self.steps_without_time < 10_000, "a wake-up at {before:?} does not go away: {:?}", self.wakes());
        goes_on
    }

    fn wakes(&self) -> Vec<Option<Duration>> {
        self.players.iter().map(|player| player.client.next_wake()).chain([self.network.relay().next_wake()]).collect()
    }

    /// Runs the match until the condition holds, and returns how long that took.
    #[track_caller]
    pub fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) -> Duration {
        let start = self.network.now();
        while !is_done(self) {
            assert!(self.step() || is_done(self), "it ended first: {:?}", self.endings());
            assert!(self.network.now() < start + seconds(3600), "it never happened: {:?}", self.endings());
        }
        self.network.now() - start
    }

    #[track_caller]
    pub fn until_playing(&mut self, seat: usize) -> Duration {
        self.run_until(|game| game.players[seat].client.phase() == Phase::Playing)
    }

    pub fn pass(&mut self, span: Duration) {
        let end = self.network.now() + span;
        while self.network.now() < end && self.step() {}
    }

    /// Like `pass`, but the lobby does not count.
    pub fn run_for(&mut self, count: u64) {
        let end = self.network.elapsed() + seconds(count);
        while self.network.elapsed() < end && self.step() {}
    }

    pub fn end(mut self) -> Self {
        while self.step() {
            assert!(self.network.now() < seconds(7200), "it never ends: {:?}", self.endings());
        }
        self
    }

    /// Plays to the turn limit, and checks that everyone has the same turns, from the first.
    #[track_caller]
    pub fn complete(self) -> Self {
        let everyone = 0..self.players.len();
        self.complete_for(everyone)
    }

    #[track_caller]
    pub fn complete_for(self, peers: impl IntoIterator<Item = usize>) -> Self {
        let game = self.end();
        let agreed = (0..game.terms.turn_limit).map_while(|turn| game.network.relay().agreed_turn::<Notes>(turn));
        let agreed: Vec<_> = agreed.map(|(turn, _)| turn).collect();
        assert_eq!(agreed.len(), game.terms.turn_limit as usize, "{:?}", game.endings());
        for peer in peers {
            assert_eq!(game.ending(peer), Some(&Ending::Completed(game.terms.turn_limit, None)), "peer {peer}");
            assert!(game.players[peer].game_loop.history().eq(&agreed), "peer {peer} has other turns");
        }
        game
    }

    pub fn game_loop(&mut self, peer: usize) -> &mut GameLoop {
        &mut self.players[peer].game_loop
    }

    pub fn client(&mut self, peer: usize) -> &mut Client<Notes> {
        &mut self.players[peer].client
    }

    pub fn ending(&self, peer: usize) -> Option<&Ending> {
        self.players[peer].client.ending()
    }

    pub fn endings(&self) -> Vec<Option<&Ending>> {
        self.players.iter().map(|player| player.client.ending()).collect()
    }

    pub fn stats(&self, peer: usize) -> ClientStats {
        self.players[peer].client.stats()
    }
}
