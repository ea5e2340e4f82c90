//! However the app lets go of a match, the others are told and the replay is whole.

use bevy_app::{AppExit, ScheduleRunnerPlugin, Update};
use phalanx::{
    net::{DropReason, Ending, News, Phase},
    replays::open_replay,
};

use crate::{
    game::*,
    online::{host, join},
    *,
};

fn playing(folder: &tempfile::TempDir) -> (App, App) {
    let mut host = host(options(folder, "red"), 100_000);
    let mut guest = join(&mut host, options(folder, "blue"));
    run_until(&mut [&mut host, &mut guest], |app| turn(app) >= 10);
    (host, guest)
}

#[track_caller]
fn assert_left_in_good_order(folder: &tempfile::TempDir, host: &mut App) {
    let mut replay = open_replay(folder.path().join("blue/match.replay")).unwrap();
    replay.skim().unwrap();
    assert!(replay.summary().conclusion.is_some() && replay.summary().turns > 0, "{:?}", replay.summary());
    run_until(&mut [host], |app| !heard::<MatchNews>(app).is_empty());
    assert!(matches!(heard(host), [MatchNews(News::Dropped(_, DropReason::Left))]), "{:?}", heard::<MatchNews>(host));
}

#[test]
fn an_app_that_exits_has_closed_its_match_when_run_returns() {
    let folder = tempfile::tempdir().unwrap();
    let (mut host, mut guest) = playing(&folder);
    guest.add_plugins(ScheduleRunnerPlugin::default());
    guest.add_systems(Update, |mut exit: MessageWriter<AppExit>| _ = exit.write(AppExit::Success));
    assert!(guest.run().is_success());
    assert_left_in_good_order(&folder, &mut host);
}

#[test]
fn an_app_that_ends_just_after_it_removed_the_match_waits_for_it() {
    let folder = tempfile::tempdir().unwrap();
    let (mut host, mut guest) = playing(&folder);
    guest.world_mut().remove_resource::<Match<March>>();
    drop(guest);
    assert_left_in_good_order(&folder, &mut host);
}

/// Bevy's runner for windows clears the world as the event loop ends.
#[test]
fn a_world_that_is_cleared_has_closed_its_match() {
    let folder = tempfile::tempdir().unwrap();
    let (mut host, mut guest) = playing(&folder);
    guest.world_mut().clear_all();
    assert_left_in_good_order(&folder, &mut host);
}

#[test]
fn a_removed_match_closes_in_the_background_and_its_player_can_return() {
    let folder = tempfile::tempdir().unwrap();
    let (mut host, mut guest) = playing(&folder);
    guest.world_mut().remove_resource::<Match<March>>();
    run_until(&mut [&mut guest], |app| !heard::<MatchClosed>(app).is_empty());
    assert!(matches!(heard(&guest), [MatchClosed(Ok(finished))] if finished.ending == Ending::Left));
    assert!(!has_ended(&mut guest) && count::<Walker>(&mut guest) == 0);
    assert_left_in_good_order(&folder, &mut host);

    let ticket = game(&mut host).online().unwrap().ticket().to_string();
    guest.insert_resource(Opening::<March>::join(ticket, options(&folder, "blue")));
    let is_playing =
        |app: &mut App| app.world().get_resource::<Match<March>>().is_some_and(|it| it.phase() == Phase::Playing);
    run_until(&mut [&mut host, &mut guest], is_playing);
    game(&mut guest).submit(&Order::Jump(5000)).unwrap();
    run_until(&mut [&mut host, &mut guest], |app| x_of(app, 0) > 5000.0);
}
