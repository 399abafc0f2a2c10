//! The built-in functions of mathematics, and those that order a domain.

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, ExprKind as K};
use ludex_ir::{Arithmetic, Clause, Comparison, Expr, ExprKind, Fold, InterpretedFunction, Interval, Type, Value};

use super::functions::{DOMAIN, value_of, without_none};
use super::makers::MakerCall;
use super::parameters::{Takes, X, takes};
use super::{BuiltIn, Call, Kind, entry};
use crate::code::{self, Lets, is_static};
use crate::elaborate::{Actual, Checked, Elaborator, Unchecked, comprehension, element_type};
use crate::names::Binding;
use crate::types::{capacity, is_number, lengths, mentions, shown};

/// A function of an integer with at most so many values is looked up in a table, which compiled rules can do.
const MAX_TABULATED: u64 = 1024;

#[rustfmt::skip]
pub(super) static NUMBERS: &[BuiltIn] = &[
    entry("pow", &[X, takes("n", Takes::Value)], Kind::Function(pow), "`x` to the power of the integer `n`, exactly."),
    entry("floor", &[X], Kind::Function(|cx, call| whole(cx, call, floor)), "The greatest integer that is not above `x`."),
    entry("ceil", &[X], Kind::Function(|cx, call| whole(cx, call, ceil)), "The least integer that is not below `x`."),
    entry("round", &[X, takes("digits", Takes::Value).or_none()], Kind::Function(round),
        "The nearest integer, or decimal with so many digits after its point. A half goes away from 0."),
    entry("product", &[DOMAIN], Kind::Fold(product), "The product of the elements."),
    entry("sorted", &[DOMAIN], Kind::Fold(sorted), "The list of the elements, from the least to the greatest."),
    entry("argmax", &[DOMAIN, takes("f", Takes::Value).or_none()], Kind::Maker(|cx, call| best(cx, call, Fold::Max)),
        "The first `x` at which `e` is greatest. Of a list or an array, the first index of its greatest element.")
        .written("argmax(e for x in D)"),
    entry("argmin", &[DOMAIN, takes("f", Takes::Value).or_none()], Kind::Maker(|cx, call| best(cx, call, Fold::Min)),
        "The first `x` at which `e` is least. Of a list or an array, the first index of its least element.")
        .written("argmin(e for x in D)"),
    entry("sqrt", &[X], Kind::Function(|cx, call| approximate(cx, call, InterpretedFunction::SquareRoot)),
        "The square root: exactly if it is a fraction, and otherwise to within a relative 1e-12."),
    entry("exp", &[X], Kind::Function(|cx, call| approximate(cx, call, InterpretedFunction::Exponential)),
        "The exponential function, to within a relative 1e-12."),
    entry("log", &[X], Kind::Function(|cx, call| approximate(cx, call, InterpretedFunction::Logarithm)),
        "The natural logarithm, to within a relative 1e-12."),
];

fn number(cx: &mut Elaborator, actual: Actual, callee: &str) -> Checked<Expr> {
    let value = value_of(cx, actual)?;
    if is_number(&value.ty) || value.ty == Type::Never {
        return Ok(value);
    }
    cx.error(value.span, format!("`{callee}` needs a number, but this is {}", shown(&value.ty)))
}

fn interpreted(cx: &mut Elaborator, function: InterpretedFunction, argument: Expr, ty: Type, span: Span) -> Expr {
    cx.ir.settle(code::expr(ExprKind::Interpreted(function, argument.into()), ty, span))
}

