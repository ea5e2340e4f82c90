//! Reads a decimal such as `-1.25` or `3e-2` as the nearest [`Fx`]. It uses only integers, so it is exact for any number of digits.

use std::str::FromStr;

use super::Fx;

/// Halfway between two neighbouring values is an odd multiple of 2^-17, which has this many decimal places. Later digits can only
/// break a tie.
const PLACES: i64 = 17;
/// An `Fx` has at most this many digits before the point.
const WHOLE_DIGITS: i64 = 5;

/// Why a text is no [`Fx`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseFxError {
    /// It is not a decimal number.
    #[error("expected a decimal number such as -1.25")]
    NotANumber,
    /// It is outside the range of an `Fx`.
    #[error("the number must be from -32768 to just under 32768")]
    OutOfRange,
}

/// Parses a decimal to the nearest value, and a tie to the even one.
impl FromStr for Fx {
    type Err = ParseFxError;

    fn from_str(text: &str) -> Result<Self, ParseFxError> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (number, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let exponent: i32 = exponent.parse().map_err(|_| ParseFxError::NotANumber)?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let digits = whole.bytes().chain(fraction.bytes());
        if digits.clone().next().is_none() || !digits.clone().all(|digit| digit.is_ascii_digit()) {
            return Err(ParseFxError::NotANumber);
        }
        // The number in units of the last place that counts, and whether any later digit is not zero.
        let (mut scaled, mut has_more, mut power) = (0u128, false, whole.len() as i64 + i64::from(exponent));
        for digit in digits {
            power -= 1;
            match digit - b'0' {
                0 => {}
                _ if power >= WHOLE_DIGITS => return Err(ParseFxError::OutOfRange),
                _ if power < -PLACES => has_more = true,
                digit => scaled += u128::from(digit) * 10u128.pow((power + PLACES) as u32),
            }
        }
        let one = 10u128.pow(PLACES as u32);
        let (below, twice_the_rest) = ((scaled << 16) / one, (scaled << 16) % one * 2);
        let rounds_up = twice_the_rest > one || twice_the_rest == one && (has_more || below % 2 == 1);
        let size = (below + u128::from(rounds_up)).cast_signed();
        let raw = if text.starts_with('-') { -size } else { size };
        raw.try_into().map(Self::from_bits).map_err(|_| ParseFxError::OutOfRange)
    }
}
