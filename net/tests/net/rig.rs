//! A relay and three players, joined without delay or loss. Player 2 is the *rogue*, whose traffic a test can forge.

use std::time::Duration;

use phalanx_engine::{MatchSetup, Notice, PlayerId, TurnNumber, Workers};
use phalanx_net::{
    Access, Breach, ConnectionId, DropReason, Ending, Late, MAX_DATAGRAM_BYTES, News, Relay, RelayConfig, RelayEvent,
    sim::Peer,
};
use serde::Serialize;

use crate::{
    harness::{setup, under},
    player::{GameLoop, Notes, Player, seated, spectator},
};

pub const TURNS: u32 = 800;
pub const STEP: Duration = Duration::from_millis(20);
pub const EMPTY_PART: [u8; 2] = [0, 0];

type Segment = Option<(u64, Vec<u8>)>;
/// A client's latency, jitter, loss and copies; whether it is busy; and its lateness and window.
pub type Status = (Option<(i32, u32, u16, u8)>, bool, Option<[u8; 2]>);
/// A client's datagram: number, time, status, receipt, two acknowledgements, and pieces of the two streams.
pub type Datagram = (u64, u64, Status, (u64, u64), u64, u64, Segment, Segment);

#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    Datagrams,
    Messages,
}

pub struct Rig {
    pub relay: Relay,
    pub players: Vec<(ConnectionId, Player)>,
    pub now: Duration,
    /// Where the rogue's turn stream and report stream end.
    stream_ends: [u64; 2],
    pub rogue_reads: bool,
    /// Whether the datagrams of the rogue's own client arrive. Forged ones always do.
    pub rogue_is_heard: bool,
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap()
}

/// A command under `defer`.
pub fn deferred(turn: u32, command: Vec<u8>) -> Vec<u8> {
    encode(&(2u8, turn, Some(encode(&command))))
}

/// A datagram that is too old for its status to count, with a piece of the turn stream (0) or report stream (1).
pub fn datagram(stream: usize, offset: u64, bytes: &[u8]) -> Vec<u8> {
    let mut segments = [None, None];
    segments[stream] = Some((offset, bytes.to_vec()));
    let [turns, notes] = segments;
    let datagram: Datagram = (0, 0, (None, false, None), (0, 0), 0, 0, turns, notes);
    encode(&datagram)
}

pub fn after(late: Late, misbehave: impl FnOnce(&mut Rig)) -> Rig {
    let mut rig = Rig::started(late, TURNS);
    misbehave(&mut rig);
    rig
}

impl Rig {
    pub fn new(late: Late, turns: u32) -> Self {
        Self::of(&setup(3, 20, turns), under(late), false)
    }

    pub fn of(setup: &MatchSetup<Vec<u8>>, config: RelayConfig, has_referee: bool) -> Self {
        let now = Duration::ZERO;
        let relay = Relay::new::<Notes>(setup, config, now).unwrap();
        let mut relay = if has_referee { relay.with_referee::<Notes>(&Workers::single()).unwrap() } else { relay };
        let players = (0..3).map(|seat| (relay.connect(now, Access::Play).unwrap(), Player::new(seated(seat), now)));
        Self { players: players.collect(), relay, now, stream_ends: [0; 2], rogue_reads: true, rogue_is_heard: true }
    }

    pub fn started(late: Late, turns: u32) -> Self {
        let mut rig = Self::new(late, turns);
        rig.run(3);
        rig
    }

    pub fn add_spectator(&mut self) -> usize {
        self.players.push((self.relay.connect(self.now, Access::Watch).unwrap(), Player::new(spectator(), self.now)));
        self.players.len() - 1
    }

    pub fn game_loop(&mut self, peer: usize) -> &mut GameLoop {
        &mut self.players[peer].1.game_loop
    }

    pub fn run(&mut self, seconds: u32) {
        self.run_with(seconds, |_, bytes| vec![bytes]);
    }

    pub fn run_with(&mut self, seconds: u32, mut tamper: impl FnMut(Lane, Vec<u8>) -> Vec<Vec<u8>>) {
        for _ in 0..50 * seconds {
            self.step(STEP, &mut tamper);
        }
    }

    /// Runs for exactly this long.
    pub fn pass(&mut self, span: Duration) {
        let end = self.now + span;
        while self.now < end {
            self.step(STEP.min(end - self.now), &mut |_, bytes| vec![bytes]);
        }
    }

