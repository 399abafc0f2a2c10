//! A strongly connected component, as a small graph of its own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use ludex_game::graph::{Adjacency, Graph, Position};
use ludex_game::{Game, Limits, Player, Rational, Result, Turn};
use ludex_markov::Process;

use super::ENDLESS;
use super::payoffs::PayoffId;

/// A position's number in a component: first the members, and then the exits, which are the positions one step outside.
pub(super) type LocalIndex = u32;

const ABSENT: LocalIndex = LocalIndex::MAX;

pub(super) struct Subgraph {
    positions: Vec<Position>,
    /// The turn at each member.
    pub turns: Vec<Turn>,
    pub successors: Adjacency,
    pub predecessors: Adjacency,
    /// The probability of each edge, up to the last one that is chance's.
    probabilities: Vec<Rational>,
}

impl Subgraph {
    /// `nodes` is working space, which later calls use again.
    pub fn new(
        game: &dyn Game,
        graph: &Graph,
        members: &[Position],
        nodes: &mut Vec<LocalIndex>,
        limits: &Limits,
    ) -> Result<Subgraph> {
        nodes.resize(graph.len(), ABSENT);
        let mut positions = members.to_vec();
        (0..).zip(members).for_each(|(node, member)| nodes[*member as usize] = node);
        let mut node_of = |position: Position| {
            if nodes[position as usize] == ABSENT {
                nodes[position as usize] = positions.len() as LocalIndex;
                positions.push(position);
            }
            nodes[position as usize]
        };
        let mut successors = Adjacency::default();
        let mut probabilities = Vec::new();
        for &member in members {
            limits.check()?;
            if graph.turn(member) == Turn::Chance {
                let (targets, odds): (Vec<_>, Vec<_>) = graph.lottery(game, member)?.into_iter().unzip();
                probabilities.resize(successors.edges(), Rational::ONE);
                probabilities.extend(odds);
                successors.push(targets.into_iter().map(&mut node_of))?;
            } else {
                successors.push(graph.successors().of(member).iter().copied().map(&mut node_of))?;
            }
        }
        positions.iter().for_each(|position| nodes[*position as usize] = ABSENT);
        positions[members.len()..].iter().try_for_each(|_| successors.push([]))?;
        let turns = members.iter().map(|member| graph.turn(*member)).collect();
        Ok(Subgraph { positions, turns, predecessors: successors.reversed(limits)?, successors, probabilities })
    }

    pub fn members(&self) -> Range<LocalIndex> {
        0..self.turns.len() as LocalIndex
    }

    pub fn exits(&self) -> &[Position] {
        &self.positions[self.turns.len()..]
    }

    /// The player on turn at a member, unless chance is.
    pub fn mover(&self, member: LocalIndex) -> Option<Player> {
        match self.turns[member as usize] {
            Turn::Player(mover) => Some(mover),
            _ => None,
        }
    }

    /// Where chance leads from a member, with the probabilities.
    fn lottery(&self, member: LocalIndex) -> impl Iterator<Item = (LocalIndex, &Rational)> {
        self.successors.of(member).iter().copied().zip(&self.probabilities[self.successors.range(member)])
    }

    /// The component as a process with the same nodes, in which each exit is an end that pays so many players as given.
    pub fn process<'a>(&self, players: usize, exits: impl Iterator<Item = &'a [Rational]>) -> Result<Process> {
        let mut process = Process::new(players);
        for member in self.members() {
            match self.mover(member) {
                Some(_) => self
                    .successors
                    .of(member)
                    .iter()
                    .for_each(|to| process.add_action([(*to, &Rational::ONE, &[][..])])),
                None => process.add_action(self.lottery(member).map(|(to, probability)| (to, probability, &[][..]))),
            }
            process.end_node(self.turns[member as usize].players())?;
        }
        exits.into_iter().try_for_each(|payoffs| process.add_end(payoffs.to_vec()))?;
        Ok(process)
    }

    /// Writes the members' distances, given all values and the exits' distances. Both lists are the whole graph's.
    pub fn measure(
        &self,
        values: &[PayoffId],
        distances: &mut [u32],
        delays: impl Fn(Player, PayoffId) -> bool,
        limits: &Limits,
    ) -> Result<()> {
        let position = |node: LocalIndex| self.positions[node as usize] as usize;
        let value = |node: LocalIndex| values[position(node)];
        let is_played = |from: LocalIndex, to: LocalIndex| self.mover(from).is_none() || value(from) == value(to);
        // Successors are met in order of distance. Whoever hurries takes the first, and whoever delays the last.
        let awaited = |member: LocalIndex| match self.mover(member) {
            Some(mover) if delays(mover, value(member)) => {
                self.successors.of(member).iter().filter(|successor| is_played(member, **successor)).count() as u32
            }
            _ => 1,
        };
        let mut awaited: Vec<_> = self.members().map(awaited).collect();
        let exits = self.members().end..self.positions.len() as LocalIndex;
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
