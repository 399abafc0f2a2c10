//! Turns other tools' labels, which may be empty, repeated or span lines, into distinct names.

use rustc_hash::FxHashMap;

/// Hands out each name once.
#[derive(Default)]
pub struct UniqueNames {
    /// For each name, the last number that was tried after it.
    taken: FxHashMap<String, usize>,
}

impl UniqueNames {
    /// The label on one line and without backquotes, or else `fallback`; with a number after it if it is taken.
    pub fn claim(&mut self, label: &str, fallback: impl FnOnce() -> String) -> String {
        let tidy = on_one_line(label).replace('`', "'");
        let wanted = if tidy.is_empty() { fallback() } else { tidy };
        let mut name = wanted.clone();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(wanted.clone()).or_default();
            *number += 1;
            name = format!("{wanted} ({number})");
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}

/// The words of a label with single spaces between them.
pub fn on_one_line(label: &str) -> String {
    let words = label.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A name for each label. An empty one is named by its place, after the prefix.
pub fn distinct_names(labels: &[String], prefix: &str) -> Vec<String> {
    let mut names = UniqueNames::default();
    labels.iter().zip(1..).map(|(label, place)| names.claim(label, || format!("{prefix}{place}"))).collect()
}
