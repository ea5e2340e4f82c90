//! Divides a state's sections between threads. Each walks the whole state, and passes over the others' sections.

use std::ops::Range;

use super::{
    leaf::{Leaf, Path},
    walk::Sink,
};

/// With less than this to do, a thread costs more to wake than it saves.
const LEAST_BYTES: usize = 1 << 20;

/// How many threads sections of these sizes can keep busy.
pub(super) fn count(sizes: &[usize], threads: usize) -> usize {
    if threads == 1 { 1 } else { threads.min(sizes.iter().sum::<usize>() / LEAST_BYTES).max(1) }
}

/// Runs of sections, each with about the same bytes. The last has no end, since the state may have gained a section.
pub(super) fn divide(sizes: &[usize], count: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
    let total: usize = sizes.iter().sum();
    let edge = move |share: usize| {
        let ends = sizes.iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size) + size / 2));
        if share == count { usize::MAX } else { ends.take_while(|middle| *middle < total / count * share).count() }
    };
    (0..count).map(move |share| edge(share)..edge(share + 1))
}

/// Passes on the leaves of a run of sections, without their paths.
pub(super) struct Share<'a, S> {
    sink: &'a mut S,
    wanted: Range<usize>,
    section: usize,
    is_wanted: bool,
    has_leaf: bool,
}

impl<'a, S> Share<'a, S> {
    pub fn new(sink: &'a mut S, wanted: Range<usize>) -> Self {
        Self { sink, is_wanted: wanted.contains(&0), wanted, section: 0, has_leaf: false }
    }
}

impl<S: Sink> Sink for Share<'_, S> {
    #[inline(always)]
    fn wants_paths(&self) -> bool {
        false
    }

    fn begin_section(&mut self) {
        self.section += usize::from(std::mem::take(&mut self.has_leaf));
        self.is_wanted = self.wanted.contains(&self.section);
        self.sink.begin_section();
    }

    fn has_section(&mut self) -> bool {
        self.has_leaf = self.is_wanted && self.sink.has_section();
        self.has_leaf
    }

    #[inline(always)]
    fn leaf(&mut self, path: Path<'_>, leaf: Leaf<'_>) {
        self.has_leaf = true;
        if self.is_wanted {
            self.sink.leaf(path, leaf);
        }
    }
}
