use std::{str::FromStr, time::Duration};

use phalanx_engine::Rng;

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
    /// One for each minute, in rotation.
    delays: Vec<Duration>,
    jitter: Duration,
    loss: f64,
}

/// Why text is not a [`Link`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// It has the wrong form.
    #[error("expected lan, good, poor, awful, shifting, or DELAYms[~JITTERms][,LOSS%] such as 45ms~10ms,1%")]
    Syntax,
    /// A number is outside its limits.
    #[error("delay and jitter must be from 0 to {} ms, and loss from 0 to 100%", MAX_LINK_DELAY.as_millis())]
    Range,
}

impl Link {
    /// How long a datagram sent at `now` takes, or `None` if it is lost. Jitter is uniform, and reorders.
    pub(super) fn flight_time(&self, now: Duration, rng: &mut Rng) -> Option<Duration> {
        let mut uniform = || (rng.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
        let delay = self.delays[(now.as_secs() / 60) as usize % self.delays.len()];
        let flight = (delay + self.jitter.mul_f64(2.0 * uniform())).saturating_sub(self.jitter);
        (uniform() >= self.loss).then(|| Duration::from_micros(flight.as_micros() as u64))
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
                return Ok(Self { delays: [30, 150, 30].map(Duration::from_millis).into(), ..Self::from_str("0ms")? });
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
        Ok(Self { delays: vec![time(delay)?], jitter: time(jitter)?, loss: number(loss, "%", 100.0)? / 100.0 })
    }
}
