//! `AnyMatch`, and the RTS as flat arrays and events.

use std::{collections::BTreeSet, io::Cursor, thread::sleep, time::Duration};

use phalanx::{
    AnyMatch, LocalMatch, LocalOptions, OnlineMatch, OnlineOptions, Recipe, ReplayMatch, Smoother,
    bots::{
        Briefing, Roster, View,
        protocol::{OrderRequest, parse_command},
        recipe::FileSource,
        render::{EventKind, RtsMatch, UnitTracker, unit_flags},
    },
    engine::{
        EventStatus, MatchSetup, Moment, PlayerId,
        rts::{Cell, Rules, Setup, UnitId, World},
    },
    net::Ending,
};

const ME: PlayerId = PlayerId(0);

fn setup(scenario: &str, turns: u32) -> MatchSetup<Setup> {
    let mut recipe = Recipe::new(scenario);
    (recipe.turns, recipe.units) = (Some(turns), (scenario == "battle").then_some(200));
    recipe.prepare().unwrap().0
}

/// Two `rush` bots, watched by one who has no seat.
fn watched(setup: &MatchSetup<Setup>) -> RtsMatch {
    let mut options = LocalOptions::new("watcher");
    options.player = None;
    let mut game = RtsMatch::new(LocalMatch::<World>::start(setup, options).unwrap());
    for seat in 0..2 {
        assert_eq!(game.add_bot(Roster::built_in().find("rush").unwrap(), None).unwrap(), PlayerId(seat));
    }
    game
}

#[test]
fn the_arrays_events_and_fog_are_those_of_a_bots_view() {
    let setup = setup("skirmish", 4000);
    let (mut game, mut view) = (watched(&setup), View::new(Briefing::new(&setup, ME)));
    game.watch(Some(ME)).unwrap();
    let (mut saw_enemy, mut saw_memory, mut deaths) = (false, false, 0);
    while game.advance().unwrap() {
        let simulation = game.game().simulation().unwrap();
        view.refresh(simulation);
        view.events.clear();
        view.witness(simulation, simulation.events().iter());
        assert_eq!(game.events().len(), view.events.len());
        deaths += game.events().iter().filter(|event| event.kind == EventKind::Died).count();
        if view.turn % 200 == 0 {
            let ((render, shown), map) = (game.view().unwrap(), &setup.game.map);
            let mut fog = vec![9; (map.width() * map.height()) as usize];
            render.write_fog(shown.state, &mut fog);
            let cell = |index: u32| Cell::new((index % map.width()) as i32, (index / map.width()) as i32);
            assert!((0..).zip(fog).all(|(index, byte)| byte == view.fog.at(cell(index)) as u8));
        }
        let known = [&view.own, &view.enemies, &view.enemy_buildings, &view.deposits].into_iter().flatten();
        // A team's memory of what is in sight can be a turn old.
        let Moment { state: world, context, .. } = game.game().shown().unwrap();
        let known =
            known.map(|unit| world.unit(unit.id).filter(|_| world.can_see(context, ME, unit.id)).unwrap_or(*unit));
        let expected = BTreeSet::from_iter(known.map(|unit| (unit.id.0, unit.hp, unit.player.0, unit.unit_type.0)));
        let units = game.units();
        let row = |row: usize| (units.ids[row], units.hp[row], units.owners[row], units.types[row]);
        assert_eq!(BTreeSet::from_iter((0..units.ids.len()).map(row)), expected);
        assert_eq!(units.positions.len(), expected.len());
        saw_enemy |= units.owners.contains(&1);
        saw_memory |= units.flags.iter().any(|flags| flags & unit_flags::REMEMBERED != 0);
    }
    assert!(saw_enemy && saw_memory && deaths > 0, "{saw_enemy} {saw_memory} {deaths}");
}

#[test]
fn positions_are_those_of_a_smoother_through_corrections() {
    let mut game = watched(&setup("battle", 60));
    let (mut tracker, mut smoother) = (UnitTracker::default(), Smoother::new(4.0));
    let (frame, mut has_moved) = (Duration::from_millis(16), false);
    while game.advance().unwrap() {
        // Every third state claims the turn of the one before, as a correction does.
        let shown = game.game().shown().unwrap();
        let shown = Moment::new(shown.state, shown.context, shown.next_turn - shown.next_turn / 3);
        tracker.update(shown, None);
        smoother.update(shown.next_turn, shown.state.units().map(|unit| (unit.id, unit.position.to_f32())));
        smoother.fade(frame);
        let units = tracker.frame(frame, 0.25);
        for (id, [x, y]) in units.ids.iter().zip(&units.positions) {
            let [expected_x, expected_y] = smoother.position(&UnitId(*id), 0.25).unwrap();
            assert!((x - expected_x).abs() + (y - expected_y).abs() < 1e-3);
            has_moved |= shown.state.unit(UnitId(*id)).unwrap().position.to_f32() != [*x, *y];
        }
    }
    assert!(has_moved);
}

