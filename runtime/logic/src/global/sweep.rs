//! A fixed point without alternation, in one backward pass, where arrows lead on to later positions.
//!
//! That is so in most games that fill up a board. The pass takes a word of positions at a time, and needs neither
//! predecessors nor counters.

use fixedbitset::FixedBitSet;
use ludex_game::Result;
use ludex_game::graph::Adjacency;

use super::explicit::ExplicitSets;
use super::sets::Rule;

const WORD: usize = usize::BITS as usize;
/// Within a word the rules are iterated until they are stable, which would be slow for more rules than this.
const MOST_RULES: usize = 64;

/// The solution, unless the arrows do not suit this method.
pub fn fixed_point(
    sets: &ExplicitSets<'_>,
    least: bool,
    rules: &[Rule<'_, ExplicitSets<'_>>],
) -> Result<Option<Vec<FixedBitSet>>> {
    let limits = sets.checker.limits();
    let words = sets.positions.div_ceil(WORD);
    let mut edges = Vec::new();
    let mut has_inner_edge = FixedBitSet::with_capacity(words);
    for rule in rules {
        let arrows = match rule {
            _ if rules.len() > MOST_RULES || words == 1 => return Ok(None),
            Rule::Junction { .. } => None,
            Rule::Modal { modal, arrows, .. } if modal.backward || arrows.nodes() > sets.positions => return Ok(None),
            Rule::Modal { arrows, .. } => Some(arrows.edges(false, limits)?),
        };
        if arrows.is_some_and(|arrows| !ascends(arrows, &mut has_inner_edge))
            || has_inner_edge.count_ones(..) > 16 + words / 64
        {
            return Ok(None);
        }
        edges.push(arrows);
    }
    let mut values = vec![FixedBitSet::with_capacity(sets.positions); rules.len()];
    for word in (0..words).rev() {
        limits.check()?;
        let all = usize::MAX >> ((word + 1) * WORD).saturating_sub(sets.positions);
        values.iter_mut().for_each(|value| value.as_mut_slice()[word] = if least { 0 } else { all });
        let mut changed = true;
        let mut first = true;
        while std::mem::take(&mut changed) {
            for (place, rule) in rules.iter().enumerate().rev() {
                if first || has_inner_edge[word] || edges[place].is_none() {
                    let bits = evaluate(rule, edges[place], &values, word, all);
                    changed |= std::mem::replace(&mut values[place].as_mut_slice()[word], bits) != bits;
                }
            }
            first = false;
        }
    }
    Ok(Some(values))
}

/// Whether no edge leads to an earlier word. It also marks the words that have an edge between two of their own
/// positions.
fn ascends(edges: &Adjacency, has_inner_edge: &mut FixedBitSet) -> bool {
    (0..edges.len()).step_by(WORD).all(|first| {
        let sources = first as u32..edges.len().min(first + WORD) as u32;
        let lowest = sources.flat_map(|source| edges.of(source)).fold(u32::MAX, |lowest, target| lowest.min(*target));
        if (lowest as usize) < first + WORD {
            has_inner_edge.insert(first / WORD);
        }
        lowest as usize >= first
    })
}

/// A rule's value in one word, of which the bits in `all` are positions.
fn evaluate(
    rule: &Rule<'_, ExplicitSets<'_>>,
    edges: Option<&Adjacency>,
    values: &[FixedBitSet],
    word: usize,
    all: usize,
) -> usize {
    match rule {
        Rule::Junction { existential, given, parts } => {
            let operands = given.iter().chain(parts.iter().map(|part| &values[*part])).map(|set| set.as_slice()[word]);
            if *existential {
                operands.fold(0, |any, bits| any | bits)
            } else {
                operands.fold(all, |each, bits| each & bits)
            }
        }
        Rule::Modal { modal, arrows, after } => (0..all.count_ones() as usize).fold(0, |bits, bit| {
            let node = word * WORD + bit;
            let after = &values[*after];
            let targets = edges.map_or(&[][..], |edges| edges.of(node as u32));
            let holding = targets.iter().filter(|target| after.contains(**target as usize)).count();
            let holds = if modal.existential != arrows.has_reversed_roles(node) {
                holding > 0
            } else {
                holding == targets.len()
            };
            bits | usize::from(holds) << bit
        }),
    }
}
