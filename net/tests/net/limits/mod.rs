//! Each limit from both sides. The figures are written out as the manual has them, so that moving one fails a test.

mod commands;
mod datagrams;
mod lobby;
mod queues;
mod settings;
mod snapshots;
mod waiting;

use std::time::Duration;

use phalanx_net::{Access, Breach, Client, ClientConfig, ConnectionId, Identity, Late, Relay, RelayConfig, Role};

use crate::{
    harness::{setup, under},
    player::{GameLoop, Note, Notes},
    rig::{Rig, TURNS, after, encode},
};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
/// The least time that a client or a relay can tell.
const INSTANT: Duration = Duration::from_micros(1);

/// Checks that the rogue is dropped if it acts with one more than `limit`, and is not if it acts with `limit` itself.
/// Returns the game loop of an honest player in the second match.
#[track_caller]
fn rogue_may_reach(limit: usize, late: Late, breach: Breach, action: impl Fn(&mut Rig, usize)) -> GameLoop {
    after(late, |rig| action(rig, limit + 1)).assert_dropped_for(breach);
    after(late, |rig| action(rig, limit)).assert_not_dropped()
}

/// A note that encodes to this many bytes.
fn note_of(bytes: usize) -> Note {
    let prefix = (1..=4).find(|prefix| encode(&(bytes - prefix)).len() == *prefix).expect("no note has that length");
    vec![0; bytes - prefix]
}

/// A command that counts for this many bytes: 4 more than it has.
fn costing(bytes: usize) -> Note {
    note_of(bytes - 4)
}

fn refereed_rig() -> Rig {
    let mut rig = Rig::of(&setup(3, 20, 10 * TURNS), under(Late::Defer), true);
    rig.run(3);
    rig
}

/// For two players.
fn empty_lobby() -> Relay {
    Relay::new::<Notes>(&setup(2, 20, 20), RelayConfig::default(), Duration::ZERO).unwrap()
}

/// A client whose greeting the relay has read at time zero.
fn greet(relay: &mut Relay, identity: Identity) -> (ConnectionId, Client<Notes>) {
    let (now, access) = (Duration::ZERO, if identity.role == Role::Spectator { Access::Watch } else { Access::Play });
    let (id, mut client) =
        (relay.connect(now, access).unwrap(), Client::new(identity, ClientConfig::default(), now).unwrap());
    relay.handle_message(now, id, &client.poll_message().unwrap());
    (id, client)
}

fn deliver(relay: &mut Relay, id: ConnectionId, client: &mut Client<Notes>) {
    while let Some(message) = relay.poll_message(id) {
        client.handle_message(Duration::ZERO, &message);
    }
}

/// A client that was let in at time zero.
fn welcomed(identity: Identity) -> Client<Notes> {
    let mut relay = empty_lobby();
    let (id, mut client) = greet(&mut relay, identity);
    deliver(&mut relay, id, &mut client);
    client
}
