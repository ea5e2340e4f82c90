//! Keeps the token of a client that has no folder of its own, so that it can return after a crash.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    thread::sleep,
    time::{Duration, Instant},
};

use data_encoding::HEXLOWER;
use etcetera::BaseStrategy;
use phalanx_engine::PlayerId;
use phalanx_net::{SeatToken, quic::Ticket};

use crate::folder::{name_draft, private_draft};

/// Another client of the same name may well be running, so the wait for its token is kept short.
const LONGEST_PATIENCE: Duration = Duration::from_millis(250);
const BETWEEN_TRIES: Duration = Duration::from_millis(25);
/// A token that has lain unused for this long is of a match that ended without its player.
const LONGEST_WAIT: Duration = Duration::from_secs(30 * 24 * 3600);
const SUFFIX: &str = ".token";

/// `phalanx/seats` in the user's folder for state, which is `$XDG_STATE_HOME` or `~/.local/state`, or on Windows `%APPDATA%`.
pub fn default_token_folder() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    Some(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("phalanx").join("seats"))
}

/// A token's file. It is locked while its client runs, so a second client on the machine gets a token of its own.
pub struct KeptToken {
    path: PathBuf,
    file: File,
    record: Record,
    /// It was left by an earlier client.
    pub is_old: bool,
}

/// A line of the token, the id of the process that has it, and its seat once that is known.
struct Record {
    token: SeatToken,
    process: u32,
    seat: Option<PlayerId>,
}

impl Record {
    fn read(file: &File) -> Option<Self> {
        let text = io::read_to_string(file.take(1024)).ok()?;
        let mut words = text.split_whitespace();
        let token = SeatToken(HEXLOWER.decode(words.next()?.as_bytes()).ok()?.try_into().ok()?);
        Some(Self {
            token,
            process: words.next()?.parse().ok()?,
            seat: words.next().and_then(|it| it.parse().ok()).map(PlayerId),
        })
    }

    /// Every line has the same length, so one write replaces the last, and a crash cannot leave half of each.
    fn write(&self, mut file: &File) -> io::Result<()> {
        let seat = self.seat.map(|seat| seat.to_string()).unwrap_or_default();
        let line = format!("{} {:10} {seat:3}\n", HEXLOWER.encode(&self.token.0), self.process);
        file.rewind().and_then(|()| file.write_all(line.as_bytes()))
    }
}

impl KeptToken {
    /// Takes over the token that a client of this name has left for this match and seat, or else saves a new one.
    pub fn open(
        folder: &Path,
        ticket: &Ticket,
        name: &str,
        seat: Option<PlayerId>,
        patience: Duration,
    ) -> io::Result<Self> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;
        let prefix = format!("{}-{}-", HEXLOWER.encode(&ticket.id()[..16]), HEXLOWER.encode(name.as_bytes()));
        let candidates = files_with(folder, &prefix)?;
        let began = Instant::now();
        loop {
            let mut may_come_free = false;
            if let Some(mut old) = candidates.iter().find_map(|path| Self::take_over(path, seat, &mut may_come_free)) {
                old.record.process = std::process::id();
                return old.record.write(&old.file).map(|()| old);
            }
            if !may_come_free || began.elapsed() >= patience.min(LONGEST_PATIENCE) {
                return Self::create(folder, &prefix);
            }
            sleep(BETWEEN_TRIES);
        }
    }

    fn take_over(path: &Path, seat: Option<PlayerId>, may_come_free: &mut bool) -> Option<Self> {
        let file = File::options().read(true).write(true).open(path).ok()?;
        let (locked, record) = (file.try_lock(), Record::read(&file));
        if record.as_ref().is_some_and(|record| record.seat.zip(seat).is_some_and(|(had, wanted)| had != wanted)) {
            return None;
        }
        if let Err(TryLockError::WouldBlock) = locked {
            *may_come_free |= record.is_none_or(|record| record.process != std::process::id());
            return None;
        }
        // Without locks, a running client's token cannot be told from one that was left, and taking it would oust that client.
        locked.ok().and(record).map(|record| Self { path: path.into(), file, record, is_old: true })
    }

    /// The file gets its name only once it is locked and written. Only its owner can read it.
    fn create(folder: &Path, prefix: &str) -> io::Result<Self> {
        let record = Record { token: SeatToken::random(), process: std::process::id(), seat: None };
        let draft = private_draft(folder)?;
        draft.as_file().try_lock().ok();
        record.write(draft.as_file())?;
        let path = folder.join(format!("{prefix}{}{SUFFIX}", HEXLOWER.encode(&SeatToken::random().0[..8])));
        Ok(Self { file: name_draft(draft, &path)?, path, record, is_old: false })
    }

    pub fn token(&self) -> SeatToken {
        self.record.token
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn note_seat(&mut self, seat: PlayerId) {
        if self.record.seat.replace(seat) != Some(seat) {
            // The seat only tells two tokens of one name apart.
            self.record.write(&self.file).ok();
        }
    }

    pub fn remove(self) {
        fs::remove_file(&self.path).ok();
    }
}

/// The tokens whose names begin with `prefix`, in a fixed order. It removes the stale ones of any match on the way.
fn files_with(folder: &Path, prefix: &str) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let age = entry.metadata().and_then(|it| it.modified()).ok().and_then(|at| at.elapsed().ok());
        if (name.ends_with(SUFFIX) || name.ends_with(super::relay_list::EXTENSION))
            && age.is_some_and(|age| age > LONGEST_WAIT)
        {
            fs::remove_file(entry.path()).ok();
        } else if name.starts_with(prefix) && name.ends_with(SUFFIX) {
            found.push(entry.path());
        }
    }
    found.sort();
    Ok(found)
}
