//! `replay render`

use std::io::Cursor;

use super::{Desk, number};

/// The width, and the pixels.
fn picture(desk: &Desk, name: &str) -> (usize, Vec<[u8; 4]>) {
    let mut reader = png::Decoder::new(Cursor::new(desk.read(name))).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut bytes).unwrap().width as usize, bytes.as_chunks().0.to_vec())
}

#[test]
fn each_unit_is_drawn_where_it_stands_unless_the_fog_hides_it() {
    let desk = Desk::with_scenario();
    desk.exits(0, "play --scenario pass.toml --bots idle --turns 9 --out out");
    let units = desk.json("replay units out/match.replay --turn 4");
    assert_eq!(units.as_array().unwrap().len(), 6);
    for (options, left, shown) in
        [("", 0.0, 0..2), ("--player 1", 0.0, 1..2), ("--area 20,0,99,9 --size 400", 20.0, 1..2)]
    {
        let size = if left == 0.0 { "--size 800" } else { "" };
        let said = desk.json(&format!("replay render out/match.replay --turn 4 --out new/a.png {size} {options}"));
        assert_eq!(said["hash"], desk.hashes("out/player-0.hashlog")[4].split(' ').nth(1).unwrap());
        let (width, pixels) = picture(&desk, "new/a.png");
        for unit in units.as_array().unwrap().iter().filter(|unit| number(&unit["x"]) > left) {
            let [x, y] = [number(&unit["x"]) - left, number(&unit["y"])].map(|cells| (cells * 20.0) as usize);
            let player = number(&unit["player"]) as usize;
            let colour = [[0x56, 0xb4, 0xe9, 0xff], [0xe6, 0x9f, 0x00, 0xff]][player];
            assert_eq!(pixels[y * width + x] == colour, shown.contains(&player), "{options}: {unit}");
        }
    }
}

#[test]
fn bad_requests_are_named_and_a_replay_that_diverges_is_still_drawn() {
    let desk = Desk::new();
    desk.exits(1, "play --units 60 --inject-desync 0:25:units.hp[3] --out out");
    for (options, message) in [
        ("--turn 999 --out a.png", "so no turn 999"),
        ("--turn 1 --out a.png --size 8193", "from 64 to 8192"),
        ("--turn 1 --out a.png --area 128,0,1,1", "off the map"),
        ("--turn 1 --out a.png --area 0,0,0,1", "X,Y,WIDTH,HEIGHT"),
        ("--turn 1 --out a.png --player 2", "no player 2"),
        ("--turn 1 --out out/match.replay", "is not a PNG"),
    ] {
        desk.refuses(&format!("replay render out/match.replay {options}"), message);
    }
    assert!(!desk.path("a.png").exists());
    let run = desk.exits(1, "replay render out/match.replay --turn 25 --out a.png --size 256");
    assert!(run.stderr.contains("diverges in turns 20 to") && picture(&desk, "a.png").0 == 256);
}
