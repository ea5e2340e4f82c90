//! The messages that say why a value does not read back and how to fix that. Each follows the value's path.

pub const NEEDS_NAMES: &str = "can be read only from a format that describes itself, and a match's bytes do not: remove \
    `#[serde(tag = ..)]` or `#[serde(untagged)]`, and replace a dynamic value such as `serde_json::Value` by a plain type";
pub const FLATTENED: &str =
    "finds its fields by their names, and a match's bytes hold none: remove `#[serde(flatten)]`";
pub const NEVER_WRITTEN: &str =
    "is read but never written: replace `#[serde(skip_serializing)]` by `#[serde(skip)]`, or remove it";
pub const NEVER_READ: &str = "is written but never read: replace `#[serde(skip_deserializing)]` by `#[serde(skip)]`, and \
    remove any `#[serde(tag = ..)]` from its struct";
pub const OTHER_VARIANT: &str = "reads back as another variant, because a skipped one comes before it: move skipped variants to the end of the enum";
pub const REFUSED: &str = "is refused when it is read back: make sure that it passes its own `try_from` or \
    `deserialize_with`, and that these read exactly what `into` or `serialize_with` writes";
pub const CHANGED: &str = "reads back as another value: make its `Deserialize` undo exactly what its `Serialize` does";
pub const UNORDERED: &str = "has an order that differs between players: use a `BTreeMap` or a `BTreeSet`";
pub const FREE_LIST: &str = "has a free list that serde does not carry, so a player who rejoins would give new entries other \
    keys: use a `BTreeMap` with a counter for its keys, or a `Vec<Option<T>>` whose first free place is taken";
pub const ADDED_TO_COMMAND: &str =
    "cannot be an `Added`, because a replay does not mark where a command ends: add a variant instead";
