//! Finds the arguments of `repetitions` in a game's rules, and says how their keys are made.

use std::mem::discriminant;

use rustc_hash::FxHashSet;

use crate::{Callee, Clause, Expr, ExprKind, Fragment, Function, Rules, Turns, VariableId};

/// An expression whose earlier values are counted.
///
/// Its key is its index, then the bits of those of its parts that are whole variables, and then the
/// [`crate::Value::spell`] of each other part. So a board costs a few words and no evaluation.
#[derive(Debug)]
pub struct RecordedTerm {
    pub argument: Callee,
    index: usize,
    /// The index and the mask of each word of the state that holds a part.
    masks: Vec<(usize, u64)>,
    pub computed: Vec<Function>,
}

impl RecordedTerm {
    pub(super) fn all(rules: &Rules) -> Vec<RecordedTerm> {
        let mut terms: Vec<RecordedTerm> = Vec::new();
        for node in Fragment::reachable(rules.code()) {
            if let Fragment::Expr(Expr { kind: ExprKind::Repetitions(argument), .. }) = node
                && !terms.iter().any(|term| term.is_written_as(argument))
            {
                terms.push(RecordedTerm::new(rules, argument, terms.len()));
            }
        }
        terms
    }

    fn new(rules: &Rules, argument: &Callee, index: usize) -> RecordedTerm {
        let mut mask = vec![0; rules.layout.words()];
        let mut include = |variable: VariableId| rules.layout.slot(variable).mark(&mut mask);
        let mut computed = Vec::new();
        let mut entered = FxHashSet::default();
        let mut pending = vec![(argument.function(), &argument.function().body)];
        while let Some((function, part)) = pending.pop() {
            match (&part.kind, &rules.turns) {
                (ExprKind::Variable(variable), _) | (ExprKind::Mover, Turns::Rotating(variable)) => include(*variable),
                (ExprKind::Build(parts), _) => pending.extend(parts.iter().map(|part| (function, part))),
                (ExprKind::Call(callee, arguments), _) if arguments.is_empty() && entered.insert(callee.identity()) => {
                    pending.push((callee.function(), &callee.function().body));
                }
                _ => computed.push(Function { body: part.clone(), ..function.clone() }),
            }
        }
        let masks = mask.into_iter().enumerate().filter(|(_, mask)| *mask != 0).collect();
        RecordedTerm { argument: argument.clone(), index, masks, computed }
    }

    /// Appends the words of a key that come before those of the computed parts.
    #[inline]
    pub fn start_key(&self, state: &[u64], key: &mut Vec<u64>) {
        key.push(self.index as u64);
        key.extend(self.masks.iter().map(|(word, mask)| state[*word] & mask));
    }

    /// Whether a function has the same code, wherever it is written.
    pub(super) fn is_written_as(&self, other: &Callee) -> bool {
        use ExprKind as E;
        let mut entered = FxHashSet::default();
        let mut calls = vec![(&self.argument, other)];
        while let Some((one, other)) = calls.pop() {
            if one.identity() == other.identity() || !entered.insert((one.identity(), other.identity())) {
                continue;
            }
            let nodes = |callee| Fragment::descendants([Fragment::Expr(&Callee::function(callee).body)]);
            for pair in nodes(one).zip(nodes(other)) {
                let (Fragment::Expr(a), Fragment::Expr(b)) = pair else { return false };
                if !is_same_node(a, b) {
                    return false;
                }
                if let (E::Call(a, _), E::Call(b, _)) | (E::Repetitions(a), E::Repetitions(b)) = (&a.kind, &b.kind) {
                    calls.push((a, b));
                }
            }
        }
        true
    }
}

/// Whether two expressions are the same but for their operands, of which they have equally many, and their callees.
fn is_same_node(a: &Expr, b: &Expr) -> bool {
    use ExprKind as E;
    let binding = |clause: &Clause| match clause {
        Clause::For(local, _) | Clause::Let(local, _) => (discriminant(clause), Some(*local)),
        Clause::If(_) => (discriminant(clause), None),
    };
    let is_same_kind = match (&a.kind, &b.kind) {
        (E::Constant(a), E::Constant(b)) => a == b,
        (E::Local(a), E::Local(b)) | (E::Let(a, ..), E::Let(b, ..)) | (E::Reach(_, a, _), E::Reach(_, b, _)) => a == b,
        (E::Variable(a), E::Variable(b)) => a == b,
        (E::Compare(a, ..), E::Compare(b, ..)) => a == b,
        (E::Arithmetic(a, ..), E::Arithmetic(b, ..)) => a == b,
        (E::Sets(a, ..), E::Sets(b, ..)) => a == b,
        (E::Part(_, a), E::Part(_, b)) => a == b,
        (E::Fold(a, _), E::Fold(b, _)) => a == b,
        (E::Interpreted(a, _), E::Interpreted(b, _)) => a == b,
        (E::Comprehension(a, _), E::Comprehension(b, _)) => a.iter().map(binding).eq(b.iter().map(binding)),
        (E::And(a), E::And(b)) | (E::Or(a), E::Or(b)) | (E::Build(a), E::Build(b)) | (E::Call(_, a), E::Call(_, b)) => {
            a.len() == b.len()
        }
        (a, b) => discriminant(a) == discriminant(b),
    };
    is_same_kind && a.ty == b.ty
}
