//! Finds the variables that have no bearing on whether a move's body meets a false `require`.

use ludex_ir::{Expr, ExprKind, Fragment, Rules, StatementKind, VariableId};

/// For each variable, whether the bodies of moves read it only to assign to such variables, as with a count of moves.
pub fn irrelevant_to_legality(rules: &Rules) -> Vec<bool> {
    let bodies = rules.moves.iter().filter(|rule| rule.requires).flat_map(|rule| Fragment::block(&rule.body.body));
    let mut wanted = Vec::new();
    let mut assigned = vec![Vec::new(); rules.variables.len()];
    for node in Fragment::reachable(bodies) {
        let Fragment::Statement(statement) = node else { continue };
        let mut children = Vec::new();
        node.children(&mut children);
        children.retain(|child| matches!(child, Fragment::Expr(_)));
        match assigned_variable(&statement.kind) {
            Some(variable) => assigned[variable.0].extend(children),
            None => wanted.extend(children),
        }
    }
    let mut is_irrelevant = vec![true; rules.variables.len()];
    while !wanted.is_empty() {
        for node in Fragment::reachable(std::mem::take(&mut wanted)) {
            if let Fragment::Expr(Expr { kind: ExprKind::Variable(variable), .. }) = node {
                is_irrelevant[variable.0] = false;
                wanted.append(&mut assigned[variable.0]);
            }
        }
    }
    is_irrelevant
}

pub fn assigned_variable(statement: &StatementKind) -> Option<VariableId> {
    let StatementKind::Assign(place, _) = statement else { return None };
    if let ExprKind::Variable(variable) = place.root().kind { Some(variable) } else { None }
}
