//! Tickets, and real connections on loopback.

use std::{
    net::UdpSocket,
    slice,
    thread::sleep,
    time::{Duration, Instant},
};

use phalanx_net::{
    ClientConfig, Ending, Identity, JoinRefusal, Late, Phase,
    quic::{Address, ConnectError, Connection, Driver, HostedMatch, Server, Ticket, TicketError},
};
use proptest::prelude::*;

use crate::{
    harness::{numbered, setup, under},
    player::{GameLoop, Note, Notes, seated, spectator},
};

struct Remote {
    connection: Connection<Notes>,
    game_loop: GameLoop,
}

struct Host {
    driver: Driver,
    server: Server,
}

impl Host {
    fn new() -> Self {
        let driver = Driver::start().unwrap();
        Self { server: Server::bind(&driver, "127.0.0.1:0".parse().unwrap()).unwrap(), driver }
    }

    fn open(&mut self, late: Late, turns: u32) -> HostedMatch {
        self.server.host::<Notes>(&setup(2, 60, turns), under(late)).unwrap()
    }

    fn join(&self, ticket: Ticket, identity: Identity) -> Remote {
        let connection = Connection::open(&self.driver, ticket, identity, ClientConfig::default()).unwrap();
        Remote { connection, game_loop: GameLoop::default() }
    }

    /// Books its commands while the other seat is empty, so that no turn can close before it has.
    fn join_first(&self, ticket: Ticket, identity: Identity, notes: impl IntoIterator<Item = (u32, Note)>) -> Remote {
        let mut remote = self.join(ticket, identity);
        play_until(slice::from_mut(&mut remote), |remote| remote.connection.client().player().is_some());
        for (turn, note) in notes {
            remote.connection.client().submit_for(turn, &note).unwrap();
        }
        remote
    }

    fn failure(&self, ticket: Ticket) -> Option<ConnectError> {
        let mut remotes = [self.join(ticket, seated(0))];
        play_until(&mut remotes, has_ended);
        remotes[0].connection.failure()
    }
}

fn has_ended(remote: &mut Remote) -> bool {
    remote.connection.client().ending().is_some()
}

/// A frame loop for each.
#[track_caller]
fn play_until(remotes: &mut [Remote], is_done: impl Fn(&mut Remote) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        let is_last_frame = remotes.iter_mut().all(&is_done);
        for Remote { connection, game_loop } in remotes.iter_mut() {
            let now = connection.now();
            game_loop.run_frame(&mut connection.client(), now);
        }
        if is_last_frame {
            return;
        }
        assert!(Instant::now() < deadline, "it never happened");
        sleep(Duration::from_millis(2));
    }
}

#[test]
fn two_matches_share_a_port_and_one_outlives_the_other() {
    let mut host = Host::new();
    let (lasting, doomed) = (host.open(Late::Wait, 120), host.open(Late::Defer, 100_000));
    let by_name: Address = format!("localhost:{}", host.server.address().port()).parse().unwrap();
    let booker = host.join_first(lasting.ticket().via(by_name), seated(1), [(90, vec![5; 20_000])]);
    let mut remotes = [
        host.join(lasting.ticket(), seated(0)),
        booker,
        host.join(doomed.ticket(), seated(0)),
        host.join(doomed.ticket(), seated(1)),
    ];
    play_until(&mut remotes, |remote| remote.game_loop.turns.len() > 10);
    drop(doomed);
    play_until(&mut remotes, has_ended);
    let endings = remotes.each_mut().map(|remote| remote.connection.client().ending().cloned().unwrap());
    assert_eq!(endings[..2], [Ending::Completed(120, None), Ending::Completed(120, None)]);
    assert_eq!(endings[2..], [Ending::Disconnected, Ending::Disconnected]);
    assert_eq!(remotes[0].game_loop.notes_from(1), [vec![5; 20_000]]);
}

