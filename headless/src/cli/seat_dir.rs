//! The `--out` folder of one client. It holds the seat's token, so the same folder takes the same seat back.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use data_encoding::HEXLOWER;
use phalanx::{
    RecordingError, Session,
    engine::rts::World,
    net::{
        SeatToken,
        quic::{Connection, Ticket},
    },
};

use crate::{
    out_dir::{OutDir, cannot_create, metadata, write_secret},
    output::note,
};

type Live = Session<World, Connection<World>>;

const TOKEN_FILE: &str = "seat.token";

pub struct SeatDir {
    dir: OutDir,
    pub token: SeatToken,
    is_returning: bool,
    has_files: bool,
    /// A returning player's new replay, until it is whole and replaces the old one.
    draft: Option<PathBuf>,
}

impl SeatDir {
    /// Takes the token that the folder has for this ticket, or saves a new one.
    pub fn open(path: &Path, force: bool, ticket: &Ticket) -> Result<Self> {
        let (token_file, id) = (path.join(TOKEN_FILE), HEXLOWER.encode(&ticket.id()));
        let saved = fs::read_to_string(&token_file).ok().and_then(|text| {
            let digits = text.trim().strip_prefix(&id)?.trim();
            HEXLOWER.decode(digits.as_bytes()).ok()?.try_into().ok().map(SeatToken)
        });
        let (dir, token) = (OutDir::claim(path, force || saved.is_some())?, saved.unwrap_or_else(SeatToken::random));
        dir.prepare()?;
        if saved.is_none() {
            // Once the token is saved, whatever is in the folder counts as this match's.
            dir.clear()?;
            write_secret(&token_file, &format!("{id} {}\n", HEXLOWER.encode(&token.0)))?;
        }
        Ok(Self { dir, token, is_returning: saved.is_some(), has_files: false, draft: None })
    }

    /// Call it after every step. It opens the files once the match is loaded.
    pub fn tend(&mut self, session: &mut Live) -> Result<()> {
        if session.simulation().is_some() && !std::mem::replace(&mut self.has_files, true) {
            self.open_files(session)?;
        }
        self.draft.take_if(|_| session.is_replay_whole()).map_or(Ok(()), |draft| {
            fs::rename(draft, self.dir.replay()).with_context(|| cannot_create(&self.dir.replay()))
        })
    }

    fn open_files(&mut self, session: &mut Live) -> Result<()> {
        let (replay, log) = (self.dir.replay(), self.dir.hash_log(session.client().player()));
        if self.is_returning && log.exists() {
            let kept = (1..u32::MAX).map(|number| log.with_added_extension(number.to_string())).find(|it| !it.exists());
            kept.map(|kept| fs::rename(&log, kept)).transpose().with_context(|| cannot_create(&log))?;
        }
        self.draft = (self.is_returning && replay.exists()).then(|| replay.with_added_extension("new"));
        let file = match &self.draft {
            Some(draft) => fs::File::create(draft).with_context(|| cannot_create(draft))?,
            None => self.dir.create(&replay)?,
        };
        session.record_replay(file, metadata());
        session.log_hashes(self.dir.create(&log)?);
        Ok(())
    }

    pub fn finish(self, mut session: Live) -> Result<()> {
        let log = self.dir.hash_log(session.client().player());
        let finished = session.finish();
        // A draft that never became whole is worth less than the old replay, and a match that never began left no bytes.
        let empty = [self.dir.replay(), log].into_iter().filter(|file| file.metadata().is_ok_and(|it| it.len() == 0));
        for useless in self.draft.iter().cloned().chain(empty.filter(|_| self.has_files)) {
            fs::remove_file(useless).with_context(|| self.dir.blame())?;
        }
        match finished {
            Err(lost @ RecordingError::HistoryLost) => note(format_args!("warning: {lost}")),
            finished => finished.with_context(|| self.dir.blame())?,
        }
        if self.has_files && self.draft.is_none() && self.dir.replay().exists() {
            note(format_args!("wrote {} and a hash log", self.dir.replay().display()));
        }
        Ok(())
    }
}
