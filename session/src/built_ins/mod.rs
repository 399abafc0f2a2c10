//! The built-ins that analyse a game. Each is one entry in the file of its family, beside the function that evaluates
//! it. A new family is a file, and a line in [`FAMILIES`].

mod analyst;
mod automata;
mod call;
mod deliberation;
mod elsewhere;
mod equilibria;
mod grundy;
mod information;
mod long_run;
mod powers;
mod profiles;
mod repetition;
mod solving;
mod synthesis;
mod worlds;

use std::sync::LazyLock;

pub(crate) use analyst::{Analyses, AnalysesInUse};
use call::{Call, Here, numbers, opaque};
pub(crate) use elsewhere::Foreign;
use ludex_check::built_ins::{BuiltIns, QueryEntry};
use ludex_check::quote::{Operator, Quote, contains};
use ludex_check::{Instance, Query};
use ludex_game::Result;
use ludex_game::formula::Strategy;
use ludex_ir::{Opaque, Type, Value};

use crate::in_use::GameInUse;

static FAMILIES: &[&Family] = &[
    &solving::FAMILY,
    &long_run::FAMILY,
    &grundy::FAMILY,
    &equilibria::FAMILY,
    &profiles::FAMILY,
    &powers::FAMILY,
    &information::FAMILY,
    &deliberation::FAMILY,
    &repetition::FAMILY,
    &worlds::FAMILY,
];

type Evaluate = fn(&Call) -> Result<Value>;

/// A name, its parameters, the type of its result, its evaluation and its documentation.
type Analysis = QueryEntry<Evaluate>;

struct Family {
    /// Its heading in the reference.
    topic: &'static str,
    analyses: &'static [Analysis],
    results: &'static [ResultType],
}

/// A type of value that only analyses make, such as a solution.
struct ResultType {
    ty: Type,
    /// Each is named by an example of its use, and is called with the result as its one argument.
    fields: &'static [Analysis],
    write: fn(&Opaque) -> Option<Result<String>>,
}

/// Every built-in of the language, for the checker, for editors and for help.
pub fn built_ins() -> &'static BuiltIns {
    static TABLE: LazyLock<BuiltIns> = LazyLock::new(|| {
        let table =
            FAMILIES.iter().fold(ludex_query::built_ins(), |table, it| table.with_queries(it.topic, it.analyses));
        result_types().fold(table, |table, result| table.with_fields(&result.ty, result.fields))
    });
    &TABLE
}

/// Whether a query calls any of the analyses here.
pub(crate) fn calls_an_analysis(query: &Query) -> bool {
    let is_analysis =
        |quote: &Quote| matches!(quote.operator, Operator::BuiltIn(it) if it.evaluation::<Evaluate>().is_some());
    contains(&query.callee.function().body, |expr| Quote::of(expr).is_some_and(is_analysis))
}

fn result_types() -> impl Iterator<Item = &'static ResultType> {
    FAMILIES.iter().flat_map(|family| family.results)
}

/// How a game, a strategy or the result of an analysis is printed.
pub(crate) fn write(opaque: &Opaque, ty: &Type, in_use: Option<&GameInUse>) -> Result<String> {
    if let Some(written) = result_types().find_map(|result| (result.write)(opaque)) {
        written
    } else if let Some(foreign) = opaque.0.downcast_ref::<Foreign>() {
        foreign.write(ty)
    } else if let Some(instance) = opaque.0.downcast_ref::<Instance>() {
        Ok(instance.name.clone())
    } else if let Some((strategy, in_use)) = opaque.0.downcast_ref::<Strategy>().zip(in_use) {
        crate::logic::write_strategy(strategy, in_use)
    } else {
        Ok(format!("<{ty}>"))
    }
}
