//! Turns the names in a rules file into indices.

use std::collections::BTreeMap;

use toml::Spanned;

use super::numbers::Whole;
use crate::rules::{FactionId, Requirement, ResearchId, RuleFault, UnitTypeId, look_up};

/// A TOML table by name. Each name keeps its position in the file, because the map loses the file's order.
pub(super) type Named<T> = BTreeMap<Spanned<String>, T>;

pub(super) fn in_file_order<'a, T>(entries: impl IntoIterator<Item = (&'a Spanned<String>, T)>) -> Vec<(&'a str, T)> {
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_by_key(|(name, _)| name.span().start);
    entries.into_iter().map(|(name, value)| (name.get_ref().as_str(), value)).collect()
}

/// Reads each table under `key`, in file order.
pub(super) fn read_tables<T, U>(
    key: &str,
    tables: &Named<T>,
    read: impl Fn(&str, &T) -> Result<U, RuleFault>,
) -> Result<Vec<U>, RuleFault> {
    let read = |(name, table): (&str, &T)| read(name, table).map_err(|fault| fault.inside(&[key, name]));
    in_file_order(tables).into_iter().map(read).collect()
}

/// Reads each entry of the list under `key`.
pub(super) fn read_entries<T, U>(
    key: &str,
    entries: &[T],
    read: impl Fn(&T) -> Result<U, RuleFault>,
) -> Result<Vec<U>, RuleFault> {
    entries.iter().enumerate().map(|(index, entry)| read(entry).map_err(|fault| fault.in_entry(key, index))).collect()
}

pub(super) fn needed<T>(key: &str, value: Option<T>) -> Result<T, RuleFault> {
    value.ok_or_else(|| RuleFault::new(key, "is missing"))
}

/// The one of `choices` that has the `given` name, in any letter case.
pub(super) fn choose<T: Copy>(
    key: &str,
    given: &str,
    choices: &[T],
    name_of: fn(T) -> &'static str,
) -> Result<T, RuleFault> {
    choices.iter().copied().find(|choice| name_of(*choice).eq_ignore_ascii_case(given.trim())).ok_or_else(|| {
        let mut names = Vec::from_iter(choices.iter().map(|choice| format!("{:?}", name_of(*choice))));
        let (last, given) = (names.pop().unwrap_or_default(), given.escape_debug().to_string());
        RuleFault::new(key, format!("must be {} or {last}, not \"{given:.40}\"", names.join(", ")))
    })
}

/// The names of one kind of thing, which keys refer to.
pub(super) struct Names<'a> {
    pub noun: &'static str,
    pub names: Vec<&'a str>,
}

impl<'a> Names<'a> {
    pub fn of<T>(noun: &'static str, tables: &'a Named<T>) -> Self {
        Self { noun, names: in_file_order(tables).into_iter().map(|(name, _)| name).collect() }
    }

    pub fn find(&self, key: &str, name: &str) -> Result<u8, RuleFault> {
        look_up(self.noun, self.names.iter().copied(), name)
            .map_err(|cause| RuleFault::new(key, format!("is wrong: {cause}")))
    }

    pub fn find_each<T>(&self, key: &str, names: &[String], id: fn(u8) -> T) -> Result<Vec<T>, RuleFault> {
        names.iter().map(|name| self.find(key, name).map(id)).collect()
    }

    /// Lists an amount for each name in order, with `otherwise` for the names that `given` leaves out.
    pub fn amounts(&self, key: &str, given: &Named<Whole>, otherwise: u32) -> Result<Vec<u32>, RuleFault> {
        let mut amounts = vec![None; self.names.len()];
        for (name, amount) in given {
            if amounts[usize::from(self.find(key, name.get_ref())?)].replace(amount.0).is_some() {
                return Err(RuleFault::new(key, format!("names {:?} twice", name.get_ref())));
            }
        }
        Ok(amounts.into_iter().map(|amount| amount.unwrap_or(otherwise)).collect())
    }
}

pub(super) struct NameLookup<'a> {
    pub types: Names<'a>,
    pub resources: Names<'a>,
    pub armours: Names<'a>,
    pub research: Names<'a>,
    pub factions: Names<'a>,
    pub statuses: Names<'a>,
    pub abilities: Names<'a>,
}

impl NameLookup<'_> {
    /// Types, and how many of each.
    pub fn counts(&self, key: &str, given: &Named<Whole>) -> Result<Vec<(UnitTypeId, u32)>, RuleFault> {
        let entry = |(name, count): (&str, &Whole)| Ok((UnitTypeId(self.types.find(key, name)?), count.0));
        in_file_order(given).into_iter().map(entry).collect()
    }

    pub fn requirements(&self, names: &[String]) -> Result<Vec<Requirement>, RuleFault> {
        let find = |name: &String| {
            let building = self.types.find("", name).map(|id| Requirement::Building(UnitTypeId(id)));
            building
                .or_else(|_| self.research.find("", name).map(|id| Requirement::Research(ResearchId(id))))
                .or_else(|_| self.factions.find("", name).map(|id| Requirement::Faction(FactionId(id))))
                .map_err(|_| {
                    RuleFault::new("requires", format!("names {name:?}, which is no building, research or faction"))
                })
        };
        names.iter().map(find).collect()
    }
}
