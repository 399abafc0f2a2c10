//! Finds dominions by van Dijk's tangle learning.
//!
//! A *tangle* is a strongly connected set in which one player has a strategy that wins every cycle, so that the other
//! must leave it. Each pass divides the game into regions from the top priority down, attracting known tangles as well
//! as vertices, and learns the tangles that the regions hold. A tangle that cannot be left is a *dominion*. The next
//! pass starts at the highest region that a new tangle can change.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use ludex_game::formula::Parity;
use ludex_game::graph::{Adjacency, Components};
use ludex_game::{Limits, Result};

use crate::frontier::Frontier;
use crate::{Dominion, FEW_PASSES, NONE, Subgame};

/// When to stop looking for dominions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// After a few passes, or after one that has found no dominion and hardly any tangle.
    WhileFruitful,
    /// After a dominion has been found, and then several times as much work again.
    UntilFound,
}

/// A pass that learns fewer tangles than this has done what a few promotions would.
const FRUITFUL: usize = 8;

struct Tangle {
    inside: Dominion,
    /// How many of its escapes are in no region yet.
    open_escapes: u32,
}

#[derive(Clone, Copy)]
struct RegionEntry {
    owner: Parity,
    /// Whether this vertex is an escape of some tangle.
    watched: bool,
    region: u32,
    /// The successors that no region has taken yet.
    open: u32,
    choice: u32,
}

struct TangleLearner<'a> {
    priorities: &'a [u64],
    successors: &'a Adjacency,
    predecessors: Adjacency,
    limits: &'a Limits,
    vertices: Vec<RegionEntry>,
    /// The vertices that were in no region when the pass began.
    free: FixedBitSet,
    tangles: Vec<Tangle>,
    /// The tangles that escape to each watched vertex.
    watchers: rustc_hash::FxHashMap<u32, Vec<u32>>,
    /// The vertices of the regions, from the highest down.
    members: Frontier,
    /// Where each region's members start. The last is the one being built.
    starts: Vec<u32>,
    /// The winners of the first regions, which are dominions and stay.
    winners: Vec<Parity>,
    /// The number of the region being built, and its player.
    region: u32,
    player: Parity,
    /// Scratch numbers for some vertices, and otherwise [`NONE`].
    marks: Vec<u32>,
}

pub fn find_dominions(game: &Subgame, patience: Patience, limits: &Limits) -> Result<[Dominion; 2]> {
    let mut learner = TangleLearner::new(game, limits)?;
    let (size, mut allowance) =
        (game.vertices.len(), game.allow(if patience == Patience::UntilFound { usize::MAX } else { FEW_PASSES }));
    let mut solved = learner.settle(&[Parity::Even, Parity::Odd].map(|winner| game.plain_wins(winner)))?;
    while solved < size && !allowance.is_spent() {
        allowance.spend(size - learner.members.reached.len() + size / 64);
        let learnt = learner.pass()?;
        let is_fruitful = learnt.len() >= FRUITFUL;
        let dominions = learner.learn(learnt);
        if !dominions.is_empty() {
            solved = learner.settle(&dominions)?;
            allowance.found_dominion();
        } else if !is_fruitful && patience == Patience::WhileFruitful {
            break;
        }
    }
    Ok([Parity::Even, Parity::Odd].map(|winner| {
        let won = (0..)
            .zip(&learner.vertices)
            .filter(|(_, entry)| learner.winners.get(entry.region as usize) == Some(&winner));
        Dominion { winner, members: won.map(|(place, entry)| (place, entry.choice)).collect() }
    }))
}

