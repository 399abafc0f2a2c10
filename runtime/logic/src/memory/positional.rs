//! Says what an automaton does at a position, for whatever looks at positions alone, as `assume` and `draw` do.
//!
//! That has an answer if the automaton does the same after all the plays from the start to the position, as in a tree.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Automaton, Oracle, Strategy};
use ludex_game::graph::Position;
use ludex_game::{Move, Rational, Result};
use parking_lot::Mutex;

use super::Memories;
use crate::ModelChecker;

#[derive(Default)]
struct Surveys(Mutex<Vec<Arc<Survey>>>);

/// The memories that an automaton can have at each position.
struct Survey {
    memories: Memories,
    lifted: Strategy,
    /// The positions of the game with memories, sorted by their states, so that those of one position are neighbours.
    sorted: Vec<Position>,
}

pub(crate) fn offers_by_position(
    checker: &ModelChecker,
    strategy: &Strategy,
    automaton: &Arc<dyn Automaton>,
    position: &[u64],
) -> Result<Vec<(Move, Rational)>> {
    let Survey { memories, lifted, sorted } = &*survey(checker, strategy, automaton)?;
    let graph = memories.checker.graph()?;
    let first = sorted.partition_point(|at| graph.state(*at) < position);
    let mut agreed = None;
    for state in sorted[first..].iter().map(|at| graph.state(*at)).take_while(|state| state.starts_with(position)) {
        let mut offers = Vec::new();
        memories.checker.offers(lifted, state, &mut offers).map_err(|error| memories.forget(error))?;
        if *agreed.get_or_insert_with(|| offers.clone()) != offers {
            let message = format!("what `{}` does at a position depends on the play that led there", strategy.name);
            let note = "`assume`, `draw`, updates and the `do` of another automaton go by the position alone";
            return Err(Diagnostic::error(message).note(note).into());
        }
    }
    Ok(agreed.unwrap_or_default())
}

fn survey(checker: &ModelChecker, strategy: &Strategy, automaton: &Arc<dyn Automaton>) -> Result<Arc<Survey>> {
    let surveys = checker.cache::<Surveys>();
    if let Some(known) = surveys.0.lock().iter().find(|survey| Arc::ptr_eq(&survey.memories.automata[0], automaton)) {
        return Ok(known.clone());
    }
    let (memories, lifted) = Memories::after(checker, |lifter| lifter.strategy(strategy));
    let graph = memories.checker.graph().map_err(|error| memories.forget(error))?;
    let mut sorted: Vec<_> = graph.positions().collect();
    sorted.sort_unstable_by_key(|position| graph.state(*position));
    Ok(surveys.0.lock().push_mut(Arc::new(Survey { memories, lifted, sorted })).clone())
}
