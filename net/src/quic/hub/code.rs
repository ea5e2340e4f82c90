//! [`Code`], a match's short name at a hub.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// Crockford's base 32, which leaves out the letters that are mistaken for others.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const LENGTH: usize = 12;

/// Twelve letters and digits that can be read aloud, in three groups of four. Whoever has them can take a free seat.
///
/// Eleven are random, and the last one checks them. Letter case, spaces and dashes do not matter, and `O`, `I` and `L` read as the
/// digits that they look like.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Code(u64);

/// Why text is not a [`Code`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CodeError {
    /// No code has this character.
    #[error("the code is mistyped: no code has {0:?} in it")]
    Character(char),
    /// The text has this many letters and digits.
    #[error("the code is mistyped: it has {0} letters and digits, and a code has {LENGTH}")]
    Length(usize),
    /// The last letter does not fit the others.
    #[error("the code is mistyped: one of its letters or digits is wrong")]
    Check,
}

impl Code {
    /// Whether text that is no code may be a mistyped one. No ticket is as short.
    pub fn may_be_meant(text: &str) -> bool {
        text.trim().len() <= 40
    }

    pub(super) fn from_bits(bits: u64) -> Self {
        Self(bits & ((1 << (5 * (LENGTH - 1))) - 1))
    }

    /// Odd weights notice every wrong symbol, and all but one in 31 swaps of neighbours.
    fn symbols(self) -> [u8; LENGTH] {
        let mut symbols: [u8; LENGTH] = std::array::from_fn(|place| (self.0 >> (5 * place)) as u8 & 31);
        let weighted =
            symbols[..LENGTH - 1].iter().zip((3..).step_by(2)).map(|(symbol, weight)| u32::from(*symbol) * weight);
        symbols[LENGTH - 1] = (weighted.sum::<u32>() % 32) as u8;
        symbols
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = self.symbols().map(|symbol| char::from(ALPHABET[usize::from(symbol)]));
        f.pad(&Vec::from_iter(letters.chunks(4).map(String::from_iter)).join("-"))
    }
}

/// The output leaves the code out, so that it can be logged.
impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Code(..)")
    }
}

impl FromStr for Code {
    type Err = CodeError;

    fn from_str(text: &str) -> Result<Self, CodeError> {
        // A chat program may have turned a hyphen into a dash.
        let is_filler =
            |it: char| it.is_whitespace() || matches!(it, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{feff}');
        let symbol = |letter: char| {
            let plain = match letter.to_ascii_uppercase() {
                'O' => '0',
                'I' | 'L' => '1',
                other => other,
            };
            ALPHABET
                .iter()
                .position(|it| char::from(*it) == plain)
                .map(|it| it as u8)
                .ok_or(CodeError::Character(letter))
        };
        let symbols: Vec<u8> = text.chars().filter(|it| !is_filler(*it)).map(symbol).collect::<Result<_, _>>()?;
        if symbols.len() != LENGTH {
            return Err(CodeError::Length(symbols.len()));
        }
        let code = Self::from_bits(symbols.iter().rev().fold(0, |bits, symbol| bits << 5 | u64::from(*symbol)));
        if code.symbols()[..] == symbols { Ok(code) } else { Err(CodeError::Check) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_reads_as_people_type_it_and_any_wrong_symbol_is_noticed() {
        let code = Code::from_bits(0x0123_4567_89ab_c020);
        let text = code.to_string();
        let typed =
            format!(" {}\r\n", text.to_lowercase().replace('-', " \u{2013} ").replace('0', "o").replace('1', "l"));
        assert_eq!(typed.parse(), Ok(code));
        for place in (0..text.len()).filter(|place| place % 5 != 4) {
            for other in ALPHABET.iter().filter(|other| **other != text.as_bytes()[place]) {
                let wrong = format!("{}{}{}", &text[..place], char::from(*other), &text[place + 1..]);
                assert_eq!(wrong.parse::<Code>(), Err(CodeError::Check));
            }
        }
        assert_eq!(["U", "ABC"].map(str::parse::<Code>), [Err(CodeError::Character('U')), Err(CodeError::Length(3))]);
    }
}
