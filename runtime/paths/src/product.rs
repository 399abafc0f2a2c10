//! The parity game in which an automaton reads the positions of a play.

use std::collections::BTreeSet;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Parity, ParityGame, Vertex};
use ludex_game::graph::Adjacency;
use ludex_game::{Limits, Result};
use rustc_hash::FxHashMap;

use crate::{AutomatonState, Letter, ParityAutomaton};

const MAX_EDGES: usize = 1 << 31;

/// A position, or a point in the middle of a simultaneous step.
pub type Node = u32;

/// A graph in which every node has a successor. Even wants the play to be accepted.
#[derive(Clone, Copy)]
pub struct LabelledArena<'a> {
    pub edges: &'a Adjacency,
    pub owners: &'a [Parity],
    /// The letters of the positions, which are the first nodes.
    pub letters: &'a [Letter],
}

pub struct Product {
    /// The successors of a vertex are in the order of its node's edges.
    pub game: ParityGame,
    /// Each vertex's node, and the automaton's state once it has read that. The first two have no node.
    pub pairs: Vec<(Node, AutomatonState)>,
    /// The vertex at which a play from each root starts.
    pub roots: Vec<Vertex>,
}

/// Numbers the pairs. Most nodes are in only one, which needs no hashing.
struct Pairs {
    list: Vec<(Node, AutomatonState)>,
    first: Vec<(AutomatonState, Vertex)>,
    others: FxHashMap<(Node, AutomatonState), Vertex>,
}

impl Pairs {
    #[inline]
    fn enter(
        &mut self,
        automaton: &mut ParityAutomaton,
        arena: LabelledArena,
        before: AutomatonState,
        node: Node,
    ) -> Result<Vertex> {
        let state = arena.letters.get(node as usize).map_or(Ok(before), |letter| automaton.read(before, *letter))?;
        if Product::is_settled(state) {
            return Ok(state);
        }
        let fresh = self.list.len() as Vertex;
        let first = &mut self.first[node as usize];
        if Product::is_settled(first.0) {
            *first = (state, fresh);
        }
        let vertex = if first.0 == state { first.1 } else { *self.others.entry((node, state)).or_insert(fresh) };
        self.list.extend((vertex == fresh).then_some((node, state)));
        Ok(vertex)
    }
}

impl Product {
    /// All plays that have settled the formula meet in one of two vertices, which have the numbers of those states.
    pub const LOST: Vertex = ParityAutomaton::REJECTED;
    pub const WON: Vertex = ParityAutomaton::ACCEPTED;

    pub fn is_settled(vertex: Vertex) -> bool {
        vertex <= Product::WON
    }

    /// The vertices that plays from the first `roots` nodes reach.
    pub fn of(arena: LabelledArena, automaton: &mut ParityAutomaton, roots: usize, limits: &Limits) -> Result<Product> {
        let list = vec![(Node::MAX, ParityAutomaton::REJECTED), (Node::MAX, ParityAutomaton::ACCEPTED)];
        let first = vec![(ParityAutomaton::REJECTED, 0); arena.edges.len()];
        let mut pairs = Pairs { list, first, others: FxHashMap::default() };
        let start = automaton.start();
        let roots = (0..roots as Node).map(|root| pairs.enter(automaton, arena, start, root)).collect::<Result<_>>()?;
        let mut game = ParityGame::default();
        for settled in [Product::LOST, Product::WON] {
            game.push(automaton.priority(settled).into(), Parity::Even, [settled]);
        }
        let (mut successors, mut edges) = (Vec::new(), 0);
        while let Some(&(node, state)) = pairs.list.get(game.len()) {
            limits.check()?;
            for &target in arena.edges.of(node) {
                successors.push(pairs.enter(automaton, arena, state, target)?);
            }
            edges += successors.len();
            if edges > MAX_EDGES {
                let message = format!("the game and its path formula make more than the limit of {MAX_EDGES} steps");
                return Err(Diagnostic::limit(message).into());
            }
            game.push(automaton.priority(state).into(), arena.owners[node as usize], successors.drain(..));
        }
        Ok(Product { game, pairs: pairs.list, roots })
    }

    /// The part of the game that plays from the first root reach, which becomes vertex 0, with the smallest priorities
    /// that keep the winners.
    pub fn compact(&self) -> ParityGame {
        let (mut order, mut numbers) = (vec![self.roots[0]], FxHashMap::from_iter([(self.roots[0], 0)]));
        for place in 0.. {
            let Some(&vertex) = order.get(place) else { break };
            for &target in self.game.successors(vertex) {
                numbers.entry(target).or_insert_with(|| {
                    order.push(target);
                    order.len() as Vertex - 1
                });
            }
        }
        let used: BTreeSet<_> = order.iter().map(|vertex| self.game.priority(*vertex)).collect();
        let shrink = |small: &mut u64, large: u64| {
            *small += (*small + large) % 2;
            Some((large, *small))
        };
        let small: FxHashMap<_, _> = used.into_iter().scan(0, shrink).collect();
        let mut game = ParityGame::default();
        for vertex in order {
            let successors: BTreeSet<_> = self.game.successors(vertex).iter().map(|target| numbers[target]).collect();
            game.push(small[&self.game.priority(vertex)], self.game.owner(vertex), successors);
        }
        game
    }
}
