//! The fuzz target for the protocol: a whole match in memory, whose datagrams and messages the input damages in both
//! directions.

use std::time::Duration;

use phalanx::{
    Session,
    engine::{MatchSetup, Workers, rts::World},
    net::{Access, Client, ClientConfig, ConnectionId, Identity, Late, Relay, RelayConfig, Role, SeatToken},
};

use crate::fixtures::{SETUP, TURNS};

const FRAME: Duration = Duration::from_millis(50);
const FRAMES: usize = 60;
/// The spectator comes late, and so needs a snapshot and the history.
const SPECTATOR_JOINS: usize = 30;

/// Damages packets as the input says. After one byte of settings, the input is a list of edits. Each has the number of
/// packets to let pass, an offset, the number of bytes to remove there, and the number of following input bytes to
/// insert.
pub struct PacketMutator<'a> {
    pub edits: &'a [u8],
    pub passed: u8,
}

impl PacketMutator<'_> {
    pub fn damage(&mut self, mut packet: Vec<u8>) -> Vec<u8> {
        while let [wait, place, cut, count, rest @ ..] = self.edits
            && *wait <= self.passed
        {
            let (added, rest) = rest.split_at(rest.len().min(usize::from(count % 16)));
            let start = usize::from(*place) % (packet.len() + 1);
            packet.splice(start..packet.len().min(start + usize::from(cut % 16)), added.iter().copied());
            (self.edits, self.passed) = (rest, 0);
        }
        self.passed = self.passed.saturating_add(1);
        packet
    }
}

fn relay_for(settings: u8, setup: &MatchSetup<phalanx::engine::rts::Setup>) -> Relay {
    let mut config = RelayConfig::default();
    config.late = if settings & 3 == 0 { Late::Wait } else { Late::Defer };
    let relay = Relay::new::<World>(setup, config, Duration::ZERO).expect("the setup is valid");
    if settings & 2 == 0 { relay } else { relay.with_referee::<World>(&Workers::single()).expect("it defers") }
}

fn join(relay: &mut Relay, role: Role, settings: u8, now: Duration) -> Option<(ConnectionId, Session<World>)> {
    let mut config = ClientConfig::default();
    config.predict = u32::from(settings & 4);
    let client = Client::new(Identity::new(role, "fuzz"), config, now).expect("the settings are valid");
    let mut session = Session::new(client, &Workers::single());
    session.assume_turn_cost(Duration::from_millis(1));
    Some((relay.connect(now, if role == Role::Spectator { Access::Watch } else { Access::Play })?, session))
}

/// Returns whether the peers agreed on more than a few turns.
pub fn network(bytes: &[u8]) -> bool {
    let Some((&settings, edits)) = bytes.split_first() else { return false };
    let (mut mutator, mut relay) = (PacketMutator { edits, passed: 0 }, relay_for(settings, &SETUP));
    let seat = |seat: u8| join(&mut relay, Role::Player(SeatToken([seat; 16])), settings, Duration::ZERO);
    let mut peers: Vec<_> = (0..2).filter_map(seat).collect();
    if settings & 8 != 0 {
        peers[1].1.plan_fault(5, "units.hp[0]");
    }
    for (frame, turn) in TURNS.iter().cycle().take(FRAMES).enumerate() {
        let now = FRAME * frame as u32;
        if frame == SPECTATOR_JOINS {
            peers.extend(join(&mut relay, Role::Spectator, 0, now));
            _ = peers[0].1.client().chat(now, "hello");
        }
        // A session whose setup was damaged may refuse to go on.
        peers.retain_mut(|(id, session)| {
            for (_, command) in &turn.commands {
                _ = session.client().submit(now, command);
            }
            let mut steps = std::iter::repeat_with(|| session.step(now)).take(1000);
            let last = steps.find(|step| !matches!(step, Ok(true))).expect("a frame ends");
            let mut client = session.client();
            while let Some(datagram) = client.poll_transmit(now) {
                relay.handle_datagram(now, *id, &mutator.damage(datagram));
            }
            while let Some(message) = client.poll_message() {
                relay.handle_message(now, *id, &mutator.damage(message));
            }
            while let Some(message) = relay.poll_message(*id) {
                client.handle_message(now, &mutator.damage(message));
            }
            last.is_ok()
        });
        while let Some((to, datagram)) = relay.poll_transmit(now) {
            for (_, session) in peers.iter_mut().filter(|(id, _)| *id == to) {
                session.client().handle_datagram(now, &mutator.damage(datagram.clone()));
            }
        }
        if peers.is_empty() {
            break;
        }
    }
    relay.agreed_turns() > 3
}

pub fn network_seeds() -> Vec<Vec<u8>> {
    // Each has edits that change nothing, for the fuzzer to start from.
    [0, 1, 2, 4, 5, 6, 8, 10, 14].map(|settings| [&[settings][..], &[20, 3, 0, 0].repeat(8)].concat()).into()
}
