//! A state as postcard bytes.

use std::io::Write;

use serde::{Serialize, de::DeserializeOwned};

use super::{
    StateError,
    hash::Hasher,
    key::PathPrinter,
    leaf::{Format, Leaf, Path},
    shares::{self, Share},
    walk::{Sink, walk, walk_from, walk_inlined},
};
use crate::{Workers, wire};

impl Sink for Vec<u8> {
    fn leaf(&mut self, _: Path<'_>, leaf: Leaf<'_>) {
        leaf.encode(self);
    }
}

/// The bytes that the hash is taken over. [`wire::decode`] reads them back.
pub fn encode(state: &impl Serialize) -> Result<Vec<u8>, StateError> {
    let mut bytes = Vec::new();
    walk(state, &mut bytes).map(|()| bytes)
}

/// Like [`encode`], for a value whose paths begin with `root`.
pub(crate) fn encode_under(root: &'static str, value: &impl Serialize) -> Result<Vec<u8>, StateError> {
    let mut bytes = Vec::new();
    walk_from(Some(root), value, &mut bytes).map(|()| bytes)
}

/// Like [`encode`], for the state that this hasher has just hashed.
pub(crate) fn encode_hashed(state: &(impl Serialize + Sync), hasher: &Hasher, workers: &Workers, bytes: &mut Vec<u8>) {
    let sizes = hasher.sizes();
    bytes.resize(sizes.iter().sum(), 0);
    let mut rest = &mut bytes[..];
    let jobs = shares::divide(sizes, shares::count(sizes, workers.threads())).map(|wanted| {
        let size: usize = sizes.iter().take(wanted.end).skip(wanted.start).sum();
        (wanted, Filler { rest: rest.split_off_mut(..size).unwrap_or_default(), hasher, begun: 0 })
    });
    // The hash has walked this state already, so neither the walk nor a write can fail.
    workers.for_each(jobs, |(wanted, mut filler)| _ = walk_inlined(state, &mut Share::new(&mut filler, wanted)));
}

/// Fills a buffer of the right size. It copies the sections whose bytes the hasher has kept.
struct Filler<'a> {
    rest: &'a mut [u8],
    hasher: &'a Hasher,
    begun: usize,
}

impl Sink for Filler<'_> {
    fn begin_section(&mut self) {
        self.begun += 1;
    }

    fn has_section(&mut self) -> bool {
        self.hasher.kept(self.begun).is_some_and(|bytes| self.rest.write_all(bytes).is_ok())
    }

    #[inline(always)]
    fn leaf(&mut self, _: Path<'_>, leaf: Leaf<'_>) {
        let written = leaf.encode_into(self.rest);
        _ = self.rest.split_off_mut(..written);
    }
}

/// A copy of `state` with one raw unit added to the number at `path`, which is written as a diff prints it.
pub fn nudge<T: Serialize + DeserializeOwned>(state: &T, path: &str) -> Result<T, StateError> {
    let mut sink = FaultInjector { wanted: path, paths: PathPrinter::default(), bytes: Vec::new(), found: false };
    walk(state, &mut sink)?;
    let refuse = |cause: &str| StateError::new(path, cause);
    if !sink.found {
        return Err(refuse("is not a number in the state"));
    }
    wire::decode(&sink.bytes).map_err(|_| refuse("cannot be raised"))
}

struct FaultInjector<'a> {
    wanted: &'a str,
    paths: PathPrinter,
    bytes: Vec<u8>,
    found: bool,
}

impl Sink for FaultInjector<'_> {
    fn begin_key(&mut self) {
        self.paths.is_at_key = true;
    }

    fn leaf(&mut self, path: Path<'_>, leaf: Leaf<'_>) {
        let mut column = Vec::new();
        let rest = self.paths.print(path, leaf).and_then(|path| self.wanted.strip_prefix(&path));
        let raised = rest.and_then(|rest| match (leaf, rest) {
            (Leaf::U8(value), "") => Some(Leaf::U8(value.wrapping_add(1))),
            (Leaf::I8(value), "") => Some(Leaf::I8(value.wrapping_add(1))),
            (Leaf::Unsigned(value), "") => Some(Leaf::Unsigned(value.wrapping_add(1))),
            (Leaf::Signed(value, format), "") => Some(Leaf::Signed(value.wrapping_add(1), format)),
            (Leaf::U128(value), "") => Some(Leaf::U128(value.wrapping_add(1))),
            (Leaf::I128(value), "") => Some(Leaf::I128(value.wrapping_add(1))),
            (Leaf::Bytes(bytes, format), _) => {
                let index = rest.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?;
                column.extend(bytes);
                let width = format.and_then(Format::parse).unwrap_or(Format::BYTE).bytes;
                increment(column.chunks_exact_mut(width).nth(index)?);
                Some(Leaf::Bytes(&column, format))
            }
            _ => None,
        });
        self.found |= raised.is_some();
        raised.unwrap_or(leaf).encode(&mut self.bytes);
    }
}

fn increment(little_endian: &mut [u8]) {
    for byte in little_endian {
        *byte = byte.wrapping_add(1);
        if *byte != 0 {
            break;
        }
    }
}
