//! Carries out a client's [moves](Move): it canvasses successors, and runs a relay when the client is one.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use phalanx_engine::Game;
use tokio::{
    net::UdpSocket,
    task::{JoinSet, spawn_blocking},
    time::{sleep, timeout},
};
use tracing::{Instrument, debug};

use super::{ConnectOptions, RelayStore, Shared, carrying::Opened};
use crate::{
    Client, Contact, Move, Relay,
    quic::{
        Address, Driver, Server, Ticket,
        address::own_addresses,
        dial::{Dialled, dial},
        driver::{Task, lock},
        fleet::placing::place_again,
        hub::protocol::{MatchKey, id_of},
        links::is_fit_for_peer,
        messages,
        node::Node,
        note::Note,
        registration::Claim,
        tls::{Credentials, random_bytes},
    },
};

/// How often a client of a match that can move looks at its relay's silence, and tries a successor again.
const TICK: Duration = Duration::from_millis(250);
/// After this much silence, the client tests whether the relay's port is closed.
const QUIET: Duration = Duration::from_millis(400);
/// A successor that does not listen yet drops a handshake, and a fresh one is quicker than a repeated one.
const FIRST_PATIENCE: Duration = Duration::from_millis(150);

/// A successor's first message, and the connection that it came on.
struct Call {
    opened: Opened,
    message: Vec<u8>,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Own(Ticket),
    Player(Ticket, Arc<Node>),
    Fleet,
}

pub struct Mover<G: Game> {
    shared: Arc<Shared<G>>,
    driver: Driver,
    /// What this player would host with. There is none if it does not offer to.
    credentials: Option<(Credentials, MatchKey)>,
    canvassing: JoinSet<Call>,
    store: Option<Arc<dyn RelayStore>>,
    /// What the store was last given.
    saved: (Vec<Ticket>, Option<u32>),
}

/// The ticket that leads to a successor.
fn ticket_for(ticket: &Ticket, contact: &Contact) -> Ticket {
    let hub = ticket.hub.clone().zip(contact.hub_id).map(|((hub, _), id)| (hub, id));
    Ticket {
        addresses: contact.addresses.iter().copied().map(Address::from).collect(),
        fingerprint: contact.key,
        secret: ticket.secret,
        hub,
    }
}

