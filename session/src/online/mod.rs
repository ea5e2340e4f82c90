//! A match over UDP with its files, in one type.

mod connect;
mod error;
mod files;
mod host;
mod options;
mod reach;
mod relay_list;
mod report_writer;
mod seating;
mod ticket_file;
mod tokens;

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    thread::sleep,
    time::{Duration, Instant},
};

pub use connect::resolve;
pub use error::OnlineError;
use files::MatchFiles;
use host::Host;
pub use options::OnlineOptions;
use phalanx_engine::{EventUpdate, Game, Moment, PlayerId};
use phalanx_net::{
    Client, ClientStats, Ending, RequestError, SubmitError,
    quic::{ClientGuard, Code, Connection, Route, Ticket},
};
pub use ticket_file::{TicketFileError, read_ticket};

use crate::{
    Divergence, Finished, Session, folder::IncompleteFile, running_match::impl_running_match,
    session::MAX_UNREAD_DIVERGENCES,
};

/// How often a match that is closing is looked at by one who waits for it.
const CLOSING_POLL: Duration = Duration::from_millis(1);
/// A drop waits this long at most, which is well inside a frame. It lets a program that is about to exit complete its files and
/// tell the others, and the rest goes on in the background.
const LONGEST_DROP: Duration = Duration::from_millis(5);

/// One player's or spectator's side of a match over UDP. It runs the client, the simulation and its prediction, and writes
/// the replay, the hash log and any desync report. A host's also runs the relay.
///
/// In each frame, [`submit`](Self::submit) the player's commands and call [`step`](Self::step) until it is false. Read the
/// [`events`](Self::events) after each step, and draw what is [`shown`](Self::shown). Once it [is over](Self::is_over), call
/// [`finish`](Self::finish). None of these waits for the network or for a write to the disk.
///
/// ```no_run
/// use phalanx_engine::Game;
/// use phalanx_session::{Finished, OnlineError, OnlineMatch};
///
/// fn play<G: Game>(mut online: OnlineMatch<G>, wants_out: impl Fn() -> bool) -> Result<Finished, OnlineError> {
///     while !online.is_over() {
///         if wants_out() {
///             online.leave();
///         }
///         while online.step()? {}
///         // Draw `online.shown()` here.
///     }
///     online.finish()
/// }
/// ```
pub struct OnlineMatch<G: Game> {
    session: Session<G, Connection<G>>,
    ticket: Ticket,
    spectator_ticket: Option<Ticket>,
    /// That of a match which this side has placed on a fleet.
    code: Option<Code>,
    files: MatchFiles,
    /// A host knows its seat before its own client has been let in.
    reserved_seat: Option<PlayerId>,
    /// Newest first.
    divergences: VecDeque<Divergence>,
    stage: Stage,
    host: Option<Host>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Playing,
    /// The files are being completed, and the others told.
    Closing,
    Over,
}

impl<G: Game> OnlineMatch<G> {
    /// What lets another player in. It prints as one word. Whoever has it can take a free seat, but cannot watch.
    pub fn ticket(&self) -> Ticket {
        self.ticket.clone()
    }

    /// A host's ticket for those who may only watch.
    pub fn spectator_ticket(&self) -> Option<Ticket> {
        self.spectator_ticket.clone()
    }

    /// Gives a command for the first turn that is still open. It fails for one who has no seat, or none yet, once the match
    /// is closing, past the limits on commands, and for a command that cannot be read back from its bytes. None of that harms the match.
    pub fn submit(&mut self, command: &G::Command) -> Result<(), SubmitError> {
        let now = self.now();
        self.client().submit(now, command)
    }

    /// Shows the next turn if it is due, or takes in turns that were predicted. Returns whether it did, so call it until
    /// it is false. It never waits for the network.
    pub fn step(&mut self) -> Result<bool, OnlineError> {
        self.step_at(self.now())
    }

    /// Like [`step`](Self::step), with a time from [`now`](Self::now). One who has just given a turn's commands at that time passes
    /// it, so that no later turn begins without them.
    pub fn step_at(&mut self, now: Duration) -> Result<bool, OnlineError> {
        // One more round after the ending does what came with it.
        let had_ended = self.client().ending().is_some();
        let has_moved = catch_unwind(AssertUnwindSafe(|| self.session.step(now))).unwrap_or_else(|panic| {
            // The replay now ends with the turn in which the game panicked, and must reach the disk before the program dies.
            self.files.drain();
            resume_unwind(panic)
        })?;
        self.files.follow(&mut self.session);
        while let Some(divergence) = self.session.poll_divergence() {
            self.files.add_divergence(divergence.clone());
            self.divergences.truncate(MAX_UNREAD_DIVERGENCES - 1);
            self.divergences.push_front(divergence);
        }
        if had_ended && !has_moved {
            self.poll_close();
            self.check_reached()?;
        }
        Ok(has_moved)
    }

    /// Leaves the match if it is not over, and takes the closing a step further.
    fn poll_close(&mut self) {
        if self.stage == Stage::Playing {
            self.stage = Stage::Closing;
            self.client().leave();
            if let Ok(Some(report)) = self.session.desync_report() {
                self.files.add_report(report);
            }
            self.files.close(&mut self.session);
        }
        if self.client().ending() == Some(&Ending::Left) {
            self.leave();
        }
        let (are_files_done, is_host_done) =
            (self.files.poll_closed(), self.host.as_mut().is_none_or(Host::poll_close));
        if are_files_done && is_host_done && self.session.line().is_closed() {
            self.stage = Stage::Over;
        }
    }

