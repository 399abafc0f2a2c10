//! Runs through domains.
//!
//! A loop over the board is taken in one of two ways. If nothing around it depends on a cell, it is *spread*: its body
//! is evaluated once, with each lane standing for its own cell. Otherwise it is unrolled by offsets from the lane's
//! cell, so that its reads are still shifts. Most offsets, such as those that no piece moves by, then fold away.

use std::rc::Rc;

use ludex_ir::{
    Clause, Expr, ExprKind, Fragment, Interval, Type, VariableId, enumerated_type, fits, free_locals, with_stack,
};

use super::board::Lanes;
use super::planes::Plane;
use super::terms::{Column, Items, Term};
use super::{Sweeper, Swept};

/// The longest domain that is unrolled.
const MAX_ELEMENTS: usize = 512;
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
        let by_lanes = if spread == Spread::Allowed { self.by_lanes(domain, &whole)? } else { None };
        self.has_spread |= by_lanes.is_some();
        let (items, spread) = match by_lanes {
            Some(items) => (items, Spread::Done),
            None => (self.items(&whole, &domain.ty)?, spread),
        };
        for (when, value) in items {
            self.charge(1)?;
            self.assuming(when, |sweeper| visit(sweeper, Element { when, value, spread }))?;
        }
        Ok(())
    }

    /// The elements of a domain that can be spread, each in the lane of a cell.
    fn by_lanes(&mut self, domain: &Expr, whole: &Term<'a>) -> Swept<Option<Items<'a>>> {
        let own = self.cell.clone();
        Ok(match (whole, &domain.ty) {
            (Term::Cells(cells), _) => Some(vec![(**cells, own)]),
            (Term::Stored(array), Type::Array(index, _)) if **index == self.board.cell && self.is_uniform(whole) => {
                Some(vec![(self.graph.truth(true), self.stored_index(array, &own)?)])
            }
            _ => self.figures(domain),
        })
    }

    /// The cells of a constant domain that has all of them in order, or if it can be spread, a good part of them.
    pub(super) fn constant_cells(&self, domain: &Expr, spread: Spread) -> Option<Plane> {
        let board = &self.board;
        if enumerated_type(domain).as_ref() == Some(&board.cell) {
            return Some(self.graph.truth(true));
        }
        let ExprKind::Constant(list) = &domain.kind else { return None };
        let is_worth_it = spread == Spread::Allowed && 4 * list.parts().len() >= board.grid.size();
        if !is_worth_it || !fits(domain.ty.element()?, &board.cell) || !list.parts().is_sorted_by(|a, b| a < b) {
            return None;
        }
        list.parts().iter().map(|cell| board.lane_of(cell)).collect::<Option<Lanes>>().map(Plane::constant)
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

    pub(super) fn spread_out(&mut self, domain: &Expr, spread: Spread) -> Swept<Vec<Element<'a>>> {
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

    pub(super) fn is_between(&mut self, number: &Term, low: &Term, high: &Term) -> Swept<Plane> {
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
        let writes: Vec<VariableId> = self.writes.iter().map(|write| write.variable).collect();
        let is_it =
            |known: &Remembered| std::ptr::eq(known.expr, expr) && known.locals == locals && known.writes == writes;
        let index = match self.remembered.iter().position(is_it) {
            Some(index) => index,
            None => {
                let (value, fault) = self.isolated(evaluate)?;
                let fault = self.graph.any(fault);
                self.remembered.push(Remembered { expr, locals, writes, value, fault });
                self.remembered.len() - 1
            }
        };
        self.fail_if(self.remembered[index].fault);
        Ok(self.remembered[index].value.clone())
    }
}
