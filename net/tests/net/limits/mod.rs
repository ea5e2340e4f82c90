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
    player::{Mind, Note, Notes},
    table::{TURNS, Table, after, encode},
};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
/// The least time that a client or a relay can tell.
const INSTANT: Duration = Duration::from_micros(1);

/// The rogue does its deed with one more than `limit` and is dropped, and in another match with `limit` and is not.
/// Returns a witness of the second.
#[track_caller]
fn rogue_may_reach(limit: usize, late: Late, breach: Breach, deed: impl Fn(&mut Table, usize)) -> Mind {
    after(late, |table| deed(table, limit + 1)).convicts(breach);
    after(late, |table| deed(table, limit)).acquits()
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

fn refereed_table() -> Table {
    let mut table = Table::of(&setup(3, 20, 10 * TURNS), under(Late::Defer), true);
    table.run(3);
    table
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
