//! Strategy iteration on a component with chance. Floats suggest the strategies, and fractions prove them best.

use ludex_game::{Limits, Player, PlayerSet, Rational, Result};
use rustc_hash::FxHashSet;

use super::subgraph::{LocalIndex, Subgraph};

use crate::Ties;

const MOST_SWEEPS: usize = 1000;
const TOLERANCE: f64 = 1e-14;

/// The payoffs at each member, or `None` if several players have a choice and their interests are not opposed.
pub(super) fn solve(
    component: &Subgraph,
    exits: Vec<Vec<Rational>>,
    players: usize,
    ties: Ties,
    limits: &Limits,
) -> Result<Option<Vec<Vec<Rational>>>> {
    let has_choice = |member: &LocalIndex| component.successors.of(*member).windows(2).any(|pair| pair[0] != pair[1]);
    let choosers: PlayerSet =
        component.members().filter(has_choice).filter_map(|member| component.mover(member)).collect();
    if choosers.len() > 1
        && (players > 2 || exits.windows(2).any(|pair| &pair[0][0] + &pair[0][1] != &pair[1][0] + &pair[1][1]))
    {
        return Ok(None);
    }
    let mut values = vec![vec![Rational::ZERO; players]; component.turns.len()];
    values.extend(exits);
    let policy = suggest(component, &values, if choosers.is_empty() { 1 } else { MOST_SWEEPS }, limits)?;
    let mut iteration = StrategyIteration { component, ties, policy, values };
    // Policies only improve in a zero-sum game. With another constant sum, endless play can send them round in a circle.
    let mut tried = FxHashSet::default();
    while tried.insert(iteration.policy.clone()) {
        component.evaluate(&iteration.policy, &mut iteration.values, limits)?;
        // The second chooser improves only against a best reply.
        let mut turns = choosers.iter().zip([Opponent::Fixed, Opponent::Replying]);
        if !turns.any(|(player, opponent)| iteration.switch(player) || iteration.stall(player, opponent)) {
            iteration.values.truncate(component.turns.len());
            return Ok(Some(iteration.values));
        }
    }
    Ok(None)
}

/// A successor for each member, by value iteration in floating point.
fn suggest(component: &Subgraph, values: &[Vec<Rational>], sweeps: usize, limits: &Limits) -> Result<Vec<LocalIndex>> {
    let players = values[0].len();
    let float = |number: &Rational| number.to_f64_fast();
    let mut estimates: Vec<_> = values.iter().flatten().map(float).collect();
    let odds =
        |member| component.lottery(member).map(|(node, probability)| (node as usize, float(probability))).collect();
    let odds: Vec<Vec<_>> = component
        .members()
        .map(|member| component.mover(member).map_or_else(|| odds(member), |_| Vec::new()))
        .collect();
    let mut policy: Vec<_> = component.members().map(|member| component.successors.of(member)[0]).collect();
    for _ in 0..sweeps {
        limits.check()?;
        let mut change: f64 = 0.0;
        for (member, (choice, odds)) in (0..).zip(policy.iter_mut().zip(&odds)) {
            let mover = component.mover(member);
            if let Some(mover) = mover {
                let payoff = |node: LocalIndex| estimates[node as usize * players + mover];
                let options = component.successors.of(member).iter();
                *choice =
                    options.fold(*choice, |best, option| if payoff(*option) > payoff(best) { *option } else { best });
            }
            for player in 0..players {
                let estimate = match mover {
                    Some(_) => estimates[*choice as usize * players + player],
                    None => {
                        odds.iter().map(|(node, probability)| probability * estimates[node * players + player]).sum()
                    }
                };
                let old = std::mem::replace(&mut estimates[member as usize * players + player], estimate);
                change = change.max((estimate - old).abs() / estimate.abs().max(1.0));
            }
        }
        if change < TOLERANCE {
            break;
        }
    }
    Ok(policy)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Opponent {
    /// Keeps to the policy.
    Fixed,
    /// May make any move that keeps the value.
    Replying,
}

struct StrategyIteration<'a> {
    component: &'a Subgraph,
    ties: Ties,
    policy: Vec<LocalIndex>,
    /// The payoffs at each node under the policy.
    values: Vec<Vec<Rational>>,
}

impl StrategyIteration<'_> {
    /// Changes each of a player's moves for which another is strictly better. Returns whether any was.
    fn switch(&mut self, player: Player) -> bool {
        let mut changed = false;
        for member in self.component.members().filter(|member| self.component.mover(*member) == Some(player)) {
            let choice = &mut self.policy[member as usize];
            for &option in self.component.successors.of(member) {
                if option != *choice
                    && self.ties.compare(player, &self.values[option as usize], &self.values[*choice as usize]).is_gt()
                {
                    (*choice, changed) = (option, true);
                }
            }
        }
        changed
    }

    /// Makes a player stay for ever wherever she can and would rather, which no single change of move shows to be
    /// better. Returns whether there is such a place.
    fn stall(&mut self, player: Player, opponent: Opponent) -> bool {
        let component = self.component;
        let mut trapped = vec![false; self.values.len()];
        component
            .members()
            .for_each(|member| trapped[member as usize] = self.ties.delays(player, &self.values[member as usize]));
        let keeping = |member: LocalIndex| {
            let values = &self.values;
            component
                .successors
                .of(member)
                .iter()
                .copied()
                .filter(move |node| values[*node as usize] == values[member as usize])
        };
        let mut doubted: Vec<_> = component.members().collect();
        while let Some(member) = doubted.pop() {
            let is_trapped = |node: LocalIndex| trapped[node as usize];
            let stays = || match component.mover(member) {
                None => component.successors.of(member).iter().copied().all(is_trapped),
                Some(mover) if mover == player => keeping(member).any(is_trapped),
                Some(_) if opponent == Opponent::Fixed => is_trapped(self.policy[member as usize]),
                Some(_) => keeping(member).all(is_trapped),
            };
            if is_trapped(member) && !stays() {
                trapped[member as usize] = false;
                doubted.extend(component.predecessors.of(member));
            }
        }
        for member in
            component.members().filter(|member| trapped[*member as usize] && component.mover(*member) == Some(player))
        {
            let choice = &mut self.policy[member as usize];
            *choice = keeping(member).find(|node| trapped[*node as usize]).unwrap_or(*choice);
        }
        trapped.contains(&true)
    }
}
