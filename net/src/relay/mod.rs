//! [`Relay`], the state machine in the middle of a match.
//!
//! The state lives in the [`components`], each of which owns its fields and knows nothing of `Relay`. A *member* is one
//! connection, and a *seat* is one player's place in the match, which outlasts their connections. The other modules
//! hold the methods of `Relay`, which pass values between the components. Each uses only modules above it in this list:
//!
//! | Module | Job |
//! |---|---|
//! | [`voters`] | says whose hashes count, and who is defeated |
//! | [`succession`] | tells clients who succeeds this relay, and stops it if they may have gone there |
//! | [`drops`] | drops members, and gives returning players their seats back |
//! | [`pauses`] | begins and ends pauses |
//! | [`turns`] | closes turns and sends them out |
//! | [`holdups`] | holds the schedule for late players, and drops one who is late for too long |
//! | [`allowances`] | publishes each player's rewind allowance |
//! | [`takeover`] | gathers the players of a lost relay, and goes on with their match |
//! | [`joining`] | lets clients in, and runs the lobby up to the first turn |
//! | [`snapshots`] | gets snapshots to those who join late, diverge or fall behind |
//! | [`hashes`] | compares the hashes, and ends the match |
//! | [`refereeing`] | gives the referee its jobs, and takes the results |
//! | [`messages`] | reads and writes the reliable messages |
//! | [`datagrams`] | reads and writes the datagrams, and does whatever has fallen due |
//! | [`resume`] | builds a relay for a saved match |
//! | [`charter`] | builds a relay from a description that a client has written |

mod allowances;
mod charter;
mod components;
mod config;
mod connection;
mod datagrams;
mod drops;
mod hashes;
mod holdups;
mod joining;
mod messages;
mod pauses;
mod refereeing;
mod resume;
mod snapshots;
mod succession;
mod takeover;
mod turns;
mod voters;

use std::time::Duration;

use components::{
    allowances::Allowances, events::Events, gathering::Gathering, handover::Handover, lobby::Lobby, log::Log,
    match_info::MatchInfo, members::Members, referee_status::RefereeStatus, scheduler::Scheduler, seats::Seats,
    snapshot_broker::SnapshotBroker,
};
pub use components::{allowances::ShotArrival, events::RelayEvent};
pub use config::RelayConfig;
pub use connection::{Access, ConnectionId};
use phalanx_engine::{Game, MatchSetup, SeatSetup, SetupError, Terms, Turn, TurnNumber, state::StateHash, wire::Bytes};
use tracing::info;

use crate::{
    Ending, LobbySeat,
    lobby::choices_in,
    time::{Clock, Micros, duration},
};

/// The server in the middle of a match. It runs the lobby, merges the players' commands, keeps the schedule and
/// compares hashes. It runs the game only [as a referee](Self::with_referee). It can live in one player's process or on
/// its own.
///
/// For each new connection, call [`connect`](Self::connect). Whenever something arrives or
/// [`next_wake`](Self::next_wake) passes:
///
/// 1. Pass it to [`handle_datagram`](Self::handle_datagram), [`handle_message`](Self::handle_message) or
///    [`disconnect`](Self::disconnect).
/// 2. Send every datagram from [`poll_transmit`](Self::poll_transmit).
/// 3. Send each connection what it has room for from [`poll_message`](Self::poll_message).
/// 4. Close a connection that is no longer [connected](Self::is_connected), once its last message is delivered.
pub struct Relay {
    config: RelayConfig,
    info: MatchInfo,
    clock: Clock,
    members: Members,
    seats: Seats,
    lobby: Lobby,
    scheduler: Scheduler,
    log: Log,
    snapshots: SnapshotBroker,
    referee: Option<RefereeStatus>,
    allowances: Allowances,
    events: Events,
    handover: Option<Handover>,
    /// Only a successor has one.
    gathering: Option<Gathering>,
    /// Why the match is over, and since when.
    ending: Option<(Ending, Micros)>,
}

impl Relay {
    /// An empty lobby for this match. The players' choices replace the setup's `seats`.
    ///
    /// It refuses a game whose setup, commands or state could not be read back from their bytes.
    pub fn new<G: Game>(setup: &MatchSetup<G::Setup>, config: RelayConfig, now: Duration) -> Result<Self, SetupError> {
        Self::from_start::<G>(None, setup, config, now)
    }

