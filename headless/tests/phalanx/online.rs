//! `OnlineMatch` over loopback.

use std::{
    fs::{self, File},
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    thread::{scope, sleep},
    time::{Duration, Instant},
};

use phalanx::{
    Finished, OnlineError, OnlineMatch, OnlineOptions, ResumePoint, SavedMatch,
    engine::{MatchSetup, PlayerId, TurnNumber, Workers},
    net::Ending,
    replays::{DesyncReport, Playback, Reader},
};

use crate::own_game::TugOfWar;

pub type Online = OnlineMatch<TugOfWar>;

pub fn setup_for(players: u8) -> MatchSetup<<TugOfWar as phalanx::engine::Game>::Setup> {
    let mut setup = MatchSetup::new::<TugOfWar>(players, 1_000_000);
    (setup.terms.turn_limit, setup.terms.rate) = (600, 60.try_into().unwrap());
    setup
}

fn host(folder: &Path, turns: TurnNumber) -> Online {
    let mut setup = MatchSetup::new::<TugOfWar>(2, 1_000_000);
    (setup.terms.turn_limit, setup.terms.rate) = (turns, 120.try_into().unwrap());
    Online::host("127.0.0.1:0", &setup, OnlineOptions::new("host").saved_in(folder.join("host"))).unwrap()
}

fn join(host: &Online, folder: &Path) -> Online {
    Online::join(&host.ticket().to_string(), OnlineOptions::new("guest").saved_in(folder.join("guest"))).unwrap()
}

pub fn play_until(sides: &mut [&mut Online], is_done: impl Fn(&Online) -> bool) -> Result<(), OnlineError> {
    let began = Instant::now();
    while !sides.iter().all(|side| is_done(side)) {
        assert!(began.elapsed() < Duration::from_secs(60));
        for side in &mut *sides {
            side.submit(&6).ok();
            while side.step()? {}
        }
        sleep(Duration::from_millis(10));
    }
    Ok(())
}

pub fn play_out(mut host: Online, mut guest: Online) -> (Finished, Finished) {
    play_until(&mut [&mut host, &mut guest], Online::is_over).unwrap();
    scope(|scope| {
        let guest = scope.spawn(|| guest.finish().unwrap());
        (host.finish().unwrap(), guest.join().unwrap())
    })
}

#[test]
fn a_guest_who_crashes_gets_the_seat_back_and_a_whole_replay() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = host(folder.path(), 240);
    let mut guest = join(&host, folder.path());
    play_until(&mut [&mut host, &mut guest], |side| side.shown().is_some_and(|it| it.next_turn >= 20)).unwrap();
    drop(guest);

    let mut guest = join(&host, folder.path());
    // The host stands still meanwhile, or the match could end before the guest is back.
    play_until(&mut [&mut guest], |side| side.shown().is_some()).unwrap();
    assert_eq!(guest.player(), Some(PlayerId(1)));
    let (host, guest) = play_out(host, guest);

    assert!(matches!(guest.ending, Ending::Completed(..)), "{guest}");
    assert_eq!((guest.turns, guest.final_hash), (240, host.final_hash));
    let reader = Reader::open(File::open(guest.replay.unwrap()).unwrap()).unwrap();
    let mut playback = Playback::<TugOfWar, _>::start(reader, &Workers::single()).unwrap();
    while playback.step().unwrap().is_some() {}
    assert_eq!(Some(playback.simulation().hash()), host.final_hash);
}

