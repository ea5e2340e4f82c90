//! Keeps the turns that a match has run, so that it can become a replay at any time.

use std::{io, sync::Arc};

use phalanx::{
    engine::{
        Notice, PlayerId, Turn, TurnNumber,
        rts::{Command, World},
        state::StateHash,
    },
    replays::{Recorder, UNKNOWN_HASH},
};

const PAGE_BYTES: usize = 16 << 10;

type Entry = (Vec<(PlayerId, Command)>, Vec<(PlayerId, Notice)>, Option<StateHash>);

/// The encoded turns, in pages. Clones share the full pages, so a long match is hardly slower to clone than a new one.
#[derive(Clone, Default)]
pub struct History {
    full: Vec<Arc<[u8]>>,
    open: Vec<u8>,
    turns: TurnNumber,
}

impl History {
    pub fn add(&mut self, turn: &Turn<Command>, hash: Option<StateHash>) -> io::Result<()> {
        postcard::to_io(&(&turn.commands, &turn.notices, hash), &mut self.open).map_err(io::Error::other)?;
        self.turns += 1;
        if self.open.len() >= PAGE_BYTES {
            self.full.push(self.open.drain(..).collect());
        }
        Ok(())
    }

    /// Passes every turn to `recorder`. `last_hash` is that of the state after the last turn.
    pub fn record_into(&self, recorder: &mut Recorder<World, Vec<u8>>, last_hash: StateHash) -> io::Result<()> {
        let mut number = 0;
        for mut rest in self.full.iter().map(|page| &**page).chain([&*self.open]) {
            while !rest.is_empty() {
                let ((commands, notices, hash), after) =
                    postcard::take_from_bytes::<Entry>(rest).map_err(io::Error::other)?;
                let mut turn = Turn::new(number, commands);
                turn.notices = notices;
                recorder
                    .record(&turn, hash.unwrap_or(if number + 1 == self.turns { last_hash } else { UNKNOWN_HASH }))?;
                if hash.is_some() {
                    recorder.store_hash()?;
                }
                (number, rest) = (number + 1, after);
            }
        }
        Ok(())
    }
}
