//! Path formulas, which speak of whole plays.
//!
//! The plays from some positions are listed in an `arena`, and the formula becomes a `goal` for an automaton. A
//! [`PathGame`] is their product, solved as a parity game. `forcing` answers the model checker with it, unless the
//! formula is so simple that it has one of the `fixed_points`.

mod arena;
mod fixed_points;
mod forcing;
mod goal;

use std::sync::Arc;

pub use arena::{Arena, Control};
pub(crate) use fixed_points::as_fixed_point;
pub(crate) use forcing::{forced_at, forced_everywhere, forcing_parts, misplaced_path};
use goal::Goal;
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Formula, Parity, Verdict, Vertex};
use ludex_game::{Error, Result};
use ludex_parity::ParitySolution;
use ludex_paths::{LabelledArena, Product};

use crate::ModelChecker;

/// The game of forcing a path formula, in which Even is the side that wants it.
pub struct PathGame {
    pub arena: Arc<Arena>,
    pub product: Product,
    pub solution: ParitySolution,
}

/// A game in which each failure of an expression counts against Even.
struct DoubtfulGame {
    sure: PathGame,
    /// If there is a failure: the first, and the game in which they all count for Even.
    possible: Option<(Error, PathGame)>,
}

impl PathGame {
    /// Solves the game from the distinct states laid end to end in `roots`. It is an error if the winner at one of
    /// them depends on an expression that fails.
    pub fn new(checker: &ModelChecker, control: Control, path: &Formula, roots: &[u64]) -> Result<PathGame> {
        PathGame::on(checker, &Arc::new(Arena::explore(checker, control, roots)?), path)
    }

    /// Likewise, from the roots of an arena.
    pub fn on(checker: &ModelChecker, arena: &Arc<Arena>, path: &Formula) -> Result<PathGame> {
        let game = DoubtfulGame::new(checker, arena, path, arena.roots())?;
        let is_doubtful = (0..arena.roots()).any(|root| game.verdict(root) == Verdict::Fault);
        game.possible.filter(|_| is_doubtful).map_or(Ok(game.sure), |(fault, _)| Err(fault))
    }

    pub fn is_won(&self, vertex: Vertex) -> bool {
        self.solution.winner(vertex) == Parity::Even
    }

    /// Whether the formula can be forced from every root.
    pub fn is_forced(&self) -> bool {
        self.product.roots.iter().all(|root| self.is_won(*root))
    }

    /// Which of its node's edges the owner of a vertex should take, if they win from there.
    pub fn winning_edge(&self, vertex: Vertex) -> Option<usize> {
        let target = self.solution.winning_move(vertex)?;
        self.product.game.successors(vertex).iter().position(|successor| *successor == target)
    }
}

impl DoubtfulGame {
    /// Plays start from the first `roots` positions of the arena.
    fn new(checker: &ModelChecker, arena: &Arc<Arena>, path: &Formula, roots: usize) -> Result<DoubtfulGame> {
        let goal = Goal::new(path, arena.followed().is_some())?;
        let mut automaton = goal.automaton(checker.limits())?;
        let mut solve = |is_hopeful| -> Result<_> {
            let (states, offers) = (arena.positions().states(), &|position| arena.offers_a_move(position));
            let (letters, fault) = goal.letters(checker, states, offers, &mut automaton, is_hopeful)?;
            let labelled = LabelledArena { edges: arena.edges(), owners: arena.owners(), letters: &letters };
            let product = Product::of(labelled, &mut automaton, roots, checker.limits())?;
            let solution = ParitySolution::unverified(&product.game, checker.limits())?;
            Ok((PathGame { arena: arena.clone(), product, solution }, fault))
        };
        let (sure, fault) = solve(false)?;
        Ok(DoubtfulGame { sure, possible: fault.map(|fault| solve(true).map(|(game, _)| (fault, game))).transpose()? })
    }

    fn verdict(&self, root: usize) -> Verdict {
        let is_won = |game: &PathGame| game.is_won(game.product.roots[root]);
        match &self.possible {
            Some((_, possible)) if is_won(possible) != is_won(&self.sure) => Verdict::Fault,
            _ => is_won(&self.sure).into(),
        }
    }
}

/// Whether a path formula is true of the play that visits the states laid end to end, and stays at the last.
pub fn holds_of_play(checker: &ModelChecker, path: &Formula, positions: &[u64]) -> Result<bool> {
    let goal = Goal::new(path, false)?;
    let mut automaton = goal.automaton(checker.limits())?;
    let mut judge = |is_hopeful| -> Result<_> {
        let (letters, fault) = goal.letters(checker, positions, &|_| Ok(true), &mut automaton, is_hopeful)?;
        Ok((automaton.accepts(&letters, letters.len() - 1)?, fault))
    };
    match judge(false)? {
        (false, Some(fault)) if judge(true)?.0 => Err(fault),
        (holds, _) => Ok(holds),
    }
}

/// Fails if a `win` rule is a path formula, since the end of a play then does not say who has won it.
pub fn require_judged_ends(checker: &ModelChecker, what: &str) -> Result<()> {
    if checker.vocabulary().path_wins.is_empty() {
        return Ok(());
    }
    let error = Diagnostic::error(format!("{what} needs payoffs at the ends, but the game's `win` judges whole plays"));
    Err(error.note("`wins`, `can_force`, `ensures`, `synthesise`, `solve` and `play` follow such a rule").into())
}
