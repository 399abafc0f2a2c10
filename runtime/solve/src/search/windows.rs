//! The groups of cells whose patterns the network weighs: short lines, small blocks, and whole rows and columns.

use ludex_game::Board;

/// The columns and rows of each block of cells. Two of them are the straight lines.
const BLOCKS: [[usize; 2]; 5] = [[4, 1], [1, 4], [3, 3], [4, 2], [2, 4]];
const DIAGONAL_LENGTH: usize = 4;
/// With more cells, or in a longer state, a network costs more than its order of moves can save.
const MOST_CELLS: usize = 128;
const MOST_WORDS: usize = 8;

#[derive(Clone)]
pub(super) struct Windows {
    /// For each window, a state with all the bits set that lie outside it.
    outsides: Vec<u64>,
    /// For each 64 windows, and for each bit of a state, the set of those that the bit lies in.
    sets: Vec<u64>,
    count: usize,
}

impl Windows {
    pub fn new(board: &Board, words: usize) -> Option<Windows> {
        let windows = (board.cells.len() <= MOST_CELLS && words <= MOST_WORDS).then(|| cells_of_windows(board))?;
        let mut outsides = vec![u64::MAX; windows.len() * words];
        let mut sets = vec![0; windows.len().div_ceil(64) * 64 * words];
        for (window, cells) in windows.iter().enumerate() {
            for &bit in cells.iter().flat_map(|cell| &board.cells[*cell]) {
                outsides[window * words + bit / 64] &= !(1 << (bit % 64));
                sets[window / 64 * 64 * words + bit] |= 1 << (window % 64);
            }
        }
        Some(Windows { outsides, sets, count: windows.len() })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// For each window, the bits of a state that lie outside it.
    #[inline(always)]
    pub fn outsides(&self, words: usize) -> impl Iterator<Item = &[u64]> {
        self.outsides.chunks_exact(words)
    }

    /// Visits the outside of each window in which two states differ.
    #[inline(always)]
    pub fn each_that_differs<'a>(&'a self, one: &[u64], other: &[u64], mut visit: impl FnMut(&'a [u64])) {
        let words = one.len();
        for (sets, outsides) in self.sets.chunks_exact(64 * words).zip(self.outsides.chunks(64 * words)) {
            let mut differing = 0;
            for word in 0..words {
                ones(one[word] ^ other[word]).for_each(|bit| differing |= sets[64 * word + bit]);
            }
            ones(differing).for_each(|window| visit(&outsides[window * words..][..words]));
        }
    }
}

#[inline(always)]
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(lowest)
    })
}

/// The cells of each shape, at each place where it fits on the board.
fn cells_of_windows(board: &Board) -> Vec<Vec<usize>> {
    let Board { width, height, .. } = *board;
    let block =
        |[columns, rows]: [usize; 2]| Vec::from_iter((0..columns * rows).map(|cell| (cell / rows, cell % rows)));
    let mut shapes: Vec<Vec<(usize, usize)>> = BLOCKS.into_iter().chain([[width, 1], [1, height]]).map(block).collect();
    shapes.push((0..DIAGONAL_LENGTH).zip(0..).collect());
    shapes.push((0..DIAGONAL_LENGTH).rev().zip(0..).collect());
    let cell = |x: usize, y: usize| (x < width && y < height).then_some(x * height + y);
    let mut windows = Vec::new();
    for shape in &shapes {
        for (left, bottom) in block([width, height]) {
            windows.extend(shape.iter().map(|(x, y)| cell(left + x, bottom + y)).collect::<Option<Vec<_>>>());
        }
    }
    windows
}

#[cfg(test)]
mod tests {
    use ludex_game::Random;

    use super::*;

    #[test]
    fn the_windows_that_differ_are_those_that_a_full_comparison_finds() {
        let board = Board { width: 7, height: 6, cells: (0..42).map(|cell| vec![cell, 64 + cell]).collect() };
        let windows = Windows::new(&board, 2).unwrap();
        // The 69 lines of Connect Four, 20 + 20 + 18 blocks, 6 rows and 7 columns.
        assert_eq!(windows.count(), 140);
        for seed in 0..100 {
            let mut random = Random(seed);
            let one = [random.word(), random.word()];
            let other = one.map(|word| word ^ 1 << random.below(64));
            let mut visited = Vec::new();
            windows.each_that_differs(&one, &other, |outside| visited.push(outside));
            let differs = |outside: &&[u64]| (0..2).any(|word| (one[word] ^ other[word]) & !outside[word] != 0);
            assert_eq!(visited, windows.outsides(2).filter(differs).collect::<Vec<_>>(), "seed {seed}");
        }
    }
}
