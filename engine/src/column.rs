//! A list of numbers that is hashed and saved as one block of bytes.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{
    math::Fx,
    wire::{Bytes, read_bytes},
};

/// A `Vec` of numbers that is hashed and saved as one block of little-endian bytes, close to memory speed.
///
/// ```
/// use phalanx_engine::Column;
///
/// let mut health: Column<i32> = vec![40, 40].into();
/// health[1] -= 6;
/// assert_eq!(health[..], [40, 34]);
/// ```
#[derive(Debug, Default, Eq)]
pub struct Column<T>(Vec<T>);

/// A number that a [`Column`] can hold: an integer of 8 to 64 bits, or an [`Fx`].
pub trait Element: Pod + sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        /// `column:`, the integer type and the fraction bits: all that a diff needs to print a value.
        const COLUMN_NAME: &'static str;
    }
}

macro_rules! elements {
    ($($type:ty: $format:literal),*) => {$(
        impl Element for $type {}
        impl sealed::Sealed for $type {
            const COLUMN_NAME: &'static str = concat!("column:", $format);
        }
    )*};
}

elements!(u8: "u8.0", u16: "u16.0", u32: "u32.0", u64: "u64.0");
elements!(i8: "i8.0", i16: "i16.0", i32: "i32.0", i64: "i64.0", Fx: "i32.16");

/// Turns native byte order into little-endian, and back.
fn swap_if_big_endian<T: Element>(values: &mut [T]) {
    if cfg!(target_endian = "big") {
        for value in values.iter_mut() {
            bytemuck::bytes_of_mut(value).reverse();
        }
    }
}

impl<T: Element> Serialize for Column<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut values = std::borrow::Cow::Borrowed(&self.0[..]);
        if cfg!(target_endian = "big") {
            swap_if_big_endian(values.to_mut());
        }
        serializer.serialize_newtype_struct(T::COLUMN_NAME, &Bytes(bytemuck::cast_slice(&values)))
    }
}

impl<'de, T: Element> Deserialize<'de> for Column<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_bytes(deserializer, |bytes| {
            bytes.len().is_multiple_of(size_of::<T>()).then(|| {
                let mut values = vec![T::zeroed(); bytes.len() / size_of::<T>()];
                bytemuck::cast_slice_mut(&mut values).copy_from_slice(bytes);
                swap_if_big_endian(&mut values);
                Self(values)
            })
        })
    }
}

impl<T: Clone> Clone for Column<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<T: PartialEq> PartialEq for Column<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        // With AVX-512, `memcmp` takes over 100 ns for the dangling pointer of an empty list.
        self.len() == other.len() && (self.is_empty() || self.0 == other.0)
    }
}

impl<T> From<Vec<T>> for Column<T> {
    fn from(values: Vec<T>) -> Self {
        Self(values)
    }
}

impl<T> FromIterator<T> for Column<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

impl<T> Deref for Column<T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Column<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}
