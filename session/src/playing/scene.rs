//! What a board on a screen needs beyond a person's view: the game's own labels, and the cells that each move changes.
//!
//! Both could give a secret away, so under hidden information nothing here reads the position.

use ludex_diagnostic::FileId;
use ludex_game::{Move, Player, Result};
use ludex_grammar::token::Kind;
use ludex_query::EvaluationPoint;
use ludex_solve::monte_carlo::{Guess, Guesses};

use super::InteractivePlay;
use crate::drawing::plain;
use crate::{Outcome, ShownVariable};

/// Moves are not tried out if their number times that of the cells is above this.
const MOST_TRIED: usize = 1 << 16;

/// A move that a person may make.
pub struct Offer {
    pub made: Move,
    pub source: String,
    pub label: String,
    /// None if the person cannot know them, if there are no boards, or if there is too much to try.
    pub changes: Option<Vec<Change>>,
}

/// What a move would put on one cell of a board.
pub struct Change {
    pub board: String,
    pub column: usize,
    pub row: usize,
    pub value: String,
}

impl InteractivePlay<'_> {
    /// The moves of the person who must choose, in the order of [`InteractivePlay::moves`]. `shown` is their view.
    pub fn offers(&self, player: Player, shown: &[ShownVariable]) -> Outcome<Vec<Offer>> {
        let (seated, moves) = (&self.seated, self.legal_moves(player)?);
        let grids = shown.iter().filter_map(|variable| variable.grid.as_ref());
        let cells: usize = grids.map(|grid| grid.cells.len()).sum();
        let moves_alone = self.explained(seated.game.turn(self.position()))?.actors().count() == 1;
        let may_try = !seated.hides() && moves_alone && (1..=MOST_TRIED).contains(&cells.saturating_mul(moves.len()));
        let offer = |made: Move| {
            seated.in_use.context.limits.check()?;
            let source = seated.rules.write_move(made);
            let label = self.labels.of_move(seated.in_use, &source, self.public_point())?;
            // A rule that fails is reported if the move is really made.
            let changes = may_try.then(|| self.changes(made, shown).ok()).flatten();
            Ok(Offer { made, label: label.unwrap_or_else(|| plain(&source)), source, changes })
        };
        self.explained(moves.into_iter().map(offer).collect())
    }

    /// Chooses one of the [`InteractivePlay::offers`], without the cost of listing them again.
    pub fn accept(&mut self, player: Player, made: Move) {
        self.chosen.push((player, made));
    }

    fn changes(&self, made: Move, before: &[ShownVariable]) -> Result<Vec<Change>> {
        let seated = &self.seated;
        let mut next = self.position().to_vec();
        seated.game.apply(self.position(), &[made], &mut next)?;
        let guesses = Guesses { list: vec![Guess::certain(&*seated.rules, &next)], is_complete: true };
        let mut changes = Vec::new();
        for (old, new) in before.iter().zip(seated.view_of(0, &next, &guesses)?.variables) {
            let (Some(old), Some(grid)) = (&old.grid, &new.grid) else { continue };
            let differing =
                grid.cells.iter().enumerate().filter(|(place, value)| old.cells.get(*place) != Some(*value));
            changes.extend(differing.map(|(place, value)| Change {
                board: new.name.clone(),
                column: place / grid.rows.len(),
                row: place % grid.rows.len(),
                value: value.clone(),
            }));
        }
        Ok(changes)
    }

    /// A value from a person's view, with each element as `show_VARIABLE` calls it. What is unknown keeps its mark.
    pub fn show(&self, variable: &str, written: &str) -> Outcome<String> {
        if let Some(elements) = elements(written) {
            let shown = elements.into_iter().map(|element| self.show(variable, element));
            return Ok(format!("[{}]", shown.collect::<Outcome<Vec<_>>>()?.join(", ")));
        }
        if written == "none" || written.contains('?') || written.contains("...") {
            return Ok(plain(written));
        }
        let symbol = self.labels.of_value(self.seated.in_use, variable, written, self.public_point());
        Ok(self.explained(symbol)?.unwrap_or_else(|| plain(written)))
    }

    fn public_point(&self) -> Option<EvaluationPoint<'_>> {
        if self.seated.hides() { None } else { Some((self.position(), &self.seated.in_use.checker)) }
    }
}

/// The elements of a list that is written as in source.
fn elements(written: &str) -> Option<Vec<&str>> {
    let inner = written.strip_prefix('[')?.strip_suffix(']')?;
    let (mut elements, mut start, mut depth) = (Vec::new(), 0, 0);
    for token in ludex_grammar::tokens(FileId(0), inner) {
        match token.kind {
            Kind::Open(_) => depth += 1,
            Kind::Close(_) => depth -= 1,
            Kind::Comma if depth == 0 => {
                elements.push(inner[start..token.span.bytes().start].trim());
                start = token.span.bytes().end;
            }
            _ => {}
        }
    }
    elements.extend((!inner.is_empty()).then(|| inner[start..].trim()));
    Some(elements)
}
