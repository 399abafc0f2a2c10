//! Builds small pieces of IR, and moves pieces from one frame to another.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_ir::{Callee, Clause, Expr, ExprKind, Function, Local, Type, Value, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::types::tightened;

pub fn expr(kind: ExprKind, ty: Type, span: Span) -> Expr {
    Expr { kind, ty, span }
}

pub fn constant(value: Value, ty: &Type, span: Span) -> Expr {
    let ty = tightened(ty, &[&value]);
    expr(ExprKind::Constant(value), ty, span)
}

pub(crate) fn truth(value: bool, span: Span) -> Expr {
    expr(ExprKind::Constant(Value::Bool(value)), Type::Bool, span)
}

pub(crate) fn integer(value: i64, span: Span) -> Expr {
    expr(ExprKind::Constant(Value::Int(value)), Type::int(value, value), span)
}

pub(crate) fn empty_list(span: Span) -> Expr {
    expr(ExprKind::Constant(Value::Parts([].into())), Type::list(Type::Never, Some(0)), span)
}

/// A call of a function without parameters, or its value if that is a constant.
pub fn invoke(callee: &Callee, span: Span) -> Expr {
    let body = &callee.function().body;
    let kind = if is_static(body) { body.kind.clone() } else { ExprKind::Call(callee.clone(), Vec::new()) };
    expr(kind, body.ty.clone(), span)
}

pub fn value_of(expr: &Expr) -> Option<&Value> {
    if let ExprKind::Constant(value) = &expr.kind { Some(value) } else { None }
}

pub(crate) fn truth_of(expr: &Expr) -> Option<bool> {
    value_of(expr).map(Value::is_true)
}

/// Whether this is a constant, or a constant range or type, which may be too long to list.
pub(crate) fn is_static(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Every => true,
        ExprKind::Range(low, high) => value_of(low).is_some() && value_of(high).is_some(),
        _ => false,
    }
}

/// Whether this costs nothing to evaluate and cannot fail, so that it may be repeated or left out.
pub(crate) fn is_simple(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Local(_) | ExprKind::Variable(_) => true,
        ExprKind::Part(whole, _) => is_simple(whole),
        _ => is_static(expr),
    }
}

/// Whether two expressions certainly have the same value, when they are evaluated at the same point of a run.
pub(crate) fn same(a: &Expr, b: &Expr) -> bool {
    use ExprKind as E;
    let alike = match (&a.kind, &b.kind) {
        (E::Constant(a), E::Constant(b)) => a == b,
        (E::Local(a), E::Local(b)) => a == b,
        (E::Variable(a), E::Variable(b)) => a == b,
        (E::Part(_, a), E::Part(_, b)) => a == b,
        (E::Arithmetic(a, ..), E::Arithmetic(b, ..)) => a == b,
        (E::Call(a, _), E::Call(b, _)) => a.identity() == b.identity(),
        (E::Convert(_), E::Convert(_)) => a.ty == b.ty,
        (E::Mover, E::Mover) | (E::Build(_), E::Build(_)) | (E::Index(..), E::Index(..)) => true,
        _ => false,
    };
    alike && {
        let (a, b) = (operands(a), operands(b));
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| with_stack(|| same(a, b)))
    }
}

pub fn operands(expr: &Expr) -> Vec<&Expr> {
    let mut operands = Vec::new();
    expr.for_each_operand(&mut |operand| operands.push(operand));
    operands
}

/// These expressions and all below them in the same function.
pub(crate) fn descendants(roots: &[Expr]) -> impl Iterator<Item = &Expr> {
    let mut pending: Vec<&Expr> = roots.iter().collect();
    std::iter::from_fn(move || {
        pending.pop().inspect(|expr| expr.for_each_operand(&mut |operand| pending.push(operand)))
    })
}

/// The locals that the expressions read without binding them, in order.
pub fn free_locals(roots: &[Expr]) -> Vec<Local> {
    let mut bound = FxHashSet::default();
    let mut read = Vec::new();
    for expr in descendants(roots) {
        match &expr.kind {
            ExprKind::Local(local) => read.push(*local),
            ExprKind::Let(local, ..) | ExprKind::Reach(_, local, _) => bound.extend([*local]),
            ExprKind::Comprehension(clauses, _) => bound.extend(clauses.iter().filter_map(|clause| match clause {
                Clause::For(local, _) | Clause::Let(local, _) => Some(*local),
                Clause::If(_) => None,
            })),
            _ => {}
        }
    }
    read.retain(|local| !bound.contains(local));
    read.sort_unstable();
    read.dedup();
    read
}

/// Moves expressions to a frame of their own, whose parameters are their free locals. Returns the types of the new
/// frame, and what the old frame must pass to it.
pub(crate) fn lift(roots: &mut [Expr], frame: &[Type]) -> (Vec<Type>, Vec<Expr>) {
    let free = free_locals(roots);
    let mut indices: FxHashMap<Local, Local> = free.iter().zip(0..).map(|(old, new)| (*old, Local(new))).collect();
    let mut locals: Vec<Type> = free.iter().map(|local| frame[local.0].clone()).collect();
    let mut rename = |local: &mut Local| {
        *local = *indices.entry(*local).or_insert_with(|| {
            locals.push(frame[local.0].clone());
            Local(locals.len() - 1)
        });
    };
    roots.iter_mut().for_each(|root| rename_locals(root, &mut rename));
    let passed = free.iter().map(|local| expr(ExprKind::Local(*local), frame[local.0].clone(), roots[0].span));
    (locals, passed.collect())
}

/// The name of the function that holds an argument which is judged where it is used.
pub const DELAYED_ARGUMENT: &str = "an argument";

/// Makes a function of an expression, and returns it with the arguments that the old frame must pass.
pub fn lift_function(name: &str, mut body: Expr, frame: &[Type]) -> (Function, Vec<Expr>) {
    let (locals, arguments) = lift(std::slice::from_mut(&mut body), frame);
    (Function { name: Arc::from(name), span: body.span, parameters: arguments.len(), locals, body }, arguments)
}

fn rename_locals(expr: &mut Expr, rename: &mut impl FnMut(&mut Local)) {
    match &mut expr.kind {
        ExprKind::Local(local) | ExprKind::Let(local, ..) | ExprKind::Reach(_, local, _) => rename(local),
        ExprKind::Comprehension(clauses, _) => clauses.iter_mut().for_each(|clause| match clause {
            Clause::For(local, _) | Clause::Let(local, _) => rename(local),
            Clause::If(_) => {}
        }),
        _ => {}
    }
    expr.for_each_operand_mut(&mut |operand| with_stack(|| rename_locals(operand, rename)));
}

/// Values that are computed once, in order, before an expression that reads them from locals.
#[derive(Default)]
pub struct Lets(pub Vec<(Local, Expr)>);

impl Lets {
    pub fn around(self, body: Expr) -> Expr {
        self.0.into_iter().rev().fold(body, |body, (local, value)| {
            let ty = body.ty.clone();
            let span = body.span;
            expr(ExprKind::Let(local, value.into(), body.into()), ty, span)
        })
    }
}
