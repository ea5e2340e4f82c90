//! The playing page's back end for the RTS, for a browser's worker.

use phalanx_bots::{Recipe, recipe::FileSource};
use phalanx_rts::World;
use phalanx_viewer::RtsScreen;
use phalanx_web::{NewMatch, Wish};

/// The seats' bot, unless the scenario or the player names another.
const USUAL_BOT: &str = "rush";

fn prepare(wish: Wish) -> Result<NewMatch<World>, String> {
    let mut recipe = Recipe::new(&wish.game);
    (recipe.players, recipe.teams, recipe.seed) = (wish.players, wish.teams, wish.seed);
    recipe.files = FileSource::in_memory(wish.files.into_iter().map(|(name, bytes)| (name.into(), bytes)).collect());
    let prepared = recipe.prepare_with_bots().map_err(|error| error.to_string())?;
    let bots = if prepared.bots.is_empty() { vec![USUAL_BOT.into()] } else { prepared.bots };
    Ok(NewMatch { setup: prepared.setup, title: format!("{} · {}", wish.title, prepared.map_name), bots })
}

phalanx_web::export_player!(RtsScreen<World>, prepare);
