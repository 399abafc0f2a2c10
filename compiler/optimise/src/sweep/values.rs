//! Compares, selects and converts terms of any type, part by part.

use ludex_ir::{Comparison, Grid, Interval, Type, convert, fits};

use super::planes::Plane;
use super::terms::{Cases, Column, Items, Term};
use super::{Sweeper, Swept};

impl<'a> Sweeper<'a> {
    /// Where an optional value is there, and the value if it ever is.
    pub(super) fn unwrap(&self, term: &Term<'a>) -> (Plane, Option<Term<'a>>) {
        match term {
            Term::None => (Plane::FALSE, None),
            Term::Maybe(maybe) => (maybe.0, Some(maybe.1.clone())),
            _ => (self.graph.truth(true), Some(term.clone())),
        }
    }

    pub(super) fn compare(&mut self, comparison: Comparison, a: &Term<'a>, b: &Term<'a>) -> Swept<Plane> {
        match comparison {
            Comparison::Equal => self.equal(a, b),
            Comparison::NotEqual => self.equal(a, b).map(|equal| self.graph.not(equal)),
            _ if let (Term::Parts(xs), Term::Parts(ys)) = (a, b) => {
                let if_equal = self.graph.truth(comparison.accepts(std::cmp::Ordering::Equal));
                xs.iter().zip(ys.iter()).try_rfold(if_equal, |later, (x, y)| {
                    let (accepted, equal) = (self.compare(comparison, x, y)?, self.equal(x, y)?);
                    let (here, further) =
                        (self.graph.and(accepted, self.graph.not(equal)), self.graph.and(equal, later));
                    Ok(self.graph.or(here, further))
                })
            }
            _ => self.test(a, b, |a, b| comparison.accepts(a.cmp(&b))),
        }
    }

    pub(super) fn equal(&mut self, a: &Term<'a>, b: &Term<'a>) -> Swept<Plane> {
        match (a, b) {
            (Term::None | Term::Maybe(_), _) | (_, Term::None | Term::Maybe(_)) => {
                let ((p, x), (q, y)) = (self.unwrap(a), self.unwrap(b));
                let values = x.zip(y).map_or(Ok(Plane::FALSE), |(x, y)| self.equal(&x, &y))?;
                let (both, either) = (self.graph.and(p, q), self.graph.or(p, q));
                let same = self.graph.and(both, values);
                Ok(self.graph.or(same, self.graph.not(either)))
            }
            (Term::Parts(xs), Term::Parts(ys)) => {
                xs.iter().zip(ys.iter()).try_fold(self.graph.truth(true), |all, (x, y)| {
                    self.equal(x, y).map(|equal| self.graph.and(all, equal))
                })
            }
            _ => self.test(a, b, |a, b| a == b),
        }
    }

    /// Where a value lies within a type that holds no lists.
    pub(super) fn is_of_type(&mut self, term: &Term<'a>, ty: &Type) -> Swept<Plane> {
        let (present, Some(value)) = self.unwrap(term) else { return Ok(self.graph.truth(ty.required() != ty)) };
        let inside = match (&value, ty.interval(), ty.parts()) {
            (_, Some(interval), _) => self.test(&value, &self.integer(0), |number, _| interval.contains(number))?,
            (Term::Parts(parts), _, Some(types)) => {
                parts.iter().zip(types).try_fold(self.graph.truth(true), |all, (part, ty)| {
                    self.is_of_type(part, ty).map(|inside| self.graph.and(all, inside))
                })?
            }
            _ => return self.unsupported(),
        };
        Ok(self.graph.and(present, inside))
    }

    /// Where a value lies within a type, and there its offset in the type's grid.
    pub(super) fn offset(&mut self, term: &Term<'a>, ty: &Type, grid: &Grid) -> Swept<(Plane, Term<'a>)> {
        let inside = self.is_of_type(term, ty)?;
        let offset = self.assuming(inside, |sweeper| {
            let (parts, types) = match (sweeper.unwrap(term).1, ty.parts()) {
                (Some(Term::Parts(parts)), Some(types)) => (parts.to_vec(), types),
                (value, _) => (Vec::from_iter(value), std::slice::from_ref(ty)),
            };
            parts.iter().zip(types).zip(&grid.axes).try_fold(sweeper.integer(0), |offset, ((part, ty), axis)| {
                let Some(Interval { low, high }) = ty.interval() else { return sweeper.unsupported() };
                let step = |number: i64| (number.max(low).min(high) - low) * axis.stride as i64;
                sweeper.calculate(&offset, part, |offset, number| Some(offset + step(number)))
            })
        })?;
        Ok((inside, offset.unwrap_or(self.integer(0))))
    }

