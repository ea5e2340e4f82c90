//! Tells fields and variants from their aliases, which serde lists among them.

use std::{any::type_name, mem::discriminant};

use serde::de::{
    Deserialize, DeserializeSeed, Error, MapAccess, Visitor,
    value::{self, StrDeserializer},
};

pub(super) type Names = &'static [&'static str];

/// For a list without aliases.
pub(super) fn one_each(names: Names) -> Vec<Names> {
    names.chunks(1).collect()
}

/// The names of each field or variant. `K` is what the type reads a name as, which serde's derive makes an enum.
pub(super) fn grouped<'de, K: Deserialize<'de>>(names: Names) -> Vec<Names> {
    if !type_name::<K>().ends_with("::__Field") {
        return one_each(names);
    }
    let meaning = |name| K::deserialize(StrDeserializer::<value::Error>::new(name)).ok().map(|it| discriminant(&it));
    names.chunk_by(|first, second| meaning(first) == meaning(second)).collect()
}

pub(super) fn may_have_aliases<V>(names: Names) -> bool {
    names.len() > 1 && type_name::<V>().contains("::__Visitor")
}

/// The names of each field. A struct shows its type of key only to a map, so this uses the visitor up.
pub(super) fn of_fields<'de>(names: Names, visitor: impl Visitor<'de>) -> Vec<Names> {
    let mut groups = one_each(names);
    _ = visitor.visit_map(Probe { names, groups: &mut groups });
    groups
}

struct Probe<'a> {
    names: Names,
    groups: &'a mut Vec<Names>,
}

impl<'de> MapAccess<'de> for Probe<'_> {
    type Error = value::Error;

    fn next_key<K: Deserialize<'de>>(&mut self) -> Result<Option<K>, value::Error> {
        *self.groups = grouped::<K>(self.names);
        Err(Error::custom("no keys"))
    }

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, _: S) -> Result<Option<S::Value>, value::Error> {
        Err(Error::custom("no keys"))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, _: S) -> Result<S::Value, value::Error> {
        Err(Error::custom("no values"))
    }
}
