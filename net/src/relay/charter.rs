//! Builds a relay from a charter: the bytes that describe a new match, or one whose relay is lost.

use std::time::Duration;

use phalanx_engine::{
    Game, MatchSetup, SetupError, TurnNumber,
    wire::{self, Bytes},
};

use super::{
    Relay, RelayConfig,
    components::{gathering::Gathering, handover::Handover, log::Log, seat::Seat},
};
use crate::{
    channel::next_record,
    handover::{AgreedTurn, Charter, MAX_NOTE_BYTES, Presence, Progress},
    protocol::{Record, Start, encode},
};

impl Relay {
    /// Describes a new match, so that another machine can run its relay with [`from_charter`](Self::from_charter).
    pub fn charter<G: Game>(setup: &MatchSetup<G::Setup>, config: RelayConfig) -> Result<Vec<u8>, SetupError> {
        config.check()?;
        let start = Start::encode(None, setup).map_err(|error| SetupError::new(error.to_string()))?;
        Ok(encode(&Charter { game: G::game_id().name, start: Bytes(&start), config, progress: None }))
    }

    /// A relay for a [new match](Self::charter), or the successor for a client's [running one](crate::Client::charter).
    /// The bytes need not be trusted.
    pub fn from_charter<G: Game>(charter: &[u8], now: Duration) -> Result<Self, SetupError> {
        let malformed = || SetupError::new("the description of the match is malformed");
        let Charter { game, start, config, progress } = wire::decode(charter).map_err(|_| malformed())?;
        if game != G::game_id().name {
            return Err(SetupError::new(format!("this relay is for the game {:?}", G::game_id().name)));
        }
        let Start { saved, setup } = Start::decode(start.0).map_err(|_| malformed())?;
        let mut relay = Self::from_start::<G>(saved, &setup, config, now)?;
        match progress {
            Some(progress) => relay.take_progress(progress).ok_or_else(malformed)?,
            None if saved.is_some() => return Err(malformed()),
            None => {}
        }
        Ok(relay)
    }

    fn take_progress(
        &mut self,
        Progress { mut roster, founder, profiles, first_turn, turns }: Progress<'_>,
    ) -> Option<()> {
        let (terms, mut turns) = (self.terms(), turns.0);
        let is_sound = [roster.seats.len(), profiles.len()] == [terms.players.into(); 2]
            && roster.candidates.len() <= terms.players.into()
            && founder.0 < terms.players
            && profiles.iter().all(|profile| profile.is_ready && profile.check().is_ok())
            && roster.note.len() <= MAX_NOTE_BYTES
            && first_turn <= terms.turn_limit;
        is_sound.then_some(())?;
        let (claimed, mut presence) = (std::mem::take(&mut roster.presence), Presence::default());
        roster.presence.merge(&claimed, TurnNumber::MAX);
        presence.merge(&roster.presence, first_turn);
        self.log = Log::taken_over(first_turn, presence);
        while !turns.is_empty() {
            let (record, hash) = next_record::<AgreedTurn<'_>>(&mut turns).ok()??;
            self.log.append(&Record::read(record.0, terms).filter(|_| self.log.closed() < terms.turn_limit)?);
            self.log.agree(hash);
        }
        (self.log.agreed() >= self.info.first_turn()).then_some(())?;
        for (player, (seat, profile)) in terms.seats().zip(roster.seats.iter().zip(profiles)) {
            self.seats.fill(player, Seat::taken_over(seat, profile));
        }
        self.handover = Some(Handover::new(roster.succession, roster.term, roster.note.clone()));
        self.gathering = Some(Gathering::new(roster, founder));
        Some(())
    }
}
