//! `phalanx replay render`

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use clap::Args;
use phalanx_engine::{PlayerId, TurnNumber};
use phalanx_replays::Playback;
use phalanx_rts::RtsGame;
use phalanx_session::folder::cannot_create;
use phalanx_viewer::{Area, PictureOptions, PngRenderer};
use serde_json::json;

use crate::tools::{
    out_file::start_of,
    output::{Output, Progress, note, plain},
    replay_file::{check_has_turn, expected_turns, in_file, open},
    tuning::Tuning,
};

#[derive(Args)]
pub struct Render {
    file: PathBuf,
    /// The turn, counted from 0
    #[arg(long, value_name = "N")]
    turn: TurnNumber,
    /// The PNG to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The pixels of the map's longer side, 64 to 8192
    #[arg(long, value_name = "PIXELS", default_value_t = 1600)]
    size: u32,
    /// Draw only these cells [default: the whole map]
    #[arg(long, value_name = "X,Y,WIDTH,HEIGHT")]
    area: Option<Area>,
    /// Draw what this player sees [default: everything]
    #[arg(long, value_name = "N")]
    player: Option<u8>,
    #[command(flatten)]
    tuning: Tuning,
}

/// Refuses a file that holds anything but a picture.
fn check_picture_file(path: &Path) -> Result<()> {
    ensure!(!path.is_dir(), "{} is a folder: --out names the picture's file", path.display());
    let start = start_of(path)?;
    let is_spare = start.is_empty() || start.starts_with("\u{fffd}PNG");
    ensure!(is_spare, "{} already exists and is not a PNG, so it is not overwritten", path.display());
    Ok(())
}

impl Render {
    pub fn run<G: RtsGame>(self, output: Output) -> Result<()> {
        let Self { file, turn, out, .. } = &self;
        check_picture_file(out)?;
        if out.extension().is_some_and(|extension| !extension.eq_ignore_ascii_case("png")) {
            note(format_args!("warning: {} will hold a PNG, whatever its name says", out.display()));
        }
        let mut playback = in_file(file, Playback::<G, _>::start(open(file)?, &self.tuning.workers()?))?;
        check_has_turn(file, expected_turns(file, playback.reader()), *turn)?;
        let framing = PictureOptions { size: self.size, area: self.area, eye: self.player.map(PlayerId) };
        let mut painter = PngRenderer::new(*turn, framing, playback.simulation())?;
        let (mut drawn, mut mismatch, mut progress) = (None, None, Progress::new("turn", u64::from(*turn) + 1));
        // A replay that diverges is drawn all the same, since that may be the bug.
        while (drawn.is_none() || mismatch.is_none() && playback.verified_turns() <= *turn)
            && let Some(played) = in_file(file, playback.step_regardless(&mut mismatch))?
        {
            progress.set(u64::from(played.number.min(*turn)) + 1);
            let picture = painter.follow(&played, playback.simulation(), &playback.reader().header().metadata)?;
            drawn = drawn.or(picture.map(|picture| (picture, playback.simulation().hash().to_string())));
        }
        drop(progress);
        if let Some((picture, hash)) = drawn {
            let written = out.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(out, picture));
            written.map_err(cannot_create(out))?;
            let name = out.display().to_string();
            output.print(&json!({"file": name, "turn": turn, "hash": hash}), |text| {
                writeln!(text, "wrote {}: turn {turn}, hash {hash}", plain(&name))
            })?;
        }
        in_file(file, mismatch.map_or(Ok(()), Err))?;
        check_has_turn(file, playback.simulation().next_turn().into(), *turn)
    }
}
