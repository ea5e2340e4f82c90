//! A replay's bytes are the identity of its setup and commands, in whatever order those are decoded.

use phalanx_engine::Workers;
use phalanx_replays::{Conclusion, HashLine, Playback, Reader, Recorder};

use crate::market::Market;

/// A replay that release 0.1.0 wrote, and then wrongly reported as damaged.
const OLD_REPLAY: &[u8] = include_bytes!("market-0.1.0.replay");

/// Returns the lines of the hash log, and the replay that recording the playback gives.
fn play() -> (Vec<HashLine>, Vec<u8>) {
    let mut playback = Playback::<Market, _>::start(Reader::open(OLD_REPLAY).unwrap(), &Workers::single()).unwrap();
    let header = playback.reader().header().clone();
    assert_eq!(playback.simulation().match_id(), header.id);
    let mut recorder = Recorder::<Market, _>::new(Vec::new(), playback.setup(), header.metadata).unwrap();
    let mut lines = Vec::new();
    while let Some(turn) = playback.step().unwrap() {
        lines.push(HashLine::of(playback.simulation(), &turn));
        recorder.record(&turn, playback.simulation().hash()).unwrap();
    }
    assert_eq!(
        (playback.verified_turns(), playback.simulation().state().spent),
        (40, 40 * (0..20).map(|it| it * it).sum::<u64>())
    );
    (lines, recorder.finish(Conclusion::Abandoned).unwrap())
}

#[test]
fn an_old_replay_with_a_hash_map_plays_and_gives_the_same_files_every_time() {
    let (lines, replay) = play();
    assert!(replay == OLD_REPLAY);
    assert_eq!(lines, play().0);
}
