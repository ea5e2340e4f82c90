//! Arbitrary commands, under any rules within the limits.

use phalanx_engine::{
    EventStatus, Forecast, MatchSetup, PlayerId, Rng, Turn, Vectors, Workers,
    math::Fx,
    rewind::{Claim, Time},
    wire,
};
use phalanx_rts::{
    AbilityId, AimedWeapon, CREEPS, Command, Event, Map, NEWEST_REVISION, Order, Point, ResearchId, Rules, Setup,
    Shape, Target, UnitId, UnitTypeId,
};
use proptest::{collection, prelude::*, sample::select};

use super::{helpers::*, trial::shape};

/// The wire allows points that no position gives.
fn any_point() -> impl Strategy<Value = Point> {
    let part = || prop_oneof![16 => 0..760u32, 1 => any::<u32>(), 1 => Just(u32::MAX)];
    (part(), part()).prop_map(|parts| wire::decode(&postcard::to_stdvec(&parts).unwrap()).unwrap())
}

fn any_command() -> impl Strategy<Value = (PlayerId, Command)> {
    let id = || prop_oneof![16 => 0..70u32, 3 => (1 << 21)..(1 << 21) + 70u32, 1 => any::<u32>()];
    let kind = || prop_oneof![19 => 0..7u8, 1 => any::<u8>()].prop_map(UnitTypeId);
    let order = prop_oneof![
        2 => any_point().prop_map(Order::Move),
        2 => any_point().prop_map(Order::AttackMove),
        2 => id().prop_map(|id| Order::Attack(UnitId(id))),
        1 => select(&[Order::Stop, Order::Hold][..]),
        1 => any_point().prop_map(Order::Patrol),
        3 => any_point().prop_map(Order::Gather),
        12 => (kind(), any_point()).prop_map(|(kind, at)| Order::Build(kind, at)),
        4 => kind().prop_map(Order::Train),
        2 => proptest::option::of(0..3u8).prop_map(Order::Cancel),
        1 => any_point().prop_map(Order::Rally),
        4 => (any_point(), 0..40u32, prop_oneof![9 => 0..150u32, 1 => any::<u32>()], any::<u8>())
            .prop_map(|(aim, attack, turn, part)| Order::AimedShot(aim, Claim::new(attack, Time::new(turn, part)))),
        3 => any_point().prop_map(Order::Teleport),
        6 => prop_oneof![kind(), (7..13u8).prop_map(UnitTypeId)].prop_map(Order::Stance),
    ];
    (0..4u8, collection::vec(id(), 0..60), order, any::<bool>()).prop_map(|(player, ids, order, queued)| {
        let (player, mut command) = command(player, ids, order);
        command.queued = queued;
        (player, command)
    })
}

/// Values at the ends of their limits as often as between them.
fn length(low: i32, high: i32) -> impl Strategy<Value = Fx> {
    prop_oneof![Just(low), Just(high), low..high].prop_map(Fx::from_bits)
}

/// The keys that units and buildings share.
fn any_keys() -> impl Strategy<Value = String> {
    let (hp, damage) = (select(&[1, 500, 500, 1_000_000_000][..]), select(&[0, 0, 1, 1, 40, 1_000_000_000][..]));
    let weapon =
        (length(0, 32 << 16), length(0, 32 << 16), length(0, 60 << 16), length(0, 16 << 16), any::<[bool; 2]>());
    (hp, damage, weapon, 0..40, length(1, 3 << 16)).prop_map(
        |(hp, damage, (range, sight, reload, splash, has), cost, time)| {
            let splash = if has[0] && damage > 0 { splash } else { Fx::ZERO };
            let speed = if has[1] && damage > 0 && reload >= Fx::ONE { 3 } else { 0 };
            format!(
                "hp = {hp}\ndamage = {damage}\nrange = {}\nsight = {sight}\nreload = {reload}\nsplash = {splash}\n\
             projectile_speed = {speed}\ncost = {{ ore = {cost} }}\nbuild_time = {time}\nsupply = 1\n",
                range.min(sight)
            )
        },
    )
}

