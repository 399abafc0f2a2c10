//! A path formula as an automaton takes it, and the letters that the positions spell for it.

use fixedbitset::FixedBitSet;
use ludex_game::formula::{Formula, FormulaKind, Temporal};
use ludex_game::{Error, Limits, Result};
use ludex_paths::{Letter, Node, ParityAutomaton, Path, Paths};
use rustc_hash::FxHashMap;

use crate::ModelChecker;
use crate::checker::at_position;
use crate::programs::steps::decide_junction;

/// What one of the automaton's propositions says of a position.
enum Claim {
    /// The formula has this truth value. Its other value is another claim, so that both can be false where it fails.
    Has(Formula, bool),
    StrategyOffersMove,
}

#[derive(Default)]
pub struct Goal {
    paths: Paths,
    path: Path,
    claims: Vec<Claim>,
    /// By a formula's address and the truth value wanted of it.
    known: FxHashMap<(usize, bool), Path>,
}

impl Goal {
    /// If a strategy `is_followed`, the goal includes that it always offers a move.
    pub fn new(formula: &Formula, is_followed: bool) -> Result<Goal> {
        let mut goal = Goal::default();
        goal.path = goal.translate(formula, true)?;
        if is_followed {
            let offers = goal.claim(Claim::StrategyOffersMove)?;
            let always = goal.paths.always(offers)?;
            goal.path = goal.paths.junction(false, [goal.path, always])?;
        }
        Ok(goal)
    }

    pub fn automaton(&self, limits: &Limits) -> Result<ParityAutomaton> {
        ParityAutomaton::new(self.paths.clone(), self.path, limits)
    }

    /// The letter of each of the states laid end to end, and the first fault. A claim that fails counts as true if
    /// `is_hopeful`.
    pub fn letters(
        &self,
        checker: &ModelChecker,
        states: &[u64],
        offers_a_move: &dyn Fn(Node) -> Result<bool>,
        automaton: &mut ParityAutomaton,
        is_hopeful: bool,
    ) -> Result<(Vec<Letter>, Option<Error>)> {
        let (mut letters, mut fault) = (Vec::new(), None);
        let mut holding = FixedBitSet::with_capacity(self.claims.len());
        for (position, state) in (0..).zip(states.chunks_exact(checker.rules().info().words())) {
            checker.limits().check()?;
            for (number, claim) in self.claims.iter().enumerate() {
                let holds = match claim {
                    Claim::Has(formula, truth) => judge(checker, formula, state).map(|found| found == *truth),
                    Claim::StrategyOffersMove => offers_a_move(position),
                };
                match holds {
                    Ok(holds) => holding.set(number, holds),
                    Err(error) if error.is_fault() => {
                        fault.get_or_insert_with(|| at_position(error, state));
                        holding.set(number, is_hopeful);
                        // Where the strategy fails, play could go anywhere. Its claim is the last.
                        if is_hopeful && matches!(claim, Claim::StrategyOffersMove) {
                            holding.insert_range(..);
                        }
                    }
                    Err(error) => return Err(error),
                }
            }
            letters.push(automaton.letter(&holding));
        }
        Ok((letters, fault))
    }

    /// The plays on which the formula has this truth value.
    fn translate(&mut self, formula: &Formula, truth: bool) -> Result<Path> {
        use FormulaKind as Kind;
        if let Some(known) = self.known.get(&(formula.address(), truth)) {
            return Ok(*known);
        }
        let path = match formula.kind() {
            Kind::Constant(value) => Path::from(*value == truth),
            Kind::Written(_, inner) => self.translate(inner, truth)?,
            Kind::Not(inner) => self.translate(inner, !truth)?,
            Kind::And(parts) | Kind::Or(parts) if formula.is_path() => {
                let parts = parts.iter().map(|part| self.translate(part, truth)).collect::<Result<Vec<_>>>()?;
                self.paths.junction(matches!(formula.kind(), Kind::Or(_)) == truth, parts)?
            }
            Kind::Temporal(Temporal::Afterwards(then), _) => {
                let then = self.translate(then, truth)?;
                self.paths.next(then)?
            }
            Kind::Temporal(Temporal::Until(meanwhile, goal), _) => {
                let (meanwhile, goal) = (self.translate(meanwhile, truth)?, self.translate(goal, truth)?);
                if truth { self.paths.until(meanwhile, goal) } else { self.paths.release(meanwhile, goal) }?
            }
            _ => self.claim(Claim::Has(formula.clone(), truth))?,
        };
        self.known.insert((formula.address(), truth), path);
        Ok(path)
    }

    fn claim(&mut self, claim: Claim) -> Result<Path> {
        self.claims.push(claim);
        self.paths.proposition(self.claims.len() as u32 - 1)
    }
}

/// The truth of a formula at a position. The checker would keep a record of each position for the outermost connective.
fn judge(checker: &ModelChecker, formula: &Formula, position: &[u64]) -> Result<bool> {
    match formula.kind() {
        FormulaKind::And(parts) | FormulaKind::Or(parts) => {
            let truths = parts.iter().map(|part| checker.truth_at(part, position));
            decide_junction(matches!(formula.kind(), FormulaKind::Or(_)), truths)
        }
        _ => checker.truth_at(formula, position),
    }
}
