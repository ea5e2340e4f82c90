//! A game whose state is a digest of every turn so far.

use phalanx_engine::{
    Game, GameId, MatchSetup, PlayerId, SetupError, Submission, Turn, Workers,
    rewind::{Claim, Time},
    state,
};
use serde::{Deserialize, Serialize};

pub type Note = Vec<u8>;

/// With this setup, a note of four bytes is a shot: the turn that its player saw.
pub const REWINDS: &[u8] = b"the range";

/// The player who sends this note is defeated.
pub const GIVES_UP: &[u8] = b"I am lost";

/// The game's state. The const parameter is the game's revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notes<const REVISION: u32 = 1> {
    pub digest: u64,
    /// The sum of the notes of one byte, which stand for held buttons.
    pub sum: u32,
    /// The defeated seats, with a bit for each.
    pub defeated: u16,
}

impl<const REVISION: u32> Game for Notes<REVISION> {
    type Setup = Vec<u8>;
    type Context = ();
    type Command = Note;
    type Event = Note;
    const ID: GameId = GameId::new(if REVISION == 0 { "chess" } else { "notes" }, REVISION..=REVISION);

    fn start(_: &MatchSetup<Vec<u8>>, _: &Workers) -> Result<(Self, ()), SetupError> {
        Ok((Self { digest: 0, sum: 0, defeated: 0 }, ()))
    }

    fn step(&mut self, _: &mut (), turn: &Turn<Note>, events: &mut Vec<Note>) {
        assert!(turn.commands.iter().all(|(_, note)| note != b"panic"));
        self.digest = state::hash(&(self.digest, &turn.commands, &turn.notices)).unwrap().0;
        for (player, note) in &turn.commands {
            self.defeated |= u16::from(note == GIVES_UP) << player.0;
            self.sum += if let [button] = note[..] { button.into() } else { 0 };
            events.push(note.clone());
        }
    }

    fn is_defeated(&self, player: PlayerId) -> bool {
        self.defeated >> player.0 & 1 == 1
    }

    fn predict(last: Option<&Note>) -> Option<Note> {
        last.filter(|note| note.len() == 1).cloned()
    }

    fn event_key(note: &Note) -> Option<u64> {
        state::hash(note).ok().map(|hash| hash.0)
    }

    fn rewinds(setup: &Vec<u8>) -> bool {
        setup == REWINDS
    }

    fn claim(note: &Note) -> Option<Claim> {
        note[..].try_into().ok().map(u32::from_le_bytes).map(|seen| Claim::new(seen, Time::at(seen)))
    }

    fn vet(&self, _: &(), given: &Submission<'_, Note>) -> Result<(), &'static str> {
        match &given.command[..] {
            note if note.ends_with(b"rude") => Err("rude"),
            [b'w', b'h', b'y', b' ', reason @ ..] => Err(String::from_utf8_lossy(reason).into_owned().leak()),
            b"prompt" if given.turns_late > 0 => Err("late"),
            b"once a turn" if given.earlier_in_turn > 0 => Err("twice"),
            b"thrice a second" if given.earlier_in_second >= 3 => Err("often"),
            _ => Ok(()),
        }
    }
}
