//! The value of an expression, and how the rules are compiled.

use ludex_session::Datum;

use super::sealed::{Answer, Tabulate};
use super::sweep::table::{Entry, Lines, scalar};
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
        Ok(Report::default().line(datum.written_in(session.inner.notation())).field("value", value(&datum)))
    }
}

impl Tabulate for Eval {
    fn tabulate(&self, session: &mut Session) -> Result<(Report, Lines)> {
        let datum = session.call(|inner| inner.evaluate(&self.expression))?;
        let mut line = Vec::new();
        self.add_entries("value".to_owned(), &datum, &mut line);
        Ok((Report::default().field("value", value(&datum)), line.into()))
    }

    fn source(&self) -> Option<&str> {
        Some(&self.expression)
    }
}

impl Eval {
    /// Each part of a list or a tuple has a column of its own, such as `value[0]`.
    fn add_entries(&self, name: String, datum: &Datum, line: &mut Vec<Entry>) {
        match datum {
            Datum::List(parts) | Datum::Tuple(parts) => parts
                .iter()
                .enumerate()
                .for_each(|(place, part)| self.add_entries(format!("{name}[{place}]"), part, line)),
            _ => line.push(Entry::new(name, scalar(datum)).plotted_as(&self.expression)),
        }
    }
}

pub(super) fn value(datum: &Datum) -> Value {
    match datum {
        Datum::None => Value::None,
        Datum::Bool(truth) => (*truth).into(),
        Datum::Number(whole) if whole.denominator().is_one() => Value::integer(whole.clone()),
        Datum::Number(fraction) => Value::Fraction(Number(fraction.clone())),
        Datum::List(elements) => elements.iter().map(value).collect(),
        Datum::Tuple(_) | Datum::Declaration(_) | Datum::Other(_) => datum.to_string().into(),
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
