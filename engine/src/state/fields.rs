//! A state as a list of paths and values, which needs none of the game's types.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    StateError,
    key::PathPrinter,
    leaf::{Format, Leaf, Path},
    walk::{Sink, walk},
};
use crate::{Column, wire};

/// The most values in saved [`Fields`], where a column counts as one.
pub const MAX_FIELDS: usize = 1 << 22;
const MAX_TABLES: usize = 1024;

/// Every value of a state, with its path. It can be saved, and [compared](Self::compare) without the game's code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fields {
    #[serde(deserialize_with = "wire::bounded::<_, _, MAX_FIELDS>")]
    pub(super) values: Vec<(String, Value)>,
    #[serde(deserialize_with = "wire::bounded::<_, _, MAX_TABLES>")]
    tables: Vec<Table>,
}

/// Says whom the rows of some columns or lists belong to, so that a diff can name a unit and not only an index.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    path: String,
    noun: String,
    ids: Column<u64>,
}

impl Table {
    /// The first index after `path`, as the 7 in `units.hp[7]` is after `units`, belongs to the `noun` with that entry
    /// of `ids`.
    pub fn new(path: &str, noun: &str, ids: impl IntoIterator<Item = u64>) -> Self {
        Self { path: path.into(), noun: noun.into(), ids: ids.into_iter().collect() }
    }

    fn owner_of(&self, path: &str) -> Option<(String, u64)> {
        let rest = path.strip_prefix(&self.path).filter(|rest| rest.starts_with(['.', '[']))?;
        let row: usize = rest.split(['[', ']']).nth(1)?.parse().ok()?;
        Some((self.noun.clone(), *self.ids.get(row)?))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Value {
    Printed(String),
    Column(Format, Column<u8>),
}

impl Value {
    pub fn len(&self) -> usize {
        match self {
            Self::Printed(_) => 1,
            Self::Column(format, bytes) => bytes.len() / format.bytes,
        }
    }

    pub fn element(&self, index: usize) -> Option<&[u8]> {
        match self {
            Self::Printed(text) => (index == 0).then_some(text.as_bytes()),
            Self::Column(format, bytes) => bytes.chunks_exact(format.bytes).nth(index),
        }
    }

    pub fn print(&self, index: usize) -> Option<String> {
        self.element(index).map(|element| match self {
            Self::Printed(text) => text.clone(),
            Self::Column(format, _) => format.print_element(element),
        })
    }
}

impl Fields {
    /// The values of `state`, in the order of its fields.
    pub fn of(state: &impl Serialize) -> Result<Self, StateError> {
        let mut sink = Collector::default();
        walk(state, &mut sink)?;
        Ok(Self { values: sink.values, tables: Vec::new() })
    }

    /// How many values there are, where a column counts as one.
    pub fn count(&self) -> usize {
        self.values.len()
    }

    /// Adds the tables that say whom the rows belong to, as [`Game::tables`](crate::Game::tables) gives them.
    pub fn with_tables(self, tables: Vec<Table>) -> Self {
        Self { tables, ..self }
    }

    /// The path and the value of everything that a [`Table`] gives to this owner, as a diff prints them.
    pub fn owned_by(&self, noun: &str, id: u64) -> Vec<(String, String)> {
        let tables = self.tables.iter().filter(|table| table.noun == noun);
        let rows: Vec<usize> = tables.filter_map(|table| table.ids.iter().position(|owner| *owner == id)).collect();
        let is_owned = |path: &str| self.owner_of(path).is_some_and(|owner| (&*owner.0, owner.1) == (noun, id));
        let owned = |(path, value): &(String, Value)| match value {
            Value::Printed(text) => is_owned(path).then(|| (path.clone(), text.clone())),
            Value::Column(..) => rows
                .iter()
                .find_map(|row| Some(format!("{path}[{row}]")).filter(|path| is_owned(path)).zip(value.print(*row))),
        };
        self.values.iter().filter_map(owned).collect()
    }

    pub(super) fn owner_of(&self, path: &str) -> Option<(String, u64)> {
        self.tables.iter().find_map(|table| table.owner_of(path))
    }
}

impl Fields {
    /// As `x=1 y=2`, or for an enum `command=Raid Raid.target=7`.
    pub(crate) fn describe_command(command: &impl Serialize) -> String {
        #[derive(Serialize)]
        struct Named<T> {
            command: T,
        }
        match Self::of(&Named { command }) {
            Ok(mut fields) => {
                for (path, _) in &mut fields.values {
                    *path = path.strip_prefix("command.").unwrap_or(path).into();
                }
                fields.to_string()
            }
            Err(error) => error.to_string(),
        }
    }
}

/// Prints `PATH=VALUE PATH=VALUE ...`, which suits a small value such as a command.
impl fmt::Display for Fields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (path, value)) in self.values.iter().enumerate() {
            let elements: Vec<String> = (0..value.len()).filter_map(|index| value.print(index)).collect();
            write!(f, "{}{path}={}", if index == 0 { "" } else { " " }, elements.join(","))?;
        }
        Ok(())
    }
}

#[derive(Default)]
struct Collector {
    values: Vec<(String, Value)>,
    paths: PathPrinter,
}

impl Sink for Collector {
    fn begin_key(&mut self) {
        self.paths.is_at_key = true;
    }

    fn leaf(&mut self, path: Path<'_>, leaf: Leaf<'_>) {
        let Some(path) = self.paths.print(path, leaf) else { return };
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
            Leaf::Float(bytes) => ("", printed(&format_args!("{bytes:?}"))),
            Leaf::Text(text) => ("", printed(&format_args!("{text:?}"))),
            Leaf::Bytes(bytes, name) => ("", Value::Column(format(name), bytes.to_vec().into())),
            Leaf::Length(length) => (".len()", printed(&length)),
            Leaf::Variant(_, name) => ("", printed(&name)),
            Leaf::Present(present) => (".is_some()", printed(&present)),
        };
        let path = path + suffix;
        // Options inside options share a path, and must not hide each other.
        match (self.values.last_mut(), value) {
            (Some((last, Value::Printed(outer))), Value::Printed(inner)) if *last == path => {
                *outer = format!("{outer}, {inner}");
            }
            (_, value) => self.values.push((path, value)),
        }
    }
}
