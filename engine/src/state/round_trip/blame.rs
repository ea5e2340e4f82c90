//! Finds the part of a value that does not read back.

use serde::{Serialize, de::DeserializeOwned};

use super::{
    super::{
        StateError,
        leaf::{Leaf, Path, Step},
        walk::{Sink, walk_from},
    },
    cause,
    sampler::LeafTrace,
    subject::Subject,
};

/// How the names of some types begin, and what keeps each out of a state. This only finds a fault sooner, so a name
/// that changes with a library or with Rust does no harm: the check of the bytes and the sync test stand behind it.
const UNFIT_FOR_A_STATE: [(&str, &str); 7] = [
    ("std::collections::hash::map::HashMap<", cause::UNORDERED),
    ("std::collections::hash::set::HashSet<", cause::UNORDERED),
    ("hashbrown::", cause::UNORDERED),
    ("slab::Slab<", cause::FREE_LIST),
    ("slotmap::basic::SlotMap<", cause::FREE_LIST),
    ("slotmap::dense::DenseSlotMap<", cause::FREE_LIST),
    ("slotmap::hop::HopSlotMap<", cause::FREE_LIST),
];
const UNFIT_FOR_A_COMMAND: [(&str, &str); 1] = [("phalanx_engine::state::added::Added<", cause::ADDED_TO_COMMAND)];

/// Hands each leaf to a function, and notes the first value whose type is unfit.
struct Inspector<F> {
    subject: Subject,
    on_leaf: F,
    unfit: Option<StateError>,
}

impl<F: FnMut(Path<'_>, Leaf<'_>)> Sink for Inspector<F> {
    fn takes_floats(&self) -> bool {
        self.subject == Subject::Command
    }

    fn begin_value(&mut self, path: Path<'_>, type_name: &'static str) {
        let unfit: &[_] = match self.subject {
            Subject::State => &UNFIT_FOR_A_STATE,
            Subject::Command => &UNFIT_FOR_A_COMMAND,
            Subject::Setup => &[],
        };
        let type_name = type_name.trim_start_matches('&');
        if let Some((_, cause)) = unfit.iter().find(|(start, _)| type_name.starts_with(start)) {
            self.unfit.get_or_insert_with(|| StateError::new(path, format!("(`{type_name}`) {cause}")));
        }
    }

    fn leaf(&mut self, path: Path<'_>, leaf: Leaf<'_>) {
        (self.on_leaf)(path, leaf);
    }
}

/// Refuses what shows while a value is written.
pub(super) fn inspect(
    subject: Subject,
    value: &impl Serialize,
    on_leaf: impl FnMut(Path<'_>, Leaf<'_>),
) -> Result<(), StateError> {
    let mut inspector = Inspector { subject, on_leaf, unfit: None };
    walk_from(subject.root(), value, &mut inspector)?;
    inspector.unfit.map_or(Ok(()), Err)
}

/// Refuses a state that holds a type which is known to lose something on the way.
pub(super) fn check_parts(state: &impl Serialize) -> Result<(), StateError> {
    /// It runs during a match, so it keeps no paths, and compares only constants.
    struct Scout(bool);

    impl Sink for Scout {
        const WANTS_PATHS: bool = false;

        #[inline(always)]
        fn begin_value(&mut self, _: Path<'_>, type_name: &'static str) {
            let mut name = type_name.as_bytes();
            while let [b'&', rest @ ..] = name {
                name = rest;
            }
            for (start, _) in UNFIT_FOR_A_STATE {
                self.0 |= name.starts_with(start.as_bytes());
            }
        }

        #[inline(always)]
        fn leaf(&mut self, _: Path<'_>, _: Leaf<'_>) {}
    }

    let mut scout = Scout(false);
    if walk_from(None, state, &mut scout).is_ok() && !scout.0 {
        Ok(())
    } else {
        inspect(Subject::State, state, |_, _| {})
    }
}

/// Blames the leaf that holds this byte of the value, or the last one.
pub(super) fn at_byte(subject: Subject, value: &impl Serialize, offset: usize, cause: &str) -> StateError {
    let (mut bytes, mut blamed) = (Vec::new(), Vec::from_iter(subject.root().map(Step::Field)));
    let inspected = inspect(subject, value, |path, leaf| {
        if bytes.len() <= offset {
            path.0.clone_into(&mut blamed);
            leaf.encode(&mut bytes);
        }
    });
    inspected.err().unwrap_or_else(|| StateError::new(Path(&blamed), cause))
}

/// Blames the first leaf that differs between a value's bytes and those of what was read back from them.
pub(super) fn changed(subject: Subject, value: &impl Serialize, bytes: &[u8], again: &[u8]) -> StateError {
    let same = bytes.iter().zip(again).take_while(|(first, second)| first == second).count();
    at_byte(subject, value, same, cause::CHANGED)
}

/// Blames the place at which reading `bytes`, which are those of `value`, goes wrong.
pub(super) fn unreadable<T: Serialize + DeserializeOwned>(subject: Subject, value: &T, bytes: &[u8]) -> StateError {
    let mut reader = postcard::Deserializer::from_bytes(bytes);
    let result = T::deserialize(&mut reader).map(drop);
    let read = bytes.len() - reader.finalize().map_or(0, <[u8]>::len);
    match result {
        Ok(()) => at_byte(subject, value, read, cause::NEVER_READ),
        Err(postcard::Error::WontImplement) => at_byte(subject, value, read, cause::NEEDS_NAMES),
        Err(_) => at_byte(subject, value, read.saturating_sub(1), cause::REFUSED),
    }
}

/// Compares what a sample writes with what was read to make it. That names a field which only one side has.
pub(super) fn asymmetry(subject: Subject, sample: &impl Serialize, read: &[LeafTrace]) -> Option<StateError> {
    let mut written: Vec<LeafTrace> = Vec::new();
    let trace = |path: Path<'_>, leaf: Leaf<'_>| {
        written.push((path.0.to_vec(), if let Leaf::Variant(index, _) = leaf { Some(index) } else { None }));
    };
    inspect(subject, sample, trace).ok()?;
    let index = (0..read.len().max(written.len())).find(|index| read.get(*index) != written.get(*index))?;
    let lacks = |traces: &[LeafTrace], (path, _): &LeafTrace| traces.iter().all(|(other, _)| other != path);
    let ((path, _), cause) = match (read.get(index), written.get(index)) {
        (Some(read), _) if lacks(&written, read) => (read, cause::NEVER_WRITTEN),
        (_, Some(written)) if lacks(read, written) => (written, cause::NEVER_READ),
        (Some((_, Some(_))), Some(written @ (_, Some(_)))) => (written, cause::OTHER_VARIANT),
        _ => return None,
    };
    Some(StateError::new(Path(path), cause))
}
