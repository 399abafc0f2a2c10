//! Finds a strategy that ensures a goal.

use std::sync::Arc;

use ludex_game::formula::{Behaviour, Conduct, Formula, Oracle, Strategy};
use ludex_game::graph::StateSet;
use ludex_game::information::Classes;
use ludex_game::{Game, Information, Move, Player, Rational, Result, Turn};
use ludex_logic::{EvaluationProof, ModelChecker, TransitionLabel, uniform_choices};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

/// The name of each strategy that is found for a goal.
pub(crate) const SYNTHESISED: &str = "synthesised";

/// A pure strategy that has a move at some positions.
pub struct PositionalPlan {
    positions: StateSet,
    moves: Vec<Move>,
}

impl PositionalPlan {
    pub fn new(words: usize) -> PositionalPlan {
        PositionalPlan { positions: StateSet::new(words), moves: Vec::new() }
    }

    /// The first move given for a position stands.
    pub fn insert(&mut self, position: &[u64], made: Move) -> Result<()> {
        self.moves.extend(self.positions.insert(position)?.1.then_some(made));
        Ok(())
    }
}

impl Behaviour for PositionalPlan {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        offers.extend(self.positions.find(position).map(|number| (self.moves[number as usize], Rational::ONE)));
        Ok(())
    }
}

/// A pure strategy that has a move in some of its player's information sets.
struct UniformPlan {
    game: Arc<dyn Game>,
    player: Player,
    classes: Mutex<Classes>,
    moves: FxHashMap<u32, Move>,
}

impl Behaviour for UniformPlan {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let class = self.classes.lock().of(&*self.game, position, self.player)?;
        offers.extend(self.moves.get(&class).map(|made| (*made, Rational::ONE)));
        Ok(())
    }
}

/// A strategy under which every play from the position ends in the goal, if there is one. It has moves only where
/// such plays go. Under hidden information it is uniform, and serves wherever the player may think they are.
pub fn synthesise(
    checker: &ModelChecker,
    player: Player,
    goal: &Formula,
    position: &[u64],
) -> Result<Option<Strategy>> {
    if checker.rules().info().information != Information::Perfect {
        let choices = uniform_choices(checker, player, goal, position)?;
        return choices.map(|choices| uniform_strategy(checker, player, &choices)).transpose();
    }
    Ok(positional_plan(checker, player, goal, position)?.map(|plan| synthesised(player, plan)))
}

fn synthesised(player: Player, plan: impl Behaviour + Send + Sync + 'static) -> Strategy {
    Strategy { name: SYNTHESISED.to_owned(), player, conduct: Conduct::Found(Arc::new(plan)) }
}

fn positional_plan(
    checker: &ModelChecker,
    player: Player,
    goal: &Formula,
    position: &[u64],
) -> Result<Option<PositionalPlan>> {
    let formula = Formula::can_end(player, goal);
    if !checker.holds(&formula, position)? {
        return Ok(None);
    }
    let Some(mut proof) = EvaluationProof::find(checker, &formula, position, u64::MAX)? else { return Ok(None) };
    let mut plan = PositionalPlan::new(position.len());
    let mut pending = vec![proof.root];
    let mut seen = FxHashSet::default();
    while let Some(claim) = pending.pop() {
        // At an end the proof goes on into the goal, whose moves are no part of the strategy.
        if checker.rules().turn(proof.position(claim))? == Turn::End {
            continue;
        }
        for continuation in proof.continuations(&[claim])? {
            if let [TransitionLabel::Step(turn, step)] = &continuation.labels[..]
                && let Some(place) = turn.players().iter().position(|mover| mover == player)
            {
                plan.insert(proof.position(claim), step[place])?;
            }
            pending.extend(continuation.claims.into_iter().filter(|next| seen.insert(*next)));
        }
    }
    Ok(Some(plan))
}

/// The strategy that makes each of these moves wherever the player confuses the position with the move's own.
pub(crate) fn uniform_strategy(
    checker: &ModelChecker,
    player: Player,
    choices: &[(Vec<u64>, Move)],
) -> Result<Strategy> {
    let game = checker.rules();
    let mut classes = Classes::default();
    let moves = choices.iter().map(|(state, made)| Ok((classes.of(game, state, player)?, *made)));
    let moves = moves.collect::<Result<_>>()?;
    Ok(synthesised(player, UniformPlan { game: checker.game(), player, classes: Mutex::new(classes), moves }))
}
