//! A match over UDP with its files, in one type.

mod files;
mod options;
mod results;
mod ticket_file;
mod tokens;

use std::{
    collections::VecDeque,
    io,
    net::{SocketAddr, ToSocketAddrs},
    path::Path,
    thread::sleep,
    time::{Duration, Instant},
};

use files::MatchFiles;
pub use options::OnlineOptions;
use phalanx_engine::{EventUpdate, Game, MatchSetup, Moment, PlayerId, Simulation};
use phalanx_net::{
    Client, ClientStats, Ending, Identity, MAX_TEXT_BYTES, Relay, Role, SeatToken, SubmitError,
    quic::{ClientGuard, Connection, Driver, HostedMatch, Server, Ticket},
};
pub use results::{Finished, OnlineError};
pub use ticket_file::{TicketFileError, read_ticket};

use crate::{Divergence, IncompleteFile, SavedMatch, Session, session::MAX_UNREAD_DIVERGENCES};

/// How long a host whose match is over waits for the others to hear of it.
const FAREWELL: Duration = Duration::from_secs(5);
const NAP: Duration = Duration::from_millis(10);

/// One player's or spectator's side of a match over UDP. It runs the client, the simulation and its prediction, and writes
/// the replay, the hash log and any desync report. A host's also runs the relay.
///
/// In each frame, [`submit`](Self::submit) the player's commands and call [`step`](Self::step) until it is false. Read the
/// [`events`](Self::events) after each step, and draw what is [`shown`](Self::shown).
///
/// ```
/// use std::time::Duration;
/// use phalanx::{OnlineMatch, OnlineOptions, Recipe, engine::rts::World};
///
/// let (mut setup, _) = Recipe::new("skirmish").prepare()?;
/// setup.terms.turn_limit = 10;
/// let host = OnlineMatch::<World>::host("127.0.0.1:0", &setup, OnlineOptions::new("red"))?;
/// let guest = OnlineMatch::<World>::join(&host.ticket().to_string(), OnlineOptions::new("blue"))?;
///
/// let mut both = [guest, host];
/// while both.iter().any(|side| !side.is_over()) {
///     for side in &mut both {
///         while side.step()? {}
///     }
///     std::thread::sleep(Duration::from_millis(16)); // draw `side.shown()`
/// }
/// let [guest, host] = both;
/// assert_eq!(guest.finish()?.final_hash, host.finish()?.final_hash);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct OnlineMatch<G: Game> {
    session: Session<G, Connection<G>>,
    ticket: Ticket,
    files: MatchFiles,
    divergences: VecDeque<Divergence>,
    is_over: bool,
    host: Option<(HostedMatch, Server)>,
}

/// The first IPv4 address of a name, or else its first IPv6 one.
pub(crate) fn resolve(place: &str) -> io::Result<SocketAddr> {
    place.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).ok_or(io::Error::other("it has no address"))
}

/// As much of a map's name as a relay's title holds.
pub(crate) fn as_title(map: &str) -> String {
    map[..map.floor_char_boundary(MAX_TEXT_BYTES)].into()
}

/// Why a client has ended before its match began, if it has.
fn why_not_reached<G: Game>(connection: &mut Connection<G>) -> Option<String> {
    let ending = connection.client().ending().map(ToString::to_string);
    connection.failure().map(|failure| failure.to_string()).or(ending)
}

