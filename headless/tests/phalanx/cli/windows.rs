//! What differs on Windows.

use std::{fs, process::Stdio, time::Duration};

use phalanx::{
    FolderError, FolderLock, Recipe,
    engine::{Simulation, Turn, Workers, rts::World},
};
use windows_permissions::{
    constants::{SeObjectType, SecurityInformation},
    utilities::current_process_sid,
    wrappers::GetSecurityInfo,
};

use super::{Desk, PHALANX, job::eventually};

/// Those whom a file's access list names.
fn named_in(desk: &Desk, name: &str) -> Vec<String> {
    let file = eventually(|| fs::File::open(desk.path(name)).ok());
    let security = GetSecurityInfo(&file, SeObjectType::SE_FILE_OBJECT, SecurityInformation::Dacl).unwrap();
    let list = security.dacl().unwrap();
    (0..list.len()).map(|index| list.get_ace(index).unwrap().sid().unwrap().to_string()).collect()
}

#[test]
fn tickets_tokens_and_keys_are_for_their_owner_alone() {
    let desk = Desk::new();
    let _hub = desk.start("hub", "hub --listen 127.0.0.1:0 --hub-file hub");
    let _serve = desk.serve("--turns 100000");
    let players = [desk.start("a", "join tickets --out a"), desk.start("b", "join tickets")];
    players.iter().for_each(|player| player.says("playing from turn 0"));
    let kept = fs::read_dir(desk.path("state/phalanx/seats")).unwrap().map(|entry| entry.unwrap().path());
    let token = kept.filter(|path| path.extension().is_some_and(|it| it == "token")).last().unwrap();

    let user = current_process_sid().unwrap().to_string();
    let is_private = |name: &str| named_in(&desk, name) == [user.as_str()];
    for name in ["tickets", "tickets.spectators", "hub.key", "a/seat.token", token.to_str().unwrap()] {
        assert!(is_private(name), "{name}: {:?}", named_in(&desk, name));
    }
    assert!(!is_private("a/match.replay"), "an ordinary file is private too, so this test shows nothing");
}

/// The bot is `cmd`, and its child is a relay, which holds a folder's lock for as long as it lives.
#[test]
fn a_bot_gets_its_backslashes_and_its_children_end_with_it() {
    let desk = Desk::new();
    fs::create_dir(desk.path("my bots")).unwrap();
    fs::copy(PHALANX, desk.path("my bots/child.exe")).unwrap();
    let bot = r#"exec:cmd /c "my bots\child.exe" serve --listen 127.0.0.1:0 --units 20 --out it's --ticket-file a\ticket,idle"#;
    let mut command = desk.command(PHALANX);
    command.args("play --scenario skirmish --turns 50 --bot-time-limit 100000 --bots".split(' ')).arg(bot);
    let mut play = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    desk.await_text("a/ticket");
    let lock = |patience| FolderLock::take(&desk.path("it's"), Duration::from_secs(patience));
    assert!(matches!(lock(0), Err(FolderError::InUse(_))));
    play.kill().and_then(|()| play.wait()).unwrap();
    lock(30).unwrap();
}

#[test]
fn the_deepest_logic_runs_on_a_thread_with_little_stack() {
    let desk = Desk::new();
    desk.write("a.rhai", format!("fn on_turn(game) {{ {}on_turn(game){} }}", "abs(".repeat(8), ")".repeat(8)));
    let mut recipe = Recipe::new("skirmish");
    recipe.logic = Some(desk.path("a.rhai"));
    let mut simulation = Simulation::<World>::start(&recipe.prepare().unwrap().0, &Workers::single()).unwrap();
    let run = move || {
        simulation.step(&Turn::empty(0)).unwrap();
        simulation.state().logic_fault().unwrap().to_string()
    };
    let fault = std::thread::Builder::new().stack_size(128 << 10).spawn(run).unwrap().join().unwrap();
    assert!(fault.contains("endless recursion"), "{fault}");
}
