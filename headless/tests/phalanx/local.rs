//! `LocalMatch`: single player, with bots, pause, speed, save and load.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use phalanx::{
    Clock, LocalBot, LocalMatch, LocalOptions, RunningMatch, Session,
    engine::{Game, GameId, MatchSetup, Moment, PlayerId, SetupError, Turn, Workers},
    net::{Ending, SubmitError},
    replays::{Playback, Reader, SaveError},
};
use serde::{Deserialize, Serialize};

use crate::own_game::TugOfWar;

type Local = LocalMatch<TugOfWar>;

fn puller(_: Moment<'_, TugOfWar>) -> Vec<u8> {
    vec![6]
}

fn start(options: LocalOptions) -> Local {
    let mut setup = MatchSetup::new::<TugOfWar>(2, 1_000_000);
    setup.terms.turn_limit = 3000;
    let mut game = Local::start(&setup, options).unwrap();
    game.set_bot(PlayerId(1), "puller", puller).unwrap();
    game
}

fn play(game: &mut Local, turns: u32) {
    for _ in 0..turns {
        game.submit(&(1 + game.simulation().next_turn() as u8 % 9)).ok();
        game.advance().unwrap();
    }
}

fn saved_after(turns: u32) -> Vec<u8> {
    let mut game = start(LocalOptions::new("red"));
    play(&mut game, turns);
    game.save().unwrap()
}

fn load_error(bytes: &[u8]) -> String {
    Local::load(bytes, LocalOptions::new("red")).err().unwrap().to_string()
}

#[test]
fn turns_follow_the_clock_the_speed_and_the_pause() {
    let (milliseconds, mut options) = (Arc::new(AtomicU64::new(0)), LocalOptions::new("red"));
    let time = milliseconds.clone();
    options.clock = Clock::new(move || Duration::from_millis(time.load(Ordering::Relaxed)));
    let mut game = start(options);
    // The frames last 125 ms, which a float holds exactly.
    let turns_in_a_second = |game: &mut Local| {
        let before = game.simulation().next_turn();
        for _ in 0..8 {
            milliseconds.fetch_add(125, Ordering::Relaxed);
            while game.step().unwrap() {}
        }
        game.simulation().next_turn() - before
    };
    assert_eq!(turns_in_a_second(&mut game), 20);
    game.set_speed(4.0).unwrap();
    assert_eq!(turns_in_a_second(&mut game), 80);
    game.set_paused(true).unwrap();
    assert_eq!(turns_in_a_second(&mut game), 0);
    game.set_paused(false).unwrap();
    game.set_speed(0.5).unwrap();
    assert_eq!(turns_in_a_second(&mut game), 10);
    assert!([0.0, f64::NAN, 65.0].iter().all(|speed| game.set_speed(*speed).is_err()));
}

#[test]
fn a_loaded_match_goes_on_as_if_it_had_not_stopped_and_its_replay_is_whole() {
    let mut options = LocalOptions::new("red");
    options.delay = 3; // So some commands are on their way at each save.
    let (mut straight, mut stopped) = (start(options.clone()), start(options));
    play(&mut straight, 3000);
    for turns in [1, 1299, 1700] {
        stopped = Local::load(&stopped.save().unwrap(), LocalOptions::new("other")).unwrap();
        stopped.set_bot(PlayerId(1), "puller", puller).unwrap();
        play(&mut stopped, turns);
    }
    let replay = stopped.write_replay(Vec::new()).unwrap();
    assert_eq!(replay, straight.write_replay(Vec::new()).unwrap());

    let mut playback = Playback::<TugOfWar, _>::start(Reader::open(&replay[..]).unwrap(), &Workers::single()).unwrap();
    while playback.step().unwrap().is_some() {}
    assert_eq!((playback.verified_turns(), playback.simulation().hash()), (3000, stopped.simulation().hash()));
    assert!(matches!(stopped.finish().unwrap().ending, Ending::Completed(3000, None)));
}

/// Counts the turns that it runs in this process.
#[derive(Clone, Serialize, Deserialize)]
struct Counted(u32);
static STEPS: AtomicU64 = AtomicU64::new(0);

