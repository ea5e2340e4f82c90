//! Turns Godot's paths into files that Phalanx can open.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use godot::{
    classes::{Engine, FileAccess},
    global::Error,
    prelude::*,
};

use crate::failure::{Failure, Result};

const RESOURCES: &str = "res://";

/// The system's path for one that may begin with `res://` or `user://`.
pub fn global(path: &GString) -> PathBuf {
    let mut settings = Engine::singleton().get_singleton("ProjectSettings").expect("Godot has its settings");
    settings.call("globalize_path", &[path.to_variant()]).to_string().into()
}

/// Likewise for a file that is to be written. Its folder is made.
pub fn writable(path: &GString) -> Result<PathBuf> {
    if path.is_empty() {
        return Err(Failure::invalid("the path is empty"));
    }
    let file = global(path);
    let made = file.parent().map_or(Ok(()), fs::create_dir_all);
    made.map(|()| file).map_err(|error| Failure::of(Error::ERR_FILE_CANT_WRITE, &error).about(path))
}

/// Likewise for a file that must exist.
pub fn existing(path: &GString) -> Result<PathBuf> {
    let file = global(path);
    fs::metadata(&file).map(|_| file).map_err(|error| Failure::of(Error::ERR_FILE_CANT_OPEN, &error).about(path))
}

/// Like [`global`], but a path in `res://` stays as it is, for [`read_resource`]. An exported game has those files in its pack.
pub fn readable(path: &GString) -> PathBuf {
    if path.begins_with(RESOURCES) { path.to_string().into() } else { global(path) }
}

/// Reads a file through Godot if it is in `res://`.
pub fn read_resource(path: &Path) -> Option<io::Result<Vec<u8>>> {
    // Joining paths can take a slash from the prefix, and on Windows add backslashes.
    let inside = path.to_str()?.strip_prefix("res:")?.replace('\\', "/");
    let path = GString::from(&format!("{RESOURCES}{}", inside.trim_start_matches('/'))).simplify_path();
    let bytes = FileAccess::file_exists(&path).then(|| FileAccess::get_file_as_bytes(&path).to_vec());
    let missing = "there is no such file. An export has it only if its filter for other files names it";
    Some(bytes.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, missing)))
}
