//! Bots, the direct match and tournaments, through the library.

use std::{
    sync::{Arc, Mutex, mpsc},
    time::Duration,
};

use phalanx::{
    DirectMatch,
    bots::{Bot, Briefing, Commander, Entrant, MAX_ORDERS, Orders, Pilot, Roster, View},
    engine::{
        MatchSetup, Outcome, PlayerId, Vectors, Workers,
        math::{Fx, Vec2},
        rewind::{Claim, Time},
        rts::{
            Army, Cell, Command, Event, Impact, Map, Order, Point, Refusal, Rules, Setup, UnitId, Visibility, World,
        },
    },
    tournament::{MatchResult, Tournament},
};

fn skirmish(side: u32, players: u8) -> MatchSetup<Setup> {
    let game = Setup::skirmish(Map::generate(side, 0).unwrap(), Rules::built_in(), players).unwrap();
    let mut setup = MatchSetup::new::<World>(players, game);
    (setup.terms.rate, setup.terms.turn_limit) = (10.try_into().unwrap(), 12_000);
    setup
}

fn built_in(name: &str) -> Entrant {
    Roster::built_in().find(name).unwrap().clone()
}

fn results(tournament: &Tournament, threads: usize) -> Vec<MatchResult> {
    tournament.run(&Workers::new(threads, Vectors::Auto).unwrap(), |fixture| tournament.play(fixture, None)).unwrap()
}

struct Scripted<F>(F);

impl<F: FnMut(&View, &mut Orders) + Send> Bot for Scripted<F> {
    fn act(&mut self, view: &View, orders: &mut Orders) {
        self.0(view, orders);
    }
}

#[test]
fn rush_and_boom_beat_random_and_decide_their_own_matches() {
    let tournament = Tournament::new(skirmish(64, 2), ["random", "rush", "boom"].map(built_in).into(), 6).unwrap();
    let results = results(&tournament, 2);
    let last = tournament.standings(&results).pop().unwrap();
    assert!(last.bot == "random" && last.losses >= 11, "{last:?}");
    assert!(results.iter().all(|result| result.winner.is_some()));
}

#[test]
fn the_veteran_beats_rush_and_boom() {
    for opponent in ["rush", "boom"] {
        let mut setup = skirmish(96, 2);
        (setup.terms.rate, setup.terms.turn_limit) = (20.try_into().unwrap(), 24_000);
        let tournament = Tournament::new(setup, ["veteran", opponent].map(built_in).into(), 8).unwrap();
        let first = tournament.standings(&results(&tournament, 2)).remove(0);
        assert!(first.bot == "veteran" && first.wins >= 6, "{first:?}");
    }
}

#[test]
fn a_match_that_seldom_hashes_still_gives_every_hash() {
    let setup = skirmish(64, 2);
    let mut games = [1, 7].map(|turns| {
        let pilots = [0, 1].map(|seat| built_in("rush").pilot(Briefing::new(&setup, PlayerId(seat))));
        (DirectMatch::start(&setup, &Workers::single()).unwrap().with_hash_interval(turns), pilots)
    });
    for _ in 0..60 {
        let [every, seldom] = games.each_mut().map(|(game, pilots)| {
            game.play_turn(pilots).unwrap();
            let (copy, mut bytes) = (game.clone(), Vec::new());
            game.simulation().encode_state(&mut bytes);
            (copy.simulation().hash(), game.simulation().snapshot().unwrap(), bytes)
        });
        assert_eq!(every, seldom);
    }
}

#[test]
fn they_also_fight_without_an_economy_and_in_teams() {
    let battle = Setup::battle(Map::generate(128, 0).unwrap(), Rules::built_in(), 2, 40).unwrap();
    let (mut battle, mut teams) = (MatchSetup::new::<World>(2, battle), skirmish(128, 4));
    // The last survivors can search for each other for many minutes.
    (battle.terms.turn_limit, teams.game.teams) = (24_000, vec![0, 0, 1, 1]);
    for setup in [battle, teams] {
        let tournament = Tournament::new(setup, ["rush", "boom"].map(built_in).into(), 1).unwrap();
        assert!(results(&tournament, 1)[0].winner.is_some());
    }
}

