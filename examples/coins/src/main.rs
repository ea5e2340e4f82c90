mod game;

use std::{env, process::ExitCode, time::Duration};

use game::{Coins, clicks};
use phalanx::engine::{MatchSetup, Rng};
use phalanx::{OnlineError, OnlineMatch, OnlineOptions, net::Ending, read_ticket};

fn main() -> Result<ExitCode, OnlineError> {
    let (setup, arguments) = (MatchSetup::new::<Coins>(2, ()), Vec::from_iter(env::args()));
    let options = |folder: &str| OnlineOptions::new(folder).saved_in(folder);
    let mut online = match Vec::from_iter(arguments.iter().map(String::as_str))[1..] {
        ["host", folder] => OnlineMatch::<Coins>::host("127.0.0.1:0", &setup, options(folder))?,
        ["join", folder, ticket] => OnlineMatch::join(&read_ticket(ticket)?.to_string(), options(folder))?,
        _ => return Ok(phalanx::tools::run(arguments, setup, clicks)),
    };
    println!("ticket: {}", online.ticket());
    let mut rng = Rng::new(std::process::id().into());
    while !online.is_over() {
        let (me, input) = (online.player(), online.shown().map(|shown| clicks(shown.state, &mut rng)));
        for (_, order) in input.into_iter().flatten().filter(|(seat, _)| Some(*seat) == me) {
            online.submit(&order).ok(); // It fails only as the match closes.
        }
        while online.step()? {
            for update in online.events().filter(|update| update.is_new()) {
                println!("player {} takes the coin", update.event);
            }
        }
        std::thread::sleep(Duration::from_millis(16)); // Draw `online.shown()` here.
    }
    let finished = online.finish()?;
    println!("{finished}");
    Ok(if matches!(finished.ending, Ending::Completed(..)) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[test]
fn the_game_is_deterministic() {
    phalanx::engine::synctest(&MatchSetup::new::<Coins>(2, ()), 1000, clicks).unwrap();
}
