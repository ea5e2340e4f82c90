//! Reads and writes structs whose fields depend on the revision.
//!
//! A `World` and a `Setup` begin with their revision, and hand it down to the structs inside them. A field that is
//! newer than that leaves no byte, so old hashes, snapshots and match ids stay the same. It reads as its default, and
//! must keep that value throughout a match of the older revision.

use std::{collections::BTreeMap, fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeOwned, DeserializeSeed},
};

/// In the place of a revision: the value is stored outside a `Setup`, as a game that wraps the RTS may do.
pub(crate) const ALONE: u32 = 0;

pub(crate) fn is_set<T: Default + PartialEq>(field: &T) -> bool {
    *field != T::default()
}

/// A way to store a value of type `T` in a given revision.
pub(crate) trait Layout<T> {
    fn write<S: Serializer>(value: &T, revision: u32, serializer: S) -> Result<S::Ok, S::Error>;

    fn read<'de, D: Deserializer<'de>>(revision: u32, deserializer: D) -> Result<T, D::Error>;

    /// The revision of the fields that follow this one.
    fn revision_after(_value: &T, revision: u32) -> u32 {
        revision
    }
}

/// A value that is the same in every revision.
pub(crate) struct Plain;
/// The number that sets the revision for the rest of its struct.
pub(crate) struct Revision;
/// A struct that is declared with [`revised!`].
pub(crate) struct Nested;
/// An `Option` of a value with the layout `L`.
pub(crate) struct Maybe<L>(PhantomData<L>);
/// A list of at most `MOST` values with the layout `L`.
pub(crate) struct List<L, const MOST: usize = { usize::MAX }>(PhantomData<L>);

/// A map from numbers to values with the layout `L`.
pub(crate) struct Keyed<L>(PhantomData<L>);

/// A value, to be written in the layout `L` of a revision.
pub(crate) struct Writer<'a, L, T>(pub &'a T, pub u32, pub PhantomData<L>);
/// Reads a `T` in the layout `L` of a revision.
pub(crate) struct Reader<L, T>(pub u32, pub PhantomData<(L, T)>);

impl<L: Layout<T>, T> Serialize for Writer<'_, L, T> {
    #[inline(always)]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        L::write(self.0, self.1, serializer)
    }
}

impl<'de, L: Layout<T>, T> DeserializeSeed<'de> for Reader<L, T> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        L::read(self.0, deserializer)
    }
}

impl<T: Serialize + DeserializeOwned> Layout<T> for Plain {
    #[inline(always)]
    fn write<S: Serializer>(value: &T, _: u32, serializer: S) -> Result<S::Ok, S::Error> {
        value.serialize(serializer)
    }

    fn read<'de, D: Deserializer<'de>>(_: u32, deserializer: D) -> Result<T, D::Error> {
        T::deserialize(deserializer)
    }
}

impl Layout<u32> for Revision {
    fn write<S: Serializer>(value: &u32, _: u32, serializer: S) -> Result<S::Ok, S::Error> {
        value.serialize(serializer)
    }

    fn read<'de, D: Deserializer<'de>>(_: u32, deserializer: D) -> Result<u32, D::Error> {
        u32::deserialize(deserializer)
    }

    fn revision_after(value: &u32, _: u32) -> u32 {
        *value
    }
}

impl<L: Layout<T>, T> Layout<Option<T>> for Maybe<L> {
    #[inline]
    fn write<S: Serializer>(value: &Option<T>, revision: u32, serializer: S) -> Result<S::Ok, S::Error> {
        value.as_ref().map(|value| Writer::<L, T>(value, revision, PhantomData)).serialize(serializer)
    }

    fn read<'de, D: Deserializer<'de>>(revision: u32, deserializer: D) -> Result<Option<T>, D::Error> {
        deserializer.deserialize_option(Reader::<Self, Option<T>>(revision, PhantomData))
    }
}

impl<'de, L: Layout<T>, T> de::Visitor<'de> for Reader<Maybe<L>, Option<T>> {
    type Value = Option<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an option")
    }

    fn visit_none<E>(self) -> Result<Option<T>, E> {
        Ok(None)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<T>, D::Error> {
        L::read(self.0, deserializer).map(Some)
    }
}

