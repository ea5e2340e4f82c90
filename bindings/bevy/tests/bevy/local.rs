//! Single player and replays, on a clock that the test moves.

use bevy_math::{Quat, Vec3};
use phalanx::{
    LocalMatch, ReplayMatch,
    engine::{Moment, PlayerId},
    net::Phase,
};

use crate::{game::*, *};

fn start(clock: &TestClock, turns: u32) -> App {
    let mut app = app_with(LocalMatch::start(&setup(turns), clock.options()).unwrap());
    app.update();
    app
}

fn run_to(clock: &TestClock, app: &mut App, turns: u32) {
    run_until(&mut [app], |app| {
        clock.frame(app, if turn(app) < turns { 50 } else { 0 });
        turn(app) >= turns
    });
}

type Touched = Or<(Changed<Transform>, Changed<Walker>)>;

#[test]
fn entities_move_between_turns_and_a_long_jump_snaps() {
    let clock = TestClock::default();
    let mut app = start(&clock, 100);
    run_to(&clock, &mut app, 5);
    let places = [10; 10].map(|millis| {
        clock.frame(&mut app, millis);
        x_of(&app, 0)
    });
    assert!(places.windows(2).all(|pair| (pair[1] - pair[0] - 0.2).abs() < 1e-3), "{places:?}");

    game(&mut app).submit(&Order::Jump(1000)).unwrap();
    clock.frame(&mut app, 50);
    assert_eq!(x_of(&app, 0), 1000.0 + turn(&app) as f32);
}

#[test]
fn a_death_despawns_the_children_too_and_a_birth_is_a_message() {
    let clock = TestClock::default();
    let mut app = start(&clock, 40);
    let (survivor, doomed) = (walker(&app, 0).unwrap(), walker(&app, 1).unwrap());
    let child = app.world_mut().spawn(ChildOf(doomed)).id();
    run_to(&clock, &mut app, 40);
    app.update();

    assert!(app.world().get_entity(doomed).is_err() && app.world().get_entity(child).is_err());
    assert_eq!((walker(&app, 0), walker(&app, 1), count::<Walker>(&mut app)), (Some(survivor), None, 2));
    assert_eq!((x_of(&app, 0), x_of(&app, 2)), (40.0, 209.0), "the last state is shown whole");
    let [GameEvent(birth)] = heard::<GameEvent<March>>(&app) else { panic!() };
    assert_eq!((birth.turn, &birth.event), (FATEFUL_TURN, &Born(2)));
    assert_eq!(finished(&app).turns, 40);
    assert!(matches!(heard(&app), [PhaseChanged(Phase::Playing), PhaseChanged(Phase::Ended)]));
}

#[test]
fn the_component_and_the_rotation_follow_and_what_rests_is_not_marked_as_changed() {
    let clock = TestClock::default();
    let mut app = start(&clock, 1000);
    let entity = walker(&app, 0).unwrap();
    let transform = |app: &App| *app.world().get::<Transform>(entity).unwrap();
    app.world_mut().get_mut::<Transform>(entity).unwrap().scale = Vec3::splat(3.0);
    game(&mut app).submit(&Order::Halt).unwrap();
    clock.frame(&mut app, 50);
    assert!(app.world().get::<Walker>(entity).unwrap().is_halted);
    assert!((0.1..0.9).contains(&transform(&app).rotation.angle_between(Quat::IDENTITY)));

    run_to(&clock, &mut app, 100);
    assert_eq!((transform(&app).rotation, transform(&app).scale), (Quat::from_rotation_z(1.0), Vec3::splat(3.0)));
    let changed = app.world_mut().register_system(|all: Query<(), Touched>| all.count());
    assert_eq!(app.world_mut().run_system(changed).unwrap(), 2);
    clock.frame(&mut app, 120);
    assert_eq!(app.world_mut().run_system(changed).unwrap(), 0);
}

#[test]
fn entities_go_with_their_match_and_return_if_the_app_despawns_them() {
    let clock = TestClock::default();
    let mut app = start(&clock, 100);
    let first = walker(&app, 0).unwrap();
    app.world_mut().despawn(first);
    run_to(&clock, &mut app, 10);
    let second = walker(&app, 0).unwrap();
    assert!(second != first && count::<Walker>(&mut app) == 2);

    app.insert_resource(Match::<March>::new(LocalMatch::start(&setup(100), clock.options()).unwrap()));
    app.update();
    assert!(app.world().get_entity(second).is_err() && x_of(&app, 0) <= 1.0 && count::<Walker>(&mut app) == 2);

    app.world_mut().remove_resource::<Match<March>>();
    app.update();
    assert_eq!((count::<Walker>(&mut app), walker(&app, 0)), (0, None));
}

#[test]
fn a_saved_game_loads_on_a_thread_and_its_replay_seeks_both_ways() {
    let (clock, folder) = (TestClock::default(), tempfile::tempdir().unwrap());
    let (save, replay) = (folder.path().join("save"), folder.path().join("replay"));
    let mut first = start(&clock, 40);
    run_to(&clock, &mut first, 10);
    game(&mut first).save_to(&save).unwrap();

    let (mut app, options) = (app(), clock.options());
    app.insert_resource(Opening::new(move || LocalMatch::<March>::load_from(save, options)));
    run_until(&mut [&mut app], |app| turn(app) >= 10);
    run_to(&clock, &mut app, 40);
    game(&mut app).save_replay_to(&replay).unwrap();

    let mut watcher = app_with(ReplayMatch::open(replay, &clock.options()).unwrap());
    game(&mut watcher).set_paused(true).unwrap();
    for (turns, has_newborn) in [(35, true), (28, false), (40, true), (FATEFUL_TURN, false)] {
        game(&mut watcher).seek(turns).unwrap();
        watcher.update();
        assert_eq!((x_of(&watcher, 0), walker(&watcher, 2).is_some()), (turns as f32, has_newborn));
    }
    assert_eq!(finished(&watcher).final_hash, finished(&app).final_hash);
    assert!(heard::<GameEvent<March>>(&watcher).is_empty());
    game(&mut watcher).advance().unwrap();
    watcher.update();
    assert_eq!((turn(&watcher), heard::<GameEvent<March>>(&watcher).len()), (FATEFUL_TURN + 1, 1));
}

#[test]
fn a_frame_stops_stepping_when_its_budget_is_spent_and_loses_no_turn() {
    #[derive(Resource, Default)]
    struct Steps(u32);
    let clock = TestClock::default();
    let mut app = start(&clock, 100);
    app.init_resource::<Steps>().add_systems(AfterStep, |mut steps: ResMut<Steps>| steps.0 += 1);
    game(&mut app).frame_budget = Duration::ZERO;
    let steps = [150, 0, 0, 0].map(|millis| {
        clock.frame(&mut app, millis);
        app.world().resource::<Steps>().0
    });
    assert_eq!(steps, [1, 2, 3, 3]);
}

#[test]
fn a_bot_that_fails_is_a_message() {
    let clock = TestClock::default();
    let mut local = LocalMatch::start(&setup(100), clock.options()).unwrap();
    local.set_bot(PlayerId(1), "flood", |_: Moment<'_, March>| vec![Order::Halt; 100_000]).unwrap();
    let mut app = app_with(local);
    run_to(&clock, &mut app, 3);
    assert!(matches!(heard(&app), [BotForfeited(PlayerId(1), _)]));
}
