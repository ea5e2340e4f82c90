//! Turns a type's `custom` table into JSON, which every language can read from a setup.

use serde_json::Value;

pub(super) fn custom_json(table: &toml::Table) -> String {
    object(table).to_string()
}

fn object(table: &toml::Table) -> Value {
    table.iter().map(|(key, value)| (key.clone(), json(value))).collect()
}

fn json(value: &toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Integer(number) => (*number).into(),
        toml::Value::Float(number) => (*number).into(),
        toml::Value::Boolean(is_set) => (*is_set).into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(values) => values.iter().map(json).collect(),
        toml::Value::Table(table) => object(table),
    }
}
