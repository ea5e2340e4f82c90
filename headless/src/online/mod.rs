//! A match over UDP with its files, in one type.

mod options;
mod results;

use std::{
    io,
    net::{SocketAddr, ToSocketAddrs},
    path::PathBuf,
    thread::sleep,
    time::{Duration, Instant},
};

pub use options::OnlineOptions;
use phalanx_engine::{EventUpdate, Game, MatchSetup, Moment, PlayerId, Simulation};
use phalanx_net::{
    Client, ClientStats, Ending, Identity, Relay, Role, SeatToken, SubmitError,
    quic::{ClientGuard, Connection, Driver, HostedMatch, Server, Ticket},
};
pub use results::{Finished, OnlineError};

use crate::{
    FolderError, RecordingError, Session,
    folder::{SeatDir, add_divergence, add_report},
};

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
    folder: Option<SeatDir>,
    /// The reports of the desyncs that a referee has healed.
    reports: Result<Vec<PathBuf>, FolderError>,
    is_over: bool,
    host: Option<(HostedMatch, Server)>,
}

/// The first IPv4 address of a name, or else its first IPv6 one.
pub(crate) fn resolve(place: &str) -> io::Result<SocketAddr> {
    place.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).ok_or(io::Error::other("it has no address"))
}

/// Why a client has ended before its match began, if it has.
pub(crate) fn why_not_reached<G: Game>(connection: &mut Connection<G>) -> Option<String> {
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

    /// Like [`host`](Self::host), with a relay that was made at time zero: one with a [referee](Relay::with_referee), or
    /// one that [resumes](Relay::resume) a match. It takes the place of [`OnlineOptions::relay`].
    pub fn host_relay(listen: &str, relay: Relay, options: OnlineOptions) -> Result<Self, OnlineError> {
        let driver = Driver::start().map_err(OnlineError::Thread)?;
        let bound = resolve(listen.trim()).and_then(|address| Server::bind(&driver, address));
        let mut server = bound.map_err(|error| OnlineError::Listen(listen.into(), error))?;
        let (hosted, advertised) = (server.host_relay(relay), options.advertise.clone());
        let mut online = Self::connect(&driver, hosted.ticket(), Some(PlayerId(0)), options)?;
        online.ticket = advertised.into_iter().fold(online.ticket, Ticket::via);
        online.host = Some((hosted, server));
        // It has its seat before anybody else can have the ticket.
        while online.client().terms().is_none() {
            online.check_reached()?;
            online.wait(NAP);
        }
        Ok(online)
    }

    /// Starts to join a match, and returns at once. If the match cannot be reached, [`step`](Self::step) says why.
    pub fn join(ticket: &str, options: OnlineOptions) -> Result<Self, OnlineError> {
        Self::connect(&Driver::start().map_err(OnlineError::Thread)?, ticket.parse()?, None, options)
    }

    fn connect(
        driver: &Driver,
        ticket: Ticket,
        seat: Option<PlayerId>,
        options: OnlineOptions,
    ) -> Result<Self, OnlineError> {
        let folder = options.folder.map(|path| SeatDir::open(&path, options.overwrite, &ticket)).transpose()?;
        let token = folder.as_ref().map_or_else(SeatToken::random, |folder| folder.token);
        let mut identity =
            Identity::new(if options.spectate { Role::Spectator } else { Role::Player(token) }, &options.name);
        (identity.preferred_seat, identity.profile.setup) = (seat, options.seat);
        identity.profile.is_ready = options.is_ready;
        let connection = Connection::open(driver, ticket.clone(), identity, options.client)?;
        let mut session = Session::new(connection, &options.workers);
        session.set_build(&options.build);
        Ok(Self { session, ticket, folder, reports: Ok(Vec::new()), is_over: false, host: None })
    }
}

impl<G: Game> OnlineMatch<G> {
    /// What lets another player in. It prints as one word. Whoever has it can take a free seat, or watch.
    pub fn ticket(&self) -> Ticket {
        self.ticket.clone()
    }

    /// A host's ticket for those who may only watch.
    pub fn spectator_ticket(&self) -> Option<Ticket> {
        self.host.as_ref().map(|(hosted, _)| hosted.spectator_ticket().via(self.ticket.address().clone()))
    }

    /// Gives a command for the first turn that is still open. It fails for one who has no seat, or none yet, once the match
    /// is closing, and past the limits on commands. None of that harms the match.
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
        if let Some(folder) = &mut self.folder {
            folder.tend(&mut self.session);
            while let Some(divergence) = self.session.poll_divergence() {
                match add_divergence(&divergence, folder.path()) {
                    Ok(files) => self.reports.iter_mut().for_each(|reports| reports.extend(files.clone())),
                    Err(error) => self.reports = Err(error),
                }
            }
        }
        self.is_over = had_ended && !has_moved;
        if self.is_over && !self.client().has_started() {
            self.check_reached()?;
        }
        Ok(has_moved)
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

    /// For the setup, the confirmed state and turns, and the figures of prediction.
    pub fn session(&self) -> &Session<G, Connection<G>> {
        &self.session
    }

    /// For its settings, and for a bot's pilot.
    pub fn session_mut(&mut self) -> &mut Session<G, Connection<G>> {
        &mut self.session
    }

    /// Leaves the match if it is not over, and completes the files. When a host leaves, the match ends for all.
    /// Without this call the files lack their last second, and a desync leaves no report.
    pub fn finish(mut self) -> Result<Finished, OnlineError> {
        let ending = self.client().ending().cloned();
        let desync = self.session.desync_report();
        let simulation = self.session.simulation();
        let (turns, final_hash) = (simulation.map_or(0, |it| it.next_turn()), simulation.map(|it| it.hash()));
        let evidence = self.folder.as_ref().zip(desync.as_ref().ok().and_then(Option::as_ref));
        let report = evidence.map(|(folder, report)| add_report(report, folder.path())).transpose();
        let session = self.session;
        let replay = match self.folder.map(move |folder| folder.finish(session)) {
            None | Some(Err(FolderError::Recording(_, RecordingError::HistoryLost))) => Ok(None),
            Some(replay) => replay,
        };
        if let Some((mut hosted, _server)) = self.host.filter(|_| ending.is_some()) {
            let began = Instant::now();
            let has_ended = hosted.with_relay(|relay| relay.ending().is_some());
            while has_ended && !hosted.is_finished() && began.elapsed() < FAREWELL {
                sleep(NAP);
            }
        }
        let reports = self.reports?.into_iter().chain(report?).collect();
        let ending = ending.unwrap_or(Ending::Left);
        Ok(Finished { ending, turns, final_hash, desync: desync?, replay: replay?, reports })
    }
}
