//! Formulas, written out or generated from a seed.

use std::sync::Arc;

use ludex_game::Random;
use ludex_game::formula::{Formula, FormulaKind, Program, ProgramKind, Relation, Update};
use ludex_validity::Letter;

fn letter(number: usize) -> Arc<Letter> {
    Arc::new(Letter(number.to_string().into()))
}

pub fn atom(number: usize) -> Formula {
    FormulaKind::Question(letter(number)).into()
}

pub fn action(number: usize) -> Program {
    ProgramKind::Move { actor: None, pattern: Some(letter(number)) }.into()
}

pub fn alike(agent: usize) -> Program {
    ProgramKind::Relation(Relation::Alike(agent)).into()
}

pub fn together(agents: &[usize]) -> Program {
    ProgramKind::Intersection(agents.iter().map(|agent| alike(*agent)).collect()).into()
}

pub fn converse(program: Program) -> Program {
    ProgramKind::Converse(program).into()
}

pub fn announce(news: Formula) -> Program {
    ProgramKind::Update(Update::Announce(news)).into()
}

pub struct Generator {
    pub random: Random,
    atoms: usize,
    steps: Vec<Program>,
}

impl Generator {
    /// Each uses only a few kinds of step, so that the parts of its formulas bear on each other. If it is `small`, it
    /// uses one atom, two agents and one action.
    pub fn new(seed: u64, small: bool) -> Generator {
        let mut random = Random::stream(seed, 0);
        let anywhere = ProgramKind::Relation(Relation::Anywhere).into();
        let mut all = vec![action(0), action(0), converse(action(0)), alike(0), alike(1), together(&[0, 1]), anywhere];
        if !small {
            all.extend([action(1), alike(2), together(&[1, 2]), together(&[0, 1, 2])]);
        }
        let steps = match random.below(4) {
            0 => all[1..3].to_vec(),
            1 => all[3..5].to_vec(),
            _ => (0..3).map(|_| random.pick(&all).clone()).collect(),
        };
        Generator { random, atoms: if small { 1 } else { 2 }, steps }
    }

    pub fn formula(&mut self, depth: usize) -> Formula {
        let formula = match if depth == 0 { 0 } else { self.random.below(10) } {
            0 => atom(self.random.below(self.atoms)),
            1..=3 => Formula::and([self.formula(depth - 1), self.formula(depth - 1)]),
            4 => {
                let (news, more) = (announce(self.formula(depth - 1)), announce(self.formula(0)));
                let program = match self.random.below(3) {
                    0 => Program::sequence([Program::choice([news, self.program(0)]), more]),
                    _ => news,
                };
                Formula::boxed(program, self.formula(depth - 1))
            }
            _ => Formula::diamond(self.program(depth - 1), self.formula(depth - 1)),
        };
        if self.random.below(2) == 0 { !formula } else { formula }
    }

    pub fn program(&mut self, depth: usize) -> Program {
        match if depth == 0 { 0 } else { self.random.below(10) } {
            0..=2 => self.random.pick(&self.steps).clone(),
            3 | 4 => Program::sequence([self.program(depth - 1), self.program(depth - 1)]),
            5 => Program::choice([self.program(depth - 1), self.program(depth - 1)]),
            6 => Program::test(self.formula(depth - 1)),
            7 => converse(self.program(depth - 1)),
            _ => self.program(depth - 1).star(),
        }
    }
}
