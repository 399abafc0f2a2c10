//! The normal form of a game.

use ludex_session::{NormalFormListing, Notation};

use super::fractions;
use super::sealed::Answer;
use crate::report::text::columns;
use crate::{Report, Result, Session, Value};

/// Gives the normal form: each player's `information_sets` and pure `strategies`, and the `payoffs` in each cell.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Matrix {
    /// Leave out the choices that a strategy's own moves rule out.
    pub reduced: bool,
}

impl Answer for Matrix {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        let players = session.players()?;
        let matrix = session.call(|inner| inner.in_use()?.normal_form(self.reduced))?;
        let legends = players.iter().zip(&matrix.information_sets).filter(|(_, sets)| sets.len() > 1);
        let report = legends.fold(Report::default(), |report, (player, sets)| {
            let sets: Vec<_> =
                sets.iter().map(|set| format!("[{}]", set.label.as_deref().unwrap_or("the start"))).collect();
            report.line(format!("{player} chooses at {}", sets.join(" ")))
        });
        let set_names =
            matrix.information_sets.iter().map(|sets| Value::from_iter(sets.iter().map(|set| set.plays.as_str())));
        Ok(report
            .line(tables(&players, &matrix, session.inner.notation()).join("\n").trim_end())
            .field("information_sets", Value::from_iter(set_names))
            .field("strategies", matrix.strategies)
            .field("payoffs", Value::from_iter(matrix.cells.iter().map(|cell| fractions(cell)))))
    }
}

/// The first player picks a row and the second a column. There is a table for each choice of the others.
fn tables(players: &[String], matrix: &NormalFormListing, notation: Notation) -> Vec<String> {
    let no_columns = vec!["payoff".to_owned()];
    let rows = &matrix.strategies[0];
    let heads = matrix.strategies.get(1).unwrap_or(&no_columns);
    let count = matrix.cells.len() / (rows.len() * heads.len());
    let table = |table: usize| {
        let mut stride = count;
        let mut caption = String::new();
        for (player, own) in players.iter().zip(&matrix.strategies).skip(2) {
            stride /= own.len();
            caption += &format!("{player} plays {}\n", own[table / stride % own.len()]);
        }
        let corner = players[..players.len().min(2)].join(" \\ ");
        let mut lines = vec![std::iter::once(corner).chain(heads.iter().cloned()).collect()];
        for (row, name) in rows.iter().enumerate() {
            let cell = |column: usize| {
                let payoffs = &matrix.cells[(row * heads.len() + column) * count + table];
                Vec::from_iter(payoffs.iter().map(|own| notation.number(own))).join(", ")
            };
            lines.push(std::iter::once(name.clone()).chain((0..heads.len()).map(cell)).collect());
        }
        caption + &columns(&lines)
    };
    (0..count).map(table).collect()
}
