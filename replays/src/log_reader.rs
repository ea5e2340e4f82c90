//! Reads a hash log line by line, in constant memory.

use std::io::{self, ErrorKind, Read};

use memchr::{memchr, memrchr};
use phalanx_engine::{TurnNumber, state::shorten};

use crate::{HASH_LOG_FORMAT, HASH_LOG_SIGNATURE};

/// The longest line of a hash log.
pub const MAX_LINE_BYTES: usize = 1 << 20;
const READ_BYTES: usize = 128 << 10;
const LOOKAHEAD_BYTES: usize = 64;
const MAX_HEADER_LINES: usize = 64;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Why a hash log cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LogError {
    /// Reading failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The log has this format version, which this build does not read.
    #[error("the hash log has format {0}, and this build reads format {HASH_LOG_FORMAT}")]
    UnknownFormat(String),
    /// A line is malformed. The fields are its number, counted from 1, and what is wrong with it.
    #[error("line {0}: {1}")]
    Line(u64, String),
}

/// Reads a hash log one turn at a time.
///
/// Line ends, spacing, blank lines and letter case make no difference. If the last line was cut short, its complete
/// hashes still count.
pub struct LogReader<R> {
    input: R,
    /// The input that has been read: whole lines, and then the start of the next.
    buffer: Vec<u8>,
    filled: usize,
    /// Where the next line begins.
    cursor: usize,
    is_at_end: bool,
    line_number: u64,
    last_length: usize,
    header: Vec<(String, String)>,
    entry: Option<Entry>,
}

#[derive(Clone)]
struct Entry {
    turn: TurnNumber,
    hash: u64,
    /// The range of the buffer that holds the line's sections.
    sections: std::ops::Range<usize>,
}

impl<R: Read> LogReader<R> {
    /// Reads up to the first turn. The reader buffers its input itself.
    pub fn open(input: R) -> Result<Self, LogError> {
        let (buffer, header) = (vec![0; READ_BYTES], Vec::new());
        let mut log = Self {
            input,
            buffer,
            filled: 0,
            cursor: 0,
            is_at_end: false,
            line_number: 0,
            last_length: 0,
            header,
            entry: None,
        };
        log.advance().map(|()| log)
    }

    /// The value of a `# KEY VALUE` line before the first turn, such as `match` or `build`.
    pub fn header(&self, key: &str) -> Option<&str> {
        self.header.iter().find(|(name, _)| name == key).map(|(_, value)| &**value)
    }

    /// The present line's turn and hash, or `None` at the end.
    pub fn current(&self) -> Option<(TurnNumber, u64)> {
        self.entry.as_ref().map(|entry| (entry.turn, entry.hash))
    }

    pub(crate) fn raw_sections(&self) -> &[u8] {
        self.entry.as_ref().map_or(&[], |entry| &self.buffer[entry.sections.clone()])
    }

    /// The present line's sections and their hashes.
    pub fn sections(&self) -> Result<Vec<(String, u64)>, LogError> {
        let words = self.raw_sections().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let section = |word: &[u8]| {
            let (name, hash) = word.split_at(memrchr(b'=', word)?);
            Some((shorten(String::from_utf8_lossy(name).into()), number(&hash[1..], 16)?))
        };
        words.map(|word| section(word).ok_or_else(|| self.line_error("expected SECTION=HASH after the hash"))).collect()
    }

    /// Moves on to the next turn.
    pub fn advance(&mut self) -> Result<(), LogError> {
        let before = self.entry.take().map(|entry| entry.turn);
        while let Some((range, has_line_end)) = self.next_line()? {
            let line = &self.buffer[range.clone()];
            let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii_start();
            match line.first() {
                None => {}
                Some(b'#') if before.is_none() && has_line_end => {
                    self.add_header(String::from_utf8_lossy(line).into())?
                }
                Some(b'#') => {}
                Some(_) => {
                    // An editor may add a line end to a log that was cut short, so a last line also counts as cut if it
                    // is shorter than the line before.
                    let (end, line) = (range.end - line.len() + line.trim_ascii_end().len(), line.trim_ascii_end());
                    let is_shorter = line.len() < std::mem::replace(&mut self.last_length, line.len());
                    let is_whole = has_line_end && !(is_shorter && self.has_only_blanks_left());
                    self.entry = parse_entry(line, end, is_whole);
                    return match (&self.entry, before) {
                        (Some(entry), Some(before)) if entry.turn <= before => {
                            Err(self
                                .line_error(&format!("turn {} follows turn {before}, and turns must rise", entry.turn)))
                        }
                        (None, _) if is_whole || before.is_none() && self.header.is_empty() => {
                            Err(self.line_error(describe_bad_line(line)))
                        }
                        _ => Ok(()),
                    };
                }
            }
        }
        Ok(())
    }

