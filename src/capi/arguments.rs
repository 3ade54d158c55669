//! Reads and checks what C passes: pointers, arrays, enums, and structs that can grow.

use std::borrow::Cow;
use std::mem::MaybeUninit;
use std::{ptr, slice};

use super::status::{AshfxStatus, guard};
use crate::error::ensure;
use crate::{Error, Result};

/// Fails for a null handle or output.
#[inline]
pub(super) fn given<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Error::Invalid(format!("{name} is null")))
}

/// Fails for a null Vulkan handle.
pub(super) fn vulkan_handle<H: ash::vk::Handle + Copy>(handle: H, name: &str) -> Result<H> {
    given((!handle.is_null()).then_some(handle), name)
}

/// Writes a value of a fixed size. The output is checked first, so an error has no effect.
pub(super) fn give<T>(
    out: Option<&mut MaybeUninit<T>>,
    make: impl FnOnce() -> Result<T>,
) -> AshfxStatus {
    guard(|| {
        given(out, "the output")?.write(make()?);
        Ok(())
    })
}

/// Makes a handle, which is null after an error.
pub(super) fn create<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Result<T>,
) -> AshfxStatus {
    create_boxed(out, || make().map(Box::new))
}

/// As [`create`], in memory that `make` provides.
pub(super) fn create_boxed<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Result<Box<T>>,
) -> AshfxStatus {
    guard(|| {
        let out = given(out, "the output")?.write(ptr::null_mut());
        *out = Box::into_raw(make()?);
        Ok(())
    })
}

/// Frees a handle, if it is not null.
pub(super) fn destroy<T>(handle: Option<Box<T>>) -> AshfxStatus {
    guard(|| {
        drop(handle);
        Ok(())
    })
}

/// Fails unless `count` values, `stride` bytes apart, can lie at `first`.
pub(super) fn check_span<T>(
    first: *const T,
    count: usize,
    stride: usize,
    name: &str,
) -> Result<()> {
    ensure!(!first.is_null(), "{name} is null");
    ensure!(first.is_aligned(), "{name} is not aligned");
    let fits = count <= u32::MAX as usize && count.saturating_mul(stride) <= isize::MAX as usize;
    ensure!(fits, "{name} cannot have {count} elements");
    Ok(())
}

/// An array of values that never grow. It may be null if it is empty.
pub(super) unsafe fn array<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_span(first, count, size_of::<T>(), name)?;
    Ok(slice::from_raw_parts(first, count))
}

/// The part of a struct's own array that is in use.
pub(super) fn first<'a, T>(values: &'a [T], count: u32, name: &'static str) -> Result<&'a [T]> {
    Error::check_limit(name, count.into(), values.len() as u64)?;
    Ok(&values[..count as usize])
}

/// An enum whose values count up from 0.
pub(super) trait Choice: Copy {
    const LAST: Self;
    const NAME: &'static str;
}

macro_rules! choice {
    ($name:ident :: $last:ident) => {
        impl $crate::capi::arguments::Choice for $name {
            const LAST: Self = Self::$last;
            const NAME: &'static str = stringify!($name);
        }
    };
}
pub(super) use choice;

#[inline]
pub(super) unsafe fn chosen<E: Choice>(value: MaybeUninit<E>) -> Result<E> {
    const { assert!(size_of::<E>() == 4) };
    let [number, last] = [value, MaybeUninit::new(E::LAST)].map(|e| *e.as_ptr().cast::<u32>());
    ensure!(number <= last, "{number} is no {}", E::NAME);
    Ok(value.assume_init())
}

/// A struct that may gain fields at its end, so that a caller with an older header passes a smaller one.
pub(super) trait Growing: Copy {
    const NAME: &'static str;
    /// The sizes that it had in earlier releases.
    const OLDER_SIZES: &'static [usize] = &[];

    fn check_size(size: usize) -> Result<()> {
        let (name, newest) = (Self::NAME, size_of::<Self>());
        ensure!(
            size == newest || Self::OLDER_SIZES.contains(&size),
            "the size of an {name} is {size}, and this library's is {newest}: fill the struct with \
             its init function, and use a library that is no older than the header"
        );
        Ok(())
    }
}

macro_rules! growing {
    ($($name:ident),+) => {$(
        impl $crate::capi::arguments::Growing for $name {
            const NAME: &'static str = stringify!($name);
        }
    )+};
}
pub(super) use growing;

