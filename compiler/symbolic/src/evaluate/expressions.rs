//! Evaluates expressions.

use std::collections::BTreeMap;

use ludex_diagrams::{Diagram, declined};
use ludex_game::Result;
use ludex_ir::{
    Arithmetic, Comparison, Expr, ExprKind, Fold, SetOperation, Type, Value, calculate, convert, fits, with_stack,
};

use super::Evaluator;
use crate::numbers::Word;
use crate::symbol::{MOST_CASES, Symbol, combinations, too_many_cases};

impl Evaluator<'_> {
    pub(crate) fn value(&mut self, expr: &Expr) -> Result<Symbol> {
        match &expr.kind {
            ExprKind::Constant(value) => Ok(Symbol::Known(value.clone())),
            ExprKind::Local(local) => Ok(self.local(*local).clone()),
            _ => self.tick().and_then(|()| with_stack(|| self.evaluate_compound(expr))),
        }
    }

    pub(crate) fn truth(&mut self, expr: &Expr) -> Result<Diagram> {
        Ok(self.value(expr)?.truth())
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> Result<Vec<Symbol>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn evaluate_compound(&mut self, expr: &Expr) -> Result<Symbol> {
        use ExprKind as E;
        Ok(match &expr.kind {
            E::Constant(_) | E::Local(_) => self.value(expr)?,
            E::Variable(_) | E::Part(..) | E::Index(..) => self.locate(expr).and_then(|at| self.fetch(at, &expr.ty))?,
            E::Mover => self.mover()?,
            E::Stuck => self.is_stuck()?.into(),
            E::Let(local, value, body) => {
                *self.local(*local) = self.value(value)?;
                self.value(body)?
            }
            E::If(condition, then, otherwise) => match self.truth(condition)? {
                Diagram::Constant(truth) => self.value(if truth { then } else { otherwise })?,
                condition => {
                    let then = self.assuming(&condition, |this| this.value(then))?;
                    let otherwise = self.assuming(&!&condition, |this| this.value(otherwise))?;
                    Symbol::choose(&condition, &then, &otherwise, &expr.ty)?
                }
            },
            E::Not(operand) => (!self.truth(operand)?).into(),
            E::And(operands) => (!self.some_operand_is(false, operands)?).into(),
            E::Or(operands) => self.some_operand_is(true, operands)?.into(),
            E::Compare(comparison, a, b) => self.compare(*comparison, a, b)?.into(),
            E::Arithmetic(operation, a, b) => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.calculate(*operation, &a, &b, expr)?
            }
            E::Sets(operation, a, b) => combine_sets(*operation, &self.value(a)?, &self.value(b)?)?,
            E::Join(a, b) => Symbol::list([self.value(a)?.elements()?, self.value(b)?.elements()?].concat()),
            E::Slice(list, start, end) => self.slice(list, start, end)?,
            E::Build(parts) => Symbol::of_parts(self.values(parts)?),
            E::Fill(element) => match &expr.ty {
                Type::Array(index, _) if index.count().is_some_and(|size| size <= MOST_CASES as u64) => {
                    Symbol::of_parts(vec![self.value(element)?; index.size()])
                }
                _ => return Err(too_many_cases()),
            },
            E::Convert(operand) => self.value(operand).and_then(|value| self.convert(value, &operand.ty, &expr.ty))?,
            E::Range(..) | E::Every | E::Comprehension(..) => Symbol::list(self.elements(expr)?),
            E::Contains(element, domain) => self.contains(element, domain)?.into(),
            E::Fold(fold, domain) => self.fold(expr, *fold, domain)?,
            E::Interpreted(function, argument) => {
                let argument = self.value(argument)?;
                self.lift(&[&argument], |value| Ok(ludex_ir::apply(*function, &value[0], &expr.ty, expr.span).ok()))?
            }
            E::Reach(start, local, successors) => self.reach(start, *local, successors)?,
            E::Call(callee, arguments) => {
                let arguments = self.values(arguments)?;
                self.enter(arguments, |this| this.value(&callee.function().body))?
            }
            E::Ask(_, arguments) => self.ask(expr, arguments)?,
            E::Repetitions(_) => return Err(declined("`repetitions`")),
        })
    }

    fn some_operand_is(&mut self, wanted: bool, operands: &[Expr]) -> Result<Diagram> {
        let deciding = self.until_decided(|this, found| {
            for operand in operands {
                let decides = this.truth(operand)?.negated_if(!wanted);
                if this.decide(decides, found) {
                    break;
                }
            }
            Ok(())
        });
        Diagram::any(deciding?)
    }

    /// Applies an operation on plain values to each combination of the operands' values. `None` is a fault.
    pub(super) fn lift(
        &mut self,
        operands: &[&Symbol],
        operation: impl Fn(&[Value]) -> Result<Option<Value>>,
    ) -> Result<Symbol> {
        let mut results = Vec::new();
        for (values, place) in combinations(operands.iter().copied())? {
            match operation(&values)? {
                Some(result) => results.push((result, place)),
                None => self.fail(&place)?,
            }
        }
        Symbol::one_of(results)
    }

    fn compare(&mut self, comparison: Comparison, a: &Expr, b: &Expr) -> Result<Diagram> {
        // There is no need to count further than one past what the length is compared with.
        let left = match (&a.kind, b.ty.interval().and_then(|bound| usize::try_from(bound.high).ok())) {
            (ExprKind::Fold(Fold::Length, domain), Some(bound)) => self.length(domain, bound.saturating_add(1))?,
            _ => self.value(a)?,
        };
        let right = self.value(b)?;
        // One side may be `none` or `[]`, whose type does not say what the other side holds.
        let ty = if left.known().is_some() { &b.ty } else { &a.ty };
        Ok(match comparison {
            Comparison::Equal => left.equals(&right, ty)?,
            Comparison::NotEqual => !left.equals(&right, ty)?,
            Comparison::Less => is_below(&left, &right)?,
            Comparison::AtMost => !is_below(&right, &left)?,
            Comparison::Greater => is_below(&right, &left)?,
            Comparison::AtLeast => !is_below(&left, &right)?,
        })
    }

    pub(super) fn calculate(&mut self, operation: Arithmetic, a: &Symbol, b: &Symbol, whole: &Expr) -> Result<Symbol> {
        use Arithmetic as A;
        let has_words = matches!(operation, A::Add | A::Subtract | A::Min | A::Max) && whole.ty != Type::Rational;
        if has_words && let Some((a, b)) = Word::pair(a, b)? {
            let result = match operation {
                A::Min | A::Max => Some(Word::choose(&a.is_below(&b)?.negated_if(operation == A::Max), &a, &b)?),
                _ => a.plus(&b, operation == A::Subtract)?,
            };
            if let Some(result) = result {
                return Ok(Symbol::Word(result));
            }
        }
        self.lift(&[a, b], |values| match calculate(operation, &values[0], &values[1], whole.span) {
            Err(error) if error.is_fault() => Ok(None),
            result => result.map(Some),
        })
    }

    fn slice(&mut self, list: &Expr, start: &Expr, end: &Expr) -> Result<Symbol> {
        let items = self.value(list)?.indexed(&list.ty)?;
        let mut slice = Symbol::nothing();
        for (bounds, place) in combinations([&self.value(start)?, &self.value(end)?])? {
            let range = usize::try_from(bounds[0].int()).ok().zip(usize::try_from(bounds[1].int()).ok());
            let Some((end, part)) = range.and_then(|(start, end)| Some((end, items.get(start..end)?))) else {
                self.fail(&place)?;
                continue;
            };
            end.checked_sub(1).map_or(Ok(()), |last| self.fail(&place.without(&items[last].0)?))?;
            let part = Symbol::of_parts(part.iter().map(|(_, item)| item.clone()).collect());
            slice = Symbol::choose(&place, &part, &slice, &list.ty)?;
        }
        Ok(slice)
    }

    fn convert(&mut self, value: Symbol, from: &Type, to: &Type) -> Result<Symbol> {
        if fits(from, to) {
            return Ok(value);
        }
        let (present, inner) = value.required();
        if !present.is_full() {
            let inner = self.assuming(&present, |this| this.convert(inner, from.required(), to.required()))?;
            return match to {
                Type::Optional(_) => Ok(Symbol::maybe(present, inner)),
                _ => self.fail(&!present).map(|()| inner),
            };
        }
        let (from, to) = (from.required(), to.required());
        match (&value, to.interval()) {
            (Symbol::Word(word), Some(range)) if !range.is_empty() => {
                let (low, high) = (Word::constant(range.low), Word::constant(range.high));
                self.fail(&word.is_below(&low)?.or(&high.is_below(word)?)?)?;
                word.within(range).map(Symbol::Word)
            }
            (Symbol::Parts(_) | Symbol::Guarded(_), _) => self.convert_parts(&value, from, to),
            _ => self.lift(&[&value], |values| Ok(convert(&values[0], from, to).ok())),
        }
    }

    fn convert_parts(&mut self, value: &Symbol, from: &Type, to: &Type) -> Result<Symbol> {
        let mut parts = Vec::new();
        for ((guard, part), (from, to)) in
            value.elements()?.into_iter().zip(from.types_of_parts().zip(to.types_of_parts()))
        {
            let part = self.assuming(&guard, |this| this.convert(part, from, to))?;
            parts.push((guard, part));
        }
        let (length, whole) = (parts.len(), Symbol::list(parts));
        let (least, most) = match to {
            Type::Set(_) => return Symbol::set(whole.members()?),
            Type::Array(index, _) => (index.size(), index.size()),
            Type::List(_, Some(capacity)) if length > *capacity => (0, *capacity),
            _ => return Ok(whole),
        };
        let mut items = whole.indexed(to)?;
        let has = |index: usize| items.get(index).map_or(Diagram::EMPTY, |(present, _)| present.clone());
        self.fail(&least.checked_sub(1).map_or(Diagram::EMPTY, |last| !has(last)).or(&has(most))?)?;
        if items.len() < least {
            return Ok(Symbol::nothing());
        }
        items.truncate(most);
        items[..least].iter_mut().for_each(|(present, _)| *present = Diagram::FULL);
        Ok(Symbol::list(items))
    }

    fn ask(&mut self, expr: &Expr, arguments: &[Expr]) -> Result<Symbol> {
        let host = self.host.ok_or_else(|| declined("a query in a rule"))?;
        let mut answers = Vec::new();
        for (arguments, place) in combinations(&self.values(arguments)?)? {
            let (cases, fails) = host.ask(expr, &arguments)?;
            self.fail(&fails.and(&place)?)?;
            for (value, own) in cases {
                answers.push((value, own.and(&place)?));
            }
        }
        Symbol::one_of(answers)
    }
}

/// Where one value comes before another of its shape.
pub(super) fn is_below(left: &Symbol, right: &Symbol) -> Result<Diagram> {
    if let Some((left, right)) = Word::pair(left, right)? {
        return left.is_below(&right);
    }
    let mut lower = left.cases()?.into_iter().peekable();
    let (mut so_far, mut below) = (Diagram::EMPTY, Diagram::EMPTY);
    for (value, place) in right.cases()? {
        while let Some((_, own)) = lower.next_if(|(own, _)| *own < value) {
            so_far.add(&own)?;
        }
        below.add(&so_far.and(&place)?)?;
    }
    Ok(below)
}

pub(super) fn combine_sets(operation: SetOperation, a: &Symbol, b: &Symbol) -> Result<Symbol> {
    if operation == SetOperation::Union {
        return Symbol::set([a.members()?, b.members()?].concat());
    }
    let b: BTreeMap<_, _> = b.members()?.into_iter().collect();
    let kept = a.members()?.into_iter().map(|(member, place)| {
        let in_b = b.get(&member).unwrap_or(&Diagram::EMPTY);
        Ok((member, place.and(&in_b.negated_if(operation == SetOperation::Difference))?))
    });
    Symbol::set(kept.collect::<Result<Vec<_>>>()?)
}
