mod allowances;
mod arrivals;
mod config;
mod hashes;
mod healing;
mod holdups;
mod input;
mod lobby;
mod log;
mod member;
mod messages;
mod referee;
mod resume;
mod seating;
mod seats;
mod snapshots;
mod timetable;
mod turns;

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use arrivals::Arrivals;
pub use arrivals::ShotArrival;
pub use config::RelayConfig;
use holdups::SlowTurn;
use log::Log;
use member::{Member, Stage};
use phalanx_engine::{
    Game, MatchSetup, PlayerId, SeatSetup, SetupError, Terms, Turn, TurnNumber,
    state::{self, StateHash},
    wire::Bytes,
};
use referee::Post;
use seats::Seat;
use snapshots::Snapshots;
use timetable::Timetable;
use tracing::info;

use crate::{
    DropReason, Ending, MAX_STATE_BYTES,
    delay::PlayoutBuffer,
    pieces::{pack_all, unpack_all},
    protocol::{RelayStatus, Start},
    time::{Clock, Micros, SECOND, micros},
};

/// The most connections of each [`Access`] that have yet to say who they are, or to hear that they must go.
const MAX_STRANGERS: usize = 64;
const MAX_UNREAD_EVENTS: usize = 256;

/// Names one connection to a [`Relay`]. A number is never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(u64);

/// What the transport lets a connection do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// Take a seat. It cannot watch, since a player would then see the whole map.
    Play,
    /// Only watch.
    Watch,
}

/// Something that a relay's operator may want to know. A seat of `None` is a spectator.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelayEvent {
    /// Someone with this name joined or came back.
    Joined(Option<PlayerId>, String),
    /// Someone left or was dropped.
    Dropped(Option<PlayerId>, DropReason),
    /// Turn 0 is scheduled.
    Started,
    /// This player paused.
    Paused(PlayerId),
    /// The pause is over.
    Resumed,
    /// Someone's hash of this turn is not the referee's, and they are being healed.
    Diverged(Option<PlayerId>, TurnNumber),
}

