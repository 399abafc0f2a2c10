//! Builds the text of a formula that is true on the left of a comparison and false on the right.

/// A formula that is longer, or nests deeper, than this could not be read or pasted back.
const MAX_LENGTH: usize = 1 << 20;
pub(crate) const MAX_DEPTH: usize = 400;

pub(crate) const TOO_LARGE: &str = "a formula separates them, but it is too large to print";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SeparatingFormula {
    pub text: String,
    /// Whether it needs brackets as an operand.
    is_loose: bool,
}

impl SeparatingFormula {
    pub fn literal(atom: &str, truth: bool) -> SeparatingFormula {
        SeparatingFormula { text: if truth { atom.to_string() } else { format!("not {atom}") }, is_loose: false }
    }

    /// Joins the formulas that refute each of duplicator's replies to a move on this side: by `and` for the left, where
    /// spoiler shows that something exists, and by `or` for the right. `None` if the result is too long.
    pub fn of_replies(side: usize, mut parts: Vec<SeparatingFormula>) -> Option<SeparatingFormula> {
        parts.sort();
        parts.dedup();
        if parts.len() < 2 {
            return parts.pop().or(Some(SeparatingFormula::literal(["true", "false"][side], true)));
        }
        let text = parts.iter().map(SeparatingFormula::operand).collect::<Vec<_>>().join([" and ", " or "][side]);
        (text.len() <= MAX_LENGTH).then_some(SeparatingFormula { text, is_loose: true })
    }

    pub fn quantified(&self, side: usize, variable: &str) -> SeparatingFormula {
        let text = format!("{} {variable} in all_worlds: {}", ["exists", "forall"][side], self.text);
        SeparatingFormula { text, is_loose: true }
    }

    pub fn modal(&self, side: usize, program: &str) -> SeparatingFormula {
        let (open, close) = [('<', '>'), ('[', ']')][side];
        SeparatingFormula { text: format!("{open}{program}{close} {}", self.operand()), is_loose: false }
    }

    fn operand(&self) -> String {
        if self.is_loose { format!("({})", self.text) } else { self.text.clone() }
    }
}
