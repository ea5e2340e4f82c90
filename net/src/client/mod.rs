//! [`Client`], the state machine at one player's or spectator's end of a match.
//!
//! The state lives in the [`components`], each of which owns its fields and knows nothing of `Client`. The other
//! modules hold the methods of `Client`, which pass values between the components. Each uses only modules above it in
//! this list:
//!
//! | Module | Job |
//! |---|---|
//! | [`ticks`] | makes turns fall due, and sends the player's input as they do |
//! | [`turns`] | hands confirmed turns to the game, and takes their hashes |
//! | [`predicting`] | shows turns before they arrive |
//! | [`commands`] | takes the player's commands |
//! | [`snapshots`] | restores, shares and resynchronises from snapshots |
//! | [`moving`] | takes the client from a lost relay to its successor |
//! | [`messages`] | reads and writes the reliable messages: the lobby, chat and pauses |
//! | [`datagrams`] | reads and writes the datagrams, and says when to wake next |
//! | [`status`] | gives the statistics, and says what the match is waiting for |

mod commands;
mod components;
mod config;
mod datagrams;
mod messages;
mod moving;
mod predicting;
mod snapshots;
mod stats;
mod status;
mod tasks;
mod ticks;
mod turns;

use std::time::Duration;

use components::{
    archive::Archive,
    counters::Counters,
    downloads::Downloads,
    hash_reports::HashReports,
    inbox::Inbox,
    lobby::Lobby,
    outbox::Outbox,
    prediction::Prediction,
    progress::Progress,
    requests::Requests,
    search::Search,
    timing::{Timing, TimingInputs},
    turn_queue::TurnQueue,
};
pub use components::{outbox::SubmitError, progress::Phase, requests::RequestError};
pub use config::{ClientConfig, Delay};
pub use moving::Move;
use phalanx_engine::{Game, PlayerId, SetupError, Terms, TurnNumber};
pub use stats::{Cause, ClientStats, Waiting};
pub use tasks::{Healed, News, RefusedCommand, Task};

use crate::{
    Contact, Ending, Identity, LobbySeat, PROTOCOL_VERSION,
    channel::Channel,
    handover::Roster,
    protocol::{Hello, encode},
    time::Clock,
};

/// One player's or spectator's end of a match.
///
/// Whenever something arrives or [`next_wake`](Self::next_wake) passes:
///
/// 1. Pass it to [`handle_datagram`](Self::handle_datagram) or [`handle_message`](Self::handle_message).
/// 2. Do each [`Task`] from [`poll_task`](Self::poll_task).
/// 3. [`submit`](Self::submit) the player's commands.
/// 4. Run each turn from [`poll_turn`](Self::poll_turn), and give its hash to [`report_hash`](Self::report_hash) and
///    its state to [`report_defeats`](Self::report_defeats). Once the game is over, call [`finish`](Self::finish). If
///    the client predicts, also call [`poll_prediction`](Self::poll_prediction), and give the
///    [`guesses`](Self::guesses) to a [`Forecast`](phalanx_engine::Forecast).
/// 5. Send everything from [`poll_transmit`](Self::poll_transmit), and what there is room for from
///    [`poll_message`](Self::poll_message).
///
/// Go on until there is an [`ending`](Self::ending), then close the connection. The QUIC driver and the
/// [simulator](crate::sim) do steps 1 and 5, and the `Session` of the `phalanx` crate does 2 and 4.
///
/// A client is `Send` and `Sync` if the game's setup and commands are.
pub struct Client<G: Game> {
    config: ClientConfig,
    clock: Clock,
    progress: Progress,
    lobby: Lobby,
    requests: Requests,
    downloads: Downloads,
    inbox: Inbox<G>,
    channel: Channel,
    timing: Timing,
    outbox: Outbox,
    turns: TurnQueue,
    prediction: Prediction,
    reports: HashReports,
    counters: Counters,
    /// With the newest profile that was asked for.
    identity: Identity,
    /// There is one only in a match that can be handed over.
    archive: Option<Archive>,
    roster: Option<Box<Roster>>,
    contact: Option<Contact>,
    search: Search,
    /// How many turns an earlier relay had found to have the agreed hash.
    checked: TurnNumber,
}

