//! Draws a two-dimensional array as a board: the first index runs to the right, and the second upwards.

use std::collections::{BTreeMap, BTreeSet};

use ludex_session::{Grid, ShownVariable};
use unicode_width::UnicodeWidthStr;

/// The symbols of pieces, by the names of their variables and their own source text.
pub type Symbols = BTreeMap<(String, String), String>;

/// The lines that show a variable: a board if it is one, and otherwise `name = value`.
pub fn show(variable: &ShownVariable, symbols: &Symbols) -> Vec<String> {
    let ShownVariable { name, value, grid } = variable;
    grid.as_ref().map_or_else(|| vec![format!("{name} = {value}")], |grid| draw(name, grid, symbols))
}

fn draw(name: &str, grid: &Grid, symbols: &Symbols) -> Vec<String> {
    let initials = initials(grid);
    let symbol = |column: usize, row: usize| match grid.cell(column, row) {
        "none" | "false" => ".",
        "true" => "#",
        value if let Some(symbol) = symbols.get(&(name.to_owned(), value.to_owned())) => symbol.as_str(),
        value => initials.get(value).copied().unwrap_or(value),
    };
    let mut table: Vec<Vec<&str>> = Vec::new();
    for (row, label) in grid.rows.iter().enumerate().rev() {
        table.push([label.as_str()].into_iter().chain((0..grid.columns.len()).map(|x| symbol(x, row))).collect());
    }
    table.push([""].into_iter().chain(grid.columns.iter().map(String::as_str)).collect());
    let margin = grid.rows.iter().map(|label| label.width()).max().unwrap_or(0) + 1;
    let width = table.iter().flat_map(|line| &line[1..]).map(|cell| cell.width()).max().unwrap_or(0);
    let aligned = |(column, cell): (usize, &&str)| {
        let room = if column == 0 { margin } else { width };
        " ".repeat(room + 1 - cell.width()) + cell
    };
    let key: Vec<_> = initials.iter().map(|(value, initial)| format!("{initial} is {value}")).collect();
    let heading = if key.is_empty() { format!("{name} =") } else { format!("{name} = ({})", key.join(", ")) };
    [heading].into_iter().chain(table.iter().map(|line| line.iter().enumerate().map(aligned).collect())).collect()
}

/// The first letter of each name that a cell can hold, provided that no two are the same.
fn initials(grid: &Grid) -> BTreeMap<&str, &str> {
    let initials: BTreeMap<_, _> =
        grid.names.iter().map(|name| (name.as_str(), &name[..name.ceil_char_boundary(1)])).collect();
    let are_distinct = initials.values().collect::<BTreeSet<_>>().len() == initials.len();
    let are_shorter = initials.iter().any(|(name, initial)| name != initial);
    if are_distinct && are_shorter { initials } else { BTreeMap::new() }
}