impl<L: Layout<T>, T, const MOST: usize> Layout<Vec<T>> for List<L, MOST> {
    #[inline]
    fn write<S: Serializer>(values: &Vec<T>, revision: u32, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(values.iter().map(|value| Writer::<L, T>(value, revision, PhantomData)))
    }

    fn read<'de, D: Deserializer<'de>>(revision: u32, deserializer: D) -> Result<Vec<T>, D::Error> {
        deserializer.deserialize_seq(Reader::<Self, Vec<T>>(revision, PhantomData))
    }
}

impl<'de, L: Layout<T>, T, const MOST: usize> de::Visitor<'de> for Reader<List<L, MOST>, Vec<T>> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of at most {MOST} items")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
        let mut values = Vec::new();
        while let Some(value) = items.next_element_seed(Reader::<L, T>(self.0, PhantomData))? {
            if values.len() == MOST {
                return Err(de::Error::invalid_length(MOST.saturating_add(1), &self));
            }
            values.push(value);
        }
        Ok(values)
    }
}

impl<L: Layout<T>, T> Layout<BTreeMap<u32, T>> for Keyed<L> {
    fn write<S: Serializer>(values: &BTreeMap<u32, T>, revision: u32, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(values.iter().map(|(key, value)| (key, Writer::<L, T>(value, revision, PhantomData))))
    }

    fn read<'de, D: Deserializer<'de>>(revision: u32, deserializer: D) -> Result<BTreeMap<u32, T>, D::Error> {
        deserializer.deserialize_map(Reader::<Self, BTreeMap<u32, T>>(revision, PhantomData))
    }
}

impl<'de, L: Layout<T>, T> de::Visitor<'de> for Reader<Keyed<L>, BTreeMap<u32, T>> {
    type Value = BTreeMap<u32, T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut values = BTreeMap::new();
        while let Some(key) = entries.next_key()? {
            values.insert(key, entries.next_value_seed(Reader::<L, T>(self.0, PhantomData))?);
        }
        Ok(values)
    }
}

