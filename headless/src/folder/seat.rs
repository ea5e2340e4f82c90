//! The folder of one client. It holds the seat's token, so the same folder takes the same seat back.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use data_encoding::HEXLOWER;
use phalanx_engine::{Game, PlayerId};
use phalanx_net::{SeatToken, quic::Ticket};
use phalanx_replays::PlayerLock;

use super::{FileFailures, FolderError, OutDir, cannot_create, metadata, set_aside};
use crate::{Line, RecordingError, Session};

const TOKEN_FILE: &str = "seat.token";

pub struct SeatDir {
    dir: OutDir,
    pub token: SeatToken,
    is_returning: bool,
    /// There are none until the match is loaded.
    files: Option<Files>,
}

struct Files {
    replay: PathBuf,
    hash_log: PathBuf,
    /// A returning player's new replay, until it is whole and replaces the old one.
    draft: Option<PathBuf>,
    /// They keep a player from watching their own replay before their match is over.
    locks: Vec<PlayerLock>,
}

fn read_token(path: &Path, match_id: &str) -> Option<SeatToken> {
    let text = io::read_to_string(File::open(path).ok()?.take(1024)).ok()?;
    let digits = text.trim().strip_prefix(match_id)?.trim();
    HEXLOWER.decode(digits.as_bytes()).ok()?.try_into().ok().map(SeatToken)
}

/// Only its owner can read the file.
fn write_token(path: &Path, match_id: &str, token: SeatToken) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    writeln!(file, "{match_id} {}", HEXLOWER.encode(&token.0))?;
    Ok(file.persist(path).map(drop)?)
}

impl SeatDir {
    /// Takes the token that the folder has for this ticket, or saves a new one.
    pub fn open(path: &Path, force: bool, ticket: &Ticket) -> Result<Self, FolderError> {
        let (token_path, match_id) = (path.join(TOKEN_FILE), HEXLOWER.encode(&ticket.id()));
        let mut dir = OutDir::claim(path, force || token_path.exists())?;
        dir.prepare()?;
        dir.lock()?;
        let saved = read_token(&token_path, &match_id);
        let token = saved.unwrap_or_else(SeatToken::random);
        if saved.is_none() {
            OutDir::claim(path, force)?;
            write_token(&token_path, &match_id, token).map_err(cannot_create(&token_path))?;
        }
        Ok(Self { dir, token, is_returning: saved.is_some(), files: None })
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    /// Call it after every step. It opens the files once the match is loaded.
    pub fn follow<G: Game>(&mut self, session: &mut Session<G, impl Line<G>>, failures: &mut FileFailures) {
        if self.files.is_none() && session.simulation().is_some() {
            self.files = Some(self.open_files(session, failures));
        }
        let Some(files) = &mut self.files else { return };
        if let Some(draft) = files.draft.take_if(|_| session.is_replay_whole()) {
            failures.check(&files.replay, fs::rename(draft, &files.replay));
        }
        if let Some(error) = session.recording_failure() {
            failures.add_recording(error, &files.replay, &files.hash_log);
        }
        if session.client().ending().is_some() {
            files.locks.clear();
        }
    }

    fn open_files<G: Game>(&self, session: &mut Session<G, impl Line<G>>, failures: &mut FileFailures) -> Files {
        let player: Option<PlayerId> = session.client().player();
        let (replay, hash_log) = (self.dir.replay(), self.dir.hash_log(player));
        let cleared = if self.is_returning { set_aside(&hash_log) } else { self.dir.clear() };
        failures.check(&hash_log, cleared);
        let old = File::open(&replay).ok().filter(|_| self.is_returning);
        let draft = old.as_ref().map(|_| replay.with_added_extension("new"));
        let new = failures.check(&replay, draft.as_ref().map_or_else(|| File::create_new(&replay), File::create));
        let to_lock = old.iter().chain(&new).filter(|_| player.is_some());
        let locks = to_lock.filter_map(|file| PlayerLock::on(file).ok()).collect();
        if let Some(file) = new {
            let mut metadata = metadata();
            metadata.build = session.build().into();
            session.record_replay(file, metadata);
        }
        if let Some(file) = failures.check(&hash_log, File::create_new(&hash_log)) {
            session.log_hashes(file);
        }
        Files { replay, hash_log, draft, locks }
    }

    /// Takes the result of finishing the session. Returns the replay, if this client has written a whole one.
    pub fn finish(self, finished: Result<(), RecordingError>, failures: &mut FileFailures) -> Option<PathBuf> {
        let Files { replay, hash_log, draft, .. } = self.files.as_ref()?;
        if let Err(error) = &finished {
            failures.add_recording(error, replay, hash_log);
        }
        (finished.is_ok() && draft.is_none() && !is_empty(replay) && replay.exists()).then(|| replay.clone())
    }
}

fn is_empty(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.len() == 0)
}

impl Drop for Files {
    /// A draft that never became whole is worth less than the old replay, and a match that never began left no bytes.
    fn drop(&mut self) {
        for useless in self.draft.iter().chain([&self.replay, &self.hash_log].into_iter().filter(|it| is_empty(it))) {
            fs::remove_file(useless).ok();
        }
    }
}
