//! `solve` and the fields of its result, and `values`.

use std::sync::Arc;

use ludex_check::built_ins::parameters::{E, Takes, takes};
use ludex_check::built_ins::{PAYOFFS, TRUTH};
use ludex_check::types::{STRATEGY, list_of};
use ludex_diagrams::SymbolicEngine;
use ludex_game::formula::Strategy;
use ludex_game::{Game, Limits, Rational, Result};
use ludex_ir::{Opaque, Type, Value};
use ludex_logic::ModelChecker;
use ludex_markov::DEFAULT_GAP;
use ludex_solve::{Extent, Ties};

use parking_lot::Mutex;

use super::{Analysis, Call, Family, Here, ResultType, numbers, opaque};
use crate::constructions::refereed;
use crate::solving::{Finding, Problem, SolveOptions, has_path_wins, has_preferences};
use crate::stored::SolvedPositions;

const SOLUTION: Type = Type::Opaque("solution");

const TIES: Takes = Takes::OneOf(&[
    ("pessimistic", "Breaks a tie against the other players."),
    ("optimistic", "Breaks a tie in favour of the other players."),
    ("first", "Breaks a tie for the first move listed."),
]);

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family {
    topic: "Solving",
    analyses: &[
        Analysis::new("solve", &[takes("ties", TIES).or(0)], |_| SOLUTION, solution,
            "The solution from here, or as `solve(G)` of `G`, with `value`, `exact`, `bounds`, `strategy`, `best` and `witness`.").of_any_game(),
        Analysis::new("values", &[E], |call| list_of(call.arguments[0].ty.clone()), values,
            "The values of `e` over the current positions, sorted."),
    ],
    results: &[ResultType {
        ty: SOLUTION,
        fields: &[
            Analysis::new("solve().value", &[], PAYOFFS, value, "The payoff of each player under best play."),
            Analysis::new("solve().exact", &[], TRUTH, exact, "Whether the value is exact."),
            Analysis::new("solve().bounds", &[], |call| list_of(PAYOFFS(call)), bounds,
                "For each player, a pair of numbers that the value is proved to lie between."),
            Analysis::new("solve().strategy", &[], |_| list_of(STRATEGY), strategy,
                "An optimal strategy for each player."),
            Analysis::new("solve().best", &[], |_| list_of(Type::Move), best, "All optimal moves, in order."),
            Analysis::new("solve().witness", &[], |_| Type::Text.optional(), witness,
                "In a logic game, what the winner's strategy amounts to, or `none`."),
        ],
        write: |result| result.0.downcast_ref().map(LazySolution::write),
    }],
};

/// The value of `solve()`. The work waits until a field is read, since `.value` alone allows more pruning.
pub(super) struct LazySolution {
    game: Arc<dyn Game>,
    /// Present in a game with `prefers`, or with `win` rules that are path formulas.
    checker: Option<ModelChecker>,
    diagrams: Option<Arc<SymbolicEngine>>,
    position: Vec<u64>,
    ties: Ties,
    store: Option<Arc<SolvedPositions>>,
    limits: Limits,
    found: Mutex<Option<(Extent, Arc<Finding>)>>,
}

