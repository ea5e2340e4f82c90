//! Reads the custom properties of a tile or an object, in any letter case.

use std::ops::RangeInclusive;

use tiled::PropertyValue;

/// The tables to look in, of which the first that has a name decides.
pub struct Properties<'a>(pub Vec<&'a tiled::Properties>);

/// People write `blocks_sight` as `blocks sight` and `blocksSight` too.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|it| !it.is_whitespace() && !matches!(it, '_' | '-')).map(|it| it.to_ascii_lowercase())
}

impl Properties<'_> {
    fn find(&self, name: &str) -> Option<&PropertyValue> {
        self.0.iter().find_map(|table| {
            // The table has no order, so the spelling decides between names that differ only in case or separators.
            let matches = table.iter().filter(|(key, _)| letters(key).eq(letters(name)));
            matches.max_by_key(|(key, _)| *key).map(|(_, value)| value)
        })
    }

    /// A property that was added without a type is text, so text that says `true` or `false` counts.
    pub fn flag(&self, name: &str) -> Result<Option<bool>, String> {
        let read = |value: &PropertyValue| match value {
            PropertyValue::BoolValue(is_set) => Some(*is_set),
            PropertyValue::StringValue(text) => text.trim().to_ascii_lowercase().parse().ok(),
            _ => None,
        };
        self.find(name).map(|value| read(value).ok_or_else(|| format!("`{name}` must be a bool"))).transpose()
    }

    pub fn whole(&self, name: &str, allowed: RangeInclusive<u32>) -> Result<Option<u32>, String> {
        let read = |value: &PropertyValue| {
            let number = match value {
                PropertyValue::IntValue(number) => Some(f64::from(*number)),
                PropertyValue::FloatValue(number) => Some(f64::from(*number)),
                PropertyValue::StringValue(text) => text.trim().parse().ok(),
                _ => None,
            };
            let whole = number.filter(|it| f64::from(*it as u32) == *it).map(|it| it as u32);
            whole.filter(|it| allowed.contains(it)).ok_or_else(|| {
                let found = number.map(|number| format!(", not {number}")).unwrap_or_default();
                format!("`{name}` must be a whole number from {} to {}{found}", allowed.start(), allowed.end())
            })
        };
        self.find(name).map(read).transpose()
    }

    pub fn text(&self, name: &str) -> Result<Option<&str>, String> {
        match self.find(name) {
            Some(PropertyValue::StringValue(text)) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
            Some(_) => Err(format!("`{name}` must be a string")),
            None => Ok(None),
        }
    }
}
