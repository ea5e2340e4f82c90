//! Reading a world, and changing it from a game around it.

use phalanx_engine::{Game, PlayerId, Rng, Turn, Workers, math::Fx};
use phalanx_rts::{AreaIndex, Event, NEUTRAL, PerUnit, Query, Refusal, UnitId, UnitTypeId, World};

use super::helpers::*;

#[test]
fn queries_find_what_a_search_by_hand_finds() {
    let armies = [("soldier", 0), ("knight", 0), ("soldier", 1), ("house", 1)]
        .map(|(name, seat)| army(seat, name, 60, (30.0, 30.0)));
    let game = Match::new(open(64, 64), [&armies[..], &[deposit("mine", (30.0, 10.0))]].concat());
    let (world, mut rng) = (game.world(), Rng::new(1));
    let (index, mut found) = (AreaIndex::new(world.units()), 0);
    for _ in 0..300 {
        let [a, b] = [(); 2].map(|()| (f64::from(rng.between(-8, 140)) / 2.0, f64::from(rng.between(-8, 140)) / 2.0));
        let (radius, owner, name) = (rng.between(0, 20), PlayerId(rng.below(2) as u8), "soldier");
        let in_box = |(x, y): Place| (x - a.0) * (x - b.0) <= 0.0 && (y - a.1) * (y - b.1) <= 0.0;
        let in_disc =
            world.units().filter(|it| distance(place(it.position), a) <= f64::from(radius) && it.player == owner);
        let boxed = world.units().filter(|it| in_box(place(it.position)) && it.unit_type == kind(name));
        let cases = [
            (Query::near(vec2(a), Fx::from_int(radius)).owned_by(owner), in_disc.collect::<Vec<_>>()),
            (Query::between(vec2(a), vec2(b)).of_type(kind(name)), boxed.collect()),
        ];
        for (query, expected) in cases {
            let mut indexed: Vec<_> = index.find(query).copied().collect();
            indexed.sort_by_key(|unit| unit.id);
            assert_eq!((&world.find(query).collect::<Vec<_>>(), &indexed), (&expected, &expected));
            found += expected.len();
        }
    }
    assert!(found > 3000);
    assert_eq!([Query::all(), Query::all().owned_by(NEUTRAL)].map(|query| world.find(query).count()), [240, 1]);
}

#[test]
fn a_game_around_the_world_can_spawn_wound_heal_and_pay() {
    let setup = setup(
        divided(32, 32, 16..18, &[]),
        rules(),
        vec![army(0, "soldier", 1, (4.5, 4.5)), army(1, "dummy", 1, (28.5, 28.5))],
        20,
    );
    let ((mut world, mut context), mut events) = (World::start(&setup, &Workers::single()).unwrap(), Vec::new());
    let mut spawn = |player, unit_type, at| world.spawn(&mut context, player, unit_type, vec2(at), &mut events);
    assert_eq!(spawn(PlayerId(0), kind("tank"), (8.5, 8.5)), Ok(UnitId(2)));
    assert_eq!(spawn(PlayerId(0), kind("base"), (5.0, 5.0)), Ok(UnitId(3)));
    assert_eq!(spawn(NEUTRAL, kind("mine"), (5.5, 20.5)), Ok(UnitId(34)));
    for (name, at) in
        [("tank", (15.5, 8.5)), ("soldier", (5.0, 5.0)), ("soldier", (-9.0, 5.0)), ("house", (28.0, 28.0))]
    {
        assert_eq!(spawn(PlayerId(0), kind(name), at), Err(Refusal::Blocked), "{name} at {at:?}");
    }
    for (player, unit_type) in
        [(PlayerId(2), kind("tank")), (PlayerId(0), kind("mine")), (PlayerId(0), UnitTypeId(200))]
    {
        assert_eq!(spawn(player, unit_type, (8.5, 12.5)), Err(Refusal::Unable));
    }

    world.damage(&context, UnitId(2), 100, &mut events);
    assert_eq!([60, 60, 60].map(|amount| world.heal(&context, UnitId(2), amount)), [60, 40, 0]);
    let mut mana = PerUnit::<u16>::default();
    mana.set(UnitId(2), 9);
    for id in [2, 3, 3] {
        world.damage(&context, UnitId(id), u32::MAX, &mut events);
    }
    assert_eq!(events.iter().filter(|event| matches!(event, Event::Died(_))).count(), 2);
    let heir = world.spawn(&mut context, PlayerId(0), kind("knight"), vec2((5.0, 5.0)), &mut events).unwrap();
    assert_eq!((heir.slot(), mana.get(heir), world.heal(&context, UnitId(2), 1)), (2, 0, 0));

    world.grant(PlayerId(0), &[5, u32::MAX, 7]);
    assert_eq!([[106, 0], [105, 1]].map(|cost| world.spend(PlayerId(0), &cost)), [Err(Refusal::Lacks(0)), Ok(())]);
    assert_eq!(world.player(PlayerId(0)).unwrap().stock, [0, u32::MAX - 1]);
    world.step(&mut context, &Turn::empty(0), &mut events);
    assert_eq!(world.check(&context), Ok(()));
}
