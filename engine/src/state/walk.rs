//! The one traversal: a serde `Serializer` that hands each leaf and its path to a sink.

use std::{any::type_name, fmt::Display};

use serde::{
    Serialize,
    ser::{self, SerializeMap as _, SerializeSeq as _},
};

use super::{
    StateError,
    added::ABSENT,
    key::KEY,
    leaf::{FormatName, Leaf, Path, Step},
};

pub(super) trait Sink {
    /// Whether the sink reads paths, formats and keys. If not, every path is empty, also in an error, and the walk is faster.
    fn wants_paths(&self) -> bool {
        true
    }

    /// The next leaf, if there is one, is the first of a section.
    fn begin_section(&mut self) {}
    /// Whether the sink already has the whole section that has just begun, so that the walk can pass over it.
    #[inline(always)]
    fn has_section(&mut self) -> bool {
        false
    }

    /// A value of the Rust type with this name follows.
    fn begin_value(&mut self, _path: Path<'_>, _type_name: &'static str) {}
    /// The next leaf is a [`Key`](super::Key).
    fn begin_key(&mut self) {}
    fn leaf(&mut self, path: Path<'_>, leaf: Leaf<'_>);

    /// A command may hold floats, since everybody gets the same bits. Each is then one leaf.
    fn takes_floats(&self) -> bool {
        false
    }
}

/// Visits every leaf of `state`. All sinks share one copy of this code for each type of state, which keeps builds short.
pub(super) fn walk(state: &impl Serialize, sink: &mut dyn Sink) -> Result<(), StateError> {
    walk_from(None, state, sink)
}

/// Like [`walk`], with code of its own for this type of sink. It is for the walks that run all through a match.
pub(super) fn walk_inlined(state: &impl Serialize, sink: &mut impl Sink) -> Result<(), StateError> {
    walk_with(None, state, sink)
}

/// Visits every leaf of `value`, with paths that begin with `root`.
pub(super) fn walk_from(
    root: Option<&'static str>,
    value: &impl Serialize,
    sink: &mut dyn Sink,
) -> Result<(), StateError> {
    walk_with(root, value, sink)
}

fn walk_with<S: Sink + ?Sized>(
    root: Option<&'static str>,
    value: &impl Serialize,
    sink: &mut S,
) -> Result<(), StateError> {
    let path = &mut Vec::from_iter(root.map(Step::Field));
    sink.begin_section();
    // An error leaves the path as it stood, which is where the trouble is.
    let result = value.serialize(&mut Walker { path, sink, is_in_fields: true, format: None, has_ended: false });
    result.map_err(|error| {
        let is_custom = matches!(*error.0, Cause::Custom(_));
        StateError { is_custom, ..StateError::new(Path(path), error.to_string()) }
    })
}

/// Why a walk stopped. It is boxed, so that every step of a walk returns one word.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct WalkError(Box<Cause>);

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("is a float, and floats differ between machines: use `Fx` or an integer")]
    Float,
    #[error("is left out by `skip_serializing_if`, so its bytes could not be read back: remove that attribute")]
    SkippedField,
    #[error(
        "does not say how long it is: remove `#[serde(flatten)]`, or give `serialize_seq` or `serialize_map` a length"
    )]
    NoLength,
    #[error("follows an `Added` that is `None`, and could not be read back: put `Added` fields at the very end")]
    AfterTheEnd,
    #[error("cannot be written: {0}")]
    Custom(String),
}

impl Cause {
    #[cold]
    fn refuse<T>(self) -> Result<T, WalkError> {
        Err(WalkError(Box::new(self)))
    }
}

impl ser::Error for WalkError {
    fn custom<T: Display>(cause: T) -> Self {
        Self(Box::new(Cause::Custom(cause.to_string())))
    }
}

type WalkResult = Result<(), WalkError>;

struct Walker<'a, S: ?Sized> {
    path: &'a mut Vec<Step>,
    sink: &'a mut S,
    /// Whether every step so far has been a struct's field, so that the next field begins a section.
    is_in_fields: bool,
    format: FormatName,
    /// An [`Added`](super::Added) was absent, which only the end of the bytes can say.
    has_ended: bool,
}

impl<'a, S: Sink + ?Sized> Walker<'a, S> {
    #[inline(always)]
    fn leaf(&mut self, leaf: Leaf<'_>) -> WalkResult {
        if self.has_ended {
            return Cause::AfterTheEnd.refuse();
        }
        self.sink.leaf(Path(self.path), leaf);
        Ok(())
    }

