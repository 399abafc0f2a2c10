//! Builds the tree of plays, depth first and without recursion.

use ludex_diagnostic::Diagnostic;
use rustc_hash::FxHashMap;

use super::classes::{Classes, Confusion, endless_tree};
use super::explored::{Explored, Position};
use super::tree::{InformationSet, Tree, TreeEntry, TreeNode};
use crate::{Account, Actor, Game, Information, Ledger, Limits, Move, Player, Rational, Result, Turn, probabilities};

const MAX_NODES: usize = 1 << 28;

/// How many nodes are built between looks at the limits.
const BATCH: usize = 1 << 12;

/// A node that is yet to be built.
#[derive(Clone, Copy, Default)]
struct Pending {
    parent: u32,
    branch: u32,
    position: Position,
    /// The number of whole steps before it.
    depth: u32,
    stage: u8,
    /// The choices made so far in a simultaneous step, as the leading digits of the step's place.
    chosen: u32,
    /// The number of the step that led to its position.
    arrival: u32,
}

struct Unfolding<'a> {
    game: &'a dyn Game,
    from: &'a [u64],
    tree: Tree,
    explored: Explored,
    pending: Vec<Pending>,
    /// The nodes that begin the steps to the present one.
    path: Vec<u32>,
    on_path: Vec<bool>,
    classes: Classes,
    /// Under perfect information, the set of each later player of a simultaneous step, by the step's first node.
    waiting: FxHashMap<(u32, Player), u32>,
    lotteries: FxHashMap<Position, u32>,
    outcomes: FxHashMap<Vec<Rational>, u32>,
    ledger: Ledger<'a>,
    /// What has been earned on the way to each node of `path`. It stays empty in a game without earnings.
    accounts: Vec<Account>,
    /// The moves at the present node, in the game's order.
    offered: Vec<Move>,
}

pub(super) fn unfold(game: &dyn Game, from: &[u64], limits: &Limits) -> Result<Tree> {
    let players = game.info().players.clone();
    let mut unfolding = Unfolding {
        game,
        from,
        ledger: Ledger::of(game)?,
        accounts: Vec::new(),
        tree: Tree { players, ..Tree::default() },
        explored: Explored::default(),
        pending: vec![Pending::default()],
        path: Vec::new(),
        on_path: Vec::new(),
        classes: Classes::default(),
        waiting: FxHashMap::default(),
        lotteries: FxHashMap::default(),
        outcomes: FxHashMap::default(),
        offered: Vec::new(),
    };
    unfolding.explored.add(from);
    let mut task = None;
    while let Some(pending) = unfolding.pending.pop() {
        limits.check()?;
        unfolding.build(pending).map_err(|error| unfolding.explored.blame(error, pending.position))?;
        if unfolding.tree.entries.len().is_multiple_of(BATCH) {
            task.get_or_insert_with(|| limits.begin("building the tree", "nodes", None)).advance(BATCH as u64);
        }
        if unfolding.tree.children.len() > MAX_NODES {
            let message = format!("the tree of plays has more than the limit of {MAX_NODES} nodes");
            return Err(Diagnostic::limit(message).into());
        }
    }
    Ok(Tree { states: unfolding.explored.states, ..unfolding.tree })
}

