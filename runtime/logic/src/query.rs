//! Chooses between the two engines, and keeps each formula's answers.
//!
//! A search from the position asked about may settle the matter after a handful of steps, in a game too large to list.
//! Solving for all positions at once costs far less a position. So the two race: whenever the search has done four
//! times the work, enumeration is tried with a like allowance, and neither is ever much slower than the other.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use ludex_game::Result;
use ludex_game::formula::{Formula, FormulaKind, Verdict};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::ModelChecker;
use crate::global::{Bounds, Solution};
use crate::local::{Order, Search};
use crate::system::System;

/// The nodes that a search visits before it first looks up.
const FIRST_ALLOWANCE: usize = 1 << 10;
/// The work below which enumerating is not worth trying.
const LEAST_WORTH_ENUMERATING: usize = 1 << 12;
/// How many equations are solved at a position of the graph in the time that a search takes to visit a node.
const SOLVED_PER_VISIT: usize = 32;
const MOST_QUERIES: usize = 1 << 12;

/// What is known of one formula.
struct Query {
    /// Keeps the address from being used again.
    formula: Formula,
    system: Arc<System>,
    needs_whole_game: bool,
    search: Search,
    solution: Option<Arc<Solution>>,
}

#[derive(Default)]
pub struct Queries(Mutex<FxHashMap<usize, Box<Query>>>);

impl Queries {
    fn keep(&self, query: Box<Query>) {
        let mut queries = self.0.lock();
        if queries.len() >= MOST_QUERIES {
            let solved = queries.drain().filter(|(_, old)| old.solution.is_some());
            *queries = solved.take(MOST_QUERIES / 16).collect();
        }
        queries.insert(query.formula.address(), query);
    }
}

impl ModelChecker {
    pub(crate) fn truth_at(&self, formula: &Formula, position: &[u64]) -> Result<bool> {
        use FormulaKind as Kind;
        match formula.kind() {
            Kind::Constant(truth) => Ok(*truth),
            Kind::Written(_, inner) => self.truth_at(inner, position),
            Kind::Not(inner) => Ok(!self.truth_at(inner, position)?),
            Kind::Proposition(_) | Kind::Question(_) | Kind::End | Kind::Turn(_) | Kind::Win(_) => {
                self.atom_at(formula, position)
            }
            _ => {
                let checker = self.for_formula(formula);
                checker.with_query(formula, |query| checker.decide(query, position))
            }
        }
    }

    /// The positions of [`ModelChecker::graph`] that satisfy the formula. It must not fail at any.
    pub fn satisfying(&self, formula: &Formula) -> Result<Arc<FixedBitSet>> {
        let extension = self.extension(formula)?;
        if let Some(doubtful) = extension.possible.difference(&extension.sure).next() {
            self.truth_at(formula, self.graph()?.state(doubtful as u32))?;
        }
        Ok(extension.sure)
    }

    /// Where the formula is true, and where it is true or fails.
    pub(crate) fn extension(&self, formula: &Formula) -> Result<Bounds<FixedBitSet>> {
        let checker = self.for_formula(formula);
        checker.with_query(formula, |query| Ok(checker.solve_everywhere(query)?.value(query.system.root)))
    }

    /// A new search, which makes use of the formula's solution if it has been solved everywhere.
    pub(crate) fn guided_search(&self, formula: &Formula) -> Result<Search> {
        self.with_query(formula, |query| Ok(Search::new(self, query.system.clone(), query.solution.clone())))
    }

    /// The query is out of the table during the work, which may ask about other formulas.
    fn with_query<T>(&self, formula: &Formula, work: impl FnOnce(&mut Query) -> Result<T>) -> Result<T> {
        let queries = &self.memory(!formula.free_variables().is_empty()).queries;
        let known = queries.0.lock().remove(&formula.address());
        let mut query = known.map_or_else(|| self.new_query(formula), Ok)?;
        let answer = work(&mut query);
        // Work that a limit stopped gives its memory back.
        if answer.as_ref().err().is_none_or(|error| error.is_fault()) {
            queries.keep(query);
        }
        answer
    }

    fn new_query(&self, formula: &Formula) -> Result<Box<Query>> {
        let system = Arc::new(System::compile(formula, self.limits())?);
        let (search, needs_whole_game) =
            (Search::new(self, system.clone(), None), system.needs_whole_game(|| self.recollects())?);
        Ok(Box::new(Query { formula: formula.clone(), system, needs_whole_game, search, solution: None }))
    }

    fn decide(&self, query: &mut Query, position: &[u64]) -> Result<bool> {
        let mut allowance = FIRST_ALLOWANCE;
        let verdict = loop {
            if query.solution.is_none() && (query.needs_whole_game || self.enumeration_wins(query)?) {
                self.solve_everywhere(query)?;
            }
            let solved = query.solution.as_ref().and_then(|solution| solution.verdict(query.system.root, position));
            if let Some(verdict) = solved {
                break verdict;
            }
            if let Some(verdict) = query.search.advance(self, position, allowance, Order::DeepFirst)? {
                break verdict;
            }
            allowance = allowance.saturating_mul(4);
        };
        match verdict {
            Verdict::Fault => Err(query.search.blame(self, position)),
            _ => Ok(verdict == Verdict::True),
        }
    }

    fn enumeration_wins(&self, query: &Query) -> Result<bool> {
        let work = query.search.work();
        let affordable = work.saturating_mul(SOLVED_PER_VISIT) / query.system.len();
        let most = affordable.min(4 * work);
        let graph = if most < LEAST_WORTH_ENUMERATING { self.known_graph() } else { self.graph_within(most)? };
        Ok(graph.is_some_and(|graph| graph.len() <= affordable))
    }

    fn solve_everywhere(&self, query: &mut Query) -> Result<Arc<Solution>> {
        if let Some(known) = &query.solution {
            return Ok(known.clone());
        }
        query.search = Search::new(self, query.system.clone(), None);
        let solution = Arc::new(Solution::of(self, &query.system)?);
        query.search = Search::new(self, query.system.clone(), Some(solution.clone()));
        Ok(query.solution.insert(solution).clone())
    }
}

/// Tells a failure of the formula, which is `None`, from a limit that was reached.
pub fn unless_faulty<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_fault() => Ok(None),
        other => other.map(Some),
    }
}
