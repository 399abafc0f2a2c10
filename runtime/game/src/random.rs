//! The seeded generator behind playouts and generated tests.

/// The wyrand generator. Compiled playouts inline the same steps, which is why its state and constants are public.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Random(pub u64);

impl Random {
    pub const INCREMENT: u64 = 0xa076_1d64_78bd_642f;
    pub const SCRAMBLE: u64 = 0xe703_7ed1_a0b4_28db;

    /// One of many unrelated streams that belong to a seed.
    pub fn stream(seed: u64, stream: u64) -> Random {
        Random(Random(Random(seed).word() ^ stream).word())
    }

    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(Random::INCREMENT);
        let product = u128::from(self.0) * u128::from(self.0 ^ Random::SCRAMBLE);
        (product >> 64) as u64 ^ product as u64
    }

    /// A number in `0..bound`, with a bias below `bound / 2^64`.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.word()) * bound as u128) >> 64) as usize
    }

    /// A number in `[0, 1)`.
    pub fn fraction(&mut self) -> f64 {
        (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }
}
