//! Writes the forcing of a safety or reachability goal as a fixed point, which the checker can decide without listing
//! every position.

use ludex_game::PlayerSet;
use ludex_game::formula::{FixedPoint, Formula, FormulaKind, Program, Temporal, Variable};

/// A formula without path formulas that means `can_force(coalition, path)`, if the path formula is simple enough.
pub fn as_fixed_point(coalition: PlayerSet, path: &Formula) -> Option<Formula> {
    forcing(coalition, path, true)
}

/// The coalition can give the path formula this truth value.
fn forcing(coalition: PlayerSet, path: &Formula, truth: bool) -> Option<Formula> {
    use FormulaKind as Kind;
    let signed = |formula: &Formula| if truth { formula.clone() } else { !formula.clone() };
    let junction = |any: bool, parts: Vec<Formula>| if any == truth { Formula::or(parts) } else { Formula::and(parts) };
    // Play stays where it has no step.
    let next = |then: Formula| {
        let goes_on = Formula::diamond(Program::any(), Formula::constant(true));
        Formula::if_then_else(goes_on, Formula::can_step(coalition, then.clone()), then)
    };
    match path.kind() {
        _ if !path.is_path() => Some(signed(path)),
        Kind::Written(_, inner) => forcing(coalition, inner, truth),
        Kind::Not(inner) => forcing(coalition, inner, !truth),
        Kind::And(parts) | Kind::Or(parts) if parts.iter().filter(|part| part.is_path()).count() == 1 => {
            let parts = parts.iter().map(|part| forcing(coalition, part, truth)).collect::<Option<_>>()?;
            Some(junction(matches!(path.kind(), Kind::Or(_)), parts))
        }
        Kind::Temporal(Temporal::Afterwards(then), _) => forcing(coalition, then, truth).map(next),
        Kind::Temporal(Temporal::Until(meanwhile, goal), _) if !meanwhile.is_path() && !goal.is_path() => {
            let variable = Variable::new("X");
            let later = junction(false, vec![signed(meanwhile), next(Kind::Variable(variable.clone()).into())]);
            let kind = if truth { FixedPoint::Least } else { FixedPoint::Greatest };
            Formula::fixed_point(kind, variable, junction(true, vec![signed(goal), later])).ok()
        }
        _ => None,
    }
}