    /// The option whose condition holds, of options that exclude each other and cover the live lanes.
    pub(super) fn select(&mut self, mut options: Items<'a>, ty: &Type) -> Swept<Term<'a>> {
        options.retain(|(when, _)| self.is_live(when));
        if options.iter().all(|(_, option)| *option == options[0].1) {
            return Ok(options.pop().map_or_else(|| Term::placeholder(ty), |(_, only)| only));
        }
        match ty {
            Type::Bool => self.select_plane(&options).map(Term::from),
            Type::Int(_) | Type::Enum(_) => {
                let mut all = Cases::new();
                for (when, option) in &options {
                    all.extend(
                        self.cases(option)?.into_iter().map(|(case, column)| (self.graph.and(*when, case), column)),
                    );
                }
                self.of_cases(all)
            }
            Type::Optional(inner) => {
                let mut present = Plane::FALSE;
                let mut values = Items::new();
                for (when, option) in &options {
                    let (there, value) = self.unwrap(option);
                    let way = self.graph.and(*when, there);
                    present = self.graph.or(present, way);
                    values.extend(value.map(|value| (*when, value)));
                }
                Ok(Term::maybe(present, self.select(values, inner)?))
            }
            Type::Tuple(_) | Type::Record(_) => {
                let part = |(index, ty)| {
                    let parts = options.iter().map(|(when, option)| Ok((*when, self.part(option, index)?)));
                    self.select(parts.collect::<Swept<_>>()?, ty)
                };
                ty.types_of_parts().enumerate().map(part).collect::<Swept<_>>().map(Term::Parts)
            }
            _ if options
                .iter()
                .all(|(when, option)| matches!(option, Term::Cells(_)) && self.graph.is_uniform(when)) =>
            {
                self.select_plane(&options).map(|cells| Term::Cells(cells.into()))
            }
            Type::List(..) => {
                let mut all = Items::new();
                for (when, option) in &options {
                    all.extend(
                        self.items(option, ty)?.into_iter().map(|(there, item)| (self.graph.and(*when, there), item)),
                    );
                }
                Ok(Term::Items(all.into()))
            }
            _ => self.unsupported(),
        }
    }

    fn select_plane(&mut self, options: &[(Plane, Term)]) -> Swept<Plane> {
        options.iter().try_fold(Plane::FALSE, |earlier, (when, option)| {
            let (Term::Truth(plane) | Term::Cells(plane)) = option else { return self.unsupported() };
            let way = self.graph.and(*when, **plane);
            Ok(self.graph.or(earlier, way))
        })
    }

    pub(super) fn part(&self, whole: &Term<'a>, index: usize) -> Swept<Term<'a>> {
        if let Term::Parts(parts) = whole { Ok(parts[index].clone()) } else { self.unsupported() }
    }

    /// Does what [`ludex_ir::convert`] does.
    pub(super) fn convert(&mut self, term: &Term<'a>, from: &Type, to: &Type) -> Swept<Term<'a>> {
        if fits(from, to) {
            return Ok(term.clone());
        }
        let (present, value) = self.unwrap(term);
        let (from, required) = (from.required(), to.required());
        if required == to {
            self.fail_if(self.graph.not(present));
        }
        let converted =
            value.map(|value| self.assuming(present, |sweeper| sweeper.convert_value(&value, from, required)));
        Ok(match converted.transpose()?.flatten() {
            Some(value) if required != to => Term::maybe(present, value),
            converted => converted.unwrap_or_else(|| Term::placeholder(to)),
        })
    }

    fn convert_value(&mut self, term: &Term<'a>, from: &Type, to: &Type) -> Swept<Term<'a>> {
        match (term, to) {
            _ if fits(from, to) => Ok(term.clone()),
            (Term::Number(cases), Type::Int(_) | Type::Enum(_)) if let Some(interval) = to.interval() => {
                for (when, column) in cases.iter() {
                    let outside =
                        self.test_columns(*when, column, &Column::Same(0), &|number, _| !interval.contains(number));
                    self.fail_where(*when, outside);
                }
                Ok(term.clone())
            }
            (Term::Parts(parts), Type::Tuple(_) | Type::Record(_)) => {
                let parts = parts.iter().zip(from.types_of_parts().zip(to.types_of_parts()));
                parts.map(|(part, (from, to))| self.convert(part, from, to)).collect::<Swept<_>>().map(Term::Parts)
            }
            (Term::Known(value), _) if let Ok(converted) = convert(value, from, to) => {
                Ok(self.constant(&converted, to))
            }
            (Term::Cells(_), Type::Set(element) | Type::List(element, None)) if fits(&self.board.cell, element) => {
                Ok(term.clone())
            }
            (Term::Items(items), Type::List(element, room)) if room.is_none_or(|room| items.len() <= room) => {
                let from = from.element().unwrap_or(from);
                let mut converted = Items::new();
                for (when, item) in items.iter() {
                    converted
                        .extend(self.assuming(*when, |sweeper| Ok((*when, sweeper.convert(item, from, element)?)))?);
                }
                Ok(Term::Items(converted.into()))
            }
            _ => self.unsupported(),
        }
    }
}
