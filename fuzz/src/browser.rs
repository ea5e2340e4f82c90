//! What a gateway reads from browsers, and what a browser's guest reads from gateways.

use std::time::Duration;

use phalanx::{
    engine::rts::World,
    net::{
        ClientConfig, Identity, RelayConfig, Role, SeatToken,
        browser::{Action, Guest},
    },
};

use crate::fixtures::SETUP;

pub fn gateway_seeds() -> Vec<Vec<u8>> {
    let upgrade =
        "GET / HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\r\n";
    let masked_message = [0x82, 0x82, 0, 0, 0, 0, 2, 0];
    // HTTP/3's headers: two bytes of prefix, three from the static table, and two with their values or names spelled out.
    let fields = [&[0, 0, 0xcf, 0xd7, 0xc1, 0x50, 1, b'a', 0x27, 2][..], b":protocol", &[12], b"webtransport"].concat();
    let enter = [&[2, 1, 12][..], b"000000000000", &[0, 1]].concat();
    vec![upgrade.into(), masked_message.into(), [&[1, fields.len() as u8], &fields[..]].concat(), enter]
}

/// Each frame follows its length, and comes on the newest channel half a second after the last. An empty one closes that channel.
pub fn guest(mut bytes: &[u8]) -> bool {
    let (identity, config) = (Identity::new(Role::Player(SeatToken([1; 16])), "a"), ClientConfig::default());
    let mut now = Duration::ZERO;
    let (mut guest, mut newest) =
        (Guest::<World>::host("a:1", (&SETUP, RelayConfig::default()), identity, config, now).expect("it is valid"), 0);
    while let Some((frame, rest)) =
        bytes.split_first().and_then(|(length, rest)| rest.split_at_checked((*length).into()))
    {
        while let Some(action) = guest.poll_action(now, true) {
            newest = if let Action::Open(channel, _) = action { channel } else { newest };
        }
        if frame.is_empty() {
            guest.handle_close(now, newest, "closed")
        } else {
            guest.handle_frame(now, newest, frame)
        }
        (bytes, now) = (rest, now + Duration::from_millis(500));
    }
    guest.channel().is_some()
}

pub fn guest_seeds() -> Vec<Vec<u8>> {
    let frames: [&[u8]; 5] =
        [&[2, 3], &[2, 4, 1, 1, b'c', 1, b's'], &[2, 2, 1, b'g', 1, b't'], &[], &[2, 1, 1, b't', 1]];
    vec![frames.iter().flat_map(|frame| [&[frame.len() as u8], *frame].concat()).collect()]
}
