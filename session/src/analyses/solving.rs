//! `solve`, as a call.

use std::sync::Arc;

use ludex_check::{Analysis, Place, Request};
use ludex_game::formula::Strategy;
use ludex_game::{Game, Limits, Rational, Result};
use ludex_ir::{Opaque, Value};
use ludex_logic::ModelChecker;
use ludex_solve::{Extent, Ties};
use ludex_store::Database;
use parking_lot::Mutex;

use crate::constructions::refereed;
use crate::logic;
use crate::solving::{Finding, SolveOptions, solve};

/// The value of `solve()`. The work waits until a field is read, since `.value` alone allows more pruning.
pub(crate) struct Solution {
    game: Arc<dyn Game>,
    /// Present in a game with `prefers`.
    checker: Option<ModelChecker>,
    position: Vec<u64>,
    ties: Ties,
    store: Option<Arc<Database>>,
    limits: Limits,
    found: Mutex<Option<(Extent, Arc<Finding>)>>,
}

impl Solution {
    fn finding(&self, extent: Extent) -> Result<Arc<Finding>> {
        let mut found = self.found.lock();
        if let Some((_, finding)) = found.as_ref().filter(|(known, _)| *known == extent || extent == Extent::Value) {
            return Ok(finding.clone());
        }
        let options = SolveOptions { ties: self.ties, extent, gap: None };
        let finding = Arc::new(match &self.checker {
            Some(checker) => logic::preferred::solve(checker, &self.position, extent, &self.limits),
            None => solve(&*self.game, &self.position, options, self.store.as_ref(), &self.limits),
        }?);
        *found = Some((extent, finding.clone()));
        Ok(finding)
    }

    fn strategies(&self) -> Result<Vec<Strategy>> {
        if self.game.referee().is_some() {
            return Ok(refereed::strategies(&self.game));
        }
        // Those of backward induction work lazily, so a game that cannot be solved must be refused here.
        let found = self.finding(Extent::Value)?.strategies.clone();
        let Solution { game, position, ties, store, limits, .. } = self;
        Ok(found.unwrap_or_else(|| logic::optimal::strategies(game.clone(), position, *ties, store.as_ref(), limits)))
    }

    pub fn write(&self) -> Result<String> {
        let finding = self.finding(Extent::BestMoves)?;
        let value: Vec<_> = finding.value.iter().map(Rational::to_string).collect();
        let best: Vec<_> = finding.best.iter().map(|best| self.game.write_move(*best)).collect();
        let witness = refereed::witness(&*self.game, &self.position)?.map_or_else(String::new, |it| format!("\n{it}"));
        Ok(format!("solution(value = [{}], best = [{}]){witness}", value.join(", "), best.join(", ")))
    }
}

/// The latest solution is kept, since scripts ask for its fields one call at a time.
#[derive(Default)]
pub(crate) struct Solutions(Mutex<Option<Arc<Solution>>>);

impl Solutions {
    pub fn begin(
        &self,
        request: &Request,
        (position, oracle): Place,
        store: Option<&Arc<Database>>,
        limits: &Limits,
    ) -> Result<Value> {
        let ties = [Ties::Pessimistic, Ties::Optimistic, Ties::First][super::first_value(request).int() as usize];
        let game = oracle.game();
        let mut latest = self.0.lock();
        latest
            .take_if(|latest| !Arc::ptr_eq(&latest.game, &game) || latest.position != position || latest.ties != ties);
        let solution = latest.get_or_insert_with(|| {
            Arc::new(Solution {
                game,
                checker: Some(ModelChecker::behind(oracle)).filter(|it| logic::preferred::has_preferences(it)).cloned(),
                position: position.to_vec(),
                ties,
                store: store.cloned(),
                limits: limits.clone(),
                found: Mutex::default(),
            })
        });
        Ok(Value::Opaque(Opaque(solution.clone())))
    }
}

/// A field of a solution.
pub(crate) fn field(request: &Request) -> Result<Value> {
    let Value::Opaque(opaque) = super::first_value(request) else { unreachable!("its signature says so") };
    let solution = opaque.0.downcast_ref::<Solution>().expect("only `solve` makes solutions");
    Ok(match request.analysis {
        Analysis::SolutionBest => solution.finding(Extent::BestMoves)?.best.iter().copied().map(Value::Move).collect(),
        Analysis::SolutionStrategy => solution.strategies()?.into_iter().map(logic::strategy_value).collect(),
        Analysis::SolutionWitness => {
            refereed::witness(&*solution.game, &solution.position)?.map_or(Value::None, |text| Value::Text(text.into()))
        }
        Analysis::SolutionExact => Value::Bool(solution.finding(Extent::Value)?.is_exact),
        _ => solution.finding(Extent::Value)?.value.iter().cloned().map(Value::from).collect(),
    })
}