/// Implements [`Nested`] and serde's traits for a struct. It takes the fields in their stored order, each with its
/// layout unless that is [`Plain`]. On its own, a struct without a [`Revision`] has the newest layout.
///
/// ```text
/// revised!(Group { owner, route: Maybe<Nested> } since 2 { errand });
/// ```
///
/// The clause `then FUNCTION` completes or refuses a value that has been read.
///
/// A public struct ends with `marked TYPE = VALUE`, a value that its first field never has. On its own it then keeps the
/// oldest layout unless a newer field is set. If one is, the mark comes first, and then the newest layout.
macro_rules! revised {
    (@layout) => { $crate::revision::layout::Plain };
    (@layout $layout:ty) => { $layout };
    (
        $name:ident { $($field:ident $(: $layout:ty)?),* $(,)? }
        $(since $first:literal { $($new:ident $(: $new_layout:ty)?),* $(,)? })*
        $(then $complete:path)?
        $(, marked $mark_type:ty = $mark:expr)?
    ) => {
        const _: () = {
            use std::marker::PhantomData;

            use serde::{de, ser::SerializeStruct};
            use $crate::revision::{
                NEWEST_REVISION,
                layout::{ALONE, Layout, Nested, Reader, Writer, is_set},
            };

            const FIELDS: &[&str] = &[$(stringify!($field),)* $($(stringify!($new),)*)*];
            const IS_MARKED: bool = !<[&str]>::is_empty(&[$(stringify!($mark))?]);

            fn is_mark(_field: &dyn std::any::Any) -> bool {
                false $(|| _field.downcast_ref::<$mark_type>() == Some(&$mark))?
            }

            fn own_revision(is_human_readable: bool) -> u32 {
                if IS_MARKED && !is_human_readable { ALONE } else { NEWEST_REVISION }
            }

            impl Layout<$name> for Nested {
                fn write<S: serde::Serializer>(value: &$name, mut revision: u32, out: S) -> Result<S::Ok, S::Error> {
                    if IS_MARKED && revision == ALONE && (false $($(|| is_set(&value.$new))*)*) {
                        let newest = Writer::<Nested, _>(value, NEWEST_REVISION, PhantomData);
                        return serde::Serialize::serialize(&($(<$mark_type>::from($mark),)? newest,), out);
                    }
                    $(revision = <revised!(@layout $($layout)?) as Layout<_>>::revision_after(&value.$field, revision);)*
                    let count = FIELDS.len() $($(- usize::from(revision < $first) * [stringify!($new)].len())*)*;
                    let mut out = out.serialize_struct(stringify!($name), count)?;
                    $(
                        let field = Writer::<revised!(@layout $($layout)?), _>(&value.$field, revision, PhantomData);
                        out.serialize_field(stringify!($field), &field)?;
                    )*
                    $(if revision >= $first {$(
                        let field = Writer::<revised!(@layout $($new_layout)?), _>(&value.$new, revision, PhantomData);
                        out.serialize_field(stringify!($new), &field)?;
                    )*})*
                    out.end()
                }

                fn read<'de, D: de::Deserializer<'de>>(revision: u32, input: D) -> Result<$name, D::Error> {
                    let visitor = Reader::<Nested, $name>(revision, PhantomData);
                    let value = input.deserialize_struct(stringify!($name), FIELDS, visitor);
                    value$(.and_then(|value| $complete(value).map_err(de::Error::custom)))?
                }
            }

            impl<'de> de::Visitor<'de> for Reader<Nested, $name> {
                type Value = $name;

                fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    f.write_str(concat!("struct ", stringify!($name)))
                }

                fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut input: A) -> Result<$name, A::Error> {
                    let missing = <A::Error as de::Error>::missing_field;
                    $(
                        let reader = Reader::<revised!(@layout $($layout)?), _>(self.0, PhantomData);
                        let $field = input.next_element_seed(reader)?.ok_or_else(|| missing(stringify!($field)))?;
                        if self.0 == ALONE && stringify!($field) == FIELDS[0] && is_mark(&$field) {
                            let newest = input.next_element_seed(Self(NEWEST_REVISION, PhantomData))?;
                            return newest.ok_or_else(|| missing(FIELDS[0]));
                        }
                        self.0 = <revised!(@layout $($layout)?) as Layout<_>>::revision_after(&$field, self.0);
                    )*
                    $($(
                        let reader = Reader::<revised!(@layout $($new_layout)?), _>(self.0, PhantomData);
                        let $new = if self.0 >= $first {
                            input.next_element_seed(reader)?.ok_or_else(|| missing(stringify!($new)))?
                        } else {
                            Default::default()
                        };
                    )*)*
                    Ok($name { $($field,)* $($($new,)*)* })
                }

                // A format that names its fields shows by itself which are there.
                fn visit_map<A: de::MapAccess<'de>>(self, mut input: A) -> Result<$name, A::Error> {
                    $(let mut $field = None;)*
                    $($(let mut $new = Default::default();)*)*
                    while let Some(key) = input.next_key::<String>()? {
                        match &*key {
                            $(stringify!($field) => {
                                let reader = Reader::<revised!(@layout $($layout)?), _>(self.0, PhantomData);
                                $field = Some(input.next_value_seed(reader)?);
                            })*
                            $($(stringify!($new) => {
                                let reader = Reader::<revised!(@layout $($new_layout)?), _>(self.0, PhantomData);
                                $new = input.next_value_seed(reader)?;
                            })*)*
                            _ => drop(input.next_value::<de::IgnoredAny>()?),
                        }
                    }
                    $(let $field = match $field {
                        Some(value) => value,
                        None => $crate::revision::layout::absent::<revised!(@layout $($layout)?), _, _>(stringify!($field))?,
                    };)*
                    Ok($name { $($field,)* $($($new,)*)* })
                }
            }

            impl serde::Serialize for $name {
                fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    <Nested as Layout<Self>>::write(self, own_revision(serializer.is_human_readable()), serializer)
                }
            }

            impl<'de> serde::Deserialize<'de> for $name {
                fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    <Nested as Layout<Self>>::read(own_revision(deserializer.is_human_readable()), deserializer)
                }
            }
        };
    };
}

pub(crate) use revised;

/// The value of a field that a format with names has left out. Only an `Option` has one, as in serde's own derive.
pub(crate) fn absent<L: Layout<T>, T, E: de::Error>(field: &'static str) -> Result<T, E> {
    L::read(0, de::value::UnitDeserializer::<E>::new()).map_err(|_| E::missing_field(field))
}
