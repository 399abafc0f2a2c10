//! `ludex evolve`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use ludex::question::Evolve;
use ludex::{Report, Result};

use crate::options::Subject;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  ludex evolve std:matrices --game HawkDove --from 0.9,0.1
  ludex evolve std:matrices --game MatchingPennies --from '0.9,0.1; 1/3,2/3' --time 20";

/// Follow replicator dynamics, in which strategies spread as they pay
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shares at the start, such as 0.9,0.1, with `;` between players [default: all equal]
    #[arg(long, value_name = "SHARES", value_parser = parse_shares, allow_hyphen_values = true)]
    from: Option<Shares>,
    /// How long the populations evolve [default: 100]
    #[arg(long, value_name = "T")]
    time: Option<f64>,
    /// Draw a phase portrait: .svg, .html, .dot or .tex
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    subject: Subject,
}

#[derive(Clone)]
struct Shares(Vec<Vec<f64>>);

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        let mut question = Evolve::default();
        question.from = self.from.map(|shares| shares.0).unwrap_or_default();
        question.time = self.time.unwrap_or(question.time);
        question.output = self.output;
        self.subject.open(terminal)?.ask(&question)
    }
}

/// Lists may also be in brackets, as `--json` prints them.
fn parse_shares(text: &str) -> Result<Shares, String> {
    let share = |word: &str| {
        let (above, below) = word.split_once('/').unwrap_or((word, "1"));
        let fraction = above.parse::<f64>().and_then(|above| Ok(above / below.parse::<f64>()?));
        fraction.map_err(|_| format!("`{word}` is no share; write one as 0.25 or 1/4"))
    };
    let lists = text.split([';', ']']).map(|list| {
        let words = list.split(|letter: char| letter.is_whitespace() || ",[".contains(letter));
        words.filter(|word| !word.is_empty()).map(share).collect::<Result<Vec<_>, _>>()
    });
    let lists: Vec<_> = lists.filter(|list| !list.as_ref().is_ok_and(Vec::is_empty)).collect::<Result<_, _>>()?;
    if lists.is_empty() { Err("it has no shares".to_owned()) } else { Ok(Shares(lists)) }
}
