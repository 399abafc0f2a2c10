//! The probability with which players can force a visit to a formula, or keep it true, and strategies that attain it.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use ludex_check::built_ins::FRACTION;
use ludex_check::built_ins::parameters::{F, Parameter, Takes, takes};
use ludex_check::types::{STRATEGY, list_of};
use ludex_game::formula::{Behaviour, Conduct, Strategy};
use ludex_game::graph::Graph;
use ludex_game::{Game, Limits, Move, Player, PlayerSet, Rational, Result};
use ludex_ir::{Type, Value};
use ludex_logic::ModelChecker;
use ludex_markov::{DEFAULT_GAP, Solution, Visit};
use parking_lot::Mutex;

use super::{Analysis, Call, Family, Here, opaque};
use crate::solving::with_saddle_solver;

const WHO: Parameter = takes("who", Takes::Group);
/// How many questions a model keeps the answers to.
const MOST_KEPT: usize = 8;

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family {
    topic: "The long run",
    analyses: &[
        Analysis::new("reach_probability", &[WHO, F], FRACTION, |call| probability(call, Aim::Reach),
            "The greatest probability with which `who` can force a visit to `f`.").of_any_game(),
        Analysis::new("keep_probability", &[WHO, F], FRACTION, |call| probability(call, Aim::Keep),
            "The greatest probability with which `who` can keep `f` true for as long as the game lasts.").of_any_game(),
        Analysis::new("reach_strategy", &[WHO, F], |call| strategies_like(&call.arguments[0].ty),
            |call| strategies(call, Aim::Reach),
            "A strategy that attains `reach_probability(who, f)`, or for a list of players one for each."),
        Analysis::new("keep_strategy", &[WHO, F], |call| strategies_like(&call.arguments[0].ty),
            |call| strategies(call, Aim::Keep),
            "A strategy that attains `keep_probability(who, f)`, or for a list of players one for each."),
    ],
    results: &[],
};

fn strategies_like(who: &Type) -> Type {
    if who.element().is_some() { list_of(STRATEGY) } else { STRATEGY }
}

/// To keep a formula true is to stop the others from reaching a position where it is false.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aim {
    Reach,
    Keep,
}

/// A question, as its aim, who has it, and the positions of the model that satisfy its formula.
#[derive(Clone)]
struct Question {
    aim: Aim,
    who: PlayerSet,
    satisfying: Arc<FixedBitSet>,
}

/// What is known of a question. A formula such as `everywhere(...)` asks it again at position after position.
enum Answer {
    At(Vec<u64>, Probability),
    Everywhere(Box<Visit>, Option<Solution>),
}

/// A number, and whether it is exact.
type Probability = (Rational, bool);

#[derive(Default)]
struct Answers(Mutex<Vec<(Question, Answer)>>);

impl Question {
    fn of(call: &Call, checker: &ModelChecker, aim: Aim) -> Result<Question> {
        if checker.is_model() {
            let error = call.error(format!("`{}` needs a game, and this is a model", call.request.built_in.name));
            return Err(error.note("in a model nobody chooses among the moves, and they have no probabilities").into());
        }
        Ok(Question { aim, who: call.value(0).players(), satisfying: checker.satisfying(call.formula(1))? })
    }

    fn is(&self, other: &Question) -> bool {
        let is_same_set = || Arc::ptr_eq(&self.satisfying, &other.satisfying) || self.satisfying == other.satisfying;
        self.aim == other.aim && self.who == other.who && is_same_set()
    }

    /// The question from the states laid end to end in `roots`.
    fn visit(&self, checker: &ModelChecker, roots: &[u64], for_strategy: bool) -> Result<Visit> {
        let (game, limits) = (checker.rules(), checker.limits());
        let graph = Arc::new(Graph::explore_in_order(game, roots, limits)?);
        let mut targets = FixedBitSet::with_capacity(graph.len());
        for position in graph.positions() {
            let holds = self.satisfying.contains(checker.number(graph.state(position))? as usize);
            targets.set(position as usize, holds == (self.aim == Aim::Reach));
        }
        let roots = graph.roots().to_vec();
        let visitors =
            checker.players().filter(|player| self.who.contains(*player) == (self.aim == Aim::Reach)).collect();
        Visit::new(game, graph, (visitors, &targets), &roots, for_strategy, limits)
    }
}

