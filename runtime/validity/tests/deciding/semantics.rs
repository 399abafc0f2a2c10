//! The meaning of formulas, straight from the definitions, and models to try them in.

use std::any::Any;

use fixedbitset::FixedBitSet;
use ludex_game::Random;
use ludex_game::formula::{Formula, FormulaKind, Program, ProgramKind, Relation, Update};
use ludex_validity::{KripkeModel, Letter};

/// A set of at most 128 worlds.
type Worlds = u128;

/// Letters are named by their numbers.
fn number(leaf: &dyn Any) -> usize {
    leaf.downcast_ref::<Letter>().unwrap().0.parse().unwrap()
}

fn select(among: Worlds, test: impl Fn(usize) -> bool) -> Worlds {
    (0..(128 - among.leading_zeros()) as usize).filter(|w| among >> w & 1 == 1 && test(*w)).map(|w| 1 << w).sum()
}

pub fn holds(model: &KripkeModel, formula: &Formula) -> bool {
    extension(model, formula, Worlds::MAX >> (128 - model.worlds)) & 1 == 1
}

/// Where the formula holds, once only these worlds are left.
fn extension(model: &KripkeModel, formula: &Formula, left: Worlds) -> Worlds {
    let of = |part: &Formula| extension(model, part, left);
    match formula.kind() {
        FormulaKind::Constant(truth) => select(left, |_| *truth),
        FormulaKind::Question(leaf) => select(left, |world| model.atoms[number(&**leaf)][world]),
        FormulaKind::Not(inner) => left & !of(inner),
        FormulaKind::And(parts) => parts.iter().fold(left, |all, part| all & of(part)),
        FormulaKind::Or(parts) => parts.iter().fold(0, |all, part| all | of(part)),
        FormulaKind::Diamond(program, after) => before(model, program, left, &|left| extension(model, after, left)),
        FormulaKind::Box(program, after) => left & !of(&Formula::diamond(program.clone(), !after.clone())),
        _ => unreachable!("it is not generated"),
    }
}

/// The worlds from which the program can lead to the goal, which depends on the worlds that are left by then.
fn before(model: &KripkeModel, program: &Program, left: Worlds, goal: &dyn Fn(Worlds) -> Worlds) -> Worlds {
    match program.kind() {
        ProgramKind::Update(Update::Announce(news)) => goal(extension(model, news, left)),
        ProgramKind::Choice(parts) if program.updates() => {
            parts.iter().fold(0, |all, it| all | before(model, it, left, goal))
        }
        ProgramKind::Sequence(parts) if program.updates() => {
            let rest = Program::sequence(parts[1..].iter().cloned());
            before(model, &parts[0], left, &|left| before(model, &rest, left, goal))
        }
        _ => {
            let (successors, goal) = (relation(model, program, left), goal(left));
            select(left, |world| successors[world] & goal != 0)
        }
    }
}

fn relation(model: &KripkeModel, program: &Program, left: Worlds) -> Vec<Worlds> {
    let pairs = |test: &dyn Fn(usize, usize) -> bool| -> Vec<Worlds> {
        (0..model.worlds).map(|from| select(left, |to| left >> from & 1 == 1 && test(from, to))).collect()
    };
    let of = |part: &Program| relation(model, part, left);
    let has = |relation: &[Worlds], from: usize, to: usize| relation[from] >> to & 1 == 1;
    let then = |first: Vec<Worlds>, second: Vec<Worlds>| -> Vec<Worlds> {
        let image = |set: &Worlds| (0..model.worlds).filter(|w| set >> w & 1 == 1).fold(0, |all, w| all | second[w]);
        first.iter().map(image).collect()
    };
    match program.kind() {
        ProgramKind::Move { pattern: Some(leaf), .. } => {
            let links = &model.actions[number(&**leaf)];
            pairs(&|from, to| links.contains(&(from, to)))
        }
        ProgramKind::Relation(Relation::Anywhere) => pairs(&|_, _| true),
        ProgramKind::Relation(Relation::Alike(agent)) => {
            pairs(&|from, to| model.classes[*agent][from] == model.classes[*agent][to])
        }
        ProgramKind::Test(test) => {
            let passing = extension(model, test, left);
            pairs(&|from, to| from == to && passing >> from & 1 == 1)
        }
        ProgramKind::Sequence(parts) => parts.iter().map(of).fold(pairs(&|from, to| from == to), then),
        ProgramKind::Choice(parts) | ProgramKind::Intersection(parts) => {
            let parts: Vec<_> = parts.iter().map(of).collect();
            let enough = if let ProgramKind::Choice(_) = program.kind() { 1 } else { parts.len() };
            pairs(&|from, to| parts.iter().filter(|part| has(part, from, to)).count() >= enough)
        }
        ProgramKind::Converse(inner) => {
            let inner = of(inner);
            pairs(&|from, to| has(&inner, to, from))
        }
        ProgramKind::Star(inner) => {
            let inner = of(inner);
            let at_most_once = pairs(&|from, to| from == to || has(&inner, from, to));
            (0..=model.worlds.ilog2()).fold(at_most_once, |so_far, _| then(so_far.clone(), so_far))
        }
        _ => unreachable!("it is not generated"),
    }
}

/// A model of two atoms, three agents and two actions, in which `choose(n)` makes each choice among `n`.
fn model(worlds: usize, mut choose: impl FnMut(usize) -> usize) -> KripkeModel {
    let atoms = (0..2).map(|_| FixedBitSet::with_capacity_and_blocks(worlds, [choose(1 << worlds)])).collect();
    let pairs = || (0..worlds).flat_map(|from| (0..worlds).map(move |to| (from, to)));
    let mut classes = || (0..worlds).map(|world| choose(world + 1) as u32).collect();
    let classes = vec![classes(), classes(), classes()];
    let actions = (0..2).map(|_| pairs().filter(|_| choose(worlds.max(2)) == 1).collect()).collect();
    KripkeModel { worlds, atoms, classes, actions }
}

pub fn random_model(random: &mut Random, worlds: usize) -> KripkeModel {
    model(worlds, |choices| random.below(choices))
}

/// Every model of one or two worlds in which the second atom is false, the third agent sees all and the second action
/// leads nowhere.
pub fn all_small_models() -> Vec<KripkeModel> {
    let mut models = Vec::new();
    for (worlds, count) in [(1, 4), (2, 256)] {
        models.extend((0..count).map(|number: usize| {
            let mut model = model(worlds, |_| 0);
            let mut digits = number;
            let mut bit = || (digits & 1 == 1, digits >>= 1).0;
            (0..worlds).for_each(|world| model.atoms[0].set(world, bit()));
            model.actions[0] =
                (0..worlds * worlds).filter(|_| bit()).map(|pair| (pair / worlds, pair % worlds)).collect();
            (0..3).for_each(|agent| model.classes[agent][worlds - 1] = u32::from(agent == 2 || bit()));
            model
        }));
    }
    models
}
