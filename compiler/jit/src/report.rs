//! Tells a user which rules and terms the general tier sweeps, and why the others stay loops.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_game::{Limits, Result};
use ludex_ir::Rules;
use ludex_optimise::Refusal;
use ludex_optimise::sweep::{Board, Tail};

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
        let rule = template.rule(rules);
        let mut findings = Vec::new();
        match (template.sweep(rules), template.tail(rules)) {
            (Some(Ok(moves)), None) => {
                findings.push(format!("guards for all cells at once, in about {} operations", moves.sweep.cost()));
            }
            (Some(Ok(_)), Some(Tail { conjuncts, cause: Some(cause), .. })) => {
                let part = if *conjuncts == 0 { "its guard" } else { "the rest of its guard" };
                findings.push(format!("{part} is tested move by move, since {}", why(cause)));
            }
            (Some(Err(refusal)), _) => findings.push(format!("a loop over its arguments, since {}", why(refusal))),
            _ => {}
        }
        if routines.can_draw() && !rule.chance {
            let deferred = match (template.tail(rules).is_some(), rule.requires) {
                (true, true) => Some("the guard and `require`"),
                (true, false) => Some("the guard"),
                (false, requires) => requires.then_some("`require`"),
            };
            findings.extend(deferred.map(|part| format!("playouts test {part} only on the move drawn")));
        }
        findings.extend(rule.requires.then(|| template.with_doubts(rules)).flatten().map(|doubts| match doubts {
            Ok(_) => "searches skip `require` where a move cannot affect it".to_string(),
            Err(refusal) => format!("searches test `require` on every move, since {}", why(refusal)),
        }));
        lines.extend((!findings.is_empty()).then(|| format!("  move {}: {}", rule.name, findings.join("\n    "))));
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
