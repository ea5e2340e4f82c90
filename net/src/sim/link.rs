//! [`Link`], the description of a simulated link's delay, jitter and loss, and its text form.

use std::{str::FromStr, time::Duration};

/// The longest delay or jitter of a simulated link.
pub const MAX_LINK_DELAY: Duration = Duration::from_secs(5);

/// A simulated link between a player and the relay. Each direction has these faults on its own.
///
/// It is written `DELAYms[~JITTERms][,LOSS%]`, or is one of these names:
///
/// | Name | Link |
/// |---|---|
/// | `lan` | `1ms` |
/// | `good` | `45ms~10ms,1%` |
/// | `poor` | `100ms~30ms,5%` |
/// | `awful` | `150ms~50ms,10%` |
/// | `shifting` | 30 ms, 150 ms and 30 ms, a minute each, over and over |
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    /// The delay of each minute, in rotation.
    delays: Vec<Duration>,
    pub(super) jitter: Duration,
    pub(super) loss: f64,
    pub(super) burst: u32,
    pub(super) duplicates: f64,
    pub(super) bits_per_second: Option<u32>,
}

/// Why text is not a [`Link`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// The text has the wrong form.
    #[error("expected lan, good, poor, awful, shifting, or DELAYms[~JITTERms][,LOSS%] such as 45ms~10ms,1%")]
    Syntax,
    /// A number is outside its limits.
    #[error("delay and jitter must be from 0 to {} ms, and loss from 0 to 100%", MAX_LINK_DELAY.as_millis())]
    Range,
}

impl Link {
    /// A link without delay or loss, like that to a relay in the same process.
    pub fn local() -> Self {
        let zero = Duration::ZERO;
        Self { delays: vec![zero], jitter: zero, loss: 0.0, burst: 1, duplicates: 0.0, bits_per_second: None }
    }

    /// The same share of datagrams is lost, but in runs of this many.
    pub fn with_bursts(self, length: u32) -> Self {
        Self { burst: length.max(1), ..self }
    }

    /// This share of datagrams arrives twice.
    pub fn with_duplicates(self, share: f64) -> Self {
        Self { duplicates: share, ..self }
    }

    /// The line carries this much, behind a queue of one second.
    pub fn with_line_rate(self, bits_per_second: u32) -> Self {
        Self { bits_per_second: Some(bits_per_second.max(1)), ..self }
    }

    pub(super) fn delay_at(&self, now: Duration) -> Duration {
        self.delays[(now.as_secs() / 60) as usize % self.delays.len()]
    }
}

impl FromStr for Link {
    type Err = LinkError;

    fn from_str(text: &str) -> Result<Self, LinkError> {
        let text = text.to_ascii_lowercase().replace(char::is_whitespace, "");
        let text = match text.as_str() {
            "lan" => "1ms",
            "good" => "45ms~10ms,1%",
            "poor" => "100ms~30ms,5%",
            "awful" => "150ms~50ms,10%",
            "shifting" => {
                return Ok(Self { delays: [30, 150, 30].map(Duration::from_millis).into(), ..Self::local() });
            }
            other => other,
        };
        let number = |text: &str, unit: &str, most: f64| {
            let value: f64 = text.strip_suffix(unit).and_then(|text| text.parse().ok()).ok_or(LinkError::Syntax)?;
            if (0.0..=most).contains(&value) { Ok(value) } else { Err(LinkError::Range) }
        };
        let time = |text: &str| {
            number(text, "ms", MAX_LINK_DELAY.as_millis() as f64)
                .map(|ms| Duration::from_micros((ms * 1e3).round() as u64))
        };
        let (times, loss) = text.split_once(',').unwrap_or((text, "0%"));
        let (delay, jitter) = times.split_once('~').unwrap_or((times, "0ms"));
        Ok(Self {
            delays: vec![time(delay)?],
            jitter: time(jitter)?,
            loss: number(loss, "%", 100.0)? / 100.0,
            ..Self::local()
        })
    }
}
