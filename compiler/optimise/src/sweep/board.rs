//! The boards of a game, and sets of their cells.

use std::ops::{BitAnd, BitOr, Sub};

use ludex_ir::{Expr, ExprKind, Grid, Rules, Slot, Type, Value, VariableId, enumerated_type, fits};

/// The most words in a plane, which is enough for 19 by 19 cells with padding.
const MAX_WORDS: usize = 6;
/// A loop over fewer cells than this is about as quick as a sweep.
const MIN_CELLS: usize = 9;

/// The index type of an array or set in the state. Each cell has the lane of its offset in the grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Board {
    pub cell: Type,
    pub grid: Grid,
}

impl Board {
    /// The boards that have a scalar in bit planes, each cell type once. Beside a board with several axes, the type of
    /// a variable that holds a cell is one too: the pawns of Quoridor stand on squares, though only its walls are a set.
    pub fn all(rules: &Rules) -> Vec<Board> {
        let mut boards = Vec::new();
        for (id, variable) in rules.variables.iter().enumerate() {
            collect(rules.layout.slot(VariableId(id)), &variable.ty, &mut boards);
        }
        let has_geometry = boards.iter().any(Board::has_geometry);
        for variable in rules.variables.iter().filter(|_| has_geometry) {
            let mut cell = variable.ty.required();
            while let Type::Array(_, element) = cell {
                cell = element.required();
            }
            if matches!(cell, Type::Tuple(axes) if axes.len() > 1) && cell.count().is_some() {
                add(cell, Grid::dense(cell), &mut boards);
            }
        }
        boards
    }

    /// The first board whose cells, figures or contents one of these domains yields, or whose axes some successive ones are.
    pub fn under<'b>(boards: &'b [Board], domains: &[&Expr]) -> Option<&'b Board> {
        (0..domains.len()).find_map(|index| {
            boards.iter().find(|board| {
                let axes = board.cell.parts().unwrap_or(std::slice::from_ref(&board.cell));
                let later = domains[index..].iter().take(axes.len()).map(|domain| enumerated_type(domain));
                let is_cell = |ty: &Type| {
                    *ty == board.cell || (axes.len() > 1 && board.has_shape_of(ty) && fits(ty, &board.cell))
                };
                let Expr { kind, ty, .. } = domains[index];
                let is_figure = |ty| matches!(kind, ExprKind::Constant(_)) && board.is_figure(ty);
                ty.element().is_some_and(|element| is_cell(element) || is_figure(element))
                    || matches!(ty, Type::Array(index, _) if **index == board.cell && board.has_geometry())
                    || later.eq(axes.iter().cloned().map(Some))
            })
        })
    }

    /// Whether a type differs from that of the cells at most in its bounds.
    pub fn has_shape_of(&self, ty: &Type) -> bool {
        let is_like = |(a, b): (&Type, &Type)| a == b || matches!((a, b), (Type::Int(_), Type::Int(_)));
        match (ty, &self.cell) {
            (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len() && a.iter().zip(b.iter()).all(is_like),
            pair => is_like(pair),
        }
    }

    /// Whether a type is that of a list or tuple of cells.
    pub(super) fn is_figure(&self, ty: &Type) -> bool {
        let cells = ty.element().map(std::slice::from_ref).or(ty.parts());
        self.has_geometry() && cells.is_some_and(|cells| cells.iter().all(|cell| self.has_shape_of(cell)))
    }

    pub(super) fn lane_of(&self, cell: &Value) -> Option<usize> {
        Some(self.grid.offset(self.cell.ordinal(cell)? as usize))
    }

    /// Whether it has several axes. On a single one, such as the nodes of a graph, offsets seldom mean anything.
    pub fn has_geometry(&self) -> bool {
        self.grid.axes.len() > 1
    }

    pub fn words(&self) -> usize {
        self.grid.extent.div_ceil(64)
    }

    /// The lanes that are not padding.
    pub fn lanes(&self) -> Lanes {
        (0..self.grid.size()).map(|ordinal| self.grid.offset(ordinal)).collect()
    }
}

fn add(cell: &Type, grid: Grid, boards: &mut Vec<Board>) {
    let is_number = |ty: &Type| ty.interval().is_some() && *ty != Type::Bool;
    if cell.parts().map_or(is_number(cell), |parts| parts.iter().all(is_number))
        && grid.size() >= MIN_CELLS
        && grid.extent <= 64 * MAX_WORDS
        && boards.iter().all(|board| board.cell != *cell)
    {
        boards.push(Board { cell: cell.clone(), grid });
    }
}

fn collect(slot: &Slot, ty: &Type, boards: &mut Vec<Board>) {
    let mut add = |cell: &Type, grid: Grid| {
        if slot.scalars().iter().any(|(bits, _)| bits.is_planar()) {
            add(cell, grid, boards);
        }
    };
    match (slot, ty) {
        (Slot::Set(grid, _), Type::Set(cell)) => add(cell, grid.clone()),
        (Slot::Array(grid, inner), Type::Array(index, element)) => {
            match &**element {
                Type::Array(second, _) if index.parts().is_none() && second.parts().is_none() => {
                    let pair = Type::Tuple([Type::clone(index), Type::clone(second)].into());
                    add(&pair, Grid::dense(&pair));
                }
                _ => add(index, grid.clone()),
            }
            collect(inner, element, boards);
        }
        (Slot::Parts(slots), _) => {
            slots.iter().zip(ty.types_of_parts()).for_each(|(slot, ty)| collect(slot, ty, boards));
        }
        _ => {}
    }
}

/// A set of lanes that is known when the rules are compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lanes(pub [u64; MAX_WORDS]);

impl Lanes {
    pub const NONE: Lanes = Lanes([0; MAX_WORDS]);
    pub const EVERY: Lanes = Lanes([u64::MAX; MAX_WORDS]);

    pub fn is_empty(self) -> bool {
        self == Lanes::NONE
    }

    pub fn contains(&self, lane: usize) -> bool {
        self.0.get(lane / 64).is_some_and(|word| word >> (lane % 64) & 1 == 1)
    }

    pub fn insert(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        let Lanes(mut words) = self;
        let mut index = 0;
        std::iter::from_fn(move || {
            while *words.get(index)? == 0 {
                index += 1;
            }
            let bit = words[index].trailing_zeros() as usize;
            words[index] &= words[index] - 1;
            Some(64 * index + bit)
        })
    }

    pub fn filter(self, keeps: impl Fn(usize) -> bool) -> Lanes {
        self.iter().filter(|lane| keeps(*lane)).collect()
    }

    fn zip(self, other: Lanes, join: impl Fn(u64, u64) -> u64) -> Lanes {
        let (Lanes(a), Lanes(b)) = (self, other);
        Lanes(std::array::from_fn(|index| join(a[index], b[index])))
    }
}

impl FromIterator<usize> for Lanes {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Lanes {
        let mut lanes = Lanes::NONE;
        members.into_iter().for_each(|lane| lanes.insert(lane));
        lanes
    }
}

impl BitAnd for Lanes {
    type Output = Lanes;

    fn bitand(self, other: Lanes) -> Lanes {
        self.zip(other, |a, b| a & b)
    }
}

impl BitOr for Lanes {
    type Output = Lanes;

    fn bitor(self, other: Lanes) -> Lanes {
        self.zip(other, |a, b| a | b)
    }
}

impl Sub for Lanes {
    type Output = Lanes;

    fn sub(self, other: Lanes) -> Lanes {
        self.zip(other, |a, b| a & !b)
    }
}