/// Gives each unit and building an aimed weapon, and a stance: smaller and slower, or open.
fn with_abilities(mut rules: Rules, range: Fx, window: Fx) -> Rules {
    for index in 0..6 {
        let (mut weapon, stance) = (AimedWeapon::new(20, range, Fx::HALF), UnitTypeId(rules.types.len() as u8));
        (weapon.window, weapon.rewind_shooter) = (window, index % 2 == 0);
        weapon.projectile_speed = Fx::from_int(if index % 3 == 2 { 9 } else { 0 });
        let unit = &mut rules.types[index];
        (unit.aimed, unit.stance_time) = (Some(weapon), Fx::ZERO);
        unit.teleport = Rules::range().types[1].teleport.filter(|_| unit.is_unit());
        let mut other = unit.clone();
        (unit.stances, other.stances) = (vec![stance], vec![UnitTypeId(index as u8)]);
        (other.name, other.open) = (format!("stance of {}", unit.name), unit.is_building());
        if let Shape::Unit { radius } = &mut other.shape {
            *radius = (Fx::from_int((*radius - Fx::HALF).ceil()) - Fx::ratio(1, 4)).max(Fx::ratio(1, 4));
        }
        rules.types.push(other);
    }
    rules
}

fn any_rules() -> impl Strategy<Value = Rules> {
    let abilities = proptest::option::weighted(0.7, (length(1 << 16, 64 << 16), length(0, 1 << 16)));
    (plain_rules(), abilities).prop_map(|(rules, abilities)| match abilities {
        Some((range, window)) => with_abilities(rules, range, window),
        None => rules,
    })
}

/// Three types of unit, three of building, and a deposit.
fn plain_rules() -> impl Strategy<Value = Rules> {
    let speed = prop_oneof![1 => Just(Fx::ZERO), 9 => length(1 << 13, 32 << 16), 9 => Just(Fx::from_int(9))];
    let units = collection::vec((prop_oneof![length(1 << 14, 3 << 16), Just(Fx::HALF)], speed, any_keys()), 3);
    (units, collection::vec((1..=8, any_keys()), 3), any::<bool>()).prop_map(|(units, buildings, fog)| {
        let mut text = format!("fog = {fog}\nmax_supply = 40\n[resources.ore]\nstart = 300\n");
        for (number, (radius, speed, keys)) in units.into_iter().enumerate() {
            text += &format!("[units.u{number}]\nradius = {radius}\nspeed = {speed}\n{keys}");
            if speed > Fx::ZERO {
                text += "builds = [\"b0\", \"b1\", \"b2\"]\ngathers = { ore = 7 }\ngather_time = 0.2\n";
            }
        }
        for (number, (size, keys)) in buildings.into_iter().enumerate() {
            text += &format!("[buildings.b{number}]\nsize = {size}\n{keys}provides = 30\ndepot = true\n");
            text += "trains = [\"u0\", \"u1\", \"u2\"]\n";
        }
        Rules::from_toml(&(text + "[deposits.vein]\nsize = 2\nresource = \"ore\"\namount = 30\n")).unwrap()
    })
}

/// Open at the top, for large units to start on, and ever more cluttered towards the bottom.
fn cluttered(seed: u64) -> Map {
    let (mut map, mut rng) = (open(47, 50), Rng::new(seed));
    for cell in cells(0..47, 32..50) {
        map.set_walkable(cell, rng.between(0, 36) > cell.y - 32);
    }
    map
}

fn three_bases(rules: Rules, seed: u64, rate: u32) -> MatchSetup<Setup> {
    let mut armies = Vec::new();
    for (player, x) in [(0, 8.3), (1, 23.3), (2, 38.3)] {
        let count = if rules.types[usize::from(player)].radius() > Fx::ONE { 2 } else { 12 };
        armies.push(army(player, &format!("u{player}"), count, (x, 16.9)));
        armies.extend([army(player, &format!("b{player}"), 1, (x, 4.0)), deposit("vein", (x, 30.0))]);
    }
    let mut setup = setup(cluttered(seed), rules, armies, rate);
    setup.seed = seed;
    setup
}

/// All the ore: in stocks, deposits, loads and queues. Only what is trained, built or dropped leaves it.
fn ore(game: &Match) -> i64 {
    let (world, rules) = (game.world(), &game.setup.game.rules);
    let queues = world.units().filter_map(|it| world.production(game.sim.context(), it.id)).flat_map(|it| it.queue);
    (0..3).map(|player| i64::from(game.player(player).stock[0])).sum::<i64>()
        + world.deposits().map(|it| i64::from(it.hp)).sum::<i64>()
        + world.units().filter_map(|it| it.load).map(|it| i64::from(it.amount)).sum::<i64>()
        + queues.map(|kind| i64::from(kind.cost(rules)[0])).sum::<i64>()
}

