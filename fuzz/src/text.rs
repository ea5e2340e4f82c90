//! Fuzz targets for the text that people and bots write.

use std::sync::LazyLock;

use phalanx::{
    DirectMatch,
    bots::{
        Bot, Orders, View,
        protocol::{Conversation, parse_script},
    },
    cli::parsers,
    engine::{
        MatchSetup, PlayerId, Workers,
        math::Fx,
        rts::{Map, Rules, Scenario, Selection, Setup, World},
        state,
    },
    net::quic::{Address, Code, HubAddress, HubIdentity, Ticket},
    replays::{LogReader, bisect},
    viewer::Area,
};

use crate::fixtures::{RULES, SETUP, START, bytes_of, try_out};

const SCRIPT: &str = include_str!("../../replays/samples/orders.jsonl");

fn text_of(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

fn plays(setup: Option<Setup>) -> bool {
    setup.is_some_and(|setup| try_out(&MatchSetup::new::<World>(2, setup)))
}

pub fn map(bytes: &[u8]) -> bool {
    let Ok(map) = Map::from_moving_ai(text_of(bytes)) else { return false };
    assert_eq!(Map::from_moving_ai(&map.to_moving_ai()).as_ref(), Ok(&map));
    let rules = &SETUP.game.rules;
    plays(Setup::battle(map.clone(), rules.clone(), 2, 8).ok()) | plays(Setup::skirmish(map, rules.clone(), 2).ok())
}

pub fn map_seeds() -> Vec<Vec<u8>> {
    let generated = Map::generate(40, 0).expect("the side is allowed").to_moving_ai();
    bytes_of(&["type octile\r\nheight 3\r\nwidth 7\r\nmap\r\n.....@.\r\n..T..G.\r\n..w....\r\n", &generated])
}

pub fn rules(bytes: &[u8]) -> bool {
    let Ok(rules) = Rules::from_toml(text_of(bytes)) else { return false };
    let map = &SETUP.game.map;
    plays(Setup::battle(map.clone(), rules.clone(), 2, 20).ok())
        | plays(Setup::skirmish(map.clone(), rules.clone(), 2).ok())
        | plays(Setup::range(rules.clone(), 2).ok())
        | plays(Some(Setup::new(map.clone(), rules, SETUP.game.armies.clone())))
}

pub fn rules_seeds() -> Vec<Vec<u8>> {
    bytes_of(&[RULES, Rules::RANGE_TOML, "[units.a]\nradius = 1\nspeed = 9\nhp = 9\ndamage = 1\nrange = 2\nreload = 1"])
}

pub fn scenario(bytes: &[u8]) -> bool {
    let Ok(scenario) = Scenario::from_toml(text_of(bytes)) else { return false };
    let mut setup = SETUP.clone();
    setup.terms.players = scenario.players();
    (setup.game.armies, setup.game.teams) = (scenario.armies, scenario.teams);
    try_out(&setup)
}

pub fn scenario_seeds() -> Vec<Vec<u8>> {
    bytes_of(&[include_str!("../../replays/samples/orders.toml")])
}

pub fn script(bytes: &[u8]) -> bool {
    parse_script::<World>(text_of(bytes), &SETUP).is_ok() || parsers::route_problems(text_of(bytes), &SETUP.game.map)
}

pub fn script_seeds() -> Vec<Vec<u8>> {
    let others = ["version 1\n0\ta.map\t48\t48\t0\t2\t4\t2\t6.83\n", r#"{"turn":1,"player":0,"order":"resign"}"#];
    bytes_of(&SCRIPT.lines().chain(others).collect::<Vec<_>>())
}

/// Flags, tickets, selections, numbers and paths into a state.
pub fn words(bytes: &[u8]) -> bool {
    let text = text_of(bytes);
    let selection = text.parse::<Selection>().inspect(|it| assert_eq!(it.to_string().parse().as_ref(), Ok(it)));
    let ticket = text.parse::<Ticket>().inspect(|it| assert_eq!(it.to_string().parse().as_ref(), Ok(it)));
    let number = text.parse::<Fx>().inspect(|it| assert_eq!(it.to_string().parse().ok(), Some(*it)));
    let is_path = text.starts_with("units") && state::nudge(START.state(), text).is_ok();
    let code = text.parse::<Code>().inspect(|it| assert_eq!(it.to_string().parse(), Ok(*it)));
    let hub = text.parse::<HubAddress>().inspect(|it| assert_eq!(it.to_string().parse().as_ref(), Ok(it)));
    let places = [
        code.is_ok(),
        hub.is_ok(),
        text.parse::<HubIdentity>().is_ok(),
        text.parse::<Address>().is_ok(),
        text.parse::<Area>().is_ok(),
    ];
    [selection.is_ok(), ticket.is_ok(), number.is_ok(), is_path, parsers::flag(text)].contains(&true)
        || places.contains(&true)
}

pub fn words_seeds() -> Vec<Vec<u8>> {
    let ticket = "phx1aaaqeayeaudaocajbifqydiob4ibceqtcqkrmfyydenbwha5dypsaijcemsckjrhfausukzmfuxc6mjsg4xdalrqfyytunzrgayl26cmyi";
    bytes_of(&[
        "0-149,180",
        "-1.25",
        "units.hp[7]",
        "1=45ms~10ms,1%",
        "1:3:units.x[0]",
        "auto",
        "[::1]:7",
        "0000-0000-0000",
        "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa@hub:7,[::1]:7",
        "1,2,30,40",
        ticket,
    ])
}

pub fn bot(bytes: &[u8]) -> bool {
    static VIEW: LazyLock<View> =
        LazyLock::new(|| DirectMatch::start(&SETUP, &Workers::single()).expect("the setup is valid").view(PlayerId(0)));
    let mut orders = Orders::default();
    Conversation::new(std::io::sink(), bytes, |_| false).act(&VIEW, &mut orders);
    !orders.commands().is_empty()
}

pub fn bot_seeds() -> Vec<Vec<u8>> {
    let questions = [
        r#"{"ask": "route", "from": [1, 2], "to": [40.5, 3e1], "type": "tank"}"#,
        r#"{"ask": "place", "type": "house", "at": [9, 9]}"#,
        r#"{"ask": "fog"}"#,
    ];
    let orders = r#"{"orders": [{"order": "move", "units": [0, 1], "to": [3, 4]}], "sleep": 2}"#;
    questions.map(|question| format!("{question}\n{orders}\n").into_bytes()).into()
}

/// Bisects up to four hash logs, which a `|` separates in the input.
pub fn hash_logs(bytes: &[u8]) -> bool {
    let logs: Result<Vec<_>, _> = bytes.split(|byte| *byte == b'|').take(4).map(LogReader::open).collect();
    logs.is_ok_and(|mut logs| bisect(&mut logs).is_ok())
}

pub fn hash_logs_seeds() -> Vec<Vec<u8>> {
    let log = |hash: &str| {
        format!(
            "# phalanx hash log 1\n# match 0a\n0 00000000000000a1 hp=00000001 _input=00000002\n1 {hash:016} hp={hash} _input=00000002\n"
        )
    };
    vec![[log("000000b2"), log("000000b2").replace('\n', "\r\n"), log("000000c3")].join("|").into_bytes()]
}
