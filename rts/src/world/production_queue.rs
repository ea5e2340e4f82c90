//! The state of one building's production: its queue and its rally point.

use phalanx_engine::Column;

use crate::{
    orders::Point,
    revision::revised,
    rules::{Product, ResearchId, UnitTypeId},
};

/// The most entries in one building's queue.
pub const MAX_PRODUCTION_QUEUE: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ProductionQueue {
    /// The ids of what it will make, in order. The progress on the first is in the building's `work` column.
    queue: Column<u8>,
    pub rally: Option<Point>,
    /// A bit for each entry that is research, and not a unit.
    research: u32,
}

revised!(ProductionQueue { queue, rally } since 2 { research });

impl ProductionQueue {
    pub fn len(&self) -> usize {
        self.queue.len()
    }

    pub fn products(&self) -> impl Iterator<Item = Product> + Clone {
        (0..u32::BITS).zip(self.queue.iter()).map(|(index, id)| match self.research >> index & 1 {
            0 => Product::Unit(UnitTypeId(*id)),
            _ => Product::Research(ResearchId(*id)),
        })
    }

    /// The queue must have room.
    pub fn push(&mut self, product: Product) {
        let (Product::Unit(UnitTypeId(id)) | Product::Research(ResearchId(id))) = product;
        self.research |= u32::from(matches!(product, Product::Research(_))) << self.queue.len();
        self.queue.push(id);
    }

    pub fn remove(&mut self, index: usize) -> Option<Product> {
        let (product, before) = (self.products().nth(index)?, (1 << index) - 1);
        self.queue.remove(index);
        self.research = self.research & before | self.research >> 1 & !before;
        Some(product)
    }

    pub fn is_valid(&self) -> bool {
        self.len() <= MAX_PRODUCTION_QUEUE && u64::from(self.research) >> self.len() == 0
    }
}
