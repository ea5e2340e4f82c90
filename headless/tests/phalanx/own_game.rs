//! A game without units goes through the session, the network and the replays.

use std::{
    fs::File,
    io::{self, Write},
    sync::mpsc::{Receiver, channel},
    time::Duration,
};

use phalanx::{
    RecordingError, Session, conclusion_of,
    engine::{Game, GameId, MatchSetup, Outcome, PlayerId, Rng, SetupError, Turn, Workers, state::Fields},
    net::{
        Access, Client, ClientConfig, Ending, Identity, Relay, RelayConfig, Role, SeatToken,
        sim::{Link, Network},
    },
    replays::{Conclusion, Metadata, Playback, Reader, Recorder, ReplayError},
};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

/// Two players pull a rope, each pull by a throw of a die with as many sides as they ask for.
#[derive(Clone, Serialize, Deserialize)]
pub struct TugOfWar {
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
            assert!(*sides > 0, "a die without sides");
            self.rope += self.rng.between(1, (*sides).into()) * if player.0 == 0 { -1 } else { 1 };
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        (self.rope.abs() >= self.goal).then_some(Outcome::Winner(PlayerId((self.rope > 0).into())))
    }
}

type Player = Session<TugOfWar>;

fn player(seat: u8, now: Duration) -> Player {
    let mut identity = Identity::new(Role::Player(SeatToken([seat; 16])), ["left", "right"][usize::from(seat)]);
    identity.preferred_seat = Some(PlayerId(seat));
    Session::new(Client::new(identity, ClientConfig::default(), now).unwrap(), &Workers::single())
}

/// A match in which both have booked their pulls, and no turn has run.
fn seated() -> (Network, Vec<Player>) {
    let relay = Relay::new::<TugOfWar>(&MatchSetup::new::<TugOfWar>(2, 600), RelayConfig::default(), Duration::ZERO);
    let (mut network, mut sessions) =
        (Network::new(relay.unwrap(), 1), Vec::from([0, 1].map(|seat| player(seat, Duration::ZERO))));
    for link in [Link::local(), "awful".parse().unwrap()] {
        network.add_line(link, Access::Play);
    }
    while sessions.iter().any(|session| session.simulation().is_none()) && network.step(&mut sessions).unwrap() {}
    for (seat, session) in (0..).zip(&mut sessions) {
        for turn in 0..600 {
            session.client().submit_for(turn, &(4 + 4 * seat)).unwrap();
        }
    }
    (network, sessions)
}

fn play(network: &mut Network, sessions: &mut [Player]) {
    while network.step(sessions).unwrap() {}
}

fn played_back(file: &NamedTempFile) -> Playback<TugOfWar, File> {
    let mut playback = Playback::start(Reader::open(file.reopen().unwrap()).unwrap(), &Workers::single()).unwrap();
    while playback.step().unwrap().is_some() {}
    playback
}

#[test]
fn it_is_played_recorded_and_replayed() {
    let ((mut network, mut sessions), file) = (seated(), NamedTempFile::new().unwrap());
    sessions[1].record_replay(file.reopen().unwrap(), Metadata::default());
    play(&mut network, &mut sessions);
    sessions.pop().unwrap().finish().unwrap();

    let playback = played_back(&file);
    assert_eq!(playback.simulation().hash(), sessions[0].simulation().unwrap().hash());
    assert_eq!(playback.reader().summary().conclusion, Some(Conclusion::Decided(Outcome::Winner(PlayerId(1)))));
    assert_eq!(playback.reader().header().metadata.players, ["left", "right"]);
}

#[test]
fn a_player_who_returns_by_snapshot_has_a_whole_replay() {
    let ((mut network, mut sessions), file) = (seated(), NamedTempFile::new().unwrap());
    while network.relay().agreed_turns() < 150 && network.step(&mut sessions).unwrap() {}
    network.plug_in(1);
    sessions[1] = player(1, network.now());
    sessions[1].record_replay(file.reopen().unwrap(), Metadata::default());
    play(&mut network, &mut sessions);
    assert!(
        sessions[1].is_replay_whole() && sessions[1].client().stats().turns + 150 <= network.relay().agreed_turns()
    );
    sessions.pop().unwrap().finish().unwrap();
    assert_eq!(played_back(&file).simulation().hash(), sessions[0].simulation().unwrap().hash());
}

#[test]
fn its_desync_is_caught_on_the_turn() {
    let (mut network, mut sessions) = seated();
    sessions[0].plan_fault(30, "rope");
    play(&mut network, &mut sessions);
    assert!(sessions.iter_mut().all(|session| conclusion_of(session.client().ending()) == Conclusion::Desync(30)));
    let [faulty, sound] = [0, 1].map(|seat| sessions[seat].desync_report().unwrap().unwrap());
    let (fields, _) = Fields::compare(&[&faulty.fields, &sound.fields], 9);
    assert_eq!((faulty.state_turn, fields.len(), &*fields[0].path), (30, 1, "rope"));
    assert_eq!(sound.commands.last(), Some(&(30, PlayerId(1), "command=8".into())));
}

#[test]
fn a_replay_with_a_false_result_is_a_mismatch() {
    let setup = MatchSetup::new::<TugOfWar>(2, 600);
    for lie in [Conclusion::TurnLimit, Conclusion::Decided(Outcome::Winner(PlayerId(99)))] {
        let file = Recorder::<TugOfWar, _>::new(Vec::new(), &setup, Metadata::default()).unwrap().finish(lie).unwrap();
        let mut playback =
            Playback::<TugOfWar, _>::start(Reader::open(&file[..]).unwrap(), &Workers::single()).unwrap();
        assert!(matches!(playback.step(), Err(ReplayError::FalseConclusion(found)) if found == lie));
    }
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
    let (mut network, mut sessions) = seated();
    sessions[0].record_replay(SmallDisk(300), Metadata::default());
    play(&mut network, &mut sessions);
    assert!(matches!(sessions[0].client().ending(), Some(Ending::Completed(100.., _))));
    assert!(matches!(sessions.remove(0).finish(), Err(RecordingError::Replay(_))));
}

/// It takes no byte until the test lets it.
struct StuckDisk(Receiver<()>, File);

impl Write for StuckDisk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.recv().unwrap_err();
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_disk_that_blocks_for_the_whole_match_neither_stalls_nor_changes_it() {
    let files = [false, true].map(|is_stuck| {
        let ((mut network, mut sessions), file, (hold, held)) = (seated(), NamedTempFile::new().unwrap(), channel());
        let hold = is_stuck.then_some(hold);
        let writer = phalanx::BackgroundWriter::new(StuckDisk(held, file.reopen().unwrap())).unwrap();
        sessions[0].record_replay(writer.clone(), Metadata::default());
        play(&mut network, &mut sessions);
        assert!(!is_stuck || writer.progress().1 == 0);
        drop(hold);
        sessions.remove(0).finish().unwrap();
        writer.drain().unwrap();
        assert!(played_back(&file).simulation().is_over());
        std::fs::read(file).unwrap()
    });
    assert_eq!(files[0], files[1]);
}

#[test]
fn the_sync_test_names_the_turn_and_the_commands_of_a_panic() {
    let careless = |game: &TugOfWar, _: &mut Rng| vec![(PlayerId(1), u8::from(game.rope < 5))];
    let error = phalanx::engine::synctest(&MatchSetup::new::<TugOfWar>(2, 100), 20, careless).unwrap_err();
    assert_eq!(error.to_string(), "the game panicked in turn 5, whose commands were [player 1: command=0]");
}
