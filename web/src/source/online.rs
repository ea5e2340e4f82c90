//! A match through a gateway. After an outage it goes back to its seat by itself.

use std::{
    collections::VecDeque,
    io::{self, Write},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use phalanx_engine::{Game, PlayerId, Simulation, Workers};
use phalanx_net::{
    Cause, Client, DropReason, Ending, JoinRefusal, News, Phase, Waiting,
    browser::{Action, ChannelId, Guest},
};
use phalanx_replays::Metadata;
use phalanx_session::{Clock, Session};
use serde_json::{Value, json};

use super::{Setup, Source, text};
use crate::{
    Choices, Screen,
    request::{Control, Download},
    status::{Link, MatchResult, NewsLine, SeatStatus, Stage, Status},
};

/// The seconds before each try to get the seat back. After the last, it is for the player to try again.
const REJOIN_GAPS: [u64; 10] = [1, 1, 2, 4, 8, 8, 8, 8, 10, 10];
/// A gateway that answers knows of the match soon or never.
const REJOINS_IF_REFUSED: usize = 3;
/// While the tab is hidden, older lines are lost.
const MAX_UNREAD_NEWS: usize = 256;
/// How soon to look again whether the channel has room for a message.
const ROOM_POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Default)]
struct SharedBytes(Arc<Mutex<Vec<u8>>>);

impl Write for SharedBytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Online<S: Screen> {
    session: Session<S::Game, Guest<S::Game>>,
    replay: SharedBytes,
    clock: Clock,
    choices: Option<Choices>,
    news: VecDeque<NewsLine>,
    /// Whether this page has been in the lobby or the match.
    has_entered: bool,
    has_resigned: bool,
    rejoins: usize,
    rejoin_at: Option<Duration>,
    /// The key and the left term that the page last kept for a reload, and whether the match had started by then.
    kept: Option<(String, Option<u32>, bool)>,
}

fn milliseconds(time: Duration) -> u32 {
    time.as_millis() as u32
}

impl<S: Screen> Online<S> {
    pub fn new(guest: Guest<S::Game>, clock: Clock) -> Self {
        let (session, replay) = Self::session_of(guest, &clock);
        let (choices, news, has_entered, has_resigned, rejoins, rejoin_at, kept) = Default::default();
        Self { session, replay, clock, choices, news, has_entered, has_resigned, rejoins, rejoin_at, kept }
    }

    fn session_of(guest: Guest<S::Game>, clock: &Clock) -> (Session<S::Game, Guest<S::Game>>, SharedBytes) {
        let (mut session, replay) = (Session::new(guest, &Workers::single()), SharedBytes::default());
        session.set_clock(clock.clone());
        let mut metadata = Metadata::default();
        metadata.build = session.build().into();
        session.record_replay(replay.clone(), metadata);
        (session, replay)
    }

    fn client(&self) -> &Client<S::Game> {
        self.session.line_ref().client_ref()
    }

    fn name_of(&self, seat: PlayerId) -> String {
        let taken = self.client().lobby().get(seat.index()).and_then(Option::as_ref);
        taken.map_or(format!("player {seat}"), |taken| taken.profile.name.clone())
    }

    /// Whether the client has ended, and a new one may well get the seat back.
    fn should_rejoin(&self) -> bool {
        let is_passing = match self.client().ending() {
            Some(Ending::Refused(JoinRefusal::Moving)) => true,
            Some(Ending::Dropped(DropReason::Outage | DropReason::TooSlow) | Ending::RelaySilent(_)) => true,
            Some(Ending::Disconnected) => self.has_entered && !self.session.line_ref().is_match_gone(),
            _ => false,
        };
        is_passing
            && self.rejoins < if self.session.line_ref().is_refused() { REJOINS_IF_REFUSED } else { REJOIN_GAPS.len() }
    }

    fn rejoin_if_due(&mut self, now: Duration) -> Result<(), String> {
        let is_watcher = self.client().ending() == Some(&Ending::Refused(JoinRefusal::SpectatorsOnly));
        if is_watcher
            || self.should_rejoin()
                && now >= *self.rejoin_at.get_or_insert(now + Duration::from_secs(REJOIN_GAPS[self.rejoins]))
        {
            let guest = self.session.line().rejoin(now).map_err(text)?;
            (self.session, self.replay) = Self::session_of(guest, &self.clock);
            (self.rejoins, self.rejoin_at) = (self.rejoins + 1, None);
        }
        Ok(())
    }

