use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::{
    FileError,
    numbers::{Decimal, Whole},
    read_toml,
};
use crate::{
    math::Fx,
    rts::{Rules, UnitType},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RulesFile {
    units: BTreeMap<Spanned<String>, TypeTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as [units.soldier]")]
struct TypeTable {
    radius: Spanned<Decimal>,
    speed: Spanned<Decimal>,
    hp: Spanned<Whole>,
    damage: Spanned<Whole>,
    range: Spanned<Decimal>,
    reload: Spanned<Decimal>,
    sight: Option<Spanned<Decimal>>,
    share: Option<Spanned<Whole>>,
}

impl TypeTable {
    fn to_type(&self, name: &str) -> UnitType {
        let range = self.range.get_ref().0;
        UnitType {
            name: name.into(),
            radius: self.radius.get_ref().0,
            speed: self.speed.get_ref().0,
            hp: self.hp.get_ref().0,
            damage: self.damage.get_ref().0,
            range,
            reload: self.reload.get_ref().0,
            sight: self.sight.as_ref().map_or(range.max(Fx::from_int(7)), |sight| sight.get_ref().0),
            share: self.share.as_ref().map_or(1, |share| share.get_ref().0),
        }
    }

    fn offset_of(&self, key: &str) -> Option<usize> {
        let span = match key {
            "radius" => self.radius.span(),
            "speed" => self.speed.span(),
            "hp" => self.hp.span(),
            "damage" => self.damage.span(),
            "range" => self.range.span(),
            "reload" => self.reload.span(),
            "sight" => self.sight.as_ref()?.span(),
            "share" => self.share.as_ref()?.span(),
            _ => return None,
        };
        Some(span.start)
    }
}

impl Rules {
    /// Reads rules in the form of [`BUILT_IN_TOML`](Self::BUILT_IN_TOML). The types keep the order of the file.
    pub fn from_toml(text: &str) -> Result<Self, FileError> {
        let mut tables: Vec<_> = read_toml::<RulesFile>(text)?.units.into_iter().collect();
        tables.sort_by_key(|(name, _)| name.span().start);
        let rules = Self { types: tables.iter().map(|(name, table)| table.to_type(name.get_ref())).collect() };
        rules.check().map_err(|fault| {
            let offset = fault.type_index.map_or(0, |index| {
                let (name, table) = &tables[index];
                fault.key.and_then(|key| table.offset_of(key)).unwrap_or(name.span().start)
            });
            FileError::at_offset(text.as_bytes(), offset, fault.cause)
        })?;
        Ok(rules)
    }
}
