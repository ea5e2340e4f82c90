//! Maps of the Tiled editor.

use phalanx::{
    Recipe,
    engine::{
        math::Vec2,
        rts::{CREEPS, Cell, Setup},
    },
};

use super::*;

const TILES: &str = r#"name="ground" tilewidth="8" tileheight="8" tilecount="5" columns="5">
    <tile id="1"><properties><property name="blocked" type="bool" value="true"/></properties></tile>
    <tile id="2"><properties><property name="height" type="int" value="1"/></properties></tile>
    <tile id="3"><properties><property name="Speed" value=" 50"/></properties></tile>
    <tile id="4"><properties><property name="Blocks sight" type="bool" value="true"/></properties></tile>
    <image source="none.png" width="40" height="8"/></tileset>"#;
/// The ids 0 to 5 in each row. In the second row, they have the four flags of flipping and rotating.
const CSV: &str = r#"<data encoding="csv">0,1,2,3,4,5,
0,2147483649,1073741826,536870915,268435460,4026531845</data>"#;
const ARMIES: &str = r#"<objectgroup>
    <object id="7" type="army" name="soldier" x="4" y="4"><properties><property name="player" type="int" value="0"/></properties><point/></object>
    <object id="8" class="Army" x="32" y="8" width="8" height="8"><properties><property name="player" value="1"/><property name="type" value="knight"/></properties></object>
    </objectgroup>"#;

