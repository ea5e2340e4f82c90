//! Reliable byte streams over datagrams. A record of any length is simply more bytes, so none needs splitting.

use std::collections::VecDeque;

use phalanx_engine::wire::Bytes;
use serde::{Deserialize, Serialize};

use crate::Breach;

/// A sender stays within this many bytes of the first unacknowledged one, which bounds the receiver's buffer.
const WINDOW: u64 = 64 << 10;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Segment<'a> {
    pub offset: u64,
    #[serde(borrow)]
    pub bytes: Bytes<'a>,
}

/// The sending end of a stream.
#[derive(Default)]
pub(crate) struct Outgoing {
    /// Acknowledged bytes are dropped from the front in bulk, which keeps a long backlog linear.
    buffer: Vec<u8>,
    buffer_offset: u64,
    acknowledged: u64,
    /// The first byte that was never sent.
    pub(super) unsent: u64,
}

impl Outgoing {
    /// Appends a record, and returns the offset at which it ends.
    pub fn write(&mut self, record: &impl Serialize) -> u64 {
        postcard::to_io(record, &mut self.buffer).expect("the protocol's records always encode");
        self.end()
    }

    fn end(&self) -> u64 {
        self.buffer_offset + self.buffer.len() as u64
    }

    pub fn acknowledged(&self) -> u64 {
        self.acknowledged
    }

    /// How many bytes are written and not yet acknowledged.
    pub fn backlog(&self) -> usize {
        (self.end() - self.acknowledged) as usize
    }

    /// The end of what may be sent now.
    pub(super) fn sendable_end(&self) -> u64 {
        self.end().min(self.acknowledged + WINDOW)
    }

    pub(super) fn acknowledge(&mut self, offset: u64) {
        self.acknowledged = self.acknowledged.max(offset.min(self.unsent));
        let spent = (self.acknowledged - self.buffer_offset) as usize;
        if spent * 2 >= self.buffer.len() {
            self.buffer.drain(..spent);
            self.buffer_offset = self.acknowledged;
        }
    }

    /// Up to `room` unacknowledged bytes from `*cursor` on, which moves past them.
    pub(super) fn segment(&mut self, cursor: &mut u64, room: usize) -> Option<Segment<'_>> {
        let offset = (*cursor).max(self.acknowledged);
        *cursor = self.sendable_end().min(offset + room as u64);
        self.unsent = self.unsent.max(*cursor);
        let bytes = &self.buffer[(offset - self.buffer_offset) as usize..(*cursor - self.buffer_offset) as usize];
        (!bytes.is_empty()).then_some(Segment { offset, bytes: Bytes(bytes) })
    }
}

/// The receiving end of a stream.
#[derive(Default)]
pub(crate) struct Incoming {
    /// Bytes in order that are not yet read.
    ready: Vec<u8>,
    /// The bytes from `received` on, with holes.
    early: VecDeque<Option<u8>>,
    received: u64,
}

impl Incoming {
    pub fn received(&self) -> u64 {
        self.received
    }

    pub(super) fn accept(&mut self, Segment { offset, bytes: Bytes(bytes) }: Segment<'_>) {
        let end = offset.saturating_add(bytes.len() as u64);
        if end <= self.received || end > self.received + WINDOW {
            return;
        }
        let new = &bytes[self.received.saturating_sub(offset) as usize..];
        let (start, end) = (offset.saturating_sub(self.received) as usize, (end - self.received) as usize);
        self.early.resize(self.early.len().max(end), None);
        for (slot, byte) in self.early.range_mut(start..end).zip(new) {
            *slot = Some(*byte);
        }
        while let Some(&Some(byte)) = self.early.front() {
            self.early.pop_front();
            self.ready.push(byte);
            self.received += 1;
        }
    }

    pub(super) fn has_holes(&self) -> bool {
        !self.early.is_empty()
    }

    /// Hands the unread bytes to `read`, which takes whole records from the front with [`next_record`]. An unfinished
    /// record may be up to `longest` bytes.
    pub fn read(&mut self, longest: usize, read: impl FnOnce(&mut &[u8]) -> Result<(), Breach>) -> Result<(), Breach> {
        let mut rest = &self.ready[..];
        let result = read(&mut rest);
        let left = rest.len();
        self.ready.drain(..self.ready.len() - left);
        result.and(if left > longest { Err(Breach::TooMuch) } else { Ok(()) })
    }
}

/// Takes a record from the front of `bytes`, if all of it is there.
pub(crate) fn next_record<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<Option<T>, Breach> {
    match postcard::take_from_bytes(bytes) {
        Ok((record, rest)) => {
            *bytes = rest;
            Ok(Some(record))
        }
        Err(postcard::Error::DeserializeUnexpectedEnd) => Ok(None),
        Err(_) => Err(Breach::Malformed),
    }
}
