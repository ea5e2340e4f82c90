//! XXH3 of each section's bytes, and of those hashes together.

use std::{fmt, hash::Hasher as _};

use serde::{Deserialize, Serialize};
use twox_hash::{
    XxHash3_64,
    xxhash3_64::{DEFAULT_SECRET_LENGTH, RawHasher, SecretBuffer},
};

use super::{
    StateError,
    leaf::{Leaf, Path},
    shares::{self, Share},
    walk::{Sink, walk, walk_inlined},
};
use crate::Workers;

/// Byte strings this long are hashed where they lie. Shorter ones are cheaper to gather and hash at once.
const IN_PLACE_BYTES: usize = 1024;
/// A section of this many gathered bytes is quicker to copy than to walk again.
const KEPT_BYTES: usize = 4 * IN_PLACE_BYTES;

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
    Hasher::default().hash_and_name(state)
}

/// The hash of a whole state, and the name and hash of each of its sections.
pub fn hash_sections(state: &impl Serialize) -> Result<(StateHash, Vec<(String, StateHash)>), StateError> {
    let mut hasher = Hasher::default();
    Ok((hasher.hash_and_name(state)?, hasher.sections().map(|(name, hash)| (name.into(), hash)).collect()))
}

/// Hashes state after state without allocating, and keeps the last one's sections.
#[derive(Clone, Default)]
pub(crate) struct Hasher {
    names: Vec<String>,
    all: Sections,
    /// Each thread's part, and whether its walk failed.
    shares: Vec<(Sections, bool)>,
    total: StateHash,
}

#[derive(Clone, Default)]
struct Sections {
    hashes: Vec<[u8; 8]>,
    sizes: Vec<usize>,
    gathered: Vec<u8>,
    stream: Option<RawHasher<&'static [u8; DEFAULT_SECRET_LENGTH]>>,
    streamed: usize,
    /// How often a section has been begun, also one that turned out to have no leaf.
    begun: usize,
    /// The first `kept_count` are the bytes of the long sections that were gathered whole, each with the count of `begun`
    /// that it had. The rest are spare.
    kept: Vec<(usize, Vec<u8>)>,
    kept_count: usize,
}

impl Hasher {
    pub fn hash(&mut self, state: &(impl Serialize + Sync), workers: &Workers) -> Result<StateHash, StateError> {
        self.shares.resize_with(shares::count(&self.all.sizes, workers.threads()), Default::default);
        let jobs = shares::divide(&self.all.sizes, self.shares.len()).zip(&mut self.shares);
        workers.for_each(jobs, |(wanted, (sections, has_failed))| {
            *has_failed = walk_inlined(state, &mut Share::new(sections.restart(), wanted)).is_err();
            sections.close();
        });
        self.all.restart();
        for (sections, _) in &self.shares {
            self.all.hashes.extend(&sections.hashes);
            self.all.sizes.extend(&sections.sizes);
        }
        // Paths are slow, and serve only to name the sections and to say where an error is.
        if self.all.hashes.len() != self.names.len() || self.shares.iter().any(|(_, has_failed)| *has_failed) {
            return self.hash_and_name(state);
        }
        Ok(self.sum_up())
    }

    pub fn hash_and_name(&mut self, state: &impl Serialize) -> Result<StateHash, StateError> {
        self.names.clear();
        for (sections, _) in &mut self.shares {
            sections.restart();
        }
        walk(state, &mut Naming { names: &mut self.names, sections: self.all.restart() })?;
        self.all.close();
        Ok(self.sum_up())
    }

    fn sum_up(&mut self) -> StateHash {
        self.total = StateHash(XxHash3_64::oneshot(self.all.hashes.as_flattened()));
        self.total
    }

    pub fn total(&self) -> StateHash {
        self.total
    }

    pub fn sections(&self) -> impl Iterator<Item = (&str, StateHash)> {
        let hashes = self.all.hashes.iter().map(|bytes| StateHash(u64::from_le_bytes(*bytes)));
        self.names.iter().map(String::as_str).zip(hashes)
    }

    /// The bytes of the section that the last walk began as its `nth`, if it has kept them.
    pub(super) fn kept(&self, nth: usize) -> Option<&[u8]> {
        let all = self.shares.iter().map(|(sections, _)| sections).chain([&self.all]);
        all.flat_map(|it| &it.kept[..it.kept_count]).find(|(begun, _)| *begun == nth).map(|(_, bytes)| &bytes[..])
    }

    /// The bytes of each section.
    pub fn sizes(&self) -> &[usize] {
        &self.all.sizes
    }
}

impl Sections {
    fn restart(&mut self) -> &mut Self {
        self.close();
        self.hashes.clear();
        self.sizes.clear();
        (self.begun, self.kept_count) = (0, 0);
        self
    }

    #[inline(never)]
    fn hash_in_place(&mut self, bytes: &[u8]) {
        Leaf::Length(bytes.len()).encode(&mut self.gathered);
        let stream = self.stream.get_or_insert_with(|| RawHasher::new(SecretBuffer::default()));
        stream.write(&self.gathered);
        stream.write(bytes);
        self.streamed += self.gathered.len() + bytes.len();
        self.gathered.clear();
    }

    fn keep(&mut self) {
        self.kept.resize_with(self.kept.len().max(self.kept_count + 1), Default::default);
        let (begun, bytes) = &mut self.kept[self.kept_count];
        bytes.clone_from(&self.gathered);
        (*begun, self.kept_count) = (self.begun, self.kept_count + 1);
    }

    /// Whether the present section has had a leaf.
    fn is_open(&self) -> bool {
        self.streamed + self.gathered.len() > 0
    }

    fn close(&mut self) {
        if self.is_open() {
            let hash = match &mut self.stream {
                Some(stream) => {
                    stream.write(&self.gathered);
                    stream.finish()
                }
                None => XxHash3_64::oneshot(&self.gathered),
            };
            self.hashes.push(hash.to_le_bytes());
            self.sizes.push(std::mem::take(&mut self.streamed) + self.gathered.len());
            if self.stream.is_none() && self.gathered.len() >= KEPT_BYTES {
                self.keep();
            }
            self.gathered.clear();
            self.stream = None;
        }
    }
}

impl Sink for Sections {
    #[inline]
    fn begin_section(&mut self) {
        self.close();
        self.begun += 1;
    }

    #[inline(always)]
    fn leaf(&mut self, _: Path<'_>, leaf: Leaf<'_>) {
        match leaf {
            Leaf::Bytes(bytes, _) if bytes.len() >= IN_PLACE_BYTES => self.hash_in_place(bytes),
            _ => leaf.encode(&mut self.gathered),
        }
    }
}

struct Naming<'a> {
    names: &'a mut Vec<String>,
    sections: &'a mut Sections,
}

impl Sink for Naming<'_> {
    #[inline]
    fn begin_section(&mut self) {
        self.sections.begin_section();
    }

    #[inline(never)]
    fn leaf(&mut self, path: Path<'_>, leaf: Leaf<'_>) {
        if !self.sections.is_open() {
            self.names.push(path.section().to_string());
        }
        self.sections.leaf(path, leaf);
    }
}