impl<G: Game> Mover<G>
where
    Client<G>: Send + 'static,
{
    pub fn new(shared: Arc<Shared<G>>, driver: Driver, options: ConnectOptions) -> Self {
        let credentials = options.may_host.then(|| Credentials::new().ok().map(|it| (it, random_bytes()))).flatten();
        let (canvassing, saved) = Default::default();
        Self { shared, driver, credentials, canvassing, store: options.relay_store, saved }
    }

    /// A ticket for each place where the match is now or may go next, besides its first relay.
    fn other_relays(&self) -> Vec<Ticket> {
        let (state, first) = (self.shared.state(), &self.shared.ticket);
        let present = state.line.iter().filter(|it| it.link.is_none() && it.target.fingerprint != first.fingerprint);
        let present = present
            .map(|it| Ticket { fingerprint: it.target.fingerprint, ..first.clone().via(it.target.address.into()) });
        let next = state.client.successors().iter();
        let next = next.filter(|(player, it)| Some(*player) != state.client.player() && !it.addresses.is_empty());
        present.chain(next.map(|(_, contact)| Ticket { hub: None, ..ticket_for(first, contact) })).collect()
    }

    /// Brings the [`RelayStore`] up to date.
    pub async fn save(&mut self) {
        let Some(store) = self.store.clone() else { return };
        let relays = self.other_relays();
        let newest = (relays, self.shared.state().client.left_term());
        if newest != self.saved {
            let (relays, left_term) = newest.clone();
            spawn_blocking(move || store.save(relays, left_term)).await.ok();
            self.saved = newest;
        }
    }

    pub fn offer_to_host(&self, node: &Node) {
        if let Some((credentials, key)) = &self.credentials {
            let hub_id = self.shared.ticket.hub.as_ref().map(|_| id_of(key));
            let contact = Contact { key: credentials.fingerprint(), hub_id, addresses: own_addresses(node.address) };
            self.shared.change(|state, _| state.client.set_contact(contact));
        }
    }

    /// Returns once the client has left this line for a successor's.
    pub async fn find_successor(&mut self, line: &Dialled) -> Opened {
        let mut port_test = None;
        loop {
            self.save().await;
            let now = self.shared.origin.elapsed();
            let next = self.shared.state().client.poll_move(now);
            if let Some(next) = next {
                debug!(?next, "the relay is lost");
                self.carry_out(next, &line.node).await;
                continue;
            }
            let (can_move, is_quiet, due) = {
                let client = &self.shared.state().client;
                (client.can_move(), client.silence(now) > QUIET, client.next_move())
            };
            port_test = if can_move && is_quiet { port_test.or_else(|| self.test_port(line)) } else { None };
            self.stand_down(|relay| relay.ending().is_some());
            let pause = due.map_or(TICK, |due| due.saturating_sub(now).min(TICK));
            tokio::select! {
                Some(Ok(call)) = self.canvassing.join_next() => {
                    if let Some(opened) = self.answer(call) {
                        return opened;
                    }
                }
                () = self.shared.for_moves.notified() => {}
                // A match can move only after a message, but that may come before its first datagram.
                () = sleep(if can_move { pause } else { 4 * TICK }) => {}
            }
        }
    }

    /// Only an address that the relay itself listens on says anything. A router or a proxy may refuse for a relay that still runs.
    fn test_port(&self, line: &Dialled) -> Option<Task> {
        let (target, shared) = (line.target.clone(), self.shared.clone());
        let note = Note::decode(self.shared.state().client.handover_note())?;
        (line.link.is_none() && note.addresses.contains(&target.address)).then(|| {
            Task::spawn(async move {
                if await_refusal(target.address).await.is_err_and(|error| is_refusal(&error)) {
                    shared.change(|state, now| state.client.lose_relay(now, true));
                    shared.for_moves.notify_one();
                }
            })
        })
    }

    async fn carry_out(&mut self, next: Move, node: &Arc<Node>) {
        match next {
            Move::Stand => {
                if let Some(ticket) = self.stand(node).await {
                    self.canvass(Place::Own(ticket), Duration::ZERO);
                }
            }
            Move::Canvass(_, mut contact) => {
                contact.addresses.retain(|address| is_fit_for_peer(*address, node.address.ip().is_loopback()));
                let ticket = ticket_for(&self.shared.ticket, &contact);
                if ticket.hub.is_some() || !ticket.addresses.is_empty() {
                    self.canvass(Place::Player(ticket, node.clone()), Duration::ZERO);
                }
            }
            Move::AskFleet => self.canvass(Place::Fleet, Duration::ZERO),
            Move::Withdraw => {
                self.canvassing = JoinSet::new();
                self.stand_down(|_| true);
            }
        }
    }

    /// Starts the successor's relay, unless it runs already. Returns the way to it.
    async fn stand(&self, node: &Arc<Node>) -> Option<Ticket> {
        if lock(&self.shared.successor).is_none() {
            let (credentials, standby_key) = self.credentials.as_ref()?;
            let (charter, mut note, contacts) = {
                let client = &self.shared.state().client;
                (client.charter()?, Note::decode(client.handover_note())?, client.successors().to_vec())
            };
            let mut relay =
                spawn_blocking(move || Relay::from_charter::<G>(&charter, Duration::ZERO)).await.ok()?.ok()?;
            let mut server = Server::beside(&self.driver, node.clone(), credentials).ok()?;
            let hub = self.shared.ticket.hub.as_ref().zip(note.key);
            note.key = hub.map(|(_, key)| key);
            if let Some(((hub, _), _)) = hub {
                server.use_hub(hub.clone());
                relay.use_arbiter();
            }
            let claim = Claim { standby_key: Some(*standby_key), ..server.claim(note.key.unwrap_or_default()) };
            let mut hosted = server.host_as(relay, note, None, claim);
            // Sending first opens this player's NAT for the others, who come from where the old relay saw them.
            let (socket, targets) =
                (node.socket.clone(), contacts.into_iter().filter_map(|(_, it)| it.addresses.first().copied()));
            let targets = Vec::from_iter(targets.filter(|target| is_fit_for_peer(*target, false))).into_iter();
            hosted.tasks.push(Task::spawn(async move {
                for _ in 0..4 {
                    targets.clone().for_each(|target| socket.send_raw(target, &[0]));
                    sleep(TICK).await;
                }
            }));
            *lock(&self.shared.successor) = Some((hosted, server));
        }
        lock(&self.shared.successor).as_ref().map(|(hosted, _)| hosted.from_inside(hosted.ticket()))
    }

    /// Stops this player's relay if that has yet to take the match over, and `is_useless` says so.
    fn stand_down(&self, is_useless: impl FnOnce(&Relay) -> bool) {
        let is_over = |(hosted, _): &mut (crate::quic::HostedMatch, Server)| {
            hosted.with_relay(|relay| relay.is_gathering() && is_useless(relay))
        };
        let stopped = lock(&self.shared.successor).take_if(is_over);
        drop(stopped);
    }

    fn canvass(&mut self, place: Place, delay: Duration) {
        let shared = self.shared.clone();
        let until_called = async move {
            let mut pause = delay;
            loop {
                sleep(std::mem::replace(&mut pause, TICK)).await;
                if let Some((opened, message)) = greet(&shared, &place).await {
                    return Call { opened, message, place };
                }
            }
        };
        self.canvassing.spawn(until_called.in_current_span());
    }

    fn answer(&mut self, Call { opened, message, place }: Call) -> Option<Opened> {
        let mut has_switched = false;
        self.shared.change(|state, now| {
            has_switched = state.client.switch_relay(now, &message);
            if has_switched {
                state.switch_to(&opened.line);
            }
        });
        if !has_switched {
            self.canvass(place, TICK);
            return None;
        }
        self.canvassing = JoinSet::new();
        self.stand_down(|_| !matches!(place, Place::Own(_)));
        Some(opened)
    }
}

