//! Internal to Ludex: solves parity games.
//!
//! Two methods find dominions. A pass of `tangles` learns in all parts of a game at once, and `promotion` follows one
//! region at a time at far less cost for each. Where they make slow progress, as along a chain, what is left is split
//! into strongly connected components, which are solved from the bottom up.

#![forbid(unsafe_code)]

mod frontier;
mod peeling;
mod promotion;
mod subgame;
mod tangles;
mod verify;

use ludex_game::formula::{Parity, ParityGame, Vertex};
use ludex_game::graph::{Adjacency, Components};
use ludex_game::{Limits, Result};

use crate::frontier::Frontier;
use crate::subgame::{Allowance, Dominion, FEW_PASSES, Subgame};
use crate::tangles::Patience;

/// How many passes priority promotion may make over a component without finding a dominion.
const MANY_PASSES: usize = 640;
/// A game with no more priorities than this, as one for a Büchi goal or its negation has, goes straight to promotion.
const FEW_PRIORITIES: usize = 3;

/// Stands for no vertex.
pub(crate) const NONE: Vertex = Vertex::MAX;

/// Who wins from each vertex of a parity game, and how.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParitySolution {
    winners: Vec<Parity>,
    moves: Vec<Vertex>,
}

impl ParitySolution {
    /// Solves the game, and checks both players' strategies by another method before giving them out.
    pub fn of(game: &ParityGame, limits: &Limits) -> Result<ParitySolution> {
        let solution = ParitySolution::unverified(game, limits)?;
        verify::verify(game, &solution, limits)?;
        Ok(solution)
    }

    /// Solves the game without the check, for callers that make many games and hand out no strategy.
    pub fn unverified(game: &ParityGame, limits: &Limits) -> Result<ParitySolution> {
        ParitySolver::new(game, limits).run(MANY_PASSES)
    }

    pub fn winner(&self, vertex: Vertex) -> Parity {
        self.winners[vertex as usize]
    }

    /// Where the owner should go, if they win from this vertex.
    pub fn winning_move(&self, vertex: Vertex) -> Option<Vertex> {
        Some(self.moves[vertex as usize]).filter(|target| *target != NONE)
    }
}

/// What is known of a vertex. It is one struct so that following an edge costs one cache miss.
#[derive(Clone, Copy)]
struct VertexProgress {
    owner: Parity,
    winner: Option<Parity>,
    /// The successors that are not known to be lost for the owner.
    open_successors: u32,
    choice: Vertex,
}

struct ParitySolver<'a> {
    game: &'a ParityGame,
    limits: &'a Limits,
    /// Listed only if the first attempt leaves something unsolved.
    predecessors: Option<Adjacency>,
    unsolved: usize,
    vertices: Vec<VertexProgress>,
    subgraphs: Subgraphs,
}

