use serde_json::json;

use super::{Desk, number};

fn saved() -> Desk {
    let desk = Desk::new();
    desk.exits(0, "play --units 60 --turns 200 --out old");
    desk
}

#[test]
fn new_players_go_on_and_their_replay_holds_the_whole_match() {
    let desk = saved();
    for late in ["wait", "defer"] {
        let report = desk.json(&format!("play --resume old/match.replay --at 110 --seed 5 --late {late} --out {late}"));
        let verified = desk.json(&format!("replay verify {late}/match.replay --hashlog all"));
        assert_eq!((&report["turns"], &verified["final_hash"]), (&json!(200), &report["final_hash"]));
        let (all, old) = (desk.hashes("all"), desk.hashes("old/player-0.hashlog"));
        assert!(
            all[..111] == old[..111]
                && all[199] != old[199]
                && all[111..] == desk.hashes(&format!("{late}/player-1.hashlog"))
        );
        assert!(
            (10.0..40.0).contains(&number(&report["players"][1]["commands_run"])) && number(&report["speed"]) > 0.99
        );
    }
}

#[test]
fn the_same_commands_lead_to_the_same_end() {
    let desk = saved();
    desk.write("script", desk.exits(0, "replay dump old/match.replay").stdout);
    for at in [0, 77, 198] {
        let report = desk.json(&format!("play --resume old/match.replay --at {at} --script script"));
        assert_eq!(report["final_hash"], desk.json("replay info old/match.replay")["final_hash"]);
    }
}

#[test]
fn a_match_can_be_saved_and_resumed_again_and_again() {
    let desk = saved();
    for (from, to, turns) in [("old", "newer", 260), ("newer", "newest", 300)] {
        desk.exits(0, &format!("play --resume {from}/match.replay --turns {turns} --out {to}"));
        assert_eq!(desk.json(&format!("replay verify {to}/match.replay"))["turns"], turns);
    }
    desk.refuses("play --resume old/match.replay --out ./old --force", "holds the replay that is being resumed");
}

#[test]
fn a_turn_that_cannot_be_resumed_is_refused() {
    let desk = saved();
    desk.refuses("play --resume old/match.replay --at 200", "has 200 turns, counted from 0, so no turn 200");
    desk.refuses("play --resume old/match.replay --at 99 --turns 100", "must be over 100");
    desk.write("script", r#"{"turn": 9, "player": 1, "order": "resign"}"#);
    desk.exits(0, "play --units 60 --script script --out decided");
    desk.refuses("play --resume decided/match.replay", "is decided on turn 9");
}
