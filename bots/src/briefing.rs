//! What a bot knows before the match.

use std::time::Duration;

use phalanx_engine::{MatchSetup, PlayerId, Rng, Terms, math::Vec2};
use phalanx_rts::{FactionId, Map, Rules, Setup};

/// The orders a minute that a bot is asked for, unless the user says otherwise.
pub const DEFAULT_APM: u32 = 300;
/// How long a guarded bot may take over one answer, unless the user says otherwise.
pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(1);
/// Keeps the bots' streams apart from the others of the same seed.
const FIRST_STREAM: u64 = 1 << 32;

/// What a bot knows before the match: the ground, the rules and where each player starts, but not what they have.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Briefing {
    /// Its seat.
    pub player: PlayerId,
    /// Seats, rate and length.
    pub terms: Terms,
    /// Each seat's team.
    pub teams: Vec<u8>,
    /// Each seat's faction, if the rules have any.
    pub factions: Vec<Option<FactionId>>,
    /// The player who owns the creeps, if there are any. It comes after the last seat.
    pub creeps: Option<PlayerId>,
    /// Where each seat's first army stood, if it had one.
    pub starts: Vec<Option<Vec2>>,
    /// The ground, without buildings and deposits.
    pub map: Map,
    /// The rules.
    pub rules: Rules,
    /// A seed of its own, drawn from the match's.
    pub seed: u64,
    /// The orders a minute that the user has asked of it. By default 300.
    pub apm: u32,
    /// How long one call of a [guarded](super::Guarded) bot may take. By default a second.
    pub time_limit: Duration,
}

impl Briefing {
    /// The briefing for one seat of a match.
    pub fn new(setup: &MatchSetup<Setup>, player: PlayerId) -> Self {
        let start = |seat: PlayerId| {
            Setup::starting_armies(setup).find(|(_, army)| army.player == seat).map(|(_, army)| army.at)
        };
        Self {
            player,
            terms: setup.terms,
            teams: setup.teams(),
            factions: setup.terms.seats().map(|seat| Setup::faction_of(setup, seat)).collect(),
            creeps: Setup::creeps(setup),
            starts: setup.terms.seats().map(start).collect(),
            map: setup.game.map.clone(),
            rules: setup.game.rules.clone(),
            seed: own_seed(setup.seed, player),
            apm: DEFAULT_APM,
            time_limit: DEFAULT_TIME_LIMIT,
        }
    }

    /// A generator of the bot's own. It is unrelated to the simulation's and to every other seat's.
    pub fn rng(&self) -> Rng {
        Rng::new(self.seed)
    }

    /// The same briefing, as if the match had another seed.
    pub fn reseeded(self, seed: u64) -> Self {
        Self { seed: own_seed(seed, self.player), ..self }
    }

    /// Whether a player is the bot itself or on its team.
    pub fn is_friend(&self, player: PlayerId) -> bool {
        self.teams.get(player.index()).is_some_and(|team| Some(team) == self.teams.get(self.player.index()))
    }
}

fn own_seed(match_seed: u64, player: PlayerId) -> u64 {
    Rng::stream(match_seed, FIRST_STREAM + u64::from(player.0)).next_u64()
}
