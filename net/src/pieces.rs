//! Setups, snapshots and history travel as pieces, each compressed on its own. Other messages can pass between them,
//! and no step takes long or trusts a length.

use std::sync::Arc;

use miniz_oxide::{deflate::compress_to_vec, inflate::decompress_to_vec_with_limit};

use crate::MAX_STATE_BYTES;

pub(crate) const PIECE_BYTES: usize = 16 << 10;
const LEVEL: u8 = 3;
const PIECE_OVERHEAD: usize = 64;

/// The compressed pieces of one transfer, shared by all who are sent it.
pub(crate) type Pieces = Arc<[Box<[u8]>]>;

/// What a compressed piece counts for in a limit. It is more than its bytes, so that empty pieces are not free.
pub(crate) fn counted_size(packed: &[u8]) -> usize {
    packed.len() + PIECE_OVERHEAD
}

/// Compresses one piece.
pub(crate) fn pack(piece: &[u8]) -> Box<[u8]> {
    compress_to_vec(piece, LEVEL).into()
}

/// Cuts the bytes into pieces, and compresses each.
pub(crate) fn pack_all(bytes: &[u8]) -> Vec<Box<[u8]>> {
    bytes.chunks(PIECE_BYTES).map(pack).collect()
}

/// Decompresses pieces and joins them. After a bad piece it keeps nothing until the transfer ends.
#[derive(Default)]
pub(crate) struct Assembler {
    bytes: Vec<u8>,
    has_bad_piece: bool,
}

impl Assembler {
    pub fn add(&mut self, packed: &[u8]) {
        match decompress_to_vec_with_limit(packed, PIECE_BYTES) {
            Ok(piece) if !self.has_bad_piece && self.bytes.len() + piece.len() <= MAX_STATE_BYTES => {
                self.bytes.extend(piece)
            }
            _ => *self = Self { bytes: Vec::new(), has_bad_piece: true },
        }
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Ends a transfer, and returns its bytes unless a piece was bad.
    pub fn take(&mut self) -> Option<Vec<u8>> {
        let Self { bytes, has_bad_piece } = std::mem::take(self);
        (!has_bad_piece).then_some(bytes)
    }
}

/// Undoes [`pack_all`], for pieces that this process made.
pub(crate) fn unpack_all(pieces: &[Box<[u8]>]) -> Vec<u8> {
    let mut assembler = Assembler::default();
    for piece in pieces {
        assembler.add(piece);
    }
    assembler.take().unwrap_or_default()
}
