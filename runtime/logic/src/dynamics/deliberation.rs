//! Which moves are dominated, by all the ends that may follow them or by those that are believed to.

use fixedbitset::FixedBitSet;
use ludex_game::graph::Position;
use ludex_game::{Player, Result, Turn};

use crate::ModelChecker;
use crate::checker::remember;
use crate::preference::{Tastes, Worth};

/// For each player, the worths of some ends. Of payoffs only the least and the greatest are kept.
type Prospects = Vec<Vec<Worth>>;

impl ModelChecker {
    /// Whether some move leads to the position, and every move that does is dominated.
    pub fn is_dominated(&self, believed: bool, position: &[u64]) -> Result<bool> {
        let dominated = remember(&self.model.dynamics.dominated[usize::from(believed)], || self.dominated(believed))?;
        Ok(dominated[self.number(position)? as usize])
    }

    /// Whether no other move was more plausible than some move that leads here.
    pub fn is_most_plausible(&self, position: &[u64]) -> Result<bool> {
        let here = self.number(position)?;
        let sources = self.graph()?.predecessors(self.limits())?.of(here);
        sources.iter().try_fold(sources.is_empty(), |found, from| Ok(found || self.plausible(*from)?.contains(&here)))
    }

    /// The successors that the mover finds most plausible. Nobody has opinions about chance.
    fn plausible(&self, position: Position) -> Result<Vec<Position>> {
        let (graph, minds) = (self.graph()?, &self.setting().minds);
        let successors = graph.successors().of(position);
        let Turn::Player(mover) = graph.turn(position) else { return Ok(successors.to_vec()) };
        let top = successors.iter().map(|successor| minds.rank(mover, *successor)).max();
        Ok(successors.iter().copied().filter(|successor| Some(minds.rank(mover, *successor)) == top).collect())
    }

    fn dominated(&self, believed: bool) -> Result<FixedBitSet> {
        if believed {
            self.require_tree("deliberation by beliefs")?;
        }
        let (graph, tastes) = (self.graph()?, Tastes::of(self)?);
        let mut prospects: Vec<Prospects> = vec![Vec::new(); graph.len()];
        let (mut entered, mut excused) =
            (FixedBitSet::with_capacity(graph.len()), FixedBitSet::with_capacity(graph.len()));
        for &position in self.bottom_up("deliberation")? {
            self.limits().check()?;
            let (turn, successors) = (graph.turn(position), graph.successors().of(position));
            for &target in successors {
                let beats = |mover: Player, rival: Position| {
                    let (better, worse) = (&prospects[rival as usize][mover], &prospects[target as usize][mover]);
                    let are_ends = !better.is_empty() && !worse.is_empty();
                    are_ends && better.iter().all(|high| worse.iter().all(|low| tastes.prefers(mover, high, low)))
                };
                entered.insert(target as usize);
                if !matches!(turn, Turn::Player(mover) if successors.iter().any(|rival| beats(mover, *rival))) {
                    excused.insert(target as usize);
                }
            }
            prospects[position as usize] = if turn == Turn::End {
                tastes.worths(graph.state(position))?.into_iter().map(|worth| vec![worth]).collect()
            } else {
                let ways = if believed { self.plausible(position)? } else { successors.to_vec() };
                let joined = |player: Player| telling(ways.iter().flat_map(|way| &prospects[*way as usize][player]));
                self.players().map(joined).collect()
            };
        }
        entered.difference_with(&excused);
        Ok(entered)
    }
}

/// Those of the worths that a comparison with all of them needs.
fn telling<'a>(worths: impl Iterator<Item = &'a Worth>) -> Vec<Worth> {
    let mut worths: Vec<_> = worths.cloned().collect();
    worths.sort_unstable();
    worths.dedup();
    if let [Worth::Payoff(_), _, _, ..] = worths[..] {
        worths.drain(1..worths.len() - 1);
    }
    worths
}