#[test]
fn a_player_returns_and_a_spectator_joins_by_snapshot() {
    let mut host = Host::new();
    let mut hosted = host.open(Late::Defer, 100_000);
    let stayer = host.join_first(hosted.ticket(), seated(0), (0..).zip(numbered(0..100)));
    let mut remotes = vec![stayer, host.join(hosted.ticket(), seated(1))];
    remotes[0].game_loop.snapshot_padding = 300_000;
    play_until(&mut remotes, |remote| {
        remote.connection.client().agreed_turns() > 280 && remote.game_loop.notes_from(0).len() >= 100
    });
    remotes[1] = host.join(hosted.ticket(), seated(1));
    remotes.push(host.join(hosted.spectator_ticket(), spectator()));
    play_until(&mut remotes, |remote| {
        let is_whole = remote.game_loop.history().map(|turn| turn.number).take(400).eq(0..400);
        is_whole && matches!(remote.connection.client().phase(), Phase::Playing | Phase::Watching)
    });
    for remote in &remotes[1..] {
        assert!(
            remote.game_loop.backfill.len() > 240
                && remote.game_loop.history().take(400).eq(remotes[0].game_loop.history().take(400))
        );
        assert_eq!(remote.game_loop.notes_from(0), numbered(0..100));
    }
    assert_eq!(hosted.with_relay(|relay| relay.ending().cloned()), None);
}

#[test]
fn each_wrong_ticket_has_its_own_failure() {
    let (mut host, other_host) = (Host::new(), Host::new());
    let (hosted, forgotten) = (host.open(Late::Wait, 100), host.open(Late::Wait, 100).ticket());
    let elsewhere = hosted.ticket().via(other_host.server.address().into());
    assert!(matches!(host.failure(elsewhere), Some(ConnectError::WrongRelay(_))));

    let mut remotes = [host.join(hosted.spectator_ticket(), seated(0))];
    play_until(&mut remotes, has_ended);
    assert_eq!(remotes[0].connection.client().ending(), Some(&Ending::Refused(JoinRefusal::SpectatorsOnly)));
    assert!(matches!(host.failure(forgotten), Some(ConnectError::UnknownTicket)));

    let deaf = UdpSocket::bind("127.0.0.1:0").unwrap();
    let unreachable = hosted.ticket().via(deaf.local_addr().unwrap().into());
    let began = Instant::now();
    let failure = host.failure(unreachable).unwrap();
    assert!(matches!(failure, ConnectError::Unreachable(_)) && failure.to_string().contains("within 8 s"), "{failure}");
    assert!(began.elapsed() >= Duration::from_secs(8));
}

#[test]
fn a_ticket_reads_back_however_it_was_pasted_but_not_with_any_slip() {
    let mut host = Host::new();
    for address in ["127.0.0.1:7100", "[::1]:1", "relay.example.org:65535"] {
        let ticket = host.open(Late::Wait, 1).ticket().via(address.parse().unwrap());
        let text = ticket.to_string();
        assert_eq!(format!(" {}\r\n  {} ", &text[..50], text[50..].to_uppercase()).parse(), Ok(ticket.clone()));
        assert_eq!(ticket.address().as_str(), address);
        for at in 4..text.len() {
            let slip = if &text[at..=at] == "a" { "b" } else { "a" };
            assert_eq!([&text[..at], slip, &text[at + 1..]].concat().parse::<Ticket>(), Err(TicketError::Mangled));
            assert_eq!(text[..at].parse::<Ticket>(), Err(TicketError::Mangled));
        }
        assert_eq!(format!("{text}\n{text}").parse::<Ticket>(), Err(TicketError::Several));
        assert_eq!(text.replacen("phx1", "phx2", 1).parse::<Ticket>(), Err(TicketError::OtherFormat('2')));
    }
    assert_eq!("127.0.0.1:7100".parse::<Ticket>(), Err(TicketError::NotATicket));
    assert!(
        ["", "7100", "::1:7100", "host:65536", "a b:1", "\u{1b}[2J:1"]
            .iter()
            .all(|bad| bad.parse::<Address>().is_err())
    );
}

#[test]
fn a_hosts_name_may_have_253_bytes() {
    let address = |bytes| format!("{}:1", "x".repeat(bytes)).parse::<Address>();
    let ticket = Host::new().open(Late::Wait, 1).ticket().via(address(253).unwrap());
    assert_eq!((ticket.to_string().parse(), address(254).ok()), (Ok(ticket), None));
}

proptest! {
    #[test]
    fn no_text_passes_for_a_ticket(text in "(phx1)?([a-z2-7]{0,140}|.{0,20})") {
        prop_assert!(text.parse::<Ticket>().is_err());
    }
}