impl Game for Counted {
    type Setup = ();
    type Context = ();
    type Command = ();
    type Event = ();
    const ID: GameId = GameId::new("counted", 1..=1);

    fn start(_: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> {
        Ok((Self(0), ()))
    }

    fn step(&mut self, _: &mut (), _: &Turn<()>, _: &mut Vec<()>) {
        self.0 += 1;
        STEPS.fetch_add(1, Ordering::Relaxed);
    }
}

#[test]
fn loading_runs_no_turn_and_names_another_game() {
    let mut game = LocalMatch::<Counted>::start(&MatchSetup::new::<Counted>(1, ()), LocalOptions::new("red")).unwrap();
    for _ in 0..50 {
        game.advance().unwrap();
    }
    let saved = game.save().unwrap();
    let loaded = LocalMatch::<Counted>::load(&saved, LocalOptions::new("red")).unwrap();
    assert_eq!((loaded.simulation().state().0, STEPS.load(Ordering::Relaxed)), (50, 50));
    assert_eq!(load_error(&saved), r#"the saved game is of the game "counted", not "tug-of-war""#);
}

#[test]
fn every_cut_and_every_changed_byte_of_a_saved_game_is_named() {
    let saved = saved_after(20);
    for length in 0..saved.len() {
        assert_eq!(load_error(&saved[..length]), "the saved game is cut short", "at {length}");
        let mut changed = saved.clone();
        changed[length] ^= 0x10;
        let expected = match length {
            0..8 => "this is not a saved game",
            8 => "the saved game has format 17, and this build reads format 1",
            _ => "the saved game is damaged",
        };
        assert_eq!(load_error(&changed), expected, "at {length}");
    }
}

#[test]
fn saving_replaces_a_file_only_with_a_whole_one() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut game) = (folder.path().join("slot.save"), start(LocalOptions::new("red")));
    game.save_to(&path).unwrap();
    // A second name for the old file shows whether it is ever written to.
    let (twin, old) = (folder.path().join("twin"), fs::read(&path).unwrap());
    fs::hard_link(&path, &twin).unwrap();
    play(&mut game, 10);
    game.save_to(&path).unwrap();
    assert_eq!(fs::read(&twin).unwrap(), old);
    assert_eq!(Local::load_from(&path, LocalOptions::new("red")).unwrap().simulation().next_turn(), 10);

    let taken = folder.path().join("folder");
    fs::create_dir(&taken).unwrap();
    assert!(matches!(game.save_to(&taken), Err(SaveError::Io(_))));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3, "a draft is left");
}

struct Quitter;

impl LocalBot<TugOfWar> for Quitter {
    fn act(&mut self, _: Moment<'_, TugOfWar>, _: u32, _: &mut Vec<u8>) -> Result<(), String> {
        Err("it is tired".into())
    }
}

#[test]
fn a_bot_that_fails_resigns_once_and_a_player_who_has_resigned_gives_no_more_commands() {
    let mut game = start(LocalOptions::new("red"));
    assert!(game.set_bot(PlayerId(2), "nobody", Quitter).unwrap_err().to_string().contains("no seat 2"));
    game.set_bot(PlayerId(1), "quitter", Quitter).unwrap();
    play(&mut game, 3);
    assert_eq!([game.poll_forfeit(), game.poll_forfeit()], [Some((PlayerId(1), "it is tired".into())), None]);

    let mut game: Box<dyn RunningMatch<TugOfWar>> = Box::new(game);
    game.resign().unwrap();
    assert_eq!(game.submit(&1), Err(SubmitError::MatchClosed));
    game.leave();
    assert_eq!(game.finish().unwrap().ending, Ending::Left);
}

#[cfg(feature = "rts")]
#[test]
fn the_bots_of_the_rts_play_it_as_they_play_a_direct_match() {
    use phalanx::{
        DirectMatch, Recipe,
        bots::{Briefing, Roster},
        engine::rts::World,
    };
    let (setup, _) = Recipe::new("skirmish").prepare().unwrap();
    let pilot = |seat| Roster::built_in().find("rush").unwrap().pilot(Briefing::new(&setup, PlayerId(seat)));
    let (mut direct, mut pilots) = (DirectMatch::start(&setup, &Workers::single()).unwrap(), [0, 1].map(pilot));
    let mut local = LocalMatch::<World>::start(&setup, LocalOptions::new("red")).unwrap();
    for seat in 0..2 {
        local.set_bot(PlayerId(seat), "rush", pilot(seat)).unwrap();
    }
    for _ in 0..300 {
        direct.play_turn(&mut pilots).unwrap();
        local.advance().unwrap();
    }
    let loaded = LocalMatch::<World>::load(&local.save().unwrap(), LocalOptions::new("red")).unwrap();
    assert_eq!(loaded.simulation().hash(), direct.simulation().hash());
}

