//! One client of a real match, from its ticket to its report.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{
    client_options::ClientOptions,
    commentary::Commentary,
    console::Console,
    desync::leave_reports,
    report::{MatchReport, PlayerReport},
    seat::Seat,
};
use crate::{
    FolderError, RecordingError,
    bots::Entrant,
    engine::rts::World,
    folder::SeatDir,
    net::{
        Identity, Traffic,
        quic::{Connection, Driver, Ticket},
    },
    online::why_not_reached,
    tools::{failure::Outside, interrupt::Interrupt, output::note},
};

/// How soon Ctrl-C and the console are noticed.
pub const LONGEST_SLEEP: Duration = Duration::from_millis(100);
/// A turn stays open this long for a bot that a rollback or a large army has made late, so that its orders still show at once.
const THINKING_TIME: Duration = Duration::from_millis(15);

pub struct Live {
    seat: Seat<Connection<World>>,
    dir: Option<SeatDir>,
    has_warned: bool,
    pub commentary: Option<Commentary>,
    pub console: Option<Console>,
}

/// A match's report, and whether its files were written. One that was never reached has no report.
pub type Played = (MatchReport, Result<()>);

impl Live {
    pub fn connect(
        driver: &Driver,
        ticket: Ticket,
        identity: Identity,
        bot: Entrant,
        options: &ClientOptions,
        dir: Option<SeatDir>,
    ) -> Result<Self> {
        let workers = options.tuning.workers()?;
        let mut config = options.config();
        config.frame = if config.predict > 0 { THINKING_TIME } else { config.frame };
        let connection = Connection::open(driver, ticket, identity, config)?;
        let mut seat = Seat::new(connection, &workers, bot, options);
        seat.report_folder = dir.as_ref().map(|dir| dir.path().into());
        Ok(Self { seat, dir, has_warned: false, commentary: None, console: None })
    }

    pub fn await_welcome(&mut self) -> Result<()> {
        await_welcome(self.seat.session.line())
    }

    /// `traffic` turns the connection's own traffic into what is reported.
    pub fn play(
        mut self,
        interrupt: &Interrupt,
        mut traffic: impl FnMut((Traffic, Traffic)) -> (Traffic, Traffic),
    ) -> Result<Played> {
        let mut first_turn = None;
        let mut run = || loop {
            // One more round after the ending does what came with it.
            let has_ended = self.seat.session.client().ending().is_some();
            if self.advance(interrupt)? {
                first_turn.get_or_insert_with(|| (Instant::now(), traffic(self.seat.session.line().traffic())));
            } else if has_ended {
                return Ok(());
            } else {
                self.seat.session.line().wait(LONGEST_SLEEP);
            }
        };
        let played: Result<()> = run();
        self.commentary = None;
        let total = traffic(self.seat.session.line().traffic());
        let (began, before) = first_turn.unwrap_or((Instant::now(), total));
        let player = PlayerReport::new(&mut self.seat, (total.0 - before.0, total.1 - before.1), began.elapsed());
        let session = &mut self.seat.session;
        let (report, has_started) = (MatchReport::of(session, vec![player]), session.client().has_started());
        let reached = if has_started { Ok(()) } else { check_reached(session.line()) };
        let evidence = session.desync_report().map_err(anyhow::Error::from);
        let left = evidence.and_then(|report| leave_reports(report.as_slice(), self.seat.report_folder.as_deref()));
        let written = self.dir.map_or(Ok(()), |dir| tell_of_files(dir.finish(self.seat.session), self.has_warned));
        let written = written.and(left).and(self.seat.reported);
        played.and(reached).map(|()| (report, written))
    }

    /// Returns whether the session did anything.
    fn advance(&mut self, interrupt: &Interrupt) -> Result<bool> {
        let now = self.seat.session.line().now();
        let obeyed = self.console.as_ref().map(|console| console.obey(&mut self.seat.session.client(), now));
        if let Some(Err(error)) = obeyed {
            note(format_args!("warning: {error}"));
        }
        if interrupt.is_raised() {
            self.seat.session.client().leave();
        }
        let has_moved = self.seat.step(now)?;
        if let Some(dir) = &mut self.dir {
            dir.tend(&mut self.seat.session);
            if let Some(failure) = dir.failure(&self.seat.session)
                && !std::mem::replace(&mut self.has_warned, true)
            {
                let causes: Vec<String> = anyhow::Chain::new(failure).map(ToString::to_string).collect();
                note(format_args!("warning: {}. The match goes on", causes.join(": ")));
            }
        }
        if let Some(commentary) = &mut self.commentary {
            commentary.follow(&mut self.seat.session);
        }
        Ok(has_moved)
    }
}

fn tell_of_files(finished: Result<Option<PathBuf>, FolderError>, has_warned: bool) -> Result<()> {
    match finished {
        Ok(Some(replay)) => note(format_args!("wrote {} and a hash log", replay.display())),
        Err(FolderError::Recording(_, lost @ RecordingError::HistoryLost)) if !has_warned => {
            note(format_args!("warning: {lost}"))
        }
        Ok(None) | Err(FolderError::Recording(_, RecordingError::HistoryLost)) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

/// Returns once the relay has let this client in.
pub fn await_welcome(connection: &mut Connection<World>) -> Result<()> {
    while connection.client().terms().is_none() {
        check_reached(connection)?;
        connection.wait(LONGEST_SLEEP);
    }
    Ok(())
}

/// Fails if the client has ended before its match began.
pub fn check_reached(connection: &mut Connection<World>) -> Result<()> {
    why_not_reached(connection).map_or(Ok(()), |cause| Err(Outside(cause).into()))
}
