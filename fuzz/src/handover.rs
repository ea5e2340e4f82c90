//! The fuzz targets for a handover, whose charter and messages the input damages, and for the hub.

use std::time::Duration;

use phalanx::{
    Session,
    engine::{Game, GameId, MatchSetup, SetupError, Turn, Workers},
    net::{
        Access, Client, ClientConfig, ConnectionId, Identity, Late, Relay, RelayConfig, Role, SeatToken, Succession,
    },
};
use serde::{Deserialize, Serialize};

use crate::network::PacketMutator;

const FRAME: Duration = Duration::from_millis(50);
const FRAMES_BEFORE: u32 = 45;
const FRAMES_AFTER: u32 = 50;

/// A game that costs nothing, so that the time goes to the protocol.
#[derive(Clone, Serialize, Deserialize)]
struct Checksum(u32);

impl Game for Checksum {
    type Setup = ();
    type Context = ();
    type Command = u8;
    type Event = ();
    const ID: GameId = GameId::new("checksum", 1..=1);

    fn start(_: &MatchSetup<()>, _: &Workers) -> Result<(Self, ()), SetupError> {
        Ok((Self(0), ()))
    }

    fn step(&mut self, _: &mut (), turn: &Turn<u8>, _: &mut Vec<()>) {
        for (_, command) in &turn.commands {
            self.0 = self.0.rotate_left(5) ^ u32::from(*command);
        }
    }
}

type Peers = Vec<(ConnectionId, Session<Checksum>)>;

fn exchange(relay: &mut Relay, peers: &mut Peers, now: Duration, mutator: &mut PacketMutator<'_>) {
    for (id, session) in peers.iter_mut() {
        _ = session.client().submit(now, &(now.as_millis() as u8));
        while session.step(now).unwrap_or(false) {}
        let client = session.line();
        while let Some(message) = client.poll_message() {
            relay.handle_message(now, *id, &mutator.damage(message));
        }
        while let Some(datagram) = client.poll_transmit(now) {
            relay.handle_datagram(now, *id, &datagram);
        }
    }
    while let Some((to, datagram)) = relay.poll_transmit(now) {
        peers
            .iter_mut()
            .filter(|(id, _)| *id == to)
            .for_each(|(_, session)| session.line().handle_datagram(now, &datagram));
    }
    for (id, session) in peers {
        while let Some(message) = relay.poll_message(*id).map(|message| mutator.damage(message)) {
            if !session.line().switch_relay(now, &message) {
                session.line().handle_message(now, &message);
            }
        }
    }
}

/// Returns whether the match went on at the successor.
pub fn handover(bytes: &[u8]) -> bool {
    let Some((settings, edits)) = bytes.split_first() else { return false };
    let (mut config, mut setup) = (RelayConfig::default(), MatchSetup::new::<Checksum>(2 + (settings >> 1 & 1), ()));
    (config.late, setup.terms.turn_limit) = (if settings & 1 == 0 { Late::Wait } else { Late::Defer }, 1000);
    let mut relay = Relay::new::<Checksum>(&setup, config, Duration::ZERO).expect("the setup is valid");
    relay.allow_handover(Succession::Fleet).expect("nobody has connected");
    let join = |seat: u8| {
        let identity = Identity::new(Role::Player(SeatToken([seat; 16])), "fuzz");
        let client = Client::new(identity, ClientConfig::default(), Duration::ZERO).expect("the settings are valid");
        Some((relay.connect(Duration::ZERO, Access::Play)?, Session::new(client, &Workers::single())))
    };
    let (mut peers, mut mutator) =
        (Vec::from_iter((0..setup.terms.players).filter_map(join)), PacketMutator { edits: &[], passed: 0 });
    (0..FRAMES_BEFORE).for_each(|frame| exchange(&mut relay, &mut peers, FRAME * frame, &mut mutator));

    let (now, mut mutator) = (FRAME * FRAMES_BEFORE, PacketMutator { edits, passed: 0 });
    let charter = mutator.damage(peers[0].1.line().charter().expect("the match has started"));
    let Ok(mut relay) = Relay::from_charter::<Checksum>(&charter, now) else { return false };
    for (id, session) in &mut peers {
        session.line().lose_relay(now, true);
        session.line().poll_move(now);
        *id = relay.connect(now, Access::Play).expect("it has room");
        relay.handle_message(now, *id, &mutator.damage(session.line().greeting()));
    }
    (0..FRAMES_AFTER).for_each(|frame| exchange(&mut relay, &mut peers, now + FRAME * frame, &mut mutator));
    relay.start_time().is_some()
}

pub fn handover_seeds() -> Vec<Vec<u8>> {
    (0..4).map(|settings| vec![settings]).collect()
}

/// A greeting, a registration that is then undone, and a probe.
pub fn hub_seeds() -> Vec<Vec<u8>> {
    let registration = [&[0, 70, 2][..], &[1; 32], &[0], &[2; 32], &[0, 0, 0, 1], &[0, 0]].concat();
    vec![vec![0, 2, 0, 1], registration, [&[1][..], &[0; 26]].concat()]
}
