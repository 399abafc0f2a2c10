//! A coalition's strategy in an arena, as a table for each of its memories.

use std::sync::Arc;

use ludex_game::formula::{Automaton, Behaviour, Conduct, Oracle, Parity, Strategy, Transition, Vertex};
use ludex_game::{Actor, Move, Player, Rational, Result};
use ludex_logic::{Arena, PathGame};
use ludex_paths::{Node, Product};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Memory {
    /// Which of its edges to take at a position.
    pub edges: FxHashMap<Node, u32>,
    /// The next memory on coming to a position. Elsewhere it stays as it is.
    pub updates: FxHashMap<Node, u32>,
    /// Whether no move is offered at the other positions. Otherwise any will do there, and the least is taken.
    is_partial: bool,
}

/// Play starts with the first memory.
#[derive(Clone)]
pub struct Plan {
    arena: Arc<Arena>,
    memories: Arc<[Memory]>,
}

/// One player's part in a plan, with one of its memories.
struct Part {
    plan: Plan,
    player: Player,
    memory: u32,
}

impl Memory {
    pub fn positional(edges: &[(Node, u32)]) -> Memory {
        Memory { edges: edges.iter().copied().collect(), ..Memory::default() }
    }
}

/// The winning strategy, on the plays from the root that keep to it and until they settle the formula.
pub fn winning_memories(game: &PathGame) -> Vec<Memory> {
    memories(game, false)
}

/// The winning moves on all plays from the root. It has none where the formula cannot be forced.
pub fn watchful_memories(game: &PathGame) -> Vec<Memory> {
    memories(game, true)
}

/// A memory for each state of the automaton.
fn memories(game: &PathGame, is_watchful: bool) -> Vec<Memory> {
    let Product { game: parity_game, pairs, roots } = &game.product;
    let (mut memories, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut number = |memories: &mut Vec<Memory>, vertex: Vertex| {
        *numbers.entry(pairs[vertex as usize].1).or_insert_with(|| {
            memories.push(Memory { is_partial: is_watchful && vertex != Product::WON, ..Memory::default() });
            memories.len() as u32 - 1
        })
    };
    number(&mut memories, roots[0]);
    let mut seen = vec![false; pairs.len()];
    let mut pending = vec![roots[0]];
    while let Some(vertex) = pending.pop() {
        if Product::is_settled(vertex) || std::mem::replace(&mut seen[vertex as usize], true) {
            continue;
        }
        let (node, memory) = (pairs[vertex as usize].0, number(&mut memories, vertex) as usize);
        let chosen = game.winning_edge(vertex).filter(|_| parity_game.owner(vertex) == Parity::Even);
        memories[memory].edges.extend(chosen.map(|edge| (node, edge as u32)));
        let targets = game.arena.edges().of(node).iter().zip(parity_game.successors(vertex));
        for (edge, (&position, &next)) in targets.enumerate() {
            if is_watchful || chosen.is_none_or(|chosen| chosen == edge) && !Product::is_settled(next) {
                let update = number(&mut memories, next);
                memories[memory].updates.extend(game.arena.is_position(position).then_some((position, update)));
                pending.push(next);
            }
        }
    }
    memories
}

impl Plan {
    pub fn new(game: &PathGame, memories: Vec<Memory>) -> Plan {
        Plan { arena: game.arena.clone(), memories: memories.into() }
    }

    /// What a member of the coalition does.
    pub fn strategy(&self, name: &str, player: Player) -> Strategy {
        let part = Arc::new(Part { plan: self.clone(), player, memory: 0 });
        let conduct = if self.memories.len() == 1 { Conduct::Found(part) } else { Conduct::Automaton(part) };
        Strategy { name: name.to_owned(), player, conduct }
    }
}

impl Behaviour for Part {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let (arena, memory) = (&self.plan.arena, &self.plan.memories[self.memory as usize]);
        let mut moves = Vec::new();
        match arena.positions().find(position).and_then(|node| memory.edges.get_key_value(&node)) {
            Some((node, edge)) => moves.extend(arena.moves_by_edge(self.player, *node)?.get(*edge as usize)),
            None if memory.is_partial => {}
            None => arena.game().moves(position, Actor::Player(self.player), &mut moves)?,
        }
        offers.extend(moves.into_iter().min().map(|made| (made, Rational::ONE)));
        Ok(())
    }
}

impl Automaton for Part {
    fn remember(&self, memory: u32, step: &Transition, _oracle: &dyn Oracle) -> Result<u32> {
        let updates = &self.plan.memories[memory as usize].updates;
        Ok(self.plan.arena.positions().find(step.to).and_then(|node| updates.get(&node).copied()).unwrap_or(memory))
    }

    fn conduct(&self, memory: u32) -> Conduct {
        Conduct::Found(Arc::new(Part { plan: self.plan.clone(), player: self.player, memory }))
    }
}
