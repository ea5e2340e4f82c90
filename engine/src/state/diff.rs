//! The fields in which two states differ.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use super::{
    StateError,
    leaf::{Format, Leaf, Path},
    walk::{Sink, walk},
};

/// One value that differs between two states. It prints as `units.hp[7]: 40 vs 41`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Where the value is.
    pub path: String,
    /// The value in each state, with fixed-point numbers as decimals, or `None` where the state has none.
    pub values: [Option<String>; 2],
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = self.values.each_ref().map(|value| value.as_deref().unwrap_or("nothing"));
        write!(f, "{}: {first} vs {second}", self.path)
    }
}

/// The first `limit` values that differ, in the order of the first state's fields.
pub fn diff<T: Serialize>(first: &T, second: &T, limit: usize) -> Result<Vec<Difference>, StateError> {
    let (first, second) = (Fields::of(first)?, Fields::of(second)?);
    let (in_first, in_second) = (first.by_path(), second.by_path());
    let of_first = first.0.iter().map(|(path, value)| (path, [Some(value), in_second.get(path).copied()]));
    let rest = second.0.iter().filter(|(path, _)| !in_first.contains_key(path));
    let pairs = of_first.chain(rest.map(|(path, value)| (path, [None, Some(value)])));
    let differing = pairs.filter(|(_, [a, b])| a != b);
    Ok(differing.flat_map(|(path, values)| differences(path, values)).take(limit).collect())
}

fn differences<'a>(path: &'a str, values: [Option<&'a Value>; 2]) -> impl Iterator<Item = Difference> + 'a {
    let is_column = values.iter().flatten().any(|value| matches!(value, Value::Column(..)));
    let count = values.iter().flatten().map(|value| value.len()).max().unwrap_or(0);
    (0..count).filter_map(move |index| {
        let [a, b] = values.map(|value| value?.element(index));
        (a != b).then(|| Difference {
            path: if is_column { format!("{path}[{index}]") } else { path.into() },
            values: values.map(|value| value?.print(index)),
        })
    })
}

#[derive(PartialEq)]
enum Value {
    Printed(String),
    Column(Format, Vec<u8>),
}

impl Value {
    fn len(&self) -> usize {
        match self {
            Self::Printed(_) => 1,
            Self::Column(format, bytes) => bytes.len() / format.bytes,
        }
    }

    fn element(&self, index: usize) -> Option<&[u8]> {
        match self {
            Self::Printed(text) => (index == 0).then_some(text.as_bytes()),
            Self::Column(format, bytes) => bytes.chunks_exact(format.bytes).nth(index),
        }
    }

    fn print(&self, index: usize) -> Option<String> {
        self.element(index).map(|element| match self {
            Self::Printed(text) => text.clone(),
            Self::Column(format, _) => format.print_element(element),
        })
    }
}

/// A state as a list of paths and values, which needs none of the game's types.
struct Fields(Vec<(String, Value)>);

impl Fields {
    fn of(state: &impl Serialize) -> Result<Self, StateError> {
        let mut fields = Self(Vec::new());
        walk(state, &mut Vec::new(), &mut fields)?;
        Ok(fields)
    }

    fn by_path(&self) -> BTreeMap<&String, &Value> {
        self.0.iter().map(|(path, value)| (path, value)).collect()
    }
}

impl Sink for Fields {
    fn leaf(&mut self, path: Path<'_>, leaf: Leaf<'_>) {
        let printed = |value: &dyn fmt::Display| Value::Printed(value.to_string());
        let format = |name: Option<&str>| name.and_then(Format::parse).unwrap_or(Format::BYTE);
        let (suffix, value) = match leaf {
            Leaf::Bool(value) => ("", printed(&value)),
            Leaf::U8(value) => ("", printed(&value)),
            Leaf::I8(value) => ("", printed(&value)),
            Leaf::Unsigned(value) => ("", printed(&value)),
            Leaf::Signed(value, name) => ("", printed(&format(name).print(value.into()))),
            Leaf::U128(value) => ("", printed(&value)),
            Leaf::I128(value) => ("", printed(&value)),
            Leaf::Text(text) => ("", printed(&format_args!("{text:?}"))),
            Leaf::Bytes(bytes, name) => ("", Value::Column(format(name), bytes.to_vec())),
            Leaf::Length(length) => (".len()", printed(&length)),
            Leaf::Variant(_, name) => ("", printed(&name)),
            Leaf::Present(present) => (".is_some()", printed(&present)),
        };
        let path = format!("{path}{suffix}");
        // Options inside options share a path, and must not hide each other.
        match (self.0.last_mut(), value) {
            (Some((last, Value::Printed(outer))), Value::Printed(inner)) if *last == path => {
                *outer = format!("{outer}, {inner}");
            }
            (_, value) => self.0.push((path, value)),
        }
    }
}
