//! The bulk data that a client receives in pieces: a snapshot to join from, the turns before it, and a resync.

use phalanx_engine::{Game, Terms, Turn, TurnNumber, state::StateHash, wire};
use serde::{Serialize, de::DeserializeOwned};

use super::archive::Archive;
use crate::{Breach, MAX_HISTORY_BYTES, client::tasks::Task, pieces::Assembler, protocol::HistoryPage};

/// A snapshot for a client in mid-match, with the agreed hashes of the turns that lead to it.
pub struct Resync {
    first_turn: TurnNumber,
    hashes: Vec<StateHash>,
    has_diverged: bool,
    /// This is `None` once the game has been given the snapshot.
    snapshot: Option<Vec<u8>>,
}

impl Resync {
    /// The first turn whose hash came with the snapshot.
    pub fn first_turn(&self) -> TurnNumber {
        self.first_turn
    }

    /// The turn that the snapshot runs next.
    pub fn next_turn(&self) -> TurnNumber {
        self.first_turn + self.hashes.len() as TurnNumber
    }

    pub fn hash(&self, turn: TurnNumber) -> Option<StateHash> {
        self.hashes.get(turn.checked_sub(self.first_turn)? as usize).copied()
    }
}

#[derive(Default)]
pub struct Downloads {
    assembler: Assembler,
    /// The next turn of a snapshot that the game is checking.
    restoring: Option<TurnNumber>,
    /// The turns from before this client joined that have yet to arrive.
    missing_history: std::ops::Range<TurnNumber>,
    history_bytes: usize,
    resync: Option<Resync>,
}

impl Downloads {
    pub fn add_piece(&mut self, packed: &[u8]) {
        self.assembler.add(packed);
    }

    /// The pieces so far, joined, unless one of them did not decompress.
    pub fn take_assembled(&mut self) -> Option<Vec<u8>> {
        self.assembler.take()
    }

    /// Notes that the game is checking a snapshot to join from. It checks one at a time.
    pub fn begin_restoring(&mut self, next_turn: TurnNumber) -> Result<(), Breach> {
        if self.is_restoring() {
            return Err(Breach::Malformed);
        }
        self.restoring = Some(next_turn);
        Ok(())
    }

    pub fn is_restoring(&self) -> bool {
        self.restoring.is_some()
    }

    /// Returns the next turn of the snapshot that was being checked.
    pub fn finish_restoring(&mut self) -> Option<TurnNumber> {
        self.restoring.take()
    }

    pub fn expect_history_before(&mut self, joined_at: TurnNumber) {
        self.missing_history = 0..joined_at;
    }

    /// Decodes the next of the turns from before this client joined.
    pub fn read_history<C: Serialize + DeserializeOwned>(
        &mut self,
        bytes: &[u8],
        terms: Terms,
        mut archive: Option<&mut Archive>,
    ) -> Result<Vec<(Turn<C>, StateHash)>, Breach> {
        self.history_bytes += bytes.len();
        if self.history_bytes > 2 * MAX_HISTORY_BYTES {
            return Err(Breach::TooMuch);
        }
        let page: HistoryPage<'_> = wire::decode(bytes).map_err(|_| Breach::Malformed)?;
        let fits = page.len() <= self.missing_history.len();
        if !fits || page.is_empty() || !page.iter().all(|(record, _)| record.has_only_seats_of(terms)) {
            return Err(Breach::Malformed);
        }
        for (record, hash) in &page {
            archive.iter_mut().for_each(|archive| archive.add_history(record, *hash));
        }
        let numbered = page.into_iter().zip(&mut self.missing_history);
        Ok(numbered.map(|((record, hash), turn)| (record.into_turn(turn), hash)).collect())
    }

    /// Stops waiting for history. It is a breach to say so to a client that lacks none.
    pub fn give_up_history(&mut self) -> Result<(), Breach> {
        if std::mem::take(&mut self.missing_history).is_empty() { Err(Breach::Malformed) } else { Ok(()) }
    }

    /// Takes the bytes of a resync: the hashes from `first_turn` on, and then the snapshot.
    pub fn begin_resync(
        &mut self,
        first_turn: TurnNumber,
        has_diverged: bool,
        bytes: &[u8],
        turn_limit: TurnNumber,
    ) -> Result<(), Breach> {
        let (hashes, snapshot) = postcard::take_from_bytes::<Vec<StateHash>>(bytes).map_err(|_| Breach::Malformed)?;
        let fits = !hashes.is_empty() && hashes.len() <= turn_limit.saturating_sub(first_turn) as usize;
        if !fits || self.resync.is_some() {
            return Err(Breach::Malformed);
        }
        self.resync = Some(Resync { first_turn, hashes, has_diverged, snapshot: Some(snapshot.into()) });
        Ok(())
    }

    /// Whether the client asked for the pending resync to catch up, and has reached its turn without it.
    pub fn is_resync_needless(&self, next_turn: TurnNumber) -> bool {
        self.resync.as_ref().is_some_and(|it| it.snapshot.is_some() && !it.has_diverged && it.next_turn() <= next_turn)
    }

    /// A [`Task::Heal`], if the `received` turns include all that come before the pending resync's snapshot.
    pub fn take_heal_task<G: Game>(&mut self, received: TurnNumber) -> Option<Task<G>> {
        let resync = self.resync.as_mut()?;
        let (next_turn, hash) = (resync.next_turn(), *resync.hashes.last()?);
        let snapshot = resync.snapshot.take_if(|_| next_turn <= received)?;
        Some(Task::Heal { snapshot, next_turn, hash, diverged_at: resync.has_diverged.then_some(resync.first_turn) })
    }

    /// Whether the game has been given a resync's snapshot, and has not answered.
    pub fn is_healing(&self) -> bool {
        self.resync.as_ref().is_some_and(|resync| resync.snapshot.is_none())
    }

    /// Forgets what a lost relay was sending. Returns the turns of history that have yet to arrive.
    pub fn abandon_transfers(&mut self) -> std::ops::Range<TurnNumber> {
        (self.assembler, self.resync) = (Assembler::default(), None);
        self.missing_history.clone()
    }

    pub fn finish_resync(&mut self) -> Option<Resync> {
        self.resync.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        fixtures::terms,
        protocol::{Record, encode},
    };

    #[test]
    fn history_is_numbered_from_0_and_stops_where_the_client_joined() {
        let mut downloads = Downloads::default();
        downloads.expect_history_before(2);
        let page = encode(&vec![(Record::default(), StateHash::default())]);
        let mut read = || downloads.read_history::<u8>(&page, terms(2), None).map(|turns| turns[0].0.number);
        assert_eq!([read(), read(), read()], [Ok(0), Ok(1), Err(Breach::Malformed)]);
        assert_eq!(downloads.give_up_history(), Err(Breach::Malformed));
    }

    #[test]
    fn only_a_resync_for_catching_up_can_become_needless() {
        for has_diverged in [false, true] {
            let mut downloads = Downloads::default();
            downloads.begin_resync(5, has_diverged, &encode(&vec![StateHash::default(); 3]), 100).unwrap();
            assert_eq!([7, 8].map(|turn| downloads.is_resync_needless(turn)), [false, !has_diverged]);
        }
    }
}
