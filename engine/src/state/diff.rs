//! The values in which states differ.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use super::{Fields, StateError, fields::Value};

/// The most characters of a path or a value in a [`Difference`].
const LONGEST_TEXT: usize = 200;

/// One value that differs between states. It prints as `units.hp[7]: 40 vs 41 (unit 7)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Where the value is.
    pub path: String,
    /// The value in each state, with fixed-point numbers as decimals, or `None` where the state has none. Past 200
    /// characters it is cut.
    pub values: Vec<Option<String>>,
    /// The noun and the id of whom it belongs to, if a [`Table`](super::Table) says.
    pub owner: Option<(String, u64)>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<&str> = self.values.iter().map(|value| value.as_deref().unwrap_or("nothing")).collect();
        write!(f, "{}: {}", self.path, values.join(" vs "))?;
        self.owner.iter().try_for_each(|(noun, id)| write!(f, " ({noun} {id})"))
    }
}

/// The first `limit` values that differ, in the order of the first state's fields.
pub fn diff<T: Serialize>(first: &T, second: &T, limit: usize) -> Result<Vec<Difference>, StateError> {
    Ok(Fields::compare(&[&Fields::of(first)?, &Fields::of(second)?], limit).0)
}

impl Fields {
    /// The first `limit` values that are not the same in all these states, and how many there are in all.
    pub fn compare(states: &[&Self], limit: usize) -> (Vec<Difference>, u64) {
        let by_path: Vec<BTreeMap<&str, &Value>> =
            states.iter().map(|state| state.values.iter().map(|(path, value)| (&**path, value)).collect()).collect();
        let (mut differences, mut count) = (Vec::new(), 0);
        for (index, state) in states.iter().enumerate() {
            // A file may repeat a path, and each is compared once.
            let is_new = |(path, value): &&(String, Value)| {
                std::ptr::eq(by_path[index][&**path], value)
                    && !by_path[..index].iter().any(|earlier| earlier.contains_key(&**path))
            };
            for (path, _) in state.values.iter().filter(is_new) {
                let values: Vec<Option<&Value>> = by_path.iter().map(|state| state.get(&**path).copied()).collect();
                for row in differing_rows(&values) {
                    count += 1;
                    if differences.len() < limit {
                        differences.push(describe(states, path, &values, row));
                    }
                }
            }
        }
        (differences, count)
    }
}

fn differing_rows(values: &[Option<&Value>]) -> impl Iterator<Item = usize> {
    let is_same = values.iter().all(|value| *value == values[0]);
    let rows = values.iter().flatten().map(|value| value.len()).max().filter(|_| !is_same).unwrap_or(0);
    (0..rows).filter(move |row| {
        let element = |index: usize| values[index]?.element(*row);
        (1..values.len()).any(|index| element(index) != element(0))
    })
}

fn describe(states: &[&Fields], path: &str, values: &[Option<&Value>], row: usize) -> Difference {
    let is_column = values.iter().flatten().any(|value| matches!(value, Value::Column(..)));
    let path = if is_column { format!("{path}[{row}]") } else { path.into() };
    Difference {
        owner: states.iter().find_map(|state| state.owner_of(&path)).map(|(noun, id)| (shorten(noun), id)),
        values: values.iter().map(|value| value.and_then(|value| value.print(row)).map(shorten)).collect(),
        path: shorten(path),
    }
}

/// Cuts text after 200 characters and appends `...`, as a [`Difference`] does with its paths and values.
pub fn shorten(text: String) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
