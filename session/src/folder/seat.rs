//! The folder of one client. It holds the seat's token, so the same folder takes the same seat back.

use std::{
    fs::{self, File},
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
    time::Duration,
};

use data_encoding::HEXLOWER;
use phalanx_engine::{Game, PlayerId, TurnNumber};
use phalanx_net::{SeatToken, quic::Ticket};
use phalanx_replays::{PlayerLock, Reader};

use super::{FileFailures, FolderError, OutDir, cannot_create, metadata, set_aside, write_private};
use crate::{BackgroundWriter, Line, RecordingError, Session};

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
    /// A returning player's new replay, until it has all the turns of the old one and replaces it.
    draft: Option<PathBuf>,
    old_turns: TurnNumber,
    replay_writer: Option<BackgroundWriter>,
    /// How many of the replay's bytes hold those turns, once it has them all.
    whole_at: Option<u64>,
    /// The locks keep a player from watching their own replay before their match is over.
    _lock: Option<PlayerLock>,
    old_lock: Option<PlayerLock>,
}

fn read_token(path: &Path, match_id: &str) -> Option<SeatToken> {
    let text = io::read_to_string(File::open(path).ok()?.take(1024)).ok()?;
    let digits = text.trim().strip_prefix(match_id)?.trim();
    HEXLOWER.decode(digits.as_bytes()).ok()?.try_into().ok().map(SeatToken)
}

impl SeatDir {
    /// Takes the token that the folder has for this ticket, or saves a new one.
    pub fn open(path: &Path, force: bool, patience: Duration, ticket: &Ticket) -> Result<Self, FolderError> {
        let (token_path, match_id) = (path.join(TOKEN_FILE), HEXLOWER.encode(&ticket.id()));
        let mut dir = OutDir::claim(path, force || token_path.exists())?;
        dir.prepare()?;
        dir.lock(patience)?;
        let saved = read_token(&token_path, &match_id);
        let token = saved.unwrap_or_else(SeatToken::random);
        if saved.is_none() {
            OutDir::claim(path, force)?;
            let line = format!("{match_id} {}\n", HEXLOWER.encode(&token.0));
            write_private(&token_path, &line).map_err(cannot_create(&token_path))?;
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
        if session.replay_turns() >= files.old_turns.max(1) && files.whole_at.is_none() {
            files.whole_at = files.replay_writer.as_ref().map(|writer| writer.progress().0);
        }
        files.adopt_draft(failures);
        if let Some(error) = session.recording_failure() {
            failures.add_recording(error, &files.replay, &files.hash_log);
        }
    }

    fn open_files<G: Game>(&self, session: &mut Session<G, impl Line<G>>, failures: &mut FileFailures) -> Files {
        let player: Option<PlayerId> = session.client().player();
        let (replay, hash_log) = (self.dir.replay(), self.dir.hash_log(player));
        let cleared = if self.is_returning { set_aside(&hash_log) } else { self.dir.clear() };
        failures.check(&hash_log, cleared);
        let old = File::open(&replay).ok().filter(|_| self.is_returning);
        let old_turns = old.as_ref().map_or(0, count_turns);
        let draft = old.as_ref().map(|_| replay.with_added_extension("new"));
        let new = failures.check(&replay, draft.as_ref().map_or_else(|| File::create_new(&replay), File::create));
        let lock_on = |file: &Option<File>| PlayerLock::on(file.as_ref().filter(|_| player.is_some())?).ok();
        let (old_lock, lock) = (lock_on(&old), lock_on(&new));
        let replay_writer = new.and_then(|file| failures.write_in_background(&replay, Ok(file)));
        if let Some(file) = replay_writer.clone() {
            let mut metadata = metadata();
            metadata.build = session.build().into();
            session.record_replay(file, metadata);
        }
        if let Some(file) = failures.write_in_background(&hash_log, File::create_new(&hash_log)) {
            session.log_hashes(file);
        }
        Files { replay, hash_log, draft, old_turns, replay_writer, whole_at: None, _lock: lock, old_lock }
    }

    /// Takes the result of finishing the session. Returns the replay, if this client has written a whole one.
    /// Call it once the files have no bytes left to write.
    pub fn finish(mut self, finished: Result<(), RecordingError>, failures: &mut FileFailures) -> Option<PathBuf> {
        self.files.as_mut()?.adopt_draft(failures);
        let Files { replay, hash_log, draft, .. } = self.files.as_ref()?;
        if let Err(error) = &finished {
            failures.add_recording(error, replay, hash_log);
        }
        (finished.is_ok() && draft.is_none() && !is_empty(replay) && replay.exists()).then(|| replay.clone())
    }
}

impl Files {
    /// Puts the draft in the old replay's place, once it is whole on the disk.
    fn adopt_draft(&mut self, failures: &mut FileFailures) {
        let written = self.replay_writer.as_ref().map(|writer| writer.progress().1);
        let is_whole = written.zip(self.whole_at).is_some_and(|(written, needed)| written >= needed);
        if let Some(draft) = self.draft.take_if(|_| is_whole) {
            // On Windows, only NTFS replaces a file that is open, as the lock keeps it.
            self.old_lock.take_if(|_| cfg!(windows));
            failures.check(&self.replay, fs::rename(draft, &self.replay));
        }
    }
}

/// The turns that a replay holds before its end or its first fault.
fn count_turns(replay: &File) -> TurnNumber {
    Reader::open(BufReader::new(replay)).map_or(0, |mut reader| {
        reader.skim().ok();
        reader.summary().turns
    })
}

fn is_empty(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.len() == 0)
}

impl Drop for Files {
    /// A draft that never became whole is worth less than the old replay, and a match that never began left no bytes.
    fn drop(&mut self) {
        let has_begun = self.replay_writer.as_ref().is_some_and(|writer| !writer.is_idle());
        let empty = [&self.replay, &self.hash_log].into_iter().filter(|file| !has_begun && is_empty(file));
        for useless in self.draft.iter().chain(empty) {
            fs::remove_file(useless).ok();
        }
    }
}
