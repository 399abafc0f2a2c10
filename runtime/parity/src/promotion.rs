//! Finds dominions by the priority promotion of Benerecetti, Dell'Erba and Mogavero.
//!
//! The game is divided into regions from the top priority down, each the attractor of its *heads*, the vertices of its
//! priority. A region that the opponent can leave only for higher ones is *promoted*: it joins the lowest of those, and
//! the regions between are dissolved. One that cannot be left at all is a dominion. A promotion costs about as much as
//! what it dissolves, however large the region, so a region can climb through thousands of priorities in one pass.
//!
//! With two priorities this is the classic algorithm for Büchi games, and for safety or reachability one attractor.

use std::hint::black_box;

use fixedbitset::FixedBitSet;
use ludex_game::formula::Parity;
use ludex_game::{Limits, Result};

use crate::{Allowance, Dominion, NONE, Subgame};

/// How many vertices have their entrances fetched together, so that the cache misses overlap.
const BATCH: usize = 64;

/// An edge, as its target lists it. With the sets of [`Promoter`], which stay in the cache, it mostly says whether its
/// source is attracted.
#[derive(Clone, Copy, Default)]
struct Entrance {
    source: u32,
    /// Another successor of the source, if it has one.
    sibling: u32,
}

struct Region {
    player: Parity,
    /// Two regions that join take the label of the larger.
    label: u32,
    members: Vec<u32>,
    /// The first of its heads. Every vertex before that is in a higher region.
    top: u32,
    /// The heads from which the opponent may still be able to reach a free vertex.
    leaking: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Membership {
    /// The label of the region, unless the vertex is free.
    label: u32,
    /// The move of the region's player, if it is their vertex.
    choice: u32,
}

struct Promoter<'a> {
    game: &'a Subgame,
    limits: &'a Limits,
    /// Where each vertex's entrances start.
    starts: Vec<u32>,
    entrances: Vec<Entrance>,
    /// The vertices that are in no region.
    free: FixedBitSet,
    owned_by_odd: FixedBitSet,
    /// The vertices with more than two successors, and for each the edge at which a free one was last found.
    wide: FixedBitSet,
    watched: Vec<u32>,
    memberships: Vec<Membership>,
    /// From the highest down. The first two are what Even and Odd have won.
    regions: Vec<Region>,
    /// For each label, the place of its region.
    places: Vec<u32>,
    unused_labels: Vec<u32>,
    allowance: Allowance,
}

pub fn find_dominions(game: &Subgame, allowance: Allowance, limits: &Limits) -> Result<[Dominion; 2]> {
    let mut promoter = Promoter::new(game, allowance, limits)?;
    promoter.run()?;
    Ok([Parity::Even, Parity::Odd].map(|winner| {
        let choice = |member: u32| promoter.memberships[member as usize].choice;
        let members = promoter.regions[winner as usize].members.iter();
        let members =
            members.map(|&member| (member, if promoter.owns(winner, member) { choice(member) } else { NONE }));
        Dominion { winner, members: members.collect() }
    }))
}

