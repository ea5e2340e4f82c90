//! A real value for samples to follow, so that a field which refuses made-up input does not hide those after it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    super::{
        encode,
        leaf::{Leaf, Step},
    },
    blame,
    subject::Subject,
};

/// Every sample repeats the model, so a larger value keeps only the first entry of each list and map.
const MAX_WHOLE_BYTES: usize = 2 << 10;

/// The bytes of a value's leaves, by their paths.
#[derive(Default)]
pub(super) struct Model {
    leaves: BTreeMap<Vec<Step>, Vec<u8>>,
    pub is_cut: bool,
}

impl Model {
    pub fn of(subject: Subject, value: &impl Serialize) -> Self {
        let is_cut = encode(value).is_ok_and(|bytes| bytes.len() > MAX_WHOLE_BYTES);
        let (mut leaves, mut lists) = (BTreeMap::new(), Vec::<Vec<Step>>::new());
        // The leaves before a fault lead the samples to it.
        _ = blame::inspect(subject, value, |path, mut leaf| {
            while lists.pop_if(|list| !path.0.starts_with(list)).is_some() {}
            let entry = lists.last().and_then(|list| path.0.get(list.len()));
            match (entry, leaf) {
                (Some(Step::Index(1..) | Step::Key(1..) | Step::Value(1..)), _) => return,
                (_, Leaf::Bytes(bytes, _)) if bytes.len() > MAX_WHOLE_BYTES => return,
                (_, Leaf::Length(2..)) if is_cut => {
                    lists.push(path.0.to_vec());
                    leaf = Leaf::Length(1);
                }
                _ => {}
            }
            leaf.encode(leaves.entry(path.0.to_vec()).or_default());
        });
        Self { leaves, is_cut }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Vec<Step>> {
        self.leaves.keys()
    }

    pub fn leaf<'a, T: Deserialize<'a>>(&'a self, path: &[Step]) -> Option<T> {
        postcard::from_bytes(self.leaves.get(path)?).ok()
    }
}
