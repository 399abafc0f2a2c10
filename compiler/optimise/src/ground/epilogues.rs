//! Finds a move's *epilogue*: the costly last part of a step that does not depend on the move's arguments, such as
//! removing captured stones. It is unrolled once and shared by all the move's actions.

use std::sync::Arc;

use ludex_game::Player;
use ludex_ir::{Expr, ExprKind, Fragment, MoveRule, Rules, Statement, StatementKind, Turns, Value};
use rustc_hash::FxHashSet;

use crate::circuit::{Bit, Circuit, Facts};
use crate::symbolic::{Evaluated, Evaluator};

/// A part that takes less work than this stays in each action, where proofs can see what it does.
const MIN_WORK: usize = 2_000;

/// What happens after an action's own writes. Its inputs are the bits of the state after those writes.
#[derive(PartialEq, Eq, Hash)]
pub struct Epilogue {
    /// How many statements of the body come before it.
    pub start: usize,
    pub writes: Vec<(usize, Bit)>,
    pub fault: Bit,
}

/// Runs what follows the body of a player's move.
pub fn finish_step(evaluator: &mut Evaluator, rules: &Rules, player: Player) -> Evaluated<()> {
    if let Some(resolve) = &rules.resolve {
        evaluator.run(resolve, Vec::new())?;
    }
    let Turns::Rotating(variable) = rules.turns else { return Ok(()) };
    let next = (player + 1) % rules.players.members.len();
    evaluator.set_variable(variable, !evaluator.again, Value::Int(next as i64))
}

/// The rule's epilogue, if it has one that is worth sharing. `facts` say that it is the player's turn.
pub fn epilogue(
    circuit: &mut Circuit,
    rules: &Rules,
    rule: &MoveRule,
    player: Player,
    facts: &Facts,
) -> Evaluated<Option<Arc<Epilogue>>> {
    let body = &rule.body.body;
    let before = circuit.work;
    let start = independent_end(body, rule.parameters.len(), &FxHashSet::default());
    let keeps_turn = |node| matches!(node, Fragment::Statement(Statement { kind: StatementKind::Again, .. }));
    if rule.chance
        || rule.requires
        || Fragment::reachable(body[..start].iter().map(Fragment::Statement)).any(keeps_turn)
    {
        return Ok(None);
    }
    // A rule for turns reads the state, which the first part may have changed.
    let facts = if let Turns::Rotating(_) = rules.turns { facts.clone() } else { Facts::default() };
    let mut evaluator = Evaluator::new(circuit, rules, Some(player), facts);
    evaluator.assuming(Bit::TRUE, |evaluator| {
        evaluator.run_part(&rule.body, Vec::new(), start..body.len())?;
        finish_step(evaluator, rules, player)
    })?;
    let fault = evaluator.take_fault();
    let writes = evaluator.written.into_iter().collect();
    let is_costly = circuit.work - before >= MIN_WORK && start > 0;
    Ok(is_costly.then(|| Arc::new(Epilogue { start, writes, fault: circuit.unless_impossible(fault) })))
}

/// Where the longest run of last statements starts that shares no local with the parameters or the statements before,
/// apart from those in `ignored`.
pub fn independent_end(body: &[Statement], parameters: usize, ignored: &FxHashSet<usize>) -> usize {
    let mentions: Vec<FxHashSet<usize>> = body.iter().map(|statement| &locals_in(statement) - ignored).collect();
    let mut earlier: FxHashSet<usize> = (0..parameters).collect();
    for start in 0..body.len() {
        if mentions[start..].iter().all(|later| later.is_disjoint(&earlier)) {
            return start;
        }
        earlier.extend(&mentions[start]);
    }
    body.len()
}

fn locals_in(statement: &Statement) -> FxHashSet<usize> {
    let locals = Fragment::descendants([Fragment::Statement(statement)]).filter_map(|node| match node {
        Fragment::Expr(Expr { kind: ExprKind::Local(local), .. }) => Some(local.0),
        _ => None,
    });
    locals.collect()
}
