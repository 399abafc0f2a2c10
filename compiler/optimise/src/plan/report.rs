//! Describes what each rule was compiled to, for `ludex explain`.

use std::collections::BTreeSet;

use ludex_ir::Rules;

use super::{ActionGroup, Plan};
use crate::{WordId, WordOperation};

type Test = fn(&WordOperation) -> bool;

/// A rule's name, and what it was compiled to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleReport {
    pub rule: String,
    pub outcome: String,
}

impl Plan {
    /// Each figure is for the player whose code is longest.
    pub fn report(&self, rules: &Rules) -> Vec<RuleReport> {
        let moves = rules.moves.iter().enumerate().map(|(index, rule)| {
            let accounts = self.groups().filter_map(|group| self.describe_rule(rules, group, index));
            let outcome = accounts.max().map_or_else(|| "never legal".to_string(), |(_, account)| account);
            RuleReport { rule: format!("move {}", rule.name), outcome }
        });
        let tests = self.variants.iter().map(|variant| {
            let by_action = variant.groups.iter().find_map(|group| group.ends.clone());
            by_action.unwrap_or_else(|| vec![variant.next.map_or(variant.over, |(_, over)| over)])
        });
        let outcome = match tests.max_by_key(|test| self.words.cost(test.iter().copied())) {
            Some(test) if test.iter().any(|word| self.words.value(*word).is_none()) => self.describe(&test),
            _ => "no test; the game ends when the masks of legal moves are empty".to_string(),
        };
        let payoffs = self.variants.iter().map(|variant| &variant.ending.payoffs).filter(|_| self.has_payoffs);
        let payoffs = payoffs.max_by_key(|payoffs| self.words.cost(payoffs.iter().copied()));
        let payoff = payoffs.map(|payoffs| RuleReport { rule: "payoff".to_string(), outcome: self.describe(payoffs) });
        moves.chain([RuleReport { rule: "end and win".to_string(), outcome }]).chain(payoff).collect()
    }

    /// The cost and description of one rule's actions in a group, if it has any there.
    fn describe_rule(&self, rules: &Rules, group: &ActionGroup, rule: usize) -> Option<(usize, String)> {
        let rows = self.rows[group.first_row..][..64 * group.masks.len()].iter().enumerate();
        let rows: Vec<usize> =
            rows.filter_map(|(row, action)| (rules.rule_index((*action)?.1) == rule).then_some(row)).collect();
        let masks: BTreeSet<WordId> = rows.iter().map(|row| group.masks[row / 64]).collect();
        let mut effect = group.predicates.concat();
        for effects in [&group.effects, &group.epilogues] {
            let effects = rows.iter().map(|row| &effects.distinct[effects.of_row[*row] as usize]);
            effect.extend(effects.max_by_key(|effect| self.words.cost(effect.roots()))?.roots());
        }
        let effect = match self.words.cost(effect.iter().copied()) {
            0 => "constant masks".to_string(),
            _ => format!("up to {}", self.describe(&effect)),
        };
        let masks = Vec::from_iter(masks);
        let actions = counted(rows.len(), "action");
        let guards = self.describe(&masks);
        let account = format!("{actions} in {}; guards: {guards}; effects: {effect}", counted(masks.len(), "mask"));
        Some((self.words.cost(masks), account))
    }

    fn describe(&self, roots: &[WordId]) -> String {
        let nodes = self.words.needed(roots.iter().copied());
        let kinds: [(&str, Test); 4] = [
            ("flood", |node| matches!(node, WordOperation::Flooded(_, 0))),
            ("bit count", |node| matches!(node, WordOperation::CountOnes(_))),
            ("table lookup", |node| matches!(node, WordOperation::Lookup(..))),
            ("separate test", |node| matches!(node, WordOperation::Select(..))),
        ];
        let counts = kinds.map(|(name, is_one)| (nodes.iter().filter(|node| is_one(node)).count(), name));
        let notable: Vec<String> =
            counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, name)| counted(count, name)).collect();
        let operations = counted(self.words.cost(roots.iter().copied()), "word operation");
        if notable.is_empty() { operations } else { format!("{operations} ({})", notable.join(", ")) }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
