//! One client of a real match, from its ticket to its report.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::Result;
use phalanx_bots::Entrant;
use phalanx_net::{Traffic, quic::Route};
use phalanx_rts::RtsGame;
use phalanx_session::folder::FileFailures;

use super::{
    client_options::ClientOptions,
    commentary::Commentary,
    console::Console,
    desync::ReportFolder,
    seat::{Controller, report_match},
};
use crate::{
    OnlineMatch, RecordingError,
    tools::{
        interrupt::Interrupt,
        match_report::Played,
        output::{note, warn_of_files},
    },
};

/// How soon Ctrl-C and the console are noticed.
pub const LONGEST_SLEEP: Duration = Duration::from_millis(100);

pub struct Live<G: RtsGame> {
    online: OnlineMatch<G>,
    controller: Controller<G>,
    report_folder: ReportFolder,
    /// Of the reports that go into a folder of their own.
    failures: FileFailures,
    has_lost_history: bool,
    pub commentary: Option<Commentary>,
    pub console: Option<Console>,
}

impl<G: RtsGame> Live<G> {
    /// `folder` is where the match writes its files.
    pub fn new(mut online: OnlineMatch<G>, folder: Option<PathBuf>, bot: Entrant, options: &ClientOptions) -> Self {
        options.apply_to(online.session_mut());
        Self {
            controller: Controller::new(bot, options.bot, None),
            report_folder: folder.map_or(ReportFolder::ToWrite(None), ReportFolder::Written),
            online,
            failures: FileFailures::default(),
            has_lost_history: false,
            commentary: None,
            console: None,
        }
    }

    /// For one of several bots in a process, which leaves what the logic prints to another.
    pub fn unlogged(mut self) -> Self {
        self.controller.logs = false;
        self
    }

    /// `traffic` turns the connection's own traffic into what is reported. A match that was never reached has no report.
    pub fn play(
        mut self,
        interrupt: &Interrupt,
        mut traffic: impl FnMut((Traffic, Traffic)) -> (Traffic, Traffic),
    ) -> Result<Played> {
        let mut first_turn = None;
        while !self.online.is_over() {
            if self.advance(interrupt)? {
                first_turn.get_or_insert_with(|| (Instant::now(), traffic(self.online.session_mut().line().traffic())));
            } else {
                self.online.wait(LONGEST_SLEEP);
            }
        }
        self.commentary = None;
        let session = self.online.session_mut();
        let total = traffic(session.line().traffic());
        let (began, before) = first_turn.unwrap_or((Instant::now(), total));
        let in_play = (total.0 - before.0, total.1 - before.1);
        let mut player = self.controller.finish(session, in_play, began.elapsed());
        player.path = session.line().route().map(|route| if route == Route::Direct { "direct" } else { "forwarded" });
        let report = report_match(session, vec![player]);
        self.report_folder.leave_reports(session.desync_report()?.as_slice(), &mut self.failures);
        warn_of_files(|| self.failures.poll());
        let written = self.online.finish().map(|finished| {
            if let Some(replay) = finished.replay {
                note(format_args!("wrote {} and a hash log", replay.display()));
            }
        });
        Ok((report, written.map_err(Into::into).and(self.failures.result().map_err(Into::into))))
    }

    /// Returns whether the session did anything.
    fn advance(&mut self, interrupt: &Interrupt) -> Result<bool> {
        let now = self.online.now();
        let obeyed = self.console.as_ref().map(|console| console.obey(&mut self.online.client(), now));
        if let Some(Err(error)) = obeyed {
            note(format_args!("warning: {error}"));
        }
        if interrupt.is_raised() {
            self.online.leave();
        }
        self.controller.give_orders(self.online.session_mut(), now)?;
        let has_moved = self.online.step_at(now)?;
        if has_moved {
            self.controller.pass_on_events(self.online.session_mut());
        }
        while let Some(divergence) = self.online.poll_divergence() {
            self.controller.heals.push(divergence.turn);
            self.report_folder.leave_divergence(&divergence, &mut self.failures);
        }
        self.warn_of_failures();
        if let Some(commentary) = &mut self.commentary {
            commentary.follow(self.online.session_mut());
        }
        Ok(has_moved)
    }

    fn warn_of_failures(&mut self) {
        warn_of_files(|| self.online.poll_incomplete_file().or_else(|| self.failures.poll()));
        let mut failures = self.online.session().recording_failure().into_iter().flat_map(RecordingError::each);
        if let Some(lost) = failures.find(|it| matches!(it, RecordingError::HistoryLost))
            && !std::mem::replace(&mut self.has_lost_history, true)
        {
            note(format_args!("warning: {lost}"));
        }
    }
}
