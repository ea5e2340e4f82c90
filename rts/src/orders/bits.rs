//! Exponential-Golomb codes, packed from each byte's highest bit down.

/// The bits that `value` takes in the code of this order.
pub(crate) fn code_length(value: u32, order: u32) -> u64 {
    u64::from(2 * (u64::from(value) + (1 << order)).ilog2() - order + 1)
}

#[derive(Default)]
pub(crate) struct BitWriter {
    pub bytes: Vec<u8>,
    written: usize,
}

impl BitWriter {
    pub fn plain(&mut self, value: u64, mut width: u32) {
        while width > 0 {
            let used = (self.written % 8) as u32;
            if used == 0 {
                self.bytes.push(0);
            }
            let count = width.min(8 - used);
            width -= count;
            self.bytes[self.written / 8] |= ((value >> width) as u8) << (8 - count) >> used;
            self.written += count as usize;
        }
    }

    pub fn coded(&mut self, value: u32, order: u32) {
        let raised = u64::from(value) + (1 << order);
        self.plain(0, raised.ilog2() - order);
        self.plain(raised, raised.ilog2() + 1);
    }
}

pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    read: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, read: 0 }
    }

    pub fn plain(&mut self, width: u32) -> Option<u64> {
        (0..width).try_fold(0, |value, _| {
            let bit = self.bytes.get(self.read / 8)? >> (7 - self.read % 8) & 1;
            self.read += 1;
            Some(value << 1 | u64::from(bit))
        })
    }

    pub fn coded(&mut self, order: u32) -> Option<u32> {
        let mut width = order;
        while self.plain(1)? == 0 {
            width += 1;
            if width > 32 {
                return None;
            }
        }
        ((1 << width | self.plain(width)?) - (1 << order)).try_into().ok()
    }

    /// Whether nothing is left but the zeros that fill the last byte. Every code holds a 1, so they are never one.
    pub fn is_finished(&self) -> bool {
        match self.bytes.get(self.read / 8..) {
            Some([last]) => !self.read.is_multiple_of(8) && last << (self.read % 8) == 0,
            rest => rest.is_none_or(<[u8]>::is_empty),
        }
    }
}
