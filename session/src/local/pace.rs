//! Says when the next turn of a local match is due.

use std::{ops::RangeInclusive, time::Duration};

use phalanx_engine::{Rate, SetupError};

use crate::Clock;

/// The speeds that a [`LocalMatch`](super::LocalMatch) can have, as multiples of its rate.
pub const SPEEDS: RangeInclusive<f64> = 1.0 / 64.0..=64.0;
/// A longer frame slows the match down. Making up for all of it would make the next frame longer still.
const LONGEST_FRAME: Duration = Duration::from_millis(250);
/// A frame begins no further turn after this long, so a speed that the machine cannot reach still lets the game draw.
const LONGEST_STEPPING: Duration = Duration::from_millis(25);

pub(super) struct Pace {
    clock: Clock,
    rate: f64,
    speed: f64,
    is_paused: bool,
    /// The turns that are due, with the share of the next that has passed, as of `counted_at`.
    due: f64,
    counted_at: Duration,
    /// The last call gave a turn, so the game's frame is not over yet.
    is_in_frame: bool,
}

impl Pace {
    pub fn new(clock: Clock, rate: Rate) -> Self {
        let (rate, counted_at) = (rate.per_second().into(), clock.now());
        Self { clock, rate, speed: 1.0, is_paused: false, due: 0.0, counted_at, is_in_frame: false }
    }

    fn due_at(&self, now: Duration) -> f64 {
        let elapsed = if self.is_paused { Duration::ZERO } else { now.saturating_sub(self.counted_at) };
        let turns_in = |time: Duration| time.as_secs_f64() * self.rate * self.speed;
        (self.due + turns_in(elapsed)).min(self.due.fract() + turns_in(LONGEST_FRAME).max(1.0))
    }

    fn count_time(&mut self) {
        let now = self.clock.now();
        (self.due, self.counted_at) = (self.due_at(now), now);
    }

    /// Time is counted only as a frame begins. So a frame ends even if its turns take longer than they stand for.
    pub fn take_turn(&mut self) -> bool {
        if !self.is_in_frame {
            self.count_time();
        }
        let has_time = self.clock.now().saturating_sub(self.counted_at) < LONGEST_STEPPING;
        self.is_in_frame = self.due >= 1.0 && !self.is_paused && (has_time || !self.is_in_frame);
        self.due -= f64::from(u8::from(self.is_in_frame));
        self.is_in_frame
    }

    pub fn progress(&self) -> f32 {
        self.due_at(self.clock.now()).min(1.0) as f32
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    pub fn set_speed(&mut self, speed: f64) -> Result<(), SetupError> {
        if !SPEEDS.contains(&speed) {
            return Err(SetupError::new(format!("the speed must be from 1/64 to 64, not {speed}")));
        }
        self.count_time();
        self.speed = speed;
        Ok(())
    }

    /// Forgets the turns that are due, such as those of the time that a seek took.
    pub fn restart(&mut self) {
        (self.due, self.counted_at, self.is_in_frame) = (0.0, self.clock.now(), false);
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.count_time();
        self.is_paused = is_paused;
    }
}
