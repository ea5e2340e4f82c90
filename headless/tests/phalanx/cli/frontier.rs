//! The game `frontier`, and its tutorial.

use std::collections::BTreeSet;

use phalanx::{
    LocalMatch, LocalOptions, Recipe,
    bots::{Briefing, Commander, Pilot},
    engine::{PlayerId, rts::World},
};

use super::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../games/frontier");

/// It holds the game's files.
pub fn desk() -> Desk {
    let desk = Desk::new();
    for file in fs::read_dir(FOLDER).unwrap().map(Result::unwrap) {
        desk.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    desk
}

#[test]
fn its_own_bots_research_and_finish_a_match_on_each_map_and_the_dump_plays_again() {
    let desk = desk();
    for map in ["highlands", "fords"] {
        let options = format!("--scenario scenario.toml --map {map}.tmx --rate 10 --factions wild,settlers");
        let played = desk.exits(0, &format!("play {options} --out {map}"));
        assert!(played.stdout.contains(" won"), "{}", played.stdout);
        let dump = desk.exits(0, &format!("replay dump {map}/match.replay")).stdout;
        let lines = dump.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let researchers =
            BTreeSet::from_iter(lines.filter(|it| it["order"] == "research").map(|it| it["player"].as_u64()));
        assert_eq!(researchers.len(), 2);

        desk.write("dump.jsonl", dump);
        desk.exits(0, &format!("play {options} --script dump.jsonl --out {map}-again"));
        assert_eq!(
            desk.hashes(&format!("{map}/player-0.hashlog")).last(),
            desk.hashes(&format!("{map}-again/player-0.hashlog")).last()
        );
    }
}

#[test]
fn boom_does_not_send_one_builder_after_another_to_the_ogres() {
    let desk = desk();
    let options = "--scenario scenario.toml --bots boom,boom --factions settlers,settlers --rate 10 --turns 4000";
    desk.exits(0, &format!("tournament {options} --games 4 --seed 9000 --out out"));
    let counts = [0, 1, 2, 3].map(|game| {
        let dump = desk.json(&format!("replay dump out/match-{game}.replay"));
        dump.as_array().unwrap().iter().filter(|it| it["order"] == "build" && it["type"] == "town_hall").count()
    });
    assert!(counts.iter().all(|count| *count < 10) && counts != [0; 4], "{counts:?}");
}

#[test]
fn it_passes_the_sync_test_in_a_skirmish_and_in_a_battle() {
    let desk = desk();
    desk.exits(0, "synctest --scenario scenario.toml --rate 5 --turns 1500");
    desk.exits(0, "synctest --rules rules.toml --map highlands.tmx --units 300 --rate 5 --turns 200");
}

#[test]
fn an_unknown_faction_is_refused_with_those_that_there_are() {
    desk().refuses("play --scenario scenario.toml --factions pirates", "only settlers, wild");
    let mut recipe = Recipe::new("skirmish");
    recipe.factions = vec!["wild".into()];
    assert!(recipe.prepare().is_err_and(|error| error.to_string().contains("no faction")));
}

#[test]
fn the_built_in_bots_go_on_from_a_saved_game_as_if_it_had_not_stopped() {
    let mut recipe = Recipe::new(format!("{FOLDER}/scenario.toml"));
    recipe.rate = Some(5);
    let setup = recipe.prepare().unwrap().0;
    let play = |mut game: LocalMatch<World>, turns: u32| {
        for seat in [0, 1].map(PlayerId) {
            let briefing = Briefing::new(&setup, seat);
            game.set_bot(seat, "boom", Pilot::new(Commander::boom(&briefing), briefing)).unwrap();
        }
        for _ in 0..turns {
            game.advance().unwrap();
        }
        game
    };
    let start = || LocalMatch::start(&setup, LocalOptions::new("red")).unwrap();
    let loaded = LocalMatch::load(&play(start(), 701).save().unwrap(), LocalOptions::new("red")).unwrap();
    assert_eq!(play(loaded, 399).simulation().hash(), play(start(), 1100).simulation().hash());
}

#[test]
fn each_step_of_the_tutorial_plays() {
    let (desk, page) = (desk(), include_str!("../../../../docs/rts-tutorial.md"));
    let (mut rules, mut played) = (String::new(), 0);
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("toml", tables) => {
                rules += tables;
                desk.write("outpost.toml", &rules);
            }
            ("sh", commands) => {
                for command in commands.lines().filter_map(|line| line.strip_prefix("phalanx ")) {
                    desk.exits(0, &format!("{} --rate 5", command.replace("games/frontier/", "")));
                    played += 1;
                }
            }
            _ => {}
        }
    }
    assert!(played >= 4);
}