impl<G: Game> OnlineMatch<G>
where
    Client<G>: Send + 'static,
{
    /// Opens a lobby on `listen`, such as `0.0.0.0:7100`, and takes its first seat. Port 0 picks a free one. The match starts
    /// when the others have joined with its [`ticket`](Self::ticket). That names loopback in place of a wildcard, so for
    /// other machines listen on this one's address, or set [`advertise`](OnlineOptions::advertise).
    pub fn host(listen: &str, setup: &MatchSetup<G::Setup>, options: OnlineOptions) -> Result<Self, OnlineError> {
        // A fault in the setup is the host's to hear of, before anybody joins.
        Simulation::<G>::start(setup, &options.workers)?;
        Self::host_relay(listen, Relay::new::<G>(setup, options.relay.clone(), Duration::ZERO)?, options)
    }

    /// Like [`host`](Self::host), for a match that goes on from a replay. The host gets the seat that had its name, like the
    /// others, or else the first.
    ///
    /// ```no_run
    /// # use phalanx::{OnlineMatch, OnlineOptions, ResumePoint, SavedMatch, engine::{Workers, rts::World}};
    /// let saved = SavedMatch::<World>::open("monday/match.replay", ResumePoint::default(), &Workers::single())?;
    /// let online = OnlineMatch::resume("127.0.0.1:0", &saved, OnlineOptions::new("red").saved_in("tuesday"))?;
    /// # Ok::<(), phalanx::OnlineError>(())
    /// ```
    pub fn resume(listen: &str, saved: &SavedMatch<G>, mut options: OnlineOptions) -> Result<Self, OnlineError> {
        options.folder.iter().try_for_each(|folder| saved.check_folder(folder))?;
        if options.relay.title.is_empty() {
            options.relay.title = as_title(&saved.metadata().map);
        }
        Self::host_relay(listen, saved.relay(options.relay.clone())?, options)
    }

    /// Like [`host`](Self::host), with a relay that was made at time zero, such as one with a [referee](Relay::with_referee).
    /// It takes the place of [`OnlineOptions::relay`].
    pub fn host_relay(listen: &str, relay: Relay, options: OnlineOptions) -> Result<Self, OnlineError> {
        let driver = Driver::start().map_err(OnlineError::Thread)?;
        let bound = resolve(listen.trim()).and_then(|address| Server::bind(&driver, address));
        let mut server = bound.map_err(|error| OnlineError::Listen(listen.into(), error))?;
        let (hosted, advertised) = (server.host_relay(relay), options.advertise.clone());
        let mut online = Self::join_own(&driver, &hosted, options)?;
        online.ticket = advertised.into_iter().fold(hosted.ticket(), Ticket::via);
        online.host = Some((hosted, server));
        Ok(online)
    }

    /// Joins a match that this process hosts. It has its seat before anybody else can have the ticket.
    pub(crate) fn join_own(driver: &Driver, hosted: &HostedMatch, options: OnlineOptions) -> Result<Self, OnlineError> {
        let ticket = if options.spectate { hosted.spectator_ticket() } else { hosted.ticket() };
        let mut online = Self::connect(driver, ticket, true, options)?;
        online.await_welcome().map(|()| online)
    }

    /// Starts to join a match, and returns at once. If the match cannot be reached, [`step`](Self::step) says why.
    pub fn join(ticket: &str, options: OnlineOptions) -> Result<Self, OnlineError> {
        Self::connect(&Driver::start().map_err(OnlineError::Thread)?, ticket.parse()?, false, options)
    }

    fn connect(driver: &Driver, ticket: Ticket, is_host: bool, options: OnlineOptions) -> Result<Self, OnlineError> {
        let mut files = MatchFiles::open(&options, &ticket, is_host)?;
        let role = if options.spectate {
            Role::Spectator
        } else {
            Role::Player(files.token().unwrap_or_else(SeatToken::random))
        };
        let mut identity = Identity::new(role, &options.name);
        (identity.preferred_seat, identity.required_seat) = (is_host.then_some(PlayerId(0)), options.required_seat);
        (identity.profile.setup, identity.profile.is_ready) = (options.seat, options.is_ready);
        let connection =
            Connection::open(driver, ticket.clone(), identity, options.client).inspect_err(|_| files.abandon())?;
        let mut session = Session::new(connection, &options.workers);
        session.set_build(&options.build);
        Ok(Self { session, ticket, files, divergences: VecDeque::new(), is_over: false, host: None })
    }
}

impl<G: Game> OnlineMatch<G> {
    /// What lets another player in. It prints as one word. Whoever has it can take a free seat, but cannot watch.
    pub fn ticket(&self) -> Ticket {
        self.ticket.clone()
    }

