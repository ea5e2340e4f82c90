//! Chat and requests, typed on stdin.

use std::{
    io::{BufRead, Read, stdin},
    sync::mpsc::{Receiver, sync_channel},
    time::Duration,
};

use anyhow::{Result, bail};
use phalanx_net::Client;
use phalanx_rts::RtsGame;

/// Far more than a line of chat can hold, so that the client can say what the limit is.
const MAX_LINE_BYTES: u64 = 64 << 10;

pub struct Console(Receiver<String>);

impl Console {
    pub fn open() -> Self {
        let (lines, receiver) = sync_channel(16);
        std::thread::spawn(move || {
            let mut line = Vec::new();
            while stdin().lock().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|length| length > 0)
                && lines.send(String::from_utf8_lossy(&std::mem::take(&mut line)).into()).is_ok()
            {}
        });
        Self(receiver)
    }

    /// It is empty if none has been typed.
    pub fn next_line(&self) -> String {
        self.0.try_recv().unwrap_or_default()
    }

    /// Carries out the next line, if one has been typed.
    pub fn obey<G: RtsGame>(&self, client: &mut Client<G>, now: Duration) -> Result<()> {
        let line = self.next_line();
        match &*line.trim().to_lowercase() {
            "" => {}
            "/pause" => client.pause(now)?,
            "/resume" => client.resume(now)?,
            "/resign" => client.resign(None)?,
            "/leave" => client.leave(),
            other if other.starts_with('/') => bail!("the requests are /pause, /resume, /resign and /leave"),
            _ => client.chat(now, line.trim())?,
        }
        Ok(())
    }
}
