//! Every read and write of the caller's memory. None assumes that a pointer is aligned.

use std::{
    ffi::{CStr, c_char},
    ptr,
};

use crate::status::{Failure, Result, SinewStatus};

/// No struct will grow past this, so a greater size was never set.
const PLAUSIBLE_SIZE: usize = 4096;

/// A struct that starts with its size.
///
/// # Safety
/// It is `repr(C)`, its first field is a `usize`, and any bits are valid for each field.
pub(crate) unsafe trait Growable: Copy {
    const NAME: &'static str;
    /// Its size in the first release. When a field is added, this has to become that number.
    const FIRST_SIZE: usize = size_of::<Self>();

    /// The values of fields that an older caller does not have.
    fn defaults() -> Self {
        // SAFETY: any bits are valid.
        unsafe { std::mem::zeroed() }
    }
}

pub(crate) fn require<T>(pointer: *const T, name: &str) -> Result<()> {
    if pointer.is_null() { Err(Failure::new(SinewStatus::NullPointer, format!("{name} is null"))) } else { Ok(()) }
}

pub(crate) fn check_size<T: Growable>(size: usize) -> Result<usize> {
    if (T::FIRST_SIZE..=PLAUSIBLE_SIZE).contains(&size) {
        return Ok(size);
    }
    let message = format!("{0}.size is {size}: set it to sizeof({0}), which is {1}", T::NAME, size_of::<T>());
    Err(Failure::new(SinewStatus::BadStructSize, message))
}

pub(crate) unsafe fn stated_size<T: Growable>(pointer: *const T) -> Result<usize> {
    require(pointer, T::NAME)?;
    check_size::<T>(unsafe { pointer.cast::<usize>().read_unaligned() })
}

/// A struct from a caller of any release. Fields that this one lacks have to be unused.
pub(crate) unsafe fn read<T: Growable>(pointer: *const T) -> Result<T> {
    unsafe { stated_size(pointer) }?;
    unsafe { read_quietly(pointer) }
        .map_err(|status| Failure::new(status, format!("{} uses fields from a later release", T::NAME)))
}

/// [`stated_size`] for frames, where even a failure must not allocate.
pub(crate) unsafe fn stated_size_quietly<T: Growable>(pointer: *const T) -> Result<usize, SinewStatus> {
    if pointer.is_null() {
        return Err(SinewStatus::NullPointer);
    }
    let size = unsafe { pointer.cast::<usize>().read_unaligned() };
    if (T::FIRST_SIZE..=PLAUSIBLE_SIZE).contains(&size) { Ok(size) } else { Err(SinewStatus::BadStructSize) }
}

/// [`read`] for frames.
pub(crate) unsafe fn read_quietly<T: Growable>(pointer: *const T) -> Result<T, SinewStatus> {
    let (size, bytes, mut value) = (unsafe { stated_size_quietly(pointer) }?, pointer.cast::<u8>(), T::defaults());
    if (size_of::<T>()..size).any(|at| unsafe { bytes.add(at).read() } != 0) {
        return Err(SinewStatus::Unsupported);
    }
    unsafe { ptr::copy_nonoverlapping(bytes, (&raw mut value).cast(), size.min(size_of::<T>())) };
    Ok(value)
}

/// Fills an array of `capacity` structs that are each `size` bytes.
pub(crate) unsafe fn write_each<T: Growable>(first: *mut T, capacity: usize, size: usize, values: &[T]) -> Result<()> {
    check_size::<T>(size)?;
    check_capacity(capacity, values.len(), "the array")?;
    values
        .iter()
        .enumerate()
        .try_for_each(|(row, value)| unsafe { write(first.wrapping_byte_add(row * size), size, value) })
}

/// Refuses a count before its array is read.
pub(crate) fn within(count: usize, limit: usize, field: &str) -> Result<usize> {
    if count > limit {
        return Err(Failure::new(SinewStatus::LimitExceeded, format!("{field} is {count}; the limit is {limit}")));
    }
    Ok(count)
}

pub(crate) unsafe fn read_or_default<T: Growable>(pointer: *const T) -> Result<T> {
    if pointer.is_null() { Ok(T::defaults()) } else { unsafe { read(pointer) } }
}

pub(crate) unsafe fn read_each<T: Growable>(first: *const T, count: usize) -> Result<Vec<T>> {
    let own = |row: usize| unsafe {
        stated_size(first)?;
        let uneven = |status| Failure::new(status, format!("{}.size differs between elements 0 and {row}", T::NAME));
        read(element(first, row).map_err(uneven)?)
    };
    (0..count).map(own).collect()
}

