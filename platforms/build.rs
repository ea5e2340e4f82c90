//! Builds the samples into the probe, because bare WebAssembly has no files.

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../replays/samples");
    println!("cargo::rerun-if-changed={}", folder.display());
    let entries = fs::read_dir(&folder)?.chain(fs::read_dir(folder.join("0.2.0"))?);
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|path| path.is_file());
    files.sort();
    let entry = |path: &Path| format!("({:?}, include_bytes!({path:?})),", path.strip_prefix(&folder).unwrap_or(path));
    let entries: String = files.iter().map(|path| entry(path)).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("samples.rs"), format!("&[{entries}]"))?)
}
