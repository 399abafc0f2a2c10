//! Zeroed memory for hash tables.

use std::ops::{Deref, DerefMut};

use ludex_diagnostic::Diagnostic;

use crate::Result;

#[cfg(not(target_family = "wasm"))]
const HUGE_PAGE: usize = 2 << 20;

/// Words that start as zero. Large ones lie in huge pages where the system has them, since random access to small
/// pages misses the TLB nearly every time.
pub struct Pages(Storage);

enum Storage {
    Heap(Vec<u64>),
    #[cfg(not(target_family = "wasm"))]
    Mapped(memmap2::MmapMut),
}

impl Default for Pages {
    fn default() -> Pages {
        Pages(Storage::Heap(Vec::new()))
    }
}

impl Pages {
    pub fn zeroed(words: usize) -> Result<Pages> {
        let bytes = words.saturating_mul(size_of::<u64>());
        let refusal = || Diagnostic::limit(format!("the system has no memory for a table of {} MiB", bytes >> 20));
        #[cfg(not(target_family = "wasm"))]
        if bytes >= HUGE_PAGE {
            let map = memmap2::MmapMut::map_anon(bytes).map_err(|_| refusal())?;
            // Refused advice costs only speed.
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
            return Ok(Pages(Storage::Mapped(map)));
        }
        let mut heap = Vec::new();
        heap.try_reserve_exact(words).map_err(|_| refusal())?;
        heap.resize(words, 0);
        Ok(Pages(Storage::Heap(heap)))
    }
}

impl Deref for Pages {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match &self.0 {
            Storage::Heap(words) => words,
            #[cfg(not(target_family = "wasm"))]
            Storage::Mapped(map) => bytemuck::cast_slice(map),
        }
    }
}

impl DerefMut for Pages {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match &mut self.0 {
            Storage::Heap(words) => words,
            #[cfg(not(target_family = "wasm"))]
            Storage::Mapped(map) => bytemuck::cast_slice_mut(map),
        }
    }
}
