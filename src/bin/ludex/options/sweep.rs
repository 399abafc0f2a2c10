//! The flags that ask a command's question for each value of a parameter.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use ludex::question::{Question, Sweep, Sweepable};
use ludex::{Report, Result};

use crate::options::Subject;
use crate::terminal::Terminal;

#[derive(Args)]
#[command(next_help_heading = "Comparing games")]
pub struct SweepFlags {
    /// Give a row for each value of a parameter, such as n=1..=9, 'p=0..=1 by 0.1' or cost=1/2,2,5; repeat it for more
    #[arg(long, value_name = "NAME=VALUES", value_parser = parse_sweep)]
    sweep: Vec<(String, String)>,
    /// Write the sweep as a table or a plot: .csv, .svg, .html, .dot or .tex
    #[arg(short, long, value_name = "OUT", requires = "sweep")]
    output: Option<PathBuf>,
}

impl SweepFlags {
    pub fn ask(
        self,
        question: impl Question + Sweepable,
        subject: &Subject,
        terminal: &Arc<Terminal>,
    ) -> Result<Report> {
        let Some((name, values)) = self.sweep.first() else { return subject.open(terminal)?.ask(&question) };
        let mut sweep = Sweep::new(question, name, values);
        sweep.parameters = self.sweep;
        sweep.game = subject.start.game.clone();
        sweep.after = subject.start.after.clone();
        sweep.output = self.output;
        subject.declare(terminal)?.ask(&sweep)
    }
}

fn parse_sweep(text: &str) -> Result<(String, String), &'static str> {
    let (name, values) = text.split_once('=').unwrap_or_default();
    let name = name.trim().trim_matches('`');
    if name.is_empty() || name.ends_with('.') || values.trim().is_empty() {
        return Err("expected a name and its values, such as n=1..=9");
    }
    Ok((name.to_owned(), values.to_owned()))
}
