//! Two releases of one game, changed as `docs/compatibility.md` says. The first made no provision for change.

use phalanx_engine::{
    Game, GameId, MatchSetup, SetupError, Simulation, Turn, Workers,
    state::{self, Added},
    wire,
};
use phalanx_replays::{Conclusion, DesyncReport, HashLine, Metadata, Playback, Reader, Recorder, ReplayError};
use serde::{Deserialize, Serialize};

use crate::purse::busy_turns;

mod first_release {
    use super::*;

    #[derive(Serialize, Deserialize)]
    pub struct Setup {
        pub coins: u64,
    }

    #[derive(Clone, Serialize, Deserialize)]
    pub struct Bank {
        coins: u64,
    }

    impl Game for Bank {
        type Setup = Setup;
        type Context = ();
        type Command = u16;
        type Event = ();
        const ID: GameId = GameId::new("bank", 1..=1);

        fn start(setup: &MatchSetup<Setup>, _: &Workers) -> Result<(Self, ()), SetupError> {
            Ok((Self { coins: setup.game.coins }, ()))
        }

        fn step(&mut self, _: &mut (), turn: &Turn<u16>, _: &mut Vec<()>) {
            self.coins += turn.commands.iter().map(|(_, coins)| u64::from(*coins)).sum::<u64>();
        }
    }
}

/// Revision 2 caps each deposit, has a fee in its setup, and keeps the fees in its state.
mod second_release {
    use super::*;

    #[derive(Serialize, Deserialize)]
    pub struct Setup {
        pub coins: u64,
        pub fee: Added<u16>,
    }

    #[derive(Clone, Serialize, Deserialize)]
    pub struct Bank {
        coins: u64,
        pub fees: Added<u64>,
    }

    pub struct Context {
        cap: u16,
        fee: u16,
    }

    impl Game for Bank {
        type Setup = Setup;
        type Context = Context;
        type Command = u16;
        type Event = ();
        const ID: GameId = GameId::new("bank", 1..=2);

        fn start(setup: &MatchSetup<Setup>, _: &Workers) -> Result<(Self, Context), SetupError> {
            let is_new = setup.revision >= 2;
            let context = Context { cap: if is_new { 500 } else { u16::MAX }, fee: setup.game.fee.0.unwrap_or(0) };
            Ok((Self { coins: setup.game.coins, fees: Added(is_new.then_some(0)) }, context))
        }

        fn step(&mut self, context: &mut Context, turn: &Turn<u16>, _: &mut Vec<()>) {
            for (_, coins) in &turn.commands {
                self.coins += u64::from(context.cap.min(*coins));
                if let Some(fees) = &mut self.fees.0 {
                    *fees += u64::from(context.fee);
                }
            }
        }
    }
}

use first_release::Bank as Old;
use second_release::Bank as New;

/// The records that one release makes of a match.
struct Stored {
    replay: Vec<u8>,
    log: Vec<HashLine>,
    halfway: Vec<u8>,
    report: DesyncReport,
}

fn report<G: Game>(simulation: &Simulation<G>) -> DesyncReport {
    DesyncReport::new(simulation, (99, simulation.state()), "bank", &Workers::single()).unwrap()
}

fn play<G: Game<Command = u16>>(game: G::Setup) -> Stored {
    let setup = MatchSetup::new::<G>(16, game);
    let mut live = Simulation::<G>::start(&setup, &Workers::single()).unwrap();
    let mut recorder = Recorder::<G, _>::new(Vec::new(), &setup, Metadata::default()).unwrap();
    let (mut log, mut halfway) = (Vec::new(), Vec::new());
    for turn in busy_turns(100) {
        recorder.record(&turn, live.step(&turn).unwrap()).unwrap();
        log.push(HashLine::of(&live, &turn));
        if turn.number == 49 {
            halfway = live.snapshot().unwrap();
        }
    }
    Stored { replay: recorder.finish(Conclusion::Abandoned).unwrap(), log, halfway, report: report(&live) }
}

fn old_match() -> Stored {
    play::<Old>(first_release::Setup { coins: 9 })
}

fn new_match() -> Stored {
    play::<New>(second_release::Setup { coins: 9, fee: Added(Some(3)) })
}

#[test]
fn the_second_release_opens_what_either_release_stored_and_gets_the_same_hashes() {
    for (revision, stored) in [(1, old_match()), (2, new_match())] {
        let reader = Reader::open(&stored.replay[..]).unwrap();
        let mut playback = Playback::<New, _>::start(reader, &Workers::single()).unwrap();
        let mut restored = Simulation::<New>::start(playback.setup(), &Workers::single()).unwrap();
        restored.restore(&stored.halfway).unwrap();
        for line in &stored.log {
            let turn = playback.step().unwrap().unwrap();
            assert_eq!(&HashLine::of(playback.simulation(), &turn), line);
            if turn.number >= 50 {
                assert_eq!(restored.step(&turn).unwrap(), playback.simulation().hash());
            }
        }
        assert_eq!((playback.setup().revision, report(&restored)), (revision, stored.report));
        assert_eq!(restored.state().fees.0.map(|fees| fees > 0), (revision == 2).then_some(true));
    }
}

#[test]
fn the_revisions_really_differ() {
    let (old, new) = (old_match().report.sections, new_match().report.sections);
    assert_eq!((old.len(), new.len(), &*new[1].0), (1, 2, "fees"));
    assert_ne!(old[0], new[0]);
}

#[test]
fn the_first_release_refuses_a_newer_replay_by_its_revision() {
    let replay = new_match().replay;
    let refused = Playback::<Old, _>::start(Reader::open(&replay[..]).unwrap(), &Workers::single()).err();
    assert!(matches!(refused, Some(ReplayError::UnknownRevision { found: 2, .. })), "{refused:?}");
}

#[test]
fn an_added_field_that_is_cut_or_mistagged_is_not_taken_for_an_absent_one() {
    let read = |bytes: &[u8]| wire::decode::<(u8, Added<u16>, Added<u16>)>(bytes).map(|(_, a, b)| [a.0, b.0]).ok();
    assert_eq!(
        [read(&[7]), read(&[7, 1, 5]), read(&[7, 1, 5, 1, 6])],
        [[None; 2], [Some(5), None], [Some(5), Some(6)]].map(Some)
    );
    assert_eq!([read(&[7, 1]), read(&[7, 1, 0x80]), read(&[7, 0]), read(&[7, 2, 5])], [None; 4]);
}

#[test]
fn a_value_after_an_absent_field_is_refused_with_its_path() {
    let absent = Added::<u8>(None);
    let paths = [state::hash(&(absent, 1)), state::hash(&(absent, Added(Some(1)))), state::hash(&[(1, absent); 2])];
    assert_eq!(paths.map(|hashed| hashed.unwrap_err().path().to_owned()), ["state[1]", "state[1]", "state[1][0]"]);
    assert!(state::hash(&(Added(Some(1)), absent, absent)).is_ok());
}
