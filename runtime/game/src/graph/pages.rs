//! Zeroed memory for hash tables.

use std::ops::{Deref, DerefMut};

use ludex_diagnostic::Diagnostic;
use memmap2::MmapMut;

use crate::Result;

const HUGE_PAGE: usize = 2 << 20;

/// Words that start as zero. Large ones lie in huge pages where the system has them, since random access to small
/// pages misses the address cache nearly every time.
pub struct Pages(Storage);

enum Storage {
    Heap(Vec<u64>),
    Mapped(MmapMut),
}

impl Default for Pages {
    fn default() -> Pages {
        Pages(Storage::Heap(Vec::new()))
    }
}

impl Pages {
    pub fn zeroed(words: usize) -> Result<Pages> {
        let bytes = words.saturating_mul(size_of::<u64>());
        if bytes < HUGE_PAGE {
            return Ok(Pages(Storage::Heap(vec![0; words])));
        }
        let refused = |_| Diagnostic::limit(format!("the system has no memory for a table of {} MiB", bytes >> 20));
        let map = MmapMut::map_anon(bytes).map_err(refused)?;
        // Refused advice costs only speed.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Pages(Storage::Mapped(map)))
    }
}

impl Deref for Pages {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match &self.0 {
            Storage::Heap(words) => words,
            Storage::Mapped(map) => bytemuck::cast_slice(map),
        }
    }
}

impl DerefMut for Pages {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match &mut self.0 {
            Storage::Heap(words) => words,
            Storage::Mapped(map) => bytemuck::cast_slice_mut(map),
        }
    }
}