proptest! {
    #![proptest_config(crate::cases(160))]

    /// Overflow checks are on, so a release build would do the same. The sample `chaos` compares the two directly.
    #[test]
    fn any_commands_keep_the_state_sound_the_ore_counted_and_peers_equal(
        rules in any_rules(),
        (seed, rate, revision) in (any::<u64>(), select(&[5, 5, 5, 7, 20, 120][..]), 1..=NEWEST_REVISION),
        script in collection::vec((collection::vec(any_command(), 0..8), 1..12), 25),
    ) {
        let setup = in_revision(revision, three_bases(rules, seed, rate));
        let (mut game, scalar) = (Match::start(&setup), Workers::new(1, Vectors::Off).unwrap());
        for (commands, turns) in script {
            let mut peer = Match::with_workers(&setup, &scalar);
            peer.sim.restore(&game.sim.snapshot().unwrap()).unwrap();
            prop_assert!(peer.world() == game.world(), "a value that this revision does not store has changed");
            peer.queued = wire::decode(&postcard::to_stdvec(&commands).unwrap()).unwrap();
            prop_assert_eq!(&peer.queued, &commands);
            let may_cancel = commands.iter().any(|(_, command)| command.order == Order::Cancel(None));
            game.queued = commands;
            for _ in 0..turns {
                if game.sim.is_over() {
                    return Ok(());
                }
                let mut expected = ore(&game);
                game.run(1);
                prop_assert_eq!(peer.step(), game.sim.hash());
                let mut refundable = 0;
                for event in game.sim.events() {
                    match event {
                        Event::Spawned(unit) => expected -= i64::from(setup.game.rules[unit.unit_type].cost[0]),
                        Event::Died(unit) if unit.finished => expected -= unit.load.map_or(0, |it| i64::from(it.amount)),
                        Event::Died(site) if may_cancel => refundable += i64::from(setup.game.rules[site.unit_type].cost[0]),
                        _ => {}
                    }
                }
                prop_assert!((expected..=expected + refundable).contains(&ore(&game)), "{} for {expected}", ore(&game));
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::cases(40))]

    #[test]
    fn any_guesses_leave_the_hashes_and_the_events_of_a_straight_run(
        rules in any_rules(),
        (seed, revision) in (any::<u64>(), 1..=NEWEST_REVISION),
        script in collection::vec((collection::vec(any_command(), 0..4), any::<bool>(), 0..6u32), 60),
    ) {
        let setup = in_revision(revision, three_bases(rules, seed, 5));
        let ([mut straight, mut ahead], mut forecast) = ([(); 2].map(|()| Match::start(&setup).sim), Forecast::default());
        let turn = |number: u32, is_guess: bool| {
            let index = |(_, is_foreseen, _): &(_, bool, _)| number as usize + usize::from(is_guess && !is_foreseen);
            let commands = script.get(number as usize).and_then(|entry| script.get(index(entry)));
            Turn::new(number, commands.map(|(commands, ..)| commands.clone()).unwrap_or_default())
        };
        for (number, (.., depth)) in (0..).zip(&script) {
            if straight.is_over() {
                break;
            }
            forecast.predict(&mut ahead, &Vec::from_iter((number..number + depth).map(|it| turn(it, true)))).unwrap();
            forecast.clear_events();
            prop_assert_eq!(forecast.confirm(&mut ahead, &turn(number, false)).unwrap(), straight.step(&turn(number, false)).unwrap());
            let told = forecast.events().iter().map(|update| update.event.clone()).collect::<Vec<_>>();
            prop_assert!(told.len() == straight.events().len() && straight.events().iter().all(|it| told.contains(it)));
            prop_assert!(forecast.events().iter().all(|it| matches!(it.status, EventStatus::Certain | EventStatus::Confirmed(_))));
        }
    }
}

/// Orders of every kind for the units of `frontier`.
fn any_frontier_command() -> impl Strategy<Value = (PlayerId, Command)> {
    let id = || (0..110u32).prop_map(UnitId);
    let target = prop_oneof![Just(Target::None), any_point().prop_map(Target::Point), id().prop_map(Target::Unit)];
    let order = prop_oneof![
        3 => any_command().prop_map(|(_, command)| command.order),
        2 => any_point().prop_map(Order::AttackMove),
        1 => (0..34u8).prop_map(|kind| Order::Train(UnitTypeId(kind))),
        2 => (0..10u8).prop_map(|research| Order::Research(ResearchId(research))),
        8 => (0..8u8, target).prop_map(|(ability, target)| Order::Cast(AbilityId(ability), target)),
        10 => id().prop_map(Order::Enter),
        1 => any_point().prop_map(Order::Unload),
        3 => id().prop_map(Order::Repair),
    ];
    (0..2u8, collection::vec(0..110u32, 0..80), order, 0..8u8).prop_map(|(player, ids, order, style)| {
        let (player, mut command) = command(player, ids, order);
        (command.queued, command.formation) = (style == 0, style % 4 == 1);
        (player, command)
    })
}

/// Both players have every type of `frontier`, on uneven ground.
fn frontier(seed: u64, rate: u32) -> MatchSetup<Setup> {
    let text = include_str!("../../../games/frontier/rules.toml")
        .replace("start = 1", "start = 91")
        .replace("time = 3", "time = 0.3");
    let (rules, mut map, mut armies) = (Rules::from_toml(&text).unwrap(), open(47, 50), Vec::new());
    shape(&mut map, 0..16, 22..28, |ground| ground.water = true);
    shape(&mut map, 16..26, 22..28, |ground| ground.speed = 50);
    shape(&mut map, 24..28, 20..30, |ground| ground.blocks_sight = true);
    shape(&mut map, 34..47, 22..28, |ground| ground.height = 2);
    shape(&mut map, 32..34, 23..27, |ground| ground.height = 1);
    map.block_cliffs();
    for (player, y) in [(0, 5.0), (1, 44.0)] {
        let buildings = rules.types.iter().filter(|kind| kind.is_building()).enumerate();
        armies.extend(
            buildings.map(|(nth, kind)| {
                army(player, &kind.name, 1, (3.0 + 5.0 * (nth / 2) as f64, y + [-2.0, 3.0][nth % 2]))
            }),
        );
        let units = rules.types.iter().filter(|kind| kind.is_unit());
        armies.extend(units.map(|kind| army(player, &kind.name, 2, (23.0, 12.0 + y / 2.0))));
    }
    armies.extend([army(CREEPS.0, "ogre", 3, (40.0, 25.0)), deposit("mine", (4.0, 16.0))]);
    let mut setup = setup(map, rules, armies, rate);
    setup.seed = seed;
    setup
}

proptest! {
    #![proptest_config(crate::cases(24))]

    #[test]
    fn any_commands_in_frontier_keep_the_state_sound_through_snapshots_and_rollbacks(
        (seed, rate) in (any::<u64>(), select(&[5, 5, 7, 20][..])),
        script in collection::vec((collection::vec(any_frontier_command(), 0..10), 1..10), 40),
    ) {
        let setup = frontier(seed, rate);
        let ([mut game, mut ahead], mut forecast) = ([(); 2].map(|()| Match::start(&setup)), Forecast::default());
        for (nth, (commands, turns)) in script.iter().enumerate() {
            let mut peer = Match::with_workers(&setup, &Workers::new(1, Vectors::Off).unwrap());
            peer.sim.restore(&game.sim.snapshot().unwrap()).unwrap();
            prop_assert!(peer.world() == game.world(), "a value that is not stored has changed");
            peer.queued = wire::decode(&postcard::to_stdvec(commands).unwrap()).unwrap();
            game.queued.clone_from(commands);
            for _ in 0..*turns {
                if game.sim.is_over() {
                    return Ok(());
                }
                let (number, wrong) = (game.sim.next_turn(), &script[(nth + 1) % script.len()].0);
                forecast.predict(&mut ahead.sim, &[Turn::new(number, wrong.clone()), Turn::empty(number + 1)]).unwrap();
                let hash = forecast.confirm(&mut ahead.sim, &Turn::new(number, game.queued.clone())).unwrap();
                forecast.clear_events();
                game.run(1);
                prop_assert_eq!([peer.step(), hash], [game.sim.hash(); 2]);
            }
        }
    }
}