/// The function of the argument, as a table if the argument is a small integer and the function has a constant value
/// for each.
fn tabulated(cx: &mut Elaborator, argument: Expr, function: impl Fn(&mut Elaborator, Expr) -> Expr) -> Checked<Expr> {
    let span = argument.span;
    let is_small = |range: &Interval| range.count().is_some_and(|count| (1..=MAX_TABULATED).contains(&count));
    let range = argument.ty.interval().filter(|range| is_small(range) && !is_static(&argument));
    let table = range.and_then(|range| {
        let entry = |int| Some(function(cx, code::integer(int, span))).filter(is_static);
        (range.low..=range.high).map(entry).collect::<Option<Vec<_>>>()
    });
    let Some((table, range)) = table.zip(range) else { return Ok(function(cx, argument)) };
    let table = cx.list(table, span)?;
    let index = cx.ir.scalar(Arithmetic::Subtract, argument, code::integer(range.low, span), span);
    let ty = element_type(&table).clone();
    Ok(cx.ir.node(ExprKind::Index(table.into(), index.into()), ty, span))
}

/// A product of at most so many integers. It is an integer too, unless their bounds show that it may be too large.
fn multiplied(
    cx: &mut Elaborator,
    function: InterpretedFunction,
    argument: Expr,
    bounds: [Interval; 2],
    span: Span,
) -> Expr {
    let exact = interpreted(cx, function, argument.clone(), Type::Rational, span);
    if let Some(constant) = code::value_of(&exact) {
        return i64::try_from(constant.rational().numerator()).map_or(exact, |int| code::integer(int, span));
    }
    let [factor, count] = bounds;
    let largest = factor.low.unsigned_abs().max(factor.high.unsigned_abs()).max(1);
    let ty = match u32::try_from(count.high).ok().filter(|_| largest < 1 << 62) {
        None => Type::INT,
        Some(count) => match (largest as i64).checked_pow(count) {
            Some(most) => Type::int(if factor.low < 0 { -most } else { 0 }, most),
            None => return exact,
        },
    };
    interpreted(cx, function, argument, ty, span)
}

fn pow(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let span = call.span;
    let [base, exponent] = call.arguments(cx)?.map(|actual| number(cx, actual, "pow"));
    let (base, exponent) = (base?, exponent?);
    if exponent.ty == Type::Rational {
        let advice = "`pow` is exact; for another power write `sqrt(x)` or `exp(y * log(x))`";
        return cx.advise(exponent.span, "the exponent of `pow` must be an integer, but this is `rational`", advice);
    }
    match (is_static(&base), is_static(&exponent)) {
        (true, _) => tabulated(cx, exponent, |cx, exponent| power(cx, base.clone(), exponent, span)),
        (_, true) => tabulated(cx, base, |cx, base| power(cx, base, exponent.clone(), span)),
        _ => Ok(power(cx, base, exponent, span)),
    }
}

fn power(cx: &mut Elaborator, base: Expr, exponent: Expr, span: Span) -> Expr {
    let bounds = base.ty.interval().zip(exponent.ty.interval()).filter(|(_, exponent)| exponent.low >= 0);
    let pair = cx.ir.build_tuple(vec![base, exponent], span);
    match bounds {
        Some(bounds) => multiplied(cx, InterpretedFunction::Power, pair, bounds.into(), span),
        None => interpreted(cx, InterpretedFunction::Power, pair, Type::Rational, span),
    }
}

fn product(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let domain = call.domain(cx).map(|domain| without_none(cx, domain))?;
    match element_type(&domain) {
        Type::Never => Ok(code::integer(1, call.span)),
        Type::Rational => Ok(interpreted(cx, InterpretedFunction::Product, domain, Type::Rational, call.span)),
        Type::Int(factor) => {
            let bounds = [*factor, lengths(&domain.ty)];
            Ok(multiplied(cx, InterpretedFunction::Product, domain, bounds, call.span))
        }
        _ => call.is_undefined_for(cx, &domain),
    }
}

fn has_order(ty: &Type) -> bool {
    !matches!(ty, Type::Set(_)) && !mentions(ty, |part| matches!(part, Type::Opaque(_) | Type::Text))
}

fn sorted(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let domain = call.domain(cx).map(|domain| without_none(cx, domain))?;
    if !has_order(element_type(&domain)) {
        return call.is_undefined_for(cx, &domain);
    }
    let ty = Type::list(element_type(&domain).clone(), capacity(&domain.ty));
    Ok(interpreted(cx, InterpretedFunction::Sorted, domain, ty, call.span))
}