    #[inline(always)]
    fn descend<T: Serialize + ?Sized>(&mut self, step: Step, value: &T) -> WalkResult {
        let is_field = matches!(step, Step::Field(_));
        if is_field && self.is_in_fields && self.passes_over_section() {
            return Ok(());
        }
        let outside = self.place();
        self.enter(step);
        self.sink.begin_value(Path(self.path), type_name::<T>());
        value.serialize(&mut *self)?;
        self.return_to(outside.0, if is_field { self.is_in_fields } else { outside.1 });
        Ok(())
    }

    /// Begins a section, and returns whether the sink has it already.
    #[inline(never)]
    fn passes_over_section(&mut self) -> bool {
        self.sink.begin_section();
        self.sink.has_section()
    }

    #[inline(always)]
    fn enter(&mut self, step: Step) {
        self.is_in_fields &= matches!(step, Step::Field(_));
        if self.sink.wants_paths() {
            self.path.push(step);
        }
    }

    /// What [`return_to`](Self::return_to) takes to come back here.
    #[inline(always)]
    fn place(&self) -> (usize, bool) {
        (self.path.len(), self.is_in_fields)
    }

    #[inline(always)]
    fn return_to(&mut self, depth: usize, is_in_fields: bool) {
        self.is_in_fields = is_in_fields;
        if self.sink.wants_paths() {
            self.path.truncate(depth);
        }
    }

    #[inline]
    fn compound(&mut self) -> Result<Compound<'_, 'a, S>, WalkError> {
        Ok(Compound { outside: self.place(), walker: self, index: 0 })
    }

    fn counted(&mut self, length: Option<usize>) -> Result<Compound<'_, 'a, S>, WalkError> {
        let Some(length) = length else { return Cause::NoLength.refuse() };
        self.leaf(Leaf::Length(length))?;
        self.compound()
    }

    /// Begins a list or a map that serde hands over whole, so that its type is known even behind a wrapper.
    #[inline]
    fn collection<I: IntoIterator>(&mut self, items: I) -> Result<(Compound<'_, 'a, S>, I::IntoIter), WalkError> {
        self.sink.begin_value(Path(self.path), type_name::<I>());
        let items = items.into_iter();
        let (least, most) = items.size_hint();
        Ok((self.counted(most.filter(|most| *most == least))?, items))
    }

    fn float(&mut self, little_endian: &[u8]) -> WalkResult {
        if self.sink.takes_floats() { self.leaf(Leaf::Float(little_endian)) } else { Cause::Float.refuse() }
    }

    fn variant(&mut self, index: u32, name: &'static str) -> Result<Compound<'_, 'a, S>, WalkError> {
        self.leaf(Leaf::Variant(index, name))?;
        let compound = self.compound()?;
        compound.walker.enter(Step::Variant(name));
        Ok(compound)
    }
}

macro_rules! leaves {
    ($($method:ident($type:ty) $leaf:expr;)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> WalkResult {
            self.leaf($leaf(value.into()))
        }
    )*};
}

impl<'w, 'a, S: Sink + ?Sized> ser::Serializer for &'w mut Walker<'a, S> {
    type Ok = ();
    type Error = WalkError;
    type SerializeSeq = Compound<'w, 'a, S>;
    type SerializeTuple = Compound<'w, 'a, S>;
    type SerializeTupleStruct = Compound<'w, 'a, S>;
    type SerializeTupleVariant = Compound<'w, 'a, S>;
    type SerializeMap = Compound<'w, 'a, S>;
    type SerializeStruct = Compound<'w, 'a, S>;
    type SerializeStructVariant = Compound<'w, 'a, S>;

    leaves! {
        serialize_bool(bool) Leaf::Bool;
        serialize_u8(u8) Leaf::U8;
        serialize_u16(u16) Leaf::Unsigned;
        serialize_u32(u32) Leaf::Unsigned;
        serialize_u64(u64) Leaf::Unsigned;
        serialize_u128(u128) Leaf::U128;
        serialize_i8(i8) Leaf::I8;
        serialize_i128(i128) Leaf::I128;
        serialize_str(&str) Leaf::Text;
    }

    fn serialize_i16(self, value: i16) -> WalkResult {
        self.serialize_i64(value.into())
    }

    #[inline(always)]
    fn serialize_i32(self, value: i32) -> WalkResult {
        self.serialize_i64(value.into())
    }

    #[inline(always)]
    fn serialize_i64(self, value: i64) -> WalkResult {
        self.leaf(Leaf::Signed(value, self.format))
    }