/// The probability of the visit from a root. `solution` is made if it is needed, for that root or for all nodes.
fn look_up(
    visit: &Visit,
    solution: &mut Option<Solution>,
    root: usize,
    is_alone: bool,
    limits: &Limits,
) -> Result<Probability> {
    let node = visit.game_process.roots[root];
    if let Some(is_sure) = visit.certainty(node) {
        return Ok((u8::from(is_sure).into(), true));
    }
    let solution = match solution {
        Some(solution) => solution,
        none => {
            none.insert(with_saddle_solver(limits, |saddle| visit.solve(is_alone.then_some(node), saddle, limits))?)
        }
    };
    if let Some(mut exact) = solution.exact_value(node) {
        return Ok((exact.swap_remove(0), true));
    }
    // The graph search has shown that it is neither 0 nor 1, so it must not be rounded to either.
    let [low, high] = solution.bounds(node).expect("every node that was asked for has bounds").swap_remove(0);
    let (low, high) = (low.max(Rational::ZERO), high.min(Rational::ONE));
    Ok((Rational::simplest_in(low, high), false))
}

fn probability(call: &Call, aim: Aim) -> Result<Value> {
    let Here { checker, position, .. } = call.playable()?;
    let question = Question::of(call, checker, aim)?;
    let answers = checker.cache::<Answers>();
    let mut answers = answers.0.lock();
    let (visited, is_exact) = match answers.iter_mut().find(|(known, _)| known.is(&question)) {
        Some((_, Answer::At(known, probability))) if known == position => probability.clone(),
        Some((_, answer)) => {
            if let Answer::At(..) = answer {
                *answer =
                    Answer::Everywhere(Box::new(question.visit(checker, checker.graph()?.states(), false)?), None);
            }
            let Answer::Everywhere(visit, solution) = answer else { unreachable!("it has just been replaced") };
            look_up(visit, solution, checker.number(position)? as usize, false, call.limits)?
        }
        None => {
            let probability = look_up(&question.visit(checker, position, false)?, &mut None, 0, true, call.limits)?;
            let forgotten = answers.len().saturating_sub(MOST_KEPT - 1);
            answers.drain(..forgotten);
            answers.push((question, Answer::At(position.to_vec(), probability.clone())));
            probability
        }
    };
    if !is_exact {
        let cause = if checker.rules().info().simultaneous { "may be irrational" } else { "is too long as a fraction" };
        call.warn(format!("this probability {cause}, so it is given only to within {DEFAULT_GAP}"));
    }
    Ok(if aim == Aim::Reach { visited } else { Rational::ONE - visited }.into())
}

fn strategies(call: &Call, aim: Aim) -> Result<Value> {
    let Here { checker, position, game } = call.playable()?;
    let question = Question::of(call, checker, aim)?;
    let visit = question.visit(checker, position, true)?;
    let solution = with_saddle_solver(call.limits, |saddle| visit.solve(None, saddle, call.limits))?;
    if solution.exact_value(visit.game_process.roots[0]).is_none() {
        call.warn(format!("this strategy is proved optimal only to within {DEFAULT_GAP}"));
    }
    let plan = Arc::new(Plan { game, who: question.who, visit, solution });
    let name = if aim == Aim::Reach { "reach" } else { "keep" };
    let strategy = |player: &Value| {
        let player = player.int() as Player;
        opaque(Strategy {
            name: name.to_owned(),
            player,
            conduct: Conduct::Found(Arc::new(Part(plan.clone(), player))),
        })
    };
    Ok(match call.value(0) {
        player @ Value::Int(_) => strategy(player),
        players => players.parts().iter().map(strategy).collect(),
    })
}

struct Plan {
    game: Arc<dyn Game>,
    who: PlayerSet,
    visit: Visit,
    solution: Solution,
}

/// One player's part in a plan.
struct Part(Arc<Plan>, Player);

impl Behaviour for Part {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let Plan { game, who, visit, solution } = &*self.0;
        let choices = |node| visit.choices(solution, node);
        offers.extend(visit.game_process.offers(&**game, (position, self.1), choices, |other| who.contains(other))?);
        Ok(())
    }
}