    #[track_caller]
    pub fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        while !is_done(self) {
            assert!(self.now < Duration::from_secs(600), "it never happened");
            self.pass(STEP);
        }
    }

    fn step(&mut self, span: Duration, tamper: &mut impl FnMut(Lane, Vec<u8>) -> Vec<Vec<u8>>) {
        self.now += span;
        let Self { relay, now, .. } = self;
        for (index, (id, player)) in self.players.iter_mut().enumerate() {
            player.update(*now).unwrap();
            while let Some(datagram) = player.client.poll_transmit(*now) {
                assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
                let (.., turns, notes) = postcard::from_bytes::<Datagram>(&datagram).unwrap();
                for (end, segment) in self.stream_ends.iter_mut().zip([turns, notes]).filter(|_| index == 2) {
                    *end = segment.map_or(0, |(offset, bytes)| offset + bytes.len() as u64).max(*end);
                }
                if index != 2 || self.rogue_is_heard {
                    for bytes in tamper(Lane::Datagrams, datagram) {
                        relay.handle_datagram(*now, *id, &bytes);
                    }
                }
            }
            while let Some(message) = player.client.poll_message() {
                for bytes in tamper(Lane::Messages, message) {
                    relay.handle_message(*now, *id, &bytes);
                }
            }
            while let Some(message) = (index != 2 || self.rogue_reads).then(|| relay.poll_message(*id)).flatten() {
                for bytes in tamper(Lane::Messages, message) {
                    player.client.handle_message(*now, &bytes);
                }
            }
        }
        while let Some((to, datagram)) = relay.poll_transmit(*now) {
            assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
            let (_, player) = self.players.iter_mut().find(|(id, _)| *id == to).unwrap();
            for bytes in tamper(Lane::Datagrams, datagram) {
                player.client.handle_datagram(*now, &bytes);
            }
        }
    }

    /// Pauses the match, and returns how many turns everyone has been sent and has run.
    pub fn pause(&mut self) -> TurnNumber {
        self.players[0].1.client.pause(self.now).unwrap();
        self.run(1);
        self.game_loop(2).turns.len() as TurnNumber
    }

    /// Appends to the rogue's turn stream (0) or report stream (1).
    pub fn forge(&mut self, stream: usize, bytes: &[u8]) {
        for piece in bytes.chunks(1000) {
            self.send(&datagram(stream, self.stream_ends[stream], piece));
            self.stream_ends[stream] += piece.len() as u64;
        }
    }

    /// Under `wait`, how many parts the rogue has sent, if all were empty.
    pub fn empty_parts(&self) -> TurnNumber {
        self.stream_ends[0] as TurnNumber / EMPTY_PART.len() as TurnNumber
    }

    pub fn send(&mut self, datagram: &[u8]) {
        self.relay.handle_datagram(self.now, self.players[2].0, datagram);
    }

    pub fn say(&mut self, message: &[u8]) {
        self.relay.handle_message(self.now, self.players[2].0, message);
    }

    /// Why the relay has dropped anyone since this was last asked.
    pub fn drops(&mut self) -> Vec<DropReason> {
        let events = std::iter::from_fn(|| self.relay.poll_event());
        events.filter_map(|it| if let RelayEvent::Dropped(_, reason) = it { Some(reason) } else { None }).collect()
    }

    /// Plays on, and checks that the others finish and were told why the rogue went.
    #[track_caller]
    pub fn assert_dropped_for(self, breach: Breach) {
        self.finishes_without_rogue(DropReason::Breach(breach));
    }

    /// Checks that the rogue is still in, lets it leave, and returns the game loop of another who has finished the
    /// match.
    #[track_caller]
    pub fn assert_not_dropped(mut self) -> GameLoop {
        self.pass(STEP);
        // Its own client knows nothing of what was forged, and could not go on.
        self.relay.disconnect(self.now, self.players[2].0);
        self.finishes_without_rogue(DropReason::Left)
    }

    #[track_caller]
    fn finishes_without_rogue(mut self, reason: DropReason) -> GameLoop {
        let turns = self.relay.terms().turn_limit;
        self.run_until(|rig| rig.players[..2].iter().all(|(_, player)| player.client.ending().is_some()));
        for (_, Player { client, game_loop }) in &self.players[..2] {
            assert_eq!(client.ending(), Some(&Ending::Completed(turns, None)));
            let drops = game_loop.news.iter().filter(|news| matches!(news, News::Dropped(..)));
            assert_eq!(drops.collect::<Vec<_>>(), [&News::Dropped(PlayerId(2), reason)]);
            let changes = game_loop.notices().into_iter().filter(|(_, notice)| notice.presence().is_some());
            assert_eq!(changes.collect::<Vec<_>>(), [(2, Notice::Dropped)]);
        }
        self.players.swap_remove(0).1.game_loop
    }
}
