//! Orders the moves at a position that is taking long to prove, by a small Monte Carlo tree search.

use ludex_game::graph::hash_state;
use ludex_game::{Player, Random, Result};

use super::children::ChildGenerator;
use super::context::SearchContext;
use super::ordering::MoveOrder;

/// A random play that is longer than this counts as half a victory for each player.
const LONGEST_PLAY: usize = 256;
/// The words of states beyond which the tree stops growing.
const MOST_WORDS: usize = 1 << 18;
const EXPLORATION: f32 = 0.5;
/// In a random play, each player takes the likeliest of this many random moves.
const SAMPLE: usize = 5;

#[derive(Clone, Copy, Default)]
struct RaterNode {
    mover: Player,
    /// Where the children start and end, once the node is expanded.
    children: (u32, u32),
    /// The victor, if that is proved.
    victor: Option<Player>,
    visits: f32,
    /// The visits won by the player who moves here from the parent.
    wins: f32,
}

pub(super) struct MoveRater<'a, 'game> {
    generator: &'a mut ChildGenerator<'game>,
    order: &'a MoveOrder,
    context: &'a SearchContext<'a>,
    /// The root, and then its options.
    nodes: Vec<RaterNode>,
    states: Vec<u64>,
    words: usize,
    random: Random,
    expanded: u64,
}

impl<'a, 'game> MoveRater<'a, 'game> {
    pub fn new(
        state: &[u64],
        mover: Player,
        generator: &'a mut ChildGenerator<'game>,
        order: &'a MoveOrder,
        context: &'a SearchContext<'a>,
    ) -> Self {
        let nodes = vec![RaterNode { mover, children: (1, 1), ..RaterNode::default() }];
        MoveRater {
            generator,
            order,
            context,
            nodes,
            states: state.to_vec(),
            words: state.len(),
            random: Random(hash_state(state)),
            expanded: 0,
        }
    }

    /// Adds a successor of the root to those that are compared.
    pub fn add_option(&mut self, state: &[u64], mover: Player) {
        self.nodes.push(RaterNode { mover, ..RaterNode::default() });
        self.states.extend_from_slice(state);
        self.nodes[0].children.1 += 1;
    }

    /// Expands about `budget` positions, and returns how good each option looks: the greater the better.
    pub fn rate(mut self, budget: u64) -> Result<Vec<f32>> {
        let mut path = Vec::new();
        while self.expanded < budget && self.nodes[0].victor.is_none() {
            self.context.limits.check()?;
            let victor = self.descend(&mut path)?;
            let mut chooser = self.nodes[0].mover;
            for index in path.drain(..) {
                let node = &mut self.nodes[index];
                node.visits += 1.0;
                node.wins += victor.map_or(0.5, |victor| f32::from(victor == chooser));
                chooser = node.mover;
            }
        }
        let root = self.nodes[0];
        let rating = |node: &RaterNode| {
            node.victor.map_or(node.visits, |victor| if victor == root.mover { f32::MAX } else { 0.0 })
        };
        Ok(self.nodes[1..root.children.1 as usize].iter().map(rating).collect())
    }

    /// Follows the most hopeful moves to a leaf of the tree and plays on from there. Returns the victor.
    fn descend(&mut self, path: &mut Vec<usize>) -> Result<Option<Player>> {
        let mut index = 0;
        loop {
            path.push(index);
            if self.nodes[index].children.1 == 0 {
                if self.nodes[index].visits == 0.0 || self.states.len() > MOST_WORDS || path.len() > LONGEST_PLAY {
                    return self.play_out(index);
                }
                self.expand(index)?;
            }
            match self.select(&self.nodes[index]) {
                Ok(child) => index = child,
                Err(victor) => {
                    self.nodes[index].victor = Some(victor);
                    return Ok(Some(victor));
                }
            }
        }
    }

    /// The open child with the best upper confidence bound, or else the victor.
    fn select(&self, parent: &RaterNode) -> Result<usize, Player> {
        let exploration = EXPLORATION * (parent.visits + 1.0).ln().sqrt();
        let mut best = (f32::MIN, Err(parent.victor.unwrap_or(1 - parent.mover)));
        for index in parent.children.0 as usize..parent.children.1 as usize {
            let child = &self.nodes[index];
            let visits = child.visits + 0.01;
            let bound = child.wins / visits + exploration / visits.sqrt();
            match child.victor {
                Some(victor) if victor == parent.mover => return Err(victor),
                None if bound > best.0 => best = (bound, Ok(index)),
                _ => {}
            }
        }
        best.1
    }

    fn expand(&mut self, index: usize) -> Result<()> {
        self.expanded += 1;
        let words = self.words;
        let mover = self.nodes[index].mover;
        let first = self.nodes.len();
        let count = self.generator.generate(&self.states[index * words..][..words], mover, self.context.goal)?;
        for option in 0..count.unwrap_or(0) {
            let (child, state) = self.generator.child(option, mover, words);
            let victor = self.context.table.get(hash_state(state), state);
            self.nodes.push(RaterNode { mover: child.mover(), victor, ..RaterNode::default() });
            self.states.extend_from_slice(state);
        }
        self.nodes[index].children = (first as u32, self.nodes.len() as u32);
        self.nodes[index].victor = count.is_none().then_some(mover);
        Ok(())
    }

    fn play_out(&mut self, index: usize) -> Result<Option<Player>> {
        let mut state = self.states[index * self.words..][..self.words].to_vec();
        let mut mover = self.nodes[index].mover;
        let mut action = 0;
        for _ in 0..LONGEST_PLAY {
            self.expanded += 1;
            let count = match self.generator.generate(&state, mover, self.context.goal)? {
                None => return Ok(Some(mover)),
                Some(0) => return Ok(Some(1 - mover)),
                Some(count) => count,
            };
            let mut best = (i64::MIN, 0);
            for _ in 0..SAMPLE {
                let index = self.random.below(count);
                let child = self.generator.child(index, mover, self.words).0;
                best = best.max((self.order.quick_priority(action, &child), index));
            }
            let (child, next) = self.generator.child(best.1, mover, self.words);
            action = child.action;
            state.copy_from_slice(next);
            mover = child.mover();
        }
        Ok(None)
    }
}
