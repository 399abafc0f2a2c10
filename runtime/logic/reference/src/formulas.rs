//! Random formulas and programs.

use std::sync::Arc;

use ludex_diagnostic::{FileId, Span};
use ludex_game::formula::{FixedPoint, Formula, FormulaKind, Program, ProgramKind, Relation, Variable};
use ludex_game::{Move, PlayerSet, Random};

use crate::games::SmallGame;

pub struct FormulaGenerator<'a> {
    pub random: &'a mut Random,
    small: &'a SmallGame,
    faulty: bool,
    variables: Vec<Variable>,
}

impl<'a> FormulaGenerator<'a> {
    pub fn new(random: &'a mut Random, small: &'a SmallGame, faulty: bool) -> FormulaGenerator<'a> {
        FormulaGenerator { random, small, faulty, variables: Vec::new() }
    }

    pub fn formula(&mut self, depth: usize) -> Formula {
        let Some(depth) = depth.checked_sub(1) else { return self.atom() };
        let formula = match self.random.below(12) {
            0 => !self.formula(depth),
            1 | 2 => Formula::and([self.formula(depth), self.formula(depth)]),
            3 | 4 => Formula::or([self.formula(depth), self.formula(depth)]),
            5 | 6 => Formula::diamond(self.program(depth.min(3), true), self.formula(depth)),
            7 => Formula::boxed(self.program(depth.min(3), true), self.formula(depth)),
            8 => Formula::can_step(PlayerSet(self.random.below(4) as u64), self.formula(depth)),
            _ => self.fixed_point(depth),
        };
        formula.written(Span::new(FileId(0), 0..self.random.below(1000)))
    }

    /// Fixed points of alternate kinds around a body that uses them all, as a parity game's formula does.
    pub fn alternation(&mut self, binders: usize) -> Formula {
        let variables: Vec<_> = (0..binders).map(|_| Variable::new("X")).collect();
        let cases = variables.iter().map(|variable| {
            let onward = Formula::can_step(
                PlayerSet(self.random.below(4) as u64),
                FormulaKind::Variable(variable.clone()).into(),
            );
            Formula::and([self.small.proposition(self.random, self.faulty), onward])
        });
        let body = Formula::or(cases.collect::<Vec<_>>());
        let kinds = [FixedPoint::Least, FixedPoint::Greatest].into_iter().cycle().skip(self.random.below(2));
        kinds.zip(variables).fold(body, |body, (kind, variable)| Formula::fixed_point(kind, variable, body).unwrap())
    }

    fn fixed_point(&mut self, depth: usize) -> Formula {
        let variable = Variable::new("X");
        let kind = *self.random.pick(&[FixedPoint::Least, FixedPoint::Greatest]);
        self.variables.push(variable.clone());
        let body = self.formula(depth);
        self.variables.pop();
        let monotone = Formula::fixed_point(kind, variable.clone(), body.clone());
        monotone.or_else(|_| Formula::fixed_point(FixedPoint::Inflationary, variable, body)).unwrap()
    }

    fn atom(&mut self) -> Formula {
        match self.random.below(10) {
            0..5 if !self.variables.is_empty() => {
                FormulaKind::Variable(self.random.pick(&self.variables).clone()).into()
            }
            5 => FormulaKind::End.into(),
            6 => FormulaKind::Turn(self.random.below(2)).into(),
            7 => FormulaKind::Win(self.random.below(2)).into(),
            _ => self.small.proposition(self.random, self.faulty),
        }
    }

    pub fn program(&mut self, depth: usize, duals: bool) -> Program {
        let Some(depth) = depth.checked_sub(1) else { return self.step() };
        match self.random.below(14) {
            0 => Program::test(self.formula(depth)),
            1 | 2 => Program::sequence([self.program(depth, duals), self.program(depth, duals)]),
            3 | 4 => Program::choice([self.program(depth, duals), self.program(depth, duals)]),
            5 | 6 => self.program(depth, duals).star(),
            7 => ProgramKind::Intersection(vec![self.program(depth, false), self.program(depth, false)]).into(),
            8 => ProgramKind::Converse(self.program(depth, false)).into(),
            9 if duals => ProgramKind::Dual(self.program(depth, duals)).into(),
            10 => self.single_step(depth),
            11 if self.random.below(2) == 0 => {
                let relations =
                    [Relation::Anywhere, Relation::Alike(0), Relation::Better(0), Relation::StrictlyBetter(1)];
                ProgramKind::Relation(*self.random.pick(&relations)).into()
            }
            _ => self.step(),
        }
    }

    pub fn single_step(&mut self, depth: usize) -> Program {
        let Some(depth) = depth.checked_sub(1) else { return self.step() };
        match self.random.below(5) {
            0 => self.single_step(depth).when(self.formula(depth)),
            1 => Program::sequence([self.single_step(depth), Program::test(self.formula(depth))]),
            2 => ProgramKind::Intersection(vec![self.single_step(depth), self.single_step(depth)]).into(),
            _ => Program::choice([self.single_step(depth), self.single_step(depth)]),
        }
    }

    fn step(&mut self) -> Program {
        let actor = (self.random.below(4) == 0).then(|| self.random.below(2));
        let pattern = (self.random.below(2) == 0).then(|| Arc::new(Move(self.random.below(3) as u64)) as _);
        ProgramKind::Move { actor, pattern }.into()
    }
}
