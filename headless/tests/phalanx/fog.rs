//! What a team has not seen does not change what it observes.

use phalanx::{
    DirectMatch,
    bots::View,
    engine::{
        MatchSetup, PlayerId, Rng, Workers,
        math::{Fx, Vec2},
        rts::{
            Army, Cell, Command, Event, Map, NEUTRAL, NEWEST_REVISION, Order, Point, Rules, Selection, Setup, Target,
            TargetKind, Unit, UnitId, World,
        },
    },
};

const SIDE: i32 = 128;
const WATCHER: PlayerId = PlayerId(0);
const HIDDEN: PlayerId = PlayerId(1);

fn rules() -> Rules {
    let text =
        Rules::BUILT_IN_TOML.replace("start = 100", "start = 100000").replace("max_supply = 200", "max_supply = 900");
    let text = text.replace("[units.knight]", "[units.knight]\nteleport = { range = 24, reload = 1 }");
    let mut rules = Rules::from_toml(&text).unwrap();
    for unit in &mut rules.types {
        (unit.build_time, unit.provides) = (unit.build_time.map(|_| Fx::ONE), 20 * unit.provides);
    }
    rules
}

fn start(revision: u32, seed: u64, armies: Vec<Army>, rules: Rules, map: Map) -> DirectMatch {
    let mut setup = MatchSetup::new::<World>(2, Setup::new(map, rules, armies));
    (setup.revision, setup.game.revision, setup.seed) = (revision, revision, seed);
    DirectMatch::start(&setup, &Workers::single()).unwrap()
}

/// The watcher is in a corner, and the hidden player somewhere that `secret` picks.
fn two_bases(revision: u32, seed: u64, secret: &mut Rng) -> DirectMatch {
    let mut armies = Vec::new();
    for (player, at) in
        [(WATCHER, Vec2::from_ints(14, 14)), (HIDDEN, Vec2::from_ints(secret.between(60, 90), secret.between(60, 90)))]
    {
        let types = [("base", 1), ("barracks", 1), ("factory", 1), ("worker", 6), ("knight", 6), ("soldier", 20)];
        armies.extend(types.map(|(name, count)| Army::new(player, name, count, at)));
        armies.push(Army::new(NEUTRAL, "mine", 1, at + Vec2::from_ints(9, 0)));
    }
    start(revision, seed, armies, rules(), Map::generate(SIDE as u32, seed).unwrap())
}

/// Likewise, with every type of `frontier` on uneven ground.
fn two_frontiers(revision: u32, seed: u64, secret: &mut Rng) -> DirectMatch {
    let text = include_str!("../../../games/frontier/rules.toml")
        .replace("start = 1", "start = 1000")
        .replace("time = 3", "time = 0.3");
    let rules =
        Rules::from_toml(&text.replace("max_supply = 120", "max_supply = 900").replace("range = 24", "range = 2"))
            .unwrap();
    let (mut map, mut armies) = (Map::open(SIDE as u32, SIDE as u32).unwrap(), Vec::new());
    for cell in (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| Cell::new(x, y))) {
        let (mut ground, patch) = (map.ground(cell), (cell.x / 3 * 7 + cell.y / 3 * 11) % 13);
        (ground.height, ground.blocks_sight, ground.speed) =
            (u8::from(patch == 0), patch == 1, if patch == 2 { 50 } else { 100 });
        map.set_ground(cell, ground);
    }
    for (player, at) in [
        (WATCHER, Vec2::from_ints(14, 14)),
        (HIDDEN, Vec2::from_ints(secret.between(80, 100), secret.between(80, 100))),
    ] {
        let types = rules.types.iter().filter(|kind| kind.resource().is_none());
        armies.extend(types.map(|kind| Army::new(player, &kind.name, 1 + u32::from(kind.is_unit()), at)));
        armies.push(Army::new(NEUTRAL, "mine", 1, at + Vec2::from_ints(12, 0)));
    }
    start(revision, seed, armies, rules, map)
}

