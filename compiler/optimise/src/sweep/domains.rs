//! Runs through domains, and reduces them to terms.
//!
//! A loop over the board is taken in one of two ways. If nothing around it depends on a cell, it is *spread*: its body
//! is evaluated once, with each lane standing for its own cell. Otherwise it is unrolled by offsets from the lane's
//! cell, so that its reads are still shifts. Most offsets, such as those that no piece moves by, then fold away.

use std::rc::Rc;

use ludex_ir::{
    Arithmetic, Clause, Expr, ExprKind, Fold, Fragment, Interval, Local, Type, VariableId, enumerated_type, fits,
    free_locals, with_stack,
};

use super::board::Lanes;
use super::planes::{Literal, Plane, PlaneOperation, Scalar};
use super::terms::{Column, Items, Term};
use super::{Sweeper, Swept};
use crate::FxIndexMap;

/// The longest domain that is unrolled.
const MAX_ELEMENTS: usize = 512;
/// The longest constant list that is searched for a value from the state.
const MAX_SEARCHED: usize = 24;
const TOO_LONG: &str = "a domain is too large to unroll";

/// How the next loop over the board is taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spread {
    Allowed,
    /// An outer loop of the same domain was spread, so each lane has elements of its own.
    Done,
    Forbidden,
}

/// One element of a domain.
pub(super) struct Element<'a> {
    pub when: Plane,
    pub value: Term<'a>,
    pub spread: Spread,
}

/// Takes an element, whose condition is already assumed.
pub(super) type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Sweeper<'a>, Element<'a>) -> Swept<()>;

/// The value of an expression that depends on no cell.
pub(super) struct Remembered<'a> {
    expr: *const Expr,
    locals: Vec<Term<'a>>,
    writes: Vec<VariableId>,
    value: Term<'a>,
    fault: Plane,
}

impl<'a> Sweeper<'a> {
    pub(super) fn each(&mut self, domain: &Expr, spread: Spread, visit: Visit<'_, 'a>) -> Swept<()> {
        let always = self.graph.truth(true);
        let whole = match &domain.kind {
            ExprKind::Comprehension(clauses, element) => {
                return self.comprehend(clauses, element, always, spread, visit);
            }
            ExprKind::Call(callee, arguments) => {
                let arguments = self.terms(arguments)?;
                // A call yields all its elements before the first is visited, so a fault in any of them counts.
                let elements =
                    self.enter(callee.function(), arguments, |sweeper, body| sweeper.spread_out(body, spread))?;
                return elements
                    .into_iter()
                    .try_for_each(|element| self.assuming(element.when, |sweeper| visit(sweeper, element)).map(drop));
            }
            _ if let Some(cells) = self.constant_cells(domain, spread) => Term::Cells(cells.into()),
            _ => self.term(domain)?,
        };
        if let (Term::Cells(cells), Spread::Allowed) = (&whole, spread) {
            self.has_spread = true;
            let element = Element { when: **cells, value: self.cell.clone(), spread: Spread::Done };
            return self.assuming(**cells, |sweeper| visit(sweeper, element)).map(drop);
        }
        for (when, value) in self.items(&whole, &domain.ty)? {
            self.charge(1)?;
            self.assuming(when, |sweeper| visit(sweeper, Element { when, value, spread }))?;
        }
        Ok(())
    }

    /// The cells of a constant domain that has all of them in order, or if it can be spread, a good part of them.
    fn constant_cells(&self, domain: &Expr, spread: Spread) -> Option<Plane> {
        let board = &self.board;
        if enumerated_type(domain).as_ref() == Some(&board.cell) {
            return Some(self.graph.truth(true));
        }
        let ExprKind::Constant(list) = &domain.kind else { return None };
        let is_worth_it = spread == Spread::Allowed && 4 * list.parts().len() >= board.grid.size();
        if !is_worth_it || !fits(domain.ty.element()?, &board.cell) || !list.parts().is_sorted_by(|a, b| a < b) {
            return None;
        }
        let lanes = list.parts().iter().map(|cell| Some(board.grid.offset(board.cell.ordinal(cell)? as usize)));
        lanes.collect::<Option<Lanes>>().map(Plane::constant)
    }

