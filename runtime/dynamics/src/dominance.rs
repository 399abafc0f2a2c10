//! Which moves are dominated, by all the ends that may follow them or by those that are believed to.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use ludex_game::graph::Position;
use ludex_game::{Player, Result, Turn};
use ludex_logic::{ModelChecker, Preferences, Utility, bottom_up, get_or_try_init, require_tree};

/// For each player, the utilities of the ends that may follow a position. Of payoffs, only the least and the greatest
/// are kept.
type Prospects = Vec<Vec<Utility>>;

/// By all ends, and by believed ones.
#[derive(Default)]
struct DominatedPositions([OnceLock<FixedBitSet>; 2]);

/// Whether some move leads to the position, and every move that does is dominated.
pub fn is_dominated(checker: &ModelChecker, believed: bool, position: &[u64]) -> Result<bool> {
    let cache = checker.cache::<DominatedPositions>();
    let dominated = get_or_try_init(&cache.0[usize::from(believed)], || dominated_positions(checker, believed))?;
    Ok(dominated[checker.number(position)? as usize])
}

/// Whether no other move was more plausible than some move that leads here.
pub fn is_most_plausible(checker: &ModelChecker, position: &[u64]) -> Result<bool> {
    let here = checker.number(position)?;
    let sources = checker.graph()?.predecessors(checker.limits())?.of(here);
    sources
        .iter()
        .try_fold(sources.is_empty(), |found, from| Ok(found || plausible_successors(checker, *from)?.contains(&here)))
}

/// The successors that the mover finds most plausible. Nobody has opinions about chance.
fn plausible_successors(checker: &ModelChecker, position: Position) -> Result<Vec<Position>> {
    let graph = checker.graph()?;
    let attitudes = checker.attitudes();
    let successors = graph.successors().of(position);
    let Turn::Player(mover) = graph.turn(position) else { return Ok(successors.to_vec()) };
    let top = successors.iter().map(|successor| attitudes.rank(mover, *successor)).max();
    Ok(successors.iter().copied().filter(|successor| Some(attitudes.rank(mover, *successor)) == top).collect())
}

fn dominated_positions(checker: &ModelChecker, believed: bool) -> Result<FixedBitSet> {
    if believed {
        require_tree(checker, "deliberation by beliefs")?;
    }
    let graph = checker.graph()?;
    let preferences = Preferences::of(checker)?;
    let mut prospects: Vec<Prospects> = vec![Vec::new(); graph.len()];
    let mut entered = FixedBitSet::with_capacity(graph.len());
    let mut entered_undominated = FixedBitSet::with_capacity(graph.len());
    for &position in bottom_up(checker, "deliberation")? {
        checker.limits().check()?;
        let turn = graph.turn(position);
        let successors = graph.successors().of(position);
        for &target in successors {
            let beats = |mover: Player, rival: Position| {
                let (better, worse) = (&prospects[rival as usize][mover], &prospects[target as usize][mover]);
                let are_ends = !better.is_empty() && !worse.is_empty();
                are_ends && better.iter().all(|high| worse.iter().all(|low| preferences.prefers(mover, high, low)))
            };
            entered.insert(target as usize);
            if !matches!(turn, Turn::Player(mover) if successors.iter().any(|rival| beats(mover, *rival))) {
                entered_undominated.insert(target as usize);
            }
        }
        prospects[position as usize] = if turn == Turn::End {
            preferences.utilities(graph.state(position))?.into_iter().map(|utility| vec![utility]).collect()
        } else {
            let ways = if believed { plausible_successors(checker, position)? } else { successors.to_vec() };
            let joined = |player: Player| extremes(ways.iter().flat_map(|way| &prospects[*way as usize][player]));
            checker.players().map(joined).collect()
        };
    }
    entered.difference_with(&entered_undominated);
    Ok(entered)
}

/// The distinct utilities. Payoffs are totally ordered, so only the least and the greatest of them matter to dominance.
fn extremes<'a>(utilities: impl Iterator<Item = &'a Utility>) -> Vec<Utility> {
    let mut utilities: Vec<_> = utilities.cloned().collect();
    utilities.sort_unstable();
    utilities.dedup();
    if let [Utility::Payoff(_), _, _, ..] = utilities[..] {
        utilities.drain(1..utilities.len() - 1);
    }
    utilities
}
