//! The named parts of an observation, which lie end to end.

use ludex_diagnostic::Diagnostic;
use ludex_game::Result;

/// The most entries that an observation may have.
pub const MAX_OBSERVATION: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub name: String,
    /// With the last axis fastest.
    pub shape: Vec<usize>,
    pub offset: usize,
}

impl Part {
    pub fn size(&self) -> usize {
        self.shape.iter().fold(1, |size, axis| size.saturating_mul(*axis))
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Parts {
    pub list: Vec<Part>,
    pub size: usize,
}

impl Parts {
    /// Adds a part, unless it is empty, and gives its offset. A name that is taken gets a `_` at its end.
    pub fn add(&mut self, mut name: String, shape: Vec<usize>) -> Result<usize> {
        while self.list.iter().any(|part| part.name == name) {
            name.push('_');
        }
        let part = Part { name, shape: if shape.is_empty() { vec![1] } else { shape }, offset: self.size };
        let offset = part.offset;
        self.size = self.size.saturating_add(part.size());
        if self.size > MAX_OBSERVATION {
            let message = format!("`{}` takes an observation past the limit of {MAX_OBSERVATION} entries", part.name);
            return Err(Diagnostic::limit(message).into());
        }
        self.list.extend((self.size > offset).then_some(part));
        Ok(offset)
    }

    /// Adds other parts with a prefix to their names, and gives the offset of the first.
    pub fn extend(&mut self, prefix: &str, parts: &Parts) -> Result<usize> {
        let offset = self.size;
        for part in &parts.list {
            self.add(format!("{prefix}{}", part.name), part.shape.clone())?;
        }
        Ok(offset)
    }
}