impl<'a> ParitySolver<'a> {
    fn new(game: &'a ParityGame, limits: &'a Limits) -> ParitySolver<'a> {
        let entry = |vertex| VertexProgress {
            owner: game.owner(vertex),
            winner: None,
            open_successors: game.successors(vertex).len() as u32,
            choice: NONE,
        };
        let vertices = game.vertices().map(entry).collect();
        let subgraphs = Subgraphs::new(game.len());
        ParitySolver { game, limits, predecessors: None, unsolved: game.len(), vertices, subgraphs }
    }

    /// Priority promotion gets at most so many passes over a component.
    fn run(mut self, most_passes: usize) -> Result<ParitySolution> {
        let game = self.game;
        // Every edge out of the last of these parts leads to a solved vertex.
        let mut parts = vec![(game.vertices().collect::<Vec<_>>(), FEW_PASSES.min(most_passes))];
        while let Some((mut part, passes)) = parts.pop() {
            self.retain_unsolved(&mut part);
            let subgame = Subgame::of(game, &part, |_| None, &mut self.subgraphs)?;
            let dominions = find_dominions(&subgame, passes, passes == most_passes, self.limits)?;
            let won = dominions.map(|dominion| self.award(&subgame, &dominion));
            let [even, odd] = won.map(|won| self.attract(won));
            for (winner, weakened) in [(Parity::Even, even?), (Parity::Odd, odd?)] {
                self.retain_unsolved(&mut part);
                self.peel(winner, weakened, part.len() / 8)?;
            }
            self.retain_unsolved(&mut part);
            if part.is_empty() {
                continue;
            }
            // A vertex on no cycle is solved as soon as its successors are.
            let cycles = cycles(&part, &self.subgraphs.induced(&part, |vertex| game.successors(vertex))?, self.limits)?;
            parts.extend(cycles.into_iter().rev().map(|cycle| (cycle, most_passes)));
        }
        let winners = self.vertices.iter().map(|entry| entry.winner.expect("parity games are determined")).collect();
        Ok(ParitySolution { winners, moves: self.vertices.iter().map(|entry| entry.choice).collect() })
    }

    fn retain_unsolved(&self, part: &mut Vec<Vertex>) {
        part.retain(|vertex| self.vertices[*vertex as usize].winner.is_none());
    }

    fn award(&mut self, subgame: &Subgame, dominion: &Dominion) -> Frontier {
        let mut won = Frontier::default();
        let original = |place: u32| subgame.vertices.get(place as usize).copied().unwrap_or(NONE);
        for (vertex, choice) in dominion.members.iter().map(|(member, choice)| (original(*member), original(*choice))) {
            let entry = &mut self.vertices[vertex as usize];
            *entry = VertexProgress { winner: Some(dominion.winner), choice, ..*entry };
            won.reached.push(vertex);
        }
        self.unsolved -= won.reached.len();
        won
    }

    /// Gives the winner of some vertices all those from which they can force the play there. It lists the
    /// vertices that have only lost a move by that.
    fn attract(&mut self, mut won: Frontier) -> Result<Vec<Vertex>> {
        let mut weakened = Vec::new();
        if self.unsolved == 0 {
            return Ok(weakened);
        }
        let predecessors = match &mut self.predecessors {
            Some(known) => known,
            unknown => unknown.insert(predecessors_of(self.game, self.limits)?),
        };
        while let Some(batch) = won.advance(predecessors, |source| self.vertices[source as usize].open_successors) {
            self.limits.check()?;
            for place in batch {
                let target = won.reached[place];
                let winner = self.vertices[target as usize].winner;
                for &source in predecessors.of(target) {
                    let entry = &mut self.vertices[source as usize];
                    entry.open_successors -= 1;
                    let own = Some(entry.owner) == winner;
                    if entry.winner.is_none() && (own || entry.open_successors == 0) {
                        (entry.winner, entry.choice) = (winner, if own { target } else { NONE });
                        self.unsolved -= 1;
                        won.reached.push(source);
                    } else if entry.winner.is_none() {
                        weakened.push(source);
                    }
                }
            }
        }
        Ok(weakened)
    }
}

/// Tries the two methods in turn. Promotion gets so many passes, and if it `must_find` a dominion, learning all it needs.
fn find_dominions(game: &Subgame, passes: usize, must_find: bool, limits: &Limits) -> Result<[Dominion; 2]> {
    let is_something = |found: &[Dominion; 2]| found.iter().any(|dominion| !dominion.members.is_empty());
    if game.priorities.chunk_by(|high, low| high == low).nth(FEW_PRIORITIES).is_some() {
        let found = tangles::find_dominions(game, Patience::WhileFruitful, limits)?;
        if is_something(&found) {
            return Ok(found);
        }
    }
    let found = promotion::find_dominions(game, game.allow(passes), limits)?;
    if is_something(&found) || !must_find {
        Ok(found)
    } else {
        tangles::find_dominions(game, Patience::UntilFound, limits)
    }
}

fn predecessors_of(game: &ParityGame, limits: &Limits) -> Result<Adjacency> {
    let mut successors = Adjacency::default();
    game.vertices().try_for_each(|vertex| successors.push(game.successors(vertex).iter().copied()))?;
    successors.reversed(limits)
}