    /// The coordinates of each lane's cell, if these domains are the board's axes in order.
    pub(super) fn axes<'e>(&self, mut domains: impl Iterator<Item = Option<&'e Expr>>) -> Option<Rc<[Term<'a>]>> {
        let (Type::Tuple(axes), Term::Parts(coordinates)) = (&self.board.cell, &self.cell) else { return None };
        let is_next = |axis| domains.next().flatten().and_then(enumerated_type).as_ref() == Some(axis);
        axes.iter().all(is_next).then(|| coordinates.clone())
    }

    fn comprehend(
        &mut self,
        clauses: &[Clause],
        element: &Expr,
        so_far: Plane,
        spread: Spread,
        visit: Visit<'_, 'a>,
    ) -> Swept<()> {
        let Some((clause, rest)) = clauses.split_first() else {
            let value = self.term(element)?;
            return visit(self, Element { when: so_far, value, spread });
        };
        let domains =
            clauses.iter().map(|clause| if let Clause::For(_, domain) = clause { Some(domain) } else { None });
        if spread == Spread::Allowed
            && let Some(coordinates) = self.axes(domains)
        {
            self.has_spread = true;
            for (clause, coordinate) in clauses.iter().zip(coordinates.iter()) {
                if let Clause::For(local, _) = clause {
                    self.locals[local.0] = coordinate.clone();
                }
            }
            return self.comprehend(&clauses[coordinates.len()..], element, so_far, Spread::Done, visit);
        }
        let mut go_on = |sweeper: &mut Self, when, spread| {
            let so_far = sweeper.graph.and(so_far, when);
            with_stack(|| sweeper.comprehend(rest, element, so_far, spread, visit))
        };
        match clause {
            Clause::If(condition) => {
                let condition = self.truth(condition)?;
                self.assuming(condition, |sweeper| go_on(sweeper, condition, spread)).map(drop)
            }
            Clause::Let(local, value) => {
                self.locals[local.0] = self.term(value)?;
                go_on(self, self.graph.truth(true), spread)
            }
            Clause::For(local, domain) => self.each(domain, spread, &mut |sweeper, item| {
                sweeper.locals[local.0] = item.value;
                go_on(sweeper, item.when, item.spread)
            }),
        }
    }

    /// The elements of a list, array or set, each with the condition that it is there.
    pub(super) fn items(&mut self, whole: &Term<'a>, ty: &Type) -> Swept<Items<'a>> {
        match (whole, ty.element()) {
            (Term::Items(items), _) => Ok(items.to_vec()),
            (Term::Known(list), _) if list.parts().len() > MAX_ELEMENTS => self.refuse(TOO_LONG),
            (Term::Known(list), Some(element)) => {
                Ok(list.parts().iter().map(|item| (self.graph.truth(true), self.constant(item, element))).collect())
            }
            (Term::Stored(part), _) => self.stored_items(part),
            (Term::Cells(cells), _) => self.by_offsets(**cells),
            _ => self.unsupported(),
        }
    }

    /// The members of a set of cells, in order, as each lane's own cell plus every offset.
    pub(super) fn by_offsets(&mut self, cells: Plane) -> Swept<Items<'a>> {
        let coordinates = if let Term::Parts(parts) = &self.cell { parts.to_vec() } else { vec![self.cell.clone()] };
        let mut offsets = vec![(self.live, 0, Vec::new())];
        for (axis, coordinate) in self.board.grid.axes.clone().into_iter().zip(coordinates) {
            let (size, stride) = (axis.size as isize, axis.stride as isize);
            let mut longer = Vec::new();
            let mut steps = Vec::new();
            for step in 1 - size..size {
                let stays =
                    self.live.filter(|lane| (0..size).contains(&(lane as isize / stride % self.period(axis) + step)));
                steps.push((step, stays, self.calculate(&coordinate, &self.integer(step as i64), i64::checked_add)?));
            }
            for ((lanes, distance, parts), (step, stays, part)) in
                offsets.iter().flat_map(|a| steps.iter().map(move |b| (a, b)))
            {
                self.charge(1)?;
                longer.push((
                    *lanes & *stays,
                    distance + step * stride,
                    [&parts[..], std::slice::from_ref(part)].concat(),
                ));
            }
            offsets = longer;
        }
        let is_tuple = matches!(self.cell, Term::Parts(_));
        let items = offsets.into_iter().map(|(lanes, distance, parts): (Lanes, isize, Vec<Term<'a>>)| {
            (
                self.graph.shifted(cells, distance, lanes),
                if is_tuple { Term::Parts(parts.into()) } else { parts[0].clone() },
            )
        });
        Ok(items.filter(|(when, _)| !when.is_false()).collect())
    }

    /// After how many steps along an axis the axis before it advances, padding included.
    fn period(&self, axis: ludex_ir::Axis) -> isize {
        let grid = &self.board.grid;
        let outer = grid.axes.iter().map(|other| other.stride).filter(|stride| *stride > axis.stride).min();
        if axis.size == 1 { 1 } else { (outer.unwrap_or(grid.extent) / axis.stride) as isize }
    }

    fn spread_out(&mut self, domain: &Expr, spread: Spread) -> Swept<Vec<Element<'a>>> {
        let mut elements = Vec::new();
        let visit = &mut |_: &mut Self, element| {
            elements.push(element);
            Ok(())
        };
        with_stack(|| self.each(domain, spread, visit)).map(|()| elements)
    }

    pub(super) fn elements(&mut self, domain: &Expr) -> Swept<Items<'a>> {
        Ok(self
            .spread_out(domain, Spread::Forbidden)?
            .into_iter()
            .map(|element| (element.when, element.value))
            .collect())
    }

    /// The value of a range, of all the values of a type, or of a comprehension.
    pub(super) fn list(&mut self, list: &Expr) -> Swept<Term<'a>> {
        let element = list.ty.element().unwrap_or(&Type::Never);
        let items = match &list.kind {
            _ if let Some(cells) = self.constant_cells(list, Spread::Forbidden) => {
                return Ok(Term::Cells(cells.into()));
            }
            ExprKind::Range(low, high) => self.range(low, high)?,
            ExprKind::Every if let Some(count) = element.count().filter(|count| *count <= MAX_ELEMENTS as u64) => {
                return Ok(Term::Known((0..count).map(|ordinal| element.value_at(ordinal)).collect()));
            }
            ExprKind::Every => return self.refuse(TOO_LONG),
            _ if fits(element, &self.board.cell) && self.is_closed(list) => {
                return self.closed(list, |sweeper| sweeper.closed_list(list));
            }
            _ => self.elements(list)?,
        };
        Ok(Term::Items(items.into()))
    }

    /// A comprehension that depends on no cell, as a set of cells if it only filters one.
    fn closed_list(&mut self, list: &Expr) -> Swept<Term<'a>> {
        let elements = self.spread_out(list, Spread::Allowed)?;
        Ok(match &elements[..] {
            [only] if only.spread == Spread::Done && only.value == self.cell => Term::Cells(only.when.into()),
            _ if elements.iter().any(|element| element.spread == Spread::Done) => {
                Term::Items(self.elements(list)?.into())
            }
            _ => Term::Items(elements.into_iter().map(|element| (element.when, element.value)).collect()),
        })
    }

    fn range(&mut self, low: &Expr, high: &Expr) -> Swept<Items<'a>> {
        let (low, high) = (self.term(low)?, self.term(high)?);
        let (least, most) = (self.bounds(&low)?.low, self.bounds(&high)?.high);
        if most.saturating_sub(least) >= MAX_ELEMENTS as i64 {
            return self.refuse(TOO_LONG);
        }
        let item = |number| {
            let number = self.integer(number);
            Ok((self.is_between(&number, &low, &high)?, number))
        };
        (least..=most).map(item).collect()
    }

    fn bounds(&self, number: &Term) -> Swept<Interval> {
        let mut bounds = Interval::new(0, -1);
        for (when, column) in self.cases(number)? {
            let mut include = |number| bounds = bounds.hull(Interval::only(number));
            match &column {
                Column::Same(number) => include(*number),
                Column::ByScalar(_, numbers) => numbers.iter().copied().for_each(include),
                Column::ByLane(numbers) => (self.live & when.possible()).iter().for_each(|lane| include(numbers[lane])),
            }
        }
        Ok(bounds)
    }

    fn is_between(&mut self, number: &Term, low: &Term, high: &Term) -> Swept<Plane> {
        let (above, below) = (self.test(number, low, |a, b| a >= b)?, self.test(number, high, |a, b| a <= b)?);
        Ok(self.graph.and(above, below))
    }

    /// Whether an expression depends on no cell.
    pub(super) fn is_closed(&self, expr: &Expr) -> bool {
        let reads_pinned = |(pinned, _): &(VariableId, Term)| {
            Fragment::reachable([Fragment::Expr(expr)]).any(
                |node| matches!(node, Fragment::Expr(Expr { kind: ExprKind::Variable(read), .. }) if read == pinned),
            )
        };
        free_locals([expr]).iter().all(|local| self.is_uniform(&self.locals[local.0]))
            && !self.pinned.as_ref().is_some_and(reads_pinned)
    }

    /// Evaluates an expression that depends on no cell with lanes of its own, and only the first time.
    pub(super) fn closed(
        &mut self,
        expr: &Expr,
        evaluate: impl FnOnce(&mut Self) -> Swept<Term<'a>>,
    ) -> Swept<Term<'a>> {
        let locals: Vec<Term> = free_locals([expr]).iter().map(|local| self.locals[local.0].clone()).collect();
        if !locals.iter().all(|local| self.is_uniform(local)) {
            return self.refuse("it makes a set of cells for each cell");
        }
        self.graph.work += self.remembered.len() / 16;
        let is_it = |known: &Remembered| {
            std::ptr::eq(known.expr, expr) && known.locals == locals && known.writes == self.writes
        };
        let index = match self.remembered.iter().position(is_it) {
            Some(index) => index,
            None => {
                let (value, fault) = self.isolated(evaluate)?;
                let fault = self.graph.any(fault);
                self.remembered.push(Remembered { expr, locals, writes: self.writes.clone(), value, fault });
                self.remembered.len() - 1
            }
        };
        self.fail_if(self.remembered[index].fault);
        Ok(self.remembered[index].value.clone())
    }

    /// Where some element passes a test. The elements after it are not reached.
    pub(super) fn some(
        &mut self,
        domain: &Expr,
        spread: Spread,
        mut test: impl FnMut(&mut Self, Element<'a>) -> Swept<Plane>,
    ) -> Swept<Plane> {
        let depth = self.undecided.len();
        let mut found = Plane::FALSE;
        let mut passes = Vec::new();
        self.undecided.push(self.graph.truth(true));
        let outcome = self.each(domain, spread, &mut |sweeper, element| {
            let when = element.when;
            let verdict = test(sweeper, element)?;
            let passed = sweeper.graph.and(when, verdict);
            passes.extend((!passed.is_false()).then_some(passed));
            found = sweeper.graph.or(found, passed);
            sweeper.undecided[depth] = sweeper.graph.not(found);
            Ok(())
        });
        self.undecided.truncate(depth);
        outcome.map(|()| self.graph.union(&passes))
    }

    /// Where some element of a domain of truth values is not `usual`.
    pub(super) fn exceptions(&mut self, domain: &Expr, usual: bool, spread: Spread) -> Swept<Plane> {
        self.some(domain, spread, |sweeper, element| {
            sweeper.plane_of(&element.value).map(|truth| if usual { sweeper.graph.not(truth) } else { truth })
        })
    }

    pub(super) fn contains(&mut self, element: &Expr, domain: &Expr) -> Swept<Plane> {
        let wanted = self.term(element)?;
        if let Some(ty) = enumerated_type(domain) {
            return self.is_of_type(&wanted, &ty);
        }
        let whole = match &domain.kind {
            ExprKind::Range(low, high) => {
                let (low, high) = (self.term(low)?, self.term(high)?);
                return self.is_between(&wanted, &low, &high);
            }
            ExprKind::Constant(_) if let Some(cells) = self.constant_cells(domain, Spread::Allowed) => {
                Term::Cells(cells.into())
            }
            _ => self.term(domain)?,
        };
        match (&whole, &domain.ty) {
            (Term::Known(list), _) if list.parts().len() > MAX_SEARCHED && !wanted.is_constant() => {
                self.refuse("it searches a long constant list, for which the loops have an index")
            }
            (Term::Cells(cells), _) => self.is_among(&wanted, **cells),
            (Term::Stored(set), Type::Set(_)) => self.stored_member(set, &wanted),
            _ => self.items(&whole, &domain.ty)?.into_iter().try_fold(Plane::FALSE, |found, (when, item)| {
                let equal = self.assuming(when, |sweeper| sweeper.equal(&item, &wanted))?;
                let way = self.graph.and(when, equal.unwrap_or(Plane::FALSE));
                Ok(self.graph.or(found, way))
            }),
        }
    }

    fn is_among(&mut self, wanted: &Term<'a>, cells: Plane) -> Swept<Plane> {
        if self.is_uniform(wanted) {
            let there = self.over_all_cells(|sweeper| sweeper.equal(&sweeper.cell.clone(), wanted))?;
            let member = self.graph.and(there, cells);
            return Ok(self.graph.any(member));
        }
        let (inside, steps) = self.steps(self.graph.truth(true), wanted)?;
        if let [(_, distance)] = steps[..] {
            return Ok(self.graph.and(inside, self.graph.shifted(cells, distance, self.graph.all)));
        }
        Ok(steps.into_iter().fold(Plane::FALSE, |found, (when, distance)| {
            let member = self.graph.shifted(cells, distance, when.possible());
            let way = self.graph.and(when, member);
            self.graph.or(found, way)
        }))
    }

    /// Where a term is a cell, and each distance from a lane to that cell, with the lanes of `when` that have it.
    fn steps(&mut self, when: Plane, target: &Term<'a>) -> Swept<(Plane, Vec<(Plane, isize)>)> {
        let board = self.board.clone();
        let (inside, offset) = self.offset(target, &board.cell, &board.grid)?;
        let when = self.graph.and(when, inside);
        let mut steps = Vec::new();
        for (case, column) in self.plain_cases(&offset)? {
            let case = self.graph.and(when, case);
            let groups = self.group(case, |lane| column.at(lane) as isize - lane as isize);
            steps.extend(groups.into_iter().map(|(distance, lanes)| (case.within(lanes), distance)));
        }
        Ok((inside, steps))
    }

    /// Like [`Sweeper::steps`], for a term that must be a cell.
    fn steps_on_board(&mut self, when: Plane, target: &Term<'a>) -> Swept<Vec<(Plane, isize)>> {
        let (inside, steps) = self.steps(when, target)?;
        let outside = self.graph.and(when, self.graph.not(inside));
        if self.is_live(&outside) { self.refuse("it may yield something that is not a cell") } else { Ok(steps) }
    }

    /// The set of the elements of a domain that depends on no cell.
    pub(super) fn cells(&mut self, domain: &Expr) -> Swept<Plane> {
        if !self.is_closed(domain) {
            return self.refuse("it makes a set of cells for each cell");
        }
        self.over_all_cells(|sweeper| {
            let mut members = Plane::FALSE;
            sweeper.each(domain, Spread::Allowed, &mut |sweeper, Element { when, value, .. }| {
                let mut ways = Vec::new();
                if sweeper.is_uniform(&value) {
                    let (inside, there) = sweeper.over_all_cells(|sweeper| {
                        Ok((
                            sweeper.is_of_type(&value, &sweeper.board.cell.clone())?,
                            sweeper.equal(&sweeper.cell.clone(), &value)?,
                        ))
                    })?;
                    // A member that is no cell is left to the loops, as a fault is.
                    sweeper.fail_if(sweeper.graph.not(inside));
                    let is_listed = sweeper.graph.any(when);
                    ways.push(sweeper.graph.and(is_listed, there));
                } else {
                    for (from, distance) in sweeper.steps_on_board(when, &value)? {
                        let targets = from.possible().iter().map(|lane| lane.wrapping_add_signed(distance)).collect();
                        ways.push(sweeper.graph.shifted(from, -distance, targets));
                    }
                }
                members = ways.into_iter().fold(members, |members, way| sweeper.graph.or(members, way));
                Ok(())
            })?;
            Ok(members)
        })
    }

    pub(super) fn reach(&mut self, start: &Expr, local: Local, successors: &Expr) -> Swept<Term<'a>> {
        self.has_spread = true;
        let seeds = self.cells(start)?;
        self.locals[local.0] = self.cell.clone();
        let mut open = FxIndexMap::<isize, Plane>::default();
        let ((), fault) = self.isolated(|sweeper| {
            sweeper.each(successors, Spread::Forbidden, &mut |sweeper, element| {
                for (from, distance) in sweeper.steps_on_board(element.when, &element.value)? {
                    let earlier = open.entry(distance).or_insert(Plane::FALSE);
                    *earlier = sweeper.graph.or(*earlier, from);
                }
                Ok(())
            })
        })?;
        let steps = open.into_iter().map(|(distance, from)| (self.graph.exact(from), distance)).collect();
        let seeds = self.graph.exact(seeds);
        let reached = self.graph.plane(PlaneOperation::Flood(seeds, steps));
        self.fail_where(reached, fault);
        Ok(Term::Cells(reached.into()))
    }

    pub(super) fn fold(&mut self, expr: &Expr, fold: Fold, domain: &Expr) -> Swept<Term<'a>> {
        if !self.is_closed(expr) {
            return self.reduce(&expr.ty, fold, domain);
        }
        self.closed(expr, |sweeper| match fold {
            Fold::Any | Fold::All => {
                let exceptions = sweeper.exceptions(domain, fold == Fold::All, Spread::Allowed)?;
                let any = sweeper.graph.any(exceptions);
                Ok(if fold == Fold::All { sweeper.graph.not(any) } else { any }.into())
            }
            Fold::Length if let Some(planes) = sweeper.spread_elements(domain)? => {
                let most = planes.len() * sweeper.board.grid.size();
                Ok(sweeper.of_scalar(Scalar::Count(planes.into()), 0, most + 1))
            }
            Fold::First | Fold::Min
                if fits(&expr.ty, &sweeper.board.cell)
                    && let Term::Cells(cells) = sweeper.term(domain)? =>
            {
                let some = sweeper.graph.any(*cells);
                sweeper.fail_if(sweeper.graph.not(some));
                let lowest = Scalar::Lowest(sweeper.graph.exact(*cells));
                Ok(sweeper.cell_at(&lowest))
            }
            _ => sweeper.reduce(&expr.ty, fold, domain),
        })
    }

    /// The cell whose lane is a scalar.
    pub(super) fn cell_at(&self, lane: &Scalar) -> Term<'a> {
        let extent = self.board.grid.extent;
        let first = self.graph.all.iter().next().unwrap_or(0);
        let coordinate = |own: &Term| {
            let Term::Number(cases) = own else { return Term::Opaque };
            let numbers =
                (0..extent).map(|lane| cases[0].1.at(if self.graph.all.contains(lane) { lane } else { first }));
            self.of_column(Column::ByScalar(lane.clone(), numbers.collect()))
        };
        if let Term::Parts(parts) = &self.cell {
            Term::Parts(parts.iter().map(coordinate).collect())
        } else {
            coordinate(&self.cell)
        }
    }

    /// Planes with one true lane for each element of a domain, if it can be spread.
    pub(super) fn spread_elements(&mut self, domain: &Expr) -> Swept<Option<Vec<Literal>>> {
        if let (ExprKind::Variable(_) | ExprKind::Index(..), Type::List(..)) = (&domain.kind, &domain.ty) {
            return Ok(None);
        }
        let elements = self.spread_out(domain, Spread::Allowed)?;
        Ok(elements
            .iter()
            .map(|element| (element.spread == Spread::Done).then(|| self.graph.exact(element.when)))
            .collect())
    }

    /// Reduces a domain within each lane.
    fn reduce(&mut self, ty: &Type, fold: Fold, domain: &Expr) -> Swept<Term<'a>> {
        match fold {
            Fold::Any => self.exceptions(domain, false, Spread::Forbidden).map(Term::from),
            Fold::All => self.exceptions(domain, true, Spread::Forbidden).map(|some| self.graph.not(some).into()),
            Fold::First => {
                let mut options = Items::new();
                let mut absent = self.graph.truth(true);
                self.some(domain, Spread::Forbidden, |sweeper, element| {
                    options.push((sweeper.graph.and(absent, element.when), element.value));
                    absent = sweeper.graph.and(absent, sweeper.graph.not(element.when));
                    Ok(sweeper.graph.truth(true))
                })?;
                self.fail_if(absent);
                self.select(options, ty)
            }
            Fold::Length => {
                if let ExprKind::Variable(_) | ExprKind::Index(..) = domain.kind
                    && let Term::Stored(list) = self.term(domain)?
                    && let Some(length) = self.stored_length(&list)?
                {
                    return Ok(length);
                }
                let conditions: Vec<Plane> = self.elements(domain)?.into_iter().map(|(when, _)| when).collect();
                self.count(&conditions)
            }
            Fold::Sum => self.combine(Arithmetic::Add, domain).map(|(_, sum)| sum),
            Fold::Min | Fold::Max => {
                let operation = if fold == Fold::Min { Arithmetic::Min } else { Arithmetic::Max };
                let (some, extreme) = self.combine(operation, domain)?;
                self.fail_if(self.graph.not(some));
                if *ty == Type::Bool { self.unsupported() } else { Ok(extreme) }
            }
            Fold::Xor | Fold::Distinct => self.unsupported(),
        }
    }

    /// Where a domain of integers has an element, and all its elements joined by an operation, or else 0.
    fn combine(&mut self, operation: Arithmetic, domain: &Expr) -> Swept<(Plane, Term<'a>)> {
        let mut some = Plane::FALSE;
        let mut total = self.integer(0);
        for (when, item) in self.elements(domain)? {
            let later = self.graph.and(when, some);
            let first = self.graph.and(when, self.graph.not(some));
            let joined =
                self.assuming(later, |sweeper| sweeper.calculate(&total, &item, |a, b| operation.on_integers(a, b)))?;
            let mut options = vec![(self.graph.not(when), total), (first, item)];
            options.extend(joined.map(|joined| (later, joined)));
            total = self.select(options, &Type::INT)?;
            some = self.graph.or(some, when);
        }
        Ok((some, total))
    }
}