/// Research, a cast, or an order that concerns a passenger or a repair, if the unit can do any of those.
fn any_special_order(view: &View, unit: &Unit, near: Point, rng: &mut Rng) -> Option<Order> {
    let (rules, friend) = (view.rules(), view.own[rng.below(view.own.len() as u32) as usize]);
    let kind = &rules[unit.unit_type];
    let mut orders = Vec::from_iter(kind.researches.iter().copied().map(Order::Research));
    orders.extend(kind.abilities.iter().map(|id| match rules[*id].target {
        TargetKind::Unit => Order::Cast(*id, Target::Unit(friend.id)),
        TargetKind::Point => Order::Cast(*id, Target::Point(near)),
        _ => Order::Cast(*id, Target::None),
    }));
    orders
        .extend(view.own.iter().find(|it| rules.can_carry(it.unit_type, unit.unit_type)).map(|it| Order::Enter(it.id)));
    orders.extend((kind.carries > 0).then_some(Order::Unload(near)));
    orders.extend(kind.repairs.then_some(Order::Repair(friend.id)));
    (!orders.is_empty() && rng.below(2) == 0).then(|| orders[rng.below(orders.len() as u32) as usize])
}

/// Any order that the player could give, to a point within `reach` of one of their units.
fn any_command(view: &View, reach: i32, rng: &mut Rng) -> Command {
    let leader = view.own[rng.below(view.own.len() as u32) as usize];
    let kin =
        view.own.iter().filter(|unit| unit.unit_type == leader.unit_type && (unit.id == leader.id || rng.below(3) > 0));
    let units = Selection::new(Vec::from_iter(kin.map(|unit| unit.id))).unwrap();
    let mut near = |reach: i32| {
        let offset = Vec2::from_ints(rng.between(-reach, reach), rng.between(-reach, reach));
        Point::near(leader.position + offset)
    };
    let (far, close, kind) = (near(reach), near(6), &view.rules()[leader.unit_type]);
    let order = match rng.below(8) {
        0..5 if !kind.trains.is_empty() => Order::Train(kind.trains[rng.below(kind.trains.len() as u32) as usize]),
        5 if kind.is_building() => Order::Cancel(None),
        _ if kind.is_building() => Order::Rally(far),
        0..4 if kind.is_worker() => Order::Build(kind.builds[rng.below(4) as usize], close),
        4 if kind.is_worker() => Order::Gather(close),
        0 if kind.teleport.is_some() => Order::Teleport(far),
        1 => Order::Patrol(far),
        2 => Order::Hold,
        3 | 4 => Order::AttackMove(far),
        _ => Order::Move(far),
    };
    let order = any_special_order(view, &leader, close, rng).unwrap_or(order);
    if rng.below(4) == 0 { Command::queued(units, order) } else { Command::new(units, order) }
}

/// Whether anything of the watcher's is so near to anything hidden that one may see the other. The first mine is the watcher's.
fn are_in_contact(game: &DirectMatch) -> bool {
    let (world, rules) = (game.world(), &game.setup().game.rules);
    let hidden = Vec::from_iter(world.units().filter(|unit| unit.player == HIDDEN).chain(world.deposits().skip(1)));
    let is_near = |a: &Unit, b: &Unit| {
        let [first, second] = [a, b].map(|unit| &rules[unit.unit_type]);
        (a.position - b.position)
            .is_within(first.sight.max(second.sight) + first.radius() + second.radius() + Fx::from_int(4))
    };
    world.units().filter(|unit| unit.player == WATCHER).any(|own| hidden.iter().any(|other| is_near(&own, other)))
}

fn observed(view: &View) -> String {
    let View { player, own, production, gear, enemies, enemy_buildings, deposits, projectiles, fog, events, .. } = view;
    let known = (player, own, production, gear, enemies, enemy_buildings, deposits, projectiles, fog, events);
    format!("{known:?} {:?} {:?}", view.tech, view.conditions)
}

/// Plays two matches that differ only in what the hidden player has and does. Returns the turns until contact, or else the
/// turn after which the watcher can tell them apart.
fn play_twins(two_bases: fn(u32, u64, &mut Rng) -> DirectMatch, revision: u32, seed: u64) -> Result<u32, u32> {
    let mut secrets = [1, 2].map(|stream| Rng::stream(seed, stream));
    let (mut games, mut rng) = (secrets.each_mut().map(|secret| two_bases(revision, seed, secret)), Rng::new(seed));
    for turn in 0..600 {
        let views = games.each_ref().map(|game| game.view(WATCHER));
        if games.iter().any(are_in_contact) {
            return Ok(turn);
        }
        if observed(&views[0]) != observed(&views[1]) {
            return Err(turn);
        }
        // A burst now and then exceeds the budgets, whose order of service must not tell either.
        let count = if turn % 97 == 50 { 300 } else { u32::from(turn % 4 == 0) };
        let commands = Vec::from_iter((0..count).map(|_| any_command(&views[0], SIDE, &mut rng)));
        for (game, secret) in games.iter_mut().zip(&mut secrets) {
            game.submit(HIDDEN, any_command(&game.view(HIDDEN), 8, secret));
            for command in &commands {
                game.submit(WATCHER, command.clone());
            }
            game.step().unwrap();
        }
    }
    Ok(600)
}

