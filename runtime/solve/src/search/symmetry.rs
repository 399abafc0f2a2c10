//! One key for all the images of a position.

use ludex_game::Symmetry;

/// The most words that the tables may take. Larger ones would cost more in cache misses than they save.
const MOST_WORDS: usize = 1 << 19;

/// For each symmetry, the image of every value of every byte of a state.
pub(super) struct Symmetries {
    words: usize,
    images: Vec<u64>,
}

impl Symmetries {
    pub fn new(symmetries: &[Symmetry], words: usize) -> Symmetries {
        let size = (8 * 256 * words).saturating_mul(words);
        let symmetries = if symmetries.len().saturating_mul(size) <= MOST_WORDS { symmetries } else { &[] };
        let mut images = vec![0; symmetries.len() * size];
        for (symmetry, table) in symmetries.iter().zip(images.chunks_exact_mut(size)) {
            for (bit, &target) in symmetry.targets.iter().enumerate() {
                for byte in (0..256).filter(|byte| byte >> (bit % 8) & 1 == 1) {
                    table[(bit / 8 * 256 + byte) * words + target as usize / 64] |= 1 << (target % 64);
                }
            }
        }
        Symmetries { words, images }
    }

    pub fn is_empty(&self) -> bool {
        self.images.is_empty()
    }

    /// Appends to `arena` the least image of the state that starts at `state` in it.
    pub fn append_least(&self, arena: &mut Vec<u64>, state: usize) {
        let words = self.words;
        let end = arena.len();
        arena.extend_from_within(state..state + words);
        arena.resize(end + 2 * words, 0);
        let (earlier, rest) = arena.split_at_mut(end);
        let (least, image) = rest.split_at_mut(words);
        for table in self.images.chunks_exact(8 * words * 256 * words) {
            let bytes = earlier[state..][..words].iter().flat_map(|word| word.to_le_bytes());
            for (word, target) in image.iter_mut().enumerate() {
                let parts =
                    bytes.clone().enumerate().map(|(place, byte)| table[(place * 256 + byte as usize) * words + word]);
                *target = parts.fold(0, |all, part| all | part);
            }
            if *image < *least {
                least.copy_from_slice(image);
            }
        }
        arena.truncate(end + words);
    }
}
