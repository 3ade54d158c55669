//! Helpers for the loops that visit many tiles.

/// The indices of the set bits.
#[inline]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        index
    })
}

/// Asks for a value that is needed soon. Little of a large mesh is in the cache, and lines that are
/// asked for together arrive together.
#[inline]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    for offset in (0..size_of_val(value)).step_by(64) {
        let _line = std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every such processor has the instruction, and it reads nothing.
        unsafe {
            std::arch::x86_64::_mm_prefetch(_line, std::arch::x86_64::_MM_HINT_T0);
        }
    }
}
