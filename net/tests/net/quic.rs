//! Tickets, and real connections on loopback.

use std::{
    net::UdpSocket,
    thread::sleep,
    time::{Duration, Instant},
};

use phalanx_net::{
    ClientConfig, Ending, Identity, Late, Phase, Refusal,
    quic::{Address, ConnectError, Connection, Driver, HostedMatch, Server, Ticket, TicketError},
};
use proptest::prelude::*;

use crate::{
    harness::{chatter, numbered, setup, under},
    player::{Mind, Notes, seated, spectator},
};

struct Remote {
    connection: Connection<Notes>,
    mind: Mind,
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
        Remote { connection, mind: Mind::default() }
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
        for Remote { connection, mind } in remotes.iter_mut() {
            let now = connection.now();
            mind.think(&mut connection.client(), now);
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
    let mut remotes = [
        host.join(lasting.ticket(), seated(0)),
        host.join(lasting.ticket().via(by_name), seated(1)),
        host.join(doomed.ticket(), seated(0)),
        host.join(doomed.ticket(), seated(1)),
    ];
    remotes[1].connection.client().submit_for(0, &vec![]).unwrap_err();
    play_until(&mut remotes, |remote| remote.connection.client().player().is_some());
    remotes[1].connection.client().submit_for(90, &vec![5; 20_000]).unwrap();
    play_until(&mut remotes, |remote| remote.mind.turns.len() > 10);
    drop(doomed);
    play_until(&mut remotes, has_ended);
    let endings = remotes.each_mut().map(|remote| remote.connection.client().ending().cloned().unwrap());
    assert_eq!(endings[..2], [Ending::Completed(120, None), Ending::Completed(120, None)]);
    assert_eq!(endings[2..], [Ending::Disconnected, Ending::Disconnected]);
    assert_eq!(remotes[0].mind.notes_from(1), [vec![5; 20_000]]);
}

#[test]
fn a_player_returns_and_a_spectator_joins_by_snapshot() {
    let mut host = Host::new();
    let mut hosted = host.open(Late::Defer, 100_000);
    let mut remotes = Vec::from([0, 1].map(|seat| host.join(hosted.ticket(), seated(seat))));
    (remotes[0].mind.ballast, remotes[0].mind.habit) = (300_000, chatter(100));
    play_until(&mut remotes, |remote| remote.mind.turns.len() > 280);
    remotes[1] = host.join(hosted.ticket(), seated(1));
    remotes.push(host.join(hosted.spectator_ticket(), spectator()));
    play_until(&mut remotes, |remote| {
        let is_whole = remote.mind.history().map(|turn| turn.number).take(400).eq(0..400);
        is_whole && matches!(remote.connection.client().phase(), Phase::Playing | Phase::Watching)
    });
    for remote in &remotes[1..] {
        assert!(
            remote.mind.backfill.len() > 240 && remote.mind.history().take(400).eq(remotes[0].mind.history().take(400))
        );
    }
    // A slow frame may skip a turn's habit, but whatever was sent keeps its order.
    let (mut all, sent) = (numbered(0..100).into_iter(), remotes[1].mind.notes_from(0));
    assert!(sent.iter().all(|note| all.any(|other| other == *note)));
    assert_eq!(hosted.with_relay(|relay| relay.ending().cloned()), None);
}

#[test]
fn each_wrong_ticket_has_its_own_failure() {
    let (mut host, stranger) = (Host::new(), Host::new());
    let (hosted, forgotten) = (host.open(Late::Wait, 100), host.open(Late::Wait, 100).ticket());
    let elsewhere = hosted.ticket().via(stranger.server.address().into());
    assert!(matches!(host.failure(elsewhere), Some(ConnectError::WrongRelay(_))));

    let mut remotes = [host.join(hosted.spectator_ticket(), seated(0))];
    play_until(&mut remotes, has_ended);
    assert_eq!(remotes[0].connection.client().ending(), Some(&Ending::Refused(Refusal::SpectatorsOnly)));
    assert!(matches!(host.failure(forgotten), Some(ConnectError::UnknownTicket)));

    let deaf = UdpSocket::bind("127.0.0.1:0").unwrap();
    let unreachable = hosted.ticket().via(deaf.local_addr().unwrap().into());
    assert!(matches!(host.failure(unreachable), Some(ConnectError::Unreachable(_))));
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

proptest! {
    #[test]
    fn no_text_passes_for_a_ticket(text in "(phx1)?([a-z2-7]{0,140}|.{0,20})") {
        prop_assert!(text.parse::<Ticket>().is_err());
    }
}
