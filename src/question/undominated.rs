//! The strategies that are dominated, and those that survive.

use std::collections::BTreeMap;

use ludex_session::{Chooser, Dominance, Elimination, EliminationOptions, Notation, RemovedStrategy};

use super::fraction;
use super::sealed::Answer;
use crate::report::text::{LONGEST_ANSWER, mixture};
use crate::{Report, Result, Session, Value};

/// The most survivors of one player or type that a summary names.
const MAX_NAMED: usize = 24;

/// Removes dominated strategies round by round. Gives those that are `undominated`, why each other was `removed`, and
/// whether that was done `by_type`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Undominated {
    /// Let a mixture of strategies dominate.
    pub mixed: bool,
    /// Remove a strategy that is never better than another, and sometimes worse.
    pub weak: bool,
    /// Use the reduced normal form of a tree.
    pub reduced: bool,
    /// Remove moves at each information set of a Bayesian game, as is done anyway if its normal form is too large.
    pub by_type: bool,
    /// Write a long answer out in full. The fields are always whole.
    pub all: bool,
}

impl Answer for Undominated {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        let players = &session.players()?;
        let dominance = Dominance { mixed: self.mixed, weak: self.weak };
        let options = EliminationOptions { dominance, reduced: self.reduced, by_type: self.by_type };
        let found = &session.call(|inner| inner.in_use()?.undominated(options))?;
        let survivors = (0..players.len()).map(|player| {
            let own = found.choosers.iter().filter(|chooser| chooser.player == player);
            Value::from_iter(own.flat_map(|Chooser { information_set, survivors, .. }| match information_set {
                None => survivors.iter().map(|name| name.as_str().into()).collect(),
                Some(set) => {
                    vec![Value::record([
                        ("information_set", set.plays.as_str().into()),
                        ("moves", survivors.clone().into()),
                    ])]
                }
            }))
        });
        Ok(Report::default()
            .verbatim(&self.text(players, found, session.inner.notation()))
            .field("undominated", Value::from_iter(survivors))
            .field("removed", Value::from_iter(found.removed.iter().map(|removal| as_record(players, found, removal))))
            .field("by_type", found.is_by_type))
    }
}

impl Undominated {
    fn text(&self, players: &[String], found: &Elimination, notation: Notation) -> String {
        let name = |Chooser { player, information_set, .. }: &Chooser| match information_set {
            Some(set) => format!("{} at [{}]", players[*player], set.label.as_deref().unwrap_or("the start")),
            None => players[*player].clone(),
        };
        let mut lines = Vec::new();
        if found.is_by_type && !self.by_type {
            lines.push("Note: the normal form is too large, so moves were removed type by type.".to_owned());
        }
        let size = found.removed.len() + found.choosers.iter().map(|own| 1 + own.survivors.len() / 8).sum::<usize>();
        let is_summary = !self.all && size > LONGEST_ANSWER;
        if is_summary {
            lines.push("This summary counts what is dropped. `--all` shows everything.".to_owned());
            let mut counts = BTreeMap::<_, usize>::new();
            found
                .removed
                .iter()
                .for_each(|own| *counts.entry((own.round, found.choosers[own.chooser].player)).or_default() += 1);
            lines.extend(
                counts
                    .iter()
                    .map(|((round, player), count)| format!("round {round}: {} drops {count}", players[*player])),
            );
        }
        for removal in found.removed.iter().filter(|_| !is_summary) {
            let RemovedStrategy { round, chooser, strategy, .. } = removal;
            let better = mixture(dominators(removal).iter().map(|(better, share)| (better, share)), notation);
            lines.push(format!(
                "round {round}: {} drops {strategy}, dominated by {better}",
                name(&found.choosers[*chooser])
            ));
        }
        let mut choosers = Vec::from_iter(&found.choosers);
        choosers.sort_by_key(|chooser| chooser.player);
        for chooser in choosers {
            let left = &chooser.survivors;
            let named = if is_summary { left.len().min(MAX_NAMED) } else { left.len() };
            let more = if named < left.len() { format!(", and {} more", left.len() - named) } else { String::new() };
            lines.push(format!("{} keeps {}{more}", name(chooser), left[..named].join(", ")));
        }
        lines.join("\n") + "\n"
    }
}

fn dominators(removal: &RemovedStrategy) -> Vec<(String, Value)> {
    removal.by.iter().map(|(better, share)| (better.clone(), fraction(share))).collect()
}

fn as_record(players: &[String], found: &Elimination, removal: &RemovedStrategy) -> Value {
    let chooser = &found.choosers[removal.chooser];
    let mut fields = vec![("round", removal.round.into()), ("player", players[chooser.player].as_str().into())];
    fields.extend(chooser.information_set.as_ref().map(|set| ("information_set", set.plays.as_str().into())));
    fields.extend([("strategy", removal.strategy.as_str().into()), ("by", Value::Record(dominators(removal)))]);
    Value::record(fields)
}
