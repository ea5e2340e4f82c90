//! Where to draw things between turns and after corrections.

use std::{collections::HashMap, hash::Hash, time::Duration};

use phalanx_engine::TurnNumber;

/// Smooths the positions of things, named by `K`, in `N` dimensions. It interpolates between the last two turns, lets the
/// jump of a rollback fade, and lets a teleport snap.
///
/// It only ever takes copies, and gives back floats, which a game's state cannot hold. So nothing smoothed can reach the
/// simulation.
///
/// ```
/// use std::time::Duration;
/// use phalanx_session::Smoother;
///
/// let mut smoother = Smoother::new(5.0);
/// // After each step of a session, pass the turn and the positions of `shown`.
/// smoother.update(1, [("knight", [10.0, 0.0])]);
/// smoother.update(2, [("knight", [11.0, 0.0])]);
/// // In each frame, pass the frame's length, and draw with the client's `turn_progress`.
/// smoother.fade(Duration::from_millis(16));
/// assert_eq!(smoother.position(&"knight", 0.5), Some([10.5, 0.0]));
/// ```
#[derive(Clone, Debug)]
pub struct Smoother<K, const N: usize = 2> {
    /// A longer move in one turn, or a larger correction, is shown at once.
    pub snap_distance: f32,
    /// The time in which half of a correction fades. By default 30 ms, which leaves a tenth after six frames at 60 Hz.
    pub half_life: Duration,
    tracks: HashMap<K, Track<N>>,
    next_turn: TurnNumber,
    updates: u64,
}

#[derive(Clone, Debug)]
struct Track<const N: usize> {
    end: [f32; N],
    /// The move of the last turn.
    step: [f32; N],
    /// What is left of its corrections.
    offset: [f32; N],
    last_update: u64,
}

fn length<const N: usize>(vector: [f32; N]) -> f32 {
    vector.iter().map(|part| part * part).sum::<f32>().sqrt()
}

impl<K: Eq + Hash, const N: usize> Smoother<K, N> {
    /// Choose a `snap_distance` above what anything can walk in the turns that are predicted.
    pub fn new(snap_distance: f32) -> Self {
        let half_life = Duration::from_millis(30);
        Self { snap_distance, half_life, tracks: HashMap::new(), next_turn: 0, updates: 0 }
    }

    /// Takes every position in the state before `next_turn`. Things that are left out are forgotten.
    ///
    /// If the turn is later than the last time, the things have moved. If not, they have been corrected.
    pub fn update(&mut self, next_turn: TurnNumber, positions: impl IntoIterator<Item = (K, [f32; N])>) {
        let turns_on = next_turn.saturating_sub(std::mem::replace(&mut self.next_turn, next_turn));
        self.updates += 1;
        for (key, end) in positions {
            let at_rest = Track { end, step: [0.0; N], offset: [0.0; N], last_update: self.updates };
            let track = self.tracks.entry(key).or_insert_with(|| at_rest.clone());
            let moved: [f32; N] = std::array::from_fn(|axis| end[axis] - track.end[axis]);
            let (step, offset) = match turns_on {
                0 => (track.step, std::array::from_fn(|axis| track.offset[axis] - moved[axis])),
                turns => (moved.map(|part| part / turns as f32), track.offset),
            };
            let is_near = length(moved).max(length(offset)) <= self.snap_distance;
            *track = if is_near { Track { step, offset, ..at_rest } } else { at_rest };
        }
        self.tracks.retain(|_, track| track.last_update == self.updates);
    }

    /// Shows a thing where the last update has it, at once. Call it after a teleport that is shorter than `snap_distance`.
    pub fn snap(&mut self, key: &K) {
        if let Some(track) = self.tracks.get_mut(key) {
            (track.step, track.offset) = ([0.0; N], [0.0; N]);
        }
    }

    /// Lets the corrections fade for this long.
    pub fn fade(&mut self, elapsed: Duration) {
        let left = if self.half_life.is_zero() { 0.0 } else { (-elapsed.div_duration_f32(self.half_life)).exp2() };
        for part in self.tracks.values_mut().flat_map(|track| &mut track.offset) {
            *part *= left;
        }
    }

    /// Where to draw a thing when `progress`, from 0 to 1, of the turn's time has passed.
    pub fn position(&self, key: &K, progress: f32) -> Option<[f32; N]> {
        let (track, to_go) = (self.tracks.get(key)?, 1.0 - progress.clamp(0.0, 1.0));
        Some(std::array::from_fn(|axis| track.end[axis] - track.step[axis] * to_go + track.offset[axis]))
    }
}
