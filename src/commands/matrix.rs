//! `ludex matrix`.

use std::sync::Arc;

use clap::Args;
use ludex_session::{Matrix, Outcome};

use crate::options::Subject;
use crate::terminal::{Report, Terminal, columns};

const EXAMPLES: &str = "\
Examples:
  ludex matrix std:signalling
  ludex matrix std:centipede --game 'Centipede(4)' --reduced";

/// Print the normal form of a game: every pure strategy, with the expected payoffs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Leave out the choices that a strategy's own moves rule out
    #[arg(long)]
    reduced: bool,
    #[command(flatten)]
    subject: Subject,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Outcome<Report> {
        let session = self.subject.open(terminal)?;
        let (players, matrix) = (session.players()?, session.normal_form(self.reduced)?);
        let legends = players.iter().zip(&matrix.information_sets).filter(|(_, sets)| sets.len() > 1);
        let report = legends.fold(Report::default(), |report, (player, sets)| {
            let sets: Vec<_> =
                sets.iter().map(|set| format!("[{}]", if set == "skip" { "the start" } else { set })).collect();
            report.line(format!("{player} chooses at {}", sets.join(" ")))
        });
        Ok(report
            .line(tables(&players, &matrix).join("\n").trim_end())
            .field("information_sets", matrix.information_sets)
            .field("strategies", matrix.strategies)
            .field("payoffs", matrix.cells))
    }
}

/// The first player picks a row and the second a column. There is a table for each choice of the others.
fn tables(players: &[String], matrix: &Matrix) -> Vec<String> {
    let no_columns = vec!["payoff".to_owned()];
    let (rows, heads) = (&matrix.strategies[0], matrix.strategies.get(1).unwrap_or(&no_columns));
    let count = matrix.cells.len() / (rows.len() * heads.len());
    let table = |table: usize| {
        let (mut stride, mut caption) = (count, String::new());
        for (player, own) in players.iter().zip(&matrix.strategies).skip(2) {
            stride /= own.len();
            caption += &format!("{player} plays {}\n", own[table / stride % own.len()]);
        }
        let corner = players[..players.len().min(2)].join(" \\ ");
        let mut lines = vec![std::iter::once(corner).chain(heads.iter().cloned()).collect()];
        for (row, name) in rows.iter().enumerate() {
            let cell = |column: usize| matrix.cells[(row * heads.len() + column) * count + table].join(", ");
            lines.push(std::iter::once(name.clone()).chain((0..heads.len()).map(cell)).collect());
        }
        caption + &columns(&lines)
    };
    (0..count).map(table).collect()
}
