//! Plays `veteran` against `rush` and `boom`, and against each of those when it trains only one type of fighter.
//!
//! Usage: cargo run --release -p phalanx-bots --example veteran [GAMES [SCENARIO...]]

use std::error::Error;

use phalanx_bots::{Bot, Briefing, Commander, DirectMatch, Pilot, Recipe, Veteran};
use phalanx_engine::{PlayerId, Workers};
use phalanx_rts::UnitType;

/// As in a tournament.
const DELAY: u32 = 2;

/// The veteran's wins, losses and mean turns. It takes each seat in turn, and each match has another seed.
fn play(scenario: &str, games: u64, opponent: impl Fn(&Briefing) -> Commander) -> Result<[u64; 3], Box<dyn Error>> {
    let [mut won, mut lost, mut turns] = [0; 3];
    for seed in 0..games {
        let (mut recipe, seat) = (Recipe::new(scenario), PlayerId(seed as u8 % 2));
        recipe.seed = seed;
        let (setup, _) = recipe.prepare()?;
        let pilot = |player: PlayerId| {
            let briefing = Briefing::new(&setup, player);
            let bot: Box<dyn Bot> =
                if player == seat { Box::new(Veteran::new(&briefing)) } else { Box::new(opponent(&briefing)) };
            Pilot::new(bot, briefing)
        };
        let mut pilots = Vec::from_iter(setup.terms.seats().map(pilot));
        let mut game = DirectMatch::start(&setup, &Workers::single())?.with_delay(DELAY).with_hash_interval(u32::MAX);
        while !game.is_over() {
            game.play_turn(&mut pilots)?;
        }
        let winner = game.outcome().and_then(|outcome| outcome.winner());
        won += u64::from(winner == Some(seat));
        lost += u64::from(winner.is_some_and(|winner| winner != seat));
        turns += u64::from(game.simulation().next_turn());
    }
    Ok([won, lost, turns / games.max(1)])
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let games = arguments.next().map_or(Ok(20), |games| games.parse())?;
    let mut scenarios = Vec::from_iter(arguments);
    scenarios.extend(scenarios.is_empty().then(|| "skirmish".into()));
    for scenario in scenarios {
        let setup = Recipe::new(&scenario).prepare()?.0.game;
        let has_economy = setup
            .armies
            .iter()
            .any(|army| setup.rules.find(&army.unit_type).is_ok_and(|it| setup.rules[it].is_worker()));
        let is_fighter =
            |kind: &UnitType| kind.is_unit() && kind.damage > 0 && !kind.is_worker() && kind.build_time.is_some();
        let narrow =
            setup.rules.iter().filter(|(_, kind)| has_economy && setup.rules.factions.is_empty() && is_fighter(kind));
        for only in [None].into_iter().chain(narrow.map(|(id, _)| Some(id))) {
            for (name, make) in [("rush", Commander::rush as fn(&Briefing) -> Commander), ("boom", Commander::boom)] {
                let [won, lost, turns] =
                    play(&scenario, games, |briefing| only.into_iter().fold(make(briefing), Commander::training_only))?;
                let only = only.map_or(String::new(), |id| format!(" with only the {}", setup.rules[id].name));
                println!(
                    "{scenario}: won {won} and lost {lost} of {games} against {name}{only}, in {turns} turns on average"
                );
            }
        }
    }
    Ok(())
}
