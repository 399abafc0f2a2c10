//! Builds the IR of one function from operands that have been checked. It reports no errors.
//!
//! Code is replaced by its value where that is known. Code that would fail is kept, to fail if it is ever run.

mod counts;
mod narrowing;

use ludex_diagnostic::Span;
use ludex_game::Limits;
use ludex_ir::{Arithmetic, Comparison, Context, Expr, ExprKind, Fold, Function, Local, Type, Value};
use rustc_hash::FxHashMap;

use crate::bounds;
use crate::code::{self, Lets, free_locals, is_static, value_of};
use crate::effects::{EffectCache, Effects};
use crate::types::fits;

pub(crate) struct IrBuilder {
    pub limits: Limits,
    pub effects: EffectCache,
    /// The types of the locals of the function being built.
    pub locals: Vec<Type>,
    /// Inside a branch that constants rule out. It is checked for its type, but nothing in it is computed.
    pub unreached: bool,
    /// For each long constant list that `in` has searched, by its address: the list, and the set of its elements.
    searched: FxHashMap<usize, (Value, Value)>,
}

impl IrBuilder {
    pub fn new(limits: Limits) -> IrBuilder {
        IrBuilder {
            limits,
            effects: EffectCache::default(),
            locals: Vec::new(),
            unreached: false,
            searched: FxHashMap::default(),
        }
    }

    pub fn new_local(&mut self, ty: &Type, span: Span) -> (Local, Expr) {
        self.locals.push(ty.clone());
        let local = Local(self.locals.len() - 1);
        (local, code::expr(ExprKind::Local(local), ty.clone(), span))
    }

    /// Adds a `let` that computes the value once, and returns the expression that reads it.
    pub fn hold(&mut self, lets: &mut Lets, value: Expr) -> Expr {
        if code::is_static(&value) || matches!(value.kind, ExprKind::Local(_)) {
            return value;
        }
        let (local, read) = self.new_local(&value.ty, value.span);
        lets.0.push((local, value));
        read
    }

    /// Like [`IrBuilder::hold`], but a cheap read of the state is repeated instead. All uses must lie at one position.
    pub fn share(&mut self, lets: &mut Lets, value: Expr) -> Expr {
        if code::is_simple(&value) { value } else { self.hold(lets, value) }
    }

    /// Makes a function of an expression that reads no local of this frame.
    pub fn lifted(&self, name: &str, body: Expr) -> Function {
        code::lift_function(name, body, &self.locals).0
    }

    /// Builds an operation that binds no locals and reads only its operands, and evaluates it if those are constants.
    pub fn node(&mut self, kind: ExprKind, ty: Type, span: Span) -> Expr {
        let expr = code::expr(kind, ty, span);
        let (mut known, mut listed) = (true, true);
        expr.for_each_operand(&mut |operand| {
            known &= is_static(operand);
            listed &= value_of(operand).is_some();
        });
        // Evaluating would list each range among the operands, which is wasted if the code is never reached or a range
        // is vast.
        let wasteful = !listed && (self.unreached || matches!(expr.kind, ExprKind::Build(_)) && is_vast(&expr));
        if known && !wasteful { self.evaluated(expr) } else { expr }
    }

    /// Replaces any expression by its value, if that can be found now.
    pub fn settle(&mut self, expr: Expr) -> Expr {
        if !is_static(&expr) && !self.unreached && self.is_closed(&expr) { self.evaluated(expr) } else { expr }
    }

    /// Whether it needs no state, query or local, and so can be evaluated now.
    pub fn is_closed(&mut self, expr: &Expr) -> bool {
        self.effects.of(expr) == Effects::NONE && free_locals(std::slice::from_ref(expr)).is_empty()
    }

    fn evaluated(&mut self, expr: Expr) -> Expr {
        match Context::constant(&self.limits).evaluate(&expr) {
            Ok(value) => code::constant(value, &expr.ty, expr.span),
            Err(_) => expr,
        }
    }

    /// Converts without a check: the caller knows that the conversion exists.
    pub fn convert(&mut self, expr: Expr, to: &Type) -> Expr {
        let expr = if *to == Type::Rational { self.unbounded(expr) } else { expr };
        let span = expr.span;
        if fits(&expr.ty, to) { expr } else { self.node(ExprKind::Convert(expr.into()), to.clone(), span) }
    }

    /// The value, which must not be `none`.
    pub fn required(&mut self, expr: Expr) -> Expr {
        let ty = expr.ty.required().clone();
        self.convert(expr, &ty)
    }

    /// Both operands are numbers.
    pub fn scalar(&mut self, operation: Arithmetic, a: Expr, b: Expr, span: Span) -> Expr {
        if let (Some(x), Some(y), false) = (a.ty.interval(), b.ty.interval(), operation == Arithmetic::Divide) {
            let ty = Type::Int(bounds::arithmetic(operation, x, y));
            return self.node(ExprKind::Arithmetic(operation, a.into(), b.into()), ty, span);
        }
        let (a, b) = (self.convert(a, &Type::Rational), self.convert(b, &Type::Rational));
        let ty = if operation == Arithmetic::Quotient { Type::INT } else { Type::Rational };
        self.node(ExprKind::Arithmetic(operation, a.into(), b.into()), ty, span)
    }

    pub fn not(&mut self, operand: Expr, span: Span) -> Expr {
        self.node(ExprKind::Not(operand.into()), Type::Bool, span)
    }

    pub fn compare(&mut self, comparison: Comparison, a: Expr, b: Expr, span: Span) -> Expr {
        let [a, b] = self.unbounded_pair(a, b);
        self.node(ExprKind::Compare(comparison, a.into(), b.into()), Type::Bool, span)
    }

    /// A long constant list becomes a set, which is searched by halving.
    pub fn searchable(&mut self, domain: Expr) -> Expr {
        const MIN_LENGTH: usize = 256;
        match (&domain.kind, &domain.ty) {
            (ExprKind::Constant(list), Type::List(element, _))
                if list.parts().len() >= MIN_LENGTH && element.count().is_some() =>
            {
                let entry = self.searched.entry(list.parts().as_ptr() as usize);
                let (_, set) = entry.or_insert_with(|| (list.clone(), Value::set(list.parts().to_vec())));
                Expr { kind: ExprKind::Constant(set.clone()), ty: Type::Set(element.clone()), span: domain.span }
            }
            _ => domain,
        }
    }

    pub fn build_tuple(&mut self, parts: Vec<Expr>, span: Span) -> Expr {
        let ty = Type::Tuple(parts.iter().map(|part| part.ty.clone()).collect());
        self.node(ExprKind::Build(parts), ty, span)
    }

    pub fn part(&mut self, whole: Expr, index: usize, span: Span) -> Expr {
        let ty = whole.ty.parts().map_or(Type::Never, |parts| parts[index].clone());
        self.node(ExprKind::Part(whole.into(), index), ty, span)
    }

    pub fn fold(&mut self, fold: Fold, domain: Expr, ty: Type, span: Span) -> Expr {
        self.settle(code::expr(ExprKind::Fold(fold, domain.into()), ty, span))
    }
}

fn is_vast(whole: &Expr) -> bool {
    const MAX_LISTED: usize = 1 << 16;
    let vast =
        |part: &&Expr| value_of(part).is_none() && crate::types::capacity(&part.ty).is_none_or(|n| n > MAX_LISTED);
    code::operands(whole).iter().any(vast)
}
