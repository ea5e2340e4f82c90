//! The files of release 0.1.0. If one of these tests fails, mend the code: users hold files like them.

use std::{collections::BTreeSet, fs, path::Path};

use phalanx::{
    engine::{Simulation, Workers, rts::World, state},
    replays::Reader,
};

use super::Desk;

const REPLAYS: [&str; 6] = ["chaos", "crowd", "desync", "duel", "orders", "range"];
const OTHERS: [&str; 5] = ["desync.desync", "duel.snapshot", "orders.jsonl", "orders.rules.toml", "orders.toml"];

fn files() -> impl Iterator<Item = (String, Vec<u8>)> {
    let recordings =
        REPLAYS.into_iter().flat_map(|name| ["replay", "hashlog"].map(|ending| format!("{name}.{ending}")));
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../replays/samples");
    recordings.chain(OTHERS.map(String::from)).map(move |name| (name.clone(), fs::read(folder.join(name)).unwrap()))
}

fn desk() -> Desk {
    let desk = Desk::new();
    for (name, bytes) in files() {
        desk.write(&name, bytes);
    }
    desk
}

#[test]
fn the_samples_are_as_they_were_released() {
    assert_eq!(state::hash(&files().collect::<Vec<_>>()).unwrap().to_string(), "426d9768fa928d06");
}

#[test]
fn the_replays_play_to_their_hash_logs() {
    let desk = desk();
    for name in REPLAYS {
        assert_eq!(desk.json(&format!("replay verify {name}.replay --hashlog played.hashlog"))["complete"], true);
        // That log is of the player who went wrong.
        assert_eq!(
            desk.hashes("played.hashlog") == desk.hashes(&format!("{name}.hashlog")),
            name != "desync",
            "{name}"
        );
    }
}

#[test]
fn the_stored_script_plays_as_it_did_in_its_own_revision() {
    let desk = desk();
    let play = |flags: &str| {
        desk.json(&format!("play --scenario orders.toml --script orders.jsonl --rate 10 --turns 150 {flags}"))
    };
    let recorded = desk.json("replay verify orders.replay")["final_hash"].clone();
    assert_eq!(play("--revision 1")["final_hash"], recorded);
    assert_ne!(play("")["final_hash"], recorded);
    desk.refuses("play --revision 99", "not 99");
}

#[test]
fn bench_times_the_turns_of_a_replay() {
    let desk = desk();
    let (report, verified) = (desk.json("bench replay duel.replay"), desk.json("replay verify duel.replay"));
    assert_eq!((&report["turns"], &report["final_hash"]), (&verified["turns"], &verified["final_hash"]));
    assert_eq!(desk.json("bench replay duel.replay --turns 7")["turns"], 7);
    desk.refuses("bench replay orders.toml", "not a Phalanx replay");
    desk.refuses("bench replay duel.replay --units 9", "takes no --units");
    desk.refuses("bench melee duel.replay", "only `bench replay` takes a file");
}

/// `NAME.snapshot` is the state of `NAME.replay` before `turn`.
pub fn assert_snapshot_plays_on(desk: &Desk, name: &str, turn: usize) {
    let replay = desk.read(&format!("{name}.replay"));
    let mut reader = Reader::open(&replay[..]).unwrap();
    let mut simulation = Simulation::<World>::start(&reader.setup::<World>().unwrap(), &Workers::single()).unwrap();
    simulation.restore(&desk.read(&format!("{name}.snapshot"))).unwrap();
    let turns = std::iter::from_fn(|| reader.next_chunk().unwrap()).flat_map(|chunk| chunk.turns);
    let last = turns.skip(turn).map(|turn| simulation.step(&turn).unwrap()).last();
    assert_eq!(last.unwrap(), reader.summary().final_hash.unwrap());
}

#[test]
fn the_snapshot_plays_on_to_the_replays_last_hash() {
    assert_snapshot_plays_on(&desk(), "duel", 150);
}

#[test]
fn the_desync_report_and_its_log_name_the_field() {
    let found = desk().exits(1, "bisect desync.desync desync.hashlog --replay desync.replay --json").json();
    assert_eq!(
        (&found["turn"], &found["field_count"], &found["fields"][0]["path"]),
        (&30.into(), &1.into(), &"units.hp[7]".into())
    );
}

#[test]
fn the_text_files_give_the_match_that_they_gave_and_it_has_every_order() {
    let desk = desk();
    let played = desk.run("play --scenario orders.toml --script orders.jsonl --rate 10 --turns 150 --out out");
    assert!(played.status == 0 && !played.stderr.contains("refused"), "{}", played.stderr);
    let [then, now] = ["orders.replay", "out/match.replay"].map(|name| {
        let game = Reader::open(&desk.read(name)[..]).unwrap().setup::<World>().unwrap().game;
        ((game.rules, game.armies, game.teams), desk.json(&format!("replay dump {name}")))
    });
    assert_eq!(then, now);

    desk.write("wrong.jsonl", r#"{"turn": 0, "player": 0, "order": "dance"}"#);
    let message = desk.exits(2, "play --script wrong.jsonl").stderr.replace(" or ", ", ");
    let known: BTreeSet<&str> = message.trim().rsplit_once("expected ").unwrap().1.split(", ").collect();
    desk.write("siege.replay", include_bytes!("../../../../replays/samples/0.2.0/siege.replay"));
    desk.write("frontier.replay", include_bytes!("../../../../replays/samples/0.2.0/frontier.replay"));
    desk.write("defence.replay", include_bytes!("../../../../replays/samples/0.2.0/defence.replay"));
    let newer = ["siege", "frontier", "defence"].map(|name| desk.json(&format!("replay dump {name}.replay")));
    let used = [&then.1, &newer[0], &newer[1], &newer[2]]
        .into_iter()
        .flat_map(|dump| dump.as_array().unwrap())
        .map(|line| line["order"].as_str().unwrap());
    assert_eq!(
        used.filter(|order| *order != "allowance").collect::<BTreeSet<_>>(),
        known,
        "a new order needs a new sample"
    );
}
