//! Pearce's extensive-form rationalisability, by Shimoji and Watson's iterated conditional dominance.
//!
//! A player who is to move believes, if that is possible, that the others play strategies that have survived so far.
//! A strategy is a best reply to no such belief just if a mixture does better against each of those that lead here.

use ludex_game::information::{Tree, TreeNode};
use ludex_game::{Limits, Player, Rational, Result};
use rustc_hash::FxHashSet;

use crate::dominance::{Dominance, dominating};
use crate::normal_form::{NormalForm, PureEvaluator};
use crate::pure_strategies::next_combination;

/// Each player's surviving strategies, by their places in the tree's reduced normal form. Recall must be perfect.
pub fn rationalisable(tree: &Tree, form: &NormalForm, limits: &Limits) -> Result<Vec<Vec<usize>>> {
    let mut survivors: Vec<Vec<_>> = (0..form.players()).map(|it| (0..form.strategies(it).len()).collect()).collect();
    let members = tree.members();
    loop {
        let round = Round { tree, form, survivors: &survivors, limits };
        let mut removed = FxHashSet::default();
        for (player, own) in survivors.iter().enumerate() {
            // One belief must serve for all the sets that it leads to, whatever chance does, so the root counts too.
            let mut dominated = round.dominated(player, own, &[0])?;
            for set in tree.sets_of(player) {
                let leads_here = |it: &usize| form.strategies(player)[*it].iter().any(|choice| choice.0 == set);
                let rivals: Vec<_> = own.iter().copied().filter(leads_here).collect();
                dominated.extend(round.dominated(player, &rivals, &members[set])?);
            }
            removed.extend(dominated.into_iter().map(|strategy| (player, strategy)));
        }
        if removed.is_empty() {
            return Ok(survivors);
        }
        for (player, own) in survivors.iter_mut().enumerate() {
            own.retain(|strategy| !removed.contains(&(player, *strategy)));
        }
    }
}

struct Round<'a> {
    tree: &'a Tree,
    form: &'a NormalForm,
    survivors: &'a [Vec<usize>],
    limits: &'a Limits,
}

impl Round<'_> {
    /// Those of the `rivals` that a mixture of them beats, given that play comes to one of the nodes.
    fn dominated(&self, player: Player, rivals: &[usize], nodes: &[usize]) -> Result<Vec<usize>> {
        let columns = if rivals.len() < 2 { Vec::new() } else { self.columns(player, rivals, nodes)? };
        if columns.is_empty() {
            return Ok(Vec::new());
        }
        let row = |place: usize| columns.iter().map(|column| &column[place]).collect::<Vec<_>>();
        let mut rows: Vec<_> = (0..rivals.len()).map(row).collect();
        rows.sort_unstable();
        rows.dedup();
        let best: Vec<_> = columns.iter().filter_map(|column| column.iter().max()).collect();
        let mut beaten = Vec::new();
        for (place, own) in rows.iter().enumerate() {
            let is_best_reply = own.iter().zip(&best).any(|(own, best)| own == best);
            if !is_best_reply
                && dominating(&rows, place, Dominance { mixed: true, weak: false }, self.limits)?.is_some()
            {
                beaten.push(own);
            }
        }
        let is_beaten = |place: &usize| beaten.binary_search(&&row(*place)).is_ok();
        Ok((0..rivals.len()).filter(is_beaten).map(|place| rivals[place]).collect())
    }

    /// What each rival earns below the nodes, against each remaining choice of the others that leads to one. Columns
    /// that are equal come once.
    fn columns(&self, player: Player, rivals: &[usize], nodes: &[usize]) -> Result<Vec<Vec<Rational>>> {
        let mut columns = FxHashSet::default();
        let mut evaluator = PureEvaluator::new(self.tree);
        let mut branches = vec![0; self.tree.sets().len()];
        let follow = |branches: &mut [usize], player: Player, strategy: usize| {
            self.form.strategies(player)[strategy].iter().for_each(|&(set, branch)| branches[set] = branch);
        };
        let mut chosen = vec![0; self.survivors.len()];
        loop {
            chosen.iter().enumerate().for_each(|(it, place)| follow(&mut branches, it, self.survivors[it][*place]));
            // With perfect recall, all the rivals make the same moves on the way here.
            follow(&mut branches, player, rivals[0]);
            let reached: Vec<_> = nodes.iter().filter_map(|&node| Some((node, self.reach(node, &branches)?))).collect();
            let earnings = |strategy: &usize| {
                follow(&mut branches, player, *strategy);
                let mut payoffs = vec![Rational::ZERO; self.survivors.len()];
                reached.iter().for_each(|top| evaluator.add_payoffs_below(top.clone(), &branches, &mut payoffs));
                payoffs.swap_remove(player)
            };
            self.limits.check()?;
            if !reached.is_empty() {
                columns.insert(rivals.iter().map(earnings).collect());
            }
            if !next_combination(&mut chosen, |it| if it == player { 1 } else { self.survivors[it].len() }) {
                return Ok(columns.into_iter().collect());
            }
        }
    }

    /// The chance that play comes to a node when these branches are taken, unless it is 0.
    fn reach(&self, node: usize, branches: &[usize]) -> Option<Rational> {
        let mut path = std::iter::successors(self.tree.origin(node), |&(parent, _)| self.tree.origin(parent));
        let reach = path.try_fold(Rational::ONE, |reach, (parent, branch)| match self.tree.node(parent) {
            TreeNode::Chance { lottery } => Some(reach * &self.tree.probabilities(lottery)[branch]),
            TreeNode::Choice { set } => (branches[set as usize] == branch).then_some(reach),
            TreeNode::End { .. } => None,
        });
        reach.filter(|reach| !reach.is_zero())
    }
}
