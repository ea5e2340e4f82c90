//! The files of release 0.2.0. If one of these tests fails, mend the code: users hold files like them.

use std::{collections::BTreeSet, path::Path};

use phalanx::{
    LocalBot, LocalMatch, LocalOptions,
    bots::{Briefing, Roster},
    engine::{
        Moment, PlayerId, Workers,
        rts::{self, Setup, World},
        state,
    },
    replays::{Playback, Reader},
};

use super::*;

const REPLAYS: [&str; 12] = [
    "battle", "crowd", "defence", "desync", "frontier", "hill", "logic", "mission", "orders", "range", "siege",
    "skirmish",
];

/// Each file's path from `folder`, and its bytes.
fn files_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            files.extend(files_in(&entry.path()).into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)));
        } else {
            files.push((name, fs::read(entry.path()).unwrap()));
        }
    }
    files.sort();
    files
}

fn files() -> Vec<(String, Vec<u8>)> {
    files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../replays/samples/0.2.0"))
}

fn desk() -> Desk {
    let desk = Desk::new();
    for (name, bytes) in files() {
        desk.write(&name, bytes);
    }
    desk
}

fn setup_in(replay: &[u8]) -> Setup {
    Reader::open(replay).unwrap().setup::<World>().unwrap().game
}

#[test]
fn the_samples_are_as_they_were_released() {
    assert_eq!(state::hash(&files()).unwrap().to_string(), "ebeff30177e528fb");
}

#[test]
fn the_replays_play_to_their_hashes_and_show_every_mechanic() {
    let (desk, mut kinds) = (desk(), BTreeSet::new());
    for name in REPLAYS {
        let replay = desk.read(&format!("{name}.replay"));
        let mut playback = Playback::<World, _>::start(Reader::open(&replay[..]).unwrap(), &Workers::single()).unwrap();
        assert_eq!(playback.setup().game.revision, 2);
        while playback.step().unwrap().is_some() {
            let texts = playback.simulation().events().iter().map(|event| format!("{event:?}"));
            kinds.extend(texts.map(|text| String::from_iter(text.chars().take_while(char::is_ascii_alphabetic))));
        }
        assert!(playback.verified_turns() > 0, "{name}");
        assert_eq!(desk.json(&format!("replay verify {name}.replay"))["complete"], true, "{name}");
    }
    let wanted = "Affected Built Cast Changed Defeated Delivered Died Entered Fired Hit Judged Refused Removed Researched Rewarded \
        Spawned Teleported Told Unloaded";
    assert!(wanted.split(' ').all(|kind| kinds.contains(kind)), "{kinds:?}");
}

#[test]
fn logic_computes_and_counts_its_steps_as_its_hash_log_says() {
    let desk = desk();
    desk.json("replay verify logic.replay --hashlog played.hashlog");
    assert_eq!(desk.hashes("played.hashlog"), desk.hashes("logic.hashlog"));
}

#[test]
fn the_scenarios_rules_maps_and_logic_give_the_setups_that_they_gave() {
    let desk = desk();
    let sources = [
        ("defence", "defence/scenario.toml"),
        ("frontier", "frontier.toml"),
        ("hill", "hill/scenario.toml"),
        ("logic", "frontier.toml --logic logic.rhai"),
        ("mission", "mission/scenario.toml"),
    ];
    for (name, options) in sources {
        desk.json(&format!("play --scenario {options} --revision 2 --bots idle --turns 1 --out out-{name}"));
        let [then, now] = [format!("{name}.replay"), format!("out-{name}/match.replay")].map(|it| desk.read(&it));
        assert!(setup_in(&then) == setup_in(&now), "{name}");
    }
}

#[test]
fn the_stored_script_plays_as_it_did() {
    let desk = desk();
    let played =
        desk.json("play --link lan --scenario siege.toml --script siege.jsonl --turns 300 --rate 10 --revision 2");
    assert_eq!(played["final_hash"], desk.json("replay verify siege.replay")["final_hash"]);
}

#[test]
fn the_snapshot_plays_on_to_the_replays_last_hash() {
    samples::assert_snapshot_plays_on(&desk(), "frontier", 50);
}

#[test]
fn the_desync_report_and_its_log_name_the_field() {
    let found = desk().exits(1, "bisect desync.desync desync.hashlog --replay desync.replay --json").json();
    assert_eq!((&found["turn"], &found["fields"][0]["path"]), (&30.into(), &"units.hp[7]".into()));
}

/// Refuses whatever it is given to load, and so shows that it was given something.
struct Refuser;

impl LocalBot<World> for Refuser {
    fn act(&mut self, _: Moment<'_, World>, _: u32, _: &mut Vec<rts::Command>) -> Result<(), String> {
        Ok(())
    }

    fn load(&mut self, saved: &[u8]) -> Result<(), String> {
        if saved.is_empty() { Ok(()) } else { Err("it has a memory".into()) }
    }
}

#[test]
fn the_saved_games_go_on_give_their_whole_replays_and_give_their_bots_their_memory() {
    let desk = desk();
    for (name, bots, hash) in
        [("frontier", ["veteran", "boom"], "963b056cb150b45f"), ("hill", ["random", "rush"], "671318426cc30f82")]
    {
        let load = || LocalMatch::<World>::load_from(desk.path(&format!("{name}.save")), LocalOptions::new("red"));
        let mut game = load().unwrap();
        for _ in 0..50 {
            game.advance().unwrap();
        }
        assert_eq!(game.simulation().hash().to_string(), hash);
        game.save_replay_to(desk.path("whole.replay")).unwrap();
        assert_eq!(desk.json("replay verify whole.replay")["final_hash"], hash);
        for (seat, name) in [0, 1].map(PlayerId).into_iter().zip(bots) {
            let refused = load().unwrap().set_bot(seat, name, Refuser).unwrap_err();
            assert!(refused.to_string().contains("it has a memory"), "{refused}");
            let pilot = Roster::built_in().find(name).unwrap().pilot(Briefing::new(game.setup(), seat));
            load().unwrap().set_bot(seat, name, pilot).unwrap();
        }
    }
}

#[test]
fn a_hub_with_the_stored_key_has_the_stored_line() {
    let desk = desk();
    let _hub = desk.start("hub", "hub --listen 127.0.0.1:0 --advertise hub.example.org:7300 --key-file hub.key");
    assert_eq!(desk.await_text("phalanx.hub").as_bytes(), desk.read("hub.txt"));
}
