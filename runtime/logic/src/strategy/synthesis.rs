//! Finds a strategy that ensures a goal.

use std::sync::Arc;

use ludex_game::formula::{Behaviour, Conduct, FixedPoint, Formula, FormulaKind, Strategy, Variable};
use ludex_game::graph::StateSet;
use ludex_game::information::{Classes, knows_how};
use ludex_game::{Game, Information, Move, Player, PlayerSet, Rational, Result, Turn};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ModelChecker;
use crate::hops::Leg;
use crate::local::Proof;

/// A pure strategy that has a move at some positions.
pub struct Plan {
    positions: StateSet,
    moves: Vec<Move>,
}

impl Plan {
    pub fn new(words: usize) -> Plan {
        Plan { positions: StateSet::new(words), moves: Vec::new() }
    }

    /// The first move given for a position stands.
    pub fn insert(&mut self, position: &[u64], made: Move) -> Result<()> {
        self.moves.extend(self.positions.insert(position)?.1.then_some(made));
        Ok(())
    }
}

impl Behaviour for Plan {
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

/// `mu X: (end and goal) or can_step(player, X)`
pub fn can_end(player: Player, goal: &Formula) -> Result<Formula> {
    let variable = Variable::new("X");
    let onward = Formula::can_step(PlayerSet::only(player), FormulaKind::Variable(variable.clone()).into());
    let body = Formula::or([Formula::and([FormulaKind::End.into(), goal.clone()]), onward]);
    Ok(Formula::fixed_point(FixedPoint::Least, variable, body)?)
}

impl ModelChecker {
    /// A strategy under which every play from the position ends in the goal, if there is one. It has moves only where
    /// such plays go. Under hidden information it is uniform, and serves wherever the player may think they are.
    pub fn synthesise(&self, player: Player, goal: &Formula, position: &[u64]) -> Result<Option<Strategy>> {
        let behaviour = match self.rules().info().information {
            Information::Perfect => self.plan(player, goal, position)?.map(|plan| Conduct::Found(Arc::new(plan))),
            _ => self.uniform_plan(player, goal, position)?.map(|plan| Conduct::Found(Arc::new(plan))),
        };
        Ok(behaviour.map(|conduct| Strategy { name: "synthesised".to_string(), player, conduct }))
    }

    fn plan(&self, player: Player, goal: &Formula, position: &[u64]) -> Result<Option<Plan>> {
        let formula = can_end(player, goal)?;
        if !self.truth_at(&formula, position)? {
            return Ok(None);
        }
        let Some(mut proof) = Proof::find(self, &formula, position, usize::MAX)? else { return Ok(None) };
        let (mut plan, mut pending, mut seen) = (Plan::new(position.len()), vec![proof.root], FxHashSet::default());
        while let Some(claim) = pending.pop() {
            // At an end the proof goes on into the goal, whose moves are no part of the strategy.
            if self.rules().turn(proof.position(claim))? == Turn::End {
                continue;
            }
            for sequel in proof.sequels(&[claim])? {
                if let [Leg::Step(turn, step)] = &sequel.legs[..]
                    && let Some(place) = turn.players().iter().position(|mover| mover == player)
                {
                    plan.insert(proof.position(claim), step[place])?;
                }
                pending.extend(sequel.claims.into_iter().filter(|next| seen.insert(*next)));
            }
        }
        Ok(Some(plan))
    }

    fn uniform_plan(&self, player: Player, goal: &Formula, position: &[u64]) -> Result<Option<UniformPlan>> {
        let (game, starts) = (self.rules(), self.confused(player, position)?);
        let starts: Vec<&[u64]> = starts.iter().map(AsRef::as_ref).collect();
        let choices = knows_how(game, player, &starts, &mut |end| self.truth_at(goal, end), self.limits())?;
        let Some(choices) = choices else { return Ok(None) };
        let mut classes = Classes::default();
        let moves = choices.iter().map(|(state, made)| Ok((classes.of(game, state, player)?, *made)));
        let moves = moves.collect::<Result<_>>()?;
        Ok(Some(UniformPlan { game: self.model.game.clone(), player, classes: Mutex::new(classes), moves }))
    }
}
