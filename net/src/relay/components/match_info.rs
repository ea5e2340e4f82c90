//! The facts about a match that never change: its game, its terms, and the setup that every peer loads.

use phalanx_engine::{Game, MatchSetup, SeatSetup, SetupError, Terms, TurnNumber, wire::Bytes};

use crate::{
    MAX_STATE_BYTES,
    pieces::{Pieces, pack_all, unpack_all},
    protocol::Start,
};

pub struct MatchInfo {
    game: &'static str,
    revision: u32,
    terms: Terms,
    /// The encoded [`Start`].
    setup: Pieces,
    first_turn: TurnNumber,
    fixed_choices: Option<Vec<SeatSetup>>,
}

impl MatchInfo {
    /// For a resumed match, `saved` is its first turn and the snapshot from which it goes on.
    pub fn new<G: Game>(
        saved: Option<(TurnNumber, Bytes<'_>)>,
        setup: &MatchSetup<G::Setup>,
    ) -> Result<Self, SetupError> {
        let first_turn = saved.map(|(turn, _)| turn);
        let bytes = Start::encode(saved, setup).map_err(|error| SetupError::new(error.to_string()))?;
        if bytes.len() > MAX_STATE_BYTES {
            return Err(SetupError::new(format!("a setup can have at most {MAX_STATE_BYTES} bytes")));
        }
        Ok(Self {
            game: G::game_id().name,
            revision: setup.revision,
            terms: setup.terms,
            setup: pack_all(&bytes).into(),
            first_turn: first_turn.unwrap_or(0),
            fixed_choices: first_turn.map(|_| setup.seats.clone()),
        })
    }

    /// The name of the game.
    pub fn game(&self) -> &'static str {
        self.game
    }

    pub fn revision(&self) -> u32 {
        self.revision
    }

    pub fn terms(&self) -> Terms {
        self.terms
    }

    /// The first turn that is played: 0, unless the match is resumed.
    pub fn first_turn(&self) -> TurnNumber {
        self.first_turn
    }

    /// In a resumed match, the choices that it began with. The new players cannot change them.
    pub fn fixed_choices(&self) -> Option<&[SeatSetup]> {
        self.fixed_choices.as_deref()
    }

    /// The setup as it is sent to a client.
    pub fn setup_pieces(&self) -> Pieces {
        self.setup.clone()
    }

    /// The setup as a client decodes it, unless `G` is another game.
    pub fn decode_setup<G: Game>(&self) -> Option<MatchSetup<G::Setup>> {
        Some(Start::decode(&unpack_all(&self.setup)).ok().filter(|_| G::game_id().name == self.game)?.setup)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::EmptyGame;

    #[test]
    fn only_a_resumed_match_has_fixed_choices() {
        let setup = MatchSetup::new::<EmptyGame>(2, ());
        let [new, resumed] =
            [None, Some((9, Bytes(b"state")))].map(|saved| MatchInfo::new::<EmptyGame>(saved, &setup).unwrap());
        assert_eq!((new.first_turn(), new.fixed_choices().is_some()), (0, false));
        assert_eq!((resumed.first_turn(), resumed.fixed_choices().is_some()), (9, true));
        assert_eq!(resumed.decode_setup::<EmptyGame>().unwrap().terms, setup.terms);
    }
}
