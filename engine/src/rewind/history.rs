//! Records the hitboxes of the last few turns, as the present and the changes that led to it.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{
    HistorySettings, Hitbox,
    block::{BLOCK, Block, Changes, lanes_of},
    frame::Frame,
    hitbox::{Row, Rows},
    index::Index,
};
use crate::{Column, TurnNumber, wire};

/// The hitboxes and obstacles of the last few turns. It belongs in a game's state, so that it is hashed, and survives a
/// rollback, a rejoin and a seek.
///
/// It holds the present, and for each turn what that changed: a short step for what moved, and the whole earlier hitbox
/// wherever there was a *break*. A break is a new id, outline or tag in a slot, a hitbox that comes or goes, or a
/// [`cut`](Self::cut). Nothing is interpolated across one.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, educe::Educe)]
#[educe(Clone)]
#[serde(try_from = "Stored")]
pub struct History {
    pub(super) settings: HistorySettings,
    now: TurnNumber,
    /// The newest hitboxes, padded to a whole number of blocks.
    pub(super) present: Rows,
    /// What each turn changed, newest first.
    pub(super) frames: Vec<Frame>,
    cuts: Column<u32>,
    #[serde(skip)]
    pub(super) index: Index,
}

#[derive(Deserialize)]
struct Stored {
    settings: HistorySettings,
    now: TurnNumber,
    present: Rows,
    #[serde(deserialize_with = "wire::bounded::<_, _, 255>")]
    frames: Vec<Frame>,
    cuts: Column<u32>,
}

impl TryFrom<Stored> for History {
    type Error = &'static str;

    fn try_from(Stored { settings, now, present, mut frames, cuts }: Stored) -> Result<Self, Self::Error> {
        let is_sound = present.columns_match()
            && present.len().is_multiple_of(BLOCK)
            && frames.len() <= now.min(settings.turns.into()) as usize
            && frames.iter_mut().all(|frame| frame.restore(present.len()));
        let index = is_sound.then(|| Index::new(settings.tile_shift(), &present)).ok_or("the history is damaged")?;
        for frame in frames.iter_mut() {
            frame.build_index(settings.tile_shift());
        }
        Ok(Self { settings, now, present, frames, cuts, index })
    }
}

impl History {
    /// The history before turn 0. `hitboxes` are as for [`record`](Self::record).
    pub fn new(settings: HistorySettings, hitboxes: impl IntoIterator<Item = Option<Hitbox>>) -> Self {
        let (present, frames, cuts) = Default::default();
        let index = Index::new(settings.tile_shift(), &present);
        let mut history = Self { settings, now: 0, present, frames, cuts, index };
        history.record(0, Vec::from_iter(hitboxes));
        history
    }

    /// Says that what is in this slot has jumped since the last record, however short the way.
    #[inline]
    pub fn cut(&mut self, slot: usize) {
        self.cuts.push(slot as u32);
    }

    /// Adds the moment before `next_turn`, and forgets the oldest. Call it at the end of each step.
    ///
    /// `hitboxes` has an entry for each *slot*. A thing keeps its slot while it lasts, and `None` is an empty one.
    /// Turns that were skipped count as turns in which nothing changed.
    pub fn record<I>(&mut self, next_turn: TurnNumber, hitboxes: I)
    where
        I: IntoIterator<Item = Option<Hitbox>, IntoIter: ExactSizeIterator>,
    {
        let (mut hitboxes, depth) = (hitboxes.into_iter(), next_turn.min(self.settings.turns.into()) as usize);
        for slot in self.present.len()..hitboxes.len().next_multiple_of(BLOCK) {
            self.present.put(slot, Row::EMPTY);
        }
        if self.present.len() > self.index.room() {
            self.index.rebuild(self.settings.tile_shift(), &self.present);
        }
        let passed = next_turn.saturating_sub(std::mem::replace(&mut self.now, next_turn)).max(1) as usize;
        // A history without a past still needs a frame to write to.
        self.frames.resize_with(depth.max(1), Frame::default);
        let passed = passed.min(self.frames.len());
        self.frames.rotate_right(passed);
        for frame in &mut self.frames[..passed] {
            frame.clear();
        }
        self.cuts.sort_unstable();
        let mut cuts_done = 0;
        for block in 0..self.present.len() / BLOCK {
            let cuts = self.cuts[cuts_done..].iter().take_while(|slot| **slot as usize / BLOCK == block);
            let cut = cuts.inspect(|_| cuts_done += 1).fold(0, |mask, slot| mask | 1 << (*slot as usize % BLOCK));
            self.record_block(block, &Block::gather(&mut hitboxes, self.settings.grain()), cut);
        }
        self.frames[0].build_index(self.settings.tile_shift());
        self.cuts.clear();
        self.frames.truncate(depth);
    }

    fn record_block(&mut self, block: usize, new: &Block, cut: u32) {
        let Changes { mut steps, breaks, crossings } = new.changes_from(&self.present, block, self.settings);
        for lane in lanes_of(breaks | cut | crossings) {
            let slot = block * BLOCK + lane;
            self.index.replace(slot, self.present.row(slot), new.row(lane));
            if (breaks | cut) >> lane & 1 == 1 {
                self.frames[0].add_break(slot, self.present.row(slot));
                self.present.put(slot, new.row(lane));
                (steps[0][lane], steps[1][lane]) = (0, 0);
            }
        }
        self.frames[0].add_steps(block, &steps);
        new.store_centres(&mut self.present, block);
    }

    /// The turns at whose starts it has the hitboxes. The last is the present.
    #[inline]
    pub fn turns(&self) -> RangeInclusive<TurnNumber> {
        self.now - self.frames.len() as TurnNumber..=self.now
    }
}
