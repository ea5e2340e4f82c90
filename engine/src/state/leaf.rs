//! What the traversal yields: paths, and the plain values at their ends.

use std::{
    fmt::{self, Write},
    ops::Range,
};

use serde::{Deserialize, Serialize, Serializer, ser::SerializeTuple};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Field(&'static str),
    Variant(&'static str),
    Index(usize),
    /// The key and the value of a map's nth entry.
    Key(usize),
    Value(usize),
    /// The inside of an `Option`. It prints as nothing.
    Inside,
}

#[derive(Clone, Copy)]
pub(super) struct Path<'a>(pub &'a [Step]);

impl Path<'_> {
    /// The leading run of struct fields, which names the section.
    pub fn section(self) -> Self {
        Self(&self.0[..self.0.iter().take_while(|step| matches!(step, Step::Field(_))).count()])
    }

    /// Prints some of the steps. A field or a variant whose name is empty prints as nothing.
    pub fn write_steps(self, depths: Range<usize>, out: &mut impl Write) -> fmt::Result {
        if depths.start == 0 && !matches!(self.0.first(), Some(Step::Field(_))) {
            out.write_str("state")?;
        }
        depths.into_iter().try_for_each(|depth| match self.0[depth] {
            Step::Inside | Step::Field("") | Step::Variant("") => Ok(()),
            Step::Field(name) if depth == 0 => out.write_str(name),
            Step::Field(name) | Step::Variant(name) => out.write_char('.').and(out.write_str(name)),
            Step::Index(index) => write!(out, "[{index}]"),
            Step::Key(index) => write!(out, "[{index}].key"),
            Step::Value(index) => write!(out, "[{index}].value"),
        })
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_steps(0..self.0.len(), f)
    }
}

/// How to read a column's elements or a fixed-point value, from a name such as `i32.16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Format {
    pub signed: bool,
    pub bytes: usize,
    pub fraction_bits: u32,
}

impl Format {
    pub const BYTE: Self = Self { signed: false, bytes: 1, fraction_bits: 0 };

    pub fn parse(name: &str) -> Option<Self> {
        let (integer, fraction) = name.split_once('.')?;
        let (sign, bits) = integer.split_at_checked(1)?;
        let bits = bits.parse::<usize>().ok().filter(|bits| [8, 16, 32, 64].contains(bits))?;
        let fraction_bits = fraction.parse().ok().filter(|bits| *bits < 64)?;
        Some(Self { signed: sign == "i", bytes: bits / 8, fraction_bits })
    }

    /// One little-endian element as a decimal.
    pub fn print_element(self, element: &[u8]) -> String {
        let negative = self.signed && element.last().is_some_and(|high| *high >= 0x80);
        self.print(element.iter().rev().fold(-i128::from(negative), |value, byte| value << 8 | i128::from(*byte)))
    }

    /// An exact decimal, so that two values one step apart never print alike.
    pub fn print(self, bits: i128) -> String {
        let (shift, size) = (self.fraction_bits.min(64), bits.unsigned_abs());
        let mut text = format!("{}{}", if bits < 0 { "-" } else { "" }, size >> shift);
        let fraction_of = |value: u128| value & ((1 << shift) - 1);
        let mut fraction = fraction_of(size);
        text.extend((fraction > 0).then_some('.'));
        while fraction > 0 {
            text.push(char::from(b'0' + ((fraction * 10) >> shift) as u8));
            fraction = fraction_of(fraction * 10);
        }
        text
    }
}

impl From<Format> for String {
    fn from(Format { signed, bytes, fraction_bits }: Format) -> Self {
        format!("{}{}.{fraction_bits}", if signed { 'i' } else { 'u' }, 8 * bytes)
    }
}

impl TryFrom<String> for Format {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        Self::parse(&name).ok_or("not the format of a number")
    }
}

/// The name of the newtype around a column or a fixed-point value, after its `column:` or `fixed:`.
pub(super) type FormatName = Option<&'static str>;

