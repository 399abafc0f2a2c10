//! Tells which addresses of a state belong together.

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
}

impl Regions {
    pub fn new(rules: &Rules) -> Regions {
        let (mut planes, mut fields) = (Vec::new(), Vec::new());
        let scalars = (0..rules.variables.len()).flat_map(|id| rules.layout.slot(VariableId(id)).scalars());
        for (bits, _) in scalars.filter(|(bits, _)| bits.width > 0) {
            if bits.is_planar() {
                planes.extend((0..bits.width).map(|bit| bits.address(0, bit)..bits.address(bits.lanes, bit)));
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
        Regions { planes, windows }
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
