//! Tells a user which rules and terms the general tier sweeps, and why the others stay loops.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_game::{Limits, Result};
use ludex_ir::Rules;
use ludex_optimise::Refusal;
use ludex_optimise::sweep::Board;

use crate::module::Capture;
use crate::run::Routines;
use crate::stack::with_room_to_compile;

/// What became of each rule and of each loop over a board on the general tier, and the texts that `capture` asks for.
pub fn explain_loops(
    rules: &Arc<Rules>,
    capture: Capture,
    place: &dyn Fn(Span) -> Option<String>,
) -> Result<Vec<String>> {
    with_room_to_compile(|| describe(&Routines::new(rules.clone(), Limits::default()), capture, place))
}

fn describe(routines: &Routines, capture: Capture, place: &dyn Fn(Span) -> Option<String>) -> Result<Vec<String>> {
    let rules = &routines.rules;
    let at = |span| place(span).map(|place| format!(" (at {place})")).unwrap_or_default();
    let why = |refusal: &Refusal| format!("{}{}", refusal.reason, at(refusal.span));
    let mut lines = Vec::new();
    for template in routines.templates() {
        let outcome = match template.sweep(rules) {
            None => continue,
            Some(Err(refusal)) => format!("a loop over its arguments, since {}", why(refusal)),
            Some(Ok(moves)) if moves.tail.is_some() => {
                "too many moves for one sweep, so playouts draw its first arguments from a sweep and try the others"
                    .to_string()
            }
            Some(Ok(moves)) => {
                let require = match &moves.hazard {
                    _ if !template.rule(rules).requires => String::new(),
                    Ok(_) if routines.can_draw() => "; playouts test `require` only on the move drawn".to_string(),
                    Ok(_) => "; `require` is tested on every move".to_string(),
                    Err(refusal) => format!("; `require` is tested on every move, since {}", why(refusal)),
                };
                format!("guards for all cells at once, in about {} operations{require}", moves.sweep.cost())
            }
        };
        lines.push(format!("  move {}: {outcome}", template.rule(rules).name));
    }
    if lines.is_empty() && Board::all(rules).is_empty() && !capture.ir && !capture.assembly {
        return Ok(lines);
    }
    let (listing, mut notes) = routines.listing(capture)?;
    notes.retain(|(_, outcome)| !outcome.as_ref().is_err_and(Refusal::has_no_board));
    // A term may be offered in several ways. It is a loop only if all of them failed.
    notes.sort_by_key(|(span, outcome)| (span.file.0, span.bytes().start, outcome.is_err()));
    notes.dedup_by_key(|(span, _)| (span.file.0, span.bytes().start));
    for (span, outcome) in notes {
        lines.push(match outcome {
            Ok(cost) => format!("  term{}: all cells at once, in about {cost} operations", at(span)),
            Err(refusal) if refusal.span == span => format!("  term{}: a loop, since {}", at(span), refusal.reason),
            Err(refusal) => format!("  term{}: a loop, since {}", at(span), why(&refusal)),
        });
    }
    if !lines.is_empty() {
        lines.splice(..0, [String::new(), "Within the loops:".to_string()]);
    }
    if capture.ir || capture.assembly {
        lines.extend([String::new(), listing]);
    }
    Ok(lines)
}
