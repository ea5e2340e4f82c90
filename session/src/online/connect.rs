//! The ways into an online match: hosting, resuming and joining.

use std::{
    collections::VecDeque,
    io,
    net::{SocketAddr, ToSocketAddrs, UdpSocket},
    time::Duration,
};

use phalanx_engine::{Game, MatchSetup, PlayerId, Simulation};
use phalanx_net::{
    Client, Identity, Relay, Role, SeatToken,
    quic::{Connection, Driver, HostedMatch, Server, Ticket},
};

use super::{OnlineError, OnlineMatch, OnlineOptions, Stage, files::MatchFiles, host::Host};
use crate::{Clock, SavedMatch, Session};

/// The address that a host listens on for `HOST:PORT`: the name's first IPv4 address, or else its first IPv6 one.
pub fn resolve(place: &str) -> io::Result<SocketAddr> {
    place.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).ok_or(io::Error::other("it has no address"))
}

fn start_driver() -> Result<Driver, OnlineError> {
    Driver::start().map_err(OnlineError::Thread)
}

/// A fault in the setup is the host's to hear of, before anybody joins.
fn new_relay<G: Game>(setup: &MatchSetup<G::Setup>, options: &OnlineOptions) -> Result<Relay, OnlineError> {
    Simulation::<G>::start(setup, &options.workers)?;
    Ok(Relay::new::<G>(setup, options.relay.clone(), Duration::ZERO)?)
}

fn identity_of(options: &OnlineOptions, files: &MatchFiles) -> Identity {
    let role =
        if options.spectate { Role::Spectator } else { Role::Player(files.token().unwrap_or_else(SeatToken::random)) };
    let mut identity = Identity::new(role, &options.name);
    identity.required_seat = options.required_seat;
    (identity.profile.setup, identity.profile.is_ready) = (options.seat.clone(), options.is_ready);
    identity
}

impl<G: Game> OnlineMatch<G>
where
    Client<G>: Send + 'static,
{
    /// Opens a lobby on `listen`, such as `0.0.0.0:7100`, and takes its first seat. Port 0 picks a free one. The match starts
    /// when the others have joined with its [`ticket`](Self::ticket). That names loopback in place of a wildcard, so for
    /// other machines listen on this one's address, or set [`advertise`](OnlineOptions::advertise).
    ///
    /// It checks the setup by starting the game once. It waits for the network only if `listen` is a name that must be looked up.
    pub fn host(listen: &str, setup: &MatchSetup<G::Setup>, options: OnlineOptions) -> Result<Self, OnlineError> {
        Self::host_relay(listen, new_relay::<G>(setup, &options)?, options)
    }

    /// Like [`host`](Self::host), on a socket that the game has bound itself, such as one that it has opened a NAT with.
    pub fn host_on(
        socket: UdpSocket,
        setup: &MatchSetup<G::Setup>,
        options: OnlineOptions,
    ) -> Result<Self, OnlineError> {
        let (relay, driver) = (new_relay::<G>(setup, &options)?, start_driver()?);
        let server =
            Server::with_socket(&driver, socket).map_err(|error| OnlineError::Listen("the socket".into(), error))?;
        Self::host_with(&driver, server, relay, options)
    }

    /// Like [`host`](Self::host), for a match that goes on from a replay. The host gets the seat that had its name, like the
    /// others, or else the first.
    pub fn resume(listen: &str, saved: &SavedMatch<G>, options: OnlineOptions) -> Result<Self, OnlineError> {
        if let Some(folder) = &options.folder {
            saved.check_folder(folder)?;
        }
        Self::host_relay(listen, saved.relay(options.relay.clone())?, options)
    }

    /// Like [`host`](Self::host), with a relay that was made at time zero, such as one with a [referee](Relay::with_referee).
    /// It takes the place of [`OnlineOptions::relay`].
    pub fn host_relay(listen: &str, relay: Relay, options: OnlineOptions) -> Result<Self, OnlineError> {
        let driver = start_driver()?;
        let bound = resolve(listen.trim()).and_then(|address| Server::bind(&driver, address));
        Self::host_with(&driver, bound.map_err(|error| OnlineError::Listen(listen.into(), error))?, relay, options)
    }

    fn host_with(
        driver: &Driver,
        mut server: Server,
        relay: Relay,
        options: OnlineOptions,
    ) -> Result<Self, OnlineError> {
        let (mut hosted, advertised) = (server.host_relay(relay), options.advertise.clone());
        let mut online = Self::join_hosted(driver, &mut hosted, options)?;
        online.ticket = advertised.into_iter().fold(hosted.ticket(), Ticket::via);
        online.host = Some(Host::new(hosted, server, driver.goodbyes()));
        Ok(online)
    }

    /// Joins one of the matches of a [`Server`] that this program runs itself. Its seat is reserved before this returns, so
    /// nobody who gets the ticket afterwards can take it.
    pub fn join_hosted(driver: &Driver, hosted: &mut HostedMatch, options: OnlineOptions) -> Result<Self, OnlineError> {
        let ticket = if options.spectate { hosted.spectator_ticket() } else { hosted.ticket() };
        let files = MatchFiles::open(&options, &ticket, true)?;
        let mut identity = identity_of(&options, &files);
        identity.preferred_seat = Some(PlayerId(0));
        let reserved = hosted.with_relay(|relay| relay.reserve_seat(&identity));
        let reserved_seat = reserved.map_err(|refusal| OnlineError::NotReached(refusal.to_string()))?;
        let mut online =
            Self::new(Connection::open(driver, ticket.clone(), identity, options.client)?, ticket, files, &options);
        online.reserved_seat = reserved_seat;
        Ok(online)
    }

    /// Starts to join a match, and returns at once. If the match cannot be reached, [`step`](Self::step) says why.
    pub fn join(ticket: &str, options: OnlineOptions) -> Result<Self, OnlineError> {
        Self::join_through(None, ticket.parse()?, &options)
    }

    /// Like [`join`](Self::join), through a socket that the game has bound itself.
    pub fn join_on(socket: UdpSocket, ticket: &str, options: OnlineOptions) -> Result<Self, OnlineError> {
        Self::join_through(Some(socket), ticket.parse()?, &options)
    }

    fn join_through(socket: Option<UdpSocket>, ticket: Ticket, options: &OnlineOptions) -> Result<Self, OnlineError> {
        let (driver, mut files) = (start_driver()?, MatchFiles::open(options, &ticket, false)?);
        let identity = identity_of(options, &files);
        let opened = match socket {
            Some(socket) => Connection::open_on(&driver, socket, ticket.clone(), identity, options.client),
            None => Connection::open(&driver, ticket.clone(), identity, options.client),
        };
        Ok(Self::new(opened.inspect_err(|_| files.abandon())?, ticket, files, options))
    }

    fn new(connection: Connection<G>, ticket: Ticket, files: MatchFiles, options: &OnlineOptions) -> Self {
        let mut session = Session::new(connection, &options.workers);
        session.set_build(&options.build);
        session.set_clock(Clock::default());
        Self {
            session,
            ticket,
            files,
            reserved_seat: None,
            divergences: VecDeque::new(),
            stage: Stage::Playing,
            host: None,
        }
    }
}
