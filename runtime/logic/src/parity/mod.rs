//! Solves parity games, one strongly connected component at a time.

mod tangles;
mod verify;

use ludex_game::formula::{Parity, ParityGame, Vertex};
use ludex_game::graph::{Adjacency, Components};
use ludex_game::{Limits, Result};

use tangles::{Dominion, find_dominions};

/// Stands for no vertex.
const NONE: Vertex = Vertex::MAX;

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

    pub(crate) fn unverified(game: &ParityGame, limits: &Limits) -> Result<ParitySolution> {
        let mut solver = Solver::new(game, limits)?;
        solver.run()?;
        let winners = solver.spots.iter().map(|spot| spot.winner.expect("parity games are determined")).collect();
        Ok(ParitySolution { winners, moves: solver.spots.iter().map(|spot| spot.choice).collect() })
    }

    pub fn winner(&self, vertex: Vertex) -> Parity {
        self.winners[vertex as usize]
    }

    /// Where the owner should go, if they win from this vertex.
    pub fn winning_move(&self, vertex: Vertex) -> Option<Vertex> {
        Some(self.moves[vertex as usize]).filter(|target| *target != NONE)
    }
}

/// What is known of a vertex. It is kept together so that following an edge misses the cache once.
#[derive(Clone, Copy)]
struct Spot {
    owner: Parity,
    winner: Option<Parity>,
    /// The successors that are not known to be lost for the owner.
    hopes: u32,
    choice: Vertex,
}

struct Solver<'a> {
    game: &'a ParityGame,
    limits: &'a Limits,
    predecessors: Adjacency,
    spots: Vec<Spot>,
    subgraphs: Subgraphs,
}

impl<'a> Solver<'a> {
    fn new(game: &'a ParityGame, limits: &'a Limits) -> Result<Solver<'a>> {
        let mut successors = Adjacency::default();
        game.vertices().try_for_each(|vertex| successors.push(game.successors(vertex).iter().copied()))?;
        let spot = |vertex| Spot {
            owner: game.owner(vertex),
            winner: None,
            hopes: game.successors(vertex).len() as u32,
            choice: NONE,
        };
        let (predecessors, spots) = (successors.reversed(limits)?, game.vertices().map(spot).collect());
        Ok(Solver { game, limits, predecessors, spots, subgraphs: Subgraphs::new(game.len()) })
    }

    fn run(&mut self) -> Result<()> {
        let game = self.game;
        for vertex in game.vertices() {
            let (owner, successors) = (game.owner(vertex), game.successors(vertex));
            if successors.is_empty() {
                self.award(&Dominion { winner: owner.opponent(), members: vec![(vertex, NONE)] })?;
            } else if Parity::of(game.priority(vertex)) == owner && successors.contains(&vertex) {
                self.award(&Dominion { winner: owner, members: vec![(vertex, vertex)] })?;
            }
        }
        // Every edge out of the last of these parts leads to a solved vertex.
        let mut parts: Vec<(Vec<Vertex>, bool)> = vec![(game.vertices().collect(), false)];
        while let Some((mut part, connected)) = parts.pop() {
            let before = part.len();
            part.retain(|vertex| self.spots[*vertex as usize].winner.is_none());
            let edges = self.subgraphs.induced(&part, |vertex| game.successors(vertex))?;
            if connected && part.len() == before {
                for dominion in find_dominions(game, &part, &edges, self.limits)? {
                    self.award(&dominion)?;
                }
                parts.push((part, false));
            } else {
                // A vertex on no cycle is solved as soon as its successors are.
                parts.extend(cycles(&part, &edges, self.limits)?.into_iter().rev().map(|cycle| (cycle, true)));
            }
        }
        Ok(())
    }

    /// Gives the dominion to its winner, with all the vertices from which they can force the play into it.
    fn award(&mut self, dominion: &Dominion) -> Result<()> {
        let winner = dominion.winner;
        let mut won = Vec::new();
        for &(vertex, choice) in &dominion.members {
            let spot = &mut self.spots[vertex as usize];
            if spot.winner.is_none() {
                *spot = Spot { winner: Some(winner), choice, ..*spot };
                won.push(vertex);
            }
        }
        let mut next = 0;
        while let Some(&target) = won.get(next) {
            next += 1;
            self.limits.check()?;
            for &source in self.predecessors.of(target) {
                let spot = &mut self.spots[source as usize];
                spot.hopes -= 1;
                if spot.winner.is_none() && (spot.owner == winner || spot.hopes == 0) {
                    spot.winner = Some(winner);
                    spot.choice = if spot.owner == winner { target } else { NONE };
                    won.push(source);
                }
            }
        }
        Ok(())
    }
}

/// Cuts out parts of a graph, in time that depends only on their size.
struct Subgraphs {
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
        for &vertex in part {
            let places = successors(vertex).iter().map(|target| self.places[*target as usize]);
            edges.push(places.filter(|place| *place != NONE))?;
        }
        part.iter().for_each(|vertex| self.places[*vertex as usize] = NONE);
        Ok(edges)
    }
}

/// The strongly connected components that have a cycle, each in order, and after all that it leads to.
fn cycles(part: &[Vertex], edges: &Adjacency, limits: &Limits) -> Result<Vec<Vec<Vertex>>> {
    let components = Components::of(edges, limits)?;
    let cycles = components.iter().filter(|component| edges.is_cycle(component)).map(|component| {
        let mut vertices: Vec<_> = component.iter().map(|place| part[*place as usize]).collect();
        vertices.sort_unstable();
        vertices
    });
    Ok(cycles.collect())
}
