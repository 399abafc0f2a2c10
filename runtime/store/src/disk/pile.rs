//! Piles of tables, oldest first, which are kept low by merging tables of like size.

use std::cmp::Ordering;

use ludex_game::{Limits, Result};

use super::table::Table;
use super::writer::Shelf;

/// Adds a table, and merges the top of the pile into tables of up to `most_entries`.
pub(crate) fn add(
    pile: &mut Vec<Table>,
    table: Option<Table>,
    most_entries: u64,
    shelf: &mut Shelf,
    limits: &Limits,
) -> Result<()> {
    pile.extend(table);
    while let [.., older, newer] = &pile[..]
        && older.label.entries <= 2 * newer.label.entries
        && older.label.entries + newer.label.entries <= most_entries
    {
        let merged = merge(older, newer, shelf, limits)?;
        pile.truncate(pile.len() - 2);
        pile.extend(merged);
    }
    Ok(())
}

fn merge(older: &Table, newer: &Table, shelf: &mut Shelf, limits: &Limits) -> Result<Option<Table>> {
    let (one, another) = (older.label.layers, newer.label.layers);
    let mut writer = shelf.writer((one.0.min(another.0), one.1.max(another.1)));
    let (mut older, mut newer) = (older.reader(), newer.reader());
    loop {
        limits.check()?;
        let (order, (key, entries, value)) = match (older.peek()?, newer.peek()?) {
            (None, None) => return writer.finish(),
            (Some(old), None) => (Ordering::Less, old),
            (None, Some(new)) => (Ordering::Greater, new),
            (Some(old), Some(new)) => match old.0.cmp(new.0) {
                Ordering::Less => (Ordering::Less, old),
                order => (order, new),
            },
        };
        writer.push(key, entries, value)?;
        if order.is_le() {
            older.pass();
        }
        if order.is_ge() {
            newer.pass();
        }
    }
}
