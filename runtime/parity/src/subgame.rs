//! The part of a game in which dominions are looked for, and how long to look.

use std::cmp::Reverse;

use ludex_game::Result;
use ludex_game::formula::{Parity, ParityGame, Vertex};
use ludex_game::graph::Adjacency;

use crate::{NONE, Subgraphs};

/// A little work, in passes over the whole subgame.
pub const FEW_PASSES: usize = 8;

/// Some vertices of a game, whose other successors are lost for them. They are numbered from the highest priority down.
pub struct Subgame {
    /// Their numbers in the whole game.
    pub vertices: Vec<Vertex>,
    pub priorities: Vec<u64>,
    pub owners: Vec<Parity>,
    pub edges: Adjacency,
}

/// Vertices that a player wins without leaving them, each with the winner's move if it is theirs.
pub struct Dominion {
    pub winner: Parity,
    pub members: Vec<(Vertex, Vertex)>,
}

/// How many more vertices may be visited, before what is left of a subgame is split into components.
pub struct Allowance {
    size: usize,
    spent: usize,
    most: usize,
}

impl Subgame {
    /// Where `stuck` names a player, the vertex becomes theirs and has no move, so that they lose there.
    pub fn of(
        game: &ParityGame,
        part: &[Vertex],
        stuck: impl Fn(Vertex) -> Option<Parity>,
        subgraphs: &mut Subgraphs,
    ) -> Result<Subgame> {
        let entry = |&vertex: &Vertex| (game.priority(vertex), vertex, stuck(vertex).unwrap_or(game.owner(vertex)));
        let mut ranking: Vec<_> = part.iter().map(entry).collect();
        ranking.sort_unstable_by_key(|(priority, vertex, _)| (Reverse(*priority), *vertex));
        let (priorities, vertices, owners): (_, Vec<_>, _) = ranking.into_iter().collect();
        let successors = |vertex| if stuck(vertex).is_some() { &[] } else { game.successors(vertex) };
        Ok(Subgame { edges: subgraphs.induced(&vertices, successors)?, vertices, priorities, owners })
    }

    pub fn allow(&self, passes: usize) -> Allowance {
        Allowance { size: self.vertices.len(), spent: 0, most: passes.saturating_mul(self.vertices.len()) }
    }

    /// The vertices where the player can stay for ever and win, or where the other cannot move.
    pub fn plain_wins(&self, winner: Parity) -> Dominion {
        let members = (0..).zip(self.priorities.iter().zip(&self.owners)).filter_map(|(vertex, (priority, owner))| {
            let (own, successors) = (*owner == winner, self.edges.of(vertex));
            let stays = own && Parity::of(*priority) == winner && successors.contains(&vertex);
            (stays || !own && successors.is_empty()).then_some((vertex, if stays { vertex } else { NONE }))
        });
        Dominion { winner, members: members.collect() }
    }
}

impl Allowance {
    pub fn spend(&mut self, visits: usize) {
        self.spent += visits;
    }

    /// Taking a dominion away may have split the subgame, so the search goes on only a few times as long as it has.
    pub fn found_dominion(&mut self) {
        self.most = self.most.min(4 * self.spent + 2 * FEW_PASSES * self.size);
    }

    pub fn is_spent(&self) -> bool {
        self.spent > self.most
    }
}
