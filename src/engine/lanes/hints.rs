//! Hints to the processor and the compiler. They never change a result.

/// How many bytes ahead of the scanner its text is prefetched.
pub const PREFETCH_DISTANCE: usize = 8192;

/// Asks for the memory at `address`, which need not be valid, to be brought into the cache.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction. It is a hint, and never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Keeps the compiler from vectorising the loop that calls this, so that it vectorises the lanes within instead.
#[inline(always)]
pub fn keep_loop_scalar() {
    std::hint::black_box(());
}
