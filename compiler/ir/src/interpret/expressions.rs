//! Evaluates expressions.

use ludex_game::Result;

use super::arithmetic::calculate;
use super::{Evaluation, apply, convert, fault, weigh};
use crate::{Expr, ExprKind, SetOperation, Value, with_stack};

impl Evaluation<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Value> {
        match &expr.kind {
            ExprKind::Constant(value) => Ok(value.clone()),
            ExprKind::Local(local) => Ok(self.local(*local).clone()),
            _ => with_stack(|| self.evaluate_compound(expr)),
        }
    }

    pub(super) fn truth(&mut self, expr: &Expr) -> Result<bool> {
        Ok(self.value(expr)?.is_true())
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> Result<Vec<Value>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn evaluate_compound(&mut self, expr: &Expr) -> Result<Value> {
        use ExprKind as E;
        Ok(match &expr.kind {
            E::Constant(_) | E::Local(_) => self.value(expr)?,
            E::Variable(_) | E::Part(..) | E::Index(..) => {
                let location = self.locate(expr)?;
                self.fetch(location)
            }
            E::Mover => Value::Int(self.mover(expr.span)? as i64),
            E::Stuck => Value::Bool(self.is_stuck()?),
            E::Repetitions(argument) => Value::Int(self.repetitions(argument, expr.span)?.into()),
            E::Let(local, value, body) => {
                *self.local(*local) = self.value(value)?;
                self.value(body)?
            }
            E::If(condition, then, otherwise) => {
                let branch = if self.truth(condition)? { then } else { otherwise };
                self.value(branch)?
            }
            E::Not(operand) => Value::Bool(!self.truth(operand)?),
            E::And(operands) => Value::Bool(!self.some_operand_is(false, operands)?),
            E::Or(operands) => Value::Bool(self.some_operand_is(true, operands)?),
            E::Compare(comparison, a, b) => Value::Bool(comparison.accepts(self.value(a)?.cmp(&self.value(b)?))),
            E::Arithmetic(operation, a, b) => calculate(*operation, &self.value(a)?, &self.value(b)?, expr.span)?,
            E::Sets(operation, a, b) => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.check_size(weigh(&a) + weigh(&b), 2 * (a.parts().len() + b.parts().len()), expr.span)?;
                combine_sets(*operation, a.parts(), b.parts())
            }
            E::Join(a, b) => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.check_size(weigh(&a) + weigh(&b), a.parts().len() + b.parts().len(), expr.span)?;
                a.parts().iter().chain(b.parts()).cloned().collect()
            }
            E::Slice(list, start, end) => self.slice(expr, list, start, end)?,
            E::Build(parts) => self.values(parts).and_then(|parts| self.make_parts(parts, expr.span))?,
            E::Fill(element) => self.fill(expr, element)?,
            E::Convert(operand) => {
                let value = self.value(operand)?;
                self.check_size(0, 2 * weigh(&value), expr.span)?;
                convert(&value, &operand.ty, &expr.ty).map_err(|cause| fault(expr.span, cause))?
            }
            E::Range(..) | E::Every | E::Comprehension(..) => {
                self.elements(expr).and_then(|elements| self.make_parts(elements, expr.span))?
            }
            E::Contains(element, domain) => Value::Bool(self.contains(element, domain)?),
            E::Fold(fold, domain) => self.fold(expr, *fold, domain)?,
            E::Interpreted(function, argument) => apply(*function, &self.value(argument)?, &expr.ty, expr.span)?,
            E::Reach(start, local, successors) => self.reach(expr, start, *local, successors)?,
            E::Call(callee, arguments) => {
                let arguments = self.values(arguments)?;
                self.call(callee.function(), &arguments)?
            }
            E::Ask(question, arguments) => {
                let arguments = self.values(arguments)?;
                let host = self.context.host.ok_or_else(|| fault(expr.span, "only a query can ask this"))?;
                host.ask(*question, &arguments, &self.state, expr.span)?
            }
        })
    }

    fn some_operand_is(&mut self, wanted: bool, operands: &[Expr]) -> Result<bool> {
        for operand in operands {
            if self.truth(operand)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn slice(&mut self, expr: &Expr, list: &Expr, start: &Expr, end: &Expr) -> Result<Value> {
        let (list, start, end) = (self.value(list)?, self.value(start)?.int(), self.value(end)?.int());
        let range = usize::try_from(start).ok().zip(usize::try_from(end).ok());
        let items = range.and_then(|(start, end)| list.parts().get(start..end)).ok_or_else(|| {
            fault(expr.span, format!("{start}..{end} is not a slice of a list of length {}", list.parts().len()))
        })?;
        Ok(Value::Parts(items.into()))
    }

    fn fill(&mut self, expr: &Expr, element: &Expr) -> Result<Value> {
        let crate::Type::Array(index, _) = &expr.ty else { unreachable!("only arrays are filled") };
        let size = index.count().and_then(|size| size.try_into().ok()).unwrap_or(usize::MAX);
        let element = self.value(element)?;
        self.check_size(size.saturating_mul(1 + weigh(&element)), size, expr.span)?;
        Ok(std::iter::repeat_n(element, size).collect())
    }
}

fn combine_sets(operation: SetOperation, a: &[Value], b: &[Value]) -> Value {
    let filtered = |in_b: bool| a.iter().filter(|member| b.binary_search(member).is_ok() == in_b).cloned().collect();
    match operation {
        SetOperation::Union => Value::set([a, b].concat()),
        SetOperation::Difference => filtered(false),
        SetOperation::Intersection => filtered(true),
    }
}
