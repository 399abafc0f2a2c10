//! Finds dominions by van Dijk's tangle learning.
//!
//! A *tangle* is a strongly connected set in which one player has a strategy that wins every cycle, so that the other
//! must leave it. Each pass divides the game into regions from the top priority down, attracting known tangles as well
//! as vertices, and learns the tangles that the regions hold. A tangle that cannot be left is a *dominion*.

use std::cmp::Reverse;

use ludex_game::formula::{Parity, ParityGame, Vertex};
use ludex_game::graph::{Adjacency, Components};
use ludex_game::{Limits, Result};

use super::NONE;

/// Vertices that a player wins without leaving them, each with the winner's move if it is theirs.
pub struct Dominion {
    pub winner: Parity,
    pub members: Vec<(Vertex, Vertex)>,
}

struct Tangle {
    inside: Dominion,
    escapes: u32,
    /// The escapes that no region has taken yet in this pass.
    open_escapes: u32,
}

#[derive(Clone, Copy)]
struct Spot {
    owner: Parity,
    /// Whether some tangle escapes to here.
    watched: bool,
    region: u32,
    /// The successors that no region has taken yet.
    open: u32,
    choice: u32,
}

struct Learner<'a> {
    successors: &'a Adjacency,
    predecessors: Adjacency,
    limits: &'a Limits,
    spots: Vec<Spot>,
    tangles: Vec<Tangle>,
    /// The tangles that escape to each watched vertex.
    watchers: rustc_hash::FxHashMap<u32, Vec<u32>>,
    /// The region being built, with its number and its player.
    members: Vec<u32>,
    region: u32,
    player: Parity,
    /// Scratch numbers for some vertices, and otherwise [`NONE`].
    marks: Vec<u32>,
}

/// At least one dominion of the subgame on `part`, where every vertex has a successor. `edges` numbers it by place.
pub fn find_dominions(game: &ParityGame, part: &[Vertex], edges: &Adjacency, limits: &Limits) -> Result<Vec<Dominion>> {
    let mut ranking: Vec<_> = (0..).zip(part).map(|(place, vertex)| (Reverse(game.priority(*vertex)), place)).collect();
    ranking.sort_unstable();
    let spot =
        |vertex: &Vertex| Spot { owner: game.owner(*vertex), watched: false, region: NONE, open: 0, choice: NONE };
    let mut learner = Learner {
        successors: edges,
        predecessors: edges.reversed(limits)?,
        limits,
        spots: part.iter().map(spot).collect(),
        tangles: Vec::new(),
        watchers: rustc_hash::FxHashMap::default(),
        members: Vec::new(),
        region: 0,
        player: Parity::Even,
        marks: vec![NONE; part.len()],
    };
    let mut dominions = Vec::new();
    while dominions.is_empty() {
        dominions = learner.pass(&ranking)?;
    }
    let vertex = |place: u32| part.get(place as usize).copied().unwrap_or(NONE);
    let members = dominions.iter_mut().flat_map(|dominion| &mut dominion.members);
    members.for_each(|member| *member = (vertex(member.0), vertex(member.1)));
    Ok(dominions)
}

