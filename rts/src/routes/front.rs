//! The cells that a wave has met on uneven ground, in about the order of the times at which it will get there.

/// Times within this of each other count as equal.
const BUCKET_TIME: u32 = 32;
/// Together the buckets span more than the time for the slowest cell.
const BUCKETS: u32 = 64;
const NO_CELL: u32 = u32::MAX;

/// A ring of queues, which is several times as fast as a heap.
#[derive(Clone)]
pub(super) struct Front {
    /// The first and the last cell of each bucket.
    ends: [[u32; 2]; BUCKETS as usize],
    /// For each cell, the one behind it in its bucket.
    behind: Vec<u32>,
    /// The number of the earliest bucket, before it is wrapped round the ring.
    now: u32,
}

impl Front {
    pub fn new(cells: usize) -> Self {
        Self { ends: [[NO_CELL; 2]; BUCKETS as usize], behind: vec![0; cells], now: 0 }
    }

    /// A cell can be pushed only once.
    #[inline]
    pub fn push(&mut self, cell: u32, due: u32) {
        let number = (due / BUCKET_TIME).clamp(self.now, self.now + BUCKETS - 1);
        let [first, last] = &mut self.ends[(number % BUCKETS) as usize];
        *if *first == NO_CELL { first } else { &mut self.behind[*last as usize] } = cell;
        (*last, self.behind[cell as usize]) = (cell, NO_CELL);
    }

    /// It must not be empty.
    #[inline]
    pub fn pop(&mut self) -> u32 {
        loop {
            let [first, _] = &mut self.ends[(self.now % BUCKETS) as usize];
            if *first != NO_CELL {
                return std::mem::replace(first, self.behind[*first as usize]);
            }
            self.now += 1;
        }
    }
}