impl<'a> TangleLearner<'a> {
    fn new(game: &'a Subgame, limits: &'a Limits) -> Result<TangleLearner<'a>> {
        let Subgame { priorities, owners, edges: successors, .. } = game;
        let entry = |(place, &owner): (u32, &Parity)| {
            let open = successors.range(place).len() as u32;
            RegionEntry { owner, watched: false, region: NONE, open, choice: NONE }
        };
        let mut free = FixedBitSet::with_capacity(owners.len());
        free.insert_range(..);
        Ok(TangleLearner {
            priorities,
            successors,
            predecessors: successors.reversed(limits)?,
            limits,
            vertices: (0..).zip(owners).map(entry).collect(),
            free,
            tangles: Vec::new(),
            watchers: rustc_hash::FxHashMap::default(),
            members: Frontier::default(),
            starts: Vec::new(),
            winners: Vec::new(),
            region: 0,
            player: Parity::Even,
            marks: vec![NONE; owners.len()],
        })
    }

    /// Divides the free vertices into regions, and gives the tangles in those. The lowest region has nowhere to leak
    /// to, so there is at least one.
    fn pass(&mut self) -> Result<Vec<Dominion>> {
        let mut learnt = Vec::new();
        let all = std::mem::replace(&mut self.free, FixedBitSet::with_capacity(self.vertices.len()));
        let priorities = self.priorities;
        let mut free = all.ones().peekable();
        while let Some(top) = free.find(|vertex| self.vertices[*vertex].region == NONE) {
            let first = self.begin_region(Parity::of(priorities[top]));
            self.take(top as u32, NONE);
            while let Some(head) = free.next_if(|vertex| priorities[*vertex] == priorities[top]) {
                self.take(head as u32, NONE);
            }
            let heads = first..self.members.reached.len();
            self.attract()?;
            self.extract(heads, &mut learnt)?;
        }
        Ok(learnt)
    }

    /// Gives the place of the new region's first member.
    fn begin_region(&mut self, player: Parity) -> usize {
        (self.region, self.player) = (self.starts.len() as u32, player);
        self.starts.push(self.members.reached.len() as u32);
        self.members.reached.len()
    }

    fn take(&mut self, vertex: u32, choice: u32) {
        let entry = &mut self.vertices[vertex as usize];
        if entry.region == NONE {
            (entry.region, entry.choice) = (self.region, choice);
            self.members.reached.push(vertex);
        }
    }

    fn attract(&mut self) -> Result<()> {
        while let Some(batch) = self.members.advance(&self.predecessors, |source| self.vertices[source as usize].open) {
            self.limits.check()?;
            batch.for_each(|place| self.attract_to(self.members.reached[place]));
        }
        Ok(())
    }

    fn attract_to(&mut self, target: u32) {
        for &source in self.predecessors.of(target) {
            let entry = &mut self.vertices[source as usize];
            if entry.region < self.region {
                continue;
            }
            entry.open -= 1;
            let own = entry.owner == self.player;
            if entry.region == NONE && (own || entry.open == 0) {
                entry.region = self.region;
                self.members.reached.push(source);
            }
            if own && entry.region == self.region && entry.choice == NONE {
                entry.choice = target;
            }
        }
        if self.vertices[target as usize].watched {
            self.attract_tangles(target);
        }
    }

    fn attract_tangles(&mut self, escape: u32) {
        let mut tangles = std::mem::take(&mut self.tangles);
        for watcher in self.watchers[&escape].clone() {
            let tangle = &mut tangles[watcher as usize];
            tangle.open_escapes -= 1;
            let Dominion { winner, members } = &tangle.inside;
            let is_here = |(member, _): &(u32, u32)| self.vertices[*member as usize].region >= self.region;
            if tangle.open_escapes == 0 && *winner == self.player && members.iter().all(is_here) {
                members.iter().for_each(|(member, choice)| self.take(*member, *choice));
            }
        }
        self.tangles = tangles;
    }

    /// Whether the opponent can take the play from this member to a lower region. That is possible only at a *head*, a
    /// vertex of the region's top priority, since the others were attracted.
    fn leaks(&self, member: u32) -> bool {
        let entry = self.vertices[member as usize];
        if entry.owner == self.player { entry.choice == NONE } else { entry.open > 0 }
    }

    /// Adds the region's tangles: the bottom components of what its player's strategy leaves of it.
    fn extract(&mut self, heads: Range<usize>, learnt: &mut Vec<Dominion>) -> Result<()> {
        let mut reached: Vec<_> =
            self.members.reached[heads].iter().copied().filter(|head| !self.leaks(*head)).collect();
        if reached.is_empty() {
            return Ok(());
        }
        let edges = self.follow_strategy(&mut reached)?;
        let mut components_of = vec![NONE; reached.len()];
        for (number, component) in (0..).zip(Components::of(&edges, self.limits)?.iter()) {
            component.iter().for_each(|place| components_of[*place as usize] = number);
            let mut targets = component.iter().flat_map(|place| edges.of(*place));
            if edges.is_cycle(component) && targets.all(|target| components_of[*target as usize] == number) {
                let members = component.iter().map(|place| reached[*place as usize]);
                let members = members.map(|member| (member, self.vertices[member as usize].choice)).collect();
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
            let entry = self.vertices[source as usize];
            let targets = match entry.owner == self.player {
                _ if self.leaks(source) => &[],
                true => std::slice::from_ref(&entry.choice),
                false => self.successors.of(source),
            };
            let inside = targets.iter().filter(|target| self.vertices[**target as usize].region == self.region);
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

    /// Remembers the tangles, and undoes the regions that they change. It gives back the dominions among them.
    fn learn(&mut self, learnt: Vec<Dominion>) -> Vec<Dominion> {
        let mut dominions = Vec::new();
        let mut highest = NONE;
        for inside in learnt {
            let escapes = self.escapes(&inside);
            // The tangle joins a region when the last of its escapes has, which is in the lowest of theirs.
            let lowest = escapes.iter().map(|escape| self.vertices[*escape as usize].region).max();
            let Some(lowest) = lowest.filter(|region| *region as usize >= self.winners.len()) else {
                dominions.push(inside);
                continue;
            };
            highest = highest.min(lowest);
            for escape in escapes {
                self.vertices[escape as usize].watched = true;
                self.watchers.entry(escape).or_default().push(self.tangles.len() as u32);
            }
            self.tangles.push(Tangle { inside, open_escapes: 0 });
        }
        self.undo(if dominions.is_empty() { highest as usize } else { self.winners.len() });
        dominions
    }

    /// Adds a region for each dominion, when there are no other regions, and says how many vertices are now solved.
    fn settle(&mut self, dominions: &[Dominion]) -> Result<usize> {
        for dominion in dominions {
            self.begin_region(dominion.winner);
            self.winners.push(dominion.winner);
            dominion.members.iter().for_each(|(member, choice)| self.take(*member, *choice));
            self.attract()?;
        }
        Ok(self.members.reached.len())
    }

    /// The vertices outside a tangle to which its loser can move.
    fn escapes(&mut self, inside: &Dominion) -> Vec<u32> {
        inside.members.iter().for_each(|(member, _)| self.marks[*member as usize] = 0);
        let losers = inside.members.iter().filter(|(_, choice)| *choice == NONE);
        let targets = losers.flat_map(|(member, _)| self.successors.of(*member)).copied();
        let mut escapes: Vec<_> = targets.filter(|target| self.marks[*target as usize] == NONE).collect();
        inside.members.iter().for_each(|(member, _)| self.marks[*member as usize] = NONE);
        escapes.sort_unstable();
        escapes.dedup();
        escapes
    }

    /// Frees the members of this region and of all below it.
    fn undo(&mut self, region: usize) {
        let first = self.starts[region] as usize;
        self.free.extend(self.members.reached[first..].iter().map(|member| *member as usize));
        self.members.truncate(first);
        self.starts.truncate(region);
        for vertex in self.free.ones() {
            let open = self.successors.of(vertex as u32).iter().filter(|target| self.free[**target as usize]).count();
            let entry = &mut self.vertices[vertex];
            *entry = RegionEntry { region: NONE, open: open as u32, choice: NONE, ..*entry };
            if entry.watched {
                self.watchers[&(vertex as u32)]
                    .iter()
                    .for_each(|tangle| self.tangles[*tangle as usize].open_escapes += 1);
            }
        }
    }
}
