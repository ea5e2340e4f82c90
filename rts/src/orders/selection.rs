//! A set of unit ids, with its text form and its compact encoding.

use std::{fmt, ops::Range, str::FromStr};

use phalanx_engine::wire::read_bytes;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    bits::{BitReader, BitWriter, code_length},
    unit_id::{MAX_UNITS, UnitId},
};

const FIRST_ID_ORDER: u32 = 9;
const LENGTH_ORDER: u32 = 0;
const GAP_ORDER_BITS: u32 = 4;

/// A set of up to [`MAX_UNITS`] unit ids. It is written as text like `0-149,180`.
///
/// On the wire a run of ids takes a few bytes whatever its length, and scattered ids take a few bits each.
///
/// ```
/// use phalanx_rts::{Selection, UnitId};
///
/// let picked = Selection::new([180, 1, 0, 2].map(UnitId))?;
/// assert_eq!(picked.to_string(), "0-2,180");
/// # Ok::<(), phalanx_rts::SelectionError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// The first and last id of each run: ascending, with a gap between runs.
    runs: Vec<(u32, u32)>,
}

/// Why ids are not a [`Selection`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SelectionError {
    /// A part between commas is malformed.
    #[error("{0:?} is neither a unit id nor a rising range such as 0-149")]
    Syntax(String),
    /// There are more ids than a match can have units.
    #[error("a selection can hold at most {MAX_UNITS} units")]
    TooMany,
}

impl Selection {
    /// These ids, in any order and with any repeats.
    pub fn new(ids: impl IntoIterator<Item = UnitId>) -> Result<Self, SelectionError> {
        Self::from_runs(ids.into_iter().map(|id| (id.0, id.0)).collect())
    }

    fn from_runs(mut runs: Vec<(u32, u32)>) -> Result<Self, SelectionError> {
        runs.sort_unstable();
        runs.dedup_by(|next, run| {
            let touches = next.0 <= run.1.saturating_add(1);
            if touches {
                run.1 = run.1.max(next.1);
            }
            touches
        });
        let count: u64 = runs.iter().map(|(first, last)| u64::from(last - first) + 1).sum();
        if count > u64::from(MAX_UNITS) { Err(SelectionError::TooMany) } else { Ok(Self { runs }) }
    }

    /// The number of ids.
    pub fn len(&self) -> usize {
        self.runs.iter().map(|(first, last)| (last - first) as usize + 1).sum()
    }

    /// Whether there is no id.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// The ids in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = UnitId> {
        self.runs.iter().flat_map(|(first, last)| *first..=*last).map(UnitId)
    }

    /// The ids whose slot is below `slots`, at no cost for the others.
    pub(crate) fn below_slot(&self, slots: usize) -> impl Iterator<Item = UnitId> {
        self.runs_below_slot(slots).flatten().map(UnitId)
    }

    /// The same as runs of ids, each of one generation. Some may be empty.
    pub(crate) fn runs_below_slot(&self, slots: usize) -> impl Iterator<Item = Range<u32>> {
        self.runs.iter().flat_map(move |&(first, last)| {
            (first >> UnitId::SLOT_BITS..=last >> UnitId::SLOT_BITS).map(move |generation| {
                let base = generation << UnitId::SLOT_BITS;
                first.max(base)..last.saturating_add(1).min(base + slots as u32)
            })
        })
    }

    /// A bit for the form, the order of the gap code, the first id, then each later gap. In the form with runs, each
    /// start is followed by the run's length.
    pub(crate) fn pack(&self, out: &mut BitWriter) {
        let Some(&(first, first_end)) = self.runs.first() else { return };
        let gaps = || self.runs.windows(2).map(|pair| (pair[1].0 - pair[0].1 - 1, pair[1].1 - pair[1].0));
        let length_bits: u64 = self.runs.iter().map(|(first, last)| code_length(last - first, LENGTH_ORDER)).sum();
        let adjacent = (self.len() - self.runs.len()) as u64;
        let cost = |&(with_runs, order): &(bool, u32)| -> u64 {
            let gap_bits: u64 = gaps().map(|(gap, _)| code_length(gap - u32::from(with_runs), order)).sum();
            gap_bits + if with_runs { length_bits } else { adjacent * code_length(0, order) }
        };
        // Without gaps, a higher order can only cost more.
        let orders = if self.runs.len() == 1 { 1 } else { 1 << GAP_ORDER_BITS };
        let forms = (0..orders).flat_map(|order| [(true, order), (false, order)]);
        let (with_runs, order) = forms.min_by_key(cost).unwrap_or_default();

        out.plain(u64::from(with_runs) << GAP_ORDER_BITS | u64::from(order), 1 + GAP_ORDER_BITS);
        let later = gaps().map(|(gap, more)| (gap - u32::from(with_runs), order, more));
        for (start, start_order, more) in [(first, FIRST_ID_ORDER, first_end - first)].into_iter().chain(later) {
            out.coded(start, start_order);
            if with_runs {
                out.coded(more, LENGTH_ORDER);
            } else {
                for _ in 0..more {
                    out.coded(0, order);
                }
            }
        }
    }

    /// Reads what [`pack`](Self::pack) wrote. A selection has no length, so it takes all the remaining bits.
    pub(crate) fn unpack(mut bits: BitReader<'_>) -> Option<Self> {
        let mut runs: Vec<(u32, u32)> = Vec::new();
        if !bits.is_finished() {
            let (with_runs, order) = (bits.plain(1)? as u32, bits.plain(GAP_ORDER_BITS)? as u32);
            while !bits.is_finished() && runs.len() <= MAX_UNITS as usize {
                let first = match runs.last() {
                    Some((_, last)) => last.checked_add(1 + with_runs)?.checked_add(bits.coded(order)?)?,
                    None => bits.coded(FIRST_ID_ORDER)?,
                };
                let more = if with_runs == 1 { bits.coded(LENGTH_ORDER)? } else { 0 };
                runs.push((first, first.checked_add(more)?));
            }
        }
        runs.shrink_to_fit();
        Self::from_runs(runs).ok()
    }
}

impl Serialize for Selection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut out = BitWriter::default();
        self.pack(&mut out);
        serializer.serialize_bytes(&out.bytes)
    }
}

impl<'de> Deserialize<'de> for Selection {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_bytes(deserializer, |bytes| Self::unpack(BitReader::new(bytes)))
    }
}

impl FromStr for Selection {
    type Err = SelectionError;

    fn from_str(text: &str) -> Result<Self, SelectionError> {
        let run = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let run = first.trim().parse::<u32>().ok().zip(last.trim().parse::<u32>().ok());
            run.filter(|(first, last)| first <= last)
                .ok_or_else(|| SelectionError::Syntax(part.chars().take(40).collect()))
        };
        Self::from_runs(
            text.split(',').map(str::trim).filter(|part| !part.is_empty()).map(run).collect::<Result<_, _>>()?,
        )
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (first, last)) in self.runs.iter().enumerate() {
            write!(f, "{}{first}", if index == 0 { "" } else { "," })?;
            if last > first {
                write!(f, "-{last}")?;
            }
        }
        Ok(())
    }
}
