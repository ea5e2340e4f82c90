//! XXH3 of each section's bytes, and of those hashes together.

use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::{
    StateError,
    leaf::{Leaf, Path, Step},
    walk::{Sink, walk},
};

/// Byte strings this long are hashed where they lie. Shorter ones are cheaper to gather and hash at once.
const IN_PLACE_BYTES: usize = 1024;

/// The 64-bit hash of a state or of one section. It prints as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StateHash(#[serde(with = "postcard::fixint::le")] pub u64);

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// The hash of a whole state.
pub fn hash(state: &impl Serialize) -> Result<StateHash, StateError> {
    Hasher::default().hash(state)
}

/// The hash of a whole state, and the name and hash of each of its sections.
pub fn hash_sections(state: &impl Serialize) -> Result<(StateHash, Vec<(String, StateHash)>), StateError> {
    let mut hasher = Hasher::default();
    Ok((hasher.hash(state)?, hasher.sections().map(|(name, hash)| (name.into(), hash)).collect()))
}

/// Hashes state after state without allocating, and keeps the last one's sections.
#[derive(Clone, Default)]
pub(crate) struct Hasher {
    path: Vec<Step>,
    sink: Sections,
    total: StateHash,
}

#[derive(Clone, Default)]
struct Sections {
    /// Named once: a type has the same sections in every state.
    names: Vec<String>,
    hashes: Vec<[u8; 8]>,
    /// Whether the present section has had a leaf.
    open: bool,
    gathered: Vec<u8>,
    stream: Option<Xxh3Default>,
}

impl Hasher {
    pub fn hash(&mut self, state: &impl Serialize) -> Result<StateHash, StateError> {
        // Paths serve only to name the sections, which is done once, and to say where an error is.
        if self.sink.names.is_empty() || walk(state, &mut self.path, &mut Unnamed(self.sink.restart())).is_err() {
            walk(state, &mut self.path, self.sink.restart())?;
        }
        self.sink.close();
        self.total = StateHash(xxh3_64(self.sink.hashes.as_flattened()));
        Ok(self.total)
    }

    pub fn total(&self) -> StateHash {
        self.total
    }

    pub fn sections(&self) -> impl Iterator<Item = (&str, StateHash)> {
        let hashes = self.sink.hashes.iter().map(|bytes| StateHash(u64::from_le_bytes(*bytes)));
        self.sink.names.iter().map(String::as_str).zip(hashes)
    }
}

impl Sections {
    fn restart(&mut self) -> &mut Self {
        self.close();
        self.hashes.clear();
        self
    }

    #[inline(never)]
    fn open_section(&mut self, path: Path<'_>) {
        self.open = true;
        if self.names.len() == self.hashes.len() {
            self.names.push(path.section().to_string());
        }
    }

    #[inline(never)]
    fn hash_in_place(&mut self, bytes: &[u8]) {
        Leaf::Length(bytes.len()).encode(&mut self.gathered);
        let stream = self.stream.get_or_insert_with(Xxh3Default::new);
        stream.update(&self.gathered);
        stream.update(bytes);
        self.gathered.clear();
    }

    fn close(&mut self) {
        if std::mem::take(&mut self.open) {
            let hash = match &mut self.stream {
                Some(stream) => {
                    stream.update(&self.gathered);
                    stream.digest()
                }
                None => xxh3_64(&self.gathered),
            };
            self.hashes.push(hash.to_le_bytes());
            self.gathered.clear();
            self.stream = None;
        }
    }
}

impl Sink for Sections {
    fn begin_section(&mut self) {
        self.close();
    }

    #[inline(always)]
    fn leaf(&mut self, path: Path<'_>, leaf: Leaf<'_>) {
        if !self.open {
            self.open_section(path);
        }
        match leaf {
            Leaf::Bytes(bytes, _) if bytes.len() >= IN_PLACE_BYTES => self.hash_in_place(bytes),
            _ => leaf.encode(&mut self.gathered),
        }
    }
}

struct Unnamed<'a>(&'a mut Sections);

impl Sink for Unnamed<'_> {
    const WANTS_PATHS: bool = false;

    fn begin_section(&mut self) {
        self.0.close();
    }

    #[inline(always)]
    fn leaf(&mut self, path: Path<'_>, leaf: Leaf<'_>) {
        self.0.leaf(path, leaf);
    }
}
