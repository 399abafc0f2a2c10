//! Finds the board in a state, from the shapes of its arrays and sets alone.

use ludex_game::Board;

use crate::{Axis, Bits, Grid, Rules, VariableId};

/// A scalar of the state, with each axis that it lies under, outermost first. Strides are in lanes.
pub struct ScalarAxes {
    pub bits: Bits,
    pub axes: Vec<Axis>,
}

impl ScalarAxes {
    fn new(bits: Bits, grids: &[Grid]) -> ScalarAxes {
        let mut axes = Vec::new();
        let mut inner = 1;
        for grid in grids.iter().rev() {
            axes.extend(grid.axes.iter().rev().map(|axis| Axis { stride: axis.stride * inner, ..*axis }));
            inner *= grid.extent;
        }
        axes.reverse();
        ScalarAxes { bits, axes }
    }

    /// The sizes of the two neighbouring axes with the most cells, or else of the longest axis and 1.
    pub fn board_sizes(scalars: &[ScalarAxes]) -> Option<[usize; 2]> {
        let pairs = scalars.iter().flat_map(|scalar| scalar.axes.windows(2).map(|pair| [pair[0].size, pair[1].size]));
        let lines = scalars.iter().flat_map(|scalar| scalar.axes.iter().map(|axis| [axis.size, 1]));
        lines.chain(pairs).max_by_key(|[width, height]| width * height)
    }

    /// Where the board's two axes start among this scalar's, if it lies on the board.
    pub fn first_board_axis(&self, sizes: [usize; 2]) -> Option<usize> {
        self.axes.windows(2).rposition(|pair| [pair[0].size, pair[1].size] == sizes)
    }

    /// The coordinates of each occurrence of the scalar.
    pub fn occurrences(&self) -> impl Iterator<Item = Vec<usize>> {
        let coordinates =
            |mut rest: usize| self.axes.iter().map(|axis| (rest % axis.size, rest /= axis.size).0).collect();
        (0..self.axes.iter().map(|axis| axis.size).product()).map(coordinates)
    }

    pub fn lane(&self, coordinates: &[usize]) -> usize {
        coordinates.iter().zip(&self.axes).map(|(at, axis)| at * axis.stride).sum()
    }
}

impl Rules {
    pub fn scalar_axes(&self) -> Vec<ScalarAxes> {
        let scalars = (0..self.variables.len()).flat_map(|id| self.layout.slot(VariableId(id)).scalars());
        scalars.map(|(bits, grids)| ScalarAxes::new(bits, &grids)).collect()
    }

    /// The largest rectangle of cells in the state.
    pub fn board(&self) -> Option<Board> {
        let scalars = self.scalar_axes();
        let [width, height] = ScalarAxes::board_sizes(&scalars).filter(|sizes| !sizes.contains(&1))?;
        let mut cells = vec![Vec::new(); width * height];
        for scalar in &scalars {
            let Some(first) = scalar.first_board_axis([width, height]) else { continue };
            for coordinates in scalar.occurrences() {
                let addresses = (0..scalar.bits.width).map(|bit| scalar.bits.address(scalar.lane(&coordinates), bit));
                cells[coordinates[first] * height + coordinates[first + 1]].extend(addresses);
            }
        }
        Some(Board { width, height, cells })
    }
}
