//! `ludex eval`.

use std::sync::Arc;

use clap::Args;
use ludex_session::{Datum, Outcome};
use serde_json::Value;

use crate::options::Subject;
use crate::terminal::{Report, Terminal, whole_number};

const EXAMPLES: &str = "\
Examples:
  ludex eval std:nim 'positions(end)'
  ludex eval std:nim pile --after 'take(3, 7)'";

/// Print the value of an expression
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// It may use the names of the source and of its game
    #[arg(value_name = "EXPR", allow_hyphen_values = true, help_heading = None)]
    expression: String,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Outcome<Report> {
        let datum = self.subject.open(terminal)?.evaluate(&self.expression)?;
        Ok(Report::default().line(&datum).field("value", json(datum)))
    }
}

fn json(datum: Datum) -> Value {
    match datum {
        Datum::None => Value::Null,
        Datum::Bool(truth) => truth.into(),
        Datum::Integer(digits) => whole_number(digits),
        Datum::List(elements) => elements.into_iter().map(json).collect(),
        Datum::Declaration(source) | Datum::Other(source) => source.into(),
    }
}
