//! How large a game is.

use ludex_session::Outcome;

use super::Scale;
use super::sealed::{Answer, Tabulate};
use super::sweep::table::{Entry, Lines};
use crate::report::text::per_player;
use crate::{Error, Report, Result, Session, Value};

/// Counts the reachable `positions` of a game, or the worlds of a model. At most one field may be set.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Count {
    /// Count the `plays` of exactly this many steps instead.
    pub depth: Option<u64>,
    /// Count the `histories`, `terminals` and `information_sets` of the tree of plays, and test `perfect_recall`.
    pub tree: bool,
    /// Keep the positions on disk, or share them among processes.
    pub scale: Scale,
}

impl Answer for Count {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        let report = Report::default();
        let placement = self.scale.placement();
        match (self.depth, self.tree, placement.is_given()) {
            (None, false, false) => {
                Ok(report.both("positions", Value::integer(session.call(|inner| inner.in_use()?.count_positions())?)))
            }
            (None, false, true) => {
                Ok(report.both("positions", session.call(|inner| inner.count_positions_at(&placement))?))
            }
            (Some(steps), false, false) => {
                Ok(report.both("plays", Value::integer(session.call(|inner| inner.in_use()?.count_plays(steps))?)))
            }
            (None, true, false) => session.call(|inner| tree(inner.in_use()?)),
            _ => Err(Error::misuse("a count takes just one of `depth`, `tree` and `scale`")),
        }
    }
}

impl Tabulate for Count {
    fn tabulate(&self, session: &mut Session) -> Result<(Report, Lines)> {
        self.scale.refuse_in_sweep()?;
        let (report, players) = (self.answer(session)?, session.players()?);
        let entries = report.fields().iter().flat_map(|(name, value)| match value {
            Value::List(counts) => Entry::per_player(name, &players, counts.clone()),
            Value::Bool(_) => vec![Entry::new(name, value.clone())],
            _ => vec![Entry::new(name, value.clone()).plotted_as("count")],
        });
        let line = Vec::from_iter(entries);
        Ok((report, line.into()))
    }
}

fn tree(game: &ludex_session::GameInUse) -> Outcome<Report> {
    let (size, has_perfect_recall) = game.count_tree()?;
    Ok(Report::default()
        .both("histories", Value::integer(size.histories))
        .both("terminals", Value::integer(size.terminals))
        .row("information sets", per_player(game.players(), &size.information_sets))
        .field("information_sets", size.information_sets.into_iter().map(Value::integer).collect::<Value>())
        .field("perfect_recall", has_perfect_recall)
        .row("perfect recall", if has_perfect_recall { "yes" } else { "no" }))
}
