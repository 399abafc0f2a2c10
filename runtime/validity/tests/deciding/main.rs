//! Holds the decision procedure to brute force, to laws, and to formulas whose least models are known.
//!
//! A model that is found is checked against the definitions, so a wrong "yes" cannot pass. `LUDEX_SEEDS=0..5000` tries
//! more formulas.

mod formulas;
mod semantics;

use formulas::{Generator, action, alike, announce, atom, converse, together};
use ludex_game::Limits;
use ludex_game::formula::{Formula, Program};
use ludex_validity::{Alphabet, KripkeModel, Satisfiability};
use semantics::{all_small_models, holds, random_model};

fn seeds() -> std::ops::Range<u64> {
    let given = std::env::var("LUDEX_SEEDS").unwrap_or("0..120".into());
    let (first, end) = given.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

fn question(formula: &Formula) -> Satisfiability {
    let letters = |count: usize| (0..count).map(|number| number.to_string().into()).collect();
    let alphabet = Alphabet { atoms: letters(8), agents: letters(3), actions: letters(2) };
    Satisfiability::of(formula, alphabet, &Limits::default()).ok().unwrap()
}

fn is_valid(formula: Formula) -> bool {
    !question(&!formula).decide().unwrap()
}

fn checked_model(formula: &Formula, seed: u64) -> Option<KripkeModel> {
    let model = question(formula).model().unwrap();
    assert!(model.iter().all(|model| holds(model, formula)), "seed {seed}: {model:?}");
    model
}

#[test]
fn it_agrees_with_trying_every_small_model() {
    let models = all_small_models();
    let mut unsatisfiable = 0;
    for seed in seeds() {
        let mut generator = Generator::new(seed, true);
        let formula = Formula::and((0..4).map(|_| generator.formula(3)));
        let least = models.iter().find(|model| holds(model, &formula)).map(|model| model.worlds);
        let found = checked_model(&formula, seed).map(|model| model.worlds);
        assert_eq!(found.filter(|worlds| *worlds <= 2), least, "seed {seed}");
        unsatisfiable += usize::from(found.is_none());
    }
    assert!((seeds().count() / 5..seeds().count() * 9 / 10).contains(&unsatisfiable), "{unsatisfiable}");
}

#[test]
fn what_is_true_in_a_model_is_satisfiable() {
    for seed in seeds() {
        let mut generator = Generator::new(seed, false);
        let model = random_model(&mut generator.random, 3 + seed as usize % 4);
        let facts = (0..12).map(|_| generator.formula(4)).map(|it| if holds(&model, &it) { it } else { !it });
        let found = checked_model(&Formula::and(facts), seed);
        assert!(found.is_some_and(|found| found.worlds <= model.worlds), "seed {seed}");
    }
}

#[test]
fn every_instance_of_an_axiom_is_valid() {
    for seed in seeds() {
        let mut generator = Generator::new(seed, false);
        let [f, g] = [(); 2].map(|()| generator.formula(2));
        let [x, y] = [(); 2].map(|()| generator.program(2));
        let boxed = |program: &Program, after: &Formula| Formula::boxed(program.clone(), after.clone());
        let (again, either) = (x.clone().star(), Program::choice([x.clone(), y.clone()]));
        let denested = Program::sequence([again.clone(), Program::sequence([y.clone(), again.clone()]).star()]);
        let step = boxed(&again, &f.clone().implies(boxed(&x, &f)));
        let news = announce(g.clone());
        let axioms = [
            Formula::and([f.clone(), step]).implies(boxed(&again, &f)),
            boxed(&either.star(), &f).iff(boxed(&denested, &f)),
            f.clone().implies(boxed(&x, &Formula::diamond(converse(x.clone()), f.clone()))),
            (!boxed(&alike(0), &f)).implies(boxed(&alike(0), &!boxed(&alike(0), &f))),
            boxed(&together(&[0, 1]), &f).implies(boxed(&together(&[0, 1, 2]), &f)),
            boxed(&news, &boxed(&alike(1), &f)).iff(g.clone().implies(boxed(&alike(1), &boxed(&news, &f)))),
        ];
        for (number, axiom) in axioms.into_iter().enumerate() {
            assert!(is_valid(axiom), "seed {seed}, axiom {number}");
        }
    }
}

/// Each step adds one to a number of so many bits, which starts at 0.
fn counter(bits: usize) -> Formula {
    let rule = |bit: usize| {
        let next = atom(bit).iff(!Formula::and((0..bit).map(atom)));
        Formula::if_then_else(next, Formula::boxed(action(0), atom(bit)), Formula::boxed(action(0), !atom(bit)))
    };
    Formula::and(
        (0..bits).map(|bit| !atom(bit)).chain([Formula::boxed(action(0).star(), Formula::and((0..bits).map(rule)))]),
    )
}

#[test]
fn a_formula_may_need_exponentially_many_worlds() {
    let full = Formula::and((0..6).map(atom));
    let model = checked_model(&Formula::and([counter(6), Formula::diamond(action(0).star(), full.clone())]), 0);
    assert_eq!(model.unwrap().worlds, 64);
    let two_steps = Program::sequence([action(0), action(0)]);
    assert!(is_valid(counter(6).implies(Formula::boxed(two_steps.star(), !full))));
}

#[test]
fn a_group_may_know_more_than_any_small_model_can_show() {
    // All 32 valuations are possible for each agent, and two of the agents together know which is actual.
    let valuation =
        |number: usize| Formula::and((0..5).map(|bit| if number >> bit & 1 == 1 { atom(bit) } else { !atom(bit) }));
    let possible = |number: usize| Formula::diamond(alike(number % 2), valuation(number));
    let pooled = |bit| Formula::or([atom(bit), !atom(bit)].map(|it| Formula::boxed(together(&[0, 1]), it)));
    let common = Program::choice([alike(0), alike(1)]).star();
    let both = Formula::and((0..2).map(|agent| Formula::diamond(alike(agent), valuation(31))));
    let known = Formula::boxed(common, Formula::and((0..5).map(pooled)));
    let formula = Formula::and((0..18).map(possible).chain([known, both, valuation(30)]));
    assert!(checked_model(&formula, 0).is_some_and(|model| model.worlds > 18));
}
