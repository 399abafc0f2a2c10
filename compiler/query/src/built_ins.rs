//! The built-in operators of formulas and programs, and the queries about chance. Each is one entry.

use std::sync::Arc;

use dashu_int::UBig;
use ludex_check::built_ins::parameters::{ACTION, E, F, P, PROFILE, Parameter, S, Takes, takes};
use ludex_check::built_ins::{BuiltIns, COUNT, FRACTION, QueryEntry, TRUTH};
use ludex_check::quote::{Quote, tosses_a_coin};
use ludex_check::types::PROGRAM;
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::{FormulaKind, ProgramKind, Relation, Update};
use ludex_game::{Rational, Result, Turn};
use ludex_ir::{Expr, Type, Value};

use crate::evaluator::{QueryHost, fault};
use crate::lowering::{Lowered, Operands, invalid, validate};
use crate::sampling::{CoinSampler, SampleProduct};

/// The checker's built-ins and this crate's.
pub fn built_ins() -> BuiltIns {
    BuiltIns::core()
        .with_validator(validate)
        .with_queries("Formulas", FORMULAS)
        .with_queries("Path formulas", crate::paths::PATH_FORMULAS)
        .with_queries("Programs and updates", PROGRAMS)
        .with_queries("Numbers and probabilities", NUMBERS)
}

/// How a built-in is evaluated. The values that come with a quote are its question's arguments.
#[derive(Clone, Copy)]
pub(crate) enum Semantics {
    Formula(LowerTo<FormulaKind>),
    Program(LowerTo<ProgramKind>),
    Update(LowerTo<Update>),
    Number(fn(&QueryHost, &Quote, &[Value], Span) -> Result<Value>),
    /// It gives the chance that the coin is true.
    Coin(fn(CoinSampler, &Quote, &[Value]) -> Result<Rational>),
}

type LowerTo<T> = fn(&mut Operands) -> Lowered<T>;
pub(crate) type Entry = QueryEntry<Semantics>;
type Parameters = &'static [Parameter];

pub(crate) const fn formula(
    name: &'static str,
    parameters: Parameters,
    lower: LowerTo<FormulaKind>,
    doc: &'static str,
) -> Entry {
    Entry::new(name, parameters, TRUTH, Semantics::Formula(lower), doc)
}

const fn program(name: &'static str, parameters: Parameters, lower: LowerTo<ProgramKind>, doc: &'static str) -> Entry {
    Entry::new(name, parameters, |_| PROGRAM, Semantics::Program(lower), doc)
}

const fn update(name: &'static str, parameters: Parameters, lower: LowerTo<Update>, doc: &'static str) -> Entry {
    Entry::new(name, parameters, |_| PROGRAM, Semantics::Update(lower), doc).update()
}

const SAMPLE: Parameter = takes("a", Takes::Sample);
const QUANTITY: Parameter = takes("e", Takes::Quantity);
const WHO: Parameter = takes("who", Takes::Group).or(0);
const GIVEN: Parameter = takes("given", Takes::Sample).or(1);

#[rustfmt::skip]
static FORMULAS: &[Entry] = &[
    formula("ensures", &[S, F], |it| Ok(FormulaKind::Ensures(it.strategy(0)?, it.formula(1)?)),
        "Whether every play that follows `s` ends, and in `f`. If `f` is a path formula, whether every such play satisfies it."),
    formula("keeps", &[S, F], |it| Ok(FormulaKind::Keeps(it.strategy(0)?, it.formula(1)?)),
        "Whether `f` always holds along the plays that follow `s`."),
    formula("uniform", &[S], |it| Ok(FormulaKind::Uniform(it.strategy(0)?)),
        "Whether `s` uses only what its player knows."),
    formula("knows_value", &[P, E], |it| Ok(FormulaKind::KnowsValue(it.player(0)?, Arc::new(it.deferred(1)))),
        "Whether `e` is the same wherever `p` may be."),
    formula("knows_how", &[takes("p", Takes::Group), F],
        |it| Ok(FormulaKind::KnowsHow(it.value(0)?.players(), it.formula(1)?)),
        "Whether `p`, a player or a list of players, has uniform strategies that end in `f` wherever one of them may be."),
];

#[rustfmt::skip]
static PROGRAMS: &[Entry] = &[
    program("best", &[], |_| Ok(ProgramKind::Best), "The moves of backward induction."),
    program("anywhere", &[], |_| Ok(ProgramKind::Relation(Relation::Anywhere)), "Leads to every remaining position."),
    program("alike", &[P], |it| Ok(ProgramKind::Relation(Relation::Alike(it.player(0)?))),
        "Leads to the positions that `p` confuses with this one."),
    program("likelier", &[P], |it| Ok(ProgramKind::Relation(Relation::Likelier(it.player(0)?))),
        "Like `alike`, but only to positions at least as plausible."),
    program("better", &[P], |it| Ok(ProgramKind::Relation(Relation::Better(it.player(0)?))),
        "Leads from an end to the ends that `p` likes at least as much."),
    program("strictly_better", &[P], |it| Ok(ProgramKind::Relation(Relation::StrictlyBetter(it.player(0)?))),
        "Leads from an end to the ends that `p` likes more."),
    program("weighted", &[ACTION, takes("odds", Takes::Quantity)],
        |it| Ok(ProgramKind::Weighted(it.program(0)?, Arc::new(it.deferred(1)))),
        "Gives a strategy's choice its odds."),
    update("tell", &[E], |it| Ok(Update::Tell(Arc::new(it.deferred(0)))), "Announces the value that `e` has here."),
    update("upgrade", &[F, WHO], |it| Ok(Update::Upgrade(it.formula(0)?, it.value(1)?.players())),
        "Makes all `f`-worlds the most plausible for `who`, a player or a list of players."),
    update("suggest", &[F, WHO], |it| Ok(Update::Suggest(it.formula(0)?, it.value(1)?.players())),
        "Makes the most plausible `f`-worlds the most plausible of all, for `who`."),
    update("observe", &[SAMPLE], |it| Ok(Update::Observe(Arc::new(SampleProduct(vec![it.deferred(0)])))),
        "Conditions on a true sample of `a`."),
    update("reward", &[P, QUANTITY], |it| Ok(Update::Reward(it.player(0)?, Arc::new(it.deferred(1)))),
        "Changes the payoff of `p` at each end to the value that `e` has there."),
    update("rationalise", &[P, PROFILE], |it| Ok(Update::Rationalise(it.player(0)?, it.strategies(1)?)),
        "Changes the payoffs of `p` so that the profile is subgame perfect."),
    update("cut", &[takes("moves", Takes::Program)], cut, "Removes any one link, anywhere, that these moves make.")
        .validated(),
    update("limit", &[takes("update", Takes::Program)], limit, "Repeats an update until nothing changes.").validated(),
];

