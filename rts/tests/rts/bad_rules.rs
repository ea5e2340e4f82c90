//! Rules for research, statuses, abilities and transports that cannot work.

use phalanx_engine::{Simulation, Workers};
use phalanx_rts::{Rules, World};

use super::{assert_says, helpers::*, trial::*};

const UNIT: &str = "[units.a]\nradius = 0.5\nspeed = 1\nhp = 9\n";

#[test]
fn each_is_refused_with_its_line_and_its_cause() {
    let modifier = |keys: &str| format!("[research.r]\ntime = 1\neffects = [{{ {keys} }}]");
    let cases = [
        ("[research.r]\ntime = 1\nrequires = [\"s\"]\n[research.s]\ntime = 1\nrequires = [\"r\"]".into(), 6, "cycle"),
        ("[buildings.b]\nsize = 1\nhp = 1\nbuild_time = 1\nrequires = [\"b\"]".into(), 5, "cycle"),
        (format!("{UNIT}requires = [\"nothing\"]"), 5, "nothing"),
        (modifier("stat = \"luck\", add = 1"), 3, "luck"),
        (modifier("stat = \"damage\", add = 1000000000"), 3, "damage"),
        (modifier("stat = \"speed\", percent = 9000"), 3, "speed"),
        (modifier("types = [\"nobody\"], stat = \"hp\", add = 1"), 3, "nobody"),
        (
            format!(
                "{}\n{UNIT}stances = [\"b\"]\n{}",
                modifier("types = [\"b\"], stat = \"hp\", add = 1"),
                UNIT.replace(".a]", ".b]")
            ),
            3,
            "also name \"a\"",
        ),
        (format!("{UNIT}carries = 2\npassengers = [\"a\"]"), 6, "itself"),
        (format!("{UNIT}layer = \"space\""), 5, "space"),
        (format!("{UNIT}abilities = [\"fly\"]"), 5, "fly"),
        (format!("{UNIT}damage = 1\nrange = 2\nreload = 1\nmin_range = 3"), 8, "min_range"),
        ("[abilities.x]\ntarget = \"unit\"\nrange = 1\neffects = [{ status = \"odd\", time = 1 }]".into(), 4, "odd"),
    ];
    for (keys, line, cause) in cases {
        let keys: String = keys;
        let error = Rules::from_toml(&rules_text(&keys)).expect_err(&keys);
        assert_says(&error, &format!("line {line}:"));
        assert_says(&error, cause);
    }
}

#[test]
fn revision_1_refuses_what_it_cannot_play() {
    let game = trial(&format!("{UNIT}layer = \"air\""), vec![army(0, "a", 1, (5.0, 5.0))]);
    assert_says(Simulation::<World>::start(&in_revision(1, game.setup), &Workers::single()).err().unwrap(), "revision");
}
