//! Research, requirements, factions, creeps and busy deposits.

use phalanx_engine::{MatchSetup, Outcome, PlayerId};
use phalanx_rts::{CREEPS, Event, Order, Refusal, Rules, Setup, UnitId, World};

use super::{helpers::*, trial::*};

const TREE: &str = r#"
[buildings.lab]
size = 2
hp = 100
provides = 20
trains = ["elite"]
researches = ["aim", "plate"]
[buildings.shrine]
size = 2
hp = 10
[units.elite]
radius = 0.5
speed = 4
hp = 50
build_time = 1
requires = ["shrine", "aim"]
[research.aim]
cost = { gold = 100 }
time = 2
effects = [{ types = ["gunner"], stat = "damage", percent = 50 }, { types = ["gunner"], stat = "damage", add = 2 }]
[research.plate]
cost = { gold = 50 }
time = 1
requires = ["aim"]
effects = [{ types = ["walker"], stat = "hp", add = 60 }]
"#;

fn research(game: &Match, name: &str) -> Order {
    Order::Research(game.rules().find_research(name).unwrap())
}

#[test]
fn research_is_paid_once_takes_its_time_and_adds_before_it_multiplies() {
    let labs = [army(0, "lab", 1, (5.0, 5.0)), army(0, "lab", 1, (9.0, 5.0))];
    let duel = [army(0, "gunner", 1, (20.0, 20.0)), army(1, "post", 1, (24.0, 20.0))];
    let enemy = [army(1, "gunner", 1, (50.0, 5.0)), army(0, "post", 1, (54.0, 5.0))];
    let mut game = trial(TREE, [labs, duel, enemy].concat());
    let (aim, plate) = (research(&game, "aim"), research(&game, "plate"));
    assert_eq!(game.attempt(0, [0], plate), Err(Refusal::LacksRequirement));
    game.attempt(0, [0], aim).unwrap();
    assert_eq!((game.attempt(0, [1], aim), game.gold(0)), (Err(Refusal::Researched), 900));
    assert!(hits_on(&game.play(1.8), 3).iter().all(|damage| *damage == 10));
    assert!(game.play(0.3).iter().any(|event| matches!(event, Event::Researched { player: PlayerId(0), .. })));
    let events = game.play(2.0);
    assert_eq!((hits_on(&events, 3), hits_on(&events, 5)), (vec![18; 2], vec![10; 2]));
    assert_eq!(game.attempt(0, [0], aim), Err(Refusal::Researched));
}

#[test]
fn cancelled_research_is_refunded_and_can_begin_again() {
    let mut game = trial(TREE, vec![army(0, "lab", 1, (5.0, 5.0))]);
    game.attempt(0, [0], research(&game, "aim")).unwrap();
    game.attempt(0, [0], Order::Cancel(None)).unwrap();
    assert_eq!(game.gold(0), 1000);
    game.attempt(0, [0], research(&game, "aim")).unwrap();
}

#[test]
fn research_of_hit_points_reaches_living_units() {
    let mut game = trial(TREE, vec![army(0, "lab", 1, (5.0, 5.0)), army(0, "walker", 1, (9.0, 9.0))]);
    for name in ["aim", "plate"] {
        game.attempt(0, [0], research(&game, name)).unwrap();
        game.play(2.2);
    }
    assert_eq!((game.hp(1), game.world().attributes(game.rules(), UnitId(1)).unwrap().hp), (160, 160));
}

#[test]
fn a_unit_needs_its_research_and_a_building_that_still_stands() {
    let armies =
        vec![army(0, "lab", 1, (5.0, 5.0)), army(0, "shrine", 1, (30.0, 5.0)), army(1, "gunner", 1, (50.0, 5.0))];
    let mut game = trial(TREE, armies);
    let train = Order::Train(game.rules().find("elite").unwrap());
    assert_eq!(game.attempt(0, [0], train), Err(Refusal::LacksRequirement));
    game.attempt(0, [0], research(&game, "aim")).unwrap();
    game.play(2.2);
    game.attempt(0, [0], train).unwrap();
    game.order(1, [2], charge((33.0, 5.0)));
    game.play(6.0);
    assert_eq!((game.hp(1), game.attempt(0, [0], train)), (0, Err(Refusal::LacksRequirement)));
}

