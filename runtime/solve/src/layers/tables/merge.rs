//! Keeps a list of tables short, as a log-structured merge tree does, by merging neighbours of like size.

use std::cmp::Ordering;

use ludex_game::{Limits, Result};

use super::table::SortedTable;
use super::writer::TableMaker;

/// Adds a table to a list with the oldest first, and merges the newest ones into tables of up to `most_entries`.
pub(crate) fn push_merging(
    tables: &mut Vec<SortedTable>,
    table: Option<SortedTable>,
    most_entries: u64,
    maker: &mut TableMaker,
    limits: &Limits,
) -> Result<()> {
    tables.extend(table);
    while let [.., older, newer] = &tables[..]
        && older.summary.entries <= 2 * newer.summary.entries
        && older.summary.entries + newer.summary.entries <= most_entries
    {
        let merged = merge(older, newer, maker, limits)?;
        tables.truncate(tables.len() - 2);
        tables.extend(merged);
    }
    Ok(())
}

fn merge(
    older: &SortedTable,
    newer: &SortedTable,
    maker: &mut TableMaker,
    limits: &Limits,
) -> Result<Option<SortedTable>> {
    let (one, another) = (older.summary.layers, newer.summary.layers);
    let mut writer = maker.writer((one.0.min(another.0), one.1.max(another.1)));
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