impl LazySolution {
    fn problem(&self, extent: Extent) -> Problem<'_> {
        Problem::new(&*self.game, &self.position, &self.limits)
            .with_options(SolveOptions { ties: self.ties, extent, gap: None })
            .with_preferences(self.checker.as_ref())
            .with_path_wins(self.checker.as_ref())
            .with_diagrams(self.diagrams.as_ref())
            .with_store(self.store.as_ref())
    }

    fn finding(&self, extent: Extent) -> Result<Arc<Finding>> {
        let mut found = self.found.lock();
        if let Some((_, finding)) = found.as_ref().filter(|(known, _)| *known == extent || extent == Extent::Value) {
            return Ok(finding.clone());
        }
        let finding = Arc::new(self.problem(extent).solve()?);
        *found = Some((extent, finding.clone()));
        Ok(finding)
    }

    fn strategies(&self) -> Result<Vec<Strategy>> {
        self.problem(Extent::Value).strategies(&*self.finding(Extent::Value)?, &self.game)
    }

    fn write(&self) -> Result<String> {
        let finding = self.finding(Extent::BestMoves)?;
        let value: Vec<_> = finding.value.iter().map(Rational::to_string).collect();
        let best: Vec<_> = finding.best.iter().map(|best| self.game.write_move(*best)).collect();
        let witness = refereed::witness(&*self.game, &self.position)?.map_or_else(String::new, |it| format!("\n{it}"));
        let caveat = if finding.is_exact { "" } else { ", exact = false" };
        Ok(format!("solution(value = [{}]{caveat}, best = [{}]){witness}", value.join(", "), best.join(", ")))
    }
}

fn solution(call: &Call) -> Result<Value> {
    let Here { game, position, checker } = call.playable()?;
    let ties = [Ties::Pessimistic, Ties::Optimistic, Ties::First][call.value(0).int() as usize];
    let diagrams = checker.engine_for("solving")?.cloned();
    let mut latest = call.analyses.latest_solution.lock();
    latest.take_if(|latest| !Arc::ptr_eq(&latest.game, &game) || latest.position != position || latest.ties != ties);
    let solution = latest.get_or_insert_with(|| {
        Arc::new(LazySolution {
            game,
            checker: (has_preferences(checker) || has_path_wins(checker)).then(|| checker.clone()),
            diagrams,
            position: position.to_vec(),
            ties,
            store: call.analyses.store.get().cloned(),
            limits: call.limits.clone(),
            found: Mutex::default(),
        })
    });
    Ok(Value::Opaque(Opaque(solution.clone())))
}

fn value(call: &Call) -> Result<Value> {
    let finding = call.opened::<LazySolution>(0)?.finding(Extent::Value)?;
    if finding.bounds.is_some() {
        call.warn(format!("this value is not exact, but lies between `bounds` that are at most {DEFAULT_GAP} apart"));
    }
    Ok(numbers(&finding.value))
}

fn bounds(call: &Call) -> Result<Value> {
    let finding = call.opened::<LazySolution>(0)?.finding(Extent::Value)?;
    let exactly = || finding.value.iter().map(|own| [own.clone(), own.clone()]).collect();
    Ok(finding.bounds.clone().unwrap_or_else(exactly).iter().map(|pair| numbers(pair)).collect())
}

fn exact(call: &Call) -> Result<Value> {
    Ok(Value::Bool(call.opened::<LazySolution>(0)?.finding(Extent::Value)?.is_exact))
}

fn strategy(call: &Call) -> Result<Value> {
    Ok(call.opened::<LazySolution>(0)?.strategies()?.into_iter().map(opaque).collect())
}

fn best(call: &Call) -> Result<Value> {
    Ok(call.opened::<LazySolution>(0)?.finding(Extent::BestMoves)?.best.iter().copied().map(Value::Move).collect())
}

fn witness(call: &Call) -> Result<Value> {
    let solution = call.opened::<LazySolution>(0)?;
    Ok(refereed::witness(&*solution.game, &solution.position)?.map_or(Value::None, |text| Value::Text(text.into())))
}

fn values(call: &Call) -> Result<Value> {
    let checker = call.here()?.checker;
    let unlisted = call.analyses.unlisted.lock().clone();
    let positions = match unlisted {
        Some(set) => set.representatives(call.deferred(0), usize::MAX)?.map_or_else(|| set.list(), Ok)?,
        None => call.analyses.current.lock().iter().map(|current| current.position.clone()).collect(),
    };
    let values = positions.iter().map(|position| call.deferred(0).at((position, checker)));
    Ok(Value::set(values.collect::<Result<_>>()?))
}
