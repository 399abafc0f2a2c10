//! Says where `can_force` holds, and `ensures` of a path formula, and keeps the answers.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::{Formula, FormulaKind, Verdict};
use ludex_game::graph::StateSet;
use ludex_game::{Error, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Arena, Control, DoubtfulGame, PathGame};
use crate::ModelChecker;
use crate::global::{FaultBounds, select};

const MOST_FORMULAS: usize = 1 << 8;

/// By the address of the formula.
#[derive(Default)]
struct ForcingCache(Mutex<FxHashMap<usize, KnownVerdicts>>);

struct KnownVerdicts {
    /// It is held so that its address is not used again.
    _formula: Formula,
    positions: StateSet,
    verdicts: Vec<bool>,
    /// How many positions have been listed for it in all.
    work: usize,
}

/// Who is to force which path formula, if that is what the formula is about.
pub fn forcing_parts(formula: &Formula) -> Option<(Control, &Formula)> {
    match formula.kind() {
        FormulaKind::CanForce(coalition, path) => Some((Control::Coalition(*coalition), path)),
        FormulaKind::Ensures(strategy, path) if path.is_path() => Some((Control::Following(strategy.clone()), path)),
        _ => None,
    }
}

/// The first question lists the plays from its own position. Each later one that is new answers for all the positions
/// that it lists, and once that has been as much work as the whole game, the whole game is solved.
pub fn forced_at(checker: &ModelChecker, whole: &Formula, position: &[u64]) -> Result<bool> {
    let (control, path) = forcing_parts(whole).expect("the caller has looked at the formula");
    if !whole.free_variables().is_empty() {
        return Ok(PathGame::new(checker, control, path, position)?.is_forced());
    }
    let cache = checker.cache::<ForcingCache>();
    let look_up = |known: &KnownVerdicts| Some(known.verdicts[known.positions.find(position)? as usize]);
    let (verdict, work) = cache.0.lock().get(&whole.address()).map_or((None, 0), |it| (look_up(it), it.work));
    if let Some(verdict) = verdict {
        return Ok(verdict);
    }
    let graph = if work == 0 { None } else { checker.graph_within(work)?.filter(|graph| graph.len() <= 2 * work) };
    let roots = [position, graph.map_or(&[], |graph| graph.states())].concat();
    let arena = Arc::new(Arena::explore(checker, control.clone(), &roots)?);
    let answered = if work == 0 { 1 } else { arena.positions().len() };
    let game = DoubtfulGame::new(checker, &arena, path, answered)?;
    let mut formulas = cache.0.lock();
    if formulas.len() == MOST_FORMULAS {
        formulas.clear();
    }
    let known = formulas.entry(whole.address()).or_insert_with(|| KnownVerdicts {
        _formula: whole.clone(),
        positions: StateSet::new(position.len()),
        verdicts: Vec::new(),
        work: 0,
    });
    known.work += arena.positions().len();
    for root in (0..answered).filter(|root| game.verdict(*root) != Verdict::Fault) {
        let (_, is_new) = known.positions.insert(arena.positions().state(root as u32))?;
        known.verdicts.extend(is_new.then(|| game.verdict(root) == Verdict::True));
    }
    let verdict = look_up(known);
    drop(formulas);
    // Among the plays from here alone, the first fault is one that play can reach.
    verdict.map_or_else(|| Ok(PathGame::new(checker, control, path, position)?.is_forced()), Ok)
}

pub fn forced_everywhere(checker: &ModelChecker, whole: &Formula) -> Result<FaultBounds<FixedBitSet>> {
    let (control, path) = forcing_parts(whole).expect("the caller has looked at the formula");
    let graph = checker.graph()?;
    let game =
        DoubtfulGame::new(checker, &Arc::new(Arena::explore(checker, control, graph.states())?), path, graph.len())?;
    let sure = select(graph.len(), |position| game.verdict(position) == Verdict::True);
    Ok(FaultBounds::of(sure, select(graph.len(), |position| game.verdict(position) != Verdict::False)))
}

/// The error for a path formula that is asked about at a position.
pub fn misplaced_path(span: Span) -> Error {
    Diagnostic::error("a path formula is true or false of a play, and not of a position")
        .at(span)
        .note("it belongs in `can_force`, `ensures` or `synthesise`, with no modality in between")
        .note("`can_force([], path)` says that every play satisfies it")
        .into()
}
