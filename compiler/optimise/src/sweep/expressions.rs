//! Evaluates expressions to terms.

use std::rc::Rc;

use ludex_ir::{Expr, ExprKind, Function, Grid, SetOperation, Type, fits, with_stack};

use super::planes::Plane;
use super::terms::{Items, Term};
use super::{Sweeper, Swept};

const MAX_CALL_DEPTH: usize = 48;

impl<'a> Sweeper<'a> {
    pub(super) fn term(&mut self, expr: &Expr) -> Swept<Term<'a>> {
        if *expr.ty.required() == Type::Rational {
            self.span = expr.span;
            return self.refuse("it calculates with fractions");
        }
        match &expr.kind {
            ExprKind::Constant(value) => Ok(self.constant(value, &expr.ty)),
            ExprKind::Local(local) => Ok(self.locals[local.0].clone()),
            _ => {
                let outer = std::mem::replace(&mut self.span, expr.span);
                self.charge(2)?;
                let term = with_stack(|| self.compound(expr))?;
                self.span = outer;
                Ok(term)
            }
        }
    }

    pub(super) fn truth(&mut self, expr: &Expr) -> Swept<Plane> {
        self.term(expr).and_then(|term| self.plane_of(&term))
    }

    pub(super) fn plane_of(&self, term: &Term) -> Swept<Plane> {
        if let Term::Truth(plane) = term { Ok(**plane) } else { self.unsupported() }
    }

    pub(super) fn terms(&mut self, exprs: &[Expr]) -> Swept<Vec<Term<'a>>> {
        exprs.iter().map(|expr| self.term(expr)).collect()
    }

    fn compound(&mut self, expr: &Expr) -> Swept<Term<'a>> {
        use ExprKind as E;
        Ok(match &expr.kind {
            E::Variable(variable) => self.read_variable(*variable)?,
            E::Mover => self.mover.clone(),
            E::Let(local, value, body) if expr.ty == Type::Bool => {
                let value = self.term(value)?;
                self.by_cases(vec![value], &mut |sweeper, mut value| {
                    sweeper.locals[local.0] = value.swap_remove(0);
                    sweeper.truth(body)
                })?
                .into()
            }
            E::Let(local, value, body) => {
                self.locals[local.0] = self.term(value)?;
                self.term(body)?
            }
            E::If(condition, then, otherwise) => {
                let condition = self.truth(condition)?;
                let mut options = Items::new();
                for (when, branch) in [(condition, then), (self.graph.not(condition), otherwise)] {
                    options.extend(self.assuming(when, |sweeper| Ok((when, sweeper.term(branch)?)))?);
                }
                self.select(options, &expr.ty)?
            }
            E::Not(operand) => self.truth(operand).map(|truth| self.graph.not(truth))?.into(),
            E::And(operands) => self.all_are(true, operands)?.into(),
            E::Or(operands) => self.all_are(false, operands).map(|none| self.graph.not(none))?.into(),
            E::Compare(comparison, a, b) => {
                let (a, b) = (self.term(a)?, self.term(b)?);
                let is_unknown = self.is_proving && (a == Term::Opaque || b == Term::Opaque);
                if is_unknown { self.unknown_truth() } else { self.compare(*comparison, &a, &b)? }.into()
            }
            E::Arithmetic(operation, a, b) => {
                let (a, b) = (self.term(a)?, self.term(b)?);
                self.calculate(&a, &b, |a, b| operation.on_integers(a, b))?
            }
            E::Sets(operation, a, b) => {
                let (a, b) = (self.cells(a)?, self.cells(b)?);
                Term::Cells(Rc::new(match operation {
                    SetOperation::Union => self.graph.or(a, b),
                    SetOperation::Difference => self.graph.and(a, self.graph.not(b)),
                    SetOperation::Intersection => self.graph.and(a, b),
                }))
            }
            E::Join(a, b) => Term::Items([self.elements(a)?, self.elements(b)?].concat().into()),
            E::Build(parts) if expr.ty.parts().is_some() => Term::Parts(self.terms(parts)?.into()),
            E::Build(items) => {
                Term::Items(self.terms(items)?.into_iter().map(|item| (self.graph.truth(true), item)).collect())
            }
            E::Part(whole, index) => self.term(whole).and_then(|whole| self.part(&whole, *index))?,
            E::Index(whole, index) => {
                let (container, index) = (self.term(whole)?, self.term(index)?);
                self.index(&container, &whole.ty, &index)?
            }
            E::Convert(operand) if self.makes_set_of_cells(operand, &expr.ty) => {
                Term::Cells(self.cells(operand)?.into())
            }
            E::Convert(operand) => self.term(operand).and_then(|term| self.convert(&term, &operand.ty, &expr.ty))?,
            E::Range(..) | E::Every | E::Comprehension(..) => self.list(expr)?,
            E::Contains(element, domain) => self.contains(element, domain)?.into(),
            E::Fold(fold, domain) => self.fold(expr, *fold, domain)?,
            E::Reach(start, local, successors) => {
                self.closed(expr, |sweeper| sweeper.reach(start, *local, successors))?
            }
            E::Call(callee, arguments) if expr.ty == Type::Bool => {
                let arguments = self.terms(arguments)?;
                self.by_cases(arguments, &mut |sweeper, arguments| {
                    sweeper.enter(callee.function(), arguments, Sweeper::truth)
                })?
                .into()
            }
            E::Call(callee, arguments) => {
                let arguments = self.terms(arguments)?;
                self.enter(callee.function(), arguments, Sweeper::term)?
            }
            E::Constant(_) | E::Local(_) => self.term(expr)?,
            E::Repetitions(argument) if self.is_proving => {
                self.enter(argument.function(), Vec::new(), Sweeper::find_faults).map(|()| Term::Opaque)?
            }
            E::Stuck | E::Repetitions(_) | E::Slice(..) | E::Fill(_) | E::Interpreted(..) | E::Ask(..) => {
                return self.unsupported();
            }
        })
    }

    /// Evaluates a condition for each case of the first number among these values that has several. Within a case, the
    /// cells that it reads are then at known offsets, and the tests for the edge of the board are constants.
    fn by_cases(
        &mut self,
        values: Vec<Term<'a>>,
        truth: &mut dyn FnMut(&mut Self, Vec<Term<'a>>) -> Swept<Plane>,
    ) -> Swept<Plane> {
        let Some(cases) = values.iter().find_map(Term::conditions) else { return truth(self, values) };
        cases.into_iter().try_fold(Plane::FALSE, |found, when| {
            let narrowed = values.iter().map(|value| self.in_case(value, &when)).collect();
            let holds = self.assuming(when, |sweeper| truth(sweeper, narrowed))?;
            let way = self.graph.and(when, holds.unwrap_or(Plane::FALSE));
            Ok(self.graph.or(found, way))
        })
    }

    /// A value in which each number that has a case with this condition has only that.
    fn in_case(&self, value: &Term<'a>, when: &Plane) -> Term<'a> {
        match value {
            Term::Number(cases) if let Some((_, column)) = cases.iter().find(|case| case.0 == *when) => {
                self.of_column(column.clone())
            }
            Term::Parts(parts) => Term::Parts(parts.iter().map(|part| self.in_case(part, when)).collect()),
            _ => value.clone(),
        }
    }

    fn makes_set_of_cells(&self, operand: &Expr, to: &Type) -> bool {
        matches!((&operand.ty, to), (Type::List(..), Type::Set(element)) if fits(&self.board.cell, element))
    }

    /// Runs a function's body in a new frame.
    pub(super) fn enter<Body, T>(
        &mut self,
        function: &Function<Body>,
        mut arguments: Vec<Term<'a>>,
        run: impl FnOnce(&mut Self, &Body) -> Swept<T>,
    ) -> Swept<T> {
        if self.depth == MAX_CALL_DEPTH {
            return self.refuse("the depth of its recursion depends on the state");
        }
        arguments.resize(function.locals.len().max(arguments.len()), Term::Opaque);
        let outer = std::mem::replace(&mut self.locals, arguments);
        self.depth += 1;
        let outcome = run(self, &function.body);
        self.depth -= 1;
        self.locals = outer;
        outcome
    }

    /// Where each operand has this truth value. An operand is reached only where those before it have.
    fn all_are(&mut self, wanted: bool, operands: &[Expr]) -> Swept<Plane> {
        let all = self.assuming(self.graph.truth(true), |sweeper| {
            let mut all = sweeper.graph.truth(true);
            for operand in operands {
                let truth = sweeper.truth(operand)?;
                let agrees = if wanted { truth } else { sweeper.graph.not(truth) };
                all = sweeper.graph.and(all, agrees);
                if !sweeper.assume(agrees) {
                    return Ok(Plane::FALSE);
                }
            }
            Ok(all)
        })?;
        Ok(all.unwrap_or(Plane::FALSE))
    }

    fn index(&mut self, whole: &Term<'a>, ty: &Type, index: &Term<'a>) -> Swept<Term<'a>> {
        let length = match whole {
            Term::Stored(part) => return self.stored_index(part, index),
            Term::Known(value) => value.parts().len(),
            Term::Items(items) if items.iter().all(|(when, _)| *when == self.graph.truth(true)) => items.len(),
            _ => return self.unsupported(),
        };
        let element = ty.element().unwrap_or(ty);
        let indices = match ty {
            Type::Array(indices, _) if indices.size() == length => Type::clone(indices),
            Type::List(..) => Type::int(0, length as i64 - 1),
            _ => return self.unsupported(),
        };
        let (inside, ordinal) = self.offset(index, &indices, &Grid::dense(&indices))?;
        self.fail_if(self.graph.not(inside));
        let found = self.assuming(inside, |sweeper| {
            let mut options = Items::new();
            for (when, column) in sweeper.plain_cases(&ordinal)? {
                let ordinal = |lane| column.at(lane) as usize;
                match whole {
                    Term::Known(value) => {
                        let lanes = sweeper.live & when.possible();
                        options.push((when, sweeper.tabulate(lanes, element, &|lane| &value.parts()[ordinal(lane)])));
                    }
                    Term::Items(items) => {
                        let groups = sweeper.group(when, ordinal).into_iter();
                        options.extend(groups.map(|(ordinal, lanes)| (when.within(lanes), items[ordinal].1.clone())));
                    }
                    _ => {}
                }
            }
            sweeper.select(options, element)
        })?;
        Ok(found.unwrap_or_else(|| Term::placeholder(element)))
    }
}
