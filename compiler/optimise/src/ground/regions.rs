//! Groups the addresses of a state into bit planes, and into windows that can index a lookup table.

use std::ops::Range;

use ludex_ir::{Rules, VariableId};

/// The most bits that index a lookup table.
const MAX_WINDOW: usize = 10;

#[derive(Clone)]
pub struct Regions {
    /// Each bit plane.
    planes: Vec<Range<usize>>,
    /// Runs of whole fields, within one word, that are narrow enough to index a table.
    windows: Vec<Range<usize>>,
    /// The planes that straddle a word boundary, in pieces of 64 bits. Each piece is shifted into a virtual word of its
    /// own, numbered after the words of the state.
    realigned: Vec<Range<usize>>,
    words: usize,
}

impl Regions {
    pub fn new(rules: &Rules) -> Regions {
        let mut planes = Vec::new();
        let mut fields = Vec::new();
        let scalars = (0..rules.variables.len()).flat_map(|id| rules.layout.slot(VariableId(id)).scalars());
        for (bits, grids) in scalars.filter(|(bits, _)| bits.width > 0) {
            if bits.is_planar() {
                // Under an outer array, each board is a plane of its own.
                let size = grids
                    .last()
                    .filter(|grid| grid.axes.len() > 1 && grid.extent > 8)
                    .map_or(bits.lanes, |grid| grid.extent);
                let starts = (0..bits.width)
                    .flat_map(|bit| (0..bits.lanes).step_by(size).map(move |lane| bits.address(lane, bit)));
                planes.extend(starts.map(|start| start..start + size));
            } else {
                fields.extend((0..bits.lanes).map(|lane| bits.address(lane, 0)..bits.address(lane, bits.width)));
            }
        }
        planes.sort_by_key(|plane| plane.start);
        fields.sort_by_key(|field| field.start);
        let fits = |start: usize, end: usize| end - start <= MAX_WINDOW && start / 64 == (end - 1) / 64;
        let mut windows: Vec<Range<usize>> = Vec::new();
        for field in fields.into_iter().filter(|field| fits(field.start, field.end)) {
            match windows.last_mut() {
                Some(last) if last.end == field.start && fits(last.start, field.end) => last.end = field.end,
                _ => windows.push(field),
            }
        }
        let is_astride =
            |plane: &&Range<usize>| !plane.start.is_multiple_of(64) && plane.start / 64 != (plane.end - 1) / 64;
        let words = |plane: &Range<usize>| {
            let end = plane.end;
            plane.clone().step_by(64).map(move |start| start..end.min(start + 64))
        };
        let realigned = planes.iter().filter(is_astride).flat_map(words).collect();
        Regions { planes, windows, realigned, words: rules.layout.words() }
    }

    /// The regions of a state of so many words that has only these planes, each starting at a word.
    pub fn of_planes(planes: Vec<Range<usize>>, words: usize) -> Regions {
        Regions { planes, windows: Vec::new(), realigned: Vec::new(), words }
    }

    /// The address that the vectoriser uses for a bit: in a virtual word if its plane is realigned, and otherwise its
    /// own.
    pub fn aligned(&self, address: usize) -> usize {
        let index = self.realigned.partition_point(|word| word.end <= address);
        let word = self.realigned.get(index).filter(|word| word.start <= address);
        word.map_or(address, |word| 64 * (self.words + index) + address - word.start)
    }

    /// The addresses in the state that make up a virtual word.
    pub fn realigned(&self, word: usize) -> Option<&Range<usize>> {
        self.realigned.get(word.checked_sub(self.words)?)
    }

    /// The address of an input that is no part of the state. Each is alone in a word after the virtual ones.
    pub fn spare(&self, index: usize) -> usize {
        64 * (self.words + self.realigned.len() + index)
    }

    pub fn plane(&self, address: usize) -> Option<&Range<usize>> {
        find(&self.planes, address)
    }

    pub fn window(&self, address: usize) -> Option<&Range<usize>> {
        find(&self.windows, address)
    }
}

fn find(ranges: &[Range<usize>], address: usize) -> Option<&Range<usize>> {
    ranges.get(ranges.partition_point(|range| range.end <= address)).filter(|range| range.start <= address)
}
