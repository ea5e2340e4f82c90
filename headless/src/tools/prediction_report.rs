//! What one player's prediction has done, in a match's summary.

use std::{fmt, time::Duration};

use phalanx_engine::math::Fx;
use serde::Serialize;

use crate::PredictionStats;

pub fn milliseconds(span: Duration) -> f64 {
    span.as_micros() as f64 / 1e3
}

#[derive(Serialize)]
pub struct PredictionReport {
    predicted_turns: u64,
    wrong_share: f64,
    mean_depth: f64,
    max_depth: u32,
    mean_rerun_ms: f64,
    max_rerun_ms: f64,
    mean_corrected_units: f64,
    max_corrected_units: u32,
    mean_correction_cells: f64,
    max_correction_cells: f64,
    turn_cost_ms: f64,
    affordable_turns: u32,
    #[serde(skip)]
    rollbacks: u64,
}

impl PredictionReport {
    pub const HEADING: &str = "rollbacks  wrong  depth (max)  re-run ms (max)  units moved  cells (max)";

    pub fn new(stats: PredictionStats, affordable_turns: u32) -> Self {
        let (counts, worst) = (stats.forecast, stats.forecast.max_correction.unwrap_or_default());
        let mean = |sum: f64| sum / counts.rollbacks.max(1) as f64;
        Self {
            predicted_turns: counts.predicted_turns,
            wrong_share: counts.wrong_turns as f64 / counts.predicted_turns.max(1) as f64,
            mean_depth: mean(counts.rerun_turns as f64),
            max_depth: counts.max_depth,
            mean_rerun_ms: mean(milliseconds(stats.rerun_time)),
            max_rerun_ms: milliseconds(stats.max_rerun_time),
            mean_corrected_units: mean(counts.corrected_things as f64),
            max_corrected_units: worst.things,
            mean_correction_cells: mean(counts.corrected_distance_bits as f64 * f64::from(Fx::from_bits(1))),
            max_correction_cells: worst.distance.into(),
            turn_cost_ms: milliseconds(stats.turn_cost),
            affordable_turns,
            rollbacks: counts.rollbacks,
        }
    }
}

impl fmt::Display for PredictionReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rollbacks, wrong, units) = (self.rollbacks, self.wrong_share * 100.0, self.mean_corrected_units);
        let depth = format!("{:.1} ({})", self.mean_depth, self.max_depth);
        let rerun = format!("{:.1} ({:.1})", self.mean_rerun_ms, self.max_rerun_ms);
        let cells = format!("{:.2} ({:.2})", self.mean_correction_cells, self.max_correction_cells);
        write!(f, "{rollbacks:>9} {wrong:>5.0}% {depth:>12} {rerun:>16} {units:>12.0} {cells:>12}")
    }
}
