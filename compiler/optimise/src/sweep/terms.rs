//! Values that may differ from cell to cell, and the arithmetic, comparisons and conversions on them.

use std::rc::Rc;

use ludex_ir::{Comparison, Grid, Interval, Type, Value, convert, fits};

use super::board::Lanes;
use super::planes::{Plane, Scalar};
use super::state::StatePart;
use super::{Sweeper, Swept};
use crate::FxIndexMap;

/// The most cases that a number may have.
const MAX_CASES: usize = 40;
const TOO_MANY_CASES: &str = "a number that depends on the state has too many cases";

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

    /// The constant plane that is true in those of these lanes that pass a test, and in all if they all do.
    fn passing(&mut self, lanes: Lanes, test: impl Fn(usize) -> bool) -> Plane {
        self.graph.work += self.lane_cost;
        let passed = lanes.filter(test);
        if passed == lanes { self.graph.truth(true) } else { Plane::constant(passed) }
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

    pub(super) fn cases(&self, term: &Term) -> Swept<Cases> {
        match term {
            Term::Number(cases) => Ok(cases.to_vec()),
            Term::Truth(plane) => Ok(vec![(self.graph.not(**plane), Column::Same(0)), (**plane, Column::Same(1))]),
            _ => self.unsupported(),
        }
    }

    /// The cases of a number, none of which depends on a scalar.
    pub(super) fn plain_cases(&mut self, term: &Term) -> Swept<Cases> {
        let mut plain = Cases::new();
        for (when, column) in self.cases(term)? {
            let Column::ByScalar(scalar, numbers) = &column else {
                plain.push((when, column));
                continue;
            };
            let mut distinct = numbers.to_vec();
            distinct.sort_unstable();
            distinct.dedup();
            if distinct.len() > MAX_CASES {
                return self.refuse(TOO_MANY_CASES);
            }
            for number in distinct {
                let is_it = self.test_scalar(scalar, numbers.len(), |code| numbers[code] == number);
                plain.push((self.graph.and(when, is_it), Column::Same(number)));
            }
        }
        plain.retain(|(when, _)| self.is_live(when));
        Ok(plain)
    }

    fn test_scalar(&mut self, scalar: &Scalar, count: usize, test: impl Fn(usize) -> bool) -> Plane {
        let table = (0..count).map(|code| self.graph.truth(test(code)).possible()).collect();
        self.graph.look_up(scalar, table)
    }

    /// The number with these cases, of which those with one value are joined.
    pub(super) fn of_cases(&mut self, cases: Cases) -> Swept<Term<'a>> {
        let mut joined = Cases::new();
        for (when, column) in cases {
            match joined.iter_mut().find(|(_, other)| *other == column) {
                _ if !self.is_live(&when) => {}
                Some((earlier, _)) => *earlier = self.graph.or(*earlier, when),
                None => joined.push((when, column)),
            }
            if joined.len() > MAX_CASES {
                return self.refuse(TOO_MANY_CASES);
            }
        }
        Ok(match &joined[..] {
            [(_, only)] => self.of_column(only.clone()),
            _ => Term::Number(joined.into()),
        })
    }

    /// Each case of one number with each of another, where both may hold. Scalars are taken apart into cases, unless
    /// the caller can take them together with the other column.
    fn pairs(&mut self, a: &Term, b: &Term, mixes_with_lanes: bool) -> Swept<Vec<(Plane, Column, Column)>> {
        let mixes = |x: &Column, y: &Column| match (x, y) {
            (Column::ByScalar(one, _), Column::ByScalar(other, _)) => one == other,
            (Column::ByScalar(..), Column::ByLane(_)) | (Column::ByLane(_), Column::ByScalar(..)) => mixes_with_lanes,
            _ => true,
        };
        let (mut xs, mut ys) = (self.cases(a)?, self.cases(b)?);
        if xs.iter().any(|(_, x)| ys.iter().any(|(_, y)| !mixes(x, y))) {
            (xs, ys) = (self.plain_cases(a)?, self.plain_cases(b)?);
        }
        self.graph.work += xs.len() * ys.len();
        let mut pairs = Vec::new();
        for (p, x) in &xs {
            // Numbers that come from one, as `n * dx` and `n * dy` do, share their conditions.
            let partners = ys.iter().find(|(q, _)| q == p).map_or(&ys[..], std::slice::from_ref);
            for (q, y) in partners {
                let when = self.graph.and(*p, *q);
                if self.is_live(&when) {
                    pairs.push((when, x.clone(), y.clone()));
                }
            }
        }
        Ok(pairs)
    }

    /// Where two columns pass a test, among the live lanes of a condition.
    fn test_columns(&mut self, when: Plane, x: &Column, y: &Column, test: &impl Fn(i64, i64) -> bool) -> Plane {
        let lanes = self.live & when.possible();
        match (x, y) {
            (Column::Same(x), Column::Same(y)) => self.graph.truth(test(*x, *y)),
            (Column::ByScalar(scalar, codes), Column::ByLane(_))
            | (Column::ByLane(_), Column::ByScalar(scalar, codes)) => {
                self.graph.work += self.lane_cost * codes.len();
                let at =
                    |column: &Column, code, lane| column.at(if let Column::ByLane(_) = column { lane } else { code });
                let entry = |code| lanes.filter(|lane| test(at(x, code, lane), at(y, code, lane)));
                self.graph.look_up(scalar, (0..codes.len()).map(entry).collect())
            }
            (Column::ByScalar(scalar, codes), _) | (_, Column::ByScalar(scalar, codes)) => {
                self.test_scalar(scalar, codes.len(), |code| test(x.at(code), y.at(code)))
            }
            _ => self.passing(lanes, |lane| test(x.at(lane), y.at(lane))),
        }
    }

    pub(super) fn test(&mut self, a: &Term, b: &Term, test: impl Fn(i64, i64) -> bool) -> Swept<Plane> {
        let mut verdicts = Vec::new();
        for (when, x, y) in self.pairs(a, b, true)? {
            verdicts.push((when, self.test_columns(when, &x, &y, &test)));
        }
        // One case always holds, so the answer may be built from the cases that fail, if they are fewer.
        let always = self.graph.truth(true);
        let failing = verdicts.iter().filter(|(_, verdict)| *verdict != always).count();
        let by_failure = failing < verdicts.iter().filter(|(_, verdict)| !verdict.is_false()).count();
        let mut found = Plane::FALSE;
        for (when, verdict) in verdicts {
            let way = self.graph.and(when, if by_failure { self.graph.not(verdict) } else { verdict });
            found = self.graph.or(found, way);
        }
        Ok(if by_failure { self.graph.not(found) } else { found })
    }

    /// Applies an operation to two numbers, and records a fault where it has no result.
    pub(super) fn calculate(
        &mut self,
        a: &Term,
        b: &Term,
        operation: impl Fn(i64, i64) -> Option<i64>,
    ) -> Swept<Term<'a>> {
        let mut cases = Cases::new();
        for (when, x, y) in self.pairs(a, b, false)? {
            let mut may_fail = false;
            let mut at = |index| {
                let result = operation(x.at(index), y.at(index));
                may_fail |= result.is_none();
                result.unwrap_or(0)
            };
            let column = match (&x, &y) {
                (Column::Same(_), Column::Same(_)) => Column::Same(at(0)),
                (Column::ByScalar(scalar, codes), _) | (_, Column::ByScalar(scalar, codes)) => {
                    self.graph.work += codes.len() / 16;
                    Column::ByScalar(scalar.clone(), (0..codes.len()).map(at).collect())
                }
                _ => self.column(self.live & when.possible(), at),
            };
            if may_fail {
                let fails = self.test_columns(when, &x, &y, &|x, y| operation(x, y).is_none());
                self.fail_where(when, fails);
            }
            cases.push((when, column));
        }
        self.of_cases(cases)
    }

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

    /// How many of these conditions hold, added up in binary digits.
    pub(super) fn count(&mut self, conditions: &[Plane]) -> Swept<Term<'a>> {
        let mut digits: Vec<Plane> = Vec::new();
        let mut most = vec![0usize; self.board.grid.extent];
        for condition in conditions {
            let mut carry = condition.within(self.live);
            carry.possible().iter().for_each(|lane| most[lane] += 1);
            for (place, digit) in digits.iter_mut().enumerate() {
                let overflows = self.live.filter(|lane| most[lane] >> place > 1);
                (*digit, carry) = (self.graph.xor(*digit, carry), self.graph.and(*digit, carry).within(overflows));
            }
            digits.extend((!carry.is_false()).then_some(carry));
            self.charge(self.lane_cost * digits.len())?;
        }
        self.of_digits(&digits, 1 + most.into_iter().max().unwrap_or(0) as u64, 0)
    }

    /// The number that is `low` more than the code with these binary digits, of which there are so many.
    pub(super) fn of_digits(&mut self, digits: &[Plane], codes: u64, low: i64) -> Swept<Term<'a>> {
        if codes > MAX_CASES as u64 {
            return self.refuse(TOO_MANY_CASES);
        }
        let case = |code: u64| {
            // A zero digit needs no test if setting it would make a code that does not exist.
            let tested = digits.iter().enumerate().filter(|(place, _)| (code | 1 << place) < codes);
            let when = tested.rev().fold(self.graph.truth(code >> digits.len() == 0), |when, (place, digit)| {
                self.graph.and(when, if code >> place & 1 == 1 { *digit } else { self.graph.not(*digit) })
            });
            (when, Column::Same(low.wrapping_add(code as i64)))
        };
        let cases = (0..codes).map(case).collect();
        self.of_cases(cases)
    }

    /// Groups the live lanes of a condition by a key.
    pub(super) fn group<K: std::hash::Hash + Eq>(
        &mut self,
        when: Plane,
        key: impl Fn(usize) -> K,
    ) -> FxIndexMap<K, Lanes> {
        self.graph.work += 2 * self.lane_cost;
        let mut groups = FxIndexMap::<K, Lanes>::default();
        (self.live & when.possible()).iter().for_each(|lane| groups.entry(key(lane)).or_default().insert(lane));
        groups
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
