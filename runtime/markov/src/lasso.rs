//! Finds where best play goes on earning for ever, and a cycle that shows it.

use std::collections::VecDeque;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, Game, Ledger, Limits, Play, Rational, Result, Step, Steps, Turn};
use rustc_hash::FxHashMap;

use crate::process::Process;
use crate::skeleton::{NONE, Node};
use crate::solution::Solution;

/// So many steps of a play are shown.
const MOST_SHOWN: usize = 24;

/// A node, the index of one of its actions, and a node that this leads to.
pub type Link = (Node, usize, Node);

/// A way from a root to a cycle that earns, and once round it.
pub struct Lasso {
    pub stem: Vec<Link>,
    /// Its first action earns.
    pub cycle: Vec<Link>,
}

impl Solution {
    fn actions(&self, process: &Process, node: Node) -> impl Iterator<Item = usize> + use<> {
        let mixed = self.mixtures.contains_key(&node).then(|| self.played(process, node));
        let pure = mixed.is_none().then_some(self.policy[node as usize] as usize);
        mixed.into_iter().flatten().map(|(action, _)| action).chain(pure)
    }

    /// Marks the nodes of the classes that best play never leaves, and in which it earns.
    fn earning_classes(&self, process: &Process, limits: &Limits) -> Result<(Vec<bool>, Vec<bool>)> {
        let skeleton = &process.skeleton;
        let (mut in_class, mut leads_there) = (vec![false; skeleton.len()], vec![false; skeleton.len()]);
        let mut places = vec![NONE; skeleton.len()];
        for (members, place) in skeleton.components(limits, |node| self.actions(process, node))?.iter().zip(0..) {
            members.iter().for_each(|member| places[*member as usize] = place);
            let actions = || members.iter().flat_map(|member| self.actions(process, *member));
            let stays =
                |action| skeleton.is_closed(action) && skeleton.targets(action).all(|to| places[to as usize] == place);
            let earns = actions().all(stays) && actions().any(|action| process.reward(action).is_earned);
            if earns || actions().flat_map(|action| skeleton.targets(action)).any(|to| leads_there[to as usize]) {
                members
                    .iter()
                    .for_each(|member| (in_class[*member as usize], leads_there[*member as usize]) = (earns, true));
            }
        }
        Ok((in_class, leads_there))
    }

    pub(crate) fn find_unsettled(&self, process: &Process, limits: &Limits) -> Result<Vec<bool>> {
        let may_recur = |action: usize| process.skeleton.is_closed(action) && process.reward(action).is_earned;
        if !(0..process.paid.len()).any(may_recur) {
            return Ok(Vec::new());
        }
        Ok(self.earning_classes(process, limits)?.1)
    }

    /// Why best play from a node has no total, unless it has one.
    pub fn lasso(&self, process: &Process, root: Node, limits: &Limits) -> Result<Option<Lasso>> {
        if self.settles(root) {
            return Ok(None);
        }
        let in_class = self.earning_classes(process, limits)?.0;
        let earning = |node: Node| self.actions(process, node).find(|action| process.reward(*action).is_earned);
        let (stem, first) = self.path(process, root, |node| in_class[node as usize] && earning(node).is_some());
        let action = earning(first).expect("the path ends at a node that earns");
        let second = process.skeleton.targets(action).next().expect("a closed action leads on");
        let mut cycle = vec![(first, action - process.skeleton.actions(first).start, second)];
        cycle.extend(self.path(process, second, |node| node == first).0);
        Ok(Some(Lasso { stem, cycle }))
    }

    /// A shortest way of best play to a goal, of which there must be one, and that goal.
    fn path(&self, process: &Process, from: Node, is_goal: impl Fn(Node) -> bool) -> (Vec<Link>, Node) {
        let mut arrivals: FxHashMap<Node, Option<Link>> = FxHashMap::from_iter([(from, None)]);
        let mut queue = VecDeque::from([from]);
        let goal = loop {
            let node = queue.pop_front().expect("best play leads to a goal");
            if is_goal(node) {
                break node;
            }
            for action in self.actions(process, node) {
                for target in process.skeleton.targets(action) {
                    arrivals.entry(target).or_insert_with(|| {
                        queue.push_back(target);
                        Some((node, action - process.skeleton.actions(node).start, target))
                    });
                }
            }
        };
        let mut path: Vec<_> = std::iter::successors(arrivals[&goal], |link| arrivals[&link.0]).collect();
        path.reverse();
        (path, goal)
    }
}