    /// Fails if the client has ended before its match began, unless it left.
    fn check_reached(&mut self) -> Result<(), OnlineError> {
        let ending =
            self.session.line().read_client(|client| client.ending().filter(|_| !client.has_started()).cloned());
        let Some(ending) = ending.filter(|ending| *ending != Ending::Left) else { return Ok(()) };
        Err(OnlineError::NotReached(
            self.session.line().failure().map_or_else(|| ending.to_string(), |it| it.to_string()),
        ))
    }

    /// Sleeps until a turn is due or something arrives, or for `longest`. A game with a frame loop needs no call of it.
    pub fn wait(&mut self, longest: Duration) {
        if self.client().ending().is_some() {
            sleep(longest.min(CLOSING_POLL))
        } else {
            self.session.line().wait(longest)
        }
    }

    /// Asks the relay for a pause, or ends one.
    pub fn set_paused(&mut self, is_paused: bool) -> Result<(), RequestError> {
        let now = self.now();
        if is_paused { self.client().pause(now) } else { self.client().resume(now) }
    }

    /// Gives up, after the commands that were submitted so far. The player can watch on.
    pub fn resign(&mut self) -> Result<(), SubmitError> {
        self.client().resign(None)
    }

    /// Leaves the match, and returns at once. Go on stepping until it [is over](Self::is_over). When a host leaves, another player
    /// takes the match over, unless [`handover`](OnlineOptions::handover) is off.
    pub fn leave(&mut self) {
        self.session.line().leave();
        if let Some(host) = &mut self.host {
            host.leave();
        }
    }

    /// What to draw: the newest state, predicted or not. There is none until the match is loaded.
    pub fn shown(&self) -> Option<Moment<'_, G>> {
        self.session.shown()
    }

    /// The events of the last step. Each is [new](EventUpdate::is_new) once, however often its turn runs.
    pub fn events(&self) -> impl Iterator<Item = EventUpdate<&G::Event>> + Clone {
        self.session.events()
    }

    /// This side's seat, once it has one.
    pub fn player(&self) -> Option<PlayerId> {
        self.session.line_ref().read_client(Client::player).or(self.reserved_seat)
    }

    /// The ping, the loss, the delay and the stalls.
    pub fn stats(&self) -> ClientStats {
        self.session.line_ref().read_client(Client::stats)
    }

    /// Whether the packets go straight to the relay or through the hub, once there is a connection.
    pub fn route(&self) -> Option<Route> {
        self.session.line_ref().route()
    }

    /// The share of the shown turn's time that has passed, from 0 to 1, for a [`Smoother`](crate::Smoother).
    pub fn turn_progress(&self) -> f32 {
        self.session.line_ref().read_client(|client| client.turn_progress(self.now()))
    }

    /// Whether the match has ended for this side, its files are complete, and the others have been told.
    ///
    /// A host that was dropped from its own match still relays for the others, until they finish or it [leaves](Self::leave).
    pub fn is_over(&self) -> bool {
        self.stage == Stage::Over
    }

    /// The time, for those methods of the [`client`](Self::client) that take it. Read it before you borrow the client.
    pub fn now(&self) -> Duration {
        self.session.line_ref().now()
    }

    /// For the lobby, chat and news of the others. Nothing is sent while this is held, so drop it soon.
    pub fn client(&mut self) -> ClientGuard<'_, G> {
        self.session.line().client()
    }

    /// The next file that could not be written in full, as soon as that has happened. The match goes on, and
    /// [`finish`](Self::finish) names them all again.
    pub fn poll_incomplete_file(&mut self) -> Option<IncompleteFile> {
        self.files.poll_failure()
    }

    /// The oldest evidence of a desync that a referee has healed, if it has not been read. That of the newest four is kept.
    /// With a folder, its reports are already written.
    pub fn poll_divergence(&mut self) -> Option<Divergence> {
        self.files.are_reports_written().then(|| self.divergences.pop_back())?
    }

    /// Whether the seat's token is on disk, so that joining again in the same way would take the seat back.
    pub fn keeps_token(&self) -> bool {
        self.files.token().is_some()
    }

    /// For the setup, the confirmed state and turns, and the figures of prediction.
    pub fn session(&self) -> &Session<G, Connection<G>> {
        &self.session
    }

    /// For the session's settings, and to let a bot play.
    pub fn session_mut(&mut self) -> &mut Session<G, Connection<G>> {
        &mut self.session
    }

    /// Says how the match ended, and names its files. Once the match [is over](Self::is_over), this returns at once. Before that it leaves the
    /// match, and waits for the disk and for the others to be told.
    ///
    /// A drop leaves and completes the files too, but in the background, and cannot say what came of it.
    pub fn finish(mut self) -> Result<Finished, OnlineError> {
        self.close()
    }

    /// Like [`finish`](Self::finish), but the match can still be read afterwards.
    pub fn close(&mut self) -> Result<Finished, OnlineError> {
        self.leave();
        self.poll_close();
        while !self.is_over() {
            sleep(CLOSING_POLL);
            self.poll_close();
        }
        let ending = self.client().ending().cloned().unwrap_or(Ending::Left);
        let ((replay, reports), desync) = (self.files.result()?, self.session.desync_report()?);
        Ok(Finished { desync, replay, reports, ..Finished::new(ending, self.session.simulation()) })
    }
}

impl<G: Game> Drop for OnlineMatch<G> {
    fn drop(&mut self) {
        let began = Instant::now();
        self.leave();
        self.poll_close();
        while !self.is_over() && began.elapsed() + CLOSING_POLL < LONGEST_DROP {
            sleep(CLOSING_POLL);
            self.poll_close();
        }
    }
}

impl_running_match!(OnlineMatch);
