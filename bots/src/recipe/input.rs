//! Opens the text files that users supply, and puts the file's name on their errors.

use std::{
    fmt,
    fs::File,
    io::{self, Read},
    path::{Component, Path, PathBuf},
    sync::Arc,
};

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

type ReadFile = dyn Fn(&Path) -> Option<io::Result<Vec<u8>>> + Send + Sync;

/// Where a [`Recipe`](super::Recipe) finds its files. By default they are on the disk.
#[derive(Clone, Default)]
pub struct FileSource(Option<Arc<ReadFile>>);

impl fmt::Debug for FileSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("FileSource")
    }
}

impl FileSource {
    /// Asks `read` for each file, such as one in a game engine's archive. If that returns `None`, the file is on the disk.
    pub fn new(read: impl Fn(&Path) -> Option<io::Result<Vec<u8>>> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(read)))
    }

    /// These files by their paths, and any others on the disk.
    pub fn in_memory(files: Vec<(PathBuf, Vec<u8>)>) -> Self {
        Self::new(move |path| {
            let found = files.iter().rfind(|(name, _)| without_dots(name) == without_dots(path));
            found.map(|(_, bytes)| Ok(bytes.clone()))
        })
    }

    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.0.as_ref().and_then(|read| read(path)).unwrap_or_else(|| {
            let mut bytes = Vec::new();
            File::open(path)?.take(limit + 1).read_to_end(&mut bytes).map(|_| bytes)
        })
    }
}

fn without_dots(path: &Path) -> Vec<Component<'_>> {
    let mut parts = Vec::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part != Component::ParentDir || parts.pop_if(|last| matches!(last, Component::Normal(_))).is_none() {
            parts.push(part);
        }
    }
    parts
}

/// Reads a UTF-8 file of at most `limit` bytes and parses it.
pub fn parse_file<T>(
    path: &Path,
    limit: u64,
    parse: impl FnOnce(&str) -> Result<T, FileError>,
) -> Result<T, RecipeError> {
    parse_from(&FileSource::default(), path, limit, parse)
}

pub(super) fn parse_from<T>(
    files: &FileSource,
    path: &Path,
    limit: u64,
    parse: impl FnOnce(&str) -> Result<T, FileError>,
) -> Result<T, RecipeError> {
    let read = files.read(path, limit);
    let bytes = read.map_err(|error| RecipeError::Unreadable(format!("cannot read {}", path.display()), error))?;
    if bytes.len() as u64 > limit {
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
    read_map_with_objects(&FileSource::default(), path).map(|(map, _)| map)
}

pub(super) fn read_map_with_objects(files: &FileSource, path: &Path) -> Result<(Map, MapObjects), RecipeError> {
    match is_tiled_map(path) {
        true => tiled::read(files, path),
        false => Ok((parse_from(files, path, MAX_MAP_BYTES, Map::from_moving_ai)?, MapObjects::default())),
    }
}

/// Tiled's JSON is not read, but its reader says how to save the map instead.
fn is_tiled_map(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["tmx", "tmj"].iter().any(|it| extension.eq_ignore_ascii_case(it)))
}

/// Reads a rules file of up to 1 MiB, and the logic that it names.
pub fn read_rules(path: &Path) -> Result<Rules, RecipeError> {
    rules_from(&FileSource::default(), path)
}

pub(super) fn rules_from(files: &FileSource, path: &Path) -> Result<Rules, RecipeError> {
    let (mut rules, logic_line) = parse_from(files, path, MAX_RULES_BYTES, |text| {
        let line = text.lines().position(|line| line.trim_start().trim_start_matches(['"', '\'']).starts_with("logic"));
        Ok((Rules::from_toml(text)?, line.map_or(1, |index| index + 1)))
    })?;
    for logic in &mut rules.logic {
        let read = logic_from(files, &path.with_file_name("").join(logic.file()));
        *logic = read.map_err(|error| error.if_unreadable(&format!("{}: line {logic_line}: ", path.display())))?;
    }
    Ok(rules)
}

/// Reads a file of logic, of up to 256 KiB. The setup has the file's name, and not its folder.
pub fn read_logic(path: &Path) -> Result<Logic, RecipeError> {
    logic_from(&FileSource::default(), path)
}

pub(super) fn logic_from(files: &FileSource, path: &Path) -> Result<Logic, RecipeError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    parse_from(files, path, MIB, |text| {
        Logic::new(&name, text).map_err(|error| FileError::new(error.line, error.cause))
    })
}
