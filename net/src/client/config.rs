//! A player's own settings: the input delay, the number of copies, and prediction.

use std::time::Duration;

use phalanx_engine::SetupError;

use crate::{MAX_COPIES, MAX_DELAY_TURNS, MAX_PREDICT_TURNS};

const MAX_FRAME: Duration = Duration::from_millis(100);

/// How many turns pass between issuing a command and running it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delay {
    /// The delay is as short as the measured [`Path`](crate::Path) allows, less the turns that the client can afford to
    /// predict.
    #[default]
    Auto,
    /// The delay is this many turns, up to [`MAX_DELAY_TURNS`]. Under [`Late::Defer`](crate::Late::Defer) without
    /// prediction, it is at least this many.
    Turns(u32),
}

/// A player's own settings. Players need not agree on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientConfig {
    /// The input delay.
    pub delay: Delay,
    /// How many datagrams are sent in a turn, in each direction: 1 to [`MAX_COPIES`]. More cost bandwidth, and lower
    /// the delay on a lossy link.
    pub copies: u8,
    /// The most turns to show before they have arrived, up to [`MAX_PREDICT_TURNS`]. By default none.
    pub predict: u32,
    /// The time that a rollback and the new turn may take together, if the delay is [`Delay::Auto`]. By default half a
    /// turn.
    pub rerun_budget: Option<Duration>,
    /// How long a turn that is due stays open for the game's next frame, up to 100 ms. With the length of a frame, each
    /// frame's input is in the turn that the frame shows, and leaves up to that much later. By default none.
    pub frame: Duration,
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self { delay: Delay::Auto, copies: 1, predict: 0, rerun_budget: None, frame: Duration::ZERO }
    }
}

impl ClientConfig {
    /// Refuses values outside their limits.
    pub fn check(&self) -> Result<(), SetupError> {
        let cause = match self.delay {
            Delay::Turns(turns) if turns > MAX_DELAY_TURNS => {
                format!("the delay must be from 0 to {MAX_DELAY_TURNS} turns, not {turns}")
            }
            _ if self.predict > MAX_PREDICT_TURNS => {
                format!("the prediction must be from 0 to {MAX_PREDICT_TURNS} turns, not {}", self.predict)
            }
            _ if self.frame > MAX_FRAME => format!("a frame can take at most {MAX_FRAME:?}, not {:?}", self.frame),
            _ if (1..=MAX_COPIES).contains(&self.copies) => return Ok(()),
            _ => format!("the copies must be from 1 to {MAX_COPIES}, not {}", self.copies),
        };
        Err(SetupError::new(cause))
    }
}
