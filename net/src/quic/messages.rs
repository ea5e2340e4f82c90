//! The message lane: one stream, on which each message follows its length.
//!
//! The stream's window follows the queue on the link, so that a snapshot takes what the turns leave and delays them
//! little.
//!
//! The window is between 600 bytes and 128 KiB. It shrinks when the link's queue grows, and not on loss alone.

use std::time::{Duration, Instant};

use quinn::{RecvStream, SendStream};

use crate::MAX_MESSAGE_BYTES;

const _: () = assert!(MAX_MESSAGE_BYTES <= u16::MAX as usize);

const FIRST_WINDOW: u64 = 2400;
const LEAST_WINDOW: u64 = 600;
const LARGEST_WINDOW: u64 = 128 << 10;
/// The window grows while the link's queue is shorter than this, or than the link's own round trip.
const SHORT_QUEUE: Duration = Duration::from_millis(50);
/// After this long without a message, the window says nothing about the link any more.
const IDLE: Duration = Duration::from_secs(1);

/// The next message, or `None` once the stream has ended.
pub(super) async fn receive(stream: &mut RecvStream) -> Option<Vec<u8>> {
    let mut length = [0; 2];
    stream.read_exact(&mut length).await.ok()?;
    let mut message = vec![0; u16::from_le_bytes(length).into()];
    stream.read_exact(&mut message).await.ok().map(|()| message)
}

pub(super) struct Sender {
    connection: quinn::Connection,
    stream: SendStream,
    window: u64,
    /// The bytes written since the window was last set.
    written: u64,
    written_at: Option<Instant>,
}

impl Sender {
    pub fn new(connection: quinn::Connection, stream: SendStream) -> Self {
        Self { connection, stream, window: FIRST_WINDOW, written: 0, written_at: None }
    }

    /// Returns once the window has taken the whole message, or `None` if the stream is closed.
    pub async fn send(&mut self, message: &[u8]) -> Option<()> {
        if self.written_at.is_none_or(|moment| moment.elapsed() > IDLE) {
            self.set_window(FIRST_WINDOW);
        }
        let frame = [&(message.len() as u16).to_le_bytes(), message].concat();
        let mut rest = &frame[..];
        while !rest.is_empty() {
            let count = self.stream.write(rest).await.ok()?;
            (rest, self.written) = (&rest[count..], self.written + count as u64);
            if self.written > self.window {
                let least = self.connection.min_rtt();
                let has_room = self.connection.rtt().saturating_sub(least) < least.max(SHORT_QUEUE);
                self.set_window(if has_room { self.window * 2 } else { self.window * 2 / 3 });
            }
        }
        self.written_at = Some(Instant::now());
        Some(())
    }

    fn set_window(&mut self, bytes: u64) {
        (self.window, self.written) = (bytes.clamp(LEAST_WINDOW, LARGEST_WINDOW), 0);
        self.connection.set_send_window(self.window);
    }
}
