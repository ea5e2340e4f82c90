//! The `--out` folder of one client. It holds the seat's token, so the same folder takes the same seat back.

use std::{
    error::Error,
    fs::{self, File, TryLockError},
    io::{Read, Seek, Write},
    path::{Path, PathBuf},
    thread::sleep,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use data_encoding::HEXLOWER;

use super::{
    out_dir::{OutDir, cannot_create, metadata, set_aside},
    output::note,
};
use crate::{
    RecordingError, Session,
    engine::rts::World,
    net::{
        SeatToken,
        quic::{Connection, Ticket},
    },
};

type Live = Session<World, Connection<World>>;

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
    failure: Option<anyhow::Error>,
    has_warned: bool,
}

fn lock(path: &Path) -> Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.open(path).with_context(|| cannot_create(path))?;
    // Where the file system has no locks, the folder goes unguarded.
    let is_free = |attempt: u32| {
        sleep(Duration::from_millis(50 * u64::from(attempt > 0)));
        !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
    };
    ensure!(
        (0..LOCK_TRIES).any(is_free),
        "another client is using {}: give each its own --out",
        path.with_file_name("").display()
    );
    Ok(file)
}

impl SeatDir {
    /// Takes the token that the folder has for this ticket, or saves a new one.
    pub fn open(path: &Path, force: bool, ticket: &Ticket) -> Result<Self> {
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
            written.with_context(|| cannot_create(&token_path))?;
        }
        let is_returning = saved.is_some();
        Ok(Self {
            dir,
            token,
            _lock: file,
            is_returning,
            has_files: false,
            draft: None,
            failure: None,
            has_warned: false,
        })
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    /// Call it after every step. It opens the files once the match is loaded. A failure is told, and the match goes on.
    pub fn tend(&mut self, session: &mut Live) {
        if session.simulation().is_some() && !std::mem::replace(&mut self.has_files, true) {
            self.failure = self.open_files(session).err();
        }
        if let Some(Err(error)) =
            self.draft.take_if(|_| session.is_replay_whole()).map(|draft| fs::rename(draft, self.dir.replay()))
        {
            self.failure = Some(anyhow!(error).context(cannot_create(&self.dir.replay())));
        }
        let failure = self
            .failure
            .as_deref()
            .map(|error| error as &dyn Error)
            .or(session.recording_failure().map(|error| error as _));
        if let Some(failure) = failure.filter(|_| !std::mem::replace(&mut self.has_warned, true)) {
            let causes: Vec<String> = anyhow::Chain::new(failure).map(ToString::to_string).collect();
            note(format_args!("warning: {}. The match goes on", causes.join(": ")));
        }
    }

    fn open_files(&mut self, session: &mut Live) -> Result<()> {
        let (replay, log) = (self.dir.replay(), self.dir.hash_log(session.client().player()));
        if self.is_returning {
            set_aside(&log)?
        } else {
            self.dir.clear()?
        }
        self.draft = (self.is_returning && replay.exists()).then(|| replay.with_added_extension("new"));
        let file = match &self.draft {
            Some(draft) => File::create(draft).with_context(|| cannot_create(draft))?,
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
            Err(RecordingError::HistoryLost) if self.has_warned => {}
            Err(lost @ RecordingError::HistoryLost) => note(format_args!("warning: {lost}")),
            finished => finished.with_context(|| self.dir.blame())?,
        }
        self.failure.map_or(Ok(()), Err)?;
        if self.has_files && self.draft.is_none() && self.dir.replay().exists() {
            note(format_args!("wrote {} and a hash log", self.dir.replay().display()));
        }
        Ok(())
    }
}
