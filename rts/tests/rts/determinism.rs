//! The same setup and turns give the same hashes, whatever else differs.

use std::collections::BTreeSet;

use phalanx_engine::{
    Game, MatchSetup, Rng, Vectors, Workers,
    math::Fx,
    rewind::{Claim, Time},
    state::{self, StateHash},
};
use phalanx_rts::{Cell, Map, Order, Query, RouteFinder, Rules, Setup, UnitId, World};

use super::helpers::*;

fn battle(side: u32, players: u8, units: u32) -> MatchSetup<Setup> {
    let game = Setup::battle(Map::generate(side, 3).unwrap(), Rules::built_in(), players, units).unwrap();
    MatchSetup::new::<World>(players, game)
}

/// Each player first charges the middle, then gives every kind of order in turn. They depend on the turn alone.
fn play(game: &mut Match, turns: u32) -> Vec<StateHash> {
    let players = game.setup.terms.players;
    let (side, units) = (game.setup.game.map.width(), game.setup.game.armies.iter().map(|army| army.count).sum());
    let step = |_| {
        let (turn, each) = (game.sim.next_turn(), units / u32::from(players));
        let mut rng = Rng::new(turn.into());
        for player in (0..players).filter(|_| turn % 4 == 0) {
            let first = u32::from(player) * each + rng.below(each);
            let (squad, at) =
                (first..first + 1 + rng.below(each / 12), [(); 2].map(|()| rng.below(side).into()).into());
            match turn / 4 % 8 {
                _ if turn == 0 => game.order(player, 0..units, charge((f64::from(side / 2), f64::from(side / 2)))),
                1 => game.order(player, squad, go(at)),
                2 => game.order(player, squad, Order::Attack(UnitId((first + each) % units))),
                3 => game.order(player, squad, Order::Hold),
                4 => game.order(player, squad, Order::Stop),
                5 => game.order(player, squad, charge(at)),
                _ => game.order(player, squad, charge((f64::from(side / 2), f64::from(side / 2)))),
            }
        }
        game.step()
    };
    (0..turns).map(step).collect()
}

fn other_workers() -> impl Iterator<Item = Workers> {
    let settings = [(2, Vectors::Auto), (3, Vectors::Auto), (7, Vectors::Auto), (3, Vectors::Off)];
    settings.into_iter().map(|(threads, vectors)| Workers::new(threads, vectors).unwrap())
}

/// If this fails, old replays no longer play. A change in behaviour needs a new revision.
#[test]
fn a_battle_with_every_order_has_its_golden_hash() {
    let mut game = Match::start(&in_revision(1, battle(96, 3, 600)));
    let hashes = play(&mut game, 800);
    assert!(game.world().units_alive() < 400);
    assert_eq!(state::hash(&hashes).unwrap().to_string(), "e59a7ea3a039e2d8");

    let mut scalar = Match::with_workers(&game.setup, &Workers::new(1, Vectors::Off).unwrap());
    assert_eq!(play(&mut scalar, 300), hashes[..300]);
    assert!(scalar.world().units_alive() < 600);
}

#[test]
fn threads_and_vectors_change_nothing() {
    // Enough for three bands of the grid, and packed so that they fight from the start.
    let corners = [(95.0, 95.0), (160.0, 95.0), (95.0, 160.0), (160.0, 160.0)];
    let mix = [("tank", 200), ("soldier", 4000), ("knight", 2300)];
    let armies = (0..).zip(corners).flat_map(|(player, at)| mix.map(|(name, count)| army(player, name, count, at)));
    let setup = setup(Map::generate(256, 1).unwrap(), rules(), armies.collect(), 20);
    let mut game = Match::start(&setup);
    let expected = play(&mut game, 24);
    assert!((25_000..25_990).contains(&game.world().units_alive()), "{}", game.world().units_alive());
    for workers in other_workers() {
        // Scalar code is slow in a debug build, and the golden battle covers it at length.
        let turns = if workers.vectors() == Vectors::Off { 4 } else { 24 };
        assert_eq!(play(&mut Match::with_workers(&setup, &workers), turns), expected[..turns as usize], "{workers:?}");
    }
}