#[test]
fn a_replay_seeks_both_ways_and_refuses_commands() {
    let (mut game, mut hashes) = (watched(&setup("battle", 250)), Vec::new());
    while game.advance().unwrap() {
        hashes.push(game.game().simulation().unwrap().hash());
    }
    assert!(game.seek(0).unwrap_err().to_string().contains("only a replay"));
    let AnyMatch::Local(local) = game.game() else { unreachable!() };
    let file = Cursor::new(local.write_replay(Vec::new()).unwrap());
    let mut replay = RtsMatch::new(ReplayMatch::<World>::read(file, &LocalOptions::new("")).unwrap());
    assert_eq!(replay.game().length(), Some(250));
    assert_eq!(replay.game().seats()[1].as_ref().unwrap().name, "rush");
    for (target, reached) in [(999, 250), (7, 7), (130, 130)] {
        replay.seek(target).unwrap();
        assert_eq!(replay.game().simulation().unwrap().hash(), hashes[reached - 1]);
        assert_eq!(replay.game().is_over(), reached == 250);
    }
    assert!(replay.game_mut().resign().unwrap_err().to_string().contains("takes no commands"));
    replay.game_mut().set_speed(64.0).unwrap();
    while !replay.game().is_over() {
        replay.update().unwrap();
    }
    assert_eq!(replay.close().unwrap().final_hash, game.close().unwrap().final_hash);
}

#[test]
fn a_host_that_predicts_hears_one_verdict_on_each_event_of_a_bots_match() {
    let (mut setup, mut options) = (setup("battle", 400), OnlineOptions::new("red"));
    (setup.terms.rate, options.token_folder, options.client.predict) = (120.try_into().unwrap(), None, 8);
    let mut game = RtsMatch::new(OnlineMatch::<World>::host("127.0.0.1:0", &setup, options).unwrap());
    assert!(game.watch(None).is_err() && game.units().ids.is_empty());
    assert_eq!(game.add_bot(Roster::built_in().find("rush").unwrap(), None).unwrap(), PlayerId(1));
    let mut open = BTreeSet::new();
    while !game.game().is_over() {
        game.update().unwrap();
        for event in game.events() {
            match event.status {
                EventStatus::Predicted(id) => assert!(open.insert(id)),
                EventStatus::Confirmed(id) | EventStatus::Cancelled(id) => assert!(open.remove(&id)),
                EventStatus::Certain => {}
            }
        }
        sleep(Duration::from_millis(2));
    }
    assert!(matches!(game.close().unwrap().ending, Ending::Completed(..)));
    assert!(open.is_empty() && game.units().owners.contains(&0));
    assert_eq!(game.game().seats()[1].as_ref().unwrap().name, "rush");
}

#[test]
fn an_order_by_its_parts_is_the_same_as_in_json() {
    let (rules, mut request) = (Rules::built_in(), OrderRequest::new("attack-move", &[1, 2]));
    assert!(request.command(&rules).unwrap_err().contains("takes `to`"));
    request.to = Some([f64::NAN, 1.0]);
    assert!(request.command(&rules).unwrap_err().contains("finite"));
    (request.to, request.queued) = (Some([3.0, 4.5]), true);
    let json = r#"{"order": "attack-move", "units": "1-2", "to": [3, 4.5], "queued": true}"#;
    assert_eq!(request.command(&rules).unwrap(), parse_command(json, &rules).unwrap());
}

#[test]
fn a_recipe_reads_files_from_memory() {
    let file = |name: &str| {
        let path = format!("{}/../games/frontier/{name}", env!("CARGO_MANIFEST_DIR"));
        (format!("packed/./{name}").into(), std::fs::read(path).unwrap())
    };
    let mut packed = Recipe::new("packed/scenario.toml");
    packed.files =
        FileSource::in_memory(["scenario.toml", "rules.toml", "highlands.tmx", "ground.tsx"].map(file).into());
    let on_disk = Recipe::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../games/frontier/scenario.toml"));
    assert_eq!(packed.prepare().unwrap().0.id().unwrap(), on_disk.prepare().unwrap().0.id().unwrap());
}
