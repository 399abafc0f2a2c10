//! The positions near some roots, with the steps between them.

use ludex_game::{Game, Limits, Move, Result, Steps, Turn};
use rustc_hash::FxHashMap;

/// How many steps an atlas may hold for each position that it may hold.
const STEPS_PER_POSITION: usize = 8;

/// How far to explore.
#[derive(Clone, Copy)]
pub struct Reach {
    pub depth: Option<usize>,
    pub positions: usize,
    /// How many positions there may be after the first step, without which there is no picture at all.
    pub first_step: usize,
}

pub struct Spot {
    pub state: Vec<u64>,
    pub turn: Turn,
    /// The fewest steps from a root.
    pub depth: usize,
    /// Whether its steps are left out.
    pub is_cut: bool,
    /// Each step, with the spot that it leads to.
    pub links: Vec<(Vec<Move>, usize)>,
}

/// The spots are in order of depth.
pub struct Atlas {
    pub spots: Vec<Spot>,
}

/// As much of a game as exploring needs.
pub trait Terrain {
    fn turn(&self, state: &[u64]) -> Result<Turn>;

    /// Lists the steps, or gives false if there are clearly more than `most`.
    fn steps_within(&self, state: &[u64], most: usize, steps: &mut Steps) -> Result<bool>;
}

impl Terrain for dyn Game + '_ {
    fn turn(&self, state: &[u64]) -> Result<Turn> {
        Game::turn(self, state)
    }

    fn steps_within(&self, state: &[u64], most: usize, steps: &mut Steps) -> Result<bool> {
        if let turn @ Turn::Players(_) = Game::turn(self, state)? {
            let (mut count, mut moves) = (1usize, Vec::new());
            for actor in turn.actors() {
                self.moves(state, actor, &mut moves)?;
                count = count.saturating_mul(std::mem::take(&mut moves).len());
            }
            if count > most {
                return Ok(false);
            }
        }
        self.steps(state, steps).map(|()| true)
    }
}

impl Atlas {
    /// Takes whole layers, as many as are within reach.
    pub fn explore(
        terrain: &(impl Terrain + ?Sized),
        roots: &[Vec<u64>],
        reach: Reach,
        limits: &Limits,
    ) -> Result<Atlas> {
        let (mut atlas, mut numbers) = (Atlas { spots: Vec::new() }, FxHashMap::<Vec<u64>, usize>::default());
        let mut number = |atlas: &mut Atlas, state: &[u64], depth: usize| -> Result<usize> {
            if let Some(known) = numbers.get(state) {
                return Ok(*known);
            }
            let turn = terrain.turn(state)?;
            numbers.insert(state.to_vec(), atlas.spots.len());
            atlas.spots.push(Spot { state: state.to_vec(), turn, depth, is_cut: turn != Turn::End, links: Vec::new() });
            Ok(atlas.spots.len() - 1)
        };
        roots.iter().try_for_each(|root| number(&mut atlas, root, 0).map(drop))?;
        let (mut steps, mut next, mut taken) = (Steps::default(), 0, 0);
        while let Some(&Spot { depth, ref state, .. }) =
            atlas.spots.get(next).filter(|spot| Some(spot.depth) != reach.depth)
        {
            limits.check()?;
            let most = if depth == 0 { reach.first_step } else { reach.positions };
            let room = (most * STEPS_PER_POSITION).saturating_sub(taken);
            let fits = terrain.steps_within(state, room, &mut steps)? && steps.len() <= room;
            if fits {
                let links = steps.iter().map(|(step, to)| Ok((step.to_vec(), number(&mut atlas, to, depth + 1)?)));
                atlas.spots[next].links = links.collect::<Result<_>>()?;
                atlas.spots[next].is_cut = false;
            }
            if !steps.is_empty() && atlas.spots.len() > most || !fits {
                atlas.cut(depth);
                break;
            }
            (next, taken) = (next + 1, taken + steps.len());
        }
        Ok(atlas)
    }

    pub fn cut(&mut self, depth: usize) {
        self.spots.truncate(self.spots.partition_point(|spot| spot.depth <= depth));
        for spot in self.spots.iter_mut().filter(|spot| spot.depth == depth) {
            spot.is_cut |= !std::mem::take(&mut spot.links).is_empty();
        }
    }

    pub fn is_whole(&self) -> bool {
        self.spots.iter().all(|spot| !spot.is_cut)
    }

    pub fn roots(&self) -> usize {
        self.spots.partition_point(|spot| spot.depth == 0)
    }

    /// Whether a play through the spots above this depth can come round again.
    pub fn has_cycle(&self, depth: Option<usize>) -> bool {
        let count = self.spots.partition_point(|spot| depth.is_none_or(|depth| spot.depth < depth));
        let onward = |spot: usize| self.spots[spot].links.iter().map(|(_, to)| *to).filter(move |to| *to < count);
        let mut waiting = vec![0; count];
        (0..count).flat_map(onward).for_each(|to| waiting[to] += 1);
        let mut ready: Vec<_> = (0..count).filter(|spot| waiting[*spot] == 0).collect();
        while let Some(spot) = ready.pop() {
            for to in onward(spot) {
                waiting[to] -= 1;
                ready.extend((waiting[to] == 0).then_some(to));
            }
        }
        waiting.iter().any(|count| *count > 0)
    }

    /// Whether the game is one step by several players, each choosing from a list of their own.
    pub fn is_one_step(&self) -> bool {
        let Spot { turn, links, .. } = &self.spots[0];
        let cells: usize = (0..turn.players().len()).map(|place| self.first_moves(place).len()).product();
        self.roots() == 1
            && matches!(turn, Turn::Players(_))
            && links.len() == cells
            && !links.is_empty()
            && links.iter().all(|(_, to)| self.spots[*to].turn == Turn::End)
    }

    /// The moves of one of the actors at the first root, each with the first link that has it.
    pub fn first_moves(&self, actor: usize) -> Vec<(Move, usize)> {
        let mut seen = rustc_hash::FxHashSet::default();
        let moves = self.spots[0].links.iter().enumerate().map(|(link, (step, _))| (step[actor], link));
        moves.filter(|(made, _)| seen.insert(*made)).collect()
    }
}
