//! Values that may differ from cell to cell.

use std::rc::Rc;

use ludex_ir::{Interval, Type, Value};

use super::Sweeper;
use super::board::Lanes;
use super::graph::Scalar;
use super::planes::Plane;
use super::state::StatePart;

/// The most cases that a number may have.
pub(super) const MAX_CASES: usize = 40;

/// A number that depends on the lane or on one scalar, and on nothing else.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Column {
    Same(i64),
    ByLane(Rc<[i64]>),
    ByScalar(Scalar, Rc<[i64]>),
}

impl Column {
    /// The number in a lane, or at a value of the scalar.
    pub fn at(&self, index: usize) -> i64 {
        match self {
            Column::Same(number) => *number,
            Column::ByLane(numbers) | Column::ByScalar(_, numbers) => numbers[index],
        }
    }
}

/// Numbers under conditions that exclude each other.
pub(super) type Cases = Vec<(Plane, Column)>;
pub(super) type Items<'a> = Vec<(Plane, Term<'a>)>;

/// A value for each cell. It may be anything in a lane that is not live, or in which the rules have failed.
#[derive(Clone, PartialEq)]
pub(super) enum Term<'a> {
    None,
    Truth(Rc<Plane>),
    Number(Rc<[(Plane, Column)]>),
    /// `none`, except in the lanes of the plane.
    Maybe(Rc<(Plane, Term<'a>)>),
    Parts(Rc<[Term<'a>]>),
    /// A constant list, array or set.
    Known(Value),
    /// The list or array of those elements whose conditions hold.
    Items(Rc<[(Plane, Term<'a>)]>),
    /// A set of the board's cells, or a list of them in order. It is one value for all lanes.
    Cells(Rc<Plane>),
    /// An array, list or set that lies in the state.
    Stored(Rc<StatePart<'a>>),
    /// A value that a sweep cannot use.
    Opaque,
}

impl<'a> From<Plane> for Term<'a> {
    fn from(plane: Plane) -> Term<'a> {
        Term::Truth(Rc::new(plane))
    }
}

impl<'a> Term<'a> {
    pub fn maybe(present: Plane, value: Term<'a>) -> Term<'a> {
        if present.is_false() { Term::None } else { Term::Maybe(Rc::new((present, value))) }
    }

    /// Whether it is a number or tuple that depends at most on the lane.
    pub fn is_constant(&self) -> bool {
        match self {
            Term::Number(cases) => matches!(cases[..], [(_, Column::Same(_) | Column::ByLane(_))]),
            Term::Parts(parts) => parts.iter().all(Term::is_constant),
            _ => false,
        }
    }

    /// The conditions of the cases of a number, or of the first part of a tuple, that has several.
    pub fn conditions(&self) -> Option<Vec<Plane>> {
        match self {
            Term::Number(cases) if cases.len() > 1 => Some(cases.iter().map(|(when, _)| *when).collect()),
            Term::Parts(parts) => parts.iter().find_map(Term::conditions),
            _ => None,
        }
    }

    /// Something of this type, to stand for a value that no lane uses.
    pub fn placeholder(ty: &Type) -> Term<'a> {
        match ty {
            Type::Bool => Plane::FALSE.into(),
            Type::Optional(_) => Term::None,
            _ if let Some(parts) = ty.parts() => Term::Parts(parts.iter().map(Term::placeholder).collect()),
            _ if ty.element().is_some() => Term::Items(Rc::new([])),
            _ => Term::Number(Rc::new([])),
        }
    }
}

impl<'a> Sweeper<'a> {
    pub(super) fn of_column(&self, column: Column) -> Term<'a> {
        Term::Number(Rc::new([(self.graph.truth(true), column)]))
    }

    pub(super) fn integer(&self, number: i64) -> Term<'a> {
        self.of_column(Column::Same(number))
    }

    /// The number that is `low` more than a scalar with so many values.
    pub(super) fn of_scalar(&mut self, scalar: Scalar, low: i64, count: usize) -> Term<'a> {
        self.graph.work += count / 16;
        self.of_column(Column::ByScalar(scalar, (0..count as i64).map(|code| low.wrapping_add(code)).collect()))
    }

    pub(super) fn constant(&self, value: &Value, ty: &Type) -> Term<'a> {
        match (value, ty.required().parts()) {
            (Value::None, _) => Term::None,
            (Value::Bool(truth), _) => self.graph.truth(*truth).into(),
            (Value::Int(number), _) => self.integer(*number),
            (Value::Parts(parts), Some(types)) => {
                Term::Parts(parts.iter().zip(types).map(|(part, ty)| self.constant(part, ty)).collect())
            }
            (Value::Parts(_), None) => Term::Known(value.clone()),
            _ => Term::Opaque,
        }
    }

    /// The term that has a constant of its own in each of these lanes.
    pub(super) fn tabulate<'v>(&mut self, lanes: Lanes, ty: &Type, at: &dyn Fn(usize) -> &'v Value) -> Term<'a> {
        let Some(first) = lanes.iter().next().map(at) else { return Term::placeholder(ty) };
        self.graph.work += self.lane_cost;
        match ty {
            _ if lanes.iter().all(|lane| at(lane) == first) => self.constant(first, ty),
            Type::Bool => Plane::constant(lanes.filter(|lane| at(lane).is_true())).into(),
            Type::Int(_) | Type::Enum(_) => {
                let column = self.column(lanes, |lane| at(lane).int());
                self.of_column(column)
            }
            Type::Optional(inner) => {
                let present = lanes.filter(|lane| *at(lane) != Value::None);
                Term::maybe(Plane::constant(present), self.tabulate(present, inner, at))
            }
            Type::Tuple(_) | Type::Record(_) => {
                let parts = ty.types_of_parts().enumerate();
                Term::Parts(parts.map(|(part, ty)| self.tabulate(lanes, ty, &|lane| &at(lane).parts()[part])).collect())
            }
            _ if let Some(element) = ty.element()
                && let Some(longest @ ..=MAX_CASES) = lanes.iter().map(|lane| at(lane).parts().len()).max() =>
            {
                let item = |index| {
                    let there = lanes.filter(|lane| index < at(lane).parts().len());
                    let condition = if there == lanes { self.graph.truth(true) } else { Plane::constant(there) };
                    (condition, self.tabulate(there, element, &|lane| &at(lane).parts()[index]))
                };
                Term::Items((0..longest).map(item).collect())
            }
            _ => Term::Opaque,
        }
    }

    /// The column with these numbers in these lanes.
    pub(super) fn column(&mut self, lanes: Lanes, mut at: impl FnMut(usize) -> i64) -> Column {
        self.graph.work += self.lane_cost;
        let mut numbers = vec![0; self.board.grid.extent];
        let mut seen = Interval::new(0, -1);
        for lane in lanes.iter() {
            numbers[lane] = at(lane);
            seen = seen.hull(Interval::only(numbers[lane]));
        }
        if seen.low >= seen.high { Column::Same(seen.low) } else { Column::ByLane(numbers.into()) }
    }

    /// Whether a term is plainly the same in every lane.
    pub(super) fn is_uniform(&self, term: &Term) -> bool {
        match term {
            Term::None | Term::Known(_) | Term::Cells(_) | Term::Opaque => true,
            Term::Truth(plane) => self.graph.is_uniform(plane),
            Term::Number(cases) => {
                cases.iter().all(|(when, column)| self.graph.is_uniform(when) && !matches!(column, Column::ByLane(_)))
            }
            Term::Maybe(maybe) => self.graph.is_uniform(&maybe.0) && self.is_uniform(&maybe.1),
            Term::Parts(parts) => parts.iter().all(|part| self.is_uniform(part)),
            Term::Items(items) => items.iter().all(|(when, item)| self.graph.is_uniform(when) && self.is_uniform(item)),
            Term::Stored(part) => self.is_uniform(&part.lane),
        }
    }
}
