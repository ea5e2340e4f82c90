//! Reads and writes through callers' pointers. Each function here checks what can be checked, and trusts the rest.

use std::{
    ffi::{CStr, CString, c_char},
    mem::MaybeUninit,
    ptr::{self, NonNull},
    slice,
};

use crate::error::{Error, PHX_ERROR_BUFFER, PHX_ERROR_TEXT, Result};

/// No struct will grow past this, so a larger `size` was never set.
const MAX_STRUCT_BYTES: usize = 4096;
/// The most bytes in any array that a caller passes.
const MAX_ARRAY_BYTES: usize = 1 << 30;

/// A `repr(C)` struct that begins with its size as a `u32`, and so can grow.
///
/// # Safety
///
/// It must begin so. If it is ever [read](read_sized), all zeros and whatever C stores in its fields must be valid values.
pub(crate) unsafe trait Growable: Copy {}

fn checked<T>(pointer: *const T, name: &str) -> Result<NonNull<T>> {
    match NonNull::new(pointer.cast_mut()) {
        None => Err(Error::argument(format!("`{name}` is null"))),
        Some(_) if !pointer.is_aligned() => Err(Error::argument(format!("`{name}` is not aligned for its type"))),
        Some(pointer) => Ok(pointer),
    }
}

/// `pointer` must be null or have its `size` readable.
unsafe fn stated_size<T: Growable>(pointer: *const T, name: &str) -> Result<usize> {
    // SAFETY: it is aligned and not null, and `Growable` promises the first field.
    let size = unsafe { checked(pointer, name)?.cast::<u32>().read() } as usize;
    if size <= size_of::<u32>() || size > MAX_STRUCT_BYTES || !size.is_multiple_of(align_of::<T>()) {
        return Err(Error::argument(format!("`{name}->size` is {size}: set it to the struct's sizeof")));
    }
    Ok(size)
}

/// Copies a struct. Fields that an older caller lacks are zero, and those that a newer one adds must be.
///
/// `pointer` must be null or valid for as many bytes as its `size` says.
pub(crate) unsafe fn read_sized<T: Growable>(pointer: *const T, name: &str) -> Result<T> {
    let mut value = MaybeUninit::<T>::zeroed();
    // SAFETY: the caller vouches for `size` bytes, of which no more than a `T` is copied. `Growable` makes the result valid.
    unsafe {
        let size = stated_size(pointer, name)?;
        let known = size.min(size_of::<T>());
        if slice::from_raw_parts(pointer.cast::<u8>().add(known), size - known).iter().any(|byte| *byte != 0) {
            return Err(Error::argument(format!("`{name}` sets a field that this version of the library lacks")));
        }
        ptr::copy_nonoverlapping(pointer.cast::<u8>(), value.as_mut_ptr().cast(), known);
        Ok(value.assume_init())
    }
}

/// A place for a result, checked before the work is done, so that a bad pointer loses nothing.
pub(crate) struct Out<T> {
    pointer: NonNull<T>,
    /// The caller's `size`, for a struct that has one.
    size: Option<usize>,
}

impl<T: Copy> Out<T> {
    /// `pointer` must be null or writable for as long as this exists.
    pub unsafe fn new(pointer: *mut T, name: &str) -> Result<Self> {
        Ok(Self { pointer: checked(pointer, name)?, size: None })
    }

    /// `pointer` must be null or writable for as many bytes as its `size` says, for as long as this exists.
    pub unsafe fn sized(pointer: *mut T, name: &str) -> Result<Self>
    where
        T: Growable,
    {
        // SAFETY: the caller's promise covers the `size` field.
        let size = unsafe { stated_size(pointer, name)? };
        Ok(Self { pointer: checked(pointer, name)?, size: Some(size) })
    }

    /// A struct keeps its `size`, and any fields that this library lacks become zero.
    pub fn write(&self, value: T) {
        let bytes = self.pointer.as_ptr().cast::<u8>();
        // SAFETY: the constructors were promised `size` writable bytes, or else a whole `T`.
        unsafe {
            let Some(size) = self.size else { return self.pointer.write(value) };
            bytes.write_bytes(0, size);
            ptr::copy_nonoverlapping((&raw const value).cast(), bytes, size.min(size_of::<T>()));
            self.pointer.cast::<u32>().write(size as u32);
        }
    }
}

/// A caller's buffer, and the place for the length that it needs.
pub(crate) struct Buffer {
    start: *mut u8,
    capacity: usize,
    length: Option<Out<usize>>,
}

impl Buffer {
    /// `start` must be null or writable for `capacity` bytes, and `length` null or writable, for as long as this exists.
    pub unsafe fn new(start: *mut u8, capacity: usize, length: *mut usize) -> Result<Self> {
        if capacity > 0 {
            checked(start, "buffer")?;
        }
        // SAFETY: the caller promises that.
        let length = (!length.is_null()).then(|| unsafe { Out::new(length, "length") }).transpose()?;
        Ok(Self { start, capacity, length })
    }

    /// Reports `length`, and lends `needed` bytes, all zero, if the buffer has them.
    pub fn take(&mut self, needed: usize, length: usize) -> Result<&mut [u8]> {
        if let Some(out) = &self.length {
            out.write(length);
        }
        if needed > self.capacity {
            let message = format!("the buffer has {} bytes, and needs {needed}", self.capacity);
            return Err(Error::new(PHX_ERROR_BUFFER, message));
        }
        if needed == 0 {
            return Ok(&mut []);
        }
        // SAFETY: `new` was promised `capacity` bytes, which is not 0, so `start` is not null. They are initialised first.
        unsafe {
            self.start.write_bytes(0, needed);
            Ok(slice::from_raw_parts_mut(self.start, needed))
        }
    }
}

/// `pointer` must be null or valid for `count` elements during `'a`. It may be null if there are none.
pub(crate) unsafe fn array<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if count > MAX_ARRAY_BYTES / size_of::<T>() {
        return Err(Error::argument(format!("`{name}` has {count} elements, which is past the limit of 1 GiB")));
    }
    // SAFETY: it is aligned, not null and of a possible length, and the caller vouches for the elements.
    Ok(unsafe { slice::from_raw_parts(checked(pointer, name)?.as_ptr(), count) })
}

/// `pointer` must be null or a string that lasts for `'a`.
pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> Result<Option<&'a str>> {
    // SAFETY: the caller promises a string unless it is null.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str()).transpose();
    text.map_err(|error| {
        Error::new(PHX_ERROR_TEXT, format!("`{name}` is not UTF-8, from byte {}", error.valid_up_to()))
    })
}

/// Like [`optional_text`], but an empty string is no value either, as in a field of an editor that was left blank.
pub(crate) unsafe fn setting<'a>(pointer: *const c_char, name: &str) -> Result<Option<&'a str>> {
    // SAFETY: the promise is the same.
    Ok(unsafe { optional_text(pointer, name) }?.filter(|text| !text.is_empty()))
}

/// Like [`optional_text`], but null is an error.
pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the promise is the same.
    unsafe { optional_text(pointer, name) }?.ok_or_else(|| Error::argument(format!("`{name}` is null")))
}

/// A zero inside another player's text must not cut it short, so it is replaced.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// A value that must fit a smaller type.
pub(crate) fn narrow<T: TryFrom<u32>>(value: u32, name: &str) -> Result<T> {
    value.try_into().map_err(|_| Error::argument(format!("`{name}` is {value}, which is out of range")))
}