#[test]
fn a_faction_comes_from_the_setup_or_the_lobby_and_decides_armies_and_stats() {
    let factions = "[factions.north]\n[factions.south]\neffects = [{ stat = \"hp\", percent = 100 }]";
    let start = |fixed: &[&str], choices: [&str; 2]| {
        let mut armies = Vec::new();
        for (player, x) in [(0, 5.0), (1, 50.0)] {
            for (faction, name) in [("north", "walker"), ("south", "gunner")] {
                armies.push(army(player, name, 1, (x, 5.0)));
                armies.last_mut().unwrap().faction = Some(faction.into());
            }
        }
        let mut game = Setup::new(open(64, 16), Rules::from_toml(&rules_text(factions)).unwrap(), armies);
        game.factions = fixed.iter().map(ToString::to_string).collect();
        let mut setup = MatchSetup::new::<World>(2, game);
        setup.seats = choices
            .map(|choice| {
                let mut seat = phalanx_engine::SeatSetup::default();
                seat.choice = choice.into();
                seat
            })
            .into();
        Vec::from_iter(Match::start(&setup).world().units().map(|unit| unit.hp))
    };
    assert_eq!(start(&[], ["", ""]), [100, 200]);
    assert_eq!(start(&[], ["SOUTH", "north"]), [200, 100]);
    assert_eq!(start(&["north"], ["south", "south"]), [100, 200]);
}

#[test]
fn creeps_fight_everyone_pay_their_killer_and_do_not_decide_the_match() {
    let ogre = "[units.ogre]\nradius = 0.5\nspeed = 3\nhp = 30\ndamage = 1\nrange = 1\nreload = 1\nsight = 5\nbounty = { gold = 70 }";
    let creeps = [(14.0, 5.0), (30.0, 40.0)].map(|at| army(CREEPS.0, "ogre", 1, at));
    let mut game = trial(ogre, [&[army(1, "gunner", 1, (10.0, 5.0))], &creeps[..]].concat());
    let events = game.play(5.0);
    assert_eq!((game.gold(0), game.gold(1), game.hp(1)), (1000, 1070, 0));
    assert!(
        game.hp(0) < 100 && events.iter().any(|event| matches!(event, Event::Rewarded { player: PlayerId(1), .. }))
    );
    game.order(1, [0], charge((3.0, 46.0)));
    game.play_seconds(30.0);
    assert_eq!((phalanx_engine::Game::outcome(game.world()), game.hp(2)), (Some(Outcome::Winner(PlayerId(1))), 30));
}

#[test]
fn a_deposit_serves_only_so_many_workers_at_once() {
    let income = |limit: &str| {
        let keys = format!(
            "[units.miner]\nradius = 0.4\nspeed = 8\nhp = 9\ngathers = {{ gold = 1 }}\ngather_time = 2\n\
             [buildings.hall]\nsize = 2\nhp = 9\ndepot = true\n[deposits.vein]\nsize = 2\nresource = \"gold\"\namount = 999\n{limit}"
        );
        let armies =
            vec![army(0, "miner", 6, (10.0, 14.0)), army(0, "hall", 1, (8.0, 10.0)), deposit("vein", (13.0, 10.0))];
        let mut game = trial(&keys, armies);
        game.order(0, 0..6, Order::Gather(point((13.0, 10.0))));
        game.play(41.0);
        game.gold(0) - 1000
    };
    let (one, two, all) = (income("workers = 1"), income("workers = 2"), income(""));
    assert!((17..=20).contains(&one) && (34..=40).contains(&two) && all > 70, "{one}, {two}, {all}");
}

#[test]
fn a_custom_table_is_carried_and_ignored() {
    let keys =
        "[units.hero]\nradius = 0.5\nspeed = 4\nhp = 9\ncustom = { model = \"a.glb\", scale = 1.5, sounds = [\"x\"] }";
    let game = trial(keys, vec![army(0, "hero", 1, (5.0, 5.0))]);
    let read: Setup = phalanx_engine::wire::decode(&postcard::to_stdvec(&game.setup.game).unwrap()).unwrap();
    let custom = &read.rules[read.rules.find("hero").unwrap()].custom;
    assert_eq!(custom, r#"{"model":"a.glb","scale":1.5,"sounds":["x"]}"#);
}

#[test]
fn an_upgrade_that_is_a_stance_counts_only_once_it_has_been_taken() {
    let hall = "size = 2\nhp = 9\nprovides = 9\ntrains = [\"lord\"]\nresearches = [\"masonry\"]";
    let keys = format!(
        "[research.masonry]\ntime = 1\n[buildings.hall]\n{hall}\nstances = [\"keep\"]\n[buildings.keep]\n{hall}\nrequires = [\"masonry\"]\n\
         [units.lord]\nradius = 0.5\nspeed = 1\nhp = 9\nbuild_time = 1\nrequires = [\"keep\"]"
    );
    let mut game = trial(&keys, vec![army(0, "hall", 1, (5.0, 5.0))]);
    let [keep, lord] = ["keep", "lord"].map(|name| game.rules().find(name).unwrap());
    assert_eq!(game.attempt(0, [0], Order::Stance(keep)), Err(Refusal::LacksRequirement));
    game.attempt(0, [0], research(&game, "masonry")).unwrap();
    game.play(1.2);
    assert_eq!(game.attempt(0, [0], Order::Train(lord)), Err(Refusal::LacksRequirement));
    game.attempt(0, [0], Order::Stance(keep)).unwrap();
    game.attempt(0, [0], Order::Train(lord)).unwrap();
}