// A game engine keeps these in resources that its threads share.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<Local>();
    is_shareable::<Session<TugOfWar>>();
    #[cfg(feature = "quic")]
    is_shareable::<phalanx::OnlineMatch<TugOfWar>>();
    #[cfg(all(feature = "quic", feature = "rts"))]
    is_shareable::<phalanx::OnlineMatch<phalanx::engine::rts::World>>();
};

#[test]
fn a_bot_that_floods_a_turn_forfeits_and_the_match_still_saves() {
    let mut game = start(LocalOptions::new("red"));
    game.set_bot(PlayerId(1), "flood", |_: Moment<'_, TugOfWar>| vec![1; 100_000]).unwrap();
    play(&mut game, 3);
    assert_eq!(game.poll_forfeit(), Some((PlayerId(1), SubmitError::TurnFull.to_string())));
    assert_eq!(Local::load(&game.save().unwrap(), LocalOptions::new("red")).unwrap().simulation().next_turn(), 3);
    game.write_replay(Vec::new()).unwrap();
}

#[test]
fn a_match_whose_game_has_panicked_does_not_replace_the_last_save() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut game) = (folder.path().join("slot.save"), start(LocalOptions::new("red")));
    play(&mut game, 5);
    game.save_to(&path).unwrap();
    game.submit(&0).unwrap();
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| game.advance())).unwrap_err();
    assert!(game.save_to(&path).unwrap_err().to_string().contains("turn 5 did not run to its end"));
    assert_eq!(Local::load_from(&path, LocalOptions::new("red")).unwrap().simulation().next_turn(), 5);
}

#[test]
fn a_speed_that_the_machine_cannot_reach_leaves_time_to_draw() {
    let (milliseconds, mut options) = (Arc::new(AtomicU64::new(0)), LocalOptions::new("red"));
    let time = milliseconds.clone();
    options.clock = Clock::new(move || Duration::from_millis(time.load(Ordering::Relaxed)));
    let mut game = start(options);
    game.set_speed(64.0).unwrap();
    for _ in 0..20 {
        let began = milliseconds.fetch_add(16, Ordering::Relaxed) + 16;
        while game.step().unwrap() {
            milliseconds.fetch_add(10, Ordering::Relaxed);
        }
        assert_eq!(milliseconds.load(Ordering::Relaxed) - began, 30);
    }
}

#[test]
fn a_match_goes_on_from_repeated_turns_and_those_who_had_left_return() {
    use phalanx::engine::Notice::{Dropped, Resigned, Returned};

    let mut game = Local::start(&MatchSetup::new::<TugOfWar>(4, 1_000_000), LocalOptions::new("red")).unwrap();
    let past = [vec![(1, Dropped), (2, Dropped), (3, Dropped)], vec![(2, Returned), (3, Resigned)], vec![]];
    let mut turns = Vec::from_iter((0..4).map(Turn::<u8>::empty));
    for (turn, notices) in turns.iter_mut().zip(past) {
        turn.notices.extend(notices.into_iter().map(|(seat, notice)| (PlayerId(seat), notice)));
        game.submit(&9).unwrap();
        game.repeat(turn.clone()).unwrap();
    }
    assert!(game.repeat(Turn::empty(7)).is_err());
    game.submit(&5).unwrap();
    game.advance().unwrap();
    turns[3].commands.push((PlayerId(0), 5));
    turns[3].notices.push((PlayerId(1), Returned));
    let replay = game.write_replay(Vec::new()).unwrap();
    assert_eq!(Reader::open(&replay[..]).unwrap().next_chunk::<u8>().unwrap().unwrap().turns, turns);
}
