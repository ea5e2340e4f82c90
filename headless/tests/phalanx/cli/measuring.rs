use super::{Desk, number};

#[test]
fn a_bench_keeps_all_its_units_and_one_hash_under_any_tuning() {
    for scene in ["melee", "march", "rest", "converge", "rollback"] {
        let bench = |tuning: &str| Desk::new().json(&format!("bench {scene} --units 600 --turns 50 {tuning}"));
        let (plain, tuned) = (bench("--threads 1 --simd off"), bench("--threads 2"));
        assert_eq!((&plain["final_hash"], number(&plain["mean_units"])), (&tuned["final_hash"], 600.0));
        assert!(number(&plain["p99_ms"]) <= number(&plain["max_ms"]));
    }
}

#[test]
fn units_die_in_the_battle_and_its_hash_is_one_under_any_tuning() {
    let bench = |tuning: &str| Desk::new().json(&format!("bench battle --units 800 --turns 900 {tuning}"));
    let (plain, tuned) = (bench("--threads 1 --simd off"), bench("--threads 2"));
    assert_eq!(plain["final_hash"], tuned["final_hash"]);
    assert!((200.0..760.0).contains(&number(&plain["mean_units"])), "{plain}");
    Desk::new().refuses("bench battle --units 3", "this scene needs from 4 to");
}

#[test]
fn the_duel_plays_match_after_match_to_one_hash() {
    let bench = |tuning: &str| Desk::new().json(&format!("bench duel --turns 9000 {tuning}"));
    let (plain, tuned) = (bench("--threads 1 --simd off"), bench("--threads 2"));
    assert_eq!((&plain["final_hash"], number(&plain["turns"])), (&tuned["final_hash"], 9000.0));
    assert!((25.0..55.0).contains(&number(&plain["mean_units"])), "{plain}");
}

#[test]
fn routes_go_round_walls_and_say_when_there_is_none() {
    let desk = Desk::new();
    desk.write("a.map", "type octile\nheight 3\nwidth 7\nmap\n.....@.\n..@..@.\n..@..@.\n");
    desk.write("a.scen", "version 1\n0\ta.map\t7\t3\t0\t2\t4\t2\t6.83\n0\ta.map\t7\t3\t0\t0\t6\t0\t0\n");
    let routes = desk.json("map routes a.map a.scen");
    assert!((5.0..7.0).contains(&number(&routes[0]["length"])) && routes[1]["length"].is_null(), "{routes}");
    desk.write("b.scen", "version 1\n0\ta.map\t7\t3\t0\t2\t9\t2\t6\n");
    desk.refuses("map routes a.map b.scen", "b.scen: line 2: (9, 2) is off the map");
}
