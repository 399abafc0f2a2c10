//! Carries terms over to the game that holds the memories of their automata, where none of them has a memory.
//!
//! Whatever has no automaton in it is still judged in the original game, so that it sees that game's positions.

use std::sync::Arc;

use ludex_game::formula::{
    Automaton, Behaviour, Conduct, Formula, FormulaKind, Oracle, Program, ProgramKind, Question, Strategy, Temporal,
};
use ludex_game::{Move, Rational, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ModelChecker;

pub struct Lifter<'a> {
    base: &'a ModelChecker,
    automata: Vec<Arc<dyn Automaton>>,
    /// By the addresses of the originals, which outlive the lifter.
    formulas: FxHashMap<usize, Formula>,
    programs: FxHashMap<usize, Program>,
}

/// A formula or a strategy of the original game.
struct Original<T> {
    base: ModelChecker,
    term: T,
}

/// An automaton, whose memory is this word of a position.
struct Remembering {
    strategy: Original<Strategy>,
    automaton: Arc<dyn Automaton>,
    word: usize,
}

/// Whether the formula is an operator that follows an automaton, or whose steps one of its automata must remember.
///
/// After a jump, such as `anywhere`, or an update, there is no play to remember. So the automata behind those start
/// afresh, each where it stands.
pub fn starts_memories(formula: &Formula) -> bool {
    use FormulaKind as Kind;
    if !formula.has_memory() || !formula.free_variables().is_empty() {
        return false;
    }
    match formula.kind() {
        Kind::Diamond(program, _) | Kind::Box(program, _) => carries_memories(program),
        Kind::FixedPoint(_, _, body) => carries_to_variables(body, &mut FxHashSet::default()),
        kind => matches!(
            kind,
            Kind::CanStep(..) | Kind::CanForce(..) | Kind::Ensures(..) | Kind::Keeps(..) | Kind::Uniform(_)
        ),
    }
}

fn carries_memories(program: &Program) -> bool {
    use ProgramKind as Kind;
    match program.kind() {
        _ if program.updates() => false,
        _ if program.has_memory() || program.is_single_step() => true,
        Kind::Sequence(parts) | Kind::Choice(parts) | Kind::Intersection(parts) => parts.iter().all(carries_memories),
        Kind::Star(inner) | Kind::Dual(inner) | Kind::Weighted(inner, _) => carries_memories(inner),
        kind => matches!(kind, Kind::Test(_)),
    }
}

/// Whether every modality on the way to a free variable carries memories.
fn carries_to_variables(formula: &Formula, seen: &mut FxHashSet<usize>) -> bool {
    use FormulaKind as Kind;
    match formula.kind() {
        _ if formula.free_variables().is_empty() || !seen.insert(formula.address()) => true,
        Kind::Diamond(program, after) | Kind::Box(program, after) => {
            carries_memories(program) && carries_to_variables(after, seen)
        }
        Kind::And(parts) | Kind::Or(parts) => parts.iter().all(|part| carries_to_variables(part, seen)),
        Kind::Not(inner) | Kind::Written(_, inner) | Kind::CanStep(_, inner) | Kind::FixedPoint(_, _, inner) => {
            carries_to_variables(inner, seen)
        }
        kind => !matches!(kind, Kind::KnowsHow(..)),
    }
}