impl Unfolding<'_> {
    fn build(&mut self, pending: Pending) -> Result<()> {
        let Pending { parent, branch, position, stage, .. } = pending;
        let index = self.tree.entries.len();
        let first_child = self.tree.children.len() as u32;
        if index != 0 {
            let slot = self.tree.entries[parent as usize].first_child + branch;
            self.tree.children[slot as usize] = index as u32;
        }
        self.tree.entries.push(TreeEntry {
            node: TreeNode::End { outcome: 0 },
            parent,
            branch,
            first_child,
            position,
            stage,
        });
        self.enter(pending, index)?;
        let turn = self.explored.expand(self.game, position)?;
        self.offered.clear();
        match (turn, turn.actors().nth(stage.into())) {
            (Turn::Players(_), Some(actor)) => {
                self.game.moves(self.explored.state(position), actor, &mut self.offered)?
            }
            _ => self.offered.extend_from_slice(self.explored.moves(position)),
        }
        self.tree.entries[index].node = match turn.actors().nth(stage.into()) {
            None => TreeNode::End { outcome: self.outcome(position)? },
            Some(Actor::Chance) => TreeNode::Chance { lottery: self.lottery(position)? },
            Some(Actor::Player(player)) => TreeNode::Choice { set: self.set(pending, index, turn, player)? },
        };
        self.add_children(pending, index, turn)
    }

    /// Moves the path to a node, and fails if it has been at that position before.
    fn enter(&mut self, pending: Pending, index: usize) -> Result<()> {
        let kept = pending.depth as usize + usize::from(pending.stage > 0);
        for left in self.path.drain(kept..) {
            self.on_path[self.tree.entries[left as usize].position as usize] = false;
        }
        if pending.stage == 0 {
            self.on_path.resize(self.explored.len(), false);
            if std::mem::replace(&mut self.on_path[pending.position as usize], true) {
                return Err(endless_tree(self.game, self.from, &self.tree.play_to(index)));
            }
            self.path.push(index as u32);
            if self.ledger.earns() {
                self.book(pending)?;
            }
        }
        Ok(())
    }

    /// Brings the accounts up to a node that begins a step.
    fn book(&mut self, pending: Pending) -> Result<()> {
        self.accounts.truncate(pending.depth as usize);
        let mut account = self.accounts.last().cloned().unwrap_or_else(|| self.ledger.open_account());
        if pending.depth > 0 {
            let before = self.tree.entries[pending.parent as usize].position;
            let step = self.explored.step(before, pending.arrival);
            account.add_step(self.ledger, self.explored.state(before), self.explored.turn(before), step)?;
        }
        self.accounts.push(account);
        Ok(())
    }

    fn outcome(&mut self, position: Position) -> Result<u32> {
        let end = self.explored.state(position);
        let payoffs = match self.accounts.last() {
            Some(account) => account.clone().close(self.ledger, end)?,
            None => self.ledger.final_payoffs(end)?,
        };
        if let Some(&known) = self.outcomes.get(&payoffs) {
            return Ok(known);
        }
        let outcome = self.tree.outcomes.len() as u32;
        self.outcomes.insert(payoffs.clone(), outcome);
        self.tree.outcomes.push(payoffs);
        Ok(outcome)
    }

    fn lottery(&mut self, position: Position) -> Result<u32> {
        if let Some(&known) = self.lotteries.get(&position) {
            return Ok(known);
        }
        let odds = probabilities(self.game, self.explored.state(position), &self.offered)?;
        let lottery = self.tree.lotteries.len() as u32;
        self.lotteries.insert(position, lottery);
        self.tree.lotteries.push((self.offered.clone(), odds));
        Ok(lottery)
    }

    fn set(&mut self, pending: Pending, index: usize, turn: Turn, player: Player) -> Result<u32> {
        let fresh = self.tree.sets.len() as u32;
        let set = match self.game.info().information {
            Information::Perfect if pending.stage == 0 => fresh,
            Information::Perfect => *self.waiting.entry((self.path[pending.depth as usize], player)).or_insert(fresh),
            _ => self.classes.given_turn(self.game, self.explored.state(pending.position), turn, player)?,
        };
        if set == fresh {
            let actions = self.tree.actions.len()..self.tree.actions.len() + self.offered.len();
            self.tree.actions.extend_from_slice(&self.offered);
            self.tree.sets.push(InformationSet { player, actions, first_node: index, size: 0 });
        }
        self.tree.sets[set as usize].size += 1;
        Ok(set)
    }

    fn add_children(&mut self, pending: Pending, index: usize, turn: Turn) -> Result<()> {
        let reordered = if self.tree.moves(index) == self.offered { None } else { Some(self.reorder(index)?) };
        let count = self.offered.len() as u32;
        self.tree.children.resize(self.tree.children.len() + count as usize, 0);
        let completes_step = usize::from(pending.stage) + 1 >= turn.players().len();
        for branch in (0..count).rev() {
            let chosen = pending.chosen * count + reordered.as_ref().map_or(branch, |places| places[branch as usize]);
            let mut child = Pending { parent: index as u32, branch, stage: pending.stage + 1, chosen, ..pending };
            if completes_step {
                let arrival = self.explored.steps(pending.position).start + chosen;
                let position = self.explored.successor(arrival);
                child = Pending { position, arrival, depth: pending.depth + 1, stage: 0, chosen: 0, ..child };
            }
            self.pending.push(child);
        }
        Ok(())
    }

    /// For each move of the node's information set, its index among the moves offered here.
    fn reorder(&self, index: usize) -> Result<Vec<u32>> {
        let expected = self.tree.moves(index);
        let places: FxHashMap<Move, u32> = self.offered.iter().copied().zip(0..).collect();
        let reordered: Option<Vec<u32>> = expected.iter().map(|own| places.get(own).copied()).collect();
        reordered.filter(|places| places.len() == self.offered.len()).ok_or_else(|| {
            let set = &self.tree.sets[self.tree.set_at(index).expect("only a set's moves come from another node")];
            let confusion = Confusion { first: self.tree.play_to(set.first_node), second: self.tree.play_to(index) };
            confusion.leak(self.game, self.from, set.player, [expected, &self.offered])
        })
    }
}