#[derive(Clone, Copy, Debug)]
pub(super) enum Leaf<'a> {
    Bool(bool),
    U8(u8),
    I8(i8),
    Unsigned(u64),
    Signed(i64, FormatName),
    U128(u128),
    I128(i128),
    /// A float, as its little-endian bytes.
    Float(&'a [u8]),
    Text(&'a str),
    Bytes(&'a [u8], FormatName),
    Length(usize),
    Variant(u32, &'static str),
    Present(bool),
}

/// Postcard gives integers of 16 to 64 bits the same bytes, so a leaf encodes as its source would.
impl Serialize for Leaf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Bool(value) | Self::Present(value) => serializer.serialize_bool(value),
            Self::U8(value) => serializer.serialize_u8(value),
            Self::I8(value) => serializer.serialize_i8(value),
            Self::Unsigned(value) => serializer.serialize_u64(value),
            Self::Signed(value, _) => serializer.serialize_i64(value),
            Self::U128(value) => serializer.serialize_u128(value),
            Self::I128(value) => serializer.serialize_i128(value),
            Self::Float(bytes) => {
                let mut tuple = serializer.serialize_tuple(bytes.len())?;
                bytes.iter().try_for_each(|byte| tuple.serialize_element(byte))?;
                tuple.end()
            }
            Self::Text(text) => serializer.serialize_str(text),
            Self::Bytes(bytes, _) => serializer.serialize_bytes(bytes),
            Self::Length(length) => serializer.serialize_u64(length as u64),
            Self::Variant(index, _) => serializer.serialize_u32(index),
        }
    }
}

impl Leaf<'_> {
    /// Postcard's bytes. The commonest leaves are written here, because for a small world the calls to it cost
    /// more than the hashing.
    #[inline(always)]
    pub fn encode(self, out: &mut Vec<u8>) {
        match self {
            Self::Bool(value) | Self::Present(value) => out.push(value.into()),
            Self::U8(value) => out.push(value),
            Self::Unsigned(value) => push_varint(value, out),
            Self::Signed(value, _) => push_varint((value << 1 ^ value >> 63) as u64, out),
            Self::Length(length) => push_varint(length as u64, out),
            Self::Variant(index, _) => push_varint(index.into(), out),
            Self::Bytes([], _) => out.push(0),
            Self::Bytes(bytes, _) => push_bytes(bytes, out),
            _ => {
                postcard::to_io(&self, out).expect("a plain value always encodes, and a Vec always takes it");
            }
        }
    }

    /// The same, at the start of a buffer that is being filled in order. Returns how many bytes it took.
    #[inline(always)]
    pub fn encode_into(self, out: &mut [u8]) -> usize {
        let written = match self {
            Self::Bool(value) | Self::Present(value) => write_varint(value.into(), out),
            Self::U8(value @ ..0x80) => write_varint(value.into(), out),
            Self::Unsigned(value) => write_varint(value, out),
            Self::Signed(value, _) => write_varint((value << 1 ^ value >> 63) as u64, out),
            Self::Variant(index, _) => write_varint(index.into(), out),
            Self::Bytes([], _) => write_varint(0, out),
            _ => None,
        };
        written.unwrap_or_else(|| postcard::to_slice(&self, out).map_or(0, |bytes| bytes.len()))
    }
}

/// A number's varint as little-endian bytes, and how many those are, if they are five at most.
#[inline(always)]
fn short_varint(value: u64) -> Option<([u8; 8], usize)> {
    let length = (value | 1).ilog2() as usize / 7 + 1;
    let groups = (0..5).fold(0, |groups, group| groups | (value >> (7 * group) & 0x7f) << (8 * group));
    (length <= 5).then(|| ((groups | 0x80_8080_8080 >> (8 * (6 - length))).to_le_bytes(), length))
}

#[inline(never)]
fn push_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    push_varint(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
}

#[inline(always)]
fn push_varint(value: u64, out: &mut Vec<u8>) {
    if value < 0x80 && out.len() < out.capacity() { out.push(value as u8) } else { push_long_varint(value, out) }
}

#[inline(never)]
fn push_long_varint(mut value: u64, out: &mut Vec<u8>) {
    if let Some((bytes, length)) = short_varint(value) {
        out.extend_from_slice(&bytes);
        return out.truncate(out.len() - bytes.len() + length);
    }
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Returns how many bytes it wrote, or `None` for a long number and near the end of `out`. It may overwrite the next few.
#[inline(always)]
fn write_varint(value: u64, out: &mut [u8]) -> Option<usize> {
    let (bytes, length) = if value < 0x80 { (value.to_le_bytes(), 1) } else { short_varint(value)? };
    *out.first_chunk_mut()? = bytes;
    Some(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length_get_postcards_bytes() {
        for value in (0..64).flat_map(|bit| [(1u64 << bit) - 1, 1 << bit, (1 << bit) + 0x55]) {
            for leaf in [
                Leaf::Unsigned(value),
                Leaf::Signed(value as i64, None),
                Leaf::Signed((value as i64).wrapping_neg(), None),
            ] {
                let (expected, mut pushed, mut buffer) = (postcard::to_stdvec(&leaf).unwrap(), Vec::new(), [0xee; 16]);
                leaf.encode(&mut pushed);
                let length = leaf.encode_into(&mut buffer);
                assert_eq!([&pushed[..], &buffer[..length]], [&expected[..]; 2], "{value}");
            }
        }
    }
}
