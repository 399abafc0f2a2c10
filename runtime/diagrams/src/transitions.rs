//! The steps of a game as a relation, which is kept in several parts if one diagram would be large.

use std::sync::Arc;

use ludex_game::Result;

use crate::{Diagram, Space, Variable};

/// Two parts are joined only if the result has no more nodes than this, and a few more for each variable.
const MOST_NODES: usize = 1 << 13;
const NODES_PER_VARIABLE: usize = 16;

/// The new value of each variable that a step may change, in order, as a condition on the old values.
pub type Effect = Arc<[(Variable, Diagram)]>;

/// Some steps, as a condition on the old values of all variables and the new values of those that may change.
struct Part {
    pairs: Diagram,
    changed: Vec<Variable>,
}

/// A part's pairs, and the pairs in which the variables that it may change stay as they are.
struct Prepared {
    pairs: Diagram,
    unchanged: Diagram,
}

fn staying<'a>(space: &Space, mut variables: impl DoubleEndedIterator<Item = &'a Variable>) -> Result<Diagram> {
    variables.try_rfold(Diagram::FULL, |rest, variable| space.now(*variable).iff(space.next(*variable))?.and(&rest))
}

pub struct Transitions(Vec<Prepared>);

impl Part {
    /// The pairs, as a condition on the new values of more variables, which keep their old ones.
    fn widened(&self, space: &Space, changed: &[Variable]) -> Result<Diagram> {
        let kept = changed.iter().filter(|variable| self.changed.binary_search(variable).is_err());
        staying(space, kept)?.and(&self.pairs)
    }

    fn joined(&self, other: &Part, space: &Space) -> Result<Option<Part>> {
        let mut changed = [&self.changed[..], &other.changed].concat();
        changed.sort_unstable();
        changed.dedup();
        let most = MOST_NODES + NODES_PER_VARIABLE * changed.len();
        let union = || self.widened(space, &changed)?.or(&other.widened(space, &changed)?);
        Ok(match space.meter().within(8 * most as u64, union)? {
            Some(pairs) if pairs.table()?.nodes() <= most => Some(Part { pairs, changed }),
            _ => None,
        })
    }
}

impl Transitions {
    /// The steps that have each effect where its guard holds.
    pub fn of<'a>(space: &Space, actions: impl IntoIterator<Item = (Diagram, &'a Effect)>) -> Result<Transitions> {
        let mut open = Vec::new();
        for (guard, effect) in actions.into_iter().filter(|(guard, _)| !guard.is_empty()) {
            let pairs = effect.iter().try_rfold(guard, |pairs, (at, value)| space.next(*at).iff(value)?.and(&pairs))?;
            open.push(Part { pairs, changed: effect.iter().map(|(variable, _)| *variable).collect() });
        }
        // Neighbours are joined in rounds, since moves that are listed together tend to touch the same variables.
        let mut finished = Vec::new();
        while open.len() > 1 {
            let mut parts = std::mem::take(&mut open).into_iter();
            while let Some(first) = parts.next() {
                match parts.next() {
                    None => open.push(first),
                    Some(second) => match first.joined(&second, space)? {
                        Some(both) => open.push(both),
                        None => finished.extend([first, second]),
                    },
                }
            }
        }
        let prepare = |Part { pairs, changed }| Ok(Prepared { pairs, unchanged: staying(space, changed.iter())? });
        finished.into_iter().chain(open).map(prepare).collect::<Result<_>>().map(Transitions)
    }

    pub fn nodes(&self) -> Result<usize> {
        self.0.iter().map(|part| Ok(part.pairs.table()?.nodes())).sum()
    }

    /// Where a step from the set leads.
    pub fn image(&self, set: &Diagram) -> Result<Diagram> {
        self.follow(set, false)
    }

    /// Where a step leads into the set.
    pub fn preimage(&self, set: &Diagram) -> Result<Diagram> {
        self.follow(set, true)
    }

    fn follow(&self, set: &Diagram, backward: bool) -> Result<Diagram> {
        let follow = |Prepared { pairs, unchanged }: &Prepared| match unchanged {
            Diagram::Inner(unchanged) => unchanged.follow(set, pairs, backward),
            Diagram::Constant(_) => set.and(pairs),
        };
        self.0.iter().try_fold(Diagram::EMPTY, |all, part| all.or(&follow(part)?))
    }
}
