//! What an online match keeps on disk: the seat's token, the replay, the hash log and desync reports.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use phalanx_engine::Game;
use phalanx_net::{
    DropReason, Ending, JoinRefusal, SeatToken,
    quic::{ConnectOptions, Connection, Ticket},
};
use phalanx_replays::DesyncReport;

use super::{
    options::OnlineOptions,
    relay_list::{self, RelayList},
    report_writer::ReportWriter,
    tokens::KeptToken,
};
use crate::{
    Divergence, RecordingError, Session,
    folder::{FileFailures, FolderError, IncompleteFile, SeatDir, add_divergence, add_report},
};

pub(super) struct MatchFiles {
    folder: Option<SeatDir>,
    /// Only a player without a folder has one.
    kept_token: Option<KeptToken>,
    relays: Option<Arc<RelayList>>,
    reports: ReportWriter,
    /// The result of closing the session, until the files are complete.
    closed: Option<Result<(), RecordingError>>,
    /// The replay, once it is complete.
    replay: Option<PathBuf>,
    failures: FileFailures,
    /// The token could not be kept. That harms no file of the match, so it does not fail the match's end.
    token_failure: FileFailures,
}

impl MatchFiles {
    /// A player whose match ends with their own process has no seat to return to.
    pub fn open(options: &OnlineOptions, ticket: &Ticket, may_return: bool) -> Result<Self, FolderError> {
        let folder = options
            .folder
            .as_ref()
            .map(|path| SeatDir::open(path, options.overwrite, options.lock_patience, ticket))
            .transpose()?;
        let mut token_failure = FileFailures::default();
        let token_folder =
            options.token_folder.as_ref().filter(|_| folder.is_none() && may_return && !options.spectate);
        let kept_token = token_folder.and_then(|folder| {
            let opened = KeptToken::open(folder, ticket, &options.name, options.required_seat, options.lock_patience);
            let explain = |error: io::Error| {
                io::Error::new(error.kind(), format!("{error}, so this player cannot return after a crash"))
            };
            token_failure.check(folder, opened.map_err(explain))
        });
        let token_path =
            folder.as_ref().map(|it| it.path().join("seat")).or(kept_token.as_ref().map(|it| it.path().into()));
        Ok(Self {
            relays: token_path
                .filter(|_| may_return)
                .map(|path| Arc::new(RelayList::open(path.with_extension(relay_list::EXTENSION), ticket))),
            folder,
            kept_token,
            reports: ReportWriter::default(),
            closed: None,
            replay: None,
            failures: FileFailures::default(),
            token_failure,
        })
    }

    /// The token that is on disk, if one is.
    pub fn token(&self) -> Option<SeatToken> {
        self.folder.as_ref().map(|folder| folder.token).or(self.kept_token.as_ref().map(KeptToken::token))
    }

    /// They say where the match may have gone since an earlier client of this seat was in it, and keep that up to date.
    pub fn connect_options(&self) -> ConnectOptions {
        let mut options = ConnectOptions::default();
        if let Some(relays) = &self.relays {
            options.other_relays = relays.earlier.tickets.clone();
            options.relay_store = Some(relays.clone());
        }
        options
    }

    pub fn left_term(&self) -> Option<u32> {
        self.relays.as_ref()?.earlier.left_term
    }

    /// The client could not even be made, so a new token has no use.
    pub fn abandon(&mut self) {
        if let Some(token) = self.kept_token.take_if(|token| !token.is_old) {
            token.remove();
        }
    }

    /// Call it after every step.
    pub fn follow<G: Game>(&mut self, session: &mut Session<G, Connection<G>>) {
        if let Some(folder) = &mut self.folder {
            folder.follow(session, &mut self.failures);
        }
        if let Some(relays) = &self.relays {
            self.token_failure.check(relays.path(), relays.take_failure().map_or(Ok(()), Err));
        }
        if let Some(relays) = self.relays.take_if(|_| !has_use(true, session.line())) {
            relays.remove();
        }
        let Some(token) = &mut self.kept_token else { return };
        let seat = session.client().player();
        if let Some(seat) = seat {
            token.note_seat(seat);
        }
        if let Some(token) = self.kept_token.take_if(|token| !has_use(token.is_old, session.line())) {
            token.remove();
        }
    }

    pub fn add_divergence(&mut self, divergence: Divergence) {
        self.write_reports(move |folder, failures| add_divergence(&divergence, folder, failures));
    }

    pub fn add_report(&mut self, report: DesyncReport) {
        self.write_reports(move |folder, failures| Vec::from_iter(add_report(&report, folder, failures)));
    }

    fn write_reports(&mut self, write: impl FnOnce(&Path, &mut FileFailures) -> Vec<PathBuf> + Send + 'static) {
        if let Some(folder) = &self.folder {
            self.failures.check(folder.path(), self.reports.start(folder.path(), write));
        }
    }

    pub fn are_reports_written(&mut self) -> bool {
        self.reports.poll(&mut self.failures)
    }

    pub fn poll_failure(&mut self) -> Option<IncompleteFile> {
        self.are_reports_written();
        self.failures.poll().or_else(|| self.token_failure.poll())
    }

    /// Hands the last bytes of the replay and the hash log to their writers.
    pub fn close<G: Game>(&mut self, session: &mut Session<G, Connection<G>>) {
        self.follow(session);
        self.closed = Some(session.close());
        self.follow(session);
    }

    /// Call it after `close`. Returns whether the files are complete, and then lets go of the folder.
    pub fn poll_closed(&mut self) -> bool {
        let is_idle = self.are_reports_written() && self.failures.is_idle();
        if let Some((closed, folder)) =
            self.closed.take_if(|_| is_idle).and_then(|closed| Some((closed, self.folder.take()?)))
        {
            self.replay = folder.finish(closed, &mut self.failures);
        }
        is_idle
    }

    /// Waits for the disk.
    pub fn drain(&self) {
        self.failures.drain();
    }

    /// The replay, if a whole one was written, and the desync reports.
    pub fn result(&mut self) -> Result<(Option<PathBuf>, Vec<PathBuf>), FolderError> {
        self.failures.result().map(|()| (self.replay.clone(), self.reports.written().into()))
    }
}

/// Whether the token has a seat, or may yet get it back.
fn has_use<G: Game>(is_old: bool, connection: &Connection<G>) -> bool {
    let (ending, has_started) = connection.read_client(|client| (client.ending().cloned(), client.has_started()));
    let Some(ending) = ending else { return true };
    let is_final = matches!(
        ending,
        Ending::Completed(..)
            | Ending::Desync(_)
            | Ending::Abandoned
            | Ending::RefereeFailed(_)
            | Ending::Refused(JoinRefusal::MatchOver | JoinRefusal::SeatClosed | JoinRefusal::Full)
            | Ending::Dropped(DropReason::Breach(_))
    );
    !is_final && (has_started || is_old) && !connection.is_match_gone()
}
