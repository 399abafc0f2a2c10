//! `ludex draw`, and the REPL's `:draw`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, Parser, ValueEnum};
use ludex::question::{Draw, View};
use ludex::{Report, Result};

use crate::options::Subject;
use crate::terminal::{Terminal, error};

const EXAMPLES: &str = "\
Examples:
  ludex draw std:kuhn --solve -o kuhn.svg                     A tree, with optimal play in bold
  ludex draw std:tic_tac_toe -o tic_tac_toe.html              A page to walk through
  ludex draw std:tic_tac_toe --depth 1 -o openings.tex        The first moves, as TikZ
  ludex draw std:nim --game 'Nim([2, 2])' --as graph --mark balanced -o nim.dot
  ludex draw std:muddy_children --stages '!someone_is_muddy; !nobody_knows' -o muddy.svg";

/// Draw a game tree, a graph of positions, a matrix or a model
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The file to write. Its suffix chooses the format: .svg, .html, .dot or .tex
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    subject: Subject,
}

/// What follows `:draw`.
#[derive(Parser)]
#[command(name = ":draw", no_binary_name = true, disable_help_flag = true)]
struct Typed {
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// Allowed before the file's name, as on the command line.
    #[arg(short = 'o', long = "output", hide = true)]
    _is_flagged: bool,
    #[command(flatten)]
    style: Style,
}

#[derive(Args)]
struct Style {
    /// The kind of picture [default: whichever suits the game]
    #[arg(long = "as", value_name = "KIND")]
    kind: Option<Kind>,
    /// Stop after this many steps [default: all, or as many as can be read]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// Colour the positions where this holds; may be repeated
    #[arg(long, value_name = "FORMULA")]
    mark: Vec<String>,
    /// Draw this strategy, or list of strategies, in bold; may be repeated
    #[arg(long, value_name = "EXPR")]
    strategy: Vec<String>,
    /// Draw the solver's strategies in bold, and show values
    #[arg(long)]
    solve: bool,
    /// Draw the stages of this update side by side, such as '!f; limit(!g)'
    #[arg(long, value_name = "UPDATE")]
    stages: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Tree,
    Graph,
    Matrix,
    Model,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        self.subject.open(terminal)?.ask(&self.style.question(self.output))
    }
}

/// Reads what follows `:draw`, whose words are quoted as in a shell.
pub fn parse_typed(typed: &str) -> Result<Draw> {
    let words = shlex::split(typed).ok_or_else(|| error("a quotation is not closed"))?;
    let Typed { output, style, .. } = Typed::try_parse_from(words).map_err(|usage| {
        let text = usage.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        error(cause.split_whitespace().collect::<Vec<_>>().join(" "))
            .with_note("`:draw` takes a file, and then --as, --depth, --mark, --strategy, --solve and --stages")
            .with_note("put a formula with spaces in quotes, as in `:draw game.svg --mark 'x > 1'`")
    })?;
    Ok(style.question(output))
}

impl Style {
    fn question(self, output: PathBuf) -> Draw {
        let mut draw = Draw::new(output);
        draw.view = self.kind.map(|kind| match kind {
            Kind::Tree => View::Tree,
            Kind::Graph => View::Graph,
            Kind::Matrix => View::Matrix,
            Kind::Model => View::Model,
        });
        draw.depth = self.depth.map(|depth| depth as usize);
        draw.marks = self.mark;
        draw.strategies = self.strategy;
        draw.solve = self.solve;
        draw.stages = self.stages;
        draw
    }
}