/// Cuts out parts of a graph, in time that depends only on their size.
pub(crate) struct Subgraphs {
    places: Vec<u32>,
}

impl Subgraphs {
    fn new(vertices: usize) -> Subgraphs {
        Subgraphs { places: vec![NONE; vertices] }
    }

    /// The edges among `part`, whose vertices are numbered by their places in it.
    fn induced<'a>(&mut self, part: &[Vertex], successors: impl Fn(Vertex) -> &'a [Vertex]) -> Result<Adjacency> {
        part.iter().enumerate().for_each(|(place, vertex)| self.places[*vertex as usize] = place as u32);
        let mut edges = Adjacency::default();
        let mut places = Vec::new();
        let mut ends = Vec::new();
        for batch in part.chunks(1 << 10) {
            // Each of these loops has its cache misses overlap, which they would not in one loop.
            let lists: Vec<_> = batch.iter().map(|vertex| successors(*vertex)).collect();
            places.clear();
            ends.clear();
            for list in lists {
                places.extend_from_slice(list);
                ends.push(places.len());
            }
            places.iter_mut().for_each(|target| *target = self.places[*target as usize]);
            for (start, end) in [0].iter().chain(&ends).zip(&ends) {
                edges.push(places[*start..*end].iter().copied().filter(|place| *place != NONE))?;
            }
        }
        part.iter().for_each(|vertex| self.places[*vertex as usize] = NONE);
        Ok(edges)
    }
}

/// The strongly connected components that have a cycle, each in order, and after all that it leads to.
pub(crate) fn cycles(part: &[Vertex], edges: &Adjacency, limits: &Limits) -> Result<Vec<Vec<Vertex>>> {
    let core = reached_from_cycles(edges, limits)?;
    let edges = Subgraphs::new(part.len()).induced(&core, |place| edges.of(place))?;
    let components = Components::of(&edges, limits)?;
    let cycles = components.iter().filter(|component| edges.is_cycle(component)).map(|component| {
        let mut vertices: Vec<_> = component.iter().map(|place| part[core[*place as usize] as usize]).collect();
        vertices.sort_unstable();
        vertices
    });
    Ok(cycles.collect())
}

/// What is left when vertices without predecessors are taken away again and again. That costs much less than a
/// depth-first search, whose cache misses cannot overlap.
fn reached_from_cycles(edges: &Adjacency, limits: &Limits) -> Result<Vec<u32>> {
    let vertices = 0..edges.len() as u32;
    let mut entries = vec![0; edges.len()];
    let mut removed = Frontier::default();
    vertices.clone().flat_map(|source| edges.of(source)).for_each(|target| entries[*target as usize] += 1);
    removed.reached.extend(vertices.clone().filter(|vertex| entries[*vertex as usize] == 0));
    while let Some(batch) = removed.advance(edges, |target| entries[target as usize]) {
        limits.check()?;
        for place in batch {
            for &target in edges.of(removed.reached[place]) {
                entries[target as usize] -= 1;
                removed.reached.extend((entries[target as usize] == 0).then_some(target));
            }
        }
    }
    Ok(vertices.filter(|vertex| entries[*vertex as usize] > 0).collect())
}

#[cfg(test)]
mod tests {
    use ludex_game::Random;

    use super::*;

    #[test]
    fn tangle_learning_finds_the_winners_that_promotion_does() {
        for seed in 0..200 {
            let (mut random, mut game, limits) = (Random(seed), ParityGame::default(), Limits::default());
            let size = 5 + random.below(300);
            for _ in 0..size {
                let successors: Vec<_> = (0..=random.below(3)).map(|_| random.below(size) as Vertex).collect();
                game.push(random.below(size) as u64, Parity::of(random.word()), successors);
            }
            let learnt = ParitySolver::new(&game, &limits).run(0).unwrap();
            assert!(verify::verify(&game, &learnt, &limits).is_ok(), "seed {seed}");
            assert_eq!(learnt.winners, ParitySolution::of(&game, &limits).unwrap().winners, "seed {seed}");
        }
    }
}