impl<'a> Lifter<'a> {
    pub fn new(base: &'a ModelChecker) -> Lifter<'a> {
        Lifter { base, automata: Vec::new(), formulas: FxHashMap::default(), programs: FxHashMap::default() }
    }

    pub fn into_automata(self) -> Vec<Arc<dyn Automaton>> {
        self.automata
    }

    pub fn strategy(&mut self, strategy: &Strategy) -> Strategy {
        let original = Original { base: self.base.clone(), term: strategy.clone() };
        let conduct = match &strategy.conduct {
            Conduct::Written(program) if program.has_memory() => Conduct::Written(self.program(program)),
            Conduct::Automaton(automaton) => {
                let known = self.automata.iter().position(|known| Arc::ptr_eq(known, automaton));
                let word = self.base.rules().info().words() + known.unwrap_or(self.automata.len());
                self.automata.extend(known.is_none().then(|| automaton.clone()));
                Conduct::Found(Arc::new(Remembering { strategy: original, automaton: automaton.clone(), word }))
            }
            _ => Conduct::Found(Arc::new(original)),
        };
        Strategy { conduct, ..strategy.clone() }
    }

    pub fn formula(&mut self, formula: &Formula) -> Formula {
        use FormulaKind as Kind;
        if let Some(known) = self.formulas.get(&formula.address()) {
            return known.clone();
        }
        let stays_whole = formula.free_variables().is_empty() && !starts_memories(formula);
        let original = || Kind::Question(Arc::new(Original { base: self.base.clone(), term: formula.clone() }));
        let lifted = Formula::from(match formula.kind() {
            Kind::Constant(_) | Kind::Proposition(_) | Kind::End | Kind::Turn(_) | Kind::Win(_) | Kind::Variable(_) => {
                return formula.clone();
            }
            Kind::Written(source, inner) => Kind::Written(source.clone(), self.formula(inner)),
            Kind::Not(inner) => Kind::Not(self.formula(inner)),
            Kind::And(parts) => Kind::And(parts.iter().map(|part| self.formula(part)).collect()),
            Kind::Or(parts) => Kind::Or(parts.iter().map(|part| self.formula(part)).collect()),
            Kind::Temporal(Temporal::Afterwards(then), span) => {
                Kind::Temporal(Temporal::Afterwards(self.formula(then)), *span)
            }
            Kind::Temporal(Temporal::Until(meanwhile, goal), span) => {
                Kind::Temporal(Temporal::Until(self.formula(meanwhile), self.formula(goal)), *span)
            }
            _ if stays_whole => original(),
            Kind::Diamond(program, after) => Kind::Diamond(self.program(program), self.formula(after)),
            Kind::Box(program, after) => Kind::Box(self.program(program), self.formula(after)),
            Kind::CanStep(coalition, after) => Kind::CanStep(*coalition, self.formula(after)),
            Kind::CanForce(coalition, path) => Kind::CanForce(*coalition, self.formula(path)),
            Kind::FixedPoint(kind, variable, body) => Kind::FixedPoint(*kind, variable.clone(), self.formula(body)),
            Kind::Ensures(strategy, goal) => Kind::Ensures(self.strategy(strategy), self.formula(goal)),
            Kind::Keeps(strategy, goal) => Kind::Keeps(self.strategy(strategy), self.formula(goal)),
            Kind::Uniform(strategy) => Kind::Uniform(self.strategy(strategy)),
            _ => original(),
        });
        self.formulas.insert(formula.address(), lifted.clone());
        lifted
    }

    pub fn program(&mut self, program: &Program) -> Program {
        use ProgramKind as Kind;
        if let Some(known) = self.programs.get(&program.address()) {
            return known.clone();
        }
        let mut each = |parts: &[Program]| parts.iter().map(|part| self.program(part)).collect();
        let lifted = Program::from(match program.kind() {
            Kind::Sequence(parts) => Kind::Sequence(each(parts)),
            Kind::Choice(parts) => Kind::Choice(each(parts)),
            Kind::Intersection(parts) => Kind::Intersection(each(parts)),
            Kind::Follow(strategy) => Kind::Follow(self.strategy(strategy)),
            Kind::Test(test) => Kind::Test(self.formula(test)),
            Kind::Star(inner) => Kind::Star(self.program(inner)),
            Kind::Converse(inner) => Kind::Converse(self.program(inner)),
            Kind::Dual(inner) => Kind::Dual(self.program(inner)),
            Kind::Weighted(inner, odds) => Kind::Weighted(self.program(inner), odds.clone()),
            _ => return program.clone(),
        });
        self.programs.insert(program.address(), lifted.clone());
        lifted
    }
}

impl<T> Original<T> {
    fn own<'p>(&self, position: &'p [u64]) -> &'p [u64] {
        &position[..self.base.rules().info().words()]
    }
}

impl Question for Original<Formula> {
    fn answer(&self, position: &[u64], _oracle: &dyn Oracle) -> Result<bool> {
        self.base.holds(&self.term, self.own(position))
    }
}

impl Behaviour for Original<Strategy> {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        self.base.offers(&self.term, self.own(position), offers)
    }
}

impl Behaviour for Remembering {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let Original { base, term } = &self.strategy;
        let conduct = self.automaton.conduct(position[self.word] as u32);
        let strategy = Strategy { name: term.name.clone(), player: term.player, conduct };
        base.offers(&strategy, self.strategy.own(position), offers)
    }
}
