//! What the hash tables need from the processor and the optimiser. All of the crate's `unsafe` is here.

#![expect(unsafe_code, reason = "prefetching and sharing plain memory between threads have no safe form")]

use std::sync::atomic::AtomicU64;

/// Starts to bring a word into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(word: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch(std::ptr::from_ref(word).cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch changes nothing that a program can see.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) word, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = word;
}

/// Lends words to several threads at once.
pub(crate) fn share(words: &mut [u64]) -> &[AtomicU64] {
    // SAFETY: an `AtomicU64` has the size and the values of a `u64`, `align_to_mut` sees to its alignment, and the
    // exclusive borrow rules out plain access for as long as the atomics live.
    unsafe { words.align_to_mut().1 }
}