#[test]
fn reading_changes_nothing() {
    let setup = battle(64, 2, 200);
    let (mut quiet, mut curious) = (Match::start(&setup), Match::start(&setup));
    let mut finder = RouteFinder::new(&setup.game.map);
    for _ in 0..200 {
        let world = curious.world();
        assert!(world.units().all(|unit| world.unit(unit.id) == Some(unit)));
        assert_eq!(setup.terms.seats().map(|seat| world.units_of(seat)).sum::<u32>(), world.units_alive());
        for (seat, unit) in setup.terms.seats().zip(world.units()) {
            let context = curious.sim.context();
            assert!(
                world.can_see(context, unit.player, unit.id)
                    && world.fog(unit.player).unwrap().shows(unit.position, Fx::ONE)
            );
            assert!(world.find(Query::near(unit.position, Fx::ONE)).count() > world.remembered(seat).count());
            assert!(
                world.projectiles(context).all(|it| it.turns_left > 0) && world.production(context, unit.id).is_none()
            );
        }
        assert!(world.routes_pending() <= curious.busy());
        let ends: Vec<Cell> = world.units().map(|unit| Cell::of(unit.position)).collect();
        assert!(finder.walk(ends[0], ends[ends.len() - 1]).is_some());
        assert!(curious.sim.snapshot().is_ok() && curious.sim.sections().count() > 0);
        curious.assert_sound();
        assert_eq!(play(&mut curious, 1), play(&mut quiet, 1));
    }
    assert!(quiet.world().units_alive() < 200);
}

#[test]
fn of_equidistant_targets_the_lowest_id_is_struck() {
    let offsets = [(3, 4), (-5, 0), (0, 5), (4, -3), (-3, -4), (5, 0), (0, -5), (-4, 3), (4, 3), (-3, 4), (3, -4)];
    for workers in other_workers() {
        for first in 0..offsets.len() {
            let ring = offsets.iter().cycle().skip(first).take(offsets.len());
            let enemies = ring.map(|(x, y)| army(1, "dummy", 1, (f64::from(*x) + 16.5, f64::from(*y) + 16.5)));
            let armies = [army(0, "soldier", 1, (16.5, 16.5))].into_iter().chain(enemies).collect();
            let mut game = Match::with_workers(&setup(open(32, 32), rules(), armies, 20), &workers);
            game.run(1);
            assert_eq!(game.unit(0).target, Some(UnitId(1)), "with {:?} first", offsets[first]);
        }
    }
}

#[test]
fn units_on_one_point_part_alike_everywhere() {
    // So fast that all of them reach the point in one turn, before they can feel each other.
    let rules = rules_with("dart", "radius = 0.25\nspeed = 32\nhp = 1\ndamage = 0\nrange = 0\nreload = 0");
    let setup = setup(open(32, 32), rules, vec![army(0, "dart", 40, (16.5, 16.5))], 5);
    let heap = |workers: &Workers| {
        let mut game = Match::with_workers(&setup, workers);
        for id in 0..40 {
            game.order(0, [id], go((16.5, 16.5)));
        }
        game.run(1);
        assert!(game.places().iter().all(|at| distance(*at, (16.5, 16.5)) < 0.01));
        game.settle(200);
        assert!(game.tightest() > 0.75, "{}", game.tightest());
        game.sim.hash()
    };
    let expected = heap(&Workers::single());
    for workers in other_workers() {
        assert_eq!(heap(&workers), expected, "{workers:?}");
    }
}

#[test]
fn nothing_survives_between_matches() {
    let (setup, workers) = (battle(64, 2, 200), Workers::new(2, Vectors::Auto).unwrap());
    let first = play(&mut Match::with_workers(&setup, &workers), 150);
    let (mut second, mut beside) =
        (Match::with_workers(&setup, &workers), Match::with_workers(&battle(200, 3, 2100), &workers));
    for hash in first {
        play(&mut beside, 1);
        assert_eq!(play(&mut second, 1), [hash]);
    }
}

