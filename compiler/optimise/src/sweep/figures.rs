//! Spreads a constant list of *figures*, such as all the lines of five cells, so that each shape is tested once.

use ludex_ir::{Expr, ExprKind, Value};

use super::Sweeper;
use super::board::Lanes;
use super::planes::Plane;
use super::terms::Items;

/// A list is unrolled instead, unless each shape has so many figures on average.
const MIN_SHARING: usize = 4;

/// Figures that are translations of each other, each in the lane of its first cell.
struct Shape<'v> {
    distances: Vec<isize>,
    figures: Vec<Option<&'v Value>>,
}

impl<'a> Sweeper<'a> {
    /// For each shape, the lanes in which it has a figure, and that figure. A lane's figures keep their order.
    pub(super) fn figures(&mut self, domain: &Expr) -> Option<Items<'a>> {
        let ExprKind::Constant(list) = &domain.kind else { return None };
        let ty = domain.ty.element().filter(|ty| self.board.is_figure(ty))?;
        let board = &self.board;
        let mut shapes: Vec<Shape> = Vec::new();
        // For each lane, the first shape that comes after all that have a figure there.
        let mut open = vec![0; board.grid.extent];
        for figure in list.parts() {
            let lanes: Vec<usize> = figure.parts().iter().map(|cell| board.lane_of(cell)).collect::<Option<_>>()?;
            let first = *lanes.first()?;
            let distances: Vec<isize> = lanes.iter().map(|lane| *lane as isize - first as isize).collect();
            let known = (open[first]..shapes.len()).find(|index| shapes[*index].distances == distances);
            let index = known.unwrap_or(shapes.len());
            shapes.extend(known.is_none().then(|| Shape { distances, figures: vec![None; board.grid.extent] }));
            if MIN_SHARING * shapes.len() > list.parts().len() {
                return None;
            }
            shapes[index].figures[first] = Some(figure);
            open[first] = index + 1;
        }
        let item = |Shape { figures, .. }: &Shape| {
            let lanes: Lanes = (0..figures.len()).filter(|lane| figures[*lane].is_some()).collect();
            (Plane::constant(lanes), self.tabulate(lanes, ty, &|lane| figures[lane].unwrap_or(list)))
        };
        Some(shapes.iter().map(item).collect()).filter(|items: &Items| !items.is_empty())
    }
}
