//! All the steps from one position, in buffers that are used again.

use ludex_diagnostic::Diagnostic;

use crate::{Error, Game, Move, PlayerSet, Rational, Result, Scoring, Turn};

/// The turn at a position, and its steps with their successors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Steps {
    pub turn: Turn,
    /// The steps end to end. Simultaneous steps run through the last player's moves fastest.
    pub moves: Vec<Move>,
    /// The successors end to end.
    pub successors: Vec<u64>,
}

impl Steps {
    /// The number of moves in each step.
    pub fn width(&self) -> usize {
        self.turn.players().len().max(1)
    }

    pub fn len(&self) -> usize {
        self.moves.len() / self.width()
    }

    pub fn is_empty(&self) -> bool {
        self.moves.is_empty()
    }

    pub fn step(&self, index: usize) -> &[Move] {
        let width = self.width();
        &self.moves[index * width..][..width]
    }

    pub fn successor(&self, index: usize) -> &[u64] {
        let words = self.successors.len() / self.len();
        &self.successors[index * words..][..words]
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[Move], &[u64])> {
        let words = self.successors.len().checked_div(self.len()).unwrap_or(1);
        self.moves.chunks_exact(self.width()).zip(self.successors.chunks_exact(words))
    }
}

/// What [`Game::expand`] says of one position. Compiled code writes these, so the layout is fixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct StepSummary {
    /// How many steps there are: none at an end.
    pub steps: u32,
    /// 1 at chance's turn, and otherwise 0.
    pub chance: u32,
    /// The players on turn, or at an end under [`Scoring::Winners`] the winners. Otherwise none.
    pub players: u64,
}

impl StepSummary {
    #[inline]
    pub fn turn(self) -> Turn {
        match (self.steps, self.chance) {
            (0, _) => Turn::End,
            (_, 0) => Turn::of(PlayerSet(self.players)),
            _ => Turn::Chance,
        }
    }

    /// Meaningful only at an end under [`Scoring::Winners`].
    #[inline]
    pub fn winners(self) -> PlayerSet {
        PlayerSet(self.players)
    }
}

/// [`Game::expand`] by way of [`Game::steps`].
pub fn expand_by_steps<G: Game + ?Sized>(
    game: &G,
    states: &[u64],
    summaries: &mut Vec<StepSummary>,
    successors: &mut Vec<u64>,
) -> Result<()> {
    let mut steps = Steps::default();
    for state in states.chunks_exact(game.info().words()) {
        game.steps(state, &mut steps)?;
        let players = match steps.turn {
            Turn::End if game.info().scoring == Scoring::Winners => game.winners(state)?,
            turn => turn.players(),
        };
        let chance = u32::from(steps.turn == Turn::Chance);
        summaries.push(StepSummary { steps: steps.len() as u32, chance, players: players.0 });
        successors.extend_from_slice(&steps.successors);
    }
    Ok(())
}

/// How many steps lead from a state. Simultaneous moves multiply, so this is far cheaper than listing the steps.
pub fn count_steps(game: &dyn Game, state: &[u64]) -> Result<usize> {
    let turn = game.turn(state)?;
    let mut count = usize::from(turn != Turn::End);
    let mut moves = Vec::new();
    for actor in turn.actors() {
        moves.clear();
        game.moves(state, actor, &mut moves)?;
        count = count.saturating_mul(moves.len());
    }
    Ok(count)
}

/// The probability of each of `moves`, which are all those that chance has at a state.
pub fn probabilities(game: &dyn Game, state: &[u64], moves: &[Move]) -> Result<Vec<Rational>> {
    let mut weights = moves.iter().map(|made| game.weight(state, *made)).collect::<Result<Vec<_>>>()?;
    let total = weights.iter().fold(Rational::ZERO, |total, weight| total + weight);
    weights.iter_mut().filter(|weight| !weight.is_zero()).for_each(|weight| *weight /= &total);
    Ok(weights)
}

/// Each player's payoff at an end.
pub fn payoffs_at(game: &dyn Game, end: &[u64]) -> Result<Vec<Rational>> {
    let mut payoffs = vec![Rational::ZERO; game.info().players.len()];
    game.payoffs(end, &mut payoffs)?;
    Ok(payoffs)
}

/// The most simultaneous steps that one position may have.
const MAX_STEPS: usize = 1 << 26;

/// [`Game::steps`] by way of the game's single-step methods.
///
/// The buffers grow a step at a time, so that a limit on memory, which `apply` polls, can stop them.
pub fn list_steps<G: Game + ?Sized>(game: &G, state: &[u64], steps: &mut Steps) -> Result<()> {
    steps.turn = game.turn(state)?;
    steps.moves.clear();
    steps.successors.clear();
    let mut make = |step: &[Move]| {
        let start = steps.successors.len();
        steps.successors.resize(start + state.len(), 0);
        game.apply(state, step, &mut steps.successors[start..])
    };
    if let Turn::Players(_) = steps.turn {
        each_joint_step(game, state, steps.turn, |step| make(step).map(|()| steps.moves.extend_from_slice(step)))
    } else {
        steps.turn.actors().try_for_each(|actor| game.moves(state, actor, &mut steps.moves))?;
        steps.moves.chunks(1).try_for_each(make)
    }
}

fn each_joint_step<G: Game + ?Sized>(
    game: &G,
    state: &[u64],
    turn: Turn,
    mut visit: impl FnMut(&[Move]) -> Result<()>,
) -> Result<()> {
    let mut choices = Vec::new();
    for actor in turn.actors() {
        let mut moves = Vec::new();
        game.moves(state, actor, &mut moves)?;
        choices.push(moves);
    }
    let count = choices.iter().fold(1usize, |count, moves| count.saturating_mul(moves.len()));
    if count > MAX_STEPS {
        let message = format!("a position has more than the limit of {MAX_STEPS} simultaneous steps");
        return Err(Error::from(Diagnostic::limit(message)).in_state(state, None));
    }
    let mut step = vec![Move(0); choices.len()];
    for mut rest in 0..count {
        for (made, moves) in step.iter_mut().zip(&choices).rev() {
            *made = moves[rest % moves.len()];
            rest /= moves.len();
        }
        visit(&step)?;
    }
    Ok(())
}