#[test]
fn a_view_shows_nothing_that_is_in_the_fog() {
    let setup = skirmish(64, 2);
    let mut game = DirectMatch::start(&setup, &Workers::single()).unwrap();
    let mut pilots = [0, 1].map(|seat| built_in("rush").pilot(Briefing::new(&setup, PlayerId(seat))));
    let (mut seen, mut hidden, mut events, mut deaths) = (0, 0, 0, 0);
    while !game.is_over() {
        game.play_turn(&mut pilots).unwrap();
        let view = game.view(PlayerId(0));
        let in_sight = |at: Vec2| view.fog.shows(at, Fx::from_int(3));
        assert!(view.enemies.iter().all(|it| in_sight(it.position) && it.order.is_none() && it.target.is_none()));
        for enemy in game.world().units().filter(|unit| unit.player == PlayerId(1)) {
            let is_listed = view.enemies.iter().any(|it| it.id == enemy.id);
            assert!(is_listed || view.fog.at(Cell::of(enemy.position)) != Visibility::Visible);
            (seen, hidden) = (seen + u32::from(is_listed), hidden + u32::from(!is_listed));
        }
        for event in game.simulation().events() {
            if let Event::Died(dead) = event
                && dead.player == PlayerId(0)
                && !view.player.defeated
            {
                deaths += 1;
                assert!(view.events.iter().any(|it| matches!(it, Event::Hit { target, .. } if *target == dead.id)));
            }
        }
        for event in &view.events {
            events += 1;
            match event {
                Event::Spawned(it) | Event::Built(it) | Event::Died(it) => {
                    assert!(it.player.0 == 0 || in_sight(it.position))
                }
                Event::Delivered { player, .. } | Event::Refused { player, .. } => assert_eq!(player.0, 0),
                _ => {}
            }
        }
    }
    assert!(seen > 1000 && hidden > 1000 && events > 100 && deaths > 0);
}

#[test]
fn a_view_offers_routes_and_placement_checks_from_what_is_known() {
    let setup = skirmish(96, 2);
    let view = DirectMatch::start(&setup, &Workers::single()).unwrap().view(PlayerId(0));
    let ([Some(home), Some(away)], house) = (&view.briefing.starts[..], view.rules().find("house").unwrap()) else {
        panic!()
    };
    let beside = *home + Vec2::from_ints(5, 5);
    assert_eq!(view.can_place(house, beside).map(|site| site.centre()), Ok(beside));
    assert_eq!([*home, *away].map(|at| view.can_place(house, at)), [Err(Refusal::Blocked), Err(Refusal::Unexplored)]);
    assert_eq!(view.can_place(view.rules().find("tank").unwrap(), beside), Err(Refusal::Unable));

    let across = Vec2::from_ints(4, 0);
    assert!(view.route(*home - across, *home + across, Fx::HALF).len() > 2, "its own base is in the way");
    assert_eq!(view.route(*away - across, *away + across, Fx::HALF).len(), 2, "it has not seen the other");
    let far = view.route(*home, *away, Fx::ONE);
    assert!(far.len() > 3 && (far[far.len() - 1] - *away).is_within(Fx::ONE), "{far:?}");
}

#[test]
fn a_bot_sees_its_delay_its_pending_commands_and_what_happened_while_it_slept() {
    let (setup, calls) = (skirmish(64, 2), Arc::new(Mutex::new(Vec::new())));
    let log = calls.clone();
    let bot = Scripted(move |view: &View, orders: &mut Orders| {
        log.lock().unwrap().push((view.turn, view.delay, view.pending.len(), view.events.len()));
        orders.give([UnitId(0)], Order::Attack(UnitId(6)));
        orders.sleep(if view.turn < 4 { 2 } else { 10 });
    });
    let mut pilots = [Pilot::new(bot, Briefing::new(&setup, PlayerId(0)))];
    let mut game = DirectMatch::start(&setup, &Workers::single()).unwrap().with_delay(3);
    let ran: Vec<u32> = (0..16)
        .map(|_| game.play_turn(&mut pilots).unwrap())
        .filter(|it| !it.commands.is_empty())
        .map(|it| it.number)
        .collect();
    assert_eq!(ran, [3, 5, 7]);
    assert_eq!(*calls.lock().unwrap(), [(0, 3, 0, 0), (2, 3, 1, 0), (4, 3, 1, 1), (14, 3, 0, 2)]);
}

