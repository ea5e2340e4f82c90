//! Opens the files that are dropped on the page: a replay, the evidence of a desync, or both.

use std::{error::Error, io::Cursor};

use phalanx_engine::Workers;
use phalanx_replays::{
    Playback, Reader, ReplayError,
    evidence::{Evidence, FileKind, Findings},
};
use phalanx_rts::World;
use phalanx_viewer::{DesyncInfo, MatchIndex, MatchInfo, ReplayIndexer};
use phalanx_web::File;

/// As in `phalanx bisect`.
const LISTED_FIELDS: usize = 20;
/// The units of this many differing values are marked on the map.
const MARKED_FIELDS: usize = 100_000;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
pub type Indexer = ReplayIndexer<World, Cursor<Vec<u8>>>;

pub enum Opened {
    Replay(MatchIndex, Box<Indexer>),
    /// What hash logs or desync reports show by themselves, as lines.
    Findings(Vec<String>),
}

pub fn open(files: Vec<File>) -> Result<Opened> {
    let is_alone = files.len() == 1;
    // A lone file that is no evidence was meant as a replay, and the replay's reader says best what is wrong with it.
    let is_replay = |(name, bytes): &File| match FileKind::of(bytes) {
        FileKind::Replay => true,
        FileKind::Report => false,
        FileKind::Empty | FileKind::Other => is_alone && !name.to_lowercase().contains(".hashlog"),
    };
    let (mut replays, others): (Vec<_>, Vec<_>) = files.into_iter().partition(is_replay);
    match (replays.pop(), replays.last()) {
        (Some((name, _)), Some((other, _))) => {
            Err(format!("{other} and {name} are both replays: open one at a time").into())
        }
        (Some(replay), None) => open_replay(replay, &others),
        (None, _) => Ok(Opened::Findings(compare(&others, None, LISTED_FIELDS)?.lines())),
    }
}

fn compare(files: &[File], replay: Option<(String, String)>, limit: usize) -> Result<Findings> {
    let mut evidence = Evidence::default();
    for (name, bytes) in files {
        evidence.add(name, &bytes[..], bytes.len() as u64)?;
    }
    if !evidence.has_pair() {
        return Err("finding a desync takes two hash logs or two desync reports: open them together".into());
    }
    let mut findings = evidence.compare_logs(replay)?;
    evidence.compare_reports(&mut findings, None, limit)?;
    Ok(findings)
}

fn open_replay((name, bytes): File, evidence: &[File]) -> Result<Opened> {
    let (named, workers) = (|error: ReplayError| format!("{name}: {error}"), Workers::single());
    let mut reader = Reader::open(&bytes[..]).map_err(named)?;
    // If the file is damaged, the playback reports that when it gets there.
    reader.skim().ok();
    let (header, length) = (reader.header(), Some(reader.summary().turns));
    let identity = Some((name.clone(), header.id.to_string()));
    let findings = (!evidence.is_empty()).then(|| compare(evidence, identity, MARKED_FIELDS)).transpose()?;
    let desync = findings.and_then(|findings| DesyncInfo::of(findings, length));
    let info = MatchInfo { title: name.clone(), metadata: header.metadata.clone(), length, is_live: false, desync };
    let playback = Reader::open(Cursor::new(bytes)).and_then(|reader| Playback::start(reader, &workers));
    let (index, indexer) = playback.and_then(|it| ReplayIndexer::begin(it, info, &workers)).map_err(named)?;
    Ok(Opened::Replay(index, indexer.into()))
}
