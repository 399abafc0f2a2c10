//! Cuts a tree at the roots of its subgames, so that each can be studied with the smaller ones already solved.

use ludex_game::information::{Tree, TreeNode};
use ludex_game::{Actor, Game, Info, Information, Limits, Move, Player, PlayerSet, Rational, Result, Scoring, Turn};

pub struct Subgames<'a> {
    tree: &'a Tree,
    info: Info,
    is_root: Vec<bool>,
}

impl<'a> Subgames<'a> {
    /// A subgame starts at a node, not an end, whose subtree cuts no information set.
    pub fn of(tree: &'a Tree) -> Subgames<'a> {
        let mut last_members = vec![0; tree.sets().len()];
        tree.nodes().for_each(|node| tree.set_at(node).into_iter().for_each(|set| last_members[set] = node));
        // The last node of each subtree, and the first and last that share a set with any of its nodes.
        let mut spans: Vec<_> = tree.nodes().map(|node| (node, node, node)).collect();
        let mut is_root = vec![false; spans.len()];
        for node in tree.nodes().rev() {
            let (end, mut first, mut last) = spans[node];
            if let Some(set) = tree.set_at(node) {
                (first, last) = (first.min(tree.sets()[set].first_node), last.max(last_members[set]));
            }
            is_root[node] = node == 0 || (end > node && first >= node && last <= end);
            if let Some((parent, _)) = tree.origin(node) {
                spans[parent] = (spans[parent].0.max(end), spans[parent].1.min(first), spans[parent].2.max(last));
            }
        }
        let info = Info {
            players: tree.players().to_vec(),
            used_bits: vec![u64::MAX],
            scoring: Scoring::Payoffs,
            information: Information::Viewed,
            chance: true,
            simultaneous: false,
        };
        Subgames { tree, info, is_root }
    }

    /// The roots, each after all those below it.
    pub fn roots(&self) -> impl Iterator<Item = usize> {
        self.tree.nodes().rev().filter(|&node| self.is_root[node])
    }

    /// The nearest roots below a root, in order.
    pub fn below(&self, root: usize) -> Vec<usize> {
        let mut found = Vec::new();
        let mut pending = Vec::from_iter(self.tree.children(root).rev());
        while let Some(node) = pending.pop() {
            if self.is_root[node] { found.push(node) } else { pending.extend(self.tree.children(node).rev()) }
        }
        found
    }

    /// The subgame at a root, in which each smaller one is an end that pays as `payoffs_below` says. The state of
    /// each of its nodes is that node's number in the whole tree.
    pub fn truncated(&self, root: usize, payoffs_below: &SubgamePayoffs<'_, '_>, limits: &Limits) -> Result<Tree> {
        let truncated = TruncatedSubgame { subgames: self, start: [root as u64], payoffs_below };
        Tree::new(&truncated, &truncated.start, limits)
    }
}

pub type SubgamePayoffs<'a, 'b> = dyn Fn(usize) -> &'a [Rational] + Send + Sync + 'b;

/// A subgame that ends where the smaller ones begin. A state is a node of the whole tree, and a move is a branch.
struct TruncatedSubgame<'a, 'b> {
    subgames: &'b Subgames<'b>,
    start: [u64; 1],
    payoffs_below: &'b SubgamePayoffs<'a, 'b>,
}

impl TruncatedSubgame<'_, '_> {
    fn paid(&self, end: &[u64]) -> &[Rational] {
        match self.subgames.tree.node(end[0] as usize) {
            TreeNode::End { outcome } => &self.subgames.tree.outcomes()[outcome as usize],
            TreeNode::Chance { .. } | TreeNode::Choice { .. } => (self.payoffs_below)(end[0] as usize),
        }
    }
}

impl Game for TruncatedSubgame<'_, '_> {
    fn info(&self) -> &Info {
        &self.subgames.info
    }

    fn start(&self) -> &[u64] {
        &self.start
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        let tree = self.subgames.tree;
        let node = state[0] as usize;
        let is_end = tree.moves(node).is_empty() || (self.subgames.is_root[node] && *state != self.start);
        Ok(if is_end { Turn::End } else { tree.mover(node).map_or(Turn::Chance, Turn::Player) })
    }

    fn moves(&self, state: &[u64], _actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        moves.extend((0..self.subgames.tree.moves(state[0] as usize).len() as u64).map(Move));
        Ok(())
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        let TreeNode::Chance { lottery } = self.subgames.tree.node(state[0] as usize) else { return Ok(Rational::ONE) };
        Ok(self.subgames.tree.probabilities(lottery)[chance_move.0 as usize].clone())
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        next[0] = self.subgames.tree.child(state[0] as usize, step[0].0 as usize) as u64;
        Ok(())
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        Ok(PlayerSet::sole_best(self.paid(end)))
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        payoffs.clone_from_slice(self.paid(end));
        Ok(())
    }

    fn write_move(&self, written: Move) -> String {
        written.0.to_string()
    }

    fn view(&self, state: &[u64], _player: Player, view: &mut Vec<u64>) -> Result<()> {
        view.extend(self.subgames.tree.set_at(state[0] as usize).map(|set| set as u64));
        Ok(())
    }
}