/// One of an array of structs. The first one's size is the stride, so one that states another would be overrun.
pub(crate) unsafe fn element<T: Growable>(first: *const T, row: usize) -> Result<*const T, SinewStatus> {
    let stride = unsafe { stated_size_quietly(first) }?;
    let own = unsafe { first.byte_add(row * stride) };
    if unsafe { stated_size_quietly(own) } == Ok(stride) { Ok(own) } else { Err(SinewStatus::BadStructSize) }
}

/// Fills `size` bytes: as much of the value as fits, then zeros.
pub(crate) unsafe fn write<T: Growable>(pointer: *mut T, size: usize, value: &T) -> Result<()> {
    require(pointer, T::NAME)?;
    let (size, bytes) = (check_size::<T>(size)?, pointer.cast::<u8>());
    unsafe {
        bytes.write_bytes(0, size);
        ptr::copy_nonoverlapping(ptr::from_ref(value).cast(), bytes, size.min(size_of::<T>()));
        bytes.cast::<usize>().write_unaligned(size);
    }
    Ok(())
}

/// `count` values that are `stride` bytes apart. The caller has checked `count` against a limit.
pub(crate) unsafe fn read_rows<T: Copy>(first: *const T, count: usize, stride: usize, name: &str) -> Result<Vec<T>> {
    if count > 0 {
        require(first, name)?;
    }
    Ok((0..count).map(|row| unsafe { first.byte_add(row * stride).read_unaligned() }).collect())
}

pub(crate) unsafe fn read_array<T: Copy>(first: *const T, count: usize, name: &str) -> Result<Vec<T>> {
    unsafe { read_rows(first, count, size_of::<T>(), name) }
}

/// `None` for null and for empty text, since bindings pass either for "not set".
pub(crate) unsafe fn read_text(text: *const c_char, name: &str) -> Result<Option<String>> {
    if text.is_null() {
        return Ok(None);
    }
    let text =
        unsafe { CStr::from_ptr(text) }.to_str().map_err(|_| Failure::argument(format!("{name} is not UTF-8")))?;
    Ok((!text.is_empty()).then(|| text.into()))
}

pub(crate) unsafe fn put<T>(place: *mut T, value: T, name: &str) -> Result<()> {
    require(place, name)?;
    unsafe { place.write_unaligned(value) };
    Ok(())
}

pub(crate) fn check_capacity(capacity: usize, needed: usize, name: &str) -> Result<()> {
    if capacity < needed {
        return Err(Failure::new(
            SinewStatus::BufferTooSmall,
            format!("{name} holds {capacity}, but {needed} are needed"),
        ));
    }
    Ok(())
}

pub(crate) unsafe fn put_array<T: Copy>(buffer: *mut T, capacity: usize, values: &[T], name: &str) -> Result<()> {
    require(buffer, name)?;
    check_capacity(capacity, values.len(), name)?;
    unsafe { ptr::copy_nonoverlapping(values.as_ptr().cast::<u8>(), buffer.cast(), size_of_val(values)) };
    Ok(())
}

/// The longest start of a text that has whole characters and fits in `bytes`.
pub(crate) fn clipped(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

pub(crate) unsafe fn put_text(buffer: *mut c_char, capacity: usize, length: *mut usize, text: &str) -> Result<()> {
    if !length.is_null() {
        unsafe { put(length, text.len(), "length") }?;
        if buffer.is_null() {
            return Ok(());
        }
    }
    let start = clipped(text, capacity.saturating_sub(1));
    unsafe { put_array(buffer.cast(), capacity, &[start.as_bytes(), &[0]].concat(), "buffer") }?;
    check_capacity(capacity, text.len() + 1, "buffer")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A struct that gained `added` after its first release.
    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Grown {
        size: usize,
        original: usize,
        added: usize,
    }

    unsafe impl Growable for Grown {
        const NAME: &'static str = "Grown";
        const FIRST_SIZE: usize = 2 * size_of::<usize>();

        fn defaults() -> Self {
            Self { size: 0, original: 1, added: 2 }
        }
    }

    #[test]
    fn an_older_caller_gets_defaults_and_is_not_overrun() {
        let mut old = [Grown::FIRST_SIZE, 7, 99];
        let value = unsafe { read(old.as_ptr().cast::<Grown>()) }.unwrap();
        assert_eq!((value.original, value.added), (7, 2));
        unsafe { write(old.as_mut_ptr().cast(), Grown::FIRST_SIZE, &Grown::defaults()) }.unwrap();
        assert_eq!(old, [Grown::FIRST_SIZE, 1, 99]);
    }

    #[test]
    fn text_is_cut_between_characters() {
        let mut buffer = [1_u8; 3];
        let failure = unsafe { put_text(buffer.as_mut_ptr().cast(), 3, ptr::null_mut(), "aé") }.unwrap_err();
        assert_eq!((failure.status, buffer), (SinewStatus::BufferTooSmall, [b'a', 0, 1]));
    }
}