impl<'a> Promoter<'a> {
    fn new(game: &'a Subgame, allowance: Allowance, limits: &'a Limits) -> Result<Promoter<'a>> {
        let (edges, size) = (&game.edges, game.edges.len());
        let bytes = 16 * size + size_of::<Entrance>() * edges.edges();
        // Asking for memory costs more than solving a small component.
        if bytes >= 1 << 20 {
            limits.allow(bytes)?;
        }
        let mut starts = vec![0; size + 1];
        edges.pairs().for_each(|(_, target)| starts[target as usize] += 1);
        (1..=size).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut entrances = vec![Entrance::default(); edges.edges()];
        for source in 0..size as u32 {
            let targets = edges.of(source);
            for (&target, &sibling) in targets.iter().zip(targets.iter().skip(1).chain(targets.first())) {
                starts[target as usize] -= 1;
                entrances[starts[target as usize] as usize] = Entrance { source, sibling };
            }
        }
        let select = |test: &dyn Fn(usize) -> bool| {
            let mut set = FixedBitSet::with_capacity(size);
            set.extend((0..size).filter(|vertex| test(*vertex)));
            set
        };
        Ok(Promoter {
            game,
            limits,
            starts,
            entrances,
            free: select(&|_| true),
            owned_by_odd: select(&|vertex| game.owners[vertex] == Parity::Odd),
            wide: select(&|vertex| edges.range(vertex as u32).len() > 2),
            watched: vec![0; size],
            memberships: vec![Membership { label: NONE, choice: NONE }; size],
            regions: Vec::new(),
            places: Vec::new(),
            unused_labels: Vec::new(),
            allowance,
        })
    }

    fn run(&mut self) -> Result<()> {
        for winner in [Parity::Even, Parity::Odd] {
            let mut region = self.new_region(winner, 0);
            for (vertex, choice) in self.game.plain_wins(winner).members {
                self.take(&mut region, vertex, choice);
            }
            self.attract(&mut region, 0)?;
            self.regions.push(region);
        }
        let mut next = 0;
        while !self.allowance.is_spent()
            && let Some(top) = self.first_free(next)
        {
            next = top;
            let mut region = self.region_from(top as u32)?;
            while self.is_closed(&mut region) {
                region = self.promote(region)?;
                next = region.top as usize;
                if self.places[region.label as usize] < 2 {
                    self.allowance.found_dominion();
                    break;
                }
            }
            self.regions.insert(self.places[region.label as usize] as usize, region);
        }
        Ok(())
    }

    fn first_free(&mut self, from: usize) -> Option<usize> {
        let bits = usize::BITS as usize;
        let words = &self.free.as_slice()[from / bits..];
        let skipped = words.iter().position(|word| *word != 0)?;
        self.allowance.spend(skipped / 8);
        Some((from / bits + skipped) * bits + words[skipped].trailing_zeros() as usize)
    }

    /// An empty region, which is to be the lowest.
    fn new_region(&mut self, player: Parity, top: u32) -> Region {
        let label = self.unused_labels.pop().unwrap_or(self.places.len() as u32);
        self.places.resize(self.places.len().max(label as usize + 1), NONE);
        self.places[label as usize] = self.regions.len() as u32;
        Region { player, label, members: Vec::new(), top, leaking: Vec::new() }
    }

    /// The attractor of the free vertices that have the priority of the first.
    fn region_from(&mut self, top: u32) -> Result<Region> {
        let priorities = &self.game.priorities[top as usize..];
        let mut region = self.new_region(Parity::of(priorities[0]), top);
        let count = priorities.iter().take_while(|priority| **priority == priorities[0]).count();
        self.allowance.spend(count / 8);
        (top..top + count as u32).for_each(|head| self.take(&mut region, head, NONE));
        region.leaking.clone_from(&region.members);
        self.attract(&mut region, 0)?;
        Ok(region)
    }

    #[inline]
    fn owns(&self, player: Parity, vertex: u32) -> bool {
        self.owned_by_odd.contains(vertex as usize) == (player == Parity::Odd)
    }

    #[inline]
    fn take(&mut self, region: &mut Region, vertex: u32, choice: u32) {
        if self.free.contains(vertex as usize) {
            self.free.remove(vertex as usize);
            self.memberships[vertex as usize] = Membership { label: region.label, choice };
            region.members.push(vertex);
        }
    }

    #[inline]
    fn entrances(&self, target: u32) -> std::ops::Range<usize> {
        self.starts[target as usize] as usize..self.starts[target as usize + 1] as usize
    }

    /// Adds to a region all that its player can force to its members from the one at `first` on.
    fn attract(&mut self, region: &mut Region, first: usize) -> Result<()> {
        let mut done = first;
        while done < region.members.len() {
            self.limits.check()?;
            let batch = done..region.members.len().min(done + BATCH);
            let targets = || region.members[batch.clone()].iter().map(|target| self.entrances(*target).start);
            black_box(targets().fold(0, |sum, start| sum ^ start));
            black_box(targets().fold(0, |sum, start| sum ^ self.entrances.get(start).map_or(0, |it| it.source)));
            done = batch.end;
            batch.for_each(|place| self.attract_to(region, region.members[place]));
        }
        self.allowance.spend(done - first);
        Ok(())
    }

    #[inline]
    fn attract_to(&mut self, region: &mut Region, target: u32) {
        for edge in self.entrances(target) {
            let Entrance { source, sibling } = self.entrances[edge];
            let is_own = self.owns(region.player, source);
            if self.free.contains(source as usize) & (is_own | !self.free.contains(sibling as usize))
                && (!self.wide.contains(source as usize) || is_own || !self.has_free_successor(source))
            {
                self.take(region, source, target);
            }
        }
    }

    /// It goes on from where it last found one, so that an attractor looks at each edge a few times at most.
    fn has_free_successor(&mut self, vertex: u32) -> bool {
        let (targets, watched) = (self.game.edges.of(vertex), &mut self.watched[vertex as usize]);
        let mut edges = (*watched as usize..targets.len()).chain(0..*watched as usize);
        edges.find(|edge| self.free.contains(targets[*edge] as usize)).map(|edge| *watched = edge as u32).is_some()
    }

    fn is_member(&self, region: &Region, vertex: u32) -> bool {
        !self.free.contains(vertex as usize) && self.memberships[vertex as usize].label == region.label
    }

    /// If the player can keep a vertex's next step from the free vertices, their move there, or else [`NONE`].
    fn holding_move(&mut self, region: &Region, vertex: u32) -> Option<u32> {
        match self.owns(region.player, vertex) {
            true => self.game.edges.of(vertex).iter().copied().find(|target| self.is_member(region, *target)),
            false => (!self.has_free_successor(vertex)).then_some(NONE),
        }
    }

    /// Whether the player of the lowest region can keep the play from going lower. Only a head can leak, since the other
    /// members were attracted, and one that has stopped does not start again.
    fn is_closed(&mut self, region: &mut Region) -> bool {
        while let Some(&head) = region.leaking.last() {
            let Some(choice) = self.holding_move(region, head) else { return false };
            self.memberships[head as usize].choice = choice;
            region.leaking.pop();
        }
        true
    }

    /// Takes out the region that a closed one joins, and gives it back with all that it then attracts.
    fn promote(&mut self, mut closed: Region) -> Result<Region> {
        let place = self.lowest_escape(&closed).unwrap_or(closed.player as usize);
        let dissolved = self.regions.split_off((place + 1).max(2));
        self.unused_labels.extend(dissolved.iter().map(|region| region.label));
        let freed = || dissolved.iter().flat_map(|region| region.members.iter().copied());
        freed().for_each(|vertex| self.free.insert(vertex as usize));
        let mut region = self.regions.remove(place);
        // Only a freed vertex with an edge to the closed region can be attracted at once.
        let count: usize = dissolved.iter().map(|region| region.members.len()).sum();
        let is_searched_backwards = closed.members.len() < count;
        let mut first = region.members.len();
        if !is_searched_backwards && region.members.len() < closed.members.len() {
            std::mem::swap(&mut region.members, &mut closed.members);
            std::mem::swap(&mut region.label, &mut closed.label);
            self.places[region.label as usize] = place as u32;
        }
        closed.members.iter().for_each(|member| self.memberships[*member as usize].label = region.label);
        region.members.append(&mut closed.members);
        self.unused_labels.push(closed.label);
        if !is_searched_backwards {
            first = region.members.len();
            let held: Vec<_> = freed().filter_map(|it| Some((it, self.holding_move(&region, it)?))).collect();
            held.into_iter().for_each(|(vertex, choice)| self.take(&mut region, vertex, choice));
        }
        self.attract(&mut region, first)?;
        Ok(region)
    }

    /// The place of the lowest region to which the opponent can leave a closed one, other than what has been won.
    /// Each higher region is searched for a way in, unless it is cheaper to search the closed one for ways out.
    fn lowest_escape(&self, closed: &Region) -> Option<usize> {
        let is_opponents = |vertex: &u32| !self.owns(closed.player, *vertex);
        for (place, region) in
            self.regions.iter().enumerate().skip(2).rev().filter(|(_, it)| it.player == closed.player)
        {
            if region.members.len() > closed.members.len() {
                let exits = closed.members.iter().copied().filter(is_opponents).flat_map(|it| self.game.edges.of(it));
                let labels = exits.map(|target| self.memberships[*target as usize].label);
                let places = labels.filter(|label| *label != closed.label).map(|label| self.places[label as usize]);
                return places.max().map(|place| place as usize).filter(|place| *place >= 2);
            }
            let entrances = region.members.iter().flat_map(|member| &self.entrances[self.entrances(*member)]);
            if entrances.map(|it| it.source).filter(is_opponents).any(|source| self.is_member(closed, source)) {
                return Some(place);
            }
        }
        None
    }
}