    fn read_news(&mut self) {
        while let Some(news) = self.session.line().client().poll_news() {
            let (from, text) = match news {
                News::Chat { name, text, .. } => (Some(name), text),
                News::Dropped(seat, DropReason::Left) => (None, format!("{} has left", self.name_of(seat))),
                News::Dropped(seat, reason) => (None, format!("{} is out: {reason}", self.name_of(seat))),
                News::PauseRefused => (None, "you have no pause left".into()),
                News::RelayChanged => (None, "the match has moved to another relay".into()),
                _ => continue,
            };
            self.add_news(from, text);
        }
        while let Some(refused) = self.session.line().client().poll_refusal() {
            self.add_news(None, format!("the referee has refused a command: {}", refused.reason));
        }
    }

    fn add_news(&mut self, from: Option<String>, text: String) {
        self.news.drain(..(self.news.len() + 1).saturating_sub(MAX_UNREAD_NEWS));
        self.news.push_back(NewsLine { from, text });
    }

    fn waiting(&self, waiting: Waiting) -> String {
        let late = |(seat, cause): (PlayerId, Cause)| {
            format!("{}'s {}", self.name_of(seat), if cause == Cause::Cpu { "machine" } else { "connection" })
        };
        match waiting {
            Waiting::Paused(seat)
                if self.seat().is_some() && !self.has_resigned && self.client().phase() != Phase::Playing =>
            {
                format!("{} has paused the match. You have your seat back once it goes on", self.name_of(seat))
            }
            Waiting::Paused(seat) => format!("{} has paused the match", self.name_of(seat)),
            Waiting::Players(seats) => {
                format!("waiting for {}", Vec::from_iter(seats.into_iter().map(late)).join(", "))
            }
            _ => "waiting for the relay".into(),
        }
    }

    fn result(&self) -> Option<MatchResult> {
        let (guest, ending) = (self.session.line_ref(), self.client().ending().filter(|_| !self.should_rejoin())?);
        let mut result = MatchResult::new(ending, self.shown().map(|(_, simulation)| simulation));
        match ending {
            Ending::Refused(refusal) => result.text = refusal.to_string(),
            Ending::Dropped(DropReason::Replaced) => result.text = "your seat is now played in another tab".into(),
            Ending::Disconnected if guest.is_match_gone() => result.text = "the host has closed the match".into(),
            _ => result.text = guest.failure().map_or(result.text, Into::into),
        }
        let is_over =
            matches!(ending, Ending::Completed(..) | Ending::Desync(_) | Ending::Abandoned | Ending::RefereeFailed(_));
        result.may_return = !(is_over || guest.is_match_gone() || self.has_resigned);
        // A replay lifts the fog.
        result.has_replay &= self.session.is_replay_whole() && !(result.may_return && self.seat().is_some());
        result.was_in = self.has_entered;
        result.has_desync_report = ending.differing_turn().is_some();
        Some(result)
    }
}

impl<S: Screen> Source<S> for Online<S> {
    fn step(&mut self) -> Result<bool, String> {
        let now = self.clock.now();
        let has_moved = self.session.step(now).map_err(text)?;
        self.read_news();
        // One who returns to a running match passes through the lobby's phase, so that does not count as being back.
        let is_waiting = self.client().phase() == Phase::Lobby
            && self.client().lobby().iter().any(|it| it.as_ref().is_none_or(|it| !it.profile.is_ready));
        if is_waiting || matches!(self.client().phase(), Phase::Playing | Phase::Watching) {
            (self.has_entered, self.rejoins) = (true, 0);
        }
        self.rejoin_if_due(now).map(|()| has_moved)
    }

    fn shown(&self) -> Option<(&Setup<S>, &Simulation<S::Game>)> {
        let is_under_way = self.client().has_started() && self.client().phase() != Phase::Loading;
        self.session.setup().zip(self.session.simulation()).filter(|_| is_under_way)
    }

    fn seat(&self) -> Option<PlayerId> {
        self.client().player()
    }

    fn names(&self) -> Vec<String> {
        (0..self.client().lobby().len() as u8).map(|seat| self.name_of(PlayerId(seat))).collect()
    }

    fn submit(&mut self, command: &<S::Game as Game>::Command) -> Result<(), String> {
        self.session.line().client().submit(self.clock.now(), command).map_err(text)
    }

