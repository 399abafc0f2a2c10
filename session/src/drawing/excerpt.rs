//! The positions near some roots, with the steps between them.

use ludex_game::graph::{Adjacency, Bounds, Explorer, Position};
use ludex_game::{Game, Limits, Move, Result, Steps, Turn, count_steps};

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
pub struct GameExcerpt {
    pub positions: Vec<ExcerptPosition>,
}

impl GameExcerpt {
    /// Takes whole layers, as many as are within the bounds.
    pub fn explore(
        game: &dyn Game,
        roots: &[Vec<u64>],
        bounds: ExplorationBounds,
        limits: &Limits,
    ) -> Result<GameExcerpt> {
        let mut explorer =
            Explorer::new(roots[0].len(), &roots.concat())?.within(Bounds { depth: bounds.depth, positions: None });
        // The steps of each position that has been visited.
        let mut listed: Vec<Vec<_>> = Vec::new();
        let mut step_count = 0;
        let mut steps = Steps::default();
        let mut cut = None;
        while let Some(position) = explorer.visit_next(limits)? {
            let depth = explorer.depth(position);
            let most = if depth == 0 { bounds.first_step } else { bounds.positions };
            let room = (most * STEPS_PER_POSITION).saturating_sub(step_count);
            let fits = count_steps(game, explorer.state(position))? <= room;
            if fits {
                game.steps(explorer.state(position), &mut steps)?;
                let reach = |(moves, to): (&[Move], _)| Ok((moves.to_vec(), explorer.reach(to)?.0 as usize));
                listed.push(steps.iter().map(reach).collect::<Result<_>>()?);
                step_count += steps.len();
            }
            if !fits || !steps.is_empty() && explorer.states().len() > most {
                cut = Some(depth);
                break;
            }
        }
        let mut listed = listed.into_iter();
        let describe = |position: Position| {
            let state = explorer.state(position).to_vec();
            let turn = game.turn(&state)?;
            let steps = listed.next();
            let is_cut = steps.is_none() && turn != Turn::End;
            Ok(ExcerptPosition {
                state,
                turn,
                depth: explorer.depth(position),
                is_cut,
                steps: steps.unwrap_or_default(),
            })
        };
        let mut excerpt =
            GameExcerpt { positions: (0..explorer.states().len() as Position).map(describe).collect::<Result<_>>()? };
        cut.into_iter().for_each(|depth| excerpt.cut(depth));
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
    pub fn has_cycle(&self, depth: Option<usize>, limits: &Limits) -> Result<bool> {
        let count = self.positions.partition_point(|explored| depth.is_none_or(|depth| explored.depth < depth));
        let mut successors = Adjacency::default();
        for explored in &self.positions[..count] {
            successors.push(explored.steps.iter().filter(|(_, to)| *to < count).map(|(_, to)| *to as Position))?;
        }
        successors.has_cycle(limits)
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
