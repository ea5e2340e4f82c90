//! The framing that replays and desync reports share. A file is a signature, a format version and a list of chunks. A
//! chunk is a kind, a length, a check byte, the payload and a checksum.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};

use twox_hash::XxHash3_64;

/// The longest payload of a chunk, and so the largest setup. The fullest turn of a match takes 16 MiB.
pub const MAX_CHUNK_BYTES: usize = 20 << 20;
/// A chunk's head is its kind and a variable-length integer of up to 28 bits.
const MAX_HEAD_BYTES: usize = 5;

/// Why a file does not begin with the expected signature and format version.
pub(crate) enum SignatureError {
    /// The file ends before the version.
    Cut,
    /// The file is of another kind.
    OtherKind,
    /// The file has this format version.
    OtherFormat(u8),
    Io(io::Error),
}

/// Reads and checks the bytes before the first chunk.
pub(crate) fn read_signature(input: impl Read, signature: &[u8], format: u8) -> Result<(), SignatureError> {
    let mut bytes = Vec::new();
    input.take(signature.len() as u64 + 1).read_to_end(&mut bytes).map_err(SignatureError::Io)?;
    match bytes.strip_prefix(signature) {
        Some(&[found]) if found == format => Ok(()),
        Some(&[found]) => Err(SignatureError::OtherFormat(found)),
        _ if signature.starts_with(&bytes) => Err(SignatureError::Cut),
        _ => Err(SignatureError::OtherKind),
    }
}

/// Each checksum seeds the next, so chunks cannot be dropped, repeated or swapped unnoticed.
#[derive(Clone, Copy, Default)]
struct ChecksumChain(u64);

impl ChecksumChain {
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
    chain: ChecksumChain,
}

impl<W: Write> ChunkWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, chain: ChecksumChain::default() }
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
    chain: ChecksumChain,
    /// The total size of the complete chunks that have been read.
    pub bytes_read: u64,
}

/// A reader's position between two chunks: its offset, and the checksum up to there.
#[derive(Clone, Copy)]
pub(crate) struct ChunkPosition(u64, ChecksumChain);

impl<R: Seek> ChunkReader<R> {
    /// Moves to `position`. `origin` is the offset of the first chunk in the source.
    pub fn go_to(&mut self, origin: u64, position: ChunkPosition) -> io::Result<()> {
        self.input.seek(SeekFrom::Start(origin + position.0))?;
        ChunkPosition(self.bytes_read, self.chain) = position;
        Ok(())
    }
}

impl<R: Read> ChunkReader<R> {
    pub fn position(&self) -> ChunkPosition {
        ChunkPosition(self.bytes_read, self.chain)
    }

    pub fn new(input: R) -> Self {
        Self { input, chain: ChecksumChain::default(), bytes_read: 0 }
    }

    /// Reads the next chunk, and returns its kind and payload.
    pub fn read(&mut self) -> Result<(u8, Vec<u8>), ChunkError> {
        let mut head = self.bytes::<2>()?.to_vec();
        while head.len() < MAX_HEAD_BYTES && head[head.len() - 1] >= 0x80 {
            head.extend(self.bytes::<1>()?);
        }
        let (kind, length): (u8, u32) = postcard::from_bytes(&head).map_err(|_| ChunkError::Damaged)?;
        if self.bytes()? != [self.chain.add_head(&head)] || length as usize > MAX_CHUNK_BYTES {
            return Err(ChunkError::Damaged);
        }
        // The buffer grows as bytes arrive, so a false length cannot make it allocate much.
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
