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
    quic::{Code, Connection, Driver, HostedMatch, Server, Ticket},
};

use super::{OnlineError, OnlineMatch, OnlineOptions, Stage, files::MatchFiles, host::Host, reach};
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
    (identity.required_seat, identity.left_term) = (options.required_seat, files.left_term());
    (identity.profile.setup, identity.profile.is_ready) = (options.seat.clone(), options.is_ready);
    identity
}

fn ticket_for(text: &str, options: &OnlineOptions) -> Result<Ticket, OnlineError> {
    match (text.parse::<Code>(), &options.hub) {
        (Ok(code), Some(hub)) => Ok(hub.look_up(&start_driver()?, code).wait()?),
        (Ok(_), None) => Err(OnlineError::NoHub),
        (Err(error), Some(_)) if Code::may_be_meant(text) => Err(error.into()),
        (Err(_), _) => Ok(text.parse()?),
    }
}

/// Connects a client in the relay's own process, which cannot outlive that relay.
fn open_inside<G: Game>(
    driver: &Driver,
    hosted: &HostedMatch,
    ticket: &Ticket,
    identity: Identity,
    files: &MatchFiles,
    options: &OnlineOptions,
) -> Result<Connection<G>, OnlineError>
where
    Client<G>: Send + 'static,
{
    let mut how = files.connect_options();
    (how.may_host, how.other_relays) = (false, Vec::new());
    Ok(Connection::open_with(driver, hosted.from_inside(ticket.clone()), identity, options.client, how)?)
}

impl<G: Game> OnlineMatch<G>
where
    Client<G>: Send + 'static,
{
    /// Opens a lobby on `listen`, such as `0.0.0.0:7100`, and takes its first seat. Port 0 picks a free one. The match starts
    /// when the others have joined with its [`ticket`](Self::ticket). For a wildcard, that has this machine's
    /// addresses. To be reached from behind a NAT, name a [`hub`](OnlineOptions::hub).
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
        let (mut hosted, reach) = reach::open(&mut server, relay, &options)?;
        let mut online = Self::join_hosted(driver, &mut hosted, options)?;
        (online.ticket, online.spectator_ticket) = (hosted.ticket(), Some(hosted.spectator_ticket()));
        online.host = Some(Host::new(hosted, server, reach));
        Ok(online)
    }

    /// Opens a lobby on a relay of the [hub](OnlineOptions::hub)'s fleet, and joins it. It waits until that relay has the match.
    /// A game that must not wait calls [`HubAddress::place`](phalanx_net::quic::HubAddress::place), and joins with that ticket.
    pub fn host_on_fleet(setup: &MatchSetup<G::Setup>, options: OnlineOptions) -> Result<Self, OnlineError> {
        Simulation::<G>::start(setup, &options.workers)?;
        let hub = options.hub.as_ref().ok_or(OnlineError::NoHub)?;
        let placed = hub.place::<G>(&start_driver()?, setup, options.relay.clone(), options.visible)?.wait()?;
        let own = if options.spectate { &placed.spectator_ticket } else { &placed.ticket };
        let mut online = Self::join_through(None, own.clone(), &options)?;
        (online.ticket, online.spectator_ticket, online.code) =
            (placed.ticket, Some(placed.spectator_ticket), Some(placed.code));
        Ok(online)
    }

    /// Joins one of the matches of a [`Server`] that this program runs itself. Its seat is reserved before this returns, so
    /// nobody who gets the ticket afterwards can take it.
    pub fn join_hosted(driver: &Driver, hosted: &mut HostedMatch, options: OnlineOptions) -> Result<Self, OnlineError> {
        let ticket = if options.spectate { hosted.spectator_ticket() } else { hosted.ticket() };
        let may_return = hosted.with_relay(|relay| relay.succession().is_some());
        let mut files = MatchFiles::open(&options, &ticket, may_return)?;
        let mut identity = identity_of(&options, &files);
        identity.preferred_seat = Some(PlayerId(0));
        let reserved = hosted.with_relay(|relay| relay.reserve_seat(&identity)).inspect_err(|_| files.abandon());
        let reserved_seat = reserved.map_err(|refusal| OnlineError::NotReached(refusal.to_string()))?;
        let connection = open_inside(driver, hosted, &ticket, identity, &files, &options)?;
        let mut online = Self::new(connection, ticket, files, &options);
        online.reserved_seat = reserved_seat;
        Ok(online)
    }

    /// Like [`stand_in`](Self::stand_in), for one of the matches of a [`Server`] that this program runs itself.
    pub fn stand_in_hosted(
        hosted: &mut HostedMatch,
        player: PlayerId,
        options: OnlineOptions,
    ) -> Result<Self, OnlineError> {
        let (ticket, token) = (hosted.ticket(), SeatToken::random());
        let (files, identity) =
            (MatchFiles::open(&options, &ticket, false)?, Identity::new(Role::Player(token), &options.name));
        let reserved = hosted.with_relay(|relay| relay.reserve_stand_in(player, token));
        reserved.map_err(|refusal| OnlineError::NotReached(refusal.to_string()))?;
        let connection = open_inside(&hosted.driver(), hosted, &ticket, identity, &files, &options)?;
        Ok(Self::new(connection, ticket, files, &options))
    }

    /// Starts to join a match by its ticket or its code. If the match cannot be reached, [`step`](Self::step) says why.
    ///
    /// With a ticket it returns at once. With a code it first waits for the [hub](OnlineOptions::hub), for a few round trips or at
    /// most 8 s. A game that must not wait calls [`HubAddress::look_up`](phalanx_net::quic::HubAddress::look_up), and joins with
    /// that ticket.
    pub fn join(ticket: &str, options: OnlineOptions) -> Result<Self, OnlineError> {
        Self::join_through(None, ticket_for(ticket, &options)?, &options)
    }

    /// Like [`join`](Self::join), through a socket that the game has bound itself.
    pub fn join_on(socket: UdpSocket, ticket: &str, options: OnlineOptions) -> Result<Self, OnlineError> {
        Self::join_through(Some(socket), ticket_for(ticket, &options)?, &options)
    }

    fn join_through(socket: Option<UdpSocket>, ticket: Ticket, options: &OnlineOptions) -> Result<Self, OnlineError> {
        let (driver, mut files) = (start_driver()?, MatchFiles::open(options, &ticket, true)?);
        let (identity, mut how) = (identity_of(options, &files), files.connect_options());
        (how.socket, how.may_host) = (socket, options.handover && !options.spectate);
        let opened = Connection::open_with(&driver, ticket.clone(), identity, options.client, how);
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
            spectator_ticket: None,
            code: None,
            reserved_seat: None,
            divergences: VecDeque::new(),
            stage: Stage::Playing,
            host: None,
        }
    }
}