    fn from_start<G: Game>(
        saved: Option<(TurnNumber, Bytes<'_>)>,
        setup: &MatchSetup<G::Setup>,
        config: RelayConfig,
        now: Duration,
    ) -> Result<Self, SetupError> {
        setup.terms.check()?;
        config.check()?;
        phalanx_engine::check_game::<G>(setup)?;
        let info = MatchInfo::new::<G>(saved, setup)?;
        Ok(Self {
            config,
            clock: Clock::new(now),
            members: Members::default(),
            seats: Seats::new(setup.terms.players),
            lobby: Lobby::default(),
            scheduler: Scheduler::default(),
            log: Log::new(info.first_turn()),
            snapshots: SnapshotBroker::default(),
            referee: None,
            allowances: Allowances::new::<G>(&setup.game),
            events: Events::default(),
            handover: None,
            gathering: None,
            ending: None,
            info,
        })
    }

    /// Opens a connection, unless too many have yet to say who they are.
    pub fn connect(&mut self, now: Duration, access: Access) -> Option<ConnectionId> {
        let now = self.clock.set(now);
        self.members.connect(access, self.terms().rate, self.info.first_turn(), now)
    }

    /// Whether the relay still has use for this connection.
    pub fn is_connected(&self, connection: ConnectionId) -> bool {
        self.members.get(connection).is_some()
    }

    /// Whether the connection's client has been let in, and not told to go.
    pub fn is_admitted(&self, connection: ConnectionId) -> bool {
        self.members.is_present(connection)
    }

    /// The name of the game.
    pub fn game(&self) -> &'static str {
        self.info.game()
    }

    fn end(&mut self, ending: Ending) {
        info!(%ending, "match over");
        self.ending = Some((ending, self.clock.now));
    }

    /// The oldest event that has not been read. The newest 256 are kept.
    pub fn poll_event(&mut self) -> Option<RelayEvent> {
        self.events.pop()
    }

    /// The match's seats, rate and length.
    pub fn terms(&self) -> Terms {
        self.info.terms()
    }

    /// The setup as the players load it, for a replay: from the bytes that they are sent, and with their choices. There
    /// is none if `G` is another game.
    pub fn setup<G: Game>(&self) -> Option<MatchSetup<G::Setup>> {
        let mut setup = self.info.decode_setup::<G>()?;
        setup.seats = self.choices();
        Some(setup)
    }

    /// Each seat's player, if it has one. Once the match has started, these are fixed.
    pub fn lobby(&self) -> Vec<Option<LobbySeat>> {
        let show = |player| {
            let seat = self.seats.get(player)?;
            let round_trip = seat.holder().and_then(|id| self.members.get(id)?.link.round_trip()).map(duration);
            Some(LobbySeat { profile: seat.profile().clone(), round_trip })
        };
        self.terms().seats().map(show).collect()
    }

    /// The `seats` of the setup that the players load, for a replay.
    pub fn choices(&self) -> Vec<SeatSetup> {
        self.info.fixed_choices().map_or_else(|| choices_in(&self.lobby()), <[_]>::to_vec)
    }

    /// Whether this relay runs the game too, [as a referee](Self::with_referee).
    pub fn is_refereed(&self) -> bool {
        self.referee.is_some()
    }

    /// What the relay calls the match.
    pub fn title(&self) -> &str {
        &self.config.title
    }

    /// When the first turn was due, once that is scheduled.
    pub fn start_time(&self) -> Option<Duration> {
        self.scheduler.timetable().map(|timetable| self.clock.at(timetable.start()))
    }

    /// How many turns the players have run with equal hashes, or the referee has run.
    pub fn agreed_turns(&self) -> TurnNumber {
        self.log.agreed()
    }

    /// An agreed turn and its hash, for a replay, unless it is older than the history that the relay keeps.
    pub fn agreed_turn<G: Game>(&self, number: TurnNumber) -> Option<(Turn<G::Command>, StateHash)> {
        self.log.hash(number).map(|hash| (self.log.record(number).into_turn(number), hash))
    }

    /// Why the match is over, once it is.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref().map(|(ending, _)| ending)
    }

    /// Whether the match is over and everyone has been told.
    pub fn is_finished(&self) -> bool {
        self.ending.is_some() && self.members.present().next().is_none()
    }
}