#[test]
fn a_clone_and_a_checkpoint_play_on_as_the_original_does() {
    let setup = skirmish(64, 2);
    let mut game = DirectMatch::start(&setup, &Workers::single()).unwrap().with_delay(4);
    let pilot = |seat| {
        Pilot::new(Commander::rush(&Briefing::new(&setup, PlayerId(seat))), Briefing::new(&setup, PlayerId(seat)))
    };
    let play = |game: &mut DirectMatch, pilots: &mut [Pilot<Commander>; 2]| {
        for _ in 0..503 {
            game.play_turn(pilots).unwrap();
        }
        game.simulation().hash()
    };
    let mut pilots = [0, 1].map(pilot);
    play(&mut game, &mut pilots);
    game.submit(PlayerId(0), Command::new("1-5".parse().unwrap(), Order::Move(Point::near(Vec2::from_ints(30, 30)))));
    let (checkpoint, mut twin) = (game.checkpoint(), game.clone());
    let expected = play(&mut game, &mut pilots.clone());
    assert_eq!(play(&mut twin, &mut pilots.clone()), expected);
    twin.resign(PlayerId(1));
    for _ in 0..5 {
        twin.step().unwrap();
    }
    assert_eq!(twin.outcome(), Some(Outcome::Winner(PlayerId(0))));
    twin.restore(&checkpoint).unwrap();
    assert_eq!(play(&mut twin, &mut pilots), expected);

    let mut other = DirectMatch::start(&skirmish(96, 2), &Workers::single()).unwrap();
    assert!(other.restore(&checkpoint).unwrap_err().to_string().contains("it is of match"));
}

#[test]
fn a_bot_that_panics_hangs_or_floods_forfeits_its_match_and_nothing_else() {
    let (_never, blocked) = mpsc::channel::<()>();
    let blocked = Arc::new(Mutex::new(blocked));
    let panics = |_: &Briefing| Scripted(|view: &View, _: &mut Orders| assert!(view.turn < 7, "out of ideas"));
    let cases = [
        (Entrant::new("guarded", panics), "it panicked: out of ideas"),
        (Entrant::trusted("trusted", panics), "it panicked: out of ideas"),
        (Entrant::new("stillborn", |_| -> Commander { panic!("no weights") }), "it panicked: no weights"),
        (
            Entrant::new("hangs", move |_| {
                let blocked = blocked.clone();
                Scripted(move |_: &View, _: &mut Orders| blocked.lock().unwrap().recv().unwrap_or(()))
            }),
            "longer than its time limit",
        ),
        (
            Entrant::trusted("floods", |_| {
                Scripted(|_: &View, it: &mut Orders| (0..=MAX_ORDERS).for_each(|_| it.give([UnitId(0)], Order::Stop)))
            }),
            "more than 4096 orders",
        ),
    ];
    for (entrant, reason) in cases {
        let mut setup = skirmish(64, 2);
        setup.terms.turn_limit = 30;
        let mut tournament = Tournament::new(setup, vec![entrant, built_in("idle"), built_in("rush")], 2).unwrap();
        tournament.time_limit = Duration::from_millis(if reason.contains("time") { 10 } else { 60_000 });
        let results = results(&tournament, 2);
        let records: Vec<_> =
            tournament.standings(&results).iter().map(|it| (it.entrant, it.wins, it.draws, it.forfeits)).collect();
        assert_eq!(records, [(1, 2, 2, 0), (2, 2, 2, 0), (0, 0, 0, 4)]);
        assert!(results[0].forfeits[0].as_ref().unwrap().contains(reason), "{:?}", results[0]);
    }
}

#[test]
fn a_shot_into_the_fog_tells_a_bot_nothing() {
    let told = |runner_at: Vec2| {
        let rules = Rules::from_toml(&Rules::RANGE_TOML.replace("sight = 32", "sight = 6")).unwrap();
        let armies = [(0, "sniper", Vec2::from_ints(4, 4)), (1, "runner", runner_at)];
        let armies = armies.map(|(player, name, at)| Army::new(PlayerId(player), name, 1, at)).into();
        let setup = MatchSetup::new::<World>(2, Setup::new(Map::open(64, 64).unwrap(), rules, armies));
        let mut game = DirectMatch::start(&setup, &Workers::single()).unwrap().with_delay(4);
        let shot = Order::AimedShot(Point::near(Vec2::from_ints(6, 4)), Claim::new(0, Time::at(0)));
        game.submit(PlayerId(0), Command::new("0".parse().unwrap(), shot));
        for _ in 0..5 {
            game.step().unwrap();
        }
        let view = game.view(PlayerId(0));
        let Some(Event::Judged(verdict)) = view.events.first() else { panic!("{:?}", view.events) };
        assert_eq!((verdict.shot.ruling.used, view.allowance), (Some(Time::at(0)), 6));
        (verdict.impact, view.events.clone())
    };
    let (hit, missed) = (told(Vec2::from_ints(30, 4)), told(Vec2::from_ints(30, 30)));
    assert_eq!((hit.0, &hit.1), (Impact::Unseen, &missed.1));
    assert!(matches!(told(Vec2::from_ints(8, 4)).0, Impact::Hit(_)));
}