#[test]
fn two_worlds_that_differ_only_in_the_fog_look_alike_until_contact() {
    let turns = (0..40).map(|seed| {
        play_twins(two_bases, NEWEST_REVISION, seed).unwrap_or_else(|turn| panic!("seed {seed} leaks in turn {turn}"))
    });
    let total: u32 = turns.sum();
    assert!(total > 40 * 100, "contact comes too soon to test much: {total}");
    assert!((0..4).all(|seed| play_twins(two_bases, 1, seed).is_err()), "the test cannot see the leaks of revision 1");
}

#[test]
fn research_spells_and_passengers_in_the_fog_change_nothing_that_is_observed() {
    let turns = (0..12).map(|seed| {
        play_twins(two_frontiers, NEWEST_REVISION, seed)
            .unwrap_or_else(|turn| panic!("seed {seed} leaks in turn {turn}"))
    });
    let total: u32 = turns.sum();
    assert!(total > 12 * 100, "contact comes too soon to test much: {total}");
}

#[test]
fn a_cloaked_unit_that_casts_and_dies_in_plain_sight_changes_nothing_that_is_observed() {
    let watch = |to: (i32, i32)| {
        let ghost = "[units.ghost]\nradius = 0.5\nspeed = 4\nhp = 9\ncloaked = true\nabilities = [\"hurry\"]\n[statuses.quick]\ndamage = 9\n\
                     [abilities.hurry]\ntarget = \"none\"\neffects = [{ status = \"quick\", time = 1 }]";
        let rules = Rules::from_toml(&format!("{}\n{ghost}", Rules::BUILT_IN_TOML)).unwrap();
        let armies = [(WATCHER, "tower", 8), (HIDDEN, "ghost", 12), (HIDDEN, "house", 50)]
            .map(|(player, name, x)| Army::new(player, name, 1, Vec2::from_ints(x, 8)));
        let hurry = Order::Cast(rules.find_ability("hurry").unwrap(), Target::None);
        let mut game = start(NEWEST_REVISION, 0, armies.into(), rules, Map::open(64, 16).unwrap());
        for order in
            [hurry, Order::Move(Point::near(Vec2::from_ints(to.0, to.1)))].into_iter().skip(usize::from(to.0 > 20))
        {
            game.submit(HIDDEN, Command::new(Selection::new([UnitId(1)]).unwrap(), order));
        }
        Vec::from_iter((0..80).map(|_| game.step().map(|_| observed(&game.view(WATCHER))).unwrap()))
    };
    assert!(watch((8, 12)) == watch((60, 8)));
}

#[test]
fn fire_from_the_fog_does_not_name_its_attacker() {
    let watch = |gun: &str, decoys: u32| {
        let weapon = "radius = 0.5\nspeed = 0\nhp = 9\ndamage = 1\nrange = 20\nreload = 1\nprojectile_speed = 10";
        let rules =
            Rules::from_toml(&format!("{}\n[units.mortar]\n{weapon}\n[units.cannon]\n{weapon}", Rules::BUILT_IN_TOML));
        let armies = [(WATCHER, "base", 1, 8), (HIDDEN, "house", decoys, 56), (HIDDEN, gun, 1, 28)];
        let armies = armies.map(|(player, name, count, x)| Army::new(player, name, count, Vec2::from_ints(x, 8)));
        let mut game = start(NEWEST_REVISION, 0, armies.into(), rules.unwrap(), Map::open(64, 16).unwrap());
        Vec::from_iter((0..80).map(|_| game.step().map(|_| game.view(WATCHER)).unwrap()))
    };
    let (first, second) = (watch("mortar", 1), watch("cannon", 3));
    assert!(first.iter().map(observed).eq(second.iter().map(observed)));
    let hit = Event::Hit { attacker: UnitId::UNSEEN, target: UnitId(0), damage: 1 };
    assert!(first.iter().any(|view| view.events.contains(&hit)));
}
