//! A game without units goes through the session, the network and the replays.

use std::{
    fs::File,
    io::{self, Write},
    time::Duration,
};

use phalanx::{
    RecordingError, Session,
    engine::{Game, GameId, MatchSetup, Outcome, PlayerId, Rng, SetupError, Turn, Workers},
    net::{ClientConfig, Ending, sim::Network},
    replays::{Conclusion, Metadata, Playback, Reader},
};
use serde::{Deserialize, Serialize};

/// Two players pull a rope, each pull by a throw of a die with as many sides as they ask for.
#[derive(Clone, Serialize, Deserialize)]
struct TugOfWar {
    rng: Rng,
    rope: i32,
    goal: i32,
}

impl Game for TugOfWar {
    type Setup = i32;
    type Context = ();
    type Command = u8;
    type Event = ();
    const ID: GameId = GameId::new("tug-of-war", 1..=1);

    fn start(setup: &MatchSetup<i32>, _: &Workers) -> Result<(Self, ()), SetupError> {
        Ok((Self { rng: Rng::new(setup.seed), rope: 0, goal: setup.game }, ()))
    }

    fn step(&mut self, _: &mut (), turn: &Turn<u8>, _: &mut Vec<()>) {
        for (player, sides) in &turn.commands {
            self.rope += self.rng.between(1, (*sides).into()) * if player.0 == 0 { -1 } else { 1 };
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        (self.rope.abs() >= self.goal).then_some(Outcome::Winner(PlayerId((self.rope > 0).into())))
    }
}

fn seated() -> (MatchSetup<i32>, Vec<Session<TugOfWar>>) {
    let setup = MatchSetup::new::<TugOfWar>(2, 300);
    let seat = |player: PlayerId| {
        let config = ClientConfig::default();
        let mut session = Session::start(&setup, player, config, &Workers::single(), Duration::ZERO).unwrap();
        (0..500).for_each(|turn| session.client_mut().submit_for(turn, &(4 + 4 * player.0)).unwrap());
        session
    };
    (setup.clone(), setup.terms.seats().map(seat).collect())
}

fn play(setup: &MatchSetup<i32>, sessions: &mut [Session<TugOfWar>]) {
    let mut network = Network::new(setup.terms, vec![None, Some("awful".parse().unwrap())], 1).unwrap();
    while network.step(sessions).unwrap() {}
}

#[test]
fn it_is_played_recorded_and_replayed() {
    let (setup, mut sessions) = seated();
    let file = tempfile::NamedTempFile::new().unwrap();
    sessions[1].record_replay(file.reopen().unwrap(), &setup, Metadata::default()).unwrap();
    play(&setup, &mut sessions);
    sessions.pop().unwrap().finish().unwrap();

    let reader = Reader::open(File::open(file.path()).unwrap()).unwrap();
    let mut playback = Playback::<TugOfWar, _>::start(reader, &Workers::single()).unwrap();
    while playback.step().unwrap().is_some() {}
    assert_eq!(playback.simulation().hash(), sessions[0].simulation().hash());
    assert_eq!(playback.reader().summary().conclusion, Some(Conclusion::Decided(Outcome::Winner(PlayerId(1)))));
}

#[test]
fn its_desync_is_caught_on_the_turn() {
    let (setup, mut sessions) = seated();
    assert!(sessions[0].plan_fault(30, "knot").is_err());
    sessions[0].plan_fault(30, "rope").unwrap();
    play(&setup, &mut sessions);
    assert_eq!([sessions[0].conclusion(), sessions[1].conclusion()], [Conclusion::Desync(30); 2]);
}

struct SmallDisk(usize);

impl Write for SmallDisk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_full_disk_is_reported_and_the_match_goes_on() {
    let (setup, mut sessions) = seated();
    sessions[0].record_replay(SmallDisk(300), &setup, Metadata::default()).unwrap();
    play(&setup, &mut sessions);
    assert!(matches!(sessions[0].client().ending(), Some(Ending::Completed(100..))));
    assert!(matches!(sessions.remove(0).finish(), Err(RecordingError::Replay(_))));
}
