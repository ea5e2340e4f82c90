//! The framing of replays and desync reports: a kind, a length, a check byte, the payload and a checksum.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};

use twox_hash::XxHash3_64;

/// The longest payload of a chunk, and so the largest setup. The fullest turn of a match takes 16 MiB.
pub const MAX_CHUNK_BYTES: usize = 20 << 20;
/// The kind, and a length of up to 28 bits.
const LONGEST_HEAD: usize = 5;

/// Each checksum seeds the next, so chunks cannot be dropped, repeated or swapped unnoticed.
#[derive(Clone, Copy, Default)]
struct Chain(u64);

impl Chain {
    /// The head has a check of its own, or a damaged length would look like a file that was cut short.
    fn add_head(&mut self, head: &[u8]) -> u8 {
        self.0 = XxHash3_64::oneshot_with_seed(self.0, head);
        self.0 as u8
    }

    fn add_payload(&mut self, payload: &[u8]) -> [u8; 4] {
        self.0 = XxHash3_64::oneshot_with_seed(self.0, payload);
        (self.0 as u32).to_le_bytes()
    }
}

pub(crate) struct ChunkWriter<W> {
    pub out: W,
    chain: Chain,
}

impl<W: Write> ChunkWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, chain: Chain::default() }
    }

    /// Writes and flushes the chunk in one piece.
    pub fn write(&mut self, kind: u8, payload: &[u8]) -> io::Result<()> {
        if payload.len() > MAX_CHUNK_BYTES {
            let cause = format!("a replay's setup, or one turn, can take at most {} MiB", MAX_CHUNK_BYTES >> 20);
            return Err(io::Error::new(ErrorKind::InvalidInput, cause));
        }
        let mut chunk = postcard::to_allocvec(&(kind, payload.len() as u32)).map_err(io::Error::other)?;
        chunk.push(self.chain.add_head(&chunk));
        chunk.extend(payload);
        chunk.extend(self.chain.add_payload(payload));
        self.out.write_all(&chunk)?;
        self.out.flush()
    }
}

pub(crate) enum ChunkError {
    /// The file ends before the chunk does, or before it begins.
    Cut,
    Damaged,
    Io(io::Error),
}

impl From<io::Error> for ChunkError {
    fn from(error: io::Error) -> Self {
        if error.kind() == ErrorKind::UnexpectedEof { Self::Cut } else { Self::Io(error) }
    }
}

pub(crate) struct ChunkReader<R> {
    input: R,
    chain: Chain,
    /// The bytes of the whole chunks so far.
    pub bytes_read: u64,
}

/// Where a reader stands between two chunks.
#[derive(Clone, Copy)]
pub(crate) struct Place(u64, Chain);

impl<R: Seek> ChunkReader<R> {
    /// `origin` is where the first chunk begins in the source.
    pub fn go_to(&mut self, origin: u64, place: Place) -> io::Result<()> {
        self.input.seek(SeekFrom::Start(origin + place.0))?;
        Place(self.bytes_read, self.chain) = place;
        Ok(())
    }
}

impl<R: Read> ChunkReader<R> {
    pub fn place(&self) -> Place {
        Place(self.bytes_read, self.chain)
    }

    pub fn new(input: R) -> Self {
        Self { input, chain: Chain::default(), bytes_read: 0 }
    }

    /// The next chunk's kind and payload.
    pub fn read(&mut self) -> Result<(u8, Vec<u8>), ChunkError> {
        let mut head = self.bytes::<2>()?.to_vec();
        while head.len() < LONGEST_HEAD && head[head.len() - 1] >= 0x80 {
            head.extend(self.bytes::<1>()?);
        }
        let (kind, length): (u8, u32) = postcard::from_bytes(&head).map_err(|_| ChunkError::Damaged)?;
        if self.bytes()? != [self.chain.add_head(&head)] || length as usize > MAX_CHUNK_BYTES {
            return Err(ChunkError::Damaged);
        }
        // It grows as bytes arrive, so a false length reserves nothing.
        let mut payload = Vec::new();
        self.input.by_ref().take(length.into()).read_to_end(&mut payload)?;
        if self.bytes()? != self.chain.add_payload(&payload) {
            return Err(ChunkError::Damaged);
        }
        self.bytes_read += (head.len() + 1 + payload.len() + 4) as u64;
        Ok((kind, payload))
    }

    pub fn is_at_end(&mut self) -> io::Result<bool> {
        Ok(self.input.by_ref().take(1).read_to_end(&mut Vec::new())? == 0)
    }

    fn bytes<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes).map(|()| bytes)
    }
}