/// More separate orders than one turn has the budget to route.
fn with_routes_pending() -> Match {
    let mut game = Match::start(&battle(256, 2, 400));
    for (id, player) in (0..400).map(|id| (id, (id / 200) as u8)) {
        let far = if player == 0 { 250.0 } else { 5.0 };
        game.order(player, [id], charge((far, f64::from(id % 200))));
    }
    game.run(2);
    assert!(game.world().routes_pending() > 200);
    game
}

#[test]
fn a_cold_context_carries_on_while_routes_are_pending() {
    let mut warm = with_routes_pending();
    while warm.world().routes_pending() > 0 {
        let mut cold = Match::start(&warm.setup);
        cold.sim.restore(&warm.sim.snapshot().unwrap()).unwrap();
        assert_eq!(play(&mut cold, 10), play(&mut warm, 10));
        assert!(warm.sim.next_turn() < 100, "the routes are never found");
    }
}

#[test]
fn an_abandoned_future_leaves_no_trace() {
    let setup = battle(128, 2, 300);
    let (mut straight, mut rewinding) = (Match::start(&setup), Match::start(&setup));
    for round in 0..25 {
        let snapshot = rewinding.sim.snapshot().unwrap();
        for squad in 0..6 {
            rewinding.order(round % 2, squad * 50..squad * 50 + 40, go((round.into(), 100.0)));
        }
        play(&mut rewinding, 6);
        rewinding.sim.restore(&snapshot).unwrap();
        assert_eq!(play(&mut rewinding, 13), play(&mut straight, 13));
    }
}

/// Returns the paths that it changed.
fn change_each_number(game: &mut Match) -> BTreeSet<String> {
    let (world, hash, snapshot) = (game.world().clone(), game.sim.hash(), game.sim.snapshot().unwrap());

    // Against a state with nothing in it, a diff lists every path.
    let paths = state::diff(&Some(&world), &None, usize::MAX).unwrap().into_iter().map(|difference| difference.path);
    let mut changed = BTreeSet::new();
    for path in paths.filter_map(|path| Some(path.strip_prefix("state.")?.to_owned())) {
        let Ok(nudged) = state::nudge(&world, &path) else { continue };
        assert_ne!(state::hash(&nudged).unwrap(), hash, "{path}");
        let named: Vec<String> = state::diff(&world, &nudged, 9).unwrap().into_iter().map(|it| it.path).collect();
        assert_eq!(named, [path.as_str()]);
        changed.insert(path.clone());
        game.sim.inject_fault(&path).unwrap();
        if !game.sim.is_damaged() {
            game.run(20);
        }
        game.sim.restore(&snapshot).unwrap();
    }
    changed
}