/// Writes as much of a value as the caller has room for.
pub(super) unsafe fn fill<T: Growing>(
    out: *mut T,
    size: usize,
    make: impl FnOnce() -> Result<T>,
) -> AshfxStatus {
    guard(|| {
        check_span(out, 1, size_of::<T>(), T::NAME)?;
        T::check_size(size)?;
        let value = make()?;
        ptr::copy_nonoverlapping(ptr::from_ref(&value).cast::<u8>(), out.cast(), size);
        Ok(())
    })
}

// All that follows is for descriptions: structs that open with their own size, as a `u32`.

/// The `struct_size` of a description as this library has it.
pub(super) const fn size<T>() -> u32 {
    size_of::<T>() as u32
}

unsafe fn stated_size<T>(description: *const T) -> usize {
    *description.cast::<u32>() as usize
}

/// Fills a description with a value, and with the caller's size.
pub(super) unsafe fn init<T: Growing>(out: *mut T, size: usize, value: T) -> AshfxStatus {
    let status = fill(out, size, || Ok(value));
    if status == AshfxStatus::Ok {
        *out.cast::<u32>() = size as u32;
    }
    status
}

/// A description, with defaults for the fields that the caller does not know of.
pub(super) unsafe fn read<T: Growing + Default>(description: *const T) -> Result<T> {
    check_span(description, 1, size_of::<T>(), T::NAME)?;
    let size = stated_size(description);
    T::check_size(size)?;
    if size == size_of::<T>() {
        return Ok(*description);
    }
    let mut value = T::default();
    let fields = description.cast::<u8>().add(4);
    ptr::copy_nonoverlapping(fields, ptr::from_mut(&mut value).cast::<u8>().add(4), size - 4);
    Ok(value)
}

/// As [`read`], where null stands for the defaults.
pub(super) unsafe fn read_or_default<T: Growing + Default>(description: *const T) -> Result<T> {
    if description.is_null() { Ok(T::default()) } else { read(description) }
}

/// An array of descriptions. It is copied only if the caller has an older header.
pub(super) struct Descriptions<'a, T: Clone>(Cow<'a, [T]>);

impl<T: Growing + Default> Descriptions<'_, T> {
    pub unsafe fn new(first: *const T, count: usize, name: &str) -> Result<Self> {
        if count == 0 {
            return Ok(Self(Cow::Borrowed(&[])));
        }
        check_span(first, count, size_of::<T>(), name)?;
        let stride = stated_size(first);
        T::check_size(stride)?;
        if stride == size_of::<T>() {
            return Ok(Self(Cow::Borrowed(slice::from_raw_parts(first, count))));
        }
        let each = (0..count).map(|index| {
            let element = first.byte_add(index * stride);
            ensure!(stated_size(element) == stride, "the elements of {name} differ in size");
            read(element)
        });
        each.collect::<Result<_>>().map(Self)
    }

    /// Each one's size is checked as it is read, since a pass of its own would read a long array twice.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Result<&T>> {
        (0..self.0.len()).map(|index| self.checked(index))
    }

    /// All of them, whatever size each states.
    #[inline]
    pub fn unchecked(&self) -> &[T] {
        &self.0
    }

    #[inline(always)]
    pub fn checked(&self, index: usize) -> Result<&T> {
        // SAFETY: a description opens with its size.
        let size = unsafe { stated_size(&self.0[index]) };
        ensure!(size == size_of::<T>(), "{} {index} has the wrong size, {size}", T::NAME);
        Ok(&self.0[index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A struct whose last field is newer than the caller's header.
    #[derive(Debug, Clone, Copy, PartialEq)]
    #[repr(C)]
    struct Grown([u32; 3]);

    impl Default for Grown {
        fn default() -> Self {
            Self([12, 1, 2])
        }
    }

    impl Growing for Grown {
        const NAME: &'static str = "Grown";
        const OLDER_SIZES: &'static [usize] = &[8];
    }

    #[test]
    fn an_older_caller_is_written_no_further_than_its_size() {
        let mut memory = [9_u32; 3];
        // SAFETY: there is room for the size.
        let status = unsafe { init(memory.as_mut_ptr().cast(), 8, Grown::default()) };
        assert_eq!((status, memory), (AshfxStatus::Ok, [8, 1, 9]));
    }

    #[test]
    fn an_older_array_is_read_at_its_own_stride_with_defaults_for_new_fields() {
        let older = [[8_u32, 5], [8, 6]];
        // SAFETY: there are two elements.
        let array = unsafe { Descriptions::<Grown>::new(older.as_ptr().cast(), 2, "") }.unwrap();
        let values: Vec<_> = array.iter().map(|value| value.unwrap().0).collect();
        assert_eq!(values, [[12, 5, 2], [12, 6, 2]]);
    }
}
