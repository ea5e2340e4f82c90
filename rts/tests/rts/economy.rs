//! Gathering, training and supply.

use phalanx_rts::{Army, Event, MAX_PRODUCTION_QUEUE, Order, Refusal, Rules, UnitId};

use super::helpers::*;

const MINE: Place = (18.5, 10.5);

/// The base is unit 0, the mine 1, and the workers follow.
fn camp(workers: u32) -> Vec<Army> {
    vec![army(0, "base", 1, (10.0, 10.0)), deposit("mine", MINE), army(0, "worker", workers, (14.5, 14.5))]
}

fn start(rules: Rules, armies: Vec<Army>) -> Match {
    Match::start(&setup(open(64, 32), rules, armies, 20))
}

fn gather(at: Place) -> Order {
    Order::Gather(point(at))
}

fn queue(game: &Match, id: u32) -> usize {
    game.world().production(game.sim.context(), UnitId(id)).unwrap().queue.len()
}

#[test]
fn workers_earn_alike_at_every_rate_and_nothing_is_lost_on_the_way() {
    for rate in [5, 20, 120] {
        let mut game = Match::start(&setup(open(64, 32), rules(), camp(8), rate));
        game.order(0, 2..10, gather(MINE));
        game.run(60 * rate);
        let carried: u32 = game.world().units().filter_map(|it| it.load).map(|it| u32::from(it.amount)).sum();
        let earned = game.player(0).stock[0] - 100;
        assert_eq!((earned + carried + game.unit(1).hp as u32, game.player(0).stock[1]), (3000, 100));
        // Over seeds, it is about 467 at 20 Hz, and 385 to 415 at 120 Hz.
        assert!((380..=480).contains(&earned), "{earned} at {rate} Hz");
        assert_eq!(game.log.iter().filter(|it| matches!(it, Event::Delivered { .. })).count() as u32, earned / 5);
    }
}

#[test]
fn workers_go_round_a_wall_and_on_to_the_next_deposit_until_there_is_none() {
    let mut rules = rules();
    rules.types[usize::from(kind("mine").0)].hp = 33;
    let armies = [camp(3), vec![deposit("mine", (18.5, 5.5)), deposit("grove", (22.0, 12.0))]].concat();
    let mut map = open(64, 32);
    paint(&mut map, 15..16, 0..20, false);
    let mut game = Match::start(&setup(map, rules, armies, 20));
    game.order(0, 2..5, gather(MINE));
    game.finish_orders(3000);
    assert_eq!((&game.player(0).stock[..], game.world().deposits().count()), (&[166, 100][..], 1));
    assert_eq!(game.refusals(), [Refusal::NoDeposit; 3]);
}

#[test]
fn a_load_goes_to_the_nearest_finished_depot_and_is_kept_when_there_is_none() {
    let mut game = start(
        rich(1000),
        vec![army(0, "house", 1, (60.0, 4.0)), deposit("mine", MINE), army(0, "worker", 2, (14.5, 14.5))],
    );
    game.order(0, [2], gather(MINE));
    game.order(0, [3], build("base", (12.0, 12.0)));
    game.run_until(200, |game| !game.unit(2).is_busy());
    assert_eq!((game.refusals(), game.unit(2).load.unwrap().amount), (vec![Refusal::NoDepot], 5));
    game.finish_orders(1300);
    game.order(0, [2], gather(MINE));
    game.run(40);
    assert_eq!(game.player(0).stock, [805, 800]);
}

#[test]
fn a_deposit_must_be_known_and_within_reach() {
    let armies = [camp(1), vec![deposit("mine", (55.5, 10.5)), deposit("grove", (11.0, 20.0))]].concat();
    let mut map = open(64, 32);
    paint(&mut map, 0..64, 17..18, false);
    let mut game = Match::new(map, armies);
    assert_eq!(game.attempt(0, [2], gather((55.5, 10.5))), Err(Refusal::NoDeposit));
    assert_eq!(game.attempt(0, [2], gather((11.0, 20.0))), Ok(()));
    game.finish_orders(100);
    assert_eq!(game.refusals(), [Refusal::Unreachable]);
}

#[test]
fn a_queue_is_paid_for_at_once_and_trains_in_order_and_on_time() {
    let mut game = start(rich(500), vec![army(0, "base", 1, (10.0, 10.0)), army(0, "barracks", 1, (20.5, 20.5))]);
    for name in ["knight", "soldier"] {
        game.order(0, 0..2, Order::Train(kind(name)));
    }
    assert_eq!(game.run_until(400, |game| !game.all("knight").is_empty()), 300);
    assert_eq!((&game.player(0).stock[..], game.player(0).supply_used), (&[370, 490][..], 2));
    assert_eq!(game.run_until(400, |game| !game.all("soldier").is_empty()), 240);
    assert!(matches!(game.log[..], [Event::Spawned(a), Event::Spawned(b)] if (a.id.0, b.id.0) == (2, 3)));
}