#[test]
fn a_saved_match_goes_on_and_a_former_guest_can_host_it() {
    let folder = tempfile::tempdir().unwrap();
    let first = host(folder.path(), 30);
    let guest = join(&first, folder.path());
    let replay = play_out(first, guest).1.replay.unwrap();

    let mut point = ResumePoint::default();
    point.turn_limit = Some(60);
    let saved = SavedMatch::<TugOfWar>::open(&replay, point, &Workers::single()).unwrap();
    let mut options = OnlineOptions::new("guest").saved_in(folder.path().join("guest"));
    options.overwrite = true;
    let refusal = Online::resume("127.0.0.1:0", &saved, options).err().unwrap();
    assert!(refusal.to_string().contains("holds the replay that is being resumed"), "{refusal}");

    let options = |name: &str| OnlineOptions::new(name).saved_in(folder.path().join("again").join(name));
    let second = Online::resume("127.0.0.1:0", &saved, options("guest")).unwrap();
    assert_eq!(second.player(), Some(PlayerId(1)));
    let other = Online::join(&second.ticket().to_string(), options("host")).unwrap();
    let (second, other) = play_out(second, other);
    assert_eq!((second.turns, second.final_hash), (60, other.final_hash));
    let mut reader = Reader::open(File::open(other.replay.unwrap()).unwrap()).unwrap();
    assert_eq!(
        (reader.skim().unwrap().turns, &reader.header().metadata.players[..]),
        (60, &["host".into(), "guest".into()][..])
    );
}

#[test]
fn a_panic_in_the_game_leaves_a_replay_that_repeats_it() {
    for predict in [0, 8] {
        let folder = tempfile::tempdir().unwrap();
        let mut host = host(folder.path(), 100_000);
        let mut guest = join(&host, folder.path());
        let mut config = host.client().config();
        config.predict = predict;
        host.client().configure(config).unwrap();
        play_until(&mut [&mut host, &mut guest], |side| side.shown().is_some_and(|it| it.next_turn >= 20)).unwrap();
        host.submit(&0).unwrap();
        // The guest must keep the match going, and may well run into the same turn.
        let mut step_guest = || drop(catch_unwind(AssertUnwindSafe(|| while guest.step().unwrap() {})));
        let panic = (0..6000).find_map(|_| {
            sleep(Duration::from_millis(10));
            step_guest();
            catch_unwind(AssertUnwindSafe(|| while host.step().unwrap() {})).err()
        });
        assert_eq!(panic.unwrap().downcast_ref(), Some(&"a die without sides"));

        let reader = Reader::open(File::open(folder.path().join("host/match.replay")).unwrap()).unwrap();
        let mut playback = Playback::<TugOfWar, _>::start(reader, &Workers::single()).unwrap();
        let panic = catch_unwind(AssertUnwindSafe(|| while playback.step().unwrap().is_some() {})).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"a die without sides"));
    }
}

#[test]
fn a_desync_leaves_a_report_in_each_folder() {
    let folder = tempfile::tempdir().unwrap();
    let host = host(folder.path(), 1200);
    let mut guest = join(&host, folder.path());
    guest.session_mut().plan_fault(15, "rope");

    for side in <[Finished; 2]>::from(play_out(host, guest)) {
        let [file] = &side.reports[..] else { panic!("{side}") };
        assert_eq!(DesyncReport::read(File::open(file).unwrap()).unwrap().desync_turn, Some(15));
        assert_eq!(side.desync.unwrap().desync_turn, Some(15));
    }
}

#[test]
fn a_bad_ticket_a_full_match_and_a_used_folder_are_named() {
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(Online::join("phx1", OnlineOptions::new("guest")), Err(OnlineError::Ticket(_))));

    let mut first = host(folder.path(), 1200);
    let mut guest = join(&first, folder.path());
    play_until(&mut [&mut first, &mut guest], |side| side.shown().is_some_and(|it| it.next_turn > 0)).unwrap();
    let mut third =
        Online::join(&first.ticket().to_string(), OnlineOptions::new("third").saved_in(folder.path().join("third")))
            .unwrap();
    let refusal = play_until(&mut [&mut third], Online::is_over).unwrap_err();
    assert!(matches!(&refusal, OnlineError::NotReached(cause) if cause.contains("the match is full")), "{refusal}");

    let replay = guest.finish().unwrap().replay.unwrap();
    let (before, second) = (fs::read(&replay).unwrap(), host(&folder.path().join("second"), 1200));
    let options = OnlineOptions::new("guest").saved_in(folder.path().join("guest"));
    assert!(matches!(Online::join(&second.ticket().to_string(), options), Err(OnlineError::Folder(_))));
    assert_eq!(fs::read(&replay).unwrap(), before);
}

