use phalanx_engine::SetupError;

use crate::{MAX_COPIES, MAX_DELAY_TURNS};

/// How many turns pass between issuing a command and running it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delay {
    /// As few as the measured [`Path`](crate::Path) allows.
    #[default]
    Auto,
    /// This many, up to [`MAX_DELAY_TURNS`]. Under [`Late::Defer`](crate::Late::Defer), at least this many.
    Turns(u32),
}

/// A player's own settings. Players need not agree on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientConfig {
    /// The input delay.
    pub delay: Delay,
    /// Sends in a turn, in each direction: 1 to [`MAX_COPIES`]. More cost bandwidth, and buy less delay on a lossy link.
    pub copies: u8,
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self { delay: Delay::Auto, copies: 1 }
    }
}

impl ClientConfig {
    /// Refuses values outside their limits.
    pub fn check(&self) -> Result<(), SetupError> {
        let cause = match self.delay {
            Delay::Turns(turns) if turns > MAX_DELAY_TURNS => {
                format!("the delay must be from 0 to {MAX_DELAY_TURNS} turns, not {turns}")
            }
            _ if (1..=MAX_COPIES).contains(&self.copies) => return Ok(()),
            _ => format!("the copies must be from 1 to {MAX_COPIES}, not {}", self.copies),
        };
        Err(SetupError::new(cause))
    }
}