    fn control(&mut self, control: Control) -> Result<(), String> {
        let (now, client) = (self.clock.now(), self.session.line().client());
        match control {
            Control::Profile(choice) => client.set_profile(now, choice.into()).map_err(text),
            Control::Chat(line) => client.chat(now, &line).map_err(text),
            Control::Pause(true) => client.pause(now).map_err(text),
            Control::Pause(false) => client.resume(now).map_err(text),
            Control::Speed(_) => Err("the relay paces an online match".into()),
            Control::Resign => client.resign(None).map(|()| self.has_resigned = true).map_err(text),
            Control::Leave => {
                client.leave();
                self.rejoins = REJOIN_GAPS.len();
                Ok(())
            }
        }
    }

    fn download(&mut self, file: Download) -> Result<Vec<u8>, String> {
        let result = self.result().ok_or("the match has yet to end")?;
        match file {
            Download::Replay if !result.has_replay => {
                Err("there is no replay while you can return to the match".into())
            }
            Download::Replay => {
                // A replay that is cut short is still worth having, and says so when it is opened.
                self.session.close().ok();
                Ok(self.replay.0.lock().unwrap_or_else(PoisonError::into_inner).clone())
            }
            Download::DesyncReport => {
                let (report, mut bytes) = (self.session.desync_report().map_err(text)?, Vec::new());
                report.ok_or("this tab never ran the turn that differs")?.write(&mut bytes).map_err(text)?;
                Ok(bytes)
            }
        }
    }

    fn status(&mut self) -> Status {
        if self.choices.is_none() && self.client().phase() == Phase::Lobby {
            self.choices = self.seat().and_then(|seat| Some(S::choices(&self.client().lobby_setup()?, seat)));
        }
        let (news, guest, client) = (self.news.drain(..).collect(), self.session.line_ref(), self.client());
        let (stats, waiting, result) = (client.stats(), client.waiting(self.clock.now()), self.result());
        let seat = |taken: &phalanx_net::LobbySeat| SeatStatus::new(&taken.profile, taken.round_trip.map(milliseconds));
        let link = Link {
            channel: guest.channel(),
            ping: stats.round_trip.map(milliseconds),
            delay: milliseconds(stats.mean_delay),
            stalls: stats.stalls,
        };
        Status {
            stage: if self.should_rejoin() { Stage::Connecting } else { client.phase().into() },
            title: client.title().into(),
            seat: client.player(),
            seats: client.lobby().iter().map(|taken| taken.as_ref().map(seat)).collect(),
            choices: self.choices.clone().unwrap_or_default(),
            played: self.session.simulation().map_or(0, Simulation::next_turn),
            rate: client.terms().map_or(0, |terms| terms.rate.per_second()),
            paused: matches!(waiting, Some(Waiting::Paused(_))),
            waiting: waiting.map(|waiting| self.waiting(waiting)),
            news,
            link: Some(link),
            result,
        }
    }

    fn runs_unseen(&self) -> bool {
        true
    }

    fn next_wake(&self) -> Option<Duration> {
        let wake =
            self.session.line_ref().next_wake().or(self.should_rejoin().then(|| self.rejoin_at.unwrap_or_default()))?;
        let wait = wake.saturating_sub(self.clock.now());
        Some(if self.client().has_message() { wait.min(ROOM_POLL) } else { wait })
    }

    fn poll_notice(&mut self) -> Option<Value> {
        let (guest, client) = (self.session.line_ref(), self.client());
        let news = client.player().map(|_| (guest.key(), client.left_term(), client.has_started()))?;
        if self.kept.as_ref().is_some_and(|(key, left_term, has_started)| (&**key, *left_term, *has_started) == news) {
            return None;
        }
        let (code, spectators) = guest.invitation().map(|it| (&it.code, &it.spectator_ticket)).unzip();
        let notice = json!({"keep": {"key": news.0, "left_term": news.1, "code": code, "spectators": spectators}});
        self.kept = Some((news.0.into(), news.1, news.2));
        Some(notice)
    }

    fn receive(&mut self, channel: ChannelId, frame: Result<&[u8], &str>) {
        match frame {
            Ok(frame) => self.session.line().handle_frame(self.clock.now(), channel, frame),
            Err(cause) => self.session.line().handle_close(self.clock.now(), channel, cause),
        }
    }

    fn poll_action(&mut self, has_room: bool) -> Option<Action> {
        self.session.line().poll_action(self.clock.now(), has_room)
    }
}
