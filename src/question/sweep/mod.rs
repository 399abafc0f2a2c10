//! One question, asked of a game for each value of its parameters.

pub(super) mod table;

use std::path::PathBuf;

use ludex_session::{Datum, PictureFormat, SweepPlan};

use self::table::SweepTable;
use super::eval::value;
use super::sealed::{Answer, Tabulate};
use crate::{Error, Report, Result, Session, Value};

/// A question that a [`Sweep`] can ask: [`Solve`](super::Solve), [`Nash`](super::Nash), [`Count`](super::Count) or
/// [`Eval`](super::Eval).
pub trait Sweepable: Tabulate {}

impl<T: Tabulate> Sweepable for T {}

/// Asks a question for each value of a parameter. The game in use stays as it is.
///
/// It gives `rows`: a record for each value, with the parameter and then the question's fields. A parameter that has
/// the name of such a field is called `parameter_NAME`. It also gives the same as a flat `table`, whose lines are lists
/// of cells under the names in `columns`. That has a line for each equilibrium, and a column for each player's payoff.
///
/// If the question fails for some value, the rows before it are in [`Error::partial`].
///
/// ```
/// use ludex::question::{Count, Sweep};
///
/// let mut sweep = Sweep::new(Count::default(), "n", "1..=2");
/// sweep.game = Some("Nim([n])".to_owned());
/// let report = ludex::Session::open("std:nim")?.ask(&sweep)?;
/// assert_eq!(report.to_string(), "n  positions\n1  2\n2  4\n");
/// # Ok::<(), ludex::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep<Q> {
    /// What is asked of each game.
    pub question: Q,
    /// Each name with its values, such as `1..=9`, `0..=1 by 0.1` or `1/2, 2, 5`. Several give every combination.
    ///
    /// A name is a parameter of the game, or a variable that `game`, `after` or the question mentions.
    pub parameters: Vec<(String, String)>,
    /// Such as `Auction(values = 5)` or `Nim([n, 2])`. The default is the last game that was declared.
    pub game: Option<String>,
    /// A program to play in each game before the question is asked.
    pub after: Option<String>,
    /// A file for the table or a plot. Its suffix chooses the format: `.csv`, `.svg`, `.html`, `.dot` or `.tex`.
    pub output: Option<PathBuf>,
}

impl<Q: Sweepable> Sweep<Q> {
    /// Sweeps one parameter.
    pub fn new(question: Q, name: &str, values: &str) -> Sweep<Q> {
        let parameters = vec![(name.to_owned(), values.to_owned())];
        Sweep { question, parameters, game: None, after: None, output: None }
    }
}

enum Output {
    Table,
    Plot(PictureFormat),
}

fn output_format(suffix: &str) -> Option<Output> {
    if suffix.eq_ignore_ascii_case("csv") {
        Some(Output::Table)
    } else {
        PictureFormat::of_suffix(suffix).map(Output::Plot)
    }
}

impl<Q: Sweepable> Answer for Sweep<Q> {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        if self.parameters.is_empty() {
            return Err(Error::misuse("a sweep needs a parameter"));
        }
        let format_of = |output| session.format_of(output, output_format, ".csv, .svg, .html, .dot or .tex");
        let format = self.output.as_deref().map(format_of).transpose()?;
        let texts: Vec<_> = self.after.as_deref().into_iter().chain(self.question.source()).collect();
        let (plan, table, rows, outcome) = session.as_one_call(|session| {
            let plan = session.call(|inner| inner.plan_sweep(self.game.as_deref(), &self.parameters, &texts))?;
            let (mut table, mut rows) = (SweepTable::new(&plan), Vec::new());
            let outcome = self.ask_each(session, &plan, &mut table, &mut rows);
            Ok((plan, table, rows, outcome))
        })?;
        let (is_empty, notation) = (rows.is_empty(), session.inner.notation());
        let fields = |report: Report| table.add_fields(report.field("rows", rows));
        let shown = || Report::default().verbatim(&table.text(notation));
        match (outcome, self.output.as_ref().zip(format)) {
            (Err(error), _) => Err(if is_empty { error } else { error.with_partial(fields(shown())) }),
            (Ok(()), None) => Ok(fields(shown())),
            (Ok(()), Some((output, format))) => {
                let text = match format {
                    Output::Table => Ok(table.csv()),
                    Output::Plot(format) => table.plot(&plan.game).map(|plot| format.write_plot(&plot)),
                };
                // The work may have been long, so the table is shown if it cannot be saved.
                match text.and_then(|text| session.save(output, &text)) {
                    Ok(saved) => Ok(fields(saved.verbatim(&table.remarks()))),
                    Err(error) => Err(error.with_partial(fields(shown()))),
                }
            }
        }
    }
}

impl<Q: Sweepable> Sweep<Q> {
    fn ask_each(
        &self,
        session: &mut Session,
        plan: &SweepPlan,
        table: &mut SweepTable,
        rows: &mut Vec<Value>,
    ) -> Result<()> {
        let bookmark = session.inner.bookmark();
        let progress = session.resources.host.begin("sweeping", "games", Some(plan.points().len() as u64));
        let outcome = plan.points().try_for_each(|point| {
            let mut ask = || {
                session.call(|inner| inner.use_point(&bookmark, plan, &point))?;
                self.after.iter().filter(|after| !after.trim().is_empty()).try_for_each(|after| session.play(after))?;
                self.question.tabulate(session)
            };
            let (report, lines) =
                ask().map_err(|error| error.in_case(format!("in the sweep, at {}", table.place(&point))))?;
            rows.push(row(plan, &point, &report));
            table.add(&point, lines);
            progress.as_ref().inspect(|progress| progress(1));
            Ok(())
        });
        session.inner.return_to(bookmark);
        outcome
    }
}

fn row(plan: &SweepPlan, point: &[&Datum], report: &Report) -> Value {
    let key = |name: &String| if report.get(name).is_some() { format!("parameter_{name}") } else { name.clone() };
    let parameters = plan.axes.iter().zip(point).map(|(axis, own)| (key(&axis.name), value(own)));
    Value::Record(parameters.chain(report.fields().iter().cloned()).collect())
}