#[test]
fn both_sides_can_play_through_sockets_of_their_own() {
    let [for_host, for_guest] = [(); 2].map(|()| std::net::UdpSocket::bind("127.0.0.1:0").unwrap());
    let (address, mut setup) = (for_host.local_addr().unwrap(), MatchSetup::new::<TugOfWar>(2, 1_000_000));
    setup.terms.turn_limit = 10;
    let mut options = OnlineOptions::new("either");
    options.token_folder = None;
    let host = Online::host_on(for_host, &setup, options.clone()).unwrap();
    assert_eq!((host.ticket().address().as_str(), host.player()), (&*address.to_string(), Some(PlayerId(0))));
    let guest = Online::join_on(for_guest, &host.ticket().to_string(), options).unwrap();
    let (host, guest) = play_out(host, guest);
    assert_eq!((guest.turns, guest.final_hash), (10, host.final_hash));
}

#[test]
fn a_host_that_leaves_is_over_once_its_files_are_complete_and_without_handover_so_is_the_guest() {
    let (folder, mut setup) = (tempfile::tempdir().unwrap(), setup_for(2));
    let mut options = OnlineOptions::new("host").saved_in(folder.path().join("host"));
    (setup.terms.turn_limit, options.handover) = (100_000, false);
    let mut host = Online::host("127.0.0.1:0", &setup, options).unwrap();
    let mut guest = join(&host, folder.path());
    play_until(&mut [&mut host, &mut guest], |side| side.shown().is_some_and(|it| it.next_turn >= 20)).unwrap();
    host.leave();
    assert!(!host.is_over());
    play_until(&mut [&mut host, &mut guest], Online::is_over).unwrap();

    let summary = Reader::open(File::open(folder.path().join("host/match.replay")).unwrap()).unwrap().skim().unwrap();
    assert!(summary.conclusion.is_some());
    let host = host.finish().unwrap();
    assert_eq!((host.ending, host.turns), (Ending::Left, summary.turns));
    assert!(!matches!(guest.finish().unwrap().ending, Ending::Completed(..) | Ending::RelaySilent(_)));
}

#[test]
fn a_guest_who_returns_and_leaves_at_once_keeps_every_turn_of_the_old_replay() {
    let folder = tempfile::tempdir().unwrap();
    let turns = || Reader::open(File::open(folder.path().join("guest/match.replay")).unwrap()).unwrap().skim().unwrap();
    let mut host = host(folder.path(), 100_000);
    let mut guest = join(&host, folder.path());
    play_until(&mut [&mut host, &mut guest], |side| side.shown().is_some_and(|it| it.next_turn >= 30)).unwrap();
    guest.finish().unwrap();
    let before = turns().turns;
    assert!(before > 0);

    // The host is not stepped, so it supplies no snapshot, and the guest begins again at turn 0.
    let (mut guest, began) = (join(&host, folder.path()), Instant::now());
    while !guest.step().unwrap() {
        assert!(began.elapsed() < Duration::from_secs(60));
        sleep(Duration::from_millis(5));
    }
    guest.finish().unwrap();
    assert!(turns().turns >= before);
}

#[test]
fn the_others_play_on_when_a_watching_host_is_out_of_step() {
    let mut setup = MatchSetup::new::<TugOfWar>(2, 1_000_000);
    (setup.terms.turn_limit, setup.terms.rate) = (300, 120.try_into().unwrap());
    let mut options = OnlineOptions::new("either");
    (options.token_folder, options.spectate) = (None, true);
    let mut host = Online::host("127.0.0.1:0", &setup, options.clone()).unwrap();
    host.session_mut().plan_fault(15, "rope");
    options.spectate = false;
    let [mut red, mut blue] = [(); 2].map(|()| Online::join(&host.ticket().to_string(), options.clone()).unwrap());
    play_until(&mut [&mut host, &mut red, &mut blue], Online::is_over).unwrap();
    assert!(!matches!(host.finish().unwrap().ending, Ending::Completed(..)));
    for player in [red, blue] {
        assert_eq!(player.finish().unwrap().ending, Ending::Completed(300, None));
    }
}
