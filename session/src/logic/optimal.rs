//! The old way to the strategies of backward induction, until its callers have moved.
#![allow(dead_code)]

use std::sync::Arc;

use ludex_game::formula::Strategy;
use ludex_game::{Game, Limits};
use ludex_solve::Ties;

use crate::solving::{Finding, Method, Problem, SolveOptions};
use crate::stored::SolvedPositions;

pub fn strategies(
    game: Arc<dyn Game>,
    root: &[u64],
    ties: Ties,
    store: Option<&Arc<SolvedPositions>>,
    limits: &Limits,
) -> Vec<Strategy> {
    let problem = Problem::new(&*game, root, limits).with_options(SolveOptions { ties, ..SolveOptions::default() });
    problem.with_store(store).strategies(&Finding::exact(Method::AlphaBeta, Vec::new()), &game)
}