    #[expect(clippy::disallowed_types, reason = "this is where floats are refused")]
    fn serialize_f32(self, value: f32) -> WalkResult {
        self.float(&value.to_le_bytes())
    }

    #[expect(clippy::disallowed_types, reason = "this is where floats are refused")]
    fn serialize_f64(self, value: f64) -> WalkResult {
        self.float(&value.to_le_bytes())
    }

    fn serialize_char(self, value: char) -> WalkResult {
        self.leaf(Leaf::Text(value.encode_utf8(&mut [0; 4])))
    }

    #[inline(always)]
    fn serialize_bytes(self, bytes: &[u8]) -> WalkResult {
        self.leaf(Leaf::Bytes(bytes, self.format))
    }

    #[inline]
    fn serialize_none(self) -> WalkResult {
        self.leaf(Leaf::Present(false))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> WalkResult {
        self.leaf(Leaf::Present(true))?;
        self.descend(Step::Inside, value)
    }

    fn serialize_unit(self) -> WalkResult {
        Ok(())
    }

    fn serialize_unit_struct(self, name: &'static str) -> WalkResult {
        self.has_ended |= name == ABSENT;
        Ok(())
    }

    fn serialize_unit_variant(self, _: &'static str, index: u32, name: &'static str) -> WalkResult {
        self.leaf(Leaf::Variant(index, name))
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> WalkResult {
        if !self.sink.wants_paths() {
            self.sink.begin_value(Path(self.path), type_name::<T>());
            return value.serialize(self);
        }
        self.format = name.strip_prefix("column:").or_else(|| name.strip_prefix("fixed:"));
        if name == KEY {
            self.sink.begin_key();
        }
        self.sink.begin_value(Path(self.path), type_name::<T>());
        value.serialize(&mut *self)?;
        self.format = None;
        Ok(())
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        value: &T,
    ) -> WalkResult {
        self.leaf(Leaf::Variant(index, name))?;
        self.descend(Step::Variant(name), value)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Self::SerializeSeq, WalkError> {
        self.counted(length)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self::SerializeTuple, WalkError> {
        self.compound()
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Self::SerializeTupleStruct, WalkError> {
        self.compound()
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Self::SerializeTupleVariant, WalkError> {
        self.variant(index, name)
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Self::SerializeMap, WalkError> {
        self.counted(length)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self::SerializeStruct, WalkError> {
        self.compound()
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Self::SerializeStructVariant, WalkError> {
        self.variant(index, name)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> WalkResult {
        let (mut list, items) = self.collection(items)?;
        for item in items {
            list.serialize_element(&item)?;
        }
        ser::SerializeSeq::end(list)
    }

    #[inline]
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> WalkResult {
        let (mut map, entries) = self.collection(entries)?;
        for (key, value) in entries {
            map.serialize_entry(&key, &value)?;
        }
        ser::SerializeMap::end(map)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

struct Compound<'w, 'a, S: ?Sized> {
    walker: &'w mut Walker<'a, S>,
    /// The walker's place outside this value.
    outside: (usize, bool),
    index: usize,
}

macro_rules! compounds {
    ($($trait:ident { $($methods:tt)* })*) => {$(
        impl<S: Sink + ?Sized> ser::$trait for Compound<'_, '_, S> {
            type Ok = ();
            type Error = WalkError;

            compounds!(@ $($methods)*);

            #[inline(always)]
            fn end(self) -> WalkResult {
                self.walker.return_to(self.outside.0, self.outside.1);
                Ok(())
            }
        }
    )*};
    (@ indexed $method:ident) => {
        fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> WalkResult {
            self.index += 1;
            self.walker.descend(Step::Index(self.index - 1), value)
        }
    };
    (@ named) => {
        #[inline(always)]
        fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> WalkResult {
            self.walker.descend(Step::Field(name), value)
        }

        fn skip_field(&mut self, name: &'static str) -> WalkResult {
            self.walker.enter(Step::Field(name));
            Cause::SkippedField.refuse()
        }
    };
    (@ keyed) => {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> WalkResult {
            self.walker.descend(Step::Key(self.index), key)
        }

        fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> WalkResult {
            self.index += 1;
            self.walker.descend(Step::Value(self.index - 1), value)
        }
    };
}

compounds! {
    SerializeSeq { indexed serialize_element }
    SerializeTuple { indexed serialize_element }
    SerializeTupleStruct { indexed serialize_field }
    SerializeTupleVariant { indexed serialize_field }
    SerializeStruct { named }
    SerializeStructVariant { named }
    SerializeMap { keyed }
}
