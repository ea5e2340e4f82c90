//! The plugin in apps without a window.

mod closing;
mod game;
mod local;
mod online;
#[cfg(feature = "rts")]
mod rts;

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    thread::sleep,
    time::{Duration, Instant},
};

use bevy_app::{App, Last};
use bevy_ecs::prelude::*;
use bevy_phalanx::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use game::{March, Walker};
use phalanx::{Clock, LocalOptions, OnlineOptions};

/// All messages of one type so far.
#[derive(Resource)]
struct Heard<M: Message>(Vec<M>);

fn listen<M: Message>(app: &mut App) {
    let keep = |mut new: ResMut<Messages<M>>, mut heard: ResMut<Heard<M>>| heard.0.extend(new.drain());
    app.insert_resource(Heard::<M>(Vec::new())).add_systems(Last, keep);
}

fn heard<M: Message>(app: &App) -> &[M] {
    &app.world().resource::<Heard<M>>().0
}

/// Each of its frames counts as 10 ms for the smoothing.
fn bare_app() -> App {
    let mut app = App::new();
    app.add_plugins(TimePlugin).insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(10)));
    app
}

fn app() -> App {
    let mut app = bare_app();
    app.add_plugins((PhalanxPlugin::<March>::default(), FollowPlugin::<Walker>::default()));
    listen::<GameEvent<March>>(&mut app);
    listen::<PhaseChanged>(&mut app);
    listen::<SeatsChanged>(&mut app);
    listen::<MatchNews>(&mut app);
    listen::<BotForfeited>(&mut app);
    listen::<MatchEnded>(&mut app);
    listen::<MatchClosed>(&mut app);
    app
}

fn app_with(game: impl Into<phalanx::AnyMatch<March>>) -> App {
    let mut app = app();
    app.insert_resource(Match::new(game));
    app
}

fn game(app: &mut App) -> Mut<'_, Match<March>> {
    app.world_mut().resource_mut()
}

fn turn(app: &App) -> u32 {
    app.world().get_resource::<Match<March>>().and_then(|game| game.shown()).map_or(0, |shown| shown.next_turn)
}

fn walker(app: &App, id: u8) -> Option<Entity> {
    app.world().resource::<Followed<Walker>>().entity(&id)
}

fn x_of(app: &App, id: u8) -> f32 {
    app.world().get::<Transform>(walker(app, id).unwrap()).unwrap().translation.x
}

fn count<C: Component>(app: &mut App) -> usize {
    app.world_mut().query::<&C>().iter(app.world()).count()
}

/// Runs frames until this holds for each of the apps.
#[track_caller]
fn run_until(apps: &mut [&mut App], mut is_done: impl FnMut(&mut App) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !apps.iter_mut().all(|app| is_done(app)) {
        assert!(Instant::now() < deadline, "it never happened");
        for app in apps.iter_mut() {
            app.update();
        }
        sleep(Duration::from_millis(2));
    }
}

fn has_ended(app: &mut App) -> bool {
    !heard::<MatchEnded>(app).is_empty()
}

#[track_caller]
fn finished(app: &App) -> &phalanx::Finished {
    let [MatchEnded(result)] = heard(app) else { panic!("{:?}", heard::<MatchEnded>(app)) };
    result.as_ref().unwrap()
}

/// A clock for local matches that moves only when it is told to.
#[derive(Default)]
struct TestClock(Arc<AtomicU64>);

impl TestClock {
    fn options(&self) -> LocalOptions {
        let (mut options, millis) = (LocalOptions::new("red"), self.0.clone());
        options.clock = Clock::new(move || Duration::from_millis(millis.load(Ordering::Relaxed)));
        options
    }

    /// Runs one frame, this much later than the last.
    fn frame(&self, app: &mut App, millis: u64) {
        self.0.fetch_add(millis, Ordering::Relaxed);
        app.update();
    }
}

fn options(folder: &tempfile::TempDir, name: &str) -> OnlineOptions {
    OnlineOptions::new(name).saved_in(folder.path().join(name))
}