fn approximate(cx: &mut Elaborator, mut call: Call, function: InterpretedFunction) -> Checked<Expr> {
    let [x] = call.arguments(cx)?;
    let x = number(cx, x, function.name())?;
    tabulated(cx, x, |cx, x| {
        let x = cx.ir.convert(x, &Type::Rational);
        interpreted(cx, function, x, Type::Rational, call.span)
    })
}

fn whole(cx: &mut Elaborator, mut call: Call, of_fraction: fn(&mut Elaborator, Expr, Span) -> Expr) -> Checked<Expr> {
    let [x] = call.arguments(cx)?;
    let x = number(cx, x, call.built_in.name)?;
    Ok(if x.ty == Type::Rational { of_fraction(cx, x, call.span) } else { x })
}

fn floor(cx: &mut Elaborator, x: Expr, span: Span) -> Expr {
    cx.ir.scalar(Arithmetic::Quotient, x, code::integer(1, span), span)
}

fn ceil(cx: &mut Elaborator, x: Expr, span: Span) -> Expr {
    let negated = cx.ir.scalar(Arithmetic::Quotient, x, code::integer(-1, span), span);
    cx.ir.scalar(Arithmetic::Subtract, code::integer(0, span), negated, span)
}

fn nearest(cx: &mut Elaborator, x: Expr, span: Span) -> Expr {
    let mut lets = Lets::default();
    let x = cx.ir.share(&mut lets, x);
    let half = cx.ir.scalar(Arithmetic::Divide, code::integer(1, span), code::integer(2, span), span);
    let [below, above] =
        [Arithmetic::Subtract, Arithmetic::Add].map(|it| cx.ir.scalar(it, x.clone(), half.clone(), span));
    let zero = cx.ir.convert(code::integer(0, span), &Type::Rational);
    let is_negative = cx.ir.compare(Comparison::Less, x, zero, span);
    let choice = ExprKind::If(is_negative.into(), ceil(cx, below, span).into(), floor(cx, above, span).into());
    cx.ir.settle(lets.around(code::expr(choice, Type::INT, span)))
}

fn round(cx: &mut Elaborator, mut call: Call) -> Checked<Expr> {
    let span = call.span;
    let actuals = std::mem::take(&mut call.actuals);
    let mut given = cx.arrange("round", &call.built_in.formals(), actuals, span)?.into_iter().flatten();
    let x = number(cx, given.next().ok_or(Unchecked::Reported)?, "round")?;
    let Some(digits) = given.next() else { return Ok(if x.ty == Type::Rational { nearest(cx, x, span) } else { x }) };
    let digits = value_of(cx, digits).and_then(|digits| cx.coerce(digits, &Type::INT))?;
    let mut lets = Lets::default();
    let ten = cx.ir.convert(code::integer(10, span), &Type::Rational);
    let scale = power(cx, ten, digits, span);
    let scale = cx.ir.hold(&mut lets, scale);
    let scaled = cx.ir.scalar(Arithmetic::Multiply, x, scale.clone(), span);
    let scaled = nearest(cx, scaled, span);
    Ok(lets.around(cx.ir.scalar(Arithmetic::Divide, scaled, scale, span)))
}

/// `argmax` or `argmin`. Each value is worked out once, since it may take the solving of a game.
fn best(cx: &mut Elaborator, call: &MakerCall, fold: Fold) -> Checked<Expr> {
    let span = call.span;
    let pairs = values_with_keys(cx, call)?;
    let pair_type = element_type(&pairs).clone();
    let Some([value_type, key_type]) = pair_type.parts() else {
        return cx.error(pairs.span, format!("`{}` of an empty domain", call.name));
    };
    if !has_order(value_type) {
        return cx.error(pairs.span, format!("`{}` needs values with an order, not {}", call.name, shown(value_type)));
    }
    let mut lets = Lets::default();
    let pairs = cx.ir.hold(&mut lets, pairs);
    let each = |cx: &mut Elaborator| {
        let (local, pair) = cx.ir.new_local(&pair_type, span);
        let value = cx.ir.part(pair.clone(), 0, span);
        (Clause::For(local, pairs.clone()), cx.ir.required(value), cx.ir.part(pair, 1, span))
    };
    let (clause, value, _) = each(cx);
    let extreme = cx.ir.fold(fold, comprehension(vec![clause], value, span), value_type.required().clone(), span);
    let extreme = cx.ir.hold(&mut lets, extreme);
    let (clause, value, key) = each(cx);
    let is_best = Clause::If(cx.ir.compare(Comparison::Equal, value, extreme, span));
    let first = cx.ir.fold(Fold::First, comprehension(vec![clause, is_best], key, span), key_type.clone(), span);
    Ok(cx.ir.settle(lets.around(first)))
}

