//! Indexes rules by a test such as `when at == 7`, so that a game with very many need not try them all in every state.

use ludex_ir::{Bits, Comparison, Expr, ExprKind, MoveRule, Rules, Slot, VariableId};
use rustc_hash::FxHashMap;

use super::{SizeEstimator, conjuncts, without_widening};

/// Fewer rules than this are all tried.
const MIN_KEYED: usize = 16;

/// The rules of chance, or those of the players, as indices into all rules.
pub struct RuleIndex {
    unkeyed: Vec<usize>,
    /// A variable, and the rules that need it to have each code.
    keyed: Option<(Bits, FxHashMap<u64, Vec<usize>>)>,
}

impl RuleIndex {
    pub fn new(rules: &Rules, chance: bool) -> RuleIndex {
        let members = || (0..rules.moves.len()).filter(move |index| rules.moves[*index].chance == chance);
        let count = members().count();
        let mut sizes = SizeEstimator::default();
        let mut by_variable: FxHashMap<VariableId, FxHashMap<u64, Vec<usize>>> = FxHashMap::default();
        for index in members().filter(|_| count >= MIN_KEYED) {
            for (variable, code) in keys(rules, &rules.moves[index], &mut sizes) {
                by_variable.entry(variable).or_default().entry(code).or_default().push(index);
            }
        }
        let keyed_count = |groups: &FxHashMap<u64, Vec<usize>>| groups.values().map(Vec::len).sum::<usize>();
        let tried =
            |groups: &FxHashMap<u64, Vec<usize>>| count - keyed_count(groups) + keyed_count(groups) / groups.len();
        let best = by_variable.into_iter().min_by_key(|(variable, groups)| (tried(groups), *variable));
        let keyed = best.and_then(|(variable, groups)| match rules.layout.slot(variable) {
            Slot::Scalar(bits) => Some((*bits, groups)),
            _ => None,
        });
        let mut is_keyed = vec![false; rules.moves.len()];
        keyed.iter().flat_map(|(_, groups)| groups.values().flatten()).for_each(|index| is_keyed[*index] = true);
        RuleIndex { unkeyed: members().filter(|index| !is_keyed[*index]).collect(), keyed }
    }

    pub fn is_empty(&self) -> bool {
        self.unkeyed.is_empty() && self.keyed.is_none()
    }

    /// In order, the rules that may have a move or a fault.
    #[inline]
    pub fn candidates(&self, state: &[u64]) -> impl Iterator<Item = usize> {
        let keyed = self.keyed.as_ref().and_then(|(bits, groups)| groups.get(&bits.read(state, 0)));
        let mut lists = [&self.unkeyed[..], keyed.map_or(&[], Vec::as_slice)];
        std::iter::from_fn(move || {
            let second_is_next =
                lists[1].first().is_some_and(|keyed| lists[0].first().is_none_or(|other| keyed < other));
            let [first, second] = &mut lists;
            if second_is_next { second } else { first }.split_off_first().copied()
        })
    }
}

/// Variables, each with the code that the rule's guard needs it to have. Only tests that precede every possible fault
/// count, so that skipping the rule hides none.
fn keys(rules: &Rules, rule: &MoveRule, sizes: &mut SizeEstimator) -> Vec<(VariableId, u64)> {
    let mut keys: Vec<(VariableId, u64)> = Vec::new();
    let mut earlier = rule.by.iter().chain(rule.parameters.iter().map(|parameter| &parameter.domain));
    if earlier.any(|function| sizes.may_fail(&function.body, !rule.chance)) {
        return keys;
    }
    let conditions = rule.guard.iter().flat_map(|guard| conjuncts(&guard.body));
    for condition in conditions.take_while(|condition| !sizes.may_fail(condition, !rule.chance)) {
        keys.extend(key(rules, condition).filter(|(variable, _)| keys.iter().all(|(other, _)| other != variable)));
    }
    keys
}

fn key(rules: &Rules, condition: &Expr) -> Option<(VariableId, u64)> {
    let ExprKind::Compare(Comparison::Equal, a, b) = &condition.kind else { return None };
    let ((ExprKind::Variable(variable), ExprKind::Constant(value))
    | (ExprKind::Constant(value), ExprKind::Variable(variable))) =
        (&without_widening(a).kind, &without_widening(b).kind)
    else {
        return None;
    };
    let Slot::Scalar(_) = rules.layout.slot(*variable) else { return None };
    Some((*variable, rules.variables[variable.0].ty.ordinal(value)?))
}
