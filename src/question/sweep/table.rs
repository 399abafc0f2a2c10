//! The answers of a sweep as a flat table: in text, as fields, as CSV and as a plot.

use std::collections::{BTreeMap, HashMap};

use ludex_session::{Curve, Datum, Notation, Plot, PlotPanel, SweepPlan, spreadsheet};

use crate::question::eval::value;
use crate::report::text::{columns, shown};
use crate::{Error, Report, Result, Value};

/// Text has at most so many columns of answers.
const MAX_SHOWN: usize = 12;

/// A plot leaves out a number of greater size, so that the length of an axis stays finite.
const MAX_PLOTTED: f64 = 1e300;

/// What one answer adds to the table.
#[derive(Default)]
pub struct Lines {
    pub lines: Vec<Vec<Entry>>,
    /// What a reader must know to understand them.
    pub notes: Vec<String>,
}

/// A cell, with its column.
pub struct Entry {
    column: Column,
    value: Value,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Column {
    name: String,
    /// The vertical axis on which it is plotted, if it is.
    axis: Option<String>,
}

impl Entry {
    pub fn new(name: impl Into<String>, value: impl Into<Value>) -> Entry {
        Entry { column: Column { name: name.into(), axis: None }, value: value.into() }
    }

    pub fn plotted_as(mut self, axis: &str) -> Entry {
        self.column.axis = Some(axis.to_owned());
        self
    }

    /// The entries of a field that has a value for each player, such as `payoff alice`.
    pub fn per_player(field: &str, players: &[String], values: impl IntoIterator<Item = Value>) -> Vec<Entry> {
        let entry = |(player, value)| Entry::new(format!("{field} {player}"), value).plotted_as(field);
        players.iter().zip(values).map(entry).collect()
    }
}

impl From<Vec<Entry>> for Lines {
    fn from(line: Vec<Entry>) -> Lines {
        Lines { lines: vec![line], notes: Vec::new() }
    }
}

pub struct SweepTable {
    parameters: Vec<String>,
    /// Games may differ in their players and moves, so these are all that any line has.
    columns: Vec<Column>,
    numbers: HashMap<Column, usize>,
    points: Vec<Point>,
    /// Each with the places that it is about.
    notes: Vec<(String, Vec<String>)>,
}

/// The lines of one game. Each has its cells by the numbers of their columns.
struct Point {
    parameters: Vec<Datum>,
    lines: Vec<BTreeMap<usize, Value>>,
}

impl SweepTable {
    pub fn new(plan: &SweepPlan) -> SweepTable {
        let parameters = plan.axes.iter().map(|axis| axis.name.clone()).collect();
        SweepTable { parameters, columns: Vec::new(), numbers: HashMap::new(), points: Vec::new(), notes: Vec::new() }
    }

    /// Such as `n = 3, cost = 1/2`.
    pub fn place(&self, point: &[&Datum]) -> String {
        self.parameters.iter().zip(point).map(|(name, own)| format!("{name} = {own}")).collect::<Vec<_>>().join(", ")
    }

    pub fn add(&mut self, point: &[&Datum], Lines { lines, notes }: Lines) {
        for note in notes {
            let place = self.place(point);
            match self.notes.iter_mut().find(|(known, _)| *known == note) {
                Some((_, places)) => places.push(place),
                None => self.notes.push((note, vec![place])),
            }
        }
        let mut cell = |Entry { column, value }| {
            let number = self.numbers.entry(column).or_insert_with_key(|column| {
                self.columns.push(column.clone());
                self.columns.len() - 1
            });
            (*number, value)
        };
        let lines = lines.into_iter().map(|line| line.into_iter().map(&mut cell).collect()).collect();
        self.points.push(Point { parameters: point.iter().copied().cloned().collect(), lines });
    }

    /// The numbers of the columns, with those of one axis together, even if some came late.
    fn order(&self) -> Vec<usize> {
        let mut firsts = HashMap::new();
        let ranks = self.columns.iter().enumerate().map(|(number, column)| {
            (column.axis.as_ref().map_or(number, |axis| *firsts.entry(axis).or_insert(number)), number)
        });
        let mut ranks: Vec<_> = ranks.collect();
        ranks.sort_unstable();
        ranks.into_iter().map(|(_, number)| number).collect()
    }

    fn heading(&self, order: &[usize]) -> Vec<String> {
        let is_taken = |name: &String| self.columns.iter().any(|column| column.name == *name);
        let own =
            self.parameters.iter().map(|name| if is_taken(name) { format!("parameter_{name}") } else { name.clone() });
        own.chain(order.iter().map(|&number| self.columns[number].name.clone())).collect()
    }

    /// Each line, with `None` in the columns that it lacks.
    fn cells(&self, order: &[usize]) -> impl Iterator<Item = Vec<Option<Value>>> {
        self.points.iter().flat_map(move |point| {
            point.lines.iter().map(move |line| {
                let parameters = point.parameters.iter().map(|own| Some(scalar(own)));
                parameters.chain(order.iter().map(|number| line.get(number).cloned())).collect()
            })
        })
    }

    pub fn add_fields(&self, report: Report) -> Report {
        let order = &self.order();
        report.field("columns", self.heading(order)).field("table", Value::from_iter(self.cells(order)))
    }

