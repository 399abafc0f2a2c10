//! A strongly connected component, as a small graph of its own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use ludex_game::graph::{Adjacency, Graph, Position};
use ludex_game::{Game, Limits, Player, Rational, Result, Turn};

use super::values::Value;
use super::{ENDLESS, lottery};

/// A position's number in a component: first the members, and then the exits, which are the positions one step outside.
pub(super) type Node = u32;

const ABSENT: Node = Node::MAX;

pub(super) struct Component {
    positions: Vec<Position>,
    /// The turn at each member.
    pub turns: Vec<Turn>,
    pub successors: Adjacency,
    pub predecessors: Adjacency,
    /// The probability of each edge, up to the last one that is chance's.
    probabilities: Vec<Rational>,
}

impl Component {
    /// `moves` are those that the players may make. `nodes` is working space, which later calls use again.
    pub fn new(
        game: &dyn Game,
        graph: &Graph,
        moves: &Adjacency,
        members: &[Position],
        nodes: &mut Vec<Node>,
        limits: &Limits,
    ) -> Result<Component> {
        nodes.resize(graph.len(), ABSENT);
        let mut positions = members.to_vec();
        (0..).zip(members).for_each(|(node, member)| nodes[*member as usize] = node);
        let mut node_of = |position: Position| {
            if nodes[position as usize] == ABSENT {
                nodes[position as usize] = positions.len() as Node;
                positions.push(position);
            }
            nodes[position as usize]
        };
        let (mut successors, mut probabilities) = (Adjacency::default(), Vec::new());
        for &member in members {
            limits.check()?;
            if graph.turn(member) == Turn::Chance {
                let (targets, odds): (Vec<_>, Vec<_>) = lottery(game, graph, member)?.into_iter().unzip();
                probabilities.resize(successors.edges(), Rational::ONE);
                probabilities.extend(odds);
                successors.push(targets.into_iter().map(&mut node_of))?;
            } else {
                successors.push(moves.of(member).iter().copied().map(&mut node_of))?;
            }
        }
        positions.iter().for_each(|position| nodes[*position as usize] = ABSENT);
        positions[members.len()..].iter().try_for_each(|_| successors.push([]))?;
        let turns = members.iter().map(|member| graph.turn(*member)).collect();
        Ok(Component { positions, turns, predecessors: successors.reversed(limits)?, successors, probabilities })
    }

    pub fn members(&self) -> Range<Node> {
        0..self.turns.len() as Node
    }

    pub fn exits(&self) -> &[Position] {
        &self.positions[self.turns.len()..]
    }

    /// The player on turn at a member, unless chance is.
    pub fn mover(&self, member: Node) -> Option<Player> {
        match self.turns[member as usize] {
            Turn::Player(mover) => Some(mover),
            _ => None,
        }
    }

    /// Where chance leads from a member, with the probabilities.
    pub fn lottery(&self, member: Node) -> impl Iterator<Item = (Node, &Rational)> {
        self.successors.of(member).iter().copied().zip(&self.probabilities[self.successors.range(member)])
    }

    /// Writes the members' distances, given all values and the exits' distances. Both lists are the whole graph's.
    pub fn measure(
        &self,
        values: &[Value],
        distances: &mut [u32],
        delays: impl Fn(Player, Value) -> bool,
        limits: &Limits,
    ) -> Result<()> {
        let position = |node: Node| self.positions[node as usize] as usize;
        let value = |node: Node| values[position(node)];
        let is_played = |from: Node, to: Node| self.mover(from).is_none() || value(from) == value(to);
        // Successors are met in order of distance. Whoever hurries takes the first, and whoever delays the last.
        let awaited = |member: Node| match self.mover(member) {
            Some(mover) if delays(mover, value(member)) => {
                self.successors.of(member).iter().filter(|successor| is_played(member, **successor)).count() as u32
            }
            _ => 1,
        };
        let mut awaited: Vec<_> = self.members().map(awaited).collect();
        let exits = self.members().end..self.positions.len() as Node;
        let mut queue: BinaryHeap<_> = exits.map(|exit| Reverse((distances[position(exit)], exit))).collect();
        while let Some(Reverse((distance, node))) = queue.pop()
            && distance != ENDLESS
        {
            limits.check()?;
            for &source in self.predecessors.of(node) {
                if awaited[source as usize] > 0 && is_played(source, node) {
                    awaited[source as usize] -= 1;
                    if awaited[source as usize] == 0 {
                        distances[position(source)] = distance + 1;
                        queue.push(Reverse((distance + 1, source)));
                    }
                }
            }
        }
        Ok(())
    }
}
