//! The built-in RTS.

use bevy_math::Vec3;
use bevy_phalanx::rts::*;
use phalanx::{
    LocalMatch, Recipe, ReplayMatch,
    bots::{Briefing, Roster, render::EventKind},
    engine::{
        PlayerId,
        math::Vec2,
        rts::{Command, Order, Point, Selection},
    },
};

use crate::*;

fn start(clock: &TestClock, ground: Ground, scenario: &str, bot: &str) -> App {
    let mut recipe = Recipe::new(scenario);
    recipe.units = (scenario == "battle").then_some(20);
    let (setup, _) = recipe.prepare().unwrap();
    let mut local = LocalMatch::<Rts>::start(&setup, clock.options()).unwrap();
    let pilot = Roster::built_in().find(bot).unwrap().pilot(Briefing::new(&setup, PlayerId(1)));
    local.set_bot(PlayerId(1), bot, pilot).unwrap();
    let mut app = bare_app();
    app.add_plugins(RtsPlugin::<Rts>::new(ground)).insert_resource(Match::new(local));
    listen::<RtsEvent>(&mut app);
    app.update();
    app
}

fn units_of(app: &mut App, seat: u8) -> Vec<(RtsUnit, Transform)> {
    let mut all = app.world_mut().query::<(&RtsUnit, &Transform)>();
    all.iter(app.world()).filter(|(unit, _)| unit.owner == PlayerId(seat)).map(|(unit, at)| (*unit, *at)).collect()
}

fn rts(app: &mut App) -> Mut<'_, Match<Rts>> {
    app.world_mut().resource_mut()
}

#[test]
fn the_fog_hides_the_enemys_units_and_events_except_from_one_who_watches() {
    let (clock, folder) = (TestClock::default(), tempfile::tempdir().unwrap());
    let mut app = start(&clock, Ground::Xz, "skirmish", "boom");
    app.world_mut().resource_mut::<RtsView>().watched = Some(PlayerId(1));
    let play = |app: &mut App| {
        for _ in 0..400 {
            clock.frame(app, 50);
        }
        heard::<RtsEvent>(app).iter().any(|event| event.0.player == Some(PlayerId(1)))
    };
    assert!(!play(&mut app) && units_of(&mut app, 1).is_empty() && !units_of(&mut app, 0).is_empty());
    assert!(!app.world().contains_resource::<Messages<GameEvent<Rts>>>());

    let replay = folder.path().join("replay");
    rts(&mut app).save_replay_to(&replay).unwrap();
    app.world_mut().resource_mut::<RtsView>().watched = None;
    app.insert_resource(Match::<Rts>::new(ReplayMatch::open(replay, &clock.options()).unwrap()));
    assert!(play(&mut app) && !units_of(&mut app, 1).is_empty() && !units_of(&mut app, 0).is_empty());
    let at_end = units_of(&mut app, 1).len();
    rts(&mut app).seek(0).unwrap();
    app.world_mut().resource_mut::<RtsView>().watched = Some(PlayerId(1));
    app.update();
    assert!(units_of(&mut app, 0).is_empty() && (1..at_end).contains(&units_of(&mut app, 1).len()));

    app.world_mut().remove_resource::<Match<Rts>>();
    app.update();
    assert_eq!(count::<RtsUnit>(&mut app), 0);
}

#[test]
fn units_face_where_they_walk_keep_their_height_and_are_despawned_when_they_die() {
    for (ground, up, forward) in [(Ground::Xy, Vec3::Z, Vec3::X), (Ground::Xz, Vec3::Y, Vec3::NEG_Z)] {
        let clock = TestClock::default();
        let mut app = start(&clock, ground, "battle", "idle");
        let own = units_of(&mut app, 0);
        let entity = app.world().resource::<RtsView>().entity(own[0].0.id).unwrap();
        let transform = |app: &App| *app.world().get::<Transform>(entity).unwrap();
        let position = rts(&mut app).shown().unwrap().state.unit(own[0].0.id).unwrap().position;
        assert_eq!(ground.cells(own[0].1.translation), position.to_f32());
        app.world_mut().get_mut::<Transform>(entity).unwrap().translation += 2.0 * up;

        let enemies = rts(&mut app).shown().unwrap().state.units().filter(|it| it.player == PlayerId(1)).last();
        let goal: Vec2 = enemies.unwrap().position;
        let army = Selection::new(own.iter().map(|(unit, _)| unit.id)).unwrap();
        rts(&mut app).submit(&Command::new(army, Order::AttackMove(Point::near(goal)))).unwrap();
        let [.., before, after] = [(); 40].map(|()| {
            clock.frame(&mut app, 25);
            transform(&app)
        });
        let heading = (after.translation - before.translation).normalize();
        assert!(
            (after.rotation * forward).dot(heading) > 0.9 && after.translation.dot(up) == 2.0,
            "{after:?} {heading}"
        );

        let fallen =
            |app: &App| heard::<RtsEvent>(app).iter().find(|it| it.0.kind == EventKind::Died).map(|it| it.0.unit);
        run_until(&mut [&mut app], |app| {
            clock.frame(app, 200);
            fallen(app).is_some()
        });
        let dead = fallen(&app).unwrap();
        assert!([0, 1].into_iter().flat_map(|seat| units_of(&mut app, seat)).all(|(unit, _)| unit.id != dead));
    }
}