impl Learner<'_> {
    /// The lowest region has nowhere to leak to, so every pass learns something.
    fn pass(&mut self, ranking: &[(Reverse<u64>, u32)]) -> Result<Vec<Dominion>> {
        for (vertex, spot) in (0..).zip(&mut self.spots) {
            *spot = Spot { region: NONE, open: self.successors.range(vertex).len() as u32, choice: NONE, ..*spot };
        }
        self.tangles.iter_mut().for_each(|tangle| tangle.open_escapes = tangle.escapes);
        let (mut learnt, mut left) = (Vec::new(), self.spots.len());
        for (region, level) in (0..).zip(ranking.chunk_by(|left, right| left.0 == right.0)) {
            (self.region, self.player) = (region, Parity::of(level[0].0.0));
            self.members.clear();
            level.iter().for_each(|(_, head)| self.take(*head, NONE));
            let heads = self.members.len();
            self.attract()?;
            self.extract(heads, &mut learnt)?;
            left -= self.members.len();
            if left == 0 {
                break;
            }
        }
        Ok(learnt.into_iter().filter_map(|tangle| self.learn(tangle)).collect())
    }

    fn take(&mut self, vertex: u32, choice: u32) {
        let spot = &mut self.spots[vertex as usize];
        if spot.region == NONE {
            (spot.region, spot.choice) = (self.region, choice);
            self.members.push(vertex);
        }
    }

    fn attract(&mut self) -> Result<()> {
        let mut next = 0;
        while let Some(&target) = self.members.get(next) {
            next += 1;
            self.limits.check()?;
            for &source in self.predecessors.of(target) {
                let spot = &mut self.spots[source as usize];
                spot.open -= 1;
                let own = spot.owner == self.player;
                if spot.region == NONE && (own || spot.open == 0) {
                    spot.region = self.region;
                    self.members.push(source);
                }
                if own && spot.region == self.region && spot.choice == NONE {
                    spot.choice = target;
                }
            }
            if self.spots[target as usize].watched {
                self.attract_tangles(target);
            }
        }
        Ok(())
    }

    fn attract_tangles(&mut self, escape: u32) {
        let mut tangles = std::mem::take(&mut self.tangles);
        for watcher in self.watchers[&escape].clone() {
            let tangle = &mut tangles[watcher as usize];
            tangle.open_escapes -= 1;
            let Dominion { winner, members } = &tangle.inside;
            let is_here = |(member, _): &(u32, u32)| self.spots[*member as usize].region >= self.region;
            if tangle.open_escapes == 0 && *winner == self.player && members.iter().all(is_here) {
                members.iter().for_each(|(member, choice)| self.take(*member, *choice));
            }
        }
        self.tangles = tangles;
    }

    /// Whether the play can drop from this member of the region to a lower one. Only a head can let it.
    fn leaks(&self, member: u32) -> bool {
        let spot = self.spots[member as usize];
        if spot.owner == self.player { spot.choice == NONE } else { spot.open > 0 }
    }

    /// Adds the region's tangles: the bottom components of what its player's strategy leaves of it.
    fn extract(&mut self, heads: usize, learnt: &mut Vec<Dominion>) -> Result<()> {
        let mut reached: Vec<_> = self.members[..heads].iter().copied().filter(|head| !self.leaks(*head)).collect();
        if reached.is_empty() {
            return Ok(());
        }
        let edges = self.follow_strategy(&mut reached)?;
        let mut homes = vec![NONE; reached.len()];
        for (home, component) in (0..).zip(Components::of(&edges, self.limits)?.iter()) {
            component.iter().for_each(|place| homes[*place as usize] = home);
            let mut targets = component.iter().flat_map(|place| edges.of(*place));
            if edges.is_cycle(component) && targets.all(|target| homes[*target as usize] == home) {
                let members = component.iter().map(|place| reached[*place as usize]);
                let members = members.map(|member| (member, self.spots[member as usize].choice)).collect();
                learnt.push(Dominion { winner: self.player, members });
            }
        }
        Ok(())
    }

    /// Extends `reached` along the plays inside the region that keep to the strategy, and gives their edges by place.
    fn follow_strategy(&mut self, reached: &mut Vec<u32>) -> Result<Adjacency> {
        (0..).zip(reached.iter()).for_each(|(place, vertex)| self.marks[*vertex as usize] = place);
        let mut edges = Adjacency::default();
        while let Some(&source) = reached.get(edges.len()) {
            let spot = self.spots[source as usize];
            let targets = match spot.owner == self.player {
                _ if self.leaks(source) => &[],
                true => std::slice::from_ref(&spot.choice),
                false => self.successors.of(source),
            };
            let inside = targets.iter().filter(|target| self.spots[**target as usize].region == self.region);
            edges.push(inside.map(|&target| {
                let mark = &mut self.marks[target as usize];
                if *mark == NONE {
                    *mark = reached.len() as u32;
                    reached.push(target);
                }
                *mark
            }))?;
        }
        reached.iter().for_each(|vertex| self.marks[*vertex as usize] = NONE);
        Ok(edges)
    }

    /// Remembers a tangle, or gives it back if it is a dominion.
    fn learn(&mut self, inside: Dominion) -> Option<Dominion> {
        inside.members.iter().for_each(|(member, _)| self.marks[*member as usize] = 0);
        let losers = inside.members.iter().filter(|(_, choice)| *choice == NONE);
        let targets = losers.flat_map(|(member, _)| self.successors.of(*member)).copied();
        let mut escapes: Vec<_> = targets.filter(|target| self.marks[*target as usize] == NONE).collect();
        inside.members.iter().for_each(|(member, _)| self.marks[*member as usize] = NONE);
        escapes.sort_unstable();
        escapes.dedup();
        if escapes.is_empty() {
            return Some(inside);
        }
        for &escape in &escapes {
            self.spots[escape as usize].watched = true;
            self.watchers.entry(escape).or_default().push(self.tangles.len() as u32);
        }
        self.tangles.push(Tangle { inside, escapes: escapes.len() as u32, open_escapes: 0 });
        None
    }
}
