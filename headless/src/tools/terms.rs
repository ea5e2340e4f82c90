//! The options that change a game's usual match.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use phalanx_engine::{Game, MatchSetup};

use super::replay_file::{in_file, open};

#[derive(Args)]
#[command(next_help_heading = "Match")]
pub struct TermOptions {
    /// Take the setup of this replay [default: the game's own]
    #[arg(long, value_name = "REPLAY")]
    setup: Option<PathBuf>,
    /// Players, 1 to 16
    #[arg(long, value_name = "N")]
    players: Option<u8>,
    /// The most turns in the match
    #[arg(long, value_name = "N")]
    pub turns: Option<u32>,
    /// Turns a second, 5 to 120
    #[arg(long, value_name = "HZ")]
    rate: Option<u32>,
    /// The seed of the match
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl TermOptions {
    pub fn changes_more_than_turns(&self) -> bool {
        self.setup.is_some() || self.players.is_some() || self.rate.is_some() || self.seed.is_some()
    }

    pub fn apply<G: Game>(&self, mut setup: MatchSetup<G::Setup>) -> Result<MatchSetup<G::Setup>> {
        if let Some(path) = &self.setup {
            setup = in_file(path, open(path)?.setup::<G>())?;
        }
        let terms = &mut setup.terms;
        (terms.players, terms.turn_limit) =
            (self.players.unwrap_or(terms.players), self.turns.unwrap_or(terms.turn_limit));
        terms.rate = self.rate.map_or(Ok(terms.rate), TryInto::try_into)?;
        terms.check()?;
        setup.seed = self.seed.unwrap_or(setup.seed);
        Ok(setup)
    }
}
