//! The definitions, as a textbook gives them: relations as matrices, and fixed points by iteration.

use ludex_game::formula::{
    Conduct, FixedPoint, Formula, FormulaKind, Program, ProgramKind, Relation, Variable, Verdict,
};
use ludex_game::{Actor, PlayerSet, Turn};
use ludex_logic::ModelChecker;

use crate::games::SmallGame;

/// Kleene's three values, in the order of their truth.
pub type Truth = u8;
pub const FALSE: Truth = 0;
pub const FAULT: Truth = 1;
pub const TRUE: Truth = 2;

pub struct Naive<'a> {
    small: &'a SmallGame,
    /// Patterns ask for an oracle, though these never use it.
    unused: ModelChecker,
    values: Vec<(Variable, Vec<Truth>)>,
}

pub fn truth(truth: bool) -> Truth {
    if truth { TRUE } else { FALSE }
}

fn some(truths: impl Iterator<Item = Truth>) -> Truth {
    truths.max().unwrap_or(FALSE)
}

fn all(truths: impl Iterator<Item = Truth>) -> Truth {
    truths.min().unwrap_or(TRUE)
}

fn not(set: Vec<Truth>) -> Vec<Truth> {
    set.into_iter().map(|truth| TRUE - truth).collect()
}

impl<'a> Naive<'a> {
    pub fn new(small: &'a SmallGame) -> Naive<'a> {
        Naive { small, unused: small.checker(), values: Vec::new() }
    }

    fn each<T>(&self, value: impl FnMut(usize) -> T) -> Vec<T> {
        (0..self.small.size()).map(value).collect()
    }

    pub fn formula(&mut self, formula: &Formula) -> Vec<Truth> {
        use FormulaKind as Kind;
        let small = self.small;
        let turn = |node: usize| self.small.steps[node].turn;
        match formula.kind() {
            Kind::Constant(constant) => self.each(|_| truth(*constant)),
            Kind::Proposition(proposition) => self.each(|node| {
                let mut verdict = [Verdict::False];
                proposition.judge(&[node as u64], &mut verdict).unwrap();
                [FALSE, TRUE, FAULT][verdict[0] as usize]
            }),
            Kind::End => self.each(|node| truth(turn(node) == Turn::End)),
            Kind::Turn(player) => self.each(|node| truth(turn(node).players().contains(*player))),
            Kind::Win(player) => self.each(|node| {
                truth(turn(node) == Turn::End && small.payoff(node, *player) > small.payoff(node, 1 - player))
            }),
            Kind::Written(_, inner) => self.formula(inner),
            Kind::Not(inner) => not(self.formula(inner)),
            Kind::And(parts) | Kind::Or(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.formula(part)).collect();
                let column = |node: usize| parts.iter().map(move |part| part[node]);
                self.each(|node| if let Kind::Or(_) = formula.kind() { some(column(node)) } else { all(column(node)) })
            }
            Kind::Diamond(program, after) => {
                let after = self.formula(after);
                self.diamond(program, after)
            }
            Kind::Box(program, after) => {
                let after = not(self.formula(after));
                not(self.diamond(program, after))
            }
            Kind::CanStep(coalition, after) => {
                let after = self.formula(after);
                self.each(|node| self.can_step(*coalition, node, &after))
            }
            Kind::Variable(variable) => self.values.iter().rfind(|(known, _)| known == variable).unwrap().1.clone(),
            Kind::FixedPoint(kind, variable, body) => self.fixed_point(*kind, variable, body),
            _ => unreachable!("not generated"),
        }
    }

    fn fixed_point(&mut self, kind: FixedPoint, variable: &Variable, body: &Formula) -> Vec<Truth> {
        let mut value = self.each(|_| truth(kind == FixedPoint::Greatest));
        loop {
            self.values.push((variable.clone(), value.clone()));
            let mut next = self.formula(body);
            self.values.pop();
            if kind == FixedPoint::Inflationary {
                next = self.each(|node| next[node].max(value[node]));
            }
            if std::mem::replace(&mut value, next) == value {
                return value;
            }
        }
    }

    fn can_step(&self, coalition: PlayerSet, node: usize, after: &[Truth]) -> Truth {
        let steps = &self.small.steps[node];
        let own = |actor: &Actor| matches!(actor, Actor::Player(player) if coalition.contains(*player));
        let agree = |left: &[_], right: &[_]| {
            steps.turn.actors().enumerate().all(|(at, actor)| !own(&actor) || left[at] == right[at])
        };
        some(steps.iter().map(|(chosen, _)| {
            all(steps.iter().filter(|(step, _)| agree(chosen, step)).map(|(_, next)| after[next[0] as usize]))
        }))
    }