    pub fn text(&self, notation: Notation) -> String {
        let order = self.order();
        let (wanted, left_out) = order.split_at(order.len().min(MAX_SHOWN));
        let written = |cell: Option<Value>| cell.map_or_else(String::new, |cell| shown(cell, notation).to_string());
        let lines = self.cells(wanted).map(|line| line.into_iter().map(written).collect());
        let mut text = columns(&Vec::from_iter(std::iter::once(self.heading(wanted)).chain(lines)));
        if !left_out.is_empty() {
            text += &format!(
                "Note: {} more columns are left out, which `--json` and `-o FILE.csv` give.\n",
                left_out.len()
            );
        }
        text + &self.remarks()
    }

    /// A line for each note.
    pub fn remarks(&self) -> String {
        let remark = |(note, places): &(String, Vec<String>)| match places.len() {
            all if all == self.points.len() => format!("Note: {note}.\n"),
            _ => format!("Note, for {}: {note}.\n", ludex_session::abbreviate(places, "; ")),
        };
        self.notes.iter().map(remark).collect()
    }

    /// Fractions become decimals, since a spreadsheet would take `1/3` for a date.
    pub fn csv(&self) -> String {
        let text = |label: &str| spreadsheet::as_text(label).into_owned();
        let written = |cell: Option<Value>| match cell {
            None | Some(Value::None) => String::new(),
            Some(Value::Integer(whole)) => whole.to_string(),
            Some(Value::Fraction(whole)) if whole.0.denominator().is_one() => whole.to_string(),
            Some(cell) => as_float(&cell).map_or_else(|| text(&cell.to_string()), |number| number.to_string()),
        };
        let order = &self.order();
        let heading = self.heading(order).iter().map(|name| text(name)).collect();
        spreadsheet::write(
            std::iter::once(heading).chain(self.cells(order).map(|line| line.into_iter().map(written).collect())),
        )
    }

    /// The first parameter runs across, and each value of the others has curves of its own.
    pub fn plot(&self, title: &str) -> Result<Plot> {
        let are_numbers = self.points.iter().all(|point| plotted(&scalar(&point.parameters[0])).is_some());
        let mut categories = Vec::new();
        let mut families = Vec::<(String, Vec<(f64, &Point)>)>::new();
        for point in &self.points {
            let first = &point.parameters[0];
            if !are_numbers && categories.last() != Some(&first.to_string()) {
                categories.push(first.to_string());
            }
            let across = plotted(&scalar(first)).filter(|_| are_numbers).unwrap_or(categories.len() as f64 - 1.0);
            let others = self.parameters.iter().zip(&point.parameters).skip(1);
            let suffix: String = others.map(|(name, own)| format!(", {name} = {own}")).collect();
            match families.iter_mut().find(|(known, _)| *known == suffix) {
                Some((_, points)) => points.push((across, point)),
                None => families.push((suffix, vec![(across, point)])),
            }
        }
        families.iter_mut().for_each(|(_, points)| points.sort_by(|a, b| a.0.total_cmp(&b.0)));
        let mut panels = Vec::<PlotPanel>::new();
        for number in self.order() {
            let Column { name, axis: Some(axis) } = &self.columns[number] else { continue };
            for (suffix, points) in &families {
                let curve = Curve { name: format!("{name}{suffix}"), stretches: stretches(points, number) };
                match panels.last_mut() {
                    _ if curve.stretches.is_empty() => {}
                    Some(panel) if panel.up == *axis => panel.curves.push(curve),
                    _ => panels.push(PlotPanel { up: axis.clone(), curves: vec![curve] }),
                }
            }
        }
        if panels.is_empty() {
            return Err(Error::misuse("the answers of this sweep have no numbers to plot"));
        }
        Ok(Plot { title: title.to_owned(), across: self.parameters[0].clone(), categories, panels })
    }
}

/// The points of one column. Where a game has several equilibria, nothing says which continues which, so none is
/// joined.
fn stretches(points: &[(f64, &Point)], column: usize) -> Vec<Vec<[f64; 2]>> {
    let mut stretches = Vec::<Vec<_>>::new();
    let mut is_open = false;
    for (across, point) in points {
        let found = point.lines.iter().filter_map(|line| Some([*across, plotted(line.get(&column)?)?]));
        let found: Vec<_> = found.collect();
        let is_alone = point.lines.len() == 1 && found.len() == 1;
        match stretches.last_mut() {
            Some(last) if is_open && is_alone => last.extend(found),
            _ => stretches.extend(found.into_iter().map(|one| vec![one])),
        }
        is_open = is_alone;
    }
    stretches
}

/// A value for one cell, where a list is text.
pub fn scalar(datum: &Datum) -> Value {
    if let Datum::List(_) = datum { datum.to_string().into() } else { value(datum) }
}

fn as_float(cell: &Value) -> Option<f64> {
    match cell {
        Value::Integer(number) | Value::Fraction(number) => Some(number.to_f64()),
        Value::Decimal(number) | Value::Float(number) => Some(*number),
        _ => None,
    }
}

/// A truth value is plotted as 0 or 1.
fn plotted(cell: &Value) -> Option<f64> {
    if let Value::Bool(truth) = cell {
        Some(f64::from(*truth))
    } else {
        as_float(cell).filter(|it| it.abs() < MAX_PLOTTED)
    }
}