/// The middle of a match. It runs the lobby, merges the players' commands, keeps the schedule and compares hashes.
/// It runs the game only [as a referee](Self::with_referee). It can live in one player's process or on its own.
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
    game: &'static str,
    revision: u32,
    terms: Terms,
    setup: Arc<[Box<[u8]>]>,
    /// The first turn that is played: 0, unless the match is resumed. Then its choices are fixed too.
    first_turn: TurnNumber,
    fixed_choices: Option<Vec<SeatSetup>>,
    /// In a resumed match, the name that each seat had. It is empty if they are not known.
    former_names: Vec<String>,
    clock: Clock,
    advanced_at: Micros,
    /// While the caller drains the datagrams of one moment, there is no need to advance again for each.
    sending_at: Option<Micros>,
    members: BTreeMap<ConnectionId, Member>,
    connections_made: u64,
    seats: Vec<Option<Seat>>,
    /// Whether every seat is taken and ready, and how often that has come about.
    is_settled: bool,
    round: u32,
    lobby_shown_at: Micros,
    timetable: Option<Timetable>,
    /// How late the players let their parts be. It falls slowly, because some run behind by it and must catch up.
    lateness: PlayoutBuffer,
    slow_turn: SlowTurn,
    log: Log,
    /// No notice can go into an earlier turn, because it is closed or some client has it.
    sealed: TurnNumber,
    /// Since when no player has had a say.
    deserted_at: Option<Micros>,
    snapshots: Snapshots,
    post: Option<Post>,
    /// Only a match that rewinds has them.
    arrivals: Option<Arrivals>,
    fixed_allowances: Option<allowances::Fixed>,
    events: VecDeque<RelayEvent>,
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
        let first_turn = saved.map(|(turn, _)| turn);
        setup.terms.check()?;
        config.check()?;
        state::check_game::<G>(setup)?;
        let bytes = Start::encode(saved, setup).map_err(|error| SetupError::new(error.to_string()))?;
        if bytes.len() > MAX_STATE_BYTES {
            return Err(SetupError::new(format!("a setup can have at most {MAX_STATE_BYTES} bytes")));
        }
        Ok(Self {
            config,
            game: G::ID.name,
            revision: setup.revision,
            terms: setup.terms,
            setup: pack_all(&bytes).into(),
            first_turn: first_turn.unwrap_or(0),
            fixed_choices: first_turn.map(|_| setup.seats.clone()),
            former_names: Vec::new(),
            clock: Clock::new(now),
            advanced_at: 0,
            sending_at: None,
            members: BTreeMap::new(),
            connections_made: 0,
            seats: setup.terms.seats().map(|_| None).collect(),
            is_settled: false,
            round: 0,
            lobby_shown_at: 0,
            timetable: None,
            lateness: PlayoutBuffer::default(),
            slow_turn: SlowTurn::default(),
            log: Log::default(),
            sealed: first_turn.unwrap_or(0),
            deserted_at: None,
            snapshots: Snapshots::default(),
            post: None,
            arrivals: G::rewinds(&setup.game).then(Arrivals::of::<G>),
            fixed_allowances: None,
            events: VecDeque::new(),
            ending: None,
        })
    }

    /// Opens a connection, unless too many have yet to say who they are.
    pub fn connect(&mut self, now: Duration, access: Access) -> Option<ConnectionId> {
        let now = self.clock.set(now);
        let strangers = self.members.values().filter(|member| member.access == access && !member.is_present());
        (strangers.count() < MAX_STRANGERS).then(|| {
            self.connections_made += 1;
            self.members.insert(
                ConnectionId(self.connections_made),
                Member::new(access, self.terms.rate, self.first_turn, now),
            );
            ConnectionId(self.connections_made)
        })
    }

    /// Whether the relay still has use for this connection.
    pub fn is_connected(&self, connection: ConnectionId) -> bool {
        self.members.contains_key(&connection)
    }

    /// Takes a datagram.
    pub fn handle_datagram(&mut self, now: Duration, from: ConnectionId, datagram: &[u8]) {
        self.clock.set(now);
        // A wait is booked before the input that ends it.
        self.book_time();
        if self.members.get(&from).is_some_and(Member::is_present)
            && let Err(breach) = self.read_datagram(from, datagram)
        {
            self.drop_member(from, DropReason::Breach(breach));
        }
    }

    /// Takes a message.
    pub fn handle_message(&mut self, now: Duration, from: ConnectionId, message: &[u8]) {
        self.clock.set(now);
        if self.members.get(&from).is_some_and(|member| member.stage != Stage::Leaving)
            && let Err(breach) = self.read_message(from, message)
        {
            self.drop_member(from, DropReason::Breach(breach));
        }
    }

    /// Says that a connection is closed. Its player is dropped at once, and may return.
    pub fn disconnect(&mut self, now: Duration, connection: ConnectionId) {
        self.clock.set(now);
        self.drop_member(connection, DropReason::Left);
        self.members.remove(&connection);
    }

    fn member(&mut self, id: ConnectionId) -> &mut Member {
        self.members.get_mut(&id).expect("the connection was looked up")
    }

    fn announce(&mut self, event: RelayEvent) {
        self.events.drain(..(self.events.len() + 1).saturating_sub(MAX_UNREAD_EVENTS));
        self.events.push_back(event);
    }

    fn book_time(&mut self) {
        let elapsed = self.clock.now - std::mem::replace(&mut self.advanced_at, self.clock.now);
        if self.ending.is_none() {
            self.keep_schedule(elapsed);
        }
    }

    fn advance(&mut self) {
        self.expire();
        self.book_time();
        self.run_lobby();
        let Some(timetable) = self.timetable else { return };
        if self.ending.is_none() {
            self.publish_fixed_allowances(timetable);
            if self.deserted_at.is_none() && !self.is_refereed() {
                self.close_turns(timetable);
            }
            self.seat_returners(timetable);
        }
        self.compare_hashes(timetable);
        self.admit_latecomers(timetable);
        self.release_turns(timetable);
    }

    fn end(&mut self, ending: Ending) {
        info!(%ending, "match over");
        self.ending = Some((ending, self.clock.now));
    }

    /// The next datagram that is due, and whom it is for. It also does whatever else has fallen due.
    pub fn poll_transmit(&mut self, now: Duration) -> Option<(ConnectionId, Vec<u8>)> {
        loop {
            let datagram = self.next_datagram(now);
            if datagram.is_some() || !self.attend_to_referee(now) {
                return datagram;
            }
        }
    }

    fn next_datagram(&mut self, now: Duration) -> Option<(ConnectionId, Vec<u8>)> {
        let now = self.clock.set(now);
        if self.sending_at.take() != Some(now) {
            self.advance();
        }
        let (&id, member) =
            self.members.iter().find(|(_, member)| member.is_present() && member.channel.next_send() <= now)?;
        let status = RelayStatus { up: member.channel.reading(), schedule: self.schedule_for(member) };
        let (rate, member) = (self.terms.rate, self.member(id));
        let datagram = member.channel.transmit(now, &status)?;
        if status.schedule.is_some() {
            member.channel.pacer.set_beat(rate, member.down.map_or(1, |(path, _)| path.copies()));
        }
        self.sending_at = Some(now);
        Some((id, datagram))
    }

    /// When to call again if nothing comes first. `None` while there is nobody to serve.
    pub fn next_wake(&self) -> Option<Duration> {
        let wake_for = |member: &Member| match member.is_present() {
            true => member.channel.next_send(),
            false => member.stage_began + micros(self.config.drop_after),
        };
        let closing = self.next_closing().filter(|_| self.closes_turns_itself());
        let giving_up = self.deserted_at.filter(|_| self.ending.is_none()).map(|_| self.clock.now + SECOND / 4);
        self.members.values().map(wake_for).chain(closing).chain(giving_up).min().map(|moment| self.clock.at(moment))
    }

    /// The oldest event that has not been read. The newest 256 are kept.
    pub fn poll_event(&mut self) -> Option<RelayEvent> {
        self.events.pop_front()
    }

    /// The match's seats, rate and length.
    pub fn terms(&self) -> Terms {
        self.terms
    }

    /// The setup as the players load it, for a replay: from the bytes that they are sent, and with their choices. There is none
    /// if `G` is another game.
    pub fn setup<G: Game>(&self) -> Option<MatchSetup<G::Setup>> {
        let mut setup = Start::decode(&unpack_all(&self.setup)).ok().filter(|_| G::ID.name == self.game)?.setup;
        setup.seats = self.choices();
        Some(setup)
    }

    /// What the relay calls the match.
    pub fn title(&self) -> &str {
        &self.config.title
    }

    /// When the first turn was due, once that is scheduled.
    pub fn start_time(&self) -> Option<Duration> {
        self.timetable.map(|timetable| self.clock.at(timetable.start))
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
        self.ending.is_some() && !self.members.values().any(Member::is_present)
    }
}
