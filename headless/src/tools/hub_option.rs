//! `--hub`, and the small files of text that go with it.

use std::{
    env,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Result, bail};
use clap::Args;
use phalanx_net::quic::{Address, HubAddress};

const VARIABLE: &str = "PHALANX_HUB";
const MAX_FILE_BYTES: u64 = 16 << 10;

#[derive(Args)]
pub struct HubOption {
    /// The line that `hub` wrote, or its file [default: $PHALANX_HUB]
    #[arg(long, value_name = "LINE|FILE")]
    hub: Option<PathBuf>,
}

pub fn read_text(path: &Path) -> io::Result<String> {
    io::read_to_string(File::open(path)?.take(MAX_FILE_BYTES))
}

pub fn parse_file<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(path: &Path) -> Result<T> {
    let text = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
    text.parse().with_context(|| path.display().to_string())
}

impl HubOption {
    pub fn get(&self) -> Result<Option<HubAddress>> {
        let given = self.hub.clone().or(env::var_os(VARIABLE).filter(|value| !value.is_empty()).map(PathBuf::from));
        let read = |given: PathBuf| match given.to_string_lossy() {
            line if line.contains('@') && !given.exists() => Ok(line.parse()?),
            line if line.parse::<Address>().is_ok() && !given.exists() => {
                bail!("an address is not enough: pass the line that `hub` wrote")
            }
            _ => parse_file(&given),
        };
        given.map(read).transpose().context(if self.hub.is_some() { "--hub" } else { VARIABLE })
    }

    /// `what` is the thing that needs it.
    pub fn require(&self, what: &str) -> Result<HubAddress> {
        let Some(hub) = self.get()? else { bail!("{what} needs a hub: pass --hub, or set {VARIABLE}") };
        Ok(hub)
    }
}