impl<G: Game> Client<G> {
    /// A client for a new connection. The relay tells it everything about the match.
    pub fn new(identity: Identity, config: ClientConfig, now: Duration) -> Result<Self, SetupError> {
        config.check()?;
        identity.profile.check()?;
        Ok(Self {
            config,
            clock: Clock::new(now),
            progress: Progress::new(),
            lobby: Lobby::default(),
            requests: Requests::new(Self::hello(&identity)),
            downloads: Downloads::default(),
            inbox: Inbox::new(),
            channel: Channel::default(),
            timing: Timing::default(),
            outbox: Outbox::new(),
            turns: TurnQueue::default(),
            prediction: Prediction::default(),
            reports: HashReports::default(),
            counters: Counters::default(),
            identity,
            archive: None,
            roster: None,
            contact: None,
            search: Search::default(),
            checked: 0,
        })
    }

    fn hello(identity: &Identity) -> Vec<u8> {
        let (revisions, identity) = (G::game_id().revisions.into_inner(), identity.clone());
        encode(&Hello { protocol: PROTOCOL_VERSION, game: G::game_id().name, revisions, identity })
    }

    /// Changes the settings, at any time. No command is lost, repeated or reordered.
    pub fn configure(&mut self, config: ClientConfig) -> Result<(), SetupError> {
        config.check().map(|()| self.config = config)
    }

    /// The present settings.
    pub fn config(&self) -> ClientConfig {
        self.config
    }

    /// How far this client has come.
    pub fn phase(&self) -> Phase {
        self.progress.phase(self.turns.next_turn())
    }

    /// This client's seat, once it has one.
    pub fn player(&self) -> Option<PlayerId> {
        self.lobby.welcome()?.seat
    }

    /// The match's seats, rate and length, once the relay has let this client in.
    pub fn terms(&self) -> Option<Terms> {
        self.lobby.terms()
    }

    /// What the relay calls the match.
    pub fn title(&self) -> &str {
        self.lobby.welcome().map_or("", |welcome| &welcome.title)
    }

    /// Each seat's player, if it has one. Once the match has started, these are fixed.
    pub fn lobby(&self) -> &[Option<LobbySeat>] {
        self.lobby.seats()
    }

    /// The match's setup while the players make their choices, once it has arrived. Each call decodes it.
    pub fn lobby_setup(&self) -> Option<phalanx_engine::MatchSetup<G::Setup>> {
        self.lobby.setup::<G>()
    }

    /// Whether the match has started, or is about to.
    pub fn has_started(&self) -> bool {
        self.progress.has_started()
    }

    /// Why the match is over, once it is.
    pub fn ending(&self) -> Option<&Ending> {
        self.progress.ending()
    }

    /// Whether the relay runs the game too. See [`Relay::with_referee`](crate::Relay::with_referee).
    pub fn has_referee(&self) -> bool {
        self.lobby.welcome().is_some_and(|welcome| welcome.has_referee)
    }

    /// Leaves the match. A player can return later with their token.
    pub fn leave(&mut self) {
        self.progress.end(Ending::Left);
    }

    /// Says that the connection is closed, after passing on every message that came before.
    pub fn disconnect(&mut self) {
        self.progress.end(Ending::Disconnected);
    }

    /// Whether there can be more turns to run.
    fn is_running(&self) -> bool {
        !self.reports.is_game_over() && self.ending().is_none()
    }

    /// Whether this client has its seat, and has not sent its resignation.
    fn sends_input(&self) -> bool {
        self.progress.first_own_turn().is_some() && !self.outbox.has_resigned()
    }

    /// The most turns that this client predicts now. A client that sends no input has no reason to predict.
    fn window(&self) -> u32 {
        if self.sends_input() { self.config.predict } else { 0 }
    }

    fn timing_inputs(&self) -> TimingInputs {
        TimingInputs {
            config: self.config,
            late: self.lobby.late(),
            rate: self.lobby.rate(),
            sends_input: self.sends_input(),
            window: self.window(),
            depth: self.prediction.affordable_depth(self.window()),
            down: self.channel.reading(),
        }
    }
}
