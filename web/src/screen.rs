//! What a game adds to the client.

use phalanx_engine::{Game, MatchSetup, PlayerId, Simulation};
use phalanx_session::LocalMatch;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::File;

/// One player's view of a game, and their way to act in it. The page's `game.js` is the other half.
pub trait Screen: Sized + 'static {
    /// The game that it shows.
    type Game: Game;
    /// What `game.js` sends, as JSON.
    type Input: DeserializeOwned;

    /// Called once, as the match begins. `game.js` gets the picture before any other, so it can hold what never changes.
    fn open(seating: Seating<'_, Self::Game>) -> (Self, Picture);

    /// Takes note of the turn that has just run, such as of its events. Turns are skipped when a player returns to a match.
    fn follow(&mut self, _simulation: &Simulation<Self::Game>) {}

    /// The commands that some input stands for, which may be none. An error is shown to the player.
    fn take_input(
        &mut self,
        input: Self::Input,
        simulation: &Simulation<Self::Game>,
    ) -> Result<Vec<<Self::Game as Game>::Command>, String>;

    /// What to draw now. It is asked for at most once in each of the page's frames, after a turn or some input.
    fn draw(&mut self, simulation: &Simulation<Self::Game>) -> Picture;

    /// Lets the bot of this name play a seat of a match in the browser.
    fn seat_bot(game: &mut LocalMatch<Self::Game>, seat: PlayerId, name: &str) -> Result<(), String>;

    /// What the player of a seat can choose in the lobby. By default nothing.
    fn choices(_setup: &MatchSetup<<Self::Game as Game>::Setup>, _seat: PlayerId) -> Choices {
        Choices::default()
    }
}

/// A match as it begins, for one player.
#[non_exhaustive]
pub struct Seating<'a, G: Game> {
    /// The setup, with the players' choices.
    pub setup: &'a MatchSetup<G::Setup>,
    /// The player's seat. A spectator has none.
    pub seat: Option<PlayerId>,
    /// Each seat's name.
    pub names: Vec<String>,
}

/// What `game.js` is given to draw.
#[derive(Default)]
pub struct Picture {
    /// It arrives as an object.
    pub fields: Value,
    /// They arrive as a `Uint8Array` that begins at a multiple of 4, for whatever is too large for JSON.
    pub bytes: Vec<u8>,
}

impl Picture {
    /// One with these fields, and no bytes. It has `null` for a value that JSON cannot hold, such as a map whose keys are lists.
    pub fn of(fields: &impl Serialize) -> Self {
        Self { fields: serde_json::to_value(fields).unwrap_or_default(), bytes: Vec::new() }
    }
}

/// What a player can choose in the lobby.
#[derive(Clone, Default, Serialize)]
pub struct Choices {
    /// Whether they can join a team.
    pub teams: bool,
    /// Such as the factions. The one that is picked becomes the seat's [`choice`](phalanx_engine::SeatSetup::choice).
    pub names: Vec<String>,
}

/// The match that a player has picked from the list in `game.js`.
#[derive(Deserialize)]
#[non_exhaustive]
pub struct Wish {
    /// The entry's `title`.
    pub title: String,
    /// Its `game`.
    pub game: String,
    /// Its `players`.
    pub players: Option<u8>,
    /// Its `teams`.
    #[serde(default)]
    pub teams: Vec<u8>,
    /// A random number.
    pub seed: u64,
    /// Its `files`, which the page has fetched.
    #[serde(skip)]
    pub files: Vec<File>,
}

/// What a game makes of a [`Wish`].
pub struct NewMatch<G: Game> {
    /// The match.
    pub setup: MatchSetup<G::Setup>,
    /// What the lobby and the replay call it, such as the map's name.
    pub title: String,
    /// The bots for a match in the browser, unless the player has picked one. The seats take them in turn.
    pub bots: Vec<String>,
}