#[test]
fn a_change_to_any_number_moves_the_hash_and_is_named_and_is_safe_to_run() {
    let armies = vec![
        army(0, "worker", 3, (5.0, 5.0)),
        army(0, "tank", 1, (17.5, 5.5)),
        army(1, "knight", 2, (24.5, 5.5)),
        army(0, "base", 1, (4.0, 12.0)),
        deposit("mine", (8.5, 2.5)),
    ];
    let mut game = Match::new(divided(48, 32, 20..22, &[(25, 4)]), armies);
    game.order(0, [0], Order::Gather(point((8.5, 2.5))));
    game.order(0, [1], build("house", (10.0, 8.0)));
    game.order(0, [2], Order::Patrol(point((30.0, 28.0))));
    game.order(0, [6], Order::Train(kind("worker")));
    game.order(0, [6], Order::Rally(point((9.0, 9.0))));
    game.order(1, [4], Order::Attack(UnitId(3)));
    game.order(1, [5], Order::Hold);
    game.run(84);
    game.run_until(60, |game| game.world().projectiles(game.sim.context()).count() > 0);
    let mut changed = change_each_number(&mut game);

    let text = Rules::RANGE_TOML.replace("reload = 0.25", "reload = 1\nwindow = 0.1\nammo = 9");
    let slow = "[units.archer]\nradius = 0.5\nspeed = 0\nhp = 9\naimed = { damage = 1, range = 30, reload = 1, projectile_speed = 30 }";
    let armies =
        vec![army(0, "sniper", 1, (2.5, 2.5)), army(0, "archer", 1, (2.5, 6.5)), army(1, "runner", 2, (12.5, 4.5))];
    let mut range = Match::start(&setup(open(16, 16), Rules::from_toml(&(text + slow)).unwrap(), armies, 20));
    for id in 0..2 {
        range.order(0, [id], Order::AimedShot(point((12.5, 4.5)), Claim::new(2 * id, Time::at(0))));
    }
    range.order(1, [2], go((12.5, 14.5)));
    range.order(1, [3], Order::Teleport(point((9.5, 4.5))));
    range.run(2);
    changed.extend(change_each_number(&mut range));

    let keys = "[factions.only]\n[research.r]\ntime = 0.05\n[statuses.s]\nshield = 5\ndamage = 1\n\
        [abilities.a]\ntarget = \"point\"\nrange = 20\nradius = 2\nenergy = 1\ncooldown = 9\n\
        effects = [{ status = \"s\", time = 9 }, { reveal = 3, time = 9 }, { spawn = \"walker\", count = 1, time = 9 }]\n\
        [units.mage]\nradius = 0.5\nspeed = 4\nhp = 9\nenergy = 9\nturn_rate = 720\ncloaked = true\ncarries = 1\nabilities = [\"a\"]\n\
        [buildings.lab]\nsize = 1\nhp = 9\nresearches = [\"r\"]";
    let armies = [(0, "mage", 2.5), (0, "walker", 3.5), (0, "lab", 6.5), (1, "walker", 12.5)];
    let armies = armies.map(|(player, name, x)| army(player, name, 1, (x, 2.5)));
    let mut magic = super::trial::trial_on(open(16, 16), &format!("fog = true\n{keys}"), armies.into());
    magic.order(0, [0], magic.cast("a", phalanx_rts::Target::Point(point((12.5, 2.5)))));
    magic.order(0, [1], Order::Enter(UnitId(0)));
    magic.order(0, [2], Order::Research(phalanx_rts::ResearchId(0)));
    magic.run(20);
    changed.extend(change_each_number(&mut magic));

    let unchanged: Vec<&str> = game
        .sim
        .sections()
        .map(|(name, _)| name)
        .filter(|it| !changed.iter().any(|path| path.starts_with(it)))
        .collect();
    assert_eq!(unchanged, ["outcome", "logic"], "only fields without a number in these matches can be left");
}

#[test]
fn threads_that_share_the_hashing_and_the_saving_give_the_same_sections_and_bytes() {
    let setup = setup(open(300, 300), rules(), vec![army(0, "soldier", 70_000, (150.0, 150.0))], 20);
    // So many groups make a section whose bytes the hash keeps for the saving.
    let orders = Vec::from_iter((0..400).map(|id| command(0, [id], go((9.0, 9.0)))));
    let mut alone = Match::start(&setup);
    alone.queued = orders.clone();
    alone.step();
    assert!(alone.sim.state_size() > 3 << 20, "three threads need 3 MiB");
    for threads in [1, 2, 3] {
        let (mut shared, mut bytes) =
            (Match::with_workers(&setup, &Workers::new(threads, Vectors::Auto).unwrap()), vec![7]);
        shared.queued = orders.clone();
        assert_eq!(shared.step(), alone.sim.hash());
        assert!(shared.sim.sections().eq(alone.sim.sections()));
        shared.sim.encode_state(&mut bytes);
        assert!(bytes == state::encode(alone.world()).unwrap());
    }
}

#[test]
fn a_setup_of_a_later_revision_is_refused_also_inside_another_game() {
    let mut setup = battle(64, 2, 20);
    setup.revision = 7;
    assert!(World::start(&setup, &Workers::single()).is_ok());
    setup.game.revision = 3;
    crate::assert_says(
        World::start(&setup, &Workers::single()).err().unwrap(),
        "revisions 1 to 2 of phalanx-rts, not 3",
    );
}
