//! The folder of one client. It holds the seat's token, so the same folder takes the same seat back.

use std::{
    fs::{self, File, TryLockError},
    io::{Read, Seek, Write},
    path::{Path, PathBuf},
    thread::sleep,
    time::Duration,
};

use data_encoding::HEXLOWER;
use phalanx_engine::Game;
use phalanx_net::{SeatToken, quic::Ticket};

use super::{FolderError, OutDir, cannot_create, metadata, set_aside};
use crate::{Line, Session};

const TOKEN_FILE: &str = "seat.token";

/// A process that has just been killed may hold its lock for a moment longer.
const LOCK_TRIES: u32 = 20;

pub struct SeatDir {
    dir: OutDir,
    pub token: SeatToken,
    /// The token's file. Its lock keeps a second client out of the folder.
    _lock: File,
    is_returning: bool,
    has_files: bool,
    /// A returning player's new replay, until it is whole and replaces the old one.
    draft: Option<PathBuf>,
    failure: Option<FolderError>,
}

fn lock(path: &Path) -> Result<File, FolderError> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.open(path).map_err(cannot_create(path))?;
    // Where the file system has no locks, the folder goes unguarded.
    let is_free = |attempt: u32| {
        sleep(Duration::from_millis(50 * u64::from(attempt > 0)));
        !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
    };
    if (0..LOCK_TRIES).any(is_free) { Ok(file) } else { Err(FolderError::InUse(path.with_file_name(""))) }
}

impl SeatDir {
    /// Takes the token that the folder has for this ticket, or saves a new one.
    pub fn open(path: &Path, force: bool, ticket: &Ticket) -> Result<Self, FolderError> {
        let (token_path, id) = (path.join(TOKEN_FILE), HEXLOWER.encode(&ticket.id()));
        OutDir::claim(path, force || token_path.exists())?.prepare()?;
        let (mut file, mut text) = (lock(&token_path)?, String::new());
        let saved = (&file).take(1024).read_to_string(&mut text).ok().and_then(|_| {
            let digits = text.trim().strip_prefix(&id)?.trim();
            HEXLOWER.decode(digits.as_bytes()).ok()?.try_into().ok().map(SeatToken)
        });
        let (dir, token) = (OutDir::claim(path, force || saved.is_some())?, saved.unwrap_or_else(SeatToken::random));
        if saved.is_none() {
            let written = file
                .set_len(0)
                .and_then(|()| file.rewind())
                .and_then(|()| writeln!(file, "{id} {}", HEXLOWER.encode(&token.0)));
            written.map_err(cannot_create(&token_path))?;
        }
        Ok(Self {
            dir,
            token,
            _lock: file,
            is_returning: saved.is_some(),
            has_files: false,
            draft: None,
            failure: None,
        })
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    /// Call it after every step. It opens the files once the match is loaded.
    pub fn tend<G: Game>(&mut self, session: &mut Session<G, impl Line<G>>) {
        if session.simulation().is_some() && !std::mem::replace(&mut self.has_files, true) {
            self.failure = self.open_files(session).err();
        }
        if let Some(Err(error)) =
            self.draft.take_if(|_| session.is_replay_whole()).map(|draft| fs::rename(draft, self.dir.replay()))
        {
            self.failure = Some(FolderError::Create(self.dir.replay(), error));
        }
    }

    /// What has gone wrong with a file so far. The match goes on regardless.
    #[cfg(feature = "cli")]
    pub fn failure<'a, G: Game>(
        &'a self,
        session: &'a Session<G, impl Line<G>>,
    ) -> Option<&'a (dyn std::error::Error + 'static)> {
        self.failure
            .as_ref()
            .map(|error| error as &dyn std::error::Error)
            .or(session.recording_failure().map(|error| error as _))
    }

    fn open_files<G: Game>(&mut self, session: &mut Session<G, impl Line<G>>) -> Result<(), FolderError> {
        let (replay, log) = (self.dir.replay(), self.dir.hash_log(session.client().player()));
        if self.is_returning {
            set_aside(&log)?
        } else {
            self.dir.clear()?
        }
        self.draft = (self.is_returning && replay.exists()).then(|| replay.with_added_extension("new"));
        let file = match &self.draft {
            Some(draft) => File::create(draft).map_err(cannot_create(draft))?,
            None => self.dir.create(&replay)?,
        };
        let mut metadata = metadata();
        metadata.build = session.build().into();
        session.record_replay(file, metadata);
        session.log_hashes(self.dir.create(&log)?);
        Ok(())
    }

    /// Returns the replay, if this client has written one.
    pub fn finish<G: Game>(self, mut session: Session<G, impl Line<G>>) -> Result<Option<PathBuf>, FolderError> {
        let (replay, log) = (self.dir.replay(), self.dir.hash_log(session.client().player()));
        let finished = session.finish();
        // A draft that never became whole is worth less than the old replay, and a match that never began left no bytes.
        let empty = [&replay, &log].into_iter().filter(|file| file.metadata().is_ok_and(|it| it.len() == 0));
        for useless in self.draft.iter().chain(empty.filter(|_| self.has_files)) {
            fs::remove_file(useless).map_err(cannot_create(useless))?;
        }
        self.failure.map_or(Ok(()), Err)?;
        finished.map_err(|error| self.dir.blame(error))?;
        Ok((self.has_files && self.draft.is_none() && replay.exists()).then_some(replay))
    }
}