/// Connects to a successor, greets it, and waits for its first message.
async fn greet<G: Game>(shared: &Shared<G>, place: &Place) -> Option<(Opened, Vec<u8>)>
where
    Client<G>: Send,
{
    let dialled = match place {
        Place::Own(ticket) => dial(ticket, &[], None).await,
        Place::Player(ticket, node) => {
            let attempt = async |delay: Duration| {
                sleep(delay).await;
                dial(ticket, &[], Some(node.clone())).await
            };
            tokio::select! {
                Ok(dialled) = attempt(Duration::ZERO) => Ok(dialled),
                dialled = attempt(FIRST_PATIENCE), if ticket.hub.is_none() => dialled,
                else => return None,
            }
        }
        Place::Fleet => {
            let note = Note::decode(shared.state().client.handover_note());
            if let Some(((hub, _), note)) = shared.ticket.hub.as_ref().zip(note) {
                place_again(hub, G::game_id().name, note, || shared.state().client.charter())
                    .await
                    .inspect_err(|error| debug!(%error))
                    .ok()?;
            }
            dial(
                &Ticket { addresses: Vec::new(), hub: Some(shared.ticket.hub.clone()?), ..shared.ticket.clone() },
                &[],
                None,
            )
            .await
        }
    };
    let mut opened = Opened::new(dialled.ok()?, &shared.ticket).await.ok()?;
    let greeting = shared.state().client.greeting();
    opened.sender.send(&greeting).await?;
    let message = messages::receive(&mut opened.incoming).await?;
    Some((opened, message))
}

/// Sends a byte now and then, and fails when the machine at that address says that nothing listens there.
async fn await_refusal(address: SocketAddr) -> io::Result<()> {
    let any: IpAddr = if address.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let socket = UdpSocket::bind((if address.ip().is_loopback() { address.ip() } else { any }, 0)).await?;
    socket.connect(address).await?;
    loop {
        socket.send(&[0]).await?;
        timeout(TICK, socket.recv(&mut [0])).await.unwrap_or(Ok(0))?;
    }
}

/// Windows reports a closed UDP port as a reset.
fn is_refusal(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::ConnectionRefused | io::ErrorKind::ConnectionReset)
}

#[cfg(test)]
#[tokio::test]
async fn a_closed_port_refuses_and_an_open_one_does_not() {
    let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap();
    assert!(timeout(4 * TICK, await_refusal(address)).await.is_err());
    drop(socket);
    let error = timeout(Duration::from_secs(30), await_refusal(address)).await.unwrap().unwrap_err();
    assert!(is_refusal(&error), "{error}");
}