    fn diamond(&mut self, program: &Program, after: Vec<Truth>) -> Vec<Truth> {
        match program.kind() {
            _ if !program.has_dual() => {
                let relation = self.relation(program);
                self.each(|from| some(relation[from].iter().zip(&after).map(|(arrow, after)| *arrow.min(after))))
            }
            ProgramKind::Dual(inner) => not(self.diamond(inner, not(after))),
            ProgramKind::Sequence(parts) => parts.iter().rfold(after, |after, part| self.diamond(part, after)),
            ProgramKind::Choice(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.diamond(part, after.clone())).collect();
                self.each(|node| some(parts.iter().map(|part| part[node])))
            }
            ProgramKind::Star(body) => {
                let mut value = after;
                loop {
                    let before = self.diamond(body, value.clone());
                    let next = self.each(|node| value[node].max(before[node]));
                    if std::mem::replace(&mut value, next) == value {
                        return value;
                    }
                }
            }
            _ => unreachable!("a dual stands under nothing else"),
        }
    }

    fn matrix(&self, arrow: impl Fn(usize, usize) -> Truth) -> Vec<Vec<Truth>> {
        self.each(|from| self.each(|to| arrow(from, to)))
    }

    fn compose(&self, first: &[Vec<Truth>], second: &[Vec<Truth>]) -> Vec<Vec<Truth>> {
        self.matrix(|from, to| some((0..first.len()).map(|by| first[from][by].min(second[by][to]))))
    }

    pub fn relation(&mut self, program: &Program) -> Vec<Vec<Truth>> {
        use ProgramKind as Kind;
        let small = self.small;
        let identity = self.matrix(|from, to| truth(from == to));
        match program.kind() {
            Kind::Test(test) => {
                let test = self.formula(test);
                self.matrix(|from, to| identity[from][to].min(test[from]))
            }
            Kind::Sequence(parts) => parts.iter().fold(identity, |before, part| {
                let part = self.relation(part);
                self.compose(&before, &part)
            }),
            Kind::Move { .. } | Kind::Intersection(_) if program.is_single_step() => {
                let allowed = self.allowed(program, None);
                self.matrix(|from, to| {
                    some(small.successors(from).zip(&allowed[from]).filter(|step| step.0 == to).map(|step| *step.1))
                })
            }
            Kind::Choice(parts) | Kind::Intersection(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.relation(part)).collect();
                let cell = |from: usize, to: usize| parts.iter().map(move |part| part[from][to]);
                self.matrix(|from, to| {
                    if let Kind::Choice(_) = program.kind() { some(cell(from, to)) } else { all(cell(from, to)) }
                })
            }
            Kind::Star(body) => {
                let body = self.relation(body);
                let step = self.matrix(|from, to| identity[from][to].max(body[from][to]));
                (0..=small.size().ilog2()).fold(step, |paths, _| self.compose(&paths, &paths))
            }
            Kind::Converse(inner) => {
                let inner = self.relation(inner);
                self.matrix(|from, to| inner[to][from])
            }
            Kind::Relation(relation) => self.matrix(|from, to| truth(self.related(*relation, from, to))),
            _ => unreachable!("not generated"),
        }
    }

    fn related(&self, relation: Relation, from: usize, to: usize) -> bool {
        let ends = [from, to].iter().all(|node| self.small.steps[*node].turn == Turn::End);
        match relation {
            Relation::Anywhere => true,
            Relation::Alike(_) | Relation::Likelier(_) => from == to,
            Relation::Better(player) => ends && self.small.payoff(to, player) >= self.small.payoff(from, player),
            Relation::StrictlyBetter(player) => ends && self.small.payoff(to, player) > self.small.payoff(from, player),
        }
    }

    /// Whether a single-step program allows each step of each node.
    pub fn allowed(&mut self, program: &Program, owner: Option<usize>) -> Vec<Vec<Truth>> {
        let small = self.small;
        let table = |cell: &dyn Fn(usize, usize, usize) -> Truth| -> Vec<Vec<Truth>> {
            (0..small.size())
                .map(|node| small.successors(node).enumerate().map(|(step, to)| cell(node, step, to)).collect())
                .collect()
        };
        match program.kind() {
            ProgramKind::Move { actor, pattern } => table(&|node, step, _| {
                let moves = small.steps[node].step(step);
                let mut fits = [true; 2];
                pattern.iter().for_each(|pattern| pattern.select(&[], moves, &self.unused, &mut fits).unwrap());
                let by_actor = |made: Actor| actor.or(owner).is_none_or(|actor| made == Actor::Player(actor));
                truth(small.steps[node].turn.actors().zip(fits).any(|(made, fits)| fits && by_actor(made)))
            }),
            ProgramKind::Sequence(parts) => {
                let middle = parts.iter().position(Program::is_single_step).unwrap();
                let before = self.relation(&Program::sequence(parts[..middle].to_vec()));
                let after = self.relation(&Program::sequence(parts[middle + 1..].to_vec()));
                let middle = self.allowed(&parts[middle], owner);
                table(&|node, step, to| before[node][node].min(middle[node][step]).min(after[to][to]))
            }
            ProgramKind::Choice(parts) | ProgramKind::Intersection(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.allowed(part, owner)).collect();
                let cell = |node: usize, step: usize| parts.iter().map(move |part| part[node][step]);
                let either = matches!(program.kind(), ProgramKind::Choice(_));
                table(&|node, step, _| if either { some(cell(node, step)) } else { all(cell(node, step)) })
            }
            ProgramKind::Follow(strategy) => {
                let Conduct::Written(program) = &strategy.conduct else { unreachable!("not generated") };
                let allowed = self.allowed(program, Some(strategy.player));
                table(&|node, step, _| {
                    let steps = &small.steps[node];
                    let Some(place) = steps.turn.players().iter().position(|mover| mover == strategy.player) else {
                        return FALSE;
                    };
                    let same_move = |other: &usize| steps.step(*other)[place] == steps.step(step)[place];
                    all((0..steps.len()).filter(same_move).map(|other| allowed[node][other]))
                })
            }
            _ => unreachable!("not a single step"),
        }
    }
}
