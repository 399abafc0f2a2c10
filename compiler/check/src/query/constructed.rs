//! Evaluates what only constructed games have: moves that are known by their spelling, and the leaves of a claim.

use std::sync::Arc;

use ludex_game::constructed::{BOARDS, Spellings, split_move};
use ludex_game::formula::{Oracle, Pattern, Program};
use ludex_game::{Move, Result};
use ludex_ir::{Local, Value};

use super::lowering::Lowering;
use super::{Deferred, Evaluator, Place};
use crate::Leaf;

/// What a script says of a spelled move.
pub(crate) struct Shape {
    pub spellings: Arc<Spellings>,
    /// The sides of `parallel` that it is made on, outermost first. It may lie deeper still.
    pub boards: Vec<&'static str>,
    /// As it is written in source. Without one, any move on those sides fits.
    pub name: Option<String>,
    /// Which of its arguments are given.
    pub places: Vec<usize>,
}

impl Shape {
    pub fn only_move(&self, arguments: &[String]) -> Move {
        let name = self.name.clone().unwrap_or_default();
        let text = if arguments.is_empty() { name } else { format!("{name}({})", arguments.join(", ")) };
        self.spellings.number(&self.boards.iter().rfold(text, |text, board| format!("{board}({text})")))
    }

    /// The arguments of a move that has this name and lies on these sides.
    fn arguments<'t>(&self, text: &'t str) -> Option<Vec<&'t str>> {
        let ((mut name, mut arguments), mut boards) = (split_move(text), Vec::new());
        while let (true, &[inner]) = (BOARDS.contains(&name), &arguments[..]) {
            boards.push(name);
            (name, arguments) = split_move(inner);
        }
        (boards.starts_with(&self.boards) && self.name.as_ref().is_none_or(|own| own == name)).then_some(arguments)
    }
}

pub(super) struct SpelledStep {
    pub shape: Arc<Shape>,
    /// One for each of the shape's places.
    pub arguments: Vec<Deferred>,
}

impl Pattern for SpelledStep {
    fn select(&self, position: &[u64], moves: &[Move], oracle: &dyn Oracle, fits: &mut [bool]) -> Result<()> {
        // The arguments may have a value only where such a move is on offer.
        let mut wanted: Option<Vec<String>> = None;
        for (legal, fits) in moves.iter().zip(fits) {
            let text = self.shape.spellings.text(*legal);
            let arguments = self.shape.arguments(&text);
            if arguments.is_some() && wanted.is_none() {
                let write = |argument: &Deferred| Ok(argument.at((position, oracle))?.write(&argument.expr.ty));
                wanted = Some(self.arguments.iter().map(write).collect::<Result<_>>()?);
            }
            let mut given = self.shape.places.iter().zip(wanted.iter().flatten());
            *fits = arguments.is_some_and(|all| given.all(|(place, wanted)| all.get(*place) == Some(&wanted.as_str())));
        }
        Ok(())
    }
}

/// The values of the variables that play has bound, innermost last.
pub type Assignment = [(Local, Value)];

fn arguments(leaf: &Leaf, assignment: &Assignment) -> Vec<Value> {
    let value = |variable: &Local| assignment.iter().rfind(|(bound, _)| bound == variable).map(|(_, it)| it.clone());
    leaf.variables.iter().map(|variable| value(variable).unwrap_or(Value::None)).collect()
}

impl Evaluator {
    pub fn leaf_value(&self, leaf: &Leaf, assignment: &Assignment, place: Option<Place>) -> Result<Value> {
        self.0.0.evaluate(&leaf.callee.function().body, &arguments(leaf, assignment), place)
    }

    pub fn leaf_program(&self, leaf: &Leaf, assignment: &Assignment, place: Place) -> Result<Program> {
        let span = leaf.callee.function().span;
        Ok(Lowering::new(&self.0.0, Some(place)).enter(&leaf.callee, arguments(leaf, assignment), span)?)
    }
}
