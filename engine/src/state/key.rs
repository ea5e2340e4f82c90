//! Names the entries of a map by their keys, where paths would otherwise count them.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::leaf::{Leaf, Path, Step};

/// The name by which a walk knows a [`Key`].
pub(super) const KEY: &str = "key:";

/// A text or a number as the key of a map. Paths then have `scores.red` or `kills[17]` in the place of `scores[0].value`, and
/// so a new entry does not shift the others in a diff. It has the bytes and the hash of the bare key.
///
/// ```
/// use std::collections::BTreeMap;
///
/// use phalanx_engine::state::{self, Key};
///
/// let [ours, theirs] = [3, 4].map(|score| BTreeMap::from([(Key("blue"), 1), (Key("red"), score)]));
/// assert_eq!(state::diff(&ours, &theirs, 10)?[0].to_string(), "state.red: 3 vs 4");
/// # Ok::<(), state::StateError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename = "key:")]
pub struct Key<T>(pub T);

/// Prints the paths of one walk. It must be shown every leaf, in order.
#[derive(Default)]
pub(super) struct PathPrinter {
    pub is_at_key: bool,
    /// The depth and the printed form of each key on the way to the present leaf.
    keys: Vec<(usize, String)>,
}

impl PathPrinter {
    /// Returns `None` for a leaf that has no path of its own: a key, or the number of a variant without a name.
    pub fn print(&mut self, path: Path<'_>, leaf: Leaf<'_>) -> Option<String> {
        self.keys.retain(|(depth, _)| matches!(path.0.get(*depth), Some(Step::Value(_))));
        if std::mem::take(&mut self.is_at_key)
            && let (Some(Step::Key(_)), Some(key)) = (path.0.last(), printed_key(leaf))
        {
            self.keys.push((path.0.len() - 1, key));
            return None;
        }
        let (mut text, mut printed) = (String::new(), 0);
        for (depth, key) in &self.keys {
            _ = path.write_steps(printed..*depth, &mut text).and(text.write_str(key));
            printed = depth + 1;
        }
        _ = path.write_steps(printed..path.0.len(), &mut text);
        (!matches!(leaf, Leaf::Variant(_, ""))).then_some(text)
    }
}

fn printed_key(leaf: Leaf<'_>) -> Option<String> {
    let is_word = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
    match leaf {
        Leaf::Text(text) if is_word(text) => Some(format!(".{text}")),
        Leaf::Text(text) => Some(format!("[{text:?}]")),
        Leaf::U8(number) => Some(format!("[{number}]")),
        Leaf::Unsigned(number) => Some(format!("[{number}]")),
        Leaf::Signed(number, None) => Some(format!("[{number}]")),
        _ => None,
    }
}