    /// A host's ticket for those who may only watch.
    pub fn spectator_ticket(&self) -> Option<Ticket> {
        self.host.as_ref().map(|(hosted, _)| hosted.spectator_ticket().via(self.ticket.address().clone()))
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

    pub(crate) fn step_at(&mut self, now: Duration) -> Result<bool, OnlineError> {
        // One more round after the ending does what came with it.
        let had_ended = self.client().ending().is_some();
        let has_moved = self.session.step(now)?;
        self.files.follow(&mut self.session);
        while let Some(divergence) = self.session.poll_divergence() {
            self.files.add_divergence(&divergence);
            self.divergences.truncate(MAX_UNREAD_DIVERGENCES - 1);
            self.divergences.push_front(divergence);
        }
        if had_ended && !has_moved {
            self.conclude()?;
            if !self.client().has_started() {
                self.check_reached()?;
            }
        }
        Ok(has_moved)
    }

    /// Leaves the report of a desync, once.
    fn conclude(&mut self) -> Result<(), OnlineError> {
        if !std::mem::replace(&mut self.is_over, true)
            && self.files.folder().is_some()
            && let Some(report) = self.session.desync_report()?
        {
            self.files.add_report(&report);
        }
        Ok(())
    }

    /// Returns once the relay has let this client in.
    pub(crate) fn await_welcome(&mut self) -> Result<(), OnlineError> {
        while self.client().terms().is_none() {
            self.check_reached()?;
            self.wait(NAP);
        }
        Ok(())
    }

    fn check_reached(&mut self) -> Result<(), OnlineError> {
        let has_left = self.client().ending() == Some(&Ending::Left);
        why_not_reached(self.session.line()).filter(|_| !has_left).map_or(Ok(()), |it| Err(OnlineError::NotReached(it)))
    }

    /// Sleeps until a turn is due or something arrives, or for `longest`. A game with a frame loop needs no call of it.
    pub fn wait(&mut self, longest: Duration) {
        self.session.line().wait(longest);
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
        self.session.line.read_client(Client::player)
    }

    /// The ping, the loss, the delay and the stalls.
    pub fn stats(&self) -> ClientStats {
        self.session.line.read_client(Client::stats)
    }

    /// The share of the shown turn's time that has passed, from 0 to 1, for a [`Smoother`](crate::Smoother).
    pub fn turn_progress(&self) -> f32 {
        self.session.line.read_client(|client| client.turn_progress(self.now()))
    }

    /// Whether the match has ended for this side, and [`step`](Self::step) has nothing left to do.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// The time, for those methods of the [`client`](Self::client) that take it. Read it before you borrow the client.
    pub fn now(&self) -> Duration {
        self.session.line.now()
    }

    /// For the lobby, chat, pauses, resigning and news of the others. Nothing is sent while this is held, so drop it soon.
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
        self.divergences.pop_back()
    }

    /// Whether the seat's token is on disk, so that joining again in the same way would take the seat back.
    pub fn keeps_token(&self) -> bool {
        self.files.token().is_some()
    }

    /// The [folder](OnlineOptions::folder) of its files.
    pub fn folder(&self) -> Option<&Path> {
        self.files.folder()
    }

    /// For the setup, the confirmed state and turns, and the figures of prediction.
    pub fn session(&self) -> &Session<G, Connection<G>> {
        &self.session
    }

    /// For its settings, and for a bot's pilot.
    pub fn session_mut(&mut self) -> &mut Session<G, Connection<G>> {
        &mut self.session
    }

    /// Leaves the match if it is not over, and completes the files. When a host leaves, the match ends for all.
    /// Dropping it does the same, but cannot say what came of it.
    pub fn finish(mut self) -> Result<Finished, OnlineError> {
        let ending = self.client().ending().cloned();
        let concluded = self.conclude();
        let desync = self.session.desync_report();
        self.client().leave();
        self.files.follow(&mut self.session);
        let simulation = self.session.simulation();
        let (turns, final_hash) = (simulation.map_or(0, |it| it.next_turn()), simulation.map(|it| it.hash()));
        let files = self.files.finish(self.session.finish());
        if let Some((mut hosted, _server)) = self.host.filter(|_| ending.is_some()) {
            let began = Instant::now();
            let has_ended = hosted.with_relay(|relay| relay.ending().is_some());
            while has_ended && !hosted.is_finished() && began.elapsed() < FAREWELL {
                sleep(NAP);
            }
        }
        let (replay, reports) = concluded.and(files.map_err(Into::into))?;
        let ending = ending.unwrap_or(Ending::Left);
        Ok(Finished { ending, turns, final_hash, desync: desync?, replay, reports })
    }
}