#[rustfmt::skip]
static NUMBERS: &[Entry] = &[
    Entry::new("payoff", &[P], FRACTION, Semantics::Number(payoff), "What `p` is paid at this end."),
    Entry::new("positions", &[F], COUNT, Semantics::Number(positions),
        "How many positions of the whole game satisfy `f`.").of_any_game(),
    Entry::new("prob", &[SAMPLE], FRACTION, Semantics::Number(prob), "The chance that a sample of `a` is true.")
        .linted(lacks_a_coin),
    Entry::new("expectation", &[P, QUANTITY, GIVEN], FRACTION, Semantics::Number(expectation),
        "The mean of the number `e`, as `p` expects it."),
    Entry::new("expect", &[P, takes("b", Takes::Sample), GIVEN], TRUTH, Semantics::Coin(expect),
        "A coin whose bias is `p`'s expectation of `b`.").coin(),
];

fn cut(operands: &mut Operands) -> Lowered<Update> {
    match operands.later_program(0)? {
        moves if moves.is_single_step() && !moves.updates() && !moves.has_dual() => Ok(Update::Cut(moves)),
        _ => invalid(operands.span(0), "`cut` takes one move, perhaps with tests before and after it"),
    }
}

fn limit(operands: &mut Operands) -> Lowered<Update> {
    match operands.later_program(0)? {
        // A dry run takes a program that is only known later for `fail`, which is a test, so tests must pass too.
        update if update.updates() || update.is_test() && update.is_single_step() => Ok(Update::Limit(update)),
        _ => invalid(operands.span(0), "`limit` repeats an update, such as `!f`; other programs repeat by `*`"),
    }
}

fn payoff(host: &QueryHost, quote: &Quote, arguments: &[Value], span: Span) -> Result<Value> {
    let player = host.shared.evaluate(&quote.operands[0], &arguments[1..], host.point)?.int() as usize;
    let (position, oracle) = host.point(span)?;
    let game = oracle.game();
    if game.turn(position)? != Turn::End {
        let error = Diagnostic::error("`payoff` is read at a position that is not an end").at(span);
        return Err(error.note("guard it, as in `end and payoff(p) > 0`").into());
    }
    Ok(ludex_game::Ledger::of(&*game)?.final_payoffs(position)?.swap_remove(player).into())
}

fn positions(host: &QueryHost, quote: &Quote, arguments: &[Value], span: Span) -> Result<Value> {
    let (_, oracle) = host.point(span)?;
    count_as_value(oracle.count(&host.formula_operand(quote, 0, arguments)?)?, quote)
}

/// The value of a call of `positions`, which the type checker has made a fraction wherever one may stand.
pub(crate) fn count_as_value(count: UBig, call: &Quote) -> Result<Value> {
    if call.ty == Type::Rational {
        return Ok(Rational::from(count).into());
    }
    let overflow = || {
        let error = Diagnostic::error(format!("there are {count} such positions, which is too many for an `int`"));
        error.at(call.span).note("`1.0 * positions(...)` is a `rational`, which has no bound")
    };
    Ok(Value::Int(i64::try_from(&count).map_err(|_| overflow())?))
}

fn prob(host: &QueryHost, quote: &Quote, arguments: &[Value], span: Span) -> Result<Value> {
    Ok(CoinSampler { shared: host.shared, point: host.point(span)? }.mean(&quote.operands[0], &arguments[1..])?.into())
}

fn lacks_a_coin(operands: &[Expr]) -> Option<Diagnostic> {
    (!tosses_a_coin(&operands[0])).then(|| {
        Diagnostic::warning("there is no coin in this `prob`, so it is 0 or 1")
            .note("for what a player believes, write `prob(expect(p, f))`")
    })
}

fn expectation(host: &QueryHost, quote: &Quote, arguments: &[Value], span: Span) -> Result<Value> {
    let mean = CoinSampler { shared: host.shared, point: host.point(span)? }.expectation(quote, arguments)?;
    Ok(mean.ok_or_else(|| fault(span, "this expectation is given something impossible"))?.into())
}

fn expect(sampler: CoinSampler, quote: &Quote, arguments: &[Value]) -> Result<Rational> {
    Ok(sampler.expectation(quote, arguments)?.unwrap_or_else(|| {
        let warning = Diagnostic::warning("this expectation is given something impossible, so it is 1").at(quote.span);
        sampler.shared.analyst.iter().for_each(|analyst| analyst.warn(warning.clone()));
        Rational::ONE
    }))
}