    fn has_only_blanks_left(&self) -> bool {
        self.buffer[self.cursor..self.filled].iter().all(u8::is_ascii_whitespace) && self.is_at_end
    }

    fn line_error(&self, cause: &str) -> LogError {
        LogError::Line(self.line_number, cause.into())
    }

    fn add_header(&mut self, line: String) -> Result<(), LogError> {
        let words: Vec<&str> = line[1..].split_whitespace().collect();
        let spaced = format!("# {}", words.join(" ")).to_ascii_lowercase();
        match (spaced.strip_prefix(HASH_LOG_SIGNATURE).map(str::trim), &words[..]) {
            (Some(format), _) if !format.is_empty() && format.parse() != Ok(HASH_LOG_FORMAT) => {
                return Err(LogError::UnknownFormat(shorten(format.into())));
            }
            (_, [key, value @ ..]) if self.header.len() < MAX_HEADER_LINES => {
                self.header.push((key.to_ascii_lowercase(), shorten(value.join(" "))));
            }
            _ => {}
        }
        Ok(())
    }

    /// Where the next line is in the buffer, and whether it has its line end.
    fn next_line(&mut self) -> Result<Option<(std::ops::Range<usize>, bool)>, LogError> {
        self.line_number += 1;
        let mut searched = 0;
        loop {
            let (start, rest) = (self.cursor, &self.buffer[self.cursor..self.filled]);
            let length = memchr(b'\n', &rest[searched..]).map(|more| searched + more);
            let line = &rest[..length.unwrap_or(rest.len())];
            if line.strip_suffix(b"\r").unwrap_or(line).len() > MAX_LINE_BYTES {
                let cause = format!("a line can have at most {MAX_LINE_BYTES} bytes, and must end with LF or CRLF");
                return Err(self.line_error(&cause));
            }
            // A line is returned only once some bytes after it are in the buffer, to know whether it is the last.
            if let Some(length) = length.filter(|length| self.is_at_end || rest.len() - length > LOOKAHEAD_BYTES) {
                self.cursor += length + 1;
                return Ok(Some((start..start + length, true)));
            }
            if self.is_at_end {
                if rest.trim_ascii().contains(&b'\r') {
                    return Err(self.line_error(phalanx_engine::wire::BARE_CR_MESSAGE));
                }
                self.cursor = self.filled;
                return Ok((!rest.is_empty()).then_some((start..self.filled, false)));
            }
            searched = length.unwrap_or(rest.len());
            self.refill()?;
        }
    }

    fn refill(&mut self) -> io::Result<()> {
        self.buffer.copy_within(self.cursor..self.filled, 0);
        (self.filled, self.cursor) = (self.filled - self.cursor, 0);
        self.buffer.resize(self.buffer.len().max(self.filled + READ_BYTES), 0);
        match self.input.read(&mut self.buffer[self.filled..]) {
            Ok(count) => (self.filled, self.is_at_end) = (self.filled + count, count == 0),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// Explains why a line is not an entry of a hash log.
fn describe_bad_line(line: &[u8]) -> &'static str {
    if line.contains(&0) || str::from_utf8(line).is_err() {
        "this is not a hash log, or it is not UTF-8 text: save it as UTF-8"
    } else {
        "expected a turn and a hash, as in `300 93f1c2a07be45d18`"
    }
}

fn number(digits: &[u8], radix: u32) -> Option<u64> {
    let add =
        |sum: u64, digit: &u8| sum.checked_mul(radix.into())?.checked_add(char::from(*digit).to_digit(radix)?.into());
    digits.iter().try_fold(0, add).filter(|_| !digits.is_empty())
}

fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()))
}

/// Parses `TURN HASH SECTION=HASH ...`. `end` is where `line` ends in the buffer, and `is_whole` is false if the line
/// may have been cut short.
fn parse_entry(line: &[u8], end: usize, is_whole: bool) -> Option<Entry> {
    let (turn, rest) = split_word(line);
    let (hash, rest) = split_word(rest.trim_ascii_start());
    let mut length = rest.len();
    if !is_whole {
        // A hash that lacks digits would look like a difference.
        (hash.len() == 16 || !rest.is_empty()).then_some(())?;
        let widths = rest.split(u8::is_ascii_whitespace).map(|word| memrchr(b'=', word).map(|at| word.len() - at - 1));
        let (first, last) = (widths.clone().flatten().next(), widths.clone().next_back().flatten());
        if last.is_none_or(|last| last < 8 || Some(last) != first) {
            length = rest.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0);
        }
    }
    let start = end - rest.len();
    Some(Entry { turn: number(turn, 10)?.try_into().ok()?, hash: number(hash, 16)?, sections: start..start + length })
}