/// A list of pairs: each value, and what it is the value of.
fn values_with_keys(cx: &mut Elaborator, call: &MakerCall) -> Checked<Expr> {
    let (syntax, span) = (call.argument(0)?, call.span);
    let function = call.argument(1).ok();
    // As a comprehension, it may make a game of its variable.
    let written = match (&syntax.kind, function.map(|function| &function.kind)) {
        (K::Comprehension(element, clauses), None) => Some((element, clauses.clone())),
        (_, Some(K::Function(pattern, body))) if matches!(**pattern, ast::Pattern::Name(_)) => {
            Some((body, vec![ast::Clause::For(ast::Pattern::clone(pattern), syntax.clone())]))
        }
        _ => None,
    };
    if let Some((element, clauses)) = written
        && let Some(key) = variables(&clauses, span)
    {
        let pair = ast::Expr::new(K::Tuple(vec![ast::Expr::clone(element), key]), element.span);
        return cx.comprehension(&pair, &clauses, span, call.scope);
    }
    let function = function.map(|function| cx.argument(function, call.scope)).transpose()?;
    let mut lets = Lets::default();
    let domain = cx.domain(syntax, call.scope).map(|domain| cx.ir.hold(&mut lets, domain))?;
    let keys = match &domain.ty {
        _ if function.is_some() => domain.clone(),
        Type::Array(index, _) => cx.every(Type::clone(index), span)?,
        Type::List(_, most) => {
            let length = cx.ir.fold(Fold::Length, domain.clone(), Type::Int(lengths(&domain.ty)), span);
            let last = cx.ir.scalar(Arithmetic::Subtract, length, code::integer(1, span), span);
            let ty = Type::list(Type::int(0, last.ty.interval().map_or(i64::MAX, |last| last.high)), *most);
            code::expr(ExprKind::Range(code::constant(Value::Int(0), &Type::INT, span).into(), last.into()), ty, span)
        }
        _ => return cx.advise(domain.span, "a set has no index", format!("write `{}(e for x in s)`", call.name)),
    };
    let (local, key) = cx.ir.new_local(element_type(&keys), span);
    let value = match function {
        Some(function) => {
            let actual = Actual { name: None, value: Binding::Value(key.clone()), span };
            cx.conditionally(|cx| cx.apply(function, "this", vec![actual], span))?
        }
        None => {
            let ty = element_type(&domain).clone();
            cx.ir.node(ExprKind::Index(domain.into(), key.clone().into()), ty, span)
        }
    };
    let pair = cx.ir.build_tuple(vec![value, key], span);
    Ok(lets.around(comprehension(vec![Clause::For(local, keys)], pair, span)))
}

/// The variable of a comprehension, or the tuple of them if it has several.
fn variables(clauses: &[ast::Clause], span: Span) -> Option<ast::Expr> {
    let patterns =
        clauses.iter().filter_map(|clause| if let ast::Clause::For(it, _) = clause { Some(it) } else { None });
    let names = patterns.flat_map(ast::Pattern::names);
    let mut names: Vec<_> = names.map(|name| ast::Expr::new(K::Name(name.text.clone()), name.span)).collect();
    if names.len() > 1 { Some(ast::Expr::new(K::Tuple(names), span)) } else { names.pop() }
}