impl Lasso {
    /// The error for a game in which `subject`, such as "best play", follows this lasso. `state` gives a node's state,
    /// and `may_take` says whether the step with some index can be a part of a node's action.
    pub fn error<'s>(
        &self,
        game: &dyn Game,
        subject: &str,
        state: impl Fn(Node) -> &'s [u64],
        may_take: impl Fn(Link, usize) -> bool,
    ) -> Result<Error> {
        let play = |links: &[Link]| {
            let parts = links
                .iter()
                .map(|link| steps_between(game, [state(link.0), state(link.2)], &|step| may_take(*link, step)));
            parts.collect::<Result<Vec<_>>>().map(|parts| Play(parts.concat()))
        };
        let (stem, cycle) = (play(&self.stem)?, play(&self.cycle)?);
        let entry = state(self.cycle[0].0);
        let place = match self.stem.first() {
            Some(first) if !stem.0.is_empty() => format!("after `{}`, ", write(game, &stem, state(first.0))),
            _ => String::new(),
        };
        let earned = earnings(game, &cycle, entry)?;
        let gains = game.info().players.iter().zip(&earned).filter(|(_, amount)| !amount.is_zero());
        let gains: Vec<_> = gains.map(|(player, amount)| format!("{player} {amount}")).collect();
        let effect = match gains.is_empty() {
            true => "its gains and losses cancel, but the total never settles".to_owned(),
            false => format!("each time round, that earns {}", gains.join(", ")),
        };
        let message = format!("{subject} goes round a cycle that earns for ever, so its total has no limit");
        Ok(Diagnostic::error(message)
            .note(format!("{place}play can repeat `{}`", write(game, &cycle, entry)))
            .note(effect)
            .note(
                "a `discount` below 1 keeps the total finite if players move on the cycle, and so does an end to play",
            )
            .into())
    }
}

fn write(game: &dyn Game, play: &Play, from: &[u64]) -> String {
    let mut steps = play.write_steps(game, from);
    if steps.len() > MOST_SHOWN {
        let hidden = format!("({} more steps)", steps.len() - MOST_SHOWN);
        steps.splice(MOST_SHOWN / 2..steps.len() - MOST_SHOWN / 2, [hidden]);
    }
    steps.join("; ")
}

/// What a play earns each player, with no discount.
fn earnings(game: &dyn Game, play: &Play, from: &[u64]) -> Result<Vec<Rational>> {
    let ledger = Ledger::of(game)?;
    let (mut account, mut state) = (ledger.open_account(), from.to_vec());
    for step in &play.0 {
        account.add_step(ledger, &state, Turn::Chance, step)?;
        game.apply(&state.clone(), step, &mut state)?;
    }
    Ok(account.total)
}

/// A step that `may_take` allows and then as few of chance's as can be, which lead from one state to another.
fn steps_between(game: &dyn Game, [from, to]: [&[u64]; 2], may_take: &dyn Fn(usize) -> bool) -> Result<Vec<Step>> {
    let mut queue = VecDeque::from([(from.to_vec(), Vec::new())]);
    let mut seen = rustc_hash::FxHashSet::default();
    let mut steps = Steps::default();
    while let Some((state, play)) = queue.pop_front() {
        game.steps(&state, &mut steps)?;
        let is_open = |at: usize| steps.turn == Turn::Chance || play.is_empty() && may_take(at);
        for (_, (step, next)) in steps.iter().enumerate().filter(|(at, _)| is_open(*at)) {
            let longer = [&play[..], &[step.to_vec()]].concat();
            if next == to {
                return Ok(longer);
            }
            queue.extend(seen.insert(next.to_vec()).then(|| (next.to_vec(), longer)));
        }
    }
    Ok(Vec::new())
}
