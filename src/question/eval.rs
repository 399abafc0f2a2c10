//! The value of an expression, and how the rules are compiled.

use ludex_session::Datum;

use super::sealed::Answer;
use crate::{Number, Report, Result, Session, Value};

/// Gives the `value` of an expression, which must be the same at all the current positions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Eval {
    /// It may use the names of the source and of its game.
    pub expression: String,
}

impl Eval {
    /// Asks for the value of this expression.
    pub fn new(expression: &str) -> Eval {
        Eval { expression: expression.to_owned() }
    }
}

impl Answer for Eval {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        let datum = session.call(|inner| inner.evaluate(&self.expression))?;
        Ok(Report::default().line(&datum).field("value", value(datum)))
    }
}

fn value(datum: Datum) -> Value {
    match datum {
        Datum::None => Value::None,
        Datum::Bool(truth) => truth.into(),
        Datum::Number(whole) if whole.denominator().is_one() => Value::integer(whole),
        Datum::Number(fraction) => Value::Fraction(Number(fraction)),
        Datum::List(elements) => elements.into_iter().map(value).collect(),
        Datum::Declaration(source) | Datum::Other(source) => source.into(),
    }
}

/// Gives an `explanation` of the state's layout, and of which rules became bit masks. It needs the feature `jit`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Explain {
    /// Also show the intermediate code.
    pub ir: bool,
    /// Also show the machine code.
    pub assembly: bool,
}

impl Answer for Explain {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        let text = session.call(|inner| inner.explain(self.ir, self.assembly))?;
        Ok(Report::default().line(text.trim_end()).field("explanation", text))
    }
}
