//! The positions near some roots, with the steps between them.

use ludex_game::{Game, Limits, Move, Result, Steps, Turn};
use rustc_hash::FxHashMap;

/// How many steps an excerpt may hold for each position that it may hold.
const STEPS_PER_POSITION: usize = 8;

/// How far to explore.
#[derive(Clone, Copy)]
pub struct ExplorationBounds {
    pub depth: Option<usize>,
    pub positions: usize,
    /// How many positions there may be after the first step, without which there is no picture at all.
    pub first_step: usize,
}

pub struct ExcerptPosition {
    pub state: Vec<u64>,
    pub turn: Turn,
    /// The fewest steps from a root.
    pub depth: usize,
    /// Whether its steps are left out.
    pub is_cut: bool,
    /// Each step, with the position that it leads to.
    pub steps: Vec<(Vec<Move>, usize)>,
}

/// The positions are in order of depth.
pub struct Excerpt {
    pub positions: Vec<ExcerptPosition>,
}

/// As much of a game as exploring needs.
pub trait Explorable {
    fn turn(&self, state: &[u64]) -> Result<Turn>;

    /// Lists the steps, or gives false if there are clearly more than `most`.
    fn steps_within(&self, state: &[u64], most: usize, steps: &mut Steps) -> Result<bool>;
}

impl Explorable for dyn Game + '_ {
    fn turn(&self, state: &[u64]) -> Result<Turn> {
        Game::turn(self, state)
    }

    fn steps_within(&self, state: &[u64], most: usize, steps: &mut Steps) -> Result<bool> {
        if let turn @ Turn::Players(_) = Game::turn(self, state)? {
            let mut count = 1usize;
            let mut moves = Vec::new();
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

impl Excerpt {
    /// Takes whole layers, as many as are within the bounds.
    pub fn explore(
        game: &(impl Explorable + ?Sized),
        roots: &[Vec<u64>],
        bounds: ExplorationBounds,
        limits: &Limits,
    ) -> Result<Excerpt> {
        let mut excerpt = Excerpt { positions: Vec::new() };
        let mut numbers = FxHashMap::<Vec<u64>, usize>::default();
        let mut number = |excerpt: &mut Excerpt, state: &[u64], depth: usize| -> Result<usize> {
            if let Some(known) = numbers.get(state) {
                return Ok(*known);
            }
            let turn = game.turn(state)?;
            numbers.insert(state.to_vec(), excerpt.positions.len());
            excerpt.positions.push(ExcerptPosition {
                state: state.to_vec(),
                turn,
                depth,
                is_cut: turn != Turn::End,
                steps: Vec::new(),
            });
            Ok(excerpt.positions.len() - 1)
        };
        roots.iter().try_for_each(|root| number(&mut excerpt, root, 0).map(drop))?;
        let mut steps = Steps::default();
        let mut next = 0;
        let mut taken = 0;
        while let Some(&ExcerptPosition { depth, ref state, .. }) =
            excerpt.positions.get(next).filter(|explored| Some(explored.depth) != bounds.depth)
        {
            limits.check()?;
            let most = if depth == 0 { bounds.first_step } else { bounds.positions };
            let room = (most * STEPS_PER_POSITION).saturating_sub(taken);
            let fits = game.steps_within(state, room, &mut steps)? && steps.len() <= room;
            if fits {
                let steps = steps.iter().map(|(step, to)| Ok((step.to_vec(), number(&mut excerpt, to, depth + 1)?)));
                excerpt.positions[next].steps = steps.collect::<Result<_>>()?;
                excerpt.positions[next].is_cut = false;
            }
            if !steps.is_empty() && excerpt.positions.len() > most || !fits {
                excerpt.cut(depth);
                break;
            }
            (next, taken) = (next + 1, taken + steps.len());
        }
        Ok(excerpt)
    }

    pub fn cut(&mut self, depth: usize) {
        self.positions.truncate(self.positions.partition_point(|explored| explored.depth <= depth));
        for explored in self.positions.iter_mut().filter(|explored| explored.depth == depth) {
            explored.is_cut |= !std::mem::take(&mut explored.steps).is_empty();
        }
    }

    pub fn is_whole(&self) -> bool {
        self.positions.iter().all(|explored| !explored.is_cut)
    }

    pub fn roots(&self) -> usize {
        self.positions.partition_point(|explored| explored.depth == 0)
    }

    /// Whether a play through the positions above this depth can come round again.
    pub fn has_cycle(&self, depth: Option<usize>) -> bool {
        let count = self.positions.partition_point(|explored| depth.is_none_or(|depth| explored.depth < depth));
        let onward =
            |explored: usize| self.positions[explored].steps.iter().map(|(_, to)| *to).filter(move |to| *to < count);
        let mut waiting = vec![0; count];
        (0..count).flat_map(onward).for_each(|to| waiting[to] += 1);
        let mut ready: Vec<_> = (0..count).filter(|explored| waiting[*explored] == 0).collect();
        while let Some(explored) = ready.pop() {
            for to in onward(explored) {
                waiting[to] -= 1;
                ready.extend((waiting[to] == 0).then_some(to));
            }
        }
        waiting.iter().any(|count| *count > 0)
    }

    /// Whether the game is one step by several players, each choosing from a list of their own.
    pub fn is_one_step(&self) -> bool {
        let ExcerptPosition { turn, steps, .. } = &self.positions[0];
        let cells: usize = (0..turn.players().len()).map(|actor| self.first_moves(actor).len()).product();
        self.roots() == 1
            && matches!(turn, Turn::Players(_))
            && steps.len() == cells
            && !steps.is_empty()
            && steps.iter().all(|(_, to)| self.positions[*to].turn == Turn::End)
    }

    /// The moves of one of the actors at the first root, each with the index of the first step that has it.
    pub fn first_moves(&self, actor: usize) -> Vec<(Move, usize)> {
        let mut seen = rustc_hash::FxHashSet::default();
        let moves = self.positions[0].steps.iter().enumerate().map(|(index, (moves, _))| (moves[actor], index));
        moves.filter(|(made, _)| seen.insert(*made)).collect()
    }
}