#[test]
fn training_stops_at_the_stock_the_supply_and_the_queues_length() {
    let worker = Order::Train(kind("worker"));
    let mut poor = start(rules(), camp(1));
    assert_eq!([(); 3].map(|()| poor.attempt(0, [0], worker)), [Ok(()), Ok(()), Err(Refusal::Lacks(0))]);

    let mut crowded = start(rich(9999), camp(9));
    assert_eq!([(); 2].map(|()| crowded.attempt(0, [0], worker)), [Ok(()), Err(Refusal::NoSupply)]);
    crowded.order(0, [2], build("house", (14.0, 18.0)));
    crowded.run(100);
    assert_eq!(crowded.attempt(0, [0], worker), Err(Refusal::NoSupply), "a site provides nothing");
    crowded.finish_orders(300);
    assert_eq!(crowded.attempt(0, [0], worker), Ok(()));

    let mut rules = rich(9999);
    rules.max_supply = 66;
    let mut busy = start(rules, vec![army(0, "base", 2, (10.0, 10.0)), army(0, "house", 9, (40.0, 10.0))]);
    for _ in 0..MAX_PRODUCTION_QUEUE * 2 {
        busy.order(0, 0..2, worker);
    }
    assert_eq!(busy.attempt(0, 0..2, worker), Err(Refusal::QueueFull));
    assert_eq!(
        [queue(&busy, 0), queue(&busy, 1), busy.refusals().len()],
        [MAX_PRODUCTION_QUEUE, MAX_PRODUCTION_QUEUE, 1]
    );
    busy.run(200);
    assert_eq!([(); 3].map(|()| busy.attempt(0, 0..2, worker)), [Ok(()), Ok(()), Err(Refusal::QueueFull)]);
    busy.run(200);
    assert_eq!(busy.attempt(0, 0..2, worker), Err(Refusal::NoSupply), "92 are provided, and 66 allowed");
}

#[test]
fn cancelling_refunds_in_full_and_loses_only_the_first_entrys_progress() {
    let mut game = start(rich(500), vec![army(0, "base", 1, (10.0, 10.0)), army(0, "barracks", 1, (20.5, 20.5))]);
    for name in ["knight", "soldier", "knight", "soldier"] {
        game.order(0, [1], Order::Train(kind(name)));
    }
    game.run(100);
    let progress = |game: &Match| {
        game.world().production(game.sim.context(), UnitId(1)).map(|it| (it.queue, it.turns_done)).unwrap()
    };
    assert_eq!(game.attempt(0, [1], Order::Cancel(Some(4))), Err(Refusal::NothingToCancel));
    for entry in [Some(1), None] {
        game.attempt(0, [1], Order::Cancel(entry)).unwrap();
    }
    assert_eq!(progress(&game), (vec![phalanx_rts::Product::Unit(kind("knight")); 2], 103));
    game.attempt(0, [1], Order::Cancel(Some(0))).unwrap();
    assert_eq!(progress(&game), (vec![phalanx_rts::Product::Unit(kind("knight"))], 1));
    game.attempt(0, [1], Order::Cancel(None)).unwrap();
    assert_eq!((&game.player(0).stock[..], game.player(0).supply_used), (&[500, 500][..], 0));
    assert_eq!(game.attempt(0, [1], Order::Cancel(None)), Err(Refusal::NothingToCancel));
}

#[test]
fn new_units_go_to_the_rally_point_and_gather_if_it_is_on_a_deposit() {
    let mut game = start(rules(), camp(1));
    for (id, rally) in [(3, (4.5, 25.5)), (4, MINE)] {
        game.order(0, [0], Order::Rally(point(rally)));
        game.order(0, [0], Order::Train(kind("worker")));
        game.run(200);
        assert!(distance(game.at(id), rally) < distance((10.0, 10.0), rally), "it comes out on the far side");
        game.run(160);
    }
    assert!(distance(game.at(3), (4.5, 25.5)) < 0.01);
    assert_eq!((game.unit(4).order, game.player(0).stock[0]), (Some(gather(MINE)), 5));
}

#[test]
fn a_unit_with_no_way_out_waits_inside() {
    let mut map = open(32, 16);
    paint(&mut map, 0..6, 0..16, false);
    paint(&mut map, 2..6, 6..10, true);
    let armies = vec![army(0, "base", 1, (4.0, 8.0)), army(0, "house", 2, (7.0, 7.0)), army(1, "tank", 1, (28.5, 8.5))];
    let mut setup = setup(map, rules(), armies, 20);
    setup.game.armies[1].count = 1;
    setup.game.armies.insert(2, army(0, "house", 1, (7.0, 9.0)));
    let mut game = Match::start(&setup);
    game.order(0, [0], Order::Train(kind("worker")));
    game.run(300);
    assert_eq!((queue(&game, 0), game.all("worker").len()), (1, 0));
    game.order(1, [3], charge((12.0, 8.0)));
    game.run_until(500, |game| game.all("house").len() < 2);
    assert_eq!((queue(&game, 0), game.all("worker").len()), (0, 1));
}

#[test]
fn a_new_unit_takes_a_dead_ones_slot_but_not_its_id() {
    let armies =
        vec![army(0, "worker", 1, (55.5, 20.5)), army(0, "base", 1, (10.0, 10.0)), army(1, "knight", 1, (57.5, 20.5))];
    let mut game = start(rules(), armies);
    game.order(0, [1], Order::Train(kind("worker")));
    game.run(200);
    let fresh = game.all("worker")[0];
    assert_eq!((fresh.id.slot(), fresh.hp, game.world().unit(UnitId(0))), (0, 40, None));
    assert_eq!([0, fresh.id.0].map(|id| game.attempt(0, [id], Order::Hold)), [Err(Refusal::NoUnits), Ok(())]);
}
