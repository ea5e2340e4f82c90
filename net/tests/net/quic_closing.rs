//! A game's own sockets, and closing without blocking a frame. Every test uses real connections on loopback.

use std::{
    net::UdpSocket,
    sync::mpsc,
    thread::{self, sleep},
    time::{Duration, Instant},
};

use phalanx_net::{
    Client, ClientConfig, Late,
    quic::{ConnectError, Connection, Driver, HostedMatch, Server},
};

use crate::{
    harness::{setup, under},
    player::{Notes, seated},
};

/// This is shorter than the silence after which a peer gives up, so only a goodbye can satisfy a test in time.
const DEADLINE: Duration = Duration::from_secs(8);

fn loopback_socket() -> UdpSocket {
    UdpSocket::bind("127.0.0.1:0").unwrap()
}

#[track_caller]
fn wait_until(mut is_done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_done() {
        assert!(began.elapsed() < DEADLINE, "it never happened");
        sleep(Duration::from_millis(2));
    }
}

fn host(driver: &Driver) -> (Server, HostedMatch) {
    let mut server = Server::with_socket(driver, loopback_socket()).unwrap();
    let hosted = server.host::<Notes>(&setup(2, 60, 100), under(Late::Wait)).unwrap();
    (server, hosted)
}

fn join(driver: &Driver, hosted: &HostedMatch) -> Connection<Notes> {
    let connection = Connection::open(driver, hosted.ticket(), seated(0), ClientConfig::default()).unwrap();
    wait_until(|| connection.read_client(Client::player).is_some());
    connection
}

#[test]
fn a_server_listens_on_the_socket_that_it_is_given() {
    let (driver, socket) = (Driver::start().unwrap(), loopback_socket());
    let address = socket.local_addr().unwrap();
    let mut server = Server::with_socket(&driver, socket).unwrap();
    let hosted = server.host::<Notes>(&setup(2, 60, 100), under(Late::Wait)).unwrap();
    assert_eq!((server.address(), hosted.ticket().address()), (address, &address.into()));
    join(&driver, &hosted);
}

#[test]
fn a_connection_dials_through_the_socket_that_it_is_given() {
    let driver = Driver::start().unwrap();
    let (_server, hosted) = host(&driver);
    let open_on = |socket, ticket| {
        Connection::<Notes>::open_on(&driver, socket, ticket, seated(0), ClientConfig::default()).unwrap()
    };

    let (socket, listener) = (loopback_socket(), loopback_socket());
    let own_address = socket.local_addr().unwrap();
    let _unanswered = open_on(socket, hosted.ticket().via(listener.local_addr().unwrap().into()));
    listener.set_read_timeout(Some(DEADLINE)).unwrap();
    assert_eq!(listener.recv_from(&mut [0; 2000]).unwrap().1, own_address);

    let connection = open_on(loopback_socket(), hosted.ticket());
    wait_until(|| connection.read_client(Client::player).is_some());

    // QUIC refuses an IPv6 address for an IPv4 socket before it sends anything.
    let mut mismatched = open_on(loopback_socket(), hosted.ticket().via("[::1]:1".parse().unwrap()));
    wait_until(|| mismatched.is_closed());
    assert!(matches!(mismatched.failure(), Some(ConnectError::Other(..))));
}

#[test]
fn a_connection_is_closed_once_its_client_has_left() {
    let ((_server, hosted), driver) = (host(&Driver::start().unwrap()), Driver::start().unwrap());
    let mut connection = join(&driver, &hosted);
    assert!(!connection.is_closed() && !driver.goodbyes().is_done());
    connection.client().leave();
    wait_until(|| connection.is_closed());
    assert!(driver.goodbyes().is_done());
}

#[test]
fn the_goodbye_of_a_connection_outlives_it_and_its_driver() {
    let ((_server, mut hosted), driver) = (host(&Driver::start().unwrap()), Driver::start().unwrap());
    let (connection, goodbyes) = (join(&driver, &hosted), driver.goodbyes());
    drop((driver, connection));
    goodbyes.wait(DEADLINE);
    assert!(goodbyes.is_done());
    wait_until(|| hosted.with_relay(|relay| relay.lobby()[0].is_none()));
}

#[test]
fn the_goodbye_of_a_host_outlives_it_and_its_driver() {
    for is_server_first in [false, true] {
        let driver = Driver::start().unwrap();
        let ((server, hosted), goodbyes) = (host(&driver), driver.goodbyes());
        let connection = join(&Driver::start().unwrap(), &hosted);
        if is_server_first {
            drop((driver, server, hosted))
        } else {
            drop((driver, hosted, server))
        }
        goodbyes.wait(DEADLINE);
        assert!(goodbyes.is_done());
        wait_until(|| connection.is_closed());
        assert!(connection.is_match_gone());
    }
}

#[test]
fn dropping_does_not_wait_for_the_drivers_thread() {
    let driver = Driver::start().unwrap();
    let ((_other_server, mut other), (server, hosted)) = (host(&driver), host(&driver));
    let (_other_player, connection) = (join(&driver, &other), join(&driver, &hosted));
    let (is_held, held) = mpsc::channel();
    let (release, released) = mpsc::channel::<()>();
    thread::scope(|scope| {
        // While the other match is locked, its next datagram stops the driver's thread.
        scope.spawn(move || other.with_relay(|_| (is_held.send(()), released.recv())));
        held.recv().unwrap();
        sleep(Duration::from_millis(400));
        let began = Instant::now();
        drop((connection, hosted, server));
        let elapsed = began.elapsed();
        drop(release);
        // Waiting for the stopped thread would have taken 200 ms or more for the server alone.
        assert!(elapsed < Duration::from_millis(200), "{elapsed:?}");
    });
}

#[test]
fn waiting_for_goodbyes_gives_up_while_a_server_is_open() {
    let driver = Driver::start().unwrap();
    assert!(driver.goodbyes().is_done());
    let _open = host(&driver);
    driver.goodbyes().wait(Duration::from_millis(10));
    assert!(!driver.goodbyes().is_done());
}
