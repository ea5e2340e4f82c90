//! The types that a game engine keeps in its shared resources must be `Send` and `Sync`. These tests pass by compiling.

use phalanx_engine::Game;
use phalanx_net::{Client, Relay};

use crate::notes::Notes;

fn assert_send_and_sync<T: Send + Sync>() {}

#[test]
fn a_relay_is_send_and_sync() {
    assert_send_and_sync::<Relay>();
}

#[test]
fn a_client_is_send_and_sync_if_the_setup_and_the_commands_are() {
    fn for_any_game<G: Game<Setup: Send + Sync, Command: Send + Sync>>() {
        assert_send_and_sync::<Client<G>>();
    }
    for_any_game::<Notes>();
}

#[cfg(feature = "quic")]
#[test]
fn the_quic_handles_are_send_and_sync() {
    use phalanx_net::quic::{Connection, Driver, Goodbyes, HostedMatch, Server};

    assert_send_and_sync::<(Connection<Notes>, Server, HostedMatch, Driver, Goodbyes)>();
}
