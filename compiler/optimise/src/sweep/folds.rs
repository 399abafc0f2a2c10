//! Reduces domains to terms: quantifiers, membership, lengths, sums and extremes.

use ludex_ir::{Arithmetic, Comparison, Expr, ExprKind, Fold, Type, enumerated_type, fits};

use super::domains::{Element, Spread};
use super::graph::{Literal, Scalar};
use super::planes::Plane;
use super::terms::{Items, Term};
use super::{Sweeper, Swept};

/// The longest constant list that is searched for a value from the state.
const MAX_SEARCHED: usize = 24;
/// The most planes whose lanes are counted for a sum.
const MAX_SUMMANDS: usize = 64;

impl<'a> Sweeper<'a> {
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

    /// Planes with one true lane for each element of a domain of integers that is not 0, and that element.
    pub(super) fn summands(&mut self, domain: &Expr) -> Swept<Vec<(Literal, i64)>> {
        let mut summands = Vec::new();
        self.span = domain.span;
        self.each(domain, Spread::Allowed, &mut |sweeper, Element { when, value, spread }| {
            for (case, column) in sweeper.plain_cases(&value)? {
                let case = sweeper.graph.and(when, case);
                for (number, lanes) in sweeper.group(case, |lane| column.at(lane)) {
                    if spread != Spread::Done || summands.len() == MAX_SUMMANDS || i32::try_from(number).is_err() {
                        return sweeper.refuse("it adds up too many different numbers");
                    }
                    summands.extend((number != 0).then(|| (sweeper.graph.exact(case.within(lanes)), number)));
                }
            }
            Ok(())
        })?;
        Ok(summands)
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
            Fold::Sum => self.combine(fold, &Type::INT, domain).map(|(_, sum)| sum),
            Fold::Min | Fold::Max => {
                let (some, extreme) = self.combine(fold, ty, domain)?;
                self.fail_if(self.graph.not(some));
                if *ty == Type::Bool { self.unsupported() } else { Ok(extreme) }
            }
            Fold::Xor | Fold::Distinct => self.unsupported(),
        }
    }

    /// The sum, the lesser or the greater of two values.
    fn join(&mut self, fold: Fold, ty: &Type, a: &Term<'a>, b: &Term<'a>) -> Swept<Term<'a>> {
        let (operation, comparison) = match fold {
            Fold::Min => (Arithmetic::Min, Comparison::AtMost),
            Fold::Max => (Arithmetic::Max, Comparison::AtLeast),
            _ => return self.calculate(a, b, i64::checked_add),
        };
        if ty.parts().is_none() {
            return self.calculate(a, b, |a, b| operation.on_integers(a, b));
        }
        let is_first = self.compare(comparison, a, b)?;
        self.select(vec![(is_first, a.clone()), (self.graph.not(is_first), b.clone())], ty)
    }

    /// Where a domain has an element, and its sum or its extreme. The sum of no elements is 0.
    fn combine(&mut self, fold: Fold, ty: &Type, domain: &Expr) -> Swept<(Plane, Term<'a>)> {
        let mut some = Plane::FALSE;
        let mut total = if ty.parts().is_some() { Term::placeholder(ty) } else { self.integer(0) };
        for (when, item) in self.elements(domain)? {
            let later = self.graph.and(when, some);
            let first = self.graph.and(when, self.graph.not(some));
            let joined = self.assuming(later, |sweeper| sweeper.join(fold, ty, &total, &item))?;
            let mut options = vec![(self.graph.not(when), total), (first, item)];
            options.extend(joined.map(|joined| (later, joined)));
            total = self.select(options, if ty.parts().is_some() { ty } else { &Type::INT })?;
            some = self.graph.or(some, when);
        }
        Ok((some, total))
    }
}
