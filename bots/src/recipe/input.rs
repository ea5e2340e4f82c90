//! Opens the text files that users supply, and puts the file's name on their errors.

use std::{fs::File, io::Read, path::Path};

use phalanx_rts::{FileError, Logic, Map, Rules};

use super::{
    RecipeError,
    tiled::{self, MapObjects},
};

const MIB: u64 = 1 << 20;
/// The largest map is 16 MiB.
const MAX_MAP_BYTES: u64 = 32 * MIB;
const MAX_RULES_BYTES: u64 = MIB;
/// The largest scenario file.
pub const MAX_SCENARIO_BYTES: u64 = 16 * MIB;

/// Reads a UTF-8 file of at most `limit` bytes and parses it.
pub fn parse_file<T>(
    path: &Path,
    limit: u64,
    parse: impl FnOnce(&str) -> Result<T, FileError>,
) -> Result<T, RecipeError> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    let size = read.map_err(|error| RecipeError::Unreadable(format!("cannot read {}", path.display()), error))?;
    if size as u64 > limit {
        let cause = format!("{}: the file is larger than the limit of {} MiB", path.display(), limit / MIB);
        return Err(RecipeError::Invalid(cause));
    }
    let text = str::from_utf8(&bytes)
        .map_err(|error| FileError::at_offset(&bytes, error.valid_up_to(), "this is not UTF-8 text: save it as UTF-8"));
    text.and_then(|text| parse(text.trim_start_matches('\u{feff}'))).map_err(|error| located(path, error))
}

/// Puts a file's name on an error in its text.
pub fn located(path: &Path, error: FileError) -> RecipeError {
    RecipeError::Invalid(format!("{}: {error}", path.display()))
}

/// Reads the ground of a Tiled `.tmx` file, or of a Moving AI map of up to 32 MiB.
pub fn read_map(path: &Path) -> Result<Map, RecipeError> {
    read_map_with_objects(path).map(|(map, _)| map)
}

pub(super) fn read_map_with_objects(path: &Path) -> Result<(Map, MapObjects), RecipeError> {
    match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tmx")) {
        true => tiled::read(path),
        false => Ok((parse_file(path, MAX_MAP_BYTES, Map::from_moving_ai)?, MapObjects::default())),
    }
}

/// Reads a rules file of up to 1 MiB, and the logic that it names.
pub fn read_rules(path: &Path) -> Result<Rules, RecipeError> {
    let (mut rules, logic_line) = parse_file(path, MAX_RULES_BYTES, |text| {
        let line = text.lines().position(|line| line.trim_start().trim_start_matches(['"', '\'']).starts_with("logic"));
        Ok((Rules::from_toml(text)?, line.map_or(1, |index| index + 1)))
    })?;
    for logic in &mut rules.logic {
        let read = read_logic(&path.with_file_name("").join(logic.file()));
        *logic = read.map_err(|error| error.if_unreadable(&format!("{}: line {logic_line}: ", path.display())))?;
    }
    Ok(rules)
}

/// Reads a file of logic, of up to 256 KiB. The setup has the file's name, and not its folder.
pub fn read_logic(path: &Path) -> Result<Logic, RecipeError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    parse_file(path, MIB, |text| Logic::new(&name, text).map_err(|error| FileError::new(error.line, error.cause)))
}
