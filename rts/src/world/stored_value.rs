//! The values that the logic can remember, and their bytes.
//!
//! The commonest variants have empty names, so that a diff prints `logic.scores[1]: 4 vs 5`.

use std::fmt;

use phalanx_engine::{
    Column,
    math::{Fx, Vec2},
    state::Key,
};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeSeed, VariantAccess},
};

use super::region::Region;

/// The most lists and maps inside each other.
pub(crate) const MAX_NESTING: u32 = 16;
/// The most entries in one value, counting those of the lists and maps inside it. A record has as many keys at most.
pub(crate) const MAX_ITEMS: usize = 4096;
/// Text counts as one more value for each so many bytes, and a group for each so many bytes of ids.
const BYTES_PER_VALUE: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Value {
    #[serde(rename = "()")]
    Nothing,
    #[serde(rename = "")]
    Bool(bool),
    #[serde(rename = "")]
    Int(i64),
    #[serde(rename = "")]
    Text(String),
    #[serde(rename = "")]
    List(Vec<Value>),
    #[serde(rename = "")]
    Map(Record),
    Fx(Fx),
    Point(Vec2),
    Area(Box<Region>),
    Player(u8),
    Unit(u32),
    Group(Column<u32>),
}

const VARIANTS: &[&str] =
    &["nothing", "bool", "int", "text", "list", "map", "fx", "point", "area", "player", "unit", "group"];

/// Values by ascending keys. There may be one for each unit, and a `BTreeMap` would take ten times the memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Record(pub Vec<(String, Value)>);

/// How many values a key or a text counts as, beyond the one that holds it.
pub(crate) fn size_of_text(text: &str) -> usize {
    text.len() / BYTES_PER_VALUE
}

impl Value {
    /// How many values it counts as in the store's limit.
    pub fn size(&self) -> usize {
        1 + match self {
            Self::Text(text) => size_of_text(text),
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Map(record) => record.size(),
            Self::Group(ids) => ids.len() * size_of::<u32>() / BYTES_PER_VALUE,
            _ => 0,
        }
    }
}

impl Record {
    pub fn size(&self) -> usize {
        self.0.iter().map(|(key, value)| size_of_text(key) + value.size()).sum()
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (Key(key), value)))
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ValueReader(MAX_NESTING).deserialize(deserializer)
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        RecordReader(MAX_NESTING).deserialize(deserializer)
    }
}

// Each reader knows how many more levels its values may have, or a few bytes could overflow the stack.
struct ValueReader(u32);
struct ListReader(u32);
struct RecordReader(u32);

impl<'de> DeserializeSeed<'de> for ValueReader {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_enum("Value", VARIANTS, self)
    }
}

impl<'de> de::Visitor<'de> for ValueReader {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value of the logic")
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, input: A) -> Result<Value, A::Error> {
        let deeper =
            || self.0.checked_sub(1).ok_or_else(|| de::Error::custom("a value of the logic is nested too deeply"));
        let (index, content) = input.variant::<u32>()?;
        match index {
            0 => content.unit_variant().map(|()| Value::Nothing),
            1 => content.newtype_variant().map(Value::Bool),
            2 => content.newtype_variant().map(Value::Int),
            3 => content.newtype_variant().map(Value::Text),
            4 => content.newtype_variant_seed(ListReader(deeper()?)).map(Value::List),
            5 => content.newtype_variant_seed(RecordReader(deeper()?)).map(Value::Map),
            6 => content.newtype_variant().map(Value::Fx),
            7 => content.newtype_variant().map(Value::Point),
            8 => content.newtype_variant().map(Value::Area),
            9 => content.newtype_variant().map(Value::Player),
            10 => content.newtype_variant().map(Value::Unit),
            11 => content.newtype_variant().map(Value::Group),
            _ => Err(de::Error::invalid_value(de::Unexpected::Unsigned(index.into()), &self)),
        }
    }
}

impl<'de> DeserializeSeed<'de> for ListReader {
    type Value = Vec<Value>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<Value>, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> de::Visitor<'de> for ListReader {
    type Value = Vec<Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of at most {MAX_ITEMS} values")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut input: A) -> Result<Vec<Value>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = input.next_element_seed(ValueReader(self.0))? {
            if items.len() == MAX_ITEMS {
                return Err(de::Error::invalid_length(MAX_ITEMS + 1, &self));
            }
            items.push(item);
        }
        Ok(items)
    }
}

impl<'de> DeserializeSeed<'de> for RecordReader {
    type Value = Record;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Record, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> de::Visitor<'de> for RecordReader {
    type Value = Record;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at most {MAX_ITEMS} values, by ascending keys")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut input: A) -> Result<Record, A::Error> {
        let mut entries: Vec<(String, Value)> = Vec::new();
        while let Some(Key(key)) = input.next_key::<Key<String>>()? {
            if entries.len() == MAX_ITEMS || entries.last().is_some_and(|(last, _)| *last >= key) {
                return Err(de::Error::invalid_value(de::Unexpected::Map, &self));
            }
            entries.push((key, input.next_value_seed(ValueReader(self.0))?));
        }
        Ok(Record(entries))
    }
}
