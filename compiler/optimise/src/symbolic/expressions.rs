//! Evaluates expressions to symbols.

use ludex_diagnostic::Span;
use ludex_ir::{Arithmetic, Callee, Expr, ExprKind, Local, SetOperation, Type, Value, with_stack};

use super::comparisons::Typed;
use super::values::MAX_CASES;
use super::{Abort, Evaluated, Evaluator, OVERFLOWS, Symbol, refuse};
use crate::circuit::{Bit, Number, Operation};

/// The most copies of one expression that the enclosing `let`s may make, by trying each case of their values.
const MAX_REPEATS: usize = 32;

impl Evaluator<'_> {
    pub(super) fn symbol(&mut self, expr: &Expr) -> Evaluated<Symbol> {
        match &expr.kind {
            ExprKind::Constant(value) => Ok(Symbol::Known(value.clone())),
            ExprKind::Local(local) => Ok(self.local(*local, &expr.ty)),
            _ => self.charge(expr.span).and_then(|()| with_stack(|| self.compound(expr))),
        }
    }

    pub fn truth(&mut self, expr: &Expr) -> Evaluated<Bit> {
        let symbol = self.symbol(expr)?;
        let bit = self.bit(&symbol);
        Ok(self.facts.look_up(bit))
    }

    pub(super) fn symbols(&mut self, exprs: &[Expr]) -> Evaluated<Vec<Symbol>> {
        exprs.iter().map(|expr| self.symbol(expr)).collect()
    }

    pub(super) fn bind(&mut self, local: Local, symbol: Symbol) {
        self.locals[local.0] = symbol;
    }

    fn local(&mut self, local: Local, ty: &Type) -> Symbol {
        let symbol = self.locals[local.0].clone();
        if self.splits.conditions.is_empty() { symbol } else { self.refine(symbol, ty) }
    }

    /// Simplifies a value that was computed before a case split, using the case that was taken.
    fn refine(&mut self, symbol: Symbol, ty: &Type) -> Symbol {
        match &symbol {
            Symbol::Cases(cases) => {
                let chosen = cases.iter().find(|(condition, _)| self.facts.look_up(*condition) == Bit::TRUE);
                chosen.map_or(symbol.clone(), |(_, value)| Symbol::Known(value.clone()))
            }
            Symbol::Number(number) => {
                let (low, high) = self.circuit.bounds(*number);
                let mut values = (low..=high).take(MAX_REPEATS);
                if let Some(value) =
                    values.find(|value| self.facts.look_up(self.circuit.within(*number, *value, *value)) == Bit::TRUE)
                {
                    let constant = self.circuit.constant(value);
                    return self.of_number(constant, ty);
                }
                let number = self.facts.simplifier().number(self.circuit, *number);
                self.of_number(number, ty)
            }
            Symbol::Parts(parts) if ty.parts().is_some() => {
                let parts = parts.iter().zip(ty.types_of_parts());
                Symbol::of_parts(parts.map(|(part, ty)| self.refine(part.clone(), ty)).collect())
            }
            _ => symbol,
        }
    }

    fn compound(&mut self, expr: &Expr) -> Evaluated<Symbol> {
        use ExprKind as E;
        let span = expr.span;
        Ok(match &expr.kind {
            E::Constant(_) | E::Local(_) => self.symbol(expr)?,
            E::Variable(_) | E::Part(..) | E::Index(..) => self.read(expr)?,
            E::Mover => match self.mover {
                Some(player) => Symbol::Known(Value::Int(player as i64)),
                None => return refuse(span, "it needs the mover to find the mover"),
            },
            E::Stuck => {
                self.reads_stuck = true;
                self.stuck.into()
            }
            E::Let(local, value, body) => self.with_local(*local, value, body)?,
            E::If(condition, then, otherwise) => self.conditional(expr, condition, then, otherwise)?,
            E::Not(operand) => (!self.truth(operand)?).into(),
            E::And(operands) => self.all_are(true, operands)?.into(),
            E::Or(operands) => (!self.all_are(false, operands)?).into(),
            E::Compare(comparison, a, b) => {
                let (x, y) = (self.symbol(a)?, self.symbol(b)?);
                self.compare(*comparison, (&x, &a.ty), (&y, &b.ty), span)?.into()
            }
            E::Arithmetic(operation, a, b) => {
                let (x, y) = (self.symbol(a)?, self.symbol(b)?);
                self.calculate(*operation, (&x, &a.ty), (&y, &b.ty), &expr.ty, span)?
            }
            E::Sets(operation, a, b) => {
                let (x, y) = (self.symbol(a)?, self.symbol(b)?);
                self.zip_sets(&x, &y, &expr.ty, span, |circuit, a, b| match operation {
                    SetOperation::Union => circuit.or([a, b]),
                    SetOperation::Difference => circuit.and([a, !b]),
                    SetOperation::Intersection => circuit.and([a, b]),
                })?
            }
            E::Join(a, b) => Symbol::of_items([self.elements(a)?, self.elements(b)?].concat()),
            E::Slice(list, start, end) => self.slice(list, start, end)?,
            E::Build(parts) => Symbol::of_parts(self.symbols(parts)?),
            E::Fill(element) => self.fill(expr, element)?,
            E::Convert(operand) => {
                let symbol = self.symbol(operand)?;
                self.convert(symbol, &operand.ty, &expr.ty, span)?
            }
            E::Range(..) | E::Every | E::Comprehension(..) => Symbol::of_items(self.elements(expr)?),
            E::Contains(element, domain) => self.contains(element, domain)?.into(),
            E::Fold(fold, domain) => self.fold(expr, *fold, domain)?,
            E::Reach(start, local, successors) => self.reach(start, *local, successors)?,
            E::Call(callee, arguments) => self.call_cached(callee, arguments)?,
            E::Interpreted(..) => return refuse(span, "it calls a function that only the interpreter computes"),
            E::Repetitions(_) => return refuse(span, "it counts `repetitions`"),
            E::Ask(..) => return refuse(span, "it is a query"),
        })
    }

    /// Evaluates a `let`. If the value is a number or tuple with few cases, the body is evaluated for each, so that the
    /// addresses it reads are known.
    fn with_local(&mut self, local: Local, value: &Expr, body: &Expr) -> Evaluated<Symbol> {
        let symbol = self.symbol(value)?;
        let outer = self.repeats;
        let cases = match &symbol {
            Symbol::Cases(cases)
                if outer * cases.len() <= MAX_REPEATS && matches!(value.ty, Type::Int(_) | Type::Tuple(_)) =>
            {
                cases
            }
            _ => {
                self.bind(local, symbol);
                return self.symbol(body);
            }
        };
        let mut options = Vec::new();
        for (condition, case) in cases.iter() {
            self.bind(local, Symbol::Known(case.clone()));
            self.repeats = outer * cases.len();
            let option = self.assuming(*condition, |evaluator| evaluator.symbol(body));
            self.repeats = outer;
            options.extend(option?.map(|option| (*condition, option)));
        }
        self.select(options, &body.ty, body.span)
    }

    fn conditional(&mut self, expr: &Expr, condition: &Expr, then: &Expr, otherwise: &Expr) -> Evaluated<Symbol> {
        let condition = self.truth(condition)?;
        let mut branch = |taken: Bit, branch: &Expr| {
            let term = taken.constant().is_none().then_some(branch.span);
            self.assuming(taken, |evaluator| evaluator.unless_left_out(term, |evaluator| evaluator.symbol(branch)))
        };
        let (then, otherwise) = (branch(condition, then)?, branch(!condition, otherwise)?);
        match (then, otherwise) {
            (Some(then), Some(otherwise)) => self.merge(condition, then, otherwise, &expr.ty, expr.span),
            (then, otherwise) => then.or(otherwise).ok_or(Abort::Fails),
        }
    }

    fn all_are(&mut self, wanted: bool, operands: &[Expr]) -> Evaluated<Bit> {
        let outer = self.path.len();
        let reached_the_end = self.assuming(Bit::TRUE, |evaluator| {
            let mut is_conditional = false;
            for operand in operands {
                let term = is_conditional.then_some(operand.span);
                let agrees = evaluator.unless_left_out(term, |evaluator| evaluator.truth(operand))?.negated_if(!wanted);
                is_conditional |= agrees != Bit::TRUE;
                if agrees == Bit::FALSE {
                    return Ok(Bit::FALSE);
                }
                evaluator.path.push(agrees);
            }
            Ok(evaluator.circuit.and(evaluator.path[outer..].iter().copied()))
        });
        Ok(reached_the_end?.unwrap_or(Bit::FALSE))
    }

    /// Evaluates a call with known arguments only the first time.
    fn call_cached(&mut self, callee: &Callee, arguments: &[Expr]) -> Evaluated<Symbol> {
        let function = callee.function();
        let arguments = self.symbols(arguments)?;
        let Some(values) = arguments.iter().map(|argument| argument.known().cloned()).collect() else {
            return self.enter(function, arguments, Evaluator::symbol);
        };
        let key = (callee.identity(), values);
        let (result, fault) = match self.calls.get(&key) {
            Some(known) => known.clone(),
            None => {
                let found = self.isolated(|evaluator| evaluator.enter(function, arguments, Evaluator::symbol))?;
                self.calls.insert(key, found.clone());
                found
            }
        };
        self.fail_if(fault)?;
        result.ok_or(Abort::Fails)
    }

    fn fill(&mut self, array: &Expr, element: &Expr) -> Evaluated<Symbol> {
        let size = if let Type::Array(index, _) = &array.ty { index.count() } else { None };
        match size.filter(|size| *size <= MAX_CASES as u64) {
            Some(size) => Ok(Symbol::of_parts(vec![self.symbol(element)?; size as usize])),
            None => refuse(array.span, "an array is too large to unroll"),
        }
    }

    fn slice(&mut self, list: &Expr, start: &Expr, end: &Expr) -> Evaluated<Symbol> {
        let items = self.elements(list)?;
        let start = self.integer(start)?;
        let end = self.integer(end)?;
        let zero = self.circuit.constant(0);
        let length = self.count(&items);
        let disorder = [(start, zero), (end, start), (length, end)].map(|(a, b)| self.circuit.less(a, b));
        let outside = self.circuit.or(disorder);
        self.fail_if(outside)?;
        let mut slice = Vec::new();
        for (before, (condition, item)) in items.iter().enumerate() {
            let index = self.count(&items[..before]);
            let inside = [*condition, !self.circuit.less(index, start), self.circuit.less(index, end)];
            slice.push((self.circuit.and(inside), item.clone()));
        }
        Ok(Symbol::of_items(slice))
    }

    pub(super) fn integer(&mut self, expr: &Expr) -> Evaluated<Number> {
        let symbol = self.symbol(expr)?;
        self.number(&symbol).map_or_else(|| refuse(expr.span, OVERFLOWS), Ok)
    }

    pub(super) fn calculate(
        &mut self,
        operation: Arithmetic,
        a: Typed,
        b: Typed,
        ty: &Type,
        span: Span,
    ) -> Evaluated<Symbol> {
        if let (Symbol::Known(a), Symbol::Known(b)) = (a.0, b.0) {
            return on_values(operation, a, b).map_or_else(|| self.fail(), |value| Ok(Symbol::Known(value)));
        }
        let shifts_cases =
            matches!((a.0, b.0), (Symbol::Known(_), Symbol::Cases(_)) | (Symbol::Cases(_), Symbol::Known(_)));
        if !shifts_cases
            && operation != Arithmetic::Divide
            && let (Some(a), Some(b)) = (self.number(a.0), self.number(b.0))
        {
            let result = self.on_numbers(operation, a, b)?;
            return Ok(self.of_number(result, ty));
        }
        let (a, b) = (self.cases(a.0, a.1, span)?, self.cases(b.0, b.1, span)?);
        if a.len() * b.len() > MAX_CASES {
            return refuse(span, "it calculates with fractions that depend on the state");
        }
        let pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
        let pairs = pairs.map(|(a, b)| (self.circuit.and([a.0, b.0]), (&a.1, &b.1))).collect();
        self.map_cases(pairs, |(a, b)| on_values(operation, a, b))
    }

    fn on_numbers(&mut self, operation: Arithmetic, a: Number, b: Number) -> Evaluated<Number> {
        if matches!(operation, Arithmetic::Quotient | Arithmetic::Remainder) {
            let by_zero = self.circuit.within(b, 0, 0);
            self.fail_if(by_zero)?;
        }
        Ok(match operation {
            Arithmetic::Add => self.circuit.linear_combination([(a, 1), (b, 1)]),
            Arithmetic::Subtract => self.circuit.linear_combination([(a, 1), (b, -1)]),
            Arithmetic::Multiply => self.circuit.operate(Operation::Multiply, a, b),
            Arithmetic::Quotient => self.circuit.operate(Operation::Quotient, a, b),
            Arithmetic::Remainder => self.circuit.operate(Operation::Remainder, a, b),
            Arithmetic::Min | Arithmetic::Max => {
                let takes_a = self.circuit.less(a, b).negated_if(operation == Arithmetic::Max);
                self.circuit.choose_number(takes_a, a, b)
            }
            Arithmetic::Divide => unreachable!("exact division is done case by case"),
        })
    }
}

fn on_values(operation: Arithmetic, a: &Value, b: &Value) -> Option<Value> {
    ludex_ir::calculate(operation, a, b, Span::NOWHERE).ok()
}