fn layer(data: &str) -> String {
    format!(r#"<layer name="floor" width="6" height="2">{data}</layer>"#)
}

fn tmx(layers: &str) -> String {
    let head = r#"<map version="1.10" orientation="orthogonal" width="6" height="2" tilewidth="8" tileheight="8" infinite="0">"#;
    format!(
        "<?xml version=\"1.0\"?>\n{head}\n<tileset firstgid=\"1\" source=\"sets/ground.tsx\"/>\n{layers}\n{ARMIES}\n</map>"
    )
}

fn read(text: &str) -> Result<Setup, String> {
    let desk = Desk::new();
    desk.write("sets/ground.tsx", format!("<tileset {TILES}"));
    desk.write("a.tmx", text);
    let mut recipe = Recipe::new("skirmish");
    recipe.map = Some(desk.path("a.tmx"));
    recipe.prepare().map(|(setup, _)| setup.game).map_err(|error| error.to_string())
}

#[test]
fn tiles_say_what_the_ground_is_whether_flipped_or_not() {
    let setup = read(&tmx(&layer(CSV))).unwrap();
    for y in 0..2 {
        let row = [0, 1, 2, 3, 4, 5].map(|x| setup.map.ground(Cell::new(x, y)));
        assert_eq!(
            row.map(|it| (it.blocked, it.height, it.speed, it.blocks_sight)),
            [
                (false, 0, 100, false),
                (false, 0, 100, false),
                (true, 0, 100, false),
                (false, 1, 100, false),
                (false, 0, 50, false),
                (false, 0, 100, true)
            ]
        );
    }
    let armies = Vec::from_iter(setup.armies.iter().map(|it| (it.player.0, &*it.unit_type, it.at.to_f32())));
    assert_eq!(armies, [(0, "soldier", [0.5, 0.5]), (1, "knight", [4.5, 1.5])]);
}

#[test]
fn every_encoding_and_layout_gives_the_same_match() {
    let expected = read(&tmx(&layer(CSV))).unwrap();
    let elements = String::from_iter([0, 1, 2, 3, 4, 5].repeat(2).iter().map(|id| format!("<tile gid=\"{id}\"/>")));
    let packed = [
        ("", "AAAAAAEAAAACAAAAAwAAAAQAAAAFAAAAAAAAAAEAAIACAABAAwAAIAQAABAFAADw"),
        (" compression=\"zlib\"", "eJxjYGBgYARiJiBmBmIWIGZlgACgeANQ3AEorgAUFwCKfwAAENAB/w=="),
        (" compression=\"gzip\"", "H4sIAAAAAAACA2NgYGBgBGImIGYGYhYgZmWAAKB4A1DcASiuABQXAIp/AADmTjAxMAAAAA=="),
        (
            " compression=\"zstd\"",
            "KLUv/QRYgQEAAAAAAAEAAAACAAAAAwAAAAQAAAAFAAAAAAAAAAEAAIACAABAAwAAIAQAABAFAADwsXFl5A==",
        ),
    ];
    let base64 = packed.map(|(how, data)| layer(&format!("<data encoding=\"base64\"{how}>\n   {data}\n  </data>")));
    let others = [
        layer(&format!("<data>{elements}</data>")),
        format!("<group><group visible=\"0\">{}</group></group>", layer(CSV)),
    ];
    let plain = tmx(&layer(CSV));
    let embedded = plain.replace("source=\"sets/ground.tsx\"/>", TILES);
    let saved_on_windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    for text in base64.iter().chain(&others).map(|layers| tmx(layers)).chain([embedded, saved_on_windows]) {
        assert_eq!(read(&text).as_ref(), Ok(&expected), "{text}");
    }
}

#[test]
fn a_groups_offset_moves_its_objects_and_areas_keep_their_names() {
    let objects = r#"<group offsetx="8"><objectgroup offsety="8">
        <object id="1" type="area" name="ford" x="0" y="0" width="16" height="8"/>
        <object id="2" type="creep" name="soldier" x="36" y="-4"><point/></object>
        <object id="3" type="lamp" x="0" y="0"/></objectgroup></group>"#;
    let setup = read(&tmx(objects)).unwrap();
    let area = &setup.map.areas()[0];
    assert_eq!((&*area.name, area.from, area.to), ("ford", Vec2::from_ints(1, 1), Vec2::from_ints(3, 2)));
    assert_eq!((setup.armies.len(), setup.armies[2].player, setup.armies[2].at.to_f32()), (3, CREEPS, [5.5, 0.5]));
}

#[test]
fn a_bad_map_is_refused_with_its_file_its_place_and_the_cause() {
    let good = tmx(&layer(CSV));
    let cases = [
        ("orthogonal", "isometric", ["line 2", "isometric"]),
        ("infinite=\"0\"", "infinite=\"1\"", ["line 2", "infinite"]),
        ("ground.tsx", "gone.tsx", ["tileset", "gone.tsx"]),
        ("0,1,2,3,4,5,", "0,1,", ["line 4", "12 cells"]),
        ("0,1,2,3,4,5,", "0,1,2,3,4,9,", ["floor", "no such tile"]),
        ("width=\"6\" height=\"2\" tilew", "width=\"99999\" height=\"2\" tilew", ["line 2", "4096"]),
        ("name=\"soldier\"", "name=\"soldat\"", ["object 7", "soldat"]),
        ("name=\"player\" type", "name=\"owner\" type", ["object 7", "`player`"]),
        ("</map>", "", ["line", "cut short"]),
    ];
    for (right, wrong, words) in cases {
        let error = read(&good.replace(right, wrong)).expect_err(wrong);
        assert!(error.contains("a.tmx") && words.iter().all(|word| error.contains(word)), "{error}");
    }
}

#[test]
fn check_takes_a_map_or_rules_without_a_scenario() {
    let desk = Desk::new();
    desk.write("sets/ground.tsx", format!("<tileset {TILES}"));
    desk.write("a.TMX", tmx(&layer(CSV)));
    desk.write("cut.map", "type octile\nheight 2\nwidth 2\nmap\n..\n");
    desk.write("rules.toml", "[units.ant]\nradius = 0.5\nhp = -1\n");
    assert_eq!(desk.json("check a.TMX")["faults"], serde_json::json!([]));
    desk.write("a.tmj", r#"{"type": "map", "width": 6}"#);
    desk.refuses("check a.tmj", "a.tmj: line 1: there is no XML in it: save it from Tiled as .tmx");
    desk.write("sets/ground.tsx", "");
    desk.refuses("check a.TMX", "ground.tsx: line 1: there is no XML in it");
    desk.refuses("check cut.map", "the map ends after 1 of its 2 rows");
    desk.refuses("check battle --rules rules.toml", "rules.toml: line 3");
}
